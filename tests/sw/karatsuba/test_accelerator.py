"""Products against FLINT's, and what is refused."""

import random

import numpy as np
import pytest
from flint import fmpz_poly

from megamul.karatsuba import Accelerator
from megamul_rtl.karatsuba.config import KaratsubaConfig
from megamul_sim.karatsuba import open_accelerator
from megamul_sim.karatsuba.hosts import accelerator_design

TINY = {"hardware_levels": 1, "host_levels": 3, "leaf": 2}

pytestmark = pytest.mark.xdist_group("karatsuba")


def operands(length, bits, count=4):
    seeded = random.Random(length * bits)
    key = [seeded.getrandbits(bits) for _ in range(length)]
    return key, [[seeded.getrandbits(1) for _ in range(length)] for _ in range(count)]


def with_flint(key, binaries):
    products = (fmpz_poly(key) * fmpz_poly(u) for u in binaries)
    return [[int(product[i]) for i in range(2 * len(key) - 1)] for product in products]


def extremes(length, bits):
    """Every carry runs its full length, and every weight reaches its bound."""
    ends = [[1] + [0] * (length - 2) + [1], [0] * length]
    return [2**bits - 1] * length, [[1] * length, [i % 2 for i in range(length)], *ends]


@pytest.mark.parametrize("make", [operands, extremes])
def test_the_papers_product_on_the_rtl(make):
    key, binaries = make(2560, 135)
    with Accelerator() as accelerator:
        assert accelerator.multiply(key, binaries) == with_flint(key, binaries)
    assert accelerator.cycles == 109_371


@pytest.mark.parametrize(("length", "bits", "count"), [(40, 1, 1), (80, 1024, 2), (320, 32, 3)])
def test_shorter_products_take_the_same_cycles_on_rtl_and_model(length, bits, count):
    with Accelerator() as rtl, Accelerator(backend="model") as model:
        for key, binaries in (operands(length, bits, count), extremes(length, bits), extremes(length, 0)):
            assert rtl.multiply(key, binaries) == model.multiply(key, binaries) == with_flint(key, binaries)
    assert rtl.counters == model.counters


@pytest.mark.parametrize("leaf", [2, 5, 8])
@pytest.mark.parametrize("hardware_levels", range(4))
def test_any_split_of_the_levels(hardware_levels, leaf):
    split = {"hardware_levels": hardware_levels, "host_levels": 4 - hardware_levels}
    with Accelerator(**split, leaf=leaf, backend="model") as accelerator:
        for key, binaries in (operands(leaf << 4, 61), extremes(leaf << 4, 64)):
            assert accelerator.multiply(key, binaries) == with_flint(key, binaries)


def test_the_cycles_do_not_depend_on_the_binary_operands():
    key, binaries = operands(160, 50)
    with Accelerator(backend="model") as accelerator:
        accelerator.multiply(key, np.array(binaries, bool))
        cycles = accelerator.cycles
        accelerator.multiply(key, [[0] * 160])
    assert accelerator.cycles == 2 * cycles


def test_the_netlist_multiplies_in_the_models_cycles(sky130):
    with Accelerator(**TINY, backend="gates") as gates, Accelerator(**TINY, backend="model") as model:
        for key, binaries in (operands(8, 12), extremes(32, 2)):
            assert gates.multiply(key, binaries) == model.multiply(key, binaries) == with_flint(key, binaries)
    assert gates.counters == model.counters


def test_the_hardware_does_the_work(tmp_path):
    sizes, (key, binaries) = KaratsubaConfig(**TINY), operands(32, 4)
    files = accelerator_design(sizes).write(tmp_path)

    def product():
        with Accelerator(**TINY) as accelerator:
            accelerator._device.attach(open_accelerator("gates", sizes, files=files))
            return accelerator.multiply(key, binaries)

    assert product() == with_flint(key, binaries)
    multiplier = tmp_path / "megamul_dot_product.v"
    multiplier.write_text(multiplier.read_text().replace(" ^ ", " | "))
    assert product() != with_flint(key, binaries)


ONES = [1] * 40


@pytest.mark.parametrize(
    ("key", "binaries", "cause"),
    [
        (ONES, [ONES, [0, 0, 2, *ONES[3:]]], "polynomial 1 is not binary: its coefficient 2 is 2"),
        (ONES, [[-1] * 40], "polynomial 0 is not binary: its coefficient 0 is -1"),
        (ONES, [[0.5] * 40], "its coefficient 0 is 0.5"),
        (ONES, ["1" * 40], "its coefficient 0 is '1'"),
        (ONES, [ONES] * 5, "a batch holds 1 to 4 binary polynomials, not 5"),
        (ONES, [], "a batch holds 1 to 4 binary polynomials, not 0"),
        (ONES, [ONES[1:]], "binary polynomial 0 has 39 coefficients, and the key 40"),
        ([1] * 2420, [[1] * 2420], "cannot split 2,420 coefficients .* pad with zeros to 2,560"),
        ([1] * 120, [[1] * 120], "cannot split 120 coefficients into blocks of 40 .* to 160"),
        ([], [[]], "cannot split 0 coefficients"),
        ([1] * 5120, [[1] * 5120], "at most 2,560 coefficients, not 5,120"),
        ([-1] * 40, [ONES], "must not be negative"),
        ([2**1024] * 40, [ONES], "at most 1,024 bits, not 1,025"),
    ],
)
def test_bad_operands_are_refused_before_the_simulator_starts(key, binaries, cause):
    accelerator = Accelerator()
    with pytest.raises(ValueError, match=cause):
        accelerator.multiply(key, binaries)
    assert accelerator.simulation_seconds == 0


def test_misuse():
    with Accelerator(backend="model") as accelerator, pytest.raises(TypeError, match=r"write \[u\]"):
        accelerator.multiply(ONES, ONES)
    with pytest.raises(RuntimeError, match="closed"):
        accelerator.multiply(ONES, [ONES])
    for options, cause in [
        ({"hardware_levels": 5}, "hardware_levels must be a whole number from 0 to 4, not 5"),
        ({"leaf": 1}, "leaf must be a whole number from 2 to 8, not 1"),
        ({"backend": "modle"}, "did you mean 'model'"),
        ({"backend": "model", "waveform": "a.vcd"}, "no signals to record"),
    ]:
        with pytest.raises(ValueError, match=cause):
            Accelerator(**options)
