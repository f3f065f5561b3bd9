"""The encryption accelerator: a block of its own, with the coprocessor's ports.

See docs/reference/karatsuba.md.
"""
