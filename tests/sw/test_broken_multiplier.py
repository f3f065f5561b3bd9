"""The chip does the work: with one bit of the lanes' multiplier inverted, every operation goes wrong."""

import math

import pytest

from megamul import Coprocessor
from megamul_rtl.config import PRESETS
from megamul_rtl.export import Design
from megamul_rtl.solinas import P
from megamul_sim import open_backend
from megamul_sim.model import line_machine
from megamul_sim.verilog import chip_design

A, B, D = 3**300, 5**200, 7**170

_WRAPPER = """
module megamul_multiplier(input clk, input [63:0] a, input [63:0] b, output [63:0] result);
  wire [63:0] right;
  intact_multiplier intact(.clk(clk), .a(a), .b(b), .result(right));
  assign result = right ^ 64'd2;
endmodule
"""


@pytest.fixture(scope="module")
def broken():
    """``mini`` has no shared multipliers, so the lane's is the only one."""
    design = chip_design(PRESETS["mini"])
    intact = design.files["megamul_multiplier.v"].replace(
        "module megamul_multiplier", "module intact_multiplier"
    )
    altered = Design(design.top, design.files | {"megamul_multiplier.v": intact + _WRAPPER})
    with Coprocessor._on(open_backend("rtl", PRESETS["mini"], design=altered)) as chip:
        yield chip


OPERATIONS = pytest.mark.parametrize(
    ("operation", "expected"),
    [
        pytest.param(lambda chip: chip.multiply(3, 5), 15, id="tiny"),
        pytest.param(lambda chip: chip.multiply(A, B), A * B, id="product"),
        pytest.param(lambda chip: chip.multiply(A, A), A * A, id="square"),
        pytest.param(lambda chip: chip.multiply(A**20, B**20), (A * B) ** 20, id="epochs"),
        pytest.param(lambda chip: chip.mulmod(A, B, D), A * B % D, id="mulmod"),
        pytest.param(lambda chip: chip.mulmod(A * B, 1, D), A * B % D, id="reduction"),
        pytest.param(lambda chip: chip.powmod(A, 5, D), pow(A, 5, D), id="powmod"),
        pytest.param(lambda chip: chip.mulmod(A, B, 2**521 - 1), A * B % (2**521 - 1), id="Mersenne"),
        pytest.param(lambda chip: chip.multiply(A**60, 7), A**60 * 7, id="blocks"),
        pytest.param(lambda chip: chip.divmod(A * B, D), divmod(A * B, D), id="divmod"),
        pytest.param(lambda chip: chip.isqrt(A * B), math.isqrt(A * B), id="isqrt"),
        pytest.param(lambda chip: chip.polymul([1, 2], [3, 4], P), [P - 5, 10], id="polymul"),
        pytest.param(lambda chip: chip.polymul([1, 2], [3, 4], 17), [12, 10], id="small polymul"),
        pytest.param(lambda chip: chip.polymul([1, 2], [3, 4], 2**64), [2**64 - 5, 10], id="packed polymul"),
        pytest.param(lambda chip: chip.ntt([1, 0, 0, 0], P), [1, 1, 1, 1], id="ntt"),
        pytest.param(lambda chip: chip.intt([1, 1, 1, 1], P), [1, 0, 0, 0], id="intt"),
    ],
)


@OPERATIONS
def test_an_operation_goes_wrong(broken, operation, expected):
    with Coprocessor("mini") as intact:
        right = operation(intact) == expected
    wrong = operation(broken) != expected
    assert right and wrong


def test_the_schedule_of_the_paper_goes_wrong(broken):
    with Coprocessor("mini") as intact:
        assert intact.multiply(A, B, schedule="paper") == A * B != broken.multiply(A, B, schedule="paper")


@OPERATIONS
def test_an_operation_goes_wrong_with_wrong_twiddles_on_lines(operation, expected, monkeypatch):
    """On the model, which other tests hold equal to the RTL."""
    scale = line_machine._scale
    with Coprocessor("mini_turbo", backend="model") as chip:
        right = operation(chip) == expected
        monkeypatch.setattr(
            line_machine, "_scale", lambda cube, start, step, by: scale(cube, start, step, by + 1)
        )
        wrong = operation(chip) != expected
    assert right and wrong
