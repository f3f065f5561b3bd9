"""One butterfly in each tile and cycle, and one pass over the cache for each stage."""
