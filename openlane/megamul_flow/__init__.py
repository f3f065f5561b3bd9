"""Hardens the coprocessor on sky130 with LibreLane, and signs it off.

Private: the public interface is the ``megamul`` package and command.
"""
