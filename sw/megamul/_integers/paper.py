"""The twelve steps of Doröz, Öztürk and Sunar's section 5.2, with their seven commands."""

import numpy as np
from gmpy2 import mpz

from megamul._driver.device import Device
from megamul._driver.lines.program import works_on_lines
from megamul._driver.program import Program, Vector, padded, place_of
from megamul._integers.digits import join, split
from megamul._integers.shape import Shape, product_shape
from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.rows import commands as c
from megamul_rtl.solinas import P


def multiply(device: Device, a: mpz, b: mpz) -> mpz:
    if works_on_lines(device.config):
        raise ValueError('schedule="paper" needs the radix2 datapath, which has the commands of Doröz et al.')
    if not a or not b:
        return mpz(0)
    shape = paper_shape(a.bit_length(), b.bit_length(), device.config)
    length, size = shape.length, shape.digit_bits

    spectra = [spectrum(device, split(number, size), length) for number in (a, b)]  # steps 1 to 4

    program = Program(device.config)
    for half in (slice(length // 2, None), slice(length // 2)):  # steps 5 to 9, the upper half first
        halves = np.concatenate([words[half] for words in spectra])
        program.add(c.SequentialLoad(length=length, words=length), halves)
        program.add(c.InnerMultiplication(length=length))
        program.add(c.SequentialUnload(length=length, words=length // 2))
    upper, lower = device.run(program)

    # The paper's step 10 names Sequential Load, but a transform needs Butterfly Load, as in its Table 2.
    program = _transform(device.config, np.concatenate([lower, upper]), length, inverse=True)  # steps 10, 11
    program.add(c.ScaleUnload(length=length, words=length, scalar=pow(length, -1, P), digit_bits=size))
    return join(device.run(program)[0], size)


def paper_shape(a_bits: int, b_bits: int, config: ChipConfig) -> Shape:
    """These commands take only lengths 3·2^k that fit the cache, with at least twelve rows and 24 words."""
    shortest = product_shape(a_bits, b_bits)
    length = max(24, 12 * config.lanes)
    while length < shortest.length:
        length *= 2
    if length > config.cache_words:
        raise ValueError(
            f"the paper's schedule needs a cache of {length:,} words for these operands, and this one has "
            f"{config.cache_words:,}; the fast schedule has no such limit"
        )
    return Shape(length, shortest.digit_bits)


def spectrum(device: Device, digits: Vector, length: int) -> Vector:
    """Steps 1 to 3: the transform for the paper's w, in natural order."""
    program = _transform(device.config, digits, length, inverse=False)
    program.add(c.SequentialUnload(length=length, words=length))
    return device.run(program)[0]


def _transform(config: ChipConfig, values: Vector, length: int, *, inverse: bool) -> Program:
    values = padded(values, config.pair_words)
    program = Program(config)
    program.add(c.ButterflyLoad(length=length, words=len(values), source=place_of(values)), values)
    program.add(c.TwelvePoint(length=length, inverse=inverse))
    for stage in range(1, (length // 12).bit_length()):
        program.add(c.StageReconstruction(length=length, stage=stage, inverse=inverse))
    return program
