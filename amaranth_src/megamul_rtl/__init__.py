"""The configuration, the command set, the hardware and its export to Verilog.

Private: the public interface is the ``megamul`` package and command.
"""
