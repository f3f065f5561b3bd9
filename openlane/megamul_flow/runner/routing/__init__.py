"""The steps around our own router."""
