"""Writes two words on port 0 and reads them back on port 1, in ngspice. Times are in ns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from megamul_pdk import cache
from megamul_pdk.cells import MODELS
from megamul_pdk.tools import NGSPICE, ToolError

from ..extraction import extract
from ..liberty import MAX_CLOCK_TRANSITION, MAX_LOAD
from ..spice import GROUND, POWER, read
from ..views import Views
from .trimming import trim

_CLOCK_RAMP = MAX_CLOCK_TRANSITION / 0.6  # a transition is measured from 20% to 80%
_INPUT_RAMP = 0.1
_STEP = 0.08  # the longest. ngspice shortens it on an edge.
_INNER_CLOCKS = ("clk_buf_rw", "clk_buf_r")
# Each cycle's port, and whether it has the last word or the first. Each read must turn every output round.
_CYCLES = ((0, True), (0, False), (1, True), (1, False), (1, True))


class Condition(NamedTuple):
    """``pace`` is roughly a delay there over the typical one. It scales the time step and the first clock."""

    process: str
    volts: float
    celsius: int
    pace: float


class Reads(NamedTuple):
    """The worst of the three reads.

    An output creeps after its bit line until the amplifier fires, and may pass half the supply before that.
    So ``access`` ends at 80% of its swing, and ``transition`` has the slope from there to 90%.
    """

    correct: bool
    access: float
    retain: float
    transition: float
    clock_delay: float
    """From a clock's pin to the inputs' flip-flops."""


@dataclass(frozen=True)
class ReadBench:
    """The first and the last bit of the first and the last word, which lie in the corners of the array."""

    views: Views

    def run(self, condition: Condition, period: float, hold: float, high: float | None = None) -> Reads:
        """Inputs are right from each rising edge until ``hold`` after it, and inverted in between.

        The clock is ``high`` for half of the period, unless that is given.
        """
        high = high or period / 2
        probes = [*map(_node, self._outputs), *_INNER_CLOCKS]
        voltages = " ".join(f"v({probe})" for probe in probes)
        lines = [
            "* SRAM",
            *_models(condition),
            *self._circuit(),
            *self._stimuli(condition.volts, period, high, hold),
        ]
        lines += [
            ".option bypass=1",
            f".save {voltages}",
            ".control",
            f"tran {_STEP * condition.pace:.4f}n {(len(_CYCLES) + 1) * period}n uic",
        ]
        deck = "\n".join(
            [*lines, "set wr_singlescale", f"wrdata waves.txt {voltages}", "quit", ".endc", ".end\n"]
        )

        def simulate(folder: Path) -> None:
            (folder / "models").symlink_to(MODELS.folder() / "sky130" / "src" / "sky130_fd_pr")
            (folder / ".spiceinit").write_text("set ngbehavior=hsa\nset ng_nomodcheck\nset num_threads=1\n")
            (folder / "bench.spice").write_text(deck)
            log = NGSPICE.run("-b", "bench.spice", cwd=folder)
            if not (folder / "waves.txt").exists() or "aborted" in log:
                raise ToolError("ngspice", 0, log)

        folder = cache.entry("spice", cache.digest(deck, NGSPICE.version, MODELS.version), simulate)
        seconds, *waves = np.loadtxt(folder / "waves.txt").T
        return measure(1e9 * seconds, [wave / condition.volts for wave in waves], period, high)

    @property
    def _outputs(self) -> list[str]:
        return [f"dout1[{bit}]" for bit in (0, self.views.macro.width - 1)]

    def _circuit(self) -> Iterator[str]:
        macro = self.views.macro
        rows, ways = [0, macro.rows - 1], macro.words_per_row
        columns = [*range(ways), *range(macro.columns - ways, macro.columns)]
        whole = read(extract(self.views.gds, macro.name, (rows, columns)))
        idle = {f"wl_{port}_{row}" for port in (0, 1) for row in range(1, macro.rows - 1)}
        transistors, capacitors, _ = trim(whole, self._outputs, idle)
        for number, ((model, *nets, width, length, junctions), count) in enumerate(transistors):
            areas = " ".join(f"{n}={v:.5g}" for n, v in zip(("ad", "pd", "as", "ps"), junctions, strict=True))
            size = f"w={width / 1000} l={length / 1000} {areas}" + f" m={count}" * (count > 1)
            yield f"X{number} {' '.join(_node(str(net)) for net in nets)} sky130_fd_pr__{model} {size}"
        for number, (one, other, farads) in enumerate(capacitors):
            yield f"C{number} {_node(one)} {_node(other)} {farads:.4g}"
        yield from (f"Cload{number} {_node(port)} 0 {MAX_LOAD}p" for number, port in enumerate(self._outputs))

    def _stimuli(self, volts: float, period: float, high: float, hold: float) -> Iterator[str]:
        macro = self.views.macro
        yield f"Vpower {POWER} 0 {volts}"
        ramps = f"{(period - _CLOCK_RAMP) / 2}n {_CLOCK_RAMP}n {_CLOCK_RAMP}n {high - _CLOCK_RAMP}n"
        yield from (f"Vclk{port} clk{port} 0 PULSE(0 {volts} {ramps} {period}n)" for port in (0, 1))
        inputs = {"web0": [0] * len(_CYCLES)}
        for port in (0, 1):
            inputs[f"csb{port}"] = [busy != port for busy, _ in _CYCLES]
            for bit in range(macro.address_bits):  # an idle port's address still picks one of the two rows
                inputs[f"addr{port}_{bit}"] = [last and macro.words - 1 >> bit & 1 for _, last in _CYCLES]
        for bit, of_last_word in ((0, True), (macro.width - 1, False)):
            inputs[f"din0_{bit}"] = [last == of_last_word for _, last in _CYCLES]
        for name, values in inputs.items():
            points = [(0.0, values[0])]
            for cycle, value in enumerate(values):
                edge, half = (cycle + 0.5) * period, _INPUT_RAMP / 2
                points += [(edge - half, points[-1][1]), (edge + half, value)]
                points += [(edge + hold - half, value), (edge + hold + half, 1 - value)]
            wave = " ".join(f"{time:.4f}n {level * volts}" for time, level in points)
            yield f"V{name} {name} 0 PWL({wave})"


def measure(
    times: NDArray[np.float64], waves: Sequence[NDArray[np.float64]], period: float, high: float
) -> Reads:
    """``waves`` are the two outputs and the two inner clocks, as shares of the supply."""

    def crossings(wave: NDArray[np.float64], level: float) -> NDArray[np.float64]:
        (at,) = np.nonzero(np.diff(wave > level))
        return times[at] + (level - wave[at]) / np.diff(wave)[at] * np.diff(times)[at]

    correct, access, retain, transition = True, 0.0, period / 2, 0.0
    for cycle, (port, last) in enumerate(_CYCLES):
        fall, rise = (cycle + 0.5) * period + high, (cycle + 1.5) * period
        for wave, wanted in zip(waves, (last, not last), strict=False) if port else ():
            rightness = wave if wanted else 1 - wave
            # The word must be right at the rising edge, but its own edge may end a little after that.
            held = (times >= rise) & (times < rise + period / 2)
            sampled = times[held][np.argmax(rightness[held] > 0.8)]
            correct &= bool(np.interp(rise, times, rightness) > 0.5 and rightness[held].max() > 0.9)
            most, all_but = crossings(rightness, 0.8), crossings(rightness, 0.9)
            settled = max(most[most <= sampled], default=0.0)
            if settled > fall:  # or the output has stayed as it was
                access = max(access, settled - fall)
                transition = max(transition, 6 * (min(all_but[all_but > settled], default=settled) - settled))
            lost = crossings(rightness, 0.5)
            retain = min(retain, *(lost[lost > sampled] - rise), period)
    # The second rising edge is the first that finds the circuit settled.
    edges = (crossings(clock, 0.5) - 1.5 * period for clock in waves[2:])
    clock_delay = max(after[after > 0][0] for after in edges)
    return Reads(correct, *map(float, (access, retain, transition, clock_delay)))


def _node(net: str) -> str:
    return "0" if net == GROUND else re.sub(r"\W", "_", net.removesuffix("]"))


def _models(condition: Condition) -> Iterator[str]:
    """Only the four devices that a macro has. The whole library takes longer to load than a run does."""
    process, plain, latches = condition.process, ("nfet_01v8", "pfet_01v8"), ("nfet", "pfet")
    special = [f"special_{kind}_latch" for kind in latches]
    yield from (".option scale=1u", f".temp {condition.celsius}", ".param mc_mm_switch=0 mc_pr_switch=0")
    yield from (f".param sky130_fd_pr__{device}__dlc_rotweak=0" for device in (*plain, *special))
    files = [
        "models/parameters/lod",
        "models/parameters/invariant",
        f"models/corners/{process}/specialized_cells",
    ]
    views = [(plain[0], f"__{process}.pm3"), (plain[1], f"__{process}.corner")]
    views += [(device, "__mismatch.corner") for device in plain] + [(device, ".pm3") for device in special]
    files += [f"cells/{device}/sky130_fd_pr__{device}{view}" for device, view in views]
    yield from (f'.include "models/{file}.spice"' for file in files)
