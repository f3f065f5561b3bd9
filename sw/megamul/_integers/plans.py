"""Chooses how to multiply, so that the cycles rise smoothly with the operands' lengths.

Transforms have 2^k or 3·2^k points, so the shortest that holds a product may be a third empty.
"""

from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from megamul._driver.epochs import plan_epochs
from megamul._integers.digits import digit_count
from megamul._integers.shape import Shape, length_before, length_for, product_shape
from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.layout import VectorLayout

_LEAST_GAIN = 0.05
"""The estimates are rough, and one whole product is the least work for the host."""
_LEAST_BLOCK_PAIRS = 32
"""Shorter blocks spend their cycles filling the pipeline."""
_COMMAND_CYCLES = 32
"""Between two commands' passes, at the worst."""


class Method(Enum):
    WHOLE = auto()
    """One transform holds the product."""
    WRAPPED = auto()
    """A shorter one gives it modulo 2^K − 1, and a product of the low bits gives the rest."""
    BLOCKS = auto()
    """The long operand is cut up, and the short one's spectrum stays in the cache."""


class ProductPlan(NamedTuple):
    method: Method
    shape: Shape
    cycles: float
    """An estimate."""


@lru_cache(maxsize=1024)
def plan_product(config: ChipConfig, long_bits: int, short_bits: int, square: bool) -> ProductPlan:
    shape = product_shape(long_bits, short_bits)
    size, length = shape.digit_bits, shape.length
    long, short = digit_count(long_bits, size), digit_count(short_bits, size)
    inputs = [long] if square else [long, short]
    whole = ProductPlan(Method.WHOLE, shape, _product_cycles(config, length, inputs, long + short))
    others = []

    # A low product of over a quarter of the bits pays only if it keeps the wrapped one within the cache.
    bits = long_bits + short_bits
    for shorter, most_low_bits in ((length_before(length), bits // 4), (config.cache_words, bits // 3)):
        low_bits = bits - shorter * size
        if long <= shorter < length and 0 < low_bits <= most_low_bits:
            low = plan_product(config, min(low_bits, long_bits), min(low_bits, short_bits), square)
            cycles = _product_cycles(config, shorter, inputs, shorter) + low.cycles + 4 * _COMMAND_CYCLES
            others.append(ProductPlan(Method.WRAPPED, Shape(shorter, size), cycles))

    block = length_for(max(2 * (short + config.pair_words), _LEAST_BLOCK_PAIRS * config.pair_words))
    while block < length and 2 * block <= config.cache_words:
        step = block_step(config, block, short)
        each = _pass_cycles(config, block) * 2 + _transform_cycles(config, block, step)
        each += _transform_cycles(config, block, 0) + _wait(config, block, block) + 4 * _COMMAND_CYCLES
        cycles = _transform_cycles(config, block, short) + -(-long // step) * each
        others.append(ProductPlan(Method.BLOCKS, Shape(block, size), cycles))
        block = length_for(block + 1)

    best = min(others, key=lambda plan: plan.cycles, default=whole)
    return best if best.cycles < (1 - _LEAST_GAIN) * whole.cycles else whole


def block_step(config: ChipConfig, length: int, short_digits: int) -> int:
    """Digits of the long operand in each block: whole pairs, which leave room for the product."""
    return (length - short_digits) // config.pair_words * config.pair_words


def chip_keeps_carry(config: ChipConfig, length: int) -> bool:
    """Whether a wrapped product leaves sooner as digits and a carry, which takes a command, than as words."""
    return _wait(config, length, 2 * length) - _wait(config, length, length) > 2 * _COMMAND_CYCLES


def _product_cycles(config: ChipConfig, length: int, inputs: list[int], digits_out: int) -> float:
    """``inputs`` has the digits of each operand that is transformed."""
    epochs = plan_epochs(length, config)
    words_across = _wait(config, length, 2 * length)
    cycles = sum(_transform_cycles(config, length, digits) for digits in [*inputs, 0])
    cycles += _pass_cycles(config, length) + _pass_cycles(config, digits_out)
    cycles += _wait(config, digits_out, digits_out * min(len(epochs), 2))
    if len(inputs) * epochs[-1].batch_words > config.cache_words:  # a spectrum leaves and returns
        cycles += 2 * words_across
    twist = 0 if config.twiddle_factor else 2 * length / config.beat_slots + _pass_cycles(config, length)
    twist *= 1 - (2 - epochs[-1].blocks % 2) / epochs[-1].blocks  # no turn, and half a turn, need none
    return cycles + (len(inputs) + 1) * (len(epochs) - 1) * (2 * words_across + twist)


def _transform_cycles(config: ChipConfig, length: int, digits_in: int) -> float:
    layout = _layout(length, config.lanes)
    batches = -(-length // config.cache_words)
    passes = layout.stages * batches * _pass_cycles(config, layout.extent // batches)
    return passes + _wait(config, layout.extent, digits_in * layout.stride)


def _pass_cycles(config: ChipConfig, words: int) -> float:
    """A short pass must drain before the next one starts."""
    issues, drain = words / config.pair_words, 17 + config.link_stages + 4 * config.any_modulus
    return issues if issues >= 2 * drain else issues + drain


def _wait(config: ChipConfig, words: int, slots: int) -> float:
    """How long a pass over so many words waits for so many slots to cross the port."""
    return max(0, slots / config.beat_slots - words / config.pair_words)


_layout = lru_cache(maxsize=256)(VectorLayout)
