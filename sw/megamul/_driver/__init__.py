"""Turns transforms and convolutions of any length into programs, and runs them on a back end."""
