"""What one pass does to a vector, in place. The kernels know the field only through its operations."""

import numpy as np

from megamul_rtl.compiled import kernel
from megamul_rtl.isa.layout import Words
from megamul_sim.model.field import Field, Word, add, multiply, subtract


@kernel
def _butterfly(field: Field, x: Word, y: Word, twiddle: Word, inverse: bool) -> tuple[Word, Word]:
    if inverse:
        return add(field, x, y), multiply(field, subtract(field, x, y), twiddle)
    product = multiply(field, y, twiddle)
    return add(field, x, product), subtract(field, x, product)


@kernel
def radix_2(field: Field, vector: Words, twiddles: Words, inverse: bool) -> None:
    """Cut the vector into one block for each twiddle, and pair the halves of each block."""
    half = vector.size // (2 * twiddles.size)
    halves = vector.reshape(twiddles.size, 2, half)
    for block in range(twiddles.size):
        twiddle = twiddles[block]
        for i in range(half):
            x, y = _butterfly(field, halves[block, 0, i], halves[block, 1, i], twiddle, inverse)
            halves[block, 0, i], halves[block, 1, i] = x, y


@kernel
def radix_2_shuffled(field: Field, vector: Words, twiddles: Words, inverse: bool, lanes: int) -> None:
    """The same after shuffles: each tile holds two partners, and a pair's blocks take turns in them."""
    pairs = vector.reshape(-1, 2, lanes)
    blocks = twiddles.reshape(len(pairs), -1)
    mask = np.uint64(blocks.shape[1] - 1)
    for pair in range(len(pairs)):
        for tile in range(lanes):
            twiddle = blocks[pair, np.uint64(tile) & mask]
            x, y = _butterfly(field, pairs[pair, 0, tile], pairs[pair, 1, tile], twiddle, inverse)
            pairs[pair, 0, tile], pairs[pair, 1, tile] = x, y


@kernel
def shuffle(vector: Words, lanes: int, inverse: bool) -> None:
    """Interleave the two rows of each pair, or with ``inverse`` part them again."""
    pairs = vector.reshape(-1, 2 * lanes)
    old = np.empty(2 * lanes, np.uint64)
    for pair in range(len(pairs)):
        for i in range(2 * lanes):
            old[i] = pairs[pair, i]
        for tile in range(lanes):
            if inverse:
                pairs[pair, tile], pairs[pair, lanes + tile] = old[2 * tile], old[2 * tile + 1]
            else:
                pairs[pair, 2 * tile], pairs[pair, 2 * tile + 1] = old[tile], old[lanes + tile]


@kernel
def radix_3(field: Field, vector: Words, cube_root: Word) -> None:
    """Third h becomes a + r^h·b + r^2h·c. Since 1 + r + r² = 0, one product serves all three."""
    thirds = vector.reshape(3, -1)
    for i in range(thirds.shape[1]):
        a, b, c = thirds[0, i], thirds[1, i], thirds[2, i]
        u = multiply(field, subtract(field, b, c), cube_root)
        thirds[0, i] = add(field, add(field, a, b), c)
        thirds[1, i] = add(field, subtract(field, a, c), u)
        thirds[2, i] = subtract(field, subtract(field, a, b), u)


@kernel
def products(field: Field, a: Words, b: Words) -> Words:
    result = np.empty(a.size, np.uint64)
    for i in range(a.size):
        result[i] = multiply(field, a[i], b[i])
    return result


@kernel
def scaled(field: Field, a: Words, scalar: Word) -> Words:
    """``a`` need not be reduced."""
    result = np.empty(a.size, np.uint64)
    for i in range(a.size):
        result[i] = multiply(field, a[i], scalar)
    return result


@kernel
def multiply_add(
    field: Field,
    result: Words,
    addend: Words,
    source: Words,
    multiplier: Words,
    scalar: Word,
    adds: bool,
    scales: bool,
) -> tuple[int, int]:
    """Returns the largest word of the source, and of the other operands that count."""
    largest_source = largest_other = Word(0)
    for i in range(result.size):
        a, b, c = addend[i] if adds else Word(0), source[i], scalar if scales else multiplier[i]
        largest_source, largest_other = max(largest_source, b), max(largest_other, a, c)
        result[i] = add(field, a, multiply(field, b, c))
    return largest_source, largest_other  # type: ignore[return-value]


@kernel
def carried(coefficients: Words, digit_bits: Word) -> Words:
    """The lowest digits of the sum of ``coefficients[i]`` · 2^(i·``digit_bits``)."""
    digits = np.empty(coefficients.size, np.uint64)
    mask = (Word(1) << digit_bits) - Word(1)
    carry = Word(0)
    for i in range(coefficients.size):
        low = carry + (coefficients[i] & mask)  # the whole coefficient could overflow the sum
        digits[i] = low & mask
        carry = (low >> digit_bits) + (coefficients[i] >> digit_bits)
    return digits
