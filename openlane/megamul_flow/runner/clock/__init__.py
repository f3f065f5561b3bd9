"""Clock-tree synthesis, and useful skew for the SRAMs."""
