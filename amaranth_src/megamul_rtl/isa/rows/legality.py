"""Which commands on rows are legal. See ``rules`` for what this code may use."""

from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.encoding import Command, field_names, split_fields
from megamul_rtl.isa.registers import Error
from megamul_rtl.isa.rows import commands as c
from megamul_rtl.isa.rows.commands import Place
from megamul_rtl.isa.rows.constants import MODULUS_BITS, constant_layout
from megamul_rtl.isa.rules import Term, any_of, choose_number, hold_number, lowest_error
from megamul_rtl.solinas import P

_USERS = {
    name: [kind for kind in c.COMMANDS.values() if name in field_names(kind)]
    for name in c.FIELD_BITS
    if name != "opcode"
}
_WORD_COUNTS = ("length", "words", "address", "source_address", "addend_address", "multiplier_address")
_PAPER = [kind for kind in c.COMMANDS.values() if issubclass(kind, c.PaperCommand)]


@dataclass(frozen=True)
class Verdict:
    """The rules that a command breaks, and the shape of its vector, which the rules need anyway."""

    broken: dict[Error, Term]
    triple: Term
    """Whether the length has a factor 3."""
    block: Term
    """The length without that factor."""
    span: Term
    """The words that ``block`` takes in the cache: at least a pair."""
    extent: Term
    """The words that the command covers."""


def judge(
    fields: Any,
    twelve_point_done: Term,
    modulus_set: Term,
    config: ChipConfig,
    hold: Callable[[Term, int], Term],
    choose: Callable[[Term, Term, Term], Term],
) -> Verdict:
    """Judge the command with these ``fields``.

    ``hold(value, bits)`` marks a place for a register, and ``choose(condition, a, b)`` is a multiplexer.
    """

    def one_of(*kinds: type[Command]) -> Term:
        return any_of(f.opcode == kind.opcode for kind in kinds)

    # A size or an address past the cache is wrong whatever it is, so one bit stands for all its upper ones.
    pair, top = config.pair_words, config.max_log_length + 1
    bits = top + 1
    f = SimpleNamespace(**{name: getattr(fields, name) for name in c.FIELD_BITS})
    for name in _WORD_COUNTS:
        value = getattr(fields, name)
        setattr(f, name, hold(value & (1 << top) - 1 | (value >> top != 0) << top, bits))

    transform, paper = hold(one_of(c.Transform), 1), hold(one_of(*_PAPER), 1)
    arithmetic = hold(one_of(c.MultiplyAdd), 1)
    has_length = transform | paper
    from_port = (f.source == Place.WORDS) | (f.source == Place.DIGITS)
    has_words = hold(one_of(*_USERS["words"]) & ((f.opcode != c.Transform.opcode) | from_port), 1)

    block = hold(f.length & -f.length, bits)
    triple = hold(f.length & f.length >> 1 != 0, 1)
    span = hold(choose(block & pair - 1 != 0, pair, block), bits)
    extent = hold(choose(has_length, choose(triple, span | span << 1, span), f.words), bits)
    last_stage = hold(f.stage + choose(f.opcode == c.Transform.opcode, f.stages, 2), 6)
    stage_count = hold(choose(transform & triple, block << 1, block), bits)  # as a power of two
    ends_in_radix_3 = triple & (f.stage == 0) & (f.inverse | (f.stages == 1))

    has_address = f.sink == Place.CACHE
    operands = [
        (arithmetic & (place == Place.CACHE), address)
        for place, address in (
            (f.source, f.source_address),
            (f.addend, f.addend_address),
            (f.multiplier, f.multiplier_address),
        )
    ]
    ends = [hold(address + f.words, bits + 1) for _, address in operands]
    end = hold(f.address + f.words, bits + 1)

    broken = {
        Error.OPCODE: one_of(*c.COMMANDS.values()) == 0,
        Error.RESERVED: any_of(
            (getattr(f, name) != 0) & (one_of(*kinds) == 0) for name, kinds in _USERS.items()
        ),
        Error.PLACE: (
            one_of(c.Load) & (f.source == Place.CACHE)
            | one_of(c.SequentialLoad, c.ButterflyLoad) & (from_port == 0)
            | transform & ((f.source == Place.NONE) | (f.sink == Place.DIGITS) | (f.sink == Place.NONE))
            | transform & (f.sink == Place.WORDS) & ends_in_radix_3
            | arithmetic & ((f.source == Place.DIGITS) | (f.source == Place.NONE) | (f.sink == Place.NONE))
            | (f.addend == Place.DIGITS)
            | (f.multiplier == Place.DIGITS)
        ),
        Error.LENGTH: (
            has_length & ((f.length < 2) | (f.length > config.cache_words))
            | has_length & (f.length != choose(triple, block | block << 1, block))
            | paper & ((triple == 0) | (f.length < max(24, 6 * pair)))
            | (f.negacyclic | f.prime) & triple
            | one_of(c.SetModulus) & (f.words > constant_layout(config).words)
            | has_words & ((f.words == 0) | (f.words > extent))
        ),
        Error.ALIGNMENT: (
            has_words & (f.words & pair - 1 != 0)
            | (has_address | transform) & (f.address & pair - 1 != 0)
            | transform & (f.address & span - 1 != 0)
            | any_of(used & (address & pair - 1 != 0) for used, address in operands)
        ),
        Error.RANGE: (
            (has_address | transform) & (f.address + extent > config.cache_words)
            | (f.words > config.cache_words) & has_words
            | any_of(
                used & (stop > config.cache_words) for (used, _), stop in zip(operands, ends, strict=True)
            )
        ),
        Error.OVERLAP: has_address
        & any_of(
            used & (address != f.address) & (address < end) & (f.address < stop)
            for (used, address), stop in zip(operands, ends, strict=True)
        ),
        Error.STAGE: (
            transform & (f.stages == 0)
            | one_of(c.StageReconstruction) & (f.stage == 0)
            | one_of(c.Transform, c.StageReconstruction) & (stage_count >> last_stage == 0)
        ),
        Error.DIGIT_BITS: ((f.sink == Place.DIGITS) | one_of(c.ScaleUnload))
        & (f.digit_bits < c.MIN_DIGIT_BITS),
        Error.SCALAR: (f.scalar >= P) | f.prime & (f.scalar >> MODULUS_BITS != 0),
        Error.UNSUPPORTED: (
            transform & (f.scalar != 1) & (f.prime == 0) & (not config.twiddle_factor)
            | (f.prime | one_of(c.SetModulus)) & (not config.any_modulus)
        ),
        Error.SEQUENCE: one_of(c.TwelvePoint) & twelve_point_done | f.prime & (modulus_set == 0),
    }
    return Verdict({error: hold(term, 1) for error, term in broken.items()}, triple, block, span, extent)


def first_error(
    bits: int, config: ChipConfig, *, twelve_point_done: bool = False, modulus_set: bool = False
) -> Error:
    """What the chip reports for the encoded command ``bits``."""
    verdict = judge(
        split_fields(bits, c.FIELD_BITS),
        twelve_point_done,
        modulus_set,
        config,
        hold_number,
        choose_number,
    )
    return lowest_error(verdict.broken)
