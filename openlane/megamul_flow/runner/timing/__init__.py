"""Extraction, static timing, and repair on the routed wires."""
