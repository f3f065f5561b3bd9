"""Cyclotomic rings modulo a product of word-size primes, on the coprocessor: see docs/design/ring.md.

A polynomial is a ``uint64`` array with one row of reduced coefficients for each prime.
"""
