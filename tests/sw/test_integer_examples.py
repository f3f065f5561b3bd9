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
    remaining = iter(curves)
    for preset in ("fast", "turbo"):
        with Coprocessor(preset, backend="model") as chip:
            for _, other in plot["KINDS"].values():
                for bits, point in list(
                    zip(plot["LENGTHS"], next(remaining).get("points").split(), strict=True)
                )[::50]:
                    assert (
                        point == f"{plot['x'](bits):.1f},{plot['y'](plot['cycles'](chip, bits, other)):.1f}"
                    )


def test_the_plot_shows_turbo_below_fast_at_every_length():
    curves = ElementTree.parse(ROOT / "docs" / "images" / "cycles-by-length.svg").findall("{*}polyline")
    heights = [[float(point.split(",")[1]) for point in curve.get("points").split()] for curve in curves]
    for fast, turbo in zip(heights[:3], heights[3:], strict=True):
        assert all(ours > theirs for theirs, ours in zip(fast, turbo, strict=True))  # y runs downwards
