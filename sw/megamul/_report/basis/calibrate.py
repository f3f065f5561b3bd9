"""Measures the calibration: cell areas with Yosys, and a lane's energy with Icarus and OpenSTA."""

import dataclasses
import random
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from megamul._chip.configuration import describe, resolve
from megamul._report.basis.calibration import Calibration, Cells, LaneEnergy, Sample
from megamul._report.basis.inventory import inventory_of, locate_parts
from megamul._report.basis.provenance import rtl_digest_today
from megamul_flow import netlist
from megamul_flow.block import PhysicalBlock, build_block
from megamul_flow.synthesis import Synthesis, synthesise
from megamul_pdk import cache, cells, library
from megamul_pdk.tools import STA
from megamul_rtl.arithmetic.lane import Lane
from megamul_rtl.config import PRESETS, ChipConfig
from megamul_rtl.datapaths import datapath_of
from megamul_rtl.solinas import P
from megamul_sim.icarus import ACTIVITY_SCOPE, Icarus, Pins
from megamul_sram.rendering import render
from megamul_sram.timing import timing_for
from megamul_sram.views import Views

# Small chips that have every kind of part. Their sub-caches are as deep as those of the presets.
SAMPLES = (
    resolve("fast", lanes=4, cache_words=24_576, port_bits=128),
    resolve("fhe", lanes=2, cache_words=16_384, port_bits=64),
    resolve("turbo", lanes=4, cache_words=24_576, port_bits=128),
)
HELD_OUT = (PRESETS["mini"], PRESETS["mini_turbo"])

_POWER_SCRIPT = Path(__file__).with_name("power.tcl")
_PERIOD_NS = 10.0
_BUTTERFLIES = 32  # of each direction
_FLIP_FLOP = (f"{library.NAME}__df", f"{library.NAME}__edf")

Stimulus = Sequence[dict[str, int]]


class _Watts(NamedTuple):
    internal: float
    switching: float
    leakage: float


def calibrate(lane: LaneEnergy, *, routed: bool, note: Callable[[str], None]) -> Calibration:
    """With ``routed``, energy comes from the lane's layout, which is made now unless it is in the cache.

    Without, the present ``lane`` stays if its Verilog is unchanged.
    """
    if routed or lane.rtl_digest != rtl_digest_today("lane", PRESETS["mini"]):
        note("Simulating the lane's gates")
        lane = measure_lane(routed=routed)

    def sample(config: ChipConfig) -> Sample:
        note(f"Synthesising {describe(config)}")
        return synthesise_chip(config)

    return Calibration(lane=lane, samples=list(map(sample, SAMPLES)), held_out=list(map(sample, HELD_OUT)))


def synthesise_chip(config: ChipConfig) -> Sample:
    """As the flow does: a chip of several lanes as its spine and one tile, which stands for them all."""
    chip = build_block("chip", config)
    found = cells_by_path(synthesise(_BlockWithoutOpenRam(**vars(chip))))
    if chip.tile:
        tile = datapath_of(config).blocks()["tile"]
        for path, inside in cells_by_path(synthesise(_BlockWithoutOpenRam(**vars(chip.tile)))).items():
            found[f"{tile.path}.{path}"] = inside * tile.copies

    # Synthesis dissolves a block that has no logic, and joins its name to its children's with an underscore.
    bits = inventory_of(config).bits
    starts = {
        f"{each.path}.".replace(".", "_"): each.part for each in locate_parts(config) if each.part in bits
    }
    parts = dict.fromkeys(bits, Cells())
    for path, inside in found.items():
        holders = (start for start in starts if f"{path}.".replace(".", "_").startswith(start))
        parts[starts[max(holders, key=len, default=next(iter(starts)))]] += inside
    return Sample(
        config=dataclasses.asdict(config),
        rtl_digest=chip.rtl_digest,
        bits=bits,
        cells={name: Cells(area_um2=round(c.area_um2), flip_flops=c.flip_flops) for name, c in parts.items()},
    )


def measure_lane(*, routed: bool) -> LaneEnergy:
    """Differences between three runs, so that the unknown values at power-up cancel."""
    config = PRESETS["mini"]
    gates = (netlist.routed if routed else netlist.synthesised)(config, "lane")
    seeded = random.Random(0)
    drain = [{"x": 0, "y": 0, "twiddle": 0}] * (Lane.latency + 2)
    busy: list[dict[str, int]] = []
    for add_first in (0, 1):
        for _ in range(_BUTTERFLIES):
            busy.append({"add_first": add_first} | {word: seeded.randrange(P) for word in drain[0]})
        busy += drain

    runs = [drain, drain + drain[:1] * len(busy), drain + busy]
    watts = _power(gates, runs)
    start_pj, idle_pj, busy_pj = (
        (power.internal + power.switching) * len(run) * _PERIOD_NS * 1e3
        for power, run in zip(watts, runs, strict=True)
    )
    block = build_block("lane", config)
    found = sum(cells_by_path(synthesise(block)).values(), Cells())
    return LaneEnergy(
        routed=routed,
        rtl_digest=block.rtl_digest,
        cells=Cells(area_um2=round(found.area_um2), flip_flops=found.flip_flops),
        butterfly_pj=round((busy_pj - idle_pj) / (2 * _BUTTERFLIES), 1),
        idle_cycle_pj=round((idle_pj - start_pj) / len(busy), 1),
        leakage_mw=round(1e3 * watts[-1].leakage, 8),
    )


class _BlockWithoutOpenRam(PhysicalBlock):
    """Synthesis needs only the macros' ports. Its netlist is the one that the flow makes, and is shared."""

    @cached_property
    def macros(self) -> dict[str, Views]:
        if not self.plan:
            return {}
        macro = self.plan.macro
        ports = render("blackbox.v", macro=macro, ports=macro.ports)

        def write(folder: Path) -> None:
            views(folder).blackbox.write_text(ports)

        def views(folder: Path) -> Views:
            return Views(macro, folder, 0, 0, timing_for(macro))

        return {macro.name: views(cache.entry("macro-ports", cache.digest(ports), write))}


def cells_by_path(synthesis: Synthesis) -> dict[str, Cells]:
    instances = synthesis.instances.items()
    flip_flops = Counter(name.rpartition(".")[0] for name, cell in instances if cell.startswith(_FLIP_FLOP))
    return {p: Cells(area_um2=area, flip_flops=flip_flops[p]) for p, area in synthesis.areas_um2().items()}


def _power(gates: netlist.Netlist, runs: Sequence[Stimulus]) -> list[_Watts]:
    """The mean power of each run."""
    inputs = {"x": 64, "y": 64, "twiddle": 64, "add_first": 1, "bypass": 1}
    pins = Pins(gates.top, inputs, {"upper": 64, "lower": 64})
    with tempfile.TemporaryDirectory(prefix="megamul-") as name:
        folder = Path(name)
        files = [*gates.files, *cells.verilog()]
        for number, stimulus in enumerate(runs):
            with Icarus(files, pins, waveform=folder / f"{number}.vcd", period_ns=_PERIOD_NS) as lane:
                for changes in stimulus:
                    lane.cycle(**changes)
        technology, abstracts = library.lefs()
        arguments = {
            "TECHNOLOGY": technology,
            "ABSTRACTS": abstracts,
            "LIBERTY": library.liberty(),
            "NETLIST": gates.files[0],
            "SPEF": gates.spef or "",
            "TOP": gates.top,
            "PERIOD": _PERIOD_NS,
            "SCOPE": ACTIVITY_SCOPE,
        }
        STA.run(_POWER_SCRIPT, cwd=folder, variables={key: str(value) for key, value in arguments.items()})
        files = [folder / f"{number}.watts" for number in range(len(runs))]
        return [_Watts(*map(float, file.read_text().split())) for file in files]
