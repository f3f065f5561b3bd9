"""Runs a workload, prices it, and puts the report together."""

import dataclasses
import functools
from contextlib import suppress
from dataclasses import dataclass

from megamul._chip.configuration import describe
from megamul._chip.observation import Choose
from megamul._report.basis.assumptions import Assumptions
from megamul._report.basis.evidence import Evidence
from megamul._report.figure import Basis, Figure
from megamul._report.figures import peers, sections
from megamul._report.figures.accelerator import accelerator_report
from megamul._report.figures.choice import advice, chips_table
from megamul._report.model.estimate import Estimate, price
from megamul._report.page.document import Document, Highlight, Quantity, Section, spell
from megamul._report.page.formats import FORMAT_VERSION, Record, records
from megamul._report.work.workload import Named, Work, WorkRun
from megamul._workloads import Aside
from megamul_rtl.config import PRESETS, ChipConfig, ConfigError

_QUICK_SECONDS = 0.5
"""A named workload that takes less processor time is run on other chips too. So is the paper's product."""

_PRODUCT = Named("multiply")
_SWEEP_HINT = "To find the best chip under a limit on area or time, run megamul sweep on this workload."


@dataclass(frozen=True)
class Report:
    document: Document
    data: Record
    """The JSON object."""


def make_report(workload: Work, choose: Choose, evidence: Evidence, assumptions: Assumptions) -> Report:
    run = workload.run(choose)

    @functools.cache
    def priced(work: Work, chip: ChipConfig) -> Estimate:
        activity = (run if (work, chip) == (workload, run.config) else work.run(lambda own: chip)).activity
        return price(chip, activity, evidence, assumptions)

    estimate = priced(workload, run.config)
    if run.outcome and (accelerated := run.outcome.accelerated):
        return Report(
            *accelerator_report(workload.name, run.outcome, accelerated, estimate, evidence, assumptions)
        )
    findings, body = [], []
    if run.outcome:
        seconds = peers.peer_seconds(run.outcome)
        findings += [_verdict(estimate, name, time) for name, time in seconds.items()]
        findings += [_aside(aside) for aside in run.outcome.asides]
        findings.append(f"On top of the chip's time, the Python driver took {spell(run.host_seconds, 's')}.")
        if seconds or run.outcome.published:
            body.append(peers.comparison_section(estimate, run.outcome, seconds, run.host_seconds))

    if workload == _PRODUCT or (run.outcome and run.cpu_seconds < _QUICK_SECONDS):
        others = []
        for chip in _alternatives(run.config):
            with suppress(ValueError):  # the chip cannot run this workload
                others.append(priced(workload, chip))
        others.sort(key=lambda each: each.area.die_mm2.value)
        findings += advice(others, assumptions)
        table = chips_table("The same work on other chips", others, [estimate], lambda e: describe(e.config))
        body.append(Section("Which configuration to build", [[table], [_SWEEP_HINT]]))
    else:
        findings.append(_SWEEP_HINT)

    warnings = [*_cautions(estimate, assumptions), *evidence.cautions()]
    document = Document(
        title=f"{workload.name} on {describe(run.config)}",
        subtitle=f"{run.outcome.work if run.outcome else 'One operation is one run of the program'}. "
        f"{summary_of(run.config)}, simulated on the model back end.",
        highlights=highlights(estimate, assumptions),
        findings=findings,
        warnings=warnings,
        sections=[
            sections.area_section(estimate, evidence),
            sections.time_section(estimate, run.host_seconds, assumptions),
            sections.energy_section(estimate, evidence),
            sections.money_section(estimate, assumptions),
            *body,
            peers.paper_section(functools.partial(priced, _PRODUCT)),
            sections.basis_section(evidence, assumptions),
        ],
    )
    return Report(document, _data(workload, run, estimate, document))


def summary_of(config: ChipConfig) -> str:
    lanes = f"{config.lanes} lane{'s' * (config.lanes > 1)}"
    moduli = ", any modulus" * config.any_modulus
    return f"{lanes}, {config.cache_words:,} words, {config.port_bits}-bit port{moduli}"


def _alternatives(config: ChipConfig) -> list[ChipConfig]:
    """The chip with other lane counts, and the presets that have its moduli, bar the one for tests."""
    presets = (preset for name, preset in PRESETS.items() if name != "mini")
    chips = [config, *(preset for preset in presets if preset.moduli == config.moduli)]
    for lanes in (config.lanes // 4, config.lanes // 2, config.lanes * 2, config.lanes * 4):
        with suppress(ConfigError):
            chips.append(dataclasses.replace(config, lanes=lanes))
    return list(dict.fromkeys(chips))


def _verdict(estimate: Estimate, peer: str, seconds: Figure) -> str:
    core, packaged = (
        spell(seconds.value / t.value, "speed-up") for t in (estimate.seconds, estimate.packaged_seconds)
    )
    return f"Against {peer} ({spell(seconds.value, 's')}): {core} as a core, {packaged} in its package."


def _aside(aside: Aside) -> str:
    theirs = f"; the published figure is {aside.published_cycles:,}" if aside.published_cycles else ""
    return f"One {aside.name} takes {aside.cycles:,} cycles, transfers included{theirs}."


def _cautions(estimate: Estimate, assumptions: Assumptions) -> list[str]:
    if estimate.fits_reticle:
        return []
    die, (width, height) = (
        estimate.area.die,
        (assumptions[f"reticle_{s}_mm"].value for s in ("width", "height")),
    )
    return [
        f"The die, {die.width:.1f} × {die.height:.1f} mm, is larger than the {width:g} × {height:g} mm "
        "reticle and cannot be made."
    ]


def highlights(estimate: Estimate, assumptions: Assumptions) -> list[Highlight]:
    area, clock, money = estimate.area, estimate.clock, estimate.money
    cache = spell(area.floor_mm2["cache"].value / area.die_mm2.value, "share")
    power = spell(estimate.energy.core.value / estimate.seconds.value, "W")
    packaged = spell(estimate.packaged_seconds.value, "s")
    routed = f"; {spell(area.core_mm2.value, 'mm²')} measured, inside the pads"
    found = [
        Highlight(
            "Die",
            Quantity(area.die_mm2, "mm²"),
            f"{area.die.width:.1f} × {area.die.height:.1f} mm, {cache} cache"
            + routed * (area.core_mm2.basis == Basis.MEASURED),
        ),
        Highlight(
            "Clock", Quantity(clock.typical, "MHz"), f"typical corner; {spell(clock.slow.value, 'MHz')} slow"
        ),
        Highlight(
            "Time, core only",
            Quantity(estimate.seconds, "s"),
            f"{estimate.cycles:,} cycles; {packaged} through {area.data_pins} pins",
        ),
        Highlight("Energy", Quantity(estimate.energy.core, "J"), f"{power} in the core"),
    ]
    if money:
        volume = f"in a run of {assumptions['volume'].value:,.0f}"
        found.append(Highlight("One chip", Quantity(money.chip, "USD"), volume))
    return found


def _data(workload: Work, run: WorkRun, estimate: Estimate, document: Document) -> Record:
    return {
        "version": FORMAT_VERSION,
        "workload": workload.name,
        "backend": "model",
        **estimate.record(),
        "host_time_ms": run.host_seconds * 1e3,
        "warnings": document.warnings,
        "figures": records(document),
    }
