"""The chip as a user project of Caravel: a Wishbone slave, the wrapper, and what they offer firmware."""
