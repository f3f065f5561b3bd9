"""examples/simon.py. The model's cost is for each command, so the rings here are the smallest that serve."""

import runpy
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

from megamul import Coprocessor, fv

ROOT = Path(__file__).parents[3]
example = SimpleNamespace(**runpy.run_path(str(ROOT / "examples" / "simon.py")))

KEY, PLAINTEXT, CIPHERTEXT = 0x1B1A1918131211100B0A090803020100, 0x656B696C20646E75, 0x44C8FC20B9DFA07A


class Bit:
    """A bit in the clear that counts the gates which it passes."""

    def __init__(self, value, gates):
        self.value, self.gates = value, gates

    def __add__(self, other):
        if isinstance(other, int):
            self.gates["NOT"] += other
            return Bit(self.value ^ other, self.gates)
        self.gates["XOR"] += 1
        return Bit(self.value ^ other.value, self.gates)

    def __mul__(self, other):
        self.gates["AND"] += 1
        return Bit(self.value & other.value, self.gates)


def in_the_clear(block, rounds=44):
    gates = Counter()
    inputs = ([Bit(bit, gates) for bit in example.bits_of(*word)] for word in ((KEY, 128), (block, 64)))
    return sum(bit.value << place for place, bit in enumerate(example.simon(*inputs, rounds))), gates


def test_the_circuit_and_the_gates_that_the_manual_prices():
    output, gates = in_the_clear(PLAINTEXT)
    assert output == CIPHERTEXT
    assert gates["AND"] == 1408
    page = (ROOT / "docs" / "reference" / "fv-files.md").read_text(encoding="utf-8")
    assert [name for name, count in gates.items() if f"\n| {name} | {count:,} |" not in page] == []


@pytest.mark.slow
def test_all_rounds_under_encryption():
    """In x^2 + 1, whose constant coefficient holds the one block."""
    *primes, special = fv.Parameters.cyclotomic(4, 186, insecure=True).primes
    parameters = fv.Parameters(index=4, primes=primes, special_prime=special, plain_modulus=2, insecure=True)
    assert fv.keygen(parameters, seed=6).secret._coefficients.all()  # the example's key; one in 9 is 0
    with Coprocessor("fhe", lanes=1, backend="model") as chip:
        outputs, measured, predicted = example.encipher(chip, parameters, KEY, [PLAINTEXT])
    assert outputs == [CIPHERTEXT]
    assert measured > predicted > 0


@pytest.mark.slow
def test_each_bit_slot_holds_a_block_of_its_own():
    blocks = [PLAINTEXT, 0x0123456789ABCDEF]
    with Coprocessor("fhe", lanes=4, backend="model") as chip:
        outputs, _, _ = example.encipher(
            chip, fv.Parameters.cyclotomic(7, 100, insecure=True), KEY, blocks, 2
        )
    assert outputs == [in_the_clear(block, 2)[0] for block in blocks]


@pytest.mark.parametrize("name", ["insecure-bits", "hepcloud"])
def test_the_named_sets_are_predicted_to_be_deep_enough(name):
    parameters = fv.Parameters.named(name)
    assert fv.predict(example.simon, [parameters] * 128, [parameters] * 64) > 0
