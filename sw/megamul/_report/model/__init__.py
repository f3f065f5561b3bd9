"""The cost model: from what a chip did to its area, time, energy and price."""
