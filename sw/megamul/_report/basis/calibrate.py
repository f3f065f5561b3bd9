"""Measures the calibration: cell areas with Yosys, and a lane's energy with Icarus and OpenSTA."""

import dataclasses
import random
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from megamul._chip.configuration import describe, resolve
from megamul._report.basis.calibration import Calibration, Cells, LaneEnergy, Sample
from megamul._report.basis.parts import PARTS, part_of
from megamul_flow import netlist
from megamul_flow.block import SRAM_MHZ, PhysicalBlock, build_block
from megamul_flow.synthesis import Synthesis, synthesise
from megamul_pdk import cache, cells, library
from megamul_pdk.tools import STA
from megamul_rtl.arithmetic.lane import Lane
from megamul_rtl.config import PRESETS, ChipConfig
from megamul_rtl.datapaths.radix2.control.central import CentralControl
from megamul_rtl.datapaths.radix2.hub.intake import Intake
from megamul_rtl.datapaths.radix2.hub.outlet import Outlet
from megamul_rtl.datapaths.radix2.tile.tile import Tile
from megamul_rtl.export import Design, export_block, export_chip, source_digest
from megamul_rtl.front_end.register_file import RegisterFile
from megamul_rtl.solinas import P
from megamul_sim.icarus import ACTIVITY_SCOPE, Icarus, Pins
from megamul_sram import sub_cache
from megamul_sram.plan import plan_sub_cache
from megamul_sram.rendering import render
from megamul_sram.views import Views

# Each distinct block once, with its path in the chip. The hub is a quarter of the size that `fast` has.
_SMALL_HUB = resolve("fast", lanes=4, port_bits=128)
SAMPLES: list[tuple[ChipConfig, dict[str, Callable[[ChipConfig], Any]]]] = [
    (PRESETS["fast"], {"routing.tile_0": Tile, "control": CentralControl, "register_file": RegisterFile}),
    (PRESETS["fhe"], {"routing.tile_0": Tile}),
    (_SMALL_HUB, {"intake": Intake, "outlet": Outlet}),
]
HELD_OUT = (PRESETS["mini"],)

_POWER_SCRIPT = Path(__file__).with_name("power.tcl")
_PERIOD_NS = 10.0
_BUTTERFLIES = 32  # of each direction
_FLIP_FLOP = f"{library.NAME}__df"

Stimulus = Sequence[dict[str, int]]


class _Watts(NamedTuple):
    internal: float
    switching: float
    leakage: float


def calibrate(*, routed: bool, note: Callable[[str], None]) -> Calibration:
    """With ``routed``, energy comes from the lane's layout, which is made now unless it is in the cache."""
    note("Simulating the lane's gates")
    lane = measure_lane(routed=routed)
    samples, held_out = [], []
    for config, blocks in SAMPLES:
        note(f"Synthesising {', '.join(blocks)} of {describe(config)}")
        samples.append(synthesise_blocks(config, blocks))
    for config in HELD_OUT:
        note(f"Synthesising {describe(config)}, to check the estimate")
        held_out.append(synthesise_chip(config))
    return Calibration(source_digest=source_digest(), lane=lane, samples=samples, held_out=held_out)


def synthesise_chip(config: ChipConfig) -> Sample:
    """All of a chip, in one run."""
    return _sample(config, _synthesise(export_chip(config), config), [part.name for part in PARTS])


def synthesise_blocks(config: ChipConfig, blocks: Mapping[str, Callable[[ChipConfig], Any]]) -> Sample:
    """The parts that lie in some blocks of a chip. One tile stands for them all, and for the links."""
    found = {}
    for place, block in blocks.items():
        copies = config.lanes if block is Tile else 1
        for path, inside in _synthesise(export_block(block(config)), config).items():
            found[f"{place}.{path}".rstrip(".")] = inside * copies
        if block is Tile:  # the links are nothing but flip-flops
            flip_flop = Cells(area_um2=library.cell_areas()[f"{_FLIP_FLOP}xtp_1"], flip_flops=1)
            found["routing"] = flip_flop * part_of("routing").count(config)
    return _sample(config, found, [part_of(path).name for path in found])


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
    found = sum(_cells_by_path(synthesise(build_block("lane", config))).values(), Cells())
    return LaneEnergy(
        routed=routed,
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
            Views(macro, folder, 0, 0).blackbox.write_text(ports)

        return {macro.name: Views(macro, cache.entry("macro-ports", cache.digest(ports), write), 0, 0)}


def _synthesise(rtl: Design, config: ChipConfig) -> dict[str, Cells]:
    plan = None
    if f"{sub_cache.MODULE}.v" in rtl.files:
        plan = plan_sub_cache(config.sub_cache_words)
        rtl = Design(rtl.top, sub_cache.with_macros(rtl.files, plan))
    return _cells_by_path(synthesise(_BlockWithoutOpenRam(rtl.top, rtl, SRAM_MHZ, plan, config)))


def _sample(config: ChipConfig, by_path: Mapping[str, Cells], names: Sequence[str]) -> Sample:
    parts = dict.fromkeys(names, Cells())
    for path, found in by_path.items():
        parts[part_of(path).name] += found
    return Sample(
        config=dataclasses.asdict(config),
        counts={part.name: round(part.count(config), 2) for part in PARTS if part.name in parts},
        cells={name: Cells(area_um2=round(c.area_um2), flip_flops=c.flip_flops) for name, c in parts.items()},
    )


def _cells_by_path(synthesis: Synthesis) -> dict[str, Cells]:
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
