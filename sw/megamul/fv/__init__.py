"""The Fan–Vercauteren scheme on the coprocessor: encrypted vectors of integers or bits.

See docs/reference/fv.md.
"""

from megamul.fv._ciphertext import Ciphertext
from megamul.fv._decryptor import Decryptor
from megamul.fv._diagonals import matrix_rotations
from megamul.fv._encoding import PreparedMessage
from megamul.fv._evaluator import Evaluator
from megamul.fv._keygen import Keys, keygen
from megamul.fv._keys import PublicKey, RelinearisationKey, RotationKeys, SecretKey
from megamul.fv._matrix import Matrix
from megamul.fv._parameters import Parameters
from megamul.fv._prediction import predict
from megamul.fv._warnings import NoiseWarning, TransparencyWarning

__all__ = [
    "Ciphertext",
    "Decryptor",
    "Evaluator",
    "Keys",
    "Matrix",
    "NoiseWarning",
    "Parameters",
    "PreparedMessage",
    "PublicKey",
    "RelinearisationKey",
    "RotationKeys",
    "SecretKey",
    "TransparencyWarning",
    "keygen",
    "matrix_rotations",
    "predict",
]
