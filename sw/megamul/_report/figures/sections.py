"""The sections that describe one estimate: area, time, energy, money, and what they rest on."""

from megamul._chip.configuration import describe
from megamul._report.basis.assumptions import Assumptions
from megamul._report.basis.evidence import Evidence, clocks_mhz
from megamul._report.figure import Basis, Figure, assumed, measured, total
from megamul._report.model.area import GATE_UM2, can_be_laid_out, is_tiled
from megamul._report.model.end_to_end import EndToEnd
from megamul._report.model.energy import long_wire_metres
from megamul._report.model.estimate import Estimate, duration
from megamul._report.model.money import fits_slot
from megamul._report.page import charts
from megamul._report.page.document import Cell, Chart, Item, Quantity, Section, Table, spell


def area_section(estimate: Estimate, evidence: Evidence) -> Section:
    area, config = estimate.area, estimate.config
    contents = area.cell_mm2 | {"cache": total([area.cell_mm2["cache"], area.macro_mm2])}

    def row(name: str, floor: Figure, inside: Figure | None) -> list[Cell]:
        filled: list[Cell] = ["", ""]
        if inside:
            filled = [Quantity(inside, "mm²"), Quantity(inside * 1e6 / GATE_UM2, "GE")]
        return [name, Quantity(floor, "mm²"), Quantity(floor / area.die_mm2.value, "share"), *filled]

    table = Table(
        "Area by block",
        ("Block", "On the die", "Share", "Cells and macros", "Gate equivalents"),
        [
            *(row(block, floor, contents.get(block)) for block, floor in area.floor_mm2.items()),
            row("die", area.die_mm2, total(contents.values())),
        ],
        stressed=["die"],
    )
    macro = area.plan.macro
    method = (
        f"The cache is {area.macros:,} OpenRAM macros of {macro.words} × {macro.width} bits. A block's room "
        "on the die includes its wiring space. A gate equivalent is the area of one two-input NAND. "
        f"The ring has {area.pads} pads{', and they set the size of the die' * area.pad_limited}."
    )
    layout = evidence.layout_of(config)
    title = "Floorplan: a sketch, to scale"
    if not can_be_laid_out(config):
        method += " The flow cannot lay out this chip, so its rules for area are extrapolated."
    elif is_tiled(config, layout):
        title = "Floorplan: the flow's tiles, and a sketch of its spine"
    if layout:
        method += (
            f" Inside the ring is the routed layout, {layout.die_um[0]:,.0f} × {layout.die_um[1]:,.0f} µm."
        )
    return Section("Area", [[table, Chart(title, charts.floorplan(area))], [method]])


def time_section(estimate: Estimate, whole: EndToEnd, assumptions: Assumptions) -> Section:
    counters, clock = estimate.activity.counters, estimate.clock
    parts = {
        "compute: transforms": counters.transform_cycles,
        "compute: point-wise": counters.pointwise_cycles,
        "port": counters.port_cycles,
        "idle": counters.idle_cycles,
        "all": counters.cycles,
    }
    cycles = Table(
        "Cycles",
        ("Spent on", "Cycles", "Share"),
        [
            [n, Quantity(measured(c)), Quantity(measured(c / counters.cycles), "share")]
            for n, c in parts.items()
        ],
        stressed=["all"],
    )
    unrouted = "" if can_be_laid_out(estimate.config) else " It does not charge for this chip's longer wires."
    corners = {
        "core only, typical corner": clock.typical,
        "core only, slow corner": clock.slow,
    }
    if estimate.edge_limit:
        corners["core only, fed at its edges"] = estimate.edge_limit.mhz
    pins = f"through {estimate.area.data_pins} pins at {assumptions['pin_mbps'].value:g} Mbit/s"
    cases = {name: (mhz, duration(counters.cycles, mhz)) for name, mhz in corners.items()}
    cases[pins] = clock.typical, estimate.packaged_seconds
    rows: list[list[Cell]] = [[n, Quantity(mhz, "MHz"), Quantity(t, "s")] for n, (mhz, t) in cases.items()]
    times = Table(
        "Time",
        ("Case", "Clock", "Time"),
        [
            *rows,
            ["the host, on top of any of these", "", Quantity(measured(whole.host), "s")],
            ["core and host, typical corner", "", Quantity(whole.both, "s")],
        ],
        stressed=["core only, typical corner"],
    )
    timeline = charts.timeline(estimate.activity.timeline, estimate.seconds.value)
    method = (
        f"Cycles come from the model back end, which counts as the RTL does. {clock.origin}{unrouted} "
        f"Core-only time needs a host that keeps up with a {estimate.config.port_bits}-bit port. A package "
        "needs a PLL or a fast pad for the clock, which is beyond sky130's general-purpose pad. The host and "
        "the software peers are timed on this machine, by the wall clock."
    )
    return Section(
        "Time", [[cycles, times], [Chart("How busy the lanes and the port are", timeline)], [method]]
    )


def energy_section(estimate: Estimate, evidence: Evidence) -> Section:
    energy, seconds = estimate.energy, estimate.seconds.value
    rows = [(name, joules, seconds) for name, joules in (energy.parts | {"core": energy.core}).items()]
    rows.append(("in its package", energy.packaged, estimate.packaged_seconds.value))
    table = Table(
        "Per operation, at the typical corner",
        ("Part", "Energy", "Mean power"),
        [[name, Quantity(joules, "J"), Quantity(joules / time, "W")] for name, joules, time in rows],
        stressed=["core"],
    )
    chart = charts.bars([(name, Quantity(joules, "J"), "ours") for name, joules in energy.parts.items()])
    netlist = "routed" if evidence.calibration.lane.routed else "synthesised"
    method = (
        f"Logic is scaled from OpenSTA's figure for a {netlist} lane under gate-level activity. A flip-flop "
        "costs in every cycle, or if its clock is gated, while its block works. "
        "SRAM energy is an assumption, because OpenRAM's own figures are unusable. The package adds "
        "the pins' energy, and the clock's while the chip waits for them."
    )
    if metres := long_wire_metres(estimate.config, estimate.area, evidence):
        method += (
            f" Links, buses and clock trunks add {metres:,.1f} m of wire to what lanes of that area have."
        )
    layout = evidence.layout_of(estimate.config)
    if layout and layout.power_w:
        watts = layout.power_w * estimate.clock.typical.value / layout.target_mhz
        method += (
            f" Sign-off's load on the supplies is {spell(watts, 'W')} at this clock. That "
            "is a worst case: every routed net changes, and every sub-cache reads and writes, in every cycle."
        )
    return Section("Power and energy", [[table, Chart("Where the core's energy goes", chart)], [method]])


def money_section(estimate: Estimate, assumptions: Assumptions) -> Section:
    core = estimate.area.core_mm2
    slots = Table(
        "A prototype on a shuttle",
        ("Slot", "Fits", "Share needed", "Price"),
        [
            [
                name,
                "yes" if fits_slot(estimate.area, slot) else "no",
                Quantity(core * 1e6 / slot.width_um / slot.height_um, "share"),
                Quantity(assumed(slot.price), slot.currency),
            ]
            for name, slot in assumptions.slots.items()
        ],
        stressed=[name for name, slot in assumptions.slots.items() if fits_slot(estimate.area, slot)],
    )
    money = estimate.money
    if money is None:
        return Section("Money", [[slots, "No die of this size fits the wafer, so it has no price."]])
    making = Table(
        f"A run of {assumptions['volume'].value:,.0f} chips, {estimate.package}",
        ("Item", "Figure"),
        [
            ["dies per wafer", Quantity(money.dies_per_wafer)],
            ["yield", Quantity(money.good_share, "share")],
            ["a good die", Quantity(money.good_die, "USD")],
            ["package and test", Quantity(money.package, "USD")],
            ["share of the masks", Quantity(money.masks_per_chip, "USD")],
            ["one chip", Quantity(money.chip, "USD")],
        ],
        stressed=["one chip"],
    )
    running = Table(
        "A million operations, in the package",
        ("Item", "Cost"),
        [
            ["share of the chip", Quantity(money.chip_per_million, "USD")],
            ["electricity", Quantity(money.electricity_per_million, "USD")],
            ["both", Quantity(money.per_million, "USD")],
        ],
        stressed=["both"],
    )
    method = (
        "A range takes every assumption at its worst, or at its best. Design work and the host are left out. "
        "A slot is checked for area, and not for pins."
    )
    return Section("Money", [[making, running], [slots], [method]])


def basis_section(evidence: Evidence, assumptions: Assumptions) -> Section:
    calibration = evidence.calibration
    layouts: Item = "No routed layout has been recorded."
    if evidence.routed:
        layouts = Table(
            "Routed and signed off",
            ("Block", "Area", "Typical", "Slow"),
            [
                [
                    evidence.label(name),
                    Quantity(measured(result.area_mm2), "mm²"),
                    *(Quantity(measured(mhz), "MHz") for mhz in clocks_mhz(result)),
                ]
                for name, result in evidence.routed.items()
            ],
        )
    checks = Table(
        "Cell area of chips that played no part in the calibration",
        ("Chip", "Yosys", "Estimate's error"),
        [
            [
                describe(sample.chip),
                Quantity(measured(sample.area_um2 / 1e6), "mm²"),
                Quantity(Figure.exactly(calibration.error(sample), Basis.MEASURED), "error"),
            ]
            for sample in calibration.held_out
        ],
    )

    def value(figure: Figure) -> str:
        return " to ".join(dict.fromkeys(f"{end:,.10g}" for end in (figure.low, figure.high)))

    entries = Table(
        "Assumptions",
        ("Key", "Value", "Meaning", "Source", "Date", "Confidence"),
        [
            *(
                [k, value(e.value), e.meaning, e.source, e.date, e.confidence]
                for k, e in assumptions.entries.items()
            ),
            *(
                [
                    name,
                    f"{s.width_um:g} × {s.height_um:g}",
                    "a shuttle's slot, µm",
                    s.source,
                    s.date,
                    s.confidence,
                ]
                for name, s in assumptions.slots.items()
            ),
        ],
    )
    return Section("What the figures rest on", [[layouts, checks], [entries]])
