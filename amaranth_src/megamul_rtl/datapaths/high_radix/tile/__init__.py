"""The tile, which is one module that all lanes share."""
