"""A Caravel user project: the floorplans of a bank and of the wrapper, their checks, and the folder."""
