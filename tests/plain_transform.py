"""Transforms by their definition, in plain Python."""

from fractions import Fraction

from megamul_rtl.solinas import P, root_of_unity


def evaluate(coefficients, point, modulus=P):
    total = 0
    for coefficient in reversed(coefficients):
        total = (total * point + coefficient) % modulus
    return total


def spectrum_points(length, lanes, *, negacyclic=False):
    """Where each word of a spectrum evaluates its polynomial: digit-reversed, even words first in a pair."""
    block = length & -length
    offsets = [Fraction(1, 2)] if negacyclic else [Fraction(third, 3) for third in range(length // block)]
    bits = block.bit_length() - 1
    turns = [(offset + int(f"{i:0{bits}b}"[::-1], 2)) / block for offset in offsets for i in range(block)]
    pair = min(2 * lanes, block)
    turns = [t for i in range(0, length, pair) for t in turns[i : i + pair : 2] + turns[i + 1 : i + pair : 2]]
    return [pow(root_of_unity(turn.denominator), turn.numerator, P) for turn in turns]
