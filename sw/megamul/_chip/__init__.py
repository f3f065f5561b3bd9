"""The chip as a user opens it: its configuration, its back end, and its public calls."""
