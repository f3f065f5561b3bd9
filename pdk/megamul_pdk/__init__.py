"""Finds or installs the EDA tools and the sky130 process data.

Private: the public interface is the ``megamul`` package and command.
"""
