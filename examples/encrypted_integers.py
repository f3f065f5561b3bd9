"""Add and compare two encrypted integers with the Gentry–Halevi scheme.

The circuits are plain Python on lists of bits, the least significant first. The bits recrypt themselves when
their noise calls for it. For the paper's size, choose "small" and "fast": each Recrypt then takes 30 s.
"""

from megamul import Coprocessor, gh

PARAMETERS, PRESET = "test", "mini"
A, B, WIDTH = 47_806, 51_966, 16


def add(a, b):
    total, carry = [], 0
    for x, y in zip(a, b, strict=True):
        total.append(x ^ y ^ carry)
        carry = x ^ ((x ^ y) & (x ^ carry))  # the majority, with one AND
    return [*total, carry]


def less_than(a, b):
    less = 0
    for x, y in zip(a, b, strict=True):
        less ^= (x ^ y) & (y ^ less)  # where the bits differ, b's decides
    return less


public, secret = gh.keygen(PARAMETERS, seed=1)  # seeded only so that the cycles repeat

with Coprocessor(PRESET, backend="model") as chip:
    evaluator = gh.Evaluator(chip, public, seed=2)
    a, b = ([evaluator.encrypt(number >> place & 1) for place in range(WIDTH)] for number in (A, B))

    encrypted_total, encrypted_less = add(a, b), less_than(a, b)

    decryptor = gh.Decryptor(chip, secret)
    total = sum(decryptor.decrypt(bit) << place for place, bit in enumerate(encrypted_total))
    less = bool(decryptor.decrypt(encrypted_less))

assert (total, less) == (A + B, A < B)
print(f"{A} + {B} = {total}")
print(f"{A} < {B} is {less}")
print(f"{evaluator.recrypts} Recrypts, {chip.cycles:,} cycles")
