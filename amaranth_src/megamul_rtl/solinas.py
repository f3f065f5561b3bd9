"""The field of integers modulo the Solinas prime 2^64 - 2^32 + 1, as plain numbers."""

P = 2**64 - 2**32 + 1

ORDER_OF_TWO = 192
"""2^96 = -1, so the 192nd roots of unity are shifts."""

PAPER_LENGTH = 98_304
PAPER_ROOT = 3_511_764_839_390_700_819
"""The paper's w, of order 98,304. Its 512th power is 2."""

_GENERATOR = 7
_MAX_ORDER = 3 << 32


def _master_root() -> int:
    """A root of order 3·2^32 that has the paper's w among its powers, in the matching place."""
    root = pow(_GENERATOR, (P - 1) // _MAX_ORDER, P)
    textbook = pow(root, _MAX_ORDER // PAPER_LENGTH, P)
    # The textbook root's 512th power is 2^77, and 77 * 5 = 1 modulo 192.
    exponents = range(5, PAPER_LENGTH, ORDER_OF_TWO)
    return pow(root, next(e for e in exponents if pow(textbook, e, P) == PAPER_ROOT), P)


_MASTER_ROOT = _master_root()


def root_of_unity(order: int) -> int:
    """The root of this order that the hardware uses. ``order`` divides 3·2^32.

    The roots form one family: ``root_of_unity(k * n) ** k == root_of_unity(n)``.
    """
    if order < 1 or _MAX_ORDER % order:
        raise ValueError(f"a root's order must divide 3*2^32, and {order} does not")
    return pow(_MASTER_ROOT, _MAX_ORDER // order, P)
