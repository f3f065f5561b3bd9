"""Energy at the typical corner, in joules, scaled from one lane's gate-level activity."""

from dataclasses import dataclass

from megamul._report.basis.assumptions import Assumptions
from megamul._report.basis.evidence import Evidence
from megamul._report.basis.inventory import Inventory
from megamul._report.figure import Figure, measured, scaled, total
from megamul._report.model.area import Area
from megamul._report.work.activity import Activity
from megamul_flow.result import Result
from megamul_rtl.config import ChipConfig

_PICO = 1e-12


@dataclass(frozen=True)
class Energy:
    parts: dict[str, Figure]
    core: Figure
    packaged: Figure
    """With the pins, and with the clock running while the chip waits for them."""


def add_up_energy(
    config: ChipConfig,
    activity: Activity,
    area: Area,
    inventory: Inventory,
    *,
    seconds: Figure,
    packaged_seconds: Figure,
    evidence: Evidence,
    assumptions: Assumptions,
) -> Energy:
    """A flip-flop costs in every cycle that clocks it. Other cells cost by area, while they work."""
    counters, cells, lane = activity.counters, area.cells, evidence.calibration.lane
    layout = measured(1) if lane.routed else assumptions["layout_energy_factor"]
    per_flip_flop = scaled(lane.idle_cycle_pj * _PICO / lane.cells.flip_flops) * layout
    # Glitches widen the range, but most of this figure is still what the lane's gates did.
    per_um2 = scaled(lane.butterfly_pj * _PICO / lane.cells.area_um2) * layout
    per_um2 = (per_um2 * assumptions["glitch_factor"]).marked(per_um2.basis)

    operations = max(activity.compute_cycles, counters.beats_in + counters.beats_out)
    tiles = sum(cells[block].area_um2 for block in ("lanes", "routing", "cache")) * activity.compute_cycles
    hub = cells["control"].area_um2 * operations + cells["port"].area_um2 * (
        counters.beats_in + counters.beats_out
    )
    macros_mm2_per_word = area.macro_mm2.value / area.macros * area.plan.wide
    cache_bits = area.macros * area.plan.macro.words * area.plan.macro.width
    leakage = total(
        [
            scaled(lane.leakage_mw / 1e3 * sum(c.area_um2 for c in cells.values()) / lane.cells.area_um2),
            assumptions["sram_leakage_pw_per_bit"] * _PICO * cache_bits,
        ]
    )
    per_metre = assumptions["wire_pj_per_metre"] * _PICO * assumptions["wire_activity"]
    gated = {block: found.flip_flops * inventory.gated_share(block) for block, found in cells.items()}
    always = sum(found.flip_flops for found in cells.values()) - sum(gated.values())
    beats = min(counters.cycles, counters.beats_in + counters.beats_out)
    busy = {"port": beats, "cache": min(counters.cycles, activity.compute_cycles + beats)}
    gated_edges = sum(count * busy.get(block, activity.compute_cycles) for block, count in gated.items())
    parts = {
        "lanes and routing": per_um2 * tiles,
        "control and port": per_um2 * assumptions["hub_activity"] * hub,
        "long wires": per_metre * long_wire_metres(config, area, evidence) * operations,
        "clock": per_flip_flop * (always * counters.cycles + gated_edges),
        "SRAM": assumptions["sram_access_pj_per_mm2"] * _PICO * macros_mm2_per_word * activity.cache_accesses,
        "leakage": leakage * seconds,
    }
    longer = packaged_seconds.value / seconds.value - 1
    bits = (counters.beats_in + counters.beats_out) * config.port_bits
    waiting = total([per_flip_flop * always * counters.cycles, parts["leakage"]]) * max(0.0, longer)
    core = total(parts.values())
    return Energy(parts, core, total([core, waiting, assumptions["pin_pj_per_bit"] * _PICO * bits]))


def long_wire_metres(config: ChipConfig, area: Area, evidence: Evidence) -> float:
    """Links, the macros' buses and clock trunks: the wire that scaling from the lane leaves out.

    That is what the nearest routed chip has beyond a lane's length for its cells, scaled by the cores' areas.
    """
    name, lane = evidence.nearest_chip(config), evidence.routed.get("lane")
    if not name or not lane:
        return 0.0
    chip = evidence.routed[name]

    def beyond_mm(level: Result) -> float:
        lanes_worth = sum(level.synthesised_um2.values()) / sum(lane.synthesised_um2.values())
        return max(0.0, level.wire_length_mm - lanes_worth * lane.wire_length_mm)

    tiles_mm = int(chip.config["lanes"]) * beyond_mm(chip.tile) if chip.tile else 0
    return (beyond_mm(chip) + tiles_mm) / 1e3 * area.core_mm2.value / chip.area_mm2
