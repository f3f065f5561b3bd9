"""How a matrix times a vector is cut into rotations: Halevi and Shoup's diagonals, in baby and giant steps.

Slot i of the result is the sum over d of diagonal d times the vector turned by d. With d = g + b, the vector
is turned by each *baby step* b, and each sum over b by its *giant step* g.
"""

from dataclasses import dataclass
from functools import lru_cache

from megamul._inputs.scalars import as_index
from megamul.fv._records import MAX_DEGREE

# What each part takes on the fhe preset, host included, in units of one diagonal's products.
_BABY_STEP, _GIANT_STEP, _COPY = 7, 17, 19


@dataclass(frozen=True)
class Diagonals:
    """With a ``period``, the vector is first repeated, so that diagonals wrap round and are fewer."""

    height: int
    width: int
    period: int | None
    stride: int
    """Between giant steps. It is a power of two, so that matrices share keys."""

    @property
    def offsets(self) -> list[int]:
        offsets = range(1 - self.height, self.width)
        return sorted({each % self.period for each in offsets}) if self.period else list(offsets)

    @property
    def copies(self) -> list[int]:
        """Each of these steps doubles the repeats. One that is a whole turn finds the row full already."""
        if not self.period:
            return []
        repeats = -(-(self.height + self.period - 1) // self.period)
        return [-self.period << doubling for doubling in range((repeats - 1).bit_length())]

    def split(self, offset: int) -> tuple[int, int]:
        """The giant step and the baby step."""
        return offset - offset % self.stride, offset % self.stride

    @property
    def steps(self) -> tuple[set[int], set[int]]:
        """The giant and the baby steps that turn anything."""
        giants, babies = zip(*map(self.split, self.offsets), strict=True)
        return set(giants) - {0}, set(babies) - {0}

    @property
    def cost(self) -> int:
        giants, babies = self.steps
        rotations = _GIANT_STEP * len(giants) + _BABY_STEP * len(babies) + _COPY * len(self.copies)
        return len(self.offsets) + rotations


@lru_cache(maxsize=64)
def diagonals_of(height: int, width: int) -> Diagonals:
    """The quickest. No step is longer than the shortest row that the matrix fits."""
    strides = [1 << bits for bits in range((max(height, width) - 1).bit_length() + 1)]
    periods = None, 1 << (width - 1).bit_length()
    choices = (Diagonals(height, width, period, stride) for period in periods for stride in strides)
    return min(choices, key=lambda each: each.cost)


def matrix_rotations(height: int, width: int) -> list[int]:
    """The steps that a matrix of this shape needs keys for, to pass to ``keygen(rotations=...)``."""
    height, width = as_index(height), as_index(width)
    if not all(1 <= side <= MAX_DEGREE // 2 for side in (height, width)):
        raise ValueError(
            f"a matrix has from 1 to {MAX_DEGREE // 2:,} rows and columns, not {height:,} × {width:,}"
        )
    diagonals = diagonals_of(height, width)
    return sorted(set(diagonals.copies).union(*diagonals.steps))
