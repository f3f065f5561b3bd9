"""The back ends that run commands: a model, the RTL and the gate-level netlist.

Private: the public interface is the ``megamul`` package and command.
"""
