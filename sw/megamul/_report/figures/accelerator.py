"""The Karatsuba accelerator priced as a chip of its own, by the coprocessor's methods, beside the lanes."""

import dataclasses
import math

from megamul._chip.configuration import describe
from megamul._report.basis.accelerator_cells import read_cells
from megamul._report.basis.assumptions import Assumptions
from megamul._report.basis.calibration import Cells
from megamul._report.basis.evidence import Clock, Evidence
from megamul._report.figure import Basis, Figure, assumed, measured, scaled, total
from megamul._report.figures import peers, sections
from megamul._report.model.area import GATE_UM2, Area
from megamul._report.model.energy import Energy
from megamul._report.model.estimate import Estimate, duration
from megamul._report.model.floorplan import Size
from megamul._report.model.money import add_up_money, fits_reticle
from megamul._report.page import charts
from megamul._report.page.document import Cell, Chart, Document, Highlight, Quantity, Section, Table, spell
from megamul._report.page.formats import FORMAT_VERSION, Record, records
from megamul._report.work.activity import Activity, Occupancy
from megamul._workloads import Accelerated, Outcome
from megamul_flow.block import LOGIC_MHZ
from megamul_rtl.isa.counters import Counters
from megamul_rtl.karatsuba.config import KaratsubaConfig
from megamul_sram.plan import plan_sub_cache

_PICO = 1e-12


def accelerator_report(
    name: str,
    outcome: Outcome,
    accelerator: Accelerated,
    lanes: Estimate,
    evidence: Evidence,
    assumptions: Assumptions,
) -> tuple[Document, Record]:
    """The document and its JSON object. ``lanes`` is the same work on the coprocessor."""
    sizes, host = accelerator.sizes, outcome.cost.host_seconds
    estimate = _price(sizes, outcome.cost.counters, evidence, assumptions)
    area, seconds = estimate.area, peers.peer_seconds(outcome)
    core = lanes.seconds.value / estimate.seconds.value
    packaged = lanes.packaged_seconds.value / estimate.packaged_seconds.value
    warnings = evidence.cautions()
    if read_cells().is_older:
        warnings.append("The accelerator's cells were counted on older RTL. Run: megamul report --calibrate")
    if estimate.clock.typical.basis != Basis.MEASURED:
        warnings.append(
            "This accelerator has not been routed. Run: megamul harden --block karatsuba --record"
        )
    document = Document(
        title=f"{name} on {accelerator}",
        subtitle=f"{outcome.work}. A {sizes.port_bits}-bit port and no SRAM, on the model back end.",
        highlights=_highlights(estimate, assumptions),
        findings=[
            f"Against the NTT lanes of {describe(lanes.config)}: "
            f"{spell(area.core_mm2.value / lanes.area.core_mm2.value, 'share')} of the core's area; "
            f"{spell(core, 'speed-up')} as a core, {spell(packaged, 'speed-up')} in its package.",
            f"On top of the accelerator's time, the Python driver took {spell(host, 's')}.",
        ],
        warnings=warnings,
        sections=[
            _choice_section(estimate, lanes, host, accelerator.on_lanes.host_seconds),
            _area_section(area),
            _energy_section(estimate),
            sections.money_section(estimate, assumptions),
            peers.comparison_section(estimate, outcome, seconds, host),
            sections.basis_section(evidence, assumptions),
        ],
    )
    return document, {
        "version": FORMAT_VERSION,
        "workload": name,
        "backend": "model",
        **estimate.record(),
        "chip": str(accelerator),
        "config": dataclasses.asdict(sizes),
        "host_time_ms": host * 1e3,
        "on_lanes": lanes.record(),
        "warnings": warnings,
        "figures": records(document),
    }


def _price(
    sizes: KaratsubaConfig, counters: Counters, evidence: Evidence, assumptions: Assumptions
) -> Estimate:
    area, clock = _lay_out(sizes, evidence, assumptions), _clock(sizes, evidence, assumptions)
    bits_in, bits_out = counters.beats_in * sizes.operand_bits, counters.beats_out * sizes.product_bits
    transfers = [(float(counters.cycles), bits_in, bits_out, 1)]
    idle = Occupancy(lanes=[], port_in=[], port_out=[])
    activity = Activity(counters=counters, cache_accesses=0, transfers=transfers, timeline=idle)

    # The products are the wider stream, and both move in every cycle, so the pins are shared out by width.
    seconds = duration(counters.cycles, clock.typical)
    on_pins = measured((bits_in + bits_out) / 1e6 / area.data_pins) / assumptions["pin_mbps"]
    ends = zip(*((time.value, time.low, time.high) for time in (seconds, on_pins)), strict=True)
    value, low, high = map(max, ends)
    packaged = Figure(value, low, high, Basis.ASSUMED)

    lane, cells = evidence.calibration.lane, sum(area.cells.values(), Cells())
    layout = measured(1) if lane.routed else assumptions["layout_energy_factor"]
    lanes = cells.area_um2 / lane.cells.area_um2
    logic = scaled(lane.butterfly_pj * _PICO * lanes * counters.pointwise_cycles) * layout
    flip_flops = cells.flip_flops / lane.cells.flip_flops
    parts = {
        "logic": (logic * assumptions["glitch_factor"]).marked(logic.basis),
        "clock": scaled(lane.idle_cycle_pj * _PICO * flip_flops * counters.cycles) * layout,
        "leakage": seconds * (lane.leakage_mw / 1e3 * lanes),
    }
    core = total(parts.values())
    waiting = total([parts["clock"], parts["leakage"]]) * (packaged.value / seconds.value - 1)
    pins = assumptions["pin_pj_per_bit"] * _PICO * (bits_in + bits_out)
    energy = Energy(parts, core, total([core, waiting, pins]))
    money = add_up_money(area.die, packaged, energy.packaged, assumptions)
    return Estimate(
        sizes.ports, activity, area, clock, packaged, energy, money, fits_reticle(area.die, assumptions)
    )


def _lay_out(sizes: KaratsubaConfig, evidence: Evidence, assumptions: Assumptions) -> Area:
    """A square core in a ring of pads."""
    cells, basis = read_cells().of(sizes)
    cell_mm2 = {part: Figure.exactly(found.area_um2 / 1e6, basis) for part, found in cells.items()}
    floor = {part: mm2 / evidence.density(assumptions) for part, mm2 in cell_mm2.items()}
    core_mm2 = total(floor.values())
    data_pins = min(sizes.operand_bits + sizes.product_bits, int(assumptions["data_pins"].value))
    pads = data_pins + int(assumptions["other_pads"].value)
    core, ring = math.sqrt(core_mm2.value), pads * assumptions["pad_pitch_um"].value / 4e3
    die = max(core, ring) + 2e-3 * assumptions["pad_ring_um"].value
    floor["pads"] = assumed(die**2 - core_mm2.value)
    return Area(
        cells=cells,
        cell_mm2=cell_mm2,
        plan=plan_sub_cache(sizes.ports.sub_cache_words),
        macros=0,
        macro_mm2=measured(0),
        floor_mm2=floor,
        core_mm2=core_mm2,
        die_mm2=total([core_mm2, floor["pads"]]),
        core=Size(core, core),
        die=Size(die, die),
        data_pins=data_pins,
        pads=pads,
        pad_limited=ring > core,
        rectangles=[],
    )


def _clock(sizes: KaratsubaConfig, evidence: Evidence, assumptions: Assumptions) -> Clock:
    """Its own layout's; or else that of the slowest routed block with no SRAM; or else the flow's target."""
    logic = {name: result for name, result in evidence.routed.items() if not result.macros}
    if not logic:
        slow = assumed(LOGIC_MHZ * assumptions["slow_mhz"].value / assumptions["typical_mhz"].value)
        return Clock(
            assumed(LOGIC_MHZ), slow, assumed(LOGIC_MHZ), "The clock is the flow's target for logic."
        )
    own = (
        "karatsuba" in logic.keys() - evidence.older
        and logic["karatsuba"].config["port_bits"] == sizes.port_bits
    )
    name = "karatsuba" if own else min(logic, key=lambda name: logic[name].fmax_mhz["tt"])
    typical, slow = ((measured if own else scaled)(logic[name].fmax_mhz[corner]) for corner in ("tt", "ss"))
    return Clock(typical, slow, typical, f"The clock is that of the routed block {evidence.label(name)}.")


def _highlights(estimate: Estimate, assumptions: Assumptions) -> list[Highlight]:
    area, clock = estimate.area, estimate.clock
    packaged = f"{spell(estimate.packaged_seconds.value, 's')} through {area.data_pins} pins"
    power = spell(estimate.energy.core.value / estimate.seconds.value, "W")
    found = [
        Highlight("Die", Quantity(area.die_mm2, "mm²"), f"{spell(area.core_mm2.value, 'mm²')} of core"),
        Highlight(
            "Clock", Quantity(clock.typical, "MHz"), f"typical corner; {spell(clock.slow.value, 'MHz')} slow"
        ),
        Highlight(
            "Time, core only", Quantity(estimate.seconds, "s"), f"{estimate.cycles:,} cycles; {packaged}"
        ),
        Highlight("Energy", Quantity(estimate.energy.core, "J"), f"{power} in the core"),
    ]
    if estimate.money:
        volume = f"in a run of {assumptions['volume'].value:,.0f}"
        found.append(Highlight("One chip", Quantity(estimate.money.chip, "USD"), volume))
    return found


def _choice_section(accelerator: Estimate, lanes: Estimate, *host_seconds: float) -> Section:
    def column(chip: Estimate, host: float) -> dict[str, Cell]:
        return {
            "cycles": Quantity(measured(chip.cycles)),
            "clock": Quantity(chip.clock.typical, "MHz"),
            "time, core only": Quantity(chip.seconds, "s"),
            "time, in its package": Quantity(chip.packaged_seconds, "s"),
            "the host, on top of either": Quantity(measured(host), "s"),
            "standard cells": Quantity(total(chip.area.cell_mm2.values()), "mm²"),
            "core": Quantity(chip.area.core_mm2, "mm²"),
            "energy, core only": Quantity(chip.energy.core, "J"),
            "one chip": Quantity(chip.money.chip, "USD") if chip.money else "",
        }

    ours, theirs = map(column, (accelerator, lanes), host_seconds)
    table = Table(
        "The same work on both",
        ("", "The accelerator", f"The NTT lanes of {describe(lanes.config)}"),
        [[name, ours[name], theirs[name]] for name in ours],
    )
    method = (
        f"{accelerator.clock.origin} Each level of the recursion that the host does sends half as much again "
        "through the port, so the accelerator suits a place on the host's own die."
    )
    return Section("Accelerator or lanes", [[table], [method]])


def _area_section(area: Area) -> Section:
    def row(name: str, floor: Figure, cells: Figure | None) -> list[Cell]:
        filled = [Quantity(cells, "mm²"), Quantity(cells * 1e6 / GATE_UM2, "GE")] if cells else ["", ""]
        return [name, Quantity(floor, "mm²"), *filled]

    rows = [row(part, floor, area.cell_mm2.get(part)) for part, floor in area.floor_mm2.items()]
    table = Table(
        "Area by part",
        ("Part", "On the die", "Cells", "Gate equivalents"),
        [*rows, row("die", area.die_mm2, total(area.cell_mm2.values()))],
        stressed=["die"],
    )
    chart = charts.bars([(part, Quantity(mm2, "mm²"), "ours") for part, mm2 in area.cell_mm2.items()])
    method = f"The ring has {area.pads} pads{', and they set the size of the die' * area.pad_limited}."
    return Section("Area", [[table, Chart("Cells as synthesised", chart)], [method]])


def _energy_section(estimate: Estimate) -> Section:
    energy = estimate.energy
    rows = energy.parts | {"core": energy.core, "in its package": energy.packaged}
    table = Table(
        "Per operation, at the typical corner",
        ("Part", "Energy"),
        [[name, Quantity(joules, "J")] for name, joules in rows.items()],
        stressed=["core"],
    )
    method = "Scaled from a lane's gates under random operands: logic by area, and the clock by flip-flops."
    return Section("Energy", [[table], [method]])
