"""Short programs whose output follows from the command set alone, for testing the ports."""

from dataclasses import dataclass, replace

from megamul_rtl.isa.registers import Error
from megamul_rtl.isa.rows import commands as c
from megamul_rtl.isa.rows.commands import Place
from megamul_rtl.solinas import P
from megamul_sram.plan import plan_sub_cache


@dataclass(frozen=True)
class Program:
    """Encoded commands, the slots that they take, and the slots of each packet that they send."""

    encoded: list
    data: list
    packets: list

    def __add__(self, other):
        return Program(self.encoded + other.encoded, self.data + other.data, self.packets + other.packets)


def _halves(words):
    return [word >> shift & 0xFFFF_FFFF for word in words for shift in (0, 32)]


def _beats(config, slots, padding=0):
    return slots + [padding] * (-len(slots) % config.beat_slots)


def load(config, words):
    return Program([c.Load(words=len(words)).encode()], _beats(config, _halves(words), 0xBAD), [])


def unload(config, words):
    return Program([c.Unload(words=len(words)).encode()], [], [_beats(config, _halves(words))])


def few_words(config):
    return 2 * config.pair_words


def visit_macros(config, numbers):
    """Write a pair at each level of the sub-caches' stacks of macros, and then read them all."""
    plan, size = plan_sub_cache(config.sub_cache_words), config.pair_words
    writes = reads = Program([], [], [])
    for level in range(plan.deep):
        # Whether the high or the low bits of a row's number choose the macro, this row is in that level.
        address = size * (level * plan.macro.words + level)
        words = [numbers.getrandbits(63) for _ in range(size)]
        writes += replace(load(config, words), encoded=[c.Load(words=size, address=address).encode()])
        reads += replace(unload(config, words), encoded=[c.Unload(words=size, address=address).encode()])
    return writes + reads


def tour(config, random):
    """A load, a transform and its inverse, and both kinds of output: every unit of the chip has work."""
    length = 3 * config.pair_words
    words = [random.getrandbits(40) for _ in range(length)]
    scalar, stages = random.getrandbits(16), length.bit_length() - 1
    commands = [
        c.Transform(length=length, stages=stages),
        c.Transform(length=length, stages=stages, inverse=True),
        c.MultiplyAdd(words=length, scalar=scalar * pow(length, -1, P) % P, sink=Place.DIGITS, digit_bits=24),
    ]
    total = sum(word * scalar << 24 * index for index, word in enumerate(words))
    digits = [total >> 24 * index & 0xFF_FFFF for index in range(length)]
    middle = Program([command.encode() for command in commands], [], [_beats(config, digits)])
    return load(config, words) + middle + unload(config, [word * length for word in words])


def illegal_commands(config):
    """An encoded command for each error that any chip can report in any state. Most would write word 0."""
    pair = config.pair_words
    commands = {
        Error.PLACE: c.Load(words=pair, source=Place.CACHE),
        Error.LENGTH: c.Transform(length=5 * pair, stages=1),
        Error.ALIGNMENT: c.Load(words=pair, address=1, source=Place.NONE),
        Error.RANGE: c.Load(words=config.cache_words, address=pair, source=Place.NONE),
        Error.OVERLAP: c.MultiplyAdd(words=2 * pair, source_address=pair),
        Error.STAGE: c.Transform(length=pair, stages=20),
        Error.DIGIT_BITS: c.MultiplyAdd(words=pair, sink=Place.DIGITS, digit_bits=15),
        Error.SCALAR: c.MultiplyAdd(words=pair, scalar=P),
    }
    reserved = c.Load(words=pair, source=Place.NONE).encode() | 1 << c.FIELD_OFFSETS["reserved"]
    encoded = {error: command.encode() for error, command in commands.items()}
    return {Error.OPCODE: 0, Error.RESERVED: reserved, **encoded}
