"""The examples on big integers, at sizes that take a moment."""

import runpy
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from megamul import Coprocessor

ROOT = Path(__file__).parents[2]


def example(name):
    return runpy.run_path(str(ROOT / "examples" / name))


@pytest.mark.parametrize(("digits", "ending"), [(1, "31"), (767, "1134999999"), (100_000, "5493624646")])
def test_pi(digits, ending, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["pi.py", str(digits)])
    example("pi.py")["main"]()
    first, *figures = capsys.readouterr().out.splitlines()
    assert first == f"π to {digits:,} places ends in {ending}, as Arb's does"
    assert [line.split()[0] for line in figures] == ["chip", "host", "sum", "GMP"]


def test_the_plot_in_the_benchmarks_is_of_the_present_cycles():
    plot = example("cycles_by_length.py")
    curves = ElementTree.parse(ROOT / "docs" / "images" / "cycles-by-length.svg").findall("{*}polyline")
    with Coprocessor("fast", backend="model") as chip:
        for curve, (_, other) in zip(curves, plot["KINDS"].values(), strict=False):
            for bits, point in list(zip(plot["LENGTHS"], curve.get("points").split(), strict=True))[::40]:
                assert point == f"{plot['x'](bits):.1f},{plot['y'](plot['cycles'](chip, bits, other)):.1f}"
    assert len(curves) >= len(plot["KINDS"])
