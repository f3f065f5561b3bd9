"""From a netlist to placed and buffered cells."""
