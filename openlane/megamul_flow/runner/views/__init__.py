"""The files that a user takes away."""
