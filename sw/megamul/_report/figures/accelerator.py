"""The report on the Karatsuba accelerator, beside the lanes."""

import dataclasses

from megamul._chip.configuration import describe
from megamul._report.basis.accelerator_cells import read_cells
from megamul._report.basis.assumptions import Assumptions
from megamul._report.basis.evidence import Evidence
from megamul._report.figure import Basis, Figure, measured, total
from megamul._report.figures import peers, sections
from megamul._report.figures.headline import highlights
from megamul._report.model.accelerator import price_accelerator
from megamul._report.model.area import GATE_UM2, Area
from megamul._report.model.end_to_end import NO_SILICON, EndToEnd
from megamul._report.model.estimate import Estimate
from megamul._report.page import charts
from megamul._report.page.document import Cell, Chart, Document, Quantity, Section, Table, spell
from megamul._report.page.formats import FORMAT_VERSION, Record, records
from megamul._workloads import Accelerated, Outcome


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
    estimate = price_accelerator(sizes, outcome.cost.counters, evidence, assumptions)
    area, times = estimate.area, EndToEnd(estimate.seconds, host, outcome.time_software())
    core = lanes.seconds.value / estimate.seconds.value
    packaged = lanes.packaged_seconds.value / estimate.packaged_seconds.value
    warnings = [NO_SILICON, *evidence.cautions(lanes.config)]
    if read_cells().is_older(sizes):
        warnings.append("The accelerator's cells were counted on older RTL. Run: megamul report --calibrate")
    if estimate.clock.typical.basis != Basis.MEASURED:
        warnings.append(
            "This accelerator has not been routed. Run: megamul harden --block karatsuba --record"
        )
    document = Document(
        title=f"{name} on {accelerator}",
        subtitle=f"{outcome.work}. A {sizes.port_bits}-bit port and no SRAM, on the model back end.",
        highlights=highlights(estimate, times, assumptions),
        findings=[
            f"Against the NTT lanes of {describe(lanes.config)}: "
            f"{spell(area.core_mm2.value / lanes.area.core_mm2.value, 'share')} of the core's area; "
            f"{spell(core, 'speed-up')} as a core, {spell(packaged, 'speed-up')} in its package.",
            *peers.verdicts(estimate, outcome, times),
        ],
        warnings=warnings,
        sections=[
            _choice_section(estimate, lanes, host, accelerator.on_lanes.host_seconds),
            _area_section(area),
            _energy_section(estimate),
            sections.money_section(estimate, assumptions),
            peers.comparison_section(estimate, outcome, times),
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
        **times.record(),
        "on_lanes": lanes.record(),
        "warnings": warnings,
        "figures": records(document),
    }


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
