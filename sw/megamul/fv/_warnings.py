"""Results that would mislead or leak."""

import sys
import warnings
from types import FrameType

LEAST_BUDGET = 1
"""Bits. Noise that has overflowed wraps round, and then measures as a fraction of a bit."""


class NoiseWarning(UserWarning):
    """A result is predicted not to decrypt, or was measured to have no room left for its noise."""


class TransparencyWarning(UserWarning):
    """A result can be read without the secret key."""


def warn_if_spent(budget: float, cause: str = "the noise budget is predicted to be spent") -> None:
    if budget <= 0:
        warn(NoiseWarning(f"{cause}, so the result may not decrypt; use larger parameters or fewer levels"))


def warn_if_measured_spent(budget: float, *, is_own_key: bool = True) -> None:
    if budget < LEAST_BUDGET:
        other_key = "" if is_own_key else ", or the ciphertext belongs to another key"
        warn(NoiseWarning(f"the noise budget is spent{other_key}, so the decrypted values may be wrong"))


def warn_of_transparency(*, has_public_key: bool) -> None:
    cause = "the public key does not hide it" if has_public_key else "hiding it needs the public key"
    warn(TransparencyWarning(f"the result is transparent, so anyone can read it; {cause}"))


def warn(warning: Warning) -> None:
    """At the line of the user's that led here."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("megamul."):
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)
