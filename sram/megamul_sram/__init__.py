"""Builds the sub-caches from OpenRAM macros.

Private: the public interface is the ``megamul`` package and command.
"""
