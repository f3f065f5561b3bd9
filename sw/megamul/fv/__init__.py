"""The Fan–Vercauteren scheme on the coprocessor: encrypted vectors of integers or bits.

See docs/reference/fv.md.
"""

from megamul.fv._ciphertext import Ciphertext, NoiseWarning, predict
from megamul.fv._decryptor import Decryptor
from megamul.fv._evaluator import Evaluator
from megamul.fv._keygen import Keys, keygen
from megamul.fv._keys import PublicKey, RelinearisationKey, RotationKeys, SecretKey
from megamul.fv._parameters import Parameters

__all__ = [
    "Ciphertext",
    "Decryptor",
    "Evaluator",
    "Keys",
    "NoiseWarning",
    "Parameters",
    "PublicKey",
    "RelinearisationKey",
    "RotationKeys",
    "SecretKey",
    "keygen",
    "predict",
]
