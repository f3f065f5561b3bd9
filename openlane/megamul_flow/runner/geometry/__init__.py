"""What the views and the checks know of a GDS: its layers, rows, wires and macros."""
