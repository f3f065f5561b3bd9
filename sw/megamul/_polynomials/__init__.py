"""Polynomials modulo x^n ± 1 and q, for ``polymul``, ``ntt`` and ``intt``."""
