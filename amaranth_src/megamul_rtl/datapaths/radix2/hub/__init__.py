"""Where the data streams meet the tiles."""
