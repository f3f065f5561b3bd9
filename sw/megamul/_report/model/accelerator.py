"""The Karatsuba accelerator priced as a chip of its own, by the coprocessor's methods."""

import math

from megamul._report.basis.accelerator_cells import read_cells
from megamul._report.basis.assumptions import Assumptions
from megamul._report.basis.calibration import Cells
from megamul._report.basis.evidence import Clock, Evidence, cell_share, clocks_mhz
from megamul._report.figure import Basis, Figure, assumed, measured, scaled, total
from megamul._report.model.area import Area
from megamul._report.model.energy import Energy
from megamul._report.model.estimate import Estimate, duration
from megamul._report.model.floorplan import Size
from megamul._report.model.money import add_up_money, fits_reticle
from megamul._report.work.activity import Activity, Occupancy
from megamul_flow.block import LOGIC_MHZ
from megamul_rtl.isa.counters import Counters
from megamul_rtl.karatsuba.config import KaratsubaConfig
from megamul_sram.plan import plan_sub_cache

_PICO = 1e-12


def price_accelerator(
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
    money = add_up_money(area.die, packaged, energy.packaged, assumptions, bumps=False)
    return Estimate(
        sizes.ports, activity, area, clock, packaged, energy, money, fits_reticle(area.die, assumptions)
    )


def _lay_out(sizes: KaratsubaConfig, evidence: Evidence, assumptions: Assumptions) -> Area:
    """A square core in a ring of pads."""
    cells, basis = read_cells().of(sizes)
    cell_mm2 = {part: Figure.exactly(found.area_um2 / 1e6, basis) for part, found in cells.items()}
    density = evidence.density(assumptions)
    if layout := evidence.routed.get("karatsuba"):  # the flow packs it less tightly than the lane
        density = (measured if _is_routed(sizes, evidence) else scaled)(cell_share(layout))
    floor = {part: mm2 / density for part, mm2 in cell_mm2.items()}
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


def _is_routed(sizes: KaratsubaConfig, evidence: Evidence) -> bool:
    return (
        "karatsuba" in evidence.routed.keys() - evidence.older
        and evidence.routed["karatsuba"].config["port_bits"] == sizes.port_bits
    )


def _clock(sizes: KaratsubaConfig, evidence: Evidence, assumptions: Assumptions) -> Clock:
    """Its own layout's; or else that of the slowest routed block with no SRAM; or else the flow's target."""
    logic = {name: result for name, result in evidence.routed.items() if not result.macros}
    if not logic:
        slow = assumed(LOGIC_MHZ * assumptions["slow_mhz"].value / assumptions["typical_mhz"].value)
        return Clock(assumed(LOGIC_MHZ), slow, "The clock is the flow's target for logic.")
    own = _is_routed(sizes, evidence)
    name = "karatsuba" if own else min(logic, key=lambda name: clocks_mhz(logic[name]))
    typical, slow = map(measured if own else scaled, clocks_mhz(logic[name]))
    return Clock(typical, slow, f"The clock is that of the routed block {evidence.label(name)}.")
