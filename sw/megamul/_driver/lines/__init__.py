"""Programs of the commands on lines. Each is planned once for its shape, and runs on views of its data."""
