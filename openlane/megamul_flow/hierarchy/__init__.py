"""The two levels of a chip with several lanes: a tile, hardened once, and the spine that joins its copies."""
