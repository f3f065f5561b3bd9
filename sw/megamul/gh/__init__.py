"""The Gentry–Halevi scheme on the coprocessor: encrypted bits, and circuits of any depth on them.

Its parameters give no real security. See docs/reference/gentry-halevi.md.
"""

from megamul.gh._decryptor import Decryptor
from megamul.gh._evaluator import Bit, Evaluator
from megamul.gh._keygen import keygen
from megamul.gh._keys import PublicKey, SecretKey

__all__ = ["Bit", "Decryptor", "Evaluator", "PublicKey", "SecretKey", "keygen"]
