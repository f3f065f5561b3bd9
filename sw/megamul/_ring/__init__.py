"""Cyclotomic rings modulo a product of word-size primes, on the coprocessor: see docs/design/ring.md.

The algorithms are plain algebra on ``rows``. ``tracing`` records one once for each shape of its operands,
``placement`` and ``plans`` make programs of that, and from then on the host only hands over ``residues``.
"""
