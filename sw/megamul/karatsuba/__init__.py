"""The Karatsuba encryption accelerator: a public key times four binary polynomials at once.

See docs/reference/karatsuba.md.
"""

from megamul.karatsuba._accelerator import Accelerator
from megamul.karatsuba._encryptor import Encryptor

__all__ = ["Accelerator", "Encryptor"]
