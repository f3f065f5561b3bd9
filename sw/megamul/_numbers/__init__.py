"""Primes and random numbers, which the host finds for itself."""
