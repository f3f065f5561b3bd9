"""YASHE on the coprocessor. IT IS BROKEN, by a subfield attack, and is here for comparison only.

To protect data, use ``megamul.fv``. See docs/reference/yashe.md.
"""

from megamul.yashe._evaluation import Ciphertext, Decryptor, Evaluator
from megamul.yashe._keys import PublicKey, SecretKey, keygen

__all__ = ["Ciphertext", "Decryptor", "Evaluator", "PublicKey", "SecretKey", "keygen"]
