"""OpenRAM 1.2.48 spends nearly all its time in loops that compare every shape with every other.

Each module here replaces one group of them when its ``install`` is called. None may change the layout: they
visit the same shapes in the same order and round as OpenRAM does, so that ties fall the same way.
"""
