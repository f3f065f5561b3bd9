"""The commands on rows. The decoder, the encoder, the model and the reference page all derive from them.

``legality`` holds the rules. Below, m is the lane count, a *row* is m consecutive words, one in each tile,
and a *pair* is two rows. Addresses count words.
"""

from dataclasses import dataclass

from megamul_rtl.isa.encoding import Command, field_offsets
from megamul_rtl.isa.registers import Documented

FIELD_BITS = {
    "opcode": 5,
    "source": 2,
    "sink": 2,
    "addend": 2,
    "multiplier": 2,
    "inverse": 1,
    "negacyclic": 1,
    "stage": 5,
    "stages": 5,
    "digit_bits": 5,
    "length": 21,
    "words": 21,
    "address": 20,
    "source_address": 20,
    "addend_address": 20,
    "multiplier_address": 20,
    "prime": 1,
    "reserved": 7,
    "scalar": 64,
}
FIELD_OFFSETS = field_offsets(FIELD_BITS)

MIN_DIGIT_BITS = 16
"""A 64-bit coefficient then spans at most four digits."""
MAX_DIGIT_BITS = 31


class Place(Documented):
    """Where an operand comes from, or a result goes.

    A command's data starts on a new beat in each direction. The rest of its last beat is ignored on the
    way in, and zero on the way out.
    """

    CACHE = 0, "in the cache"
    WORDS = 1, "on the port, 64 bits each; words at or above p are reduced on the way in"
    DIGITS = 2, "on the port, one in each 32-bit slot; on the way out, carries are resolved first"
    NONE = 3, "absent"


@dataclass(frozen=True, kw_only=True)
class RowCommand(Command):
    field_bits = FIELD_BITS


@dataclass(frozen=True, kw_only=True)
class Load(RowCommand):
    """Write ``words`` words from the port to the cache, from ``address`` on. ``source`` NONE writes zeros."""

    opcode = 1
    address: int = 0
    words: int
    source: Place = Place.WORDS


@dataclass(frozen=True, kw_only=True)
class Unload(RowCommand):
    """Send ``words`` words from the cache to the port, from ``address`` on."""

    opcode = 2
    address: int = 0
    words: int


@dataclass(frozen=True, kw_only=True)
class Transform(RowCommand):
    """Run ``stages`` stages of a transform in place, one pass each, from number ``stage`` up.

    With ``inverse``, undo the same stages in the opposite order, apart from a factor 2 or 3 for each.

    **Stages.** ``length`` is 2^k or 3·2^k. With the factor 3, stage 0 is the radix-3 pass, and the thirds
    then go their own ways. The other stages are the radix-2 depths d = 0 to k − 1. Depth d cuts the vector,
    or each third h, into 2^d blocks, and pairs the halves of block b with one twiddle t: forward
    (x + t·y, x − t·y), inverse (x + y, (x − y)·t). Going forward, t turns by
    (offset + bitrev_d(b)) / 2^(d+1) of a full circle, where the offset is h/3, or 1/2 if ``negacyclic``.
    The inverse turns the other way. Either is then multiplied by ``scalar``.

    **Short lengths.** If 2^k < 2m, word i lies at index i·2m/2^k, and the vector takes 2m or 6m words.

    **Shuffles.** A forward pass whose blocks span at most 2m words, other than the pass of depth k − 1,
    ends with a perfect shuffle: in each pair, the word at index i moves to i rotated left by one bit, and
    so the next depth finds its partners in one tile again. The inverse undoes this as it leaves that next
    depth. A whole transform's output is therefore in digit-reversed order, except that in each pair the
    even words come first.

    **The port.** A pass handles one pair of rows a cycle, in rising order of the first: a butterfly's two
    rows, or in the radix-3 pass two neighbouring rows of each third in turn. With ``source`` on the port,
    the first pass takes its rows from there in that order. Rows past the first ``words`` words are zero and
    do not cross the port. With ``sink`` WORDS, the last pass, which must be radix-2, sends its rows there
    in that order, unshuffled, and does not write them.

    **The modulus** is p, or with ``prime`` the q of the last ``SetModulus``, which must have loaded its
    tables too. The length is then 2^k, and the words must lie below q.
    """

    opcode = 3
    address: int = 0
    length: int
    stage: int = 0
    stages: int
    inverse: bool = False
    negacyclic: bool = False
    scalar: int = 1
    source: Place = Place.CACHE
    words: int = 0
    sink: Place = Place.CACHE
    prime: bool = False


@dataclass(frozen=True, kw_only=True)
class MultiplyAdd(RowCommand):
    """Compute addend + source · multiplier, word by word, for ``words`` words.

    ``addend`` NONE is zero, and ``multiplier`` NONE is ``scalar``, so this also adds, subtracts, scales
    and copies. Operands on the port cross it a pair of each in turn: addend, source, multiplier.

    The result goes to ``address``, or to the port. With ``sink`` DIGITS, result i counts
    2^(i·``digit_bits``), and the lowest ``words`` digits of the sum are sent.

    The modulus is p, or with ``prime`` the q of the last ``SetModulus``. Operands must then lie below q, but
    a source that is multiplied by ``scalar`` only below 2^62: that reduces it from one modulus into another.
    """

    opcode = 4
    sink: Place = Place.CACHE
    address: int = 0
    words: int
    source: Place = Place.CACHE
    source_address: int = 0
    multiplier: Place = Place.NONE
    multiplier_address: int = 0
    addend: Place = Place.NONE
    addend_address: int = 0
    scalar: int = 1
    digit_bits: int = 0
    prime: bool = False


@dataclass(frozen=True, kw_only=True)
class SetModulus(RowCommand):
    """Take the first ``words`` constants of a modulus q < 2^62 from the port, one word a cycle.

    The constants are, each part padded to a multiple of 2m words:

    1. q; 2^124 div (q·2^s); and s = 62 − bits(q). ``MultiplyAdd`` needs no more, and q need not be prime.
    2. For each u < m the root that turns by bitrev_l(u)/2m of a circle, where l = log2 m, each followed by
       its Shoup companion, root·2^62 div q. Then the inverse roots, likewise.
    3. Tables of the powers of a root of order 2^(K+1), where 2^K is the longest power-of-two transform. The
       exponent is cut, from its lowest bit, into the fewest near-equal parts of at most 6 bits, the smaller
       parts first. Each part has a table.

    A power that q does not have is never used. The chip does not check the constants, and words that it does
    not take keep their values.
    """

    opcode = 5
    words: int


@dataclass(frozen=True, kw_only=True)
class PaperCommand(RowCommand):
    """One of the seven commands of Doröz, Öztürk and Sunar, on ``length`` = N = 3·2^k >= max(24, 12m).

    The paper's transform is ours with its words in other places. Its position 12b + j is cache word
    J·N/12 + bitrev(b). After reset or one of its loads J = j; after its 12-point command
    J = 4·(j mod 3) + bitrev_2(j div 3).
    """

    length: int


@dataclass(frozen=True, kw_only=True)
class SequentialLoad(PaperCommand):
    """Write ``words`` words from the port to the paper's positions 0, 1, 2, …, one a cycle."""

    opcode = 16
    words: int
    source: Place = Place.WORDS


@dataclass(frozen=True, kw_only=True)
class SequentialUnload(PaperCommand):
    """Send the paper's first ``words`` positions to the port, one a cycle."""

    opcode = 17
    words: int


@dataclass(frozen=True, kw_only=True)
class ButterflyLoad(PaperCommand):
    """Write ``words`` words from the port, and then zeros, to where the transform expects its input.

    That is cache words 0 to N − 1, in order.
    """

    opcode = 18
    words: int
    source: Place = Place.DIGITS


@dataclass(frozen=True, kw_only=True)
class ScaleUnload(PaperCommand):
    """Multiply the paper's first ``words`` positions by ``scalar``, resolve carries, and send the digits."""

    opcode = 19
    words: int
    scalar: int
    digit_bits: int


@dataclass(frozen=True, kw_only=True)
class TwelvePoint(PaperCommand):
    """Transform each block of 12 positions: the radix-3 pass and depths 0 and 1, whose twiddles are shifts.

    ``inverse`` uses 1/w in place of w, with the same butterflies.
    """

    opcode = 20
    inverse: bool = False


@dataclass(frozen=True, kw_only=True)
class StageReconstruction(PaperCommand):
    """Run the paper's stage ``stage``, from 1 to k − 2, which is depth ``stage`` + 1.

    ``inverse`` uses 1/w in place of w, with the same butterflies. A stage whose partners lie in different
    tiles takes log2(m) + 1 shuffling passes, which leave every word in its place again.
    """

    opcode = 21
    stage: int
    inverse: bool = False


@dataclass(frozen=True, kw_only=True)
class InnerMultiplication(PaperCommand):
    """Replace position i < N/2 by its product with position i + N/2, and that one by minus the product."""

    opcode = 22


COMMANDS: dict[int, type[Command]] = {
    kind.opcode: kind
    for kind in (
        Load,
        Unload,
        Transform,
        MultiplyAdd,
        SetModulus,
        SequentialLoad,
        SequentialUnload,
        ButterflyLoad,
        ScaleUnload,
        TwelvePoint,
        StageReconstruction,
        InnerMultiplication,
    )
}
