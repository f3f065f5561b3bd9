"""The trimming and the arithmetic on made-up circuits and waves. simulate_reads.py runs ngspice."""

from types import SimpleNamespace

import numpy as np
import pytest

from megamul_sram.characterisation import CONDITIONS, ReadError, timing_at
from megamul_sram.characterisation.bench import Reads, measure
from megamul_sram.characterisation.trimming import trim
from megamul_sram.macro import Macro
from megamul_sram.spice import GROUND, Capacitor, FlatCircuit, Transistor

MACRO = Macro(32, 8, 2)


def nfet(drain, gate, source, area=0):
    return Transistor("nfet_01v8", drain, gate, source, GROUND, 420, 150, (area, 1, 0, 0))


def test_what_cannot_move_an_output_stays_only_as_its_load():
    driver, cell = nfet("word", "address", GROUND), nfet("bit", "word", "stored")
    idle = [nfet("bit", "idle", f"other{n}", area) for n, area in enumerate((1, 3))]
    circuit = FlatCircuit(
        [],
        [driver, driver, cell, *idle, nfet("far", "word", "away"), nfet("idle", "address2", GROUND)],
        [Capacitor("bit", "word", 1e-15), Capacitor("bit", "far", 2e-15), Capacitor("far", "away", 3e-15)],
    )
    trimmed = trim(circuit, ["bit"], held_low=["idle"])
    assert trimmed.nets == {"bit", "word", "stored", "address"}
    gate_load = nfet(GROUND, "word", GROUND)._replace(junctions=(0, 0, 0, 0))
    turned = nfet(GROUND, "address", "word")._replace(junctions=(0, 0, 0, 1))
    assert dict(trimmed.transistors) == {turned: 2, cell: 1, nfet("bit", GROUND, GROUND, 2): 2, gate_load: 1}
    assert set(trimmed.capacitors) == {("bit", "word", 1e-15), ("bit", GROUND, 2e-15)}


def waves(*reads_high):
    """At 10 ns: high 3 ns after the falling edges of those cycles, and low 1 ns after the next rising."""
    points = [(0, 0)]
    for fall in (10 * (cycle + 1) for cycle in reads_high):
        points += [(fall + 2.5, 0), (fall + 3.5, 1), (fall + 5.9, 1), (fall + 6.1, 0)]
    return np.interp(TIMES, *zip(*points, strict=True))


TIMES = np.arange(0, 60, 0.05)
CLOCKS = [np.interp(TIMES, [15.2, 15.4], [0, 1]), np.interp(TIMES, [15.6, 15.8], [0, 1])]


def test_the_figures_are_read_from_the_waves():
    reads = measure(TIMES, [waves(2, 4), waves(3), *CLOCKS], 10, 5)
    assert reads.correct
    assert reads[1:] == pytest.approx((3.3, 1, 0.6, 0.7))


@pytest.mark.parametrize("first", [(2,), (2, 3, 4), ()])
def test_a_wrong_word_is_noticed(first):
    assert not measure(TIMES, [waves(*first), waves(3), *CLOCKS], 10, 5).correct


def bench(least_period):
    def run(condition, period, hold, high=None):
        return Reads(period >= least_period, access=4, retain=1.239, transition=0.3, clock_delay=0.5)

    return SimpleNamespace(run=run, views=SimpleNamespace(macro=MACRO))


def test_the_stated_clock_is_one_that_was_seen_to_work():
    timing = timing_at(bench(9), CONDITIONS["tt"])
    assert (timing.access, timing.retain, timing.hold, timing.low, timing.period) == (4, 1.23, 0.6, 4.8, 9.6)
    quick = timing_at(bench(5), CONDITIONS["tt"])
    assert (quick.high, quick.low, quick.period) == (1.44, 4, 5.44)
    with pytest.raises(ReadError, match=r"reads wrong words in ngspice at ss, 1.6 V and -40 °C$"):
        timing_at(bench(100), CONDITIONS["ss_cold"])
