"""Between the data streams and the spokes."""
