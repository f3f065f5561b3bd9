"""Cyclotomic rings modulo a product of word-size primes, on the coprocessor. docs/ring.md has the method.

A polynomial is a ``uint64`` array with one row of reduced coefficients for each prime.
"""
