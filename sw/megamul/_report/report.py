"""Runs a workload, prices it, and puts the report together."""

import dataclasses
import functools
from contextlib import suppress
from dataclasses import dataclass

from megamul._chip.configuration import describe
from megamul._chip.observation import Choose
from megamul._report.basis.assumptions import Assumptions
from megamul._report.basis.evidence import Evidence
from megamul._report.figures import paper_tables, peers, sections
from megamul._report.figures.accelerator import accelerator_report
from megamul._report.figures.choice import advice, chips_table
from megamul._report.figures.headline import cautions, highlights, summary_of
from megamul._report.model.end_to_end import NO_SILICON, EndToEnd
from megamul._report.model.estimate import Estimate, price
from megamul._report.page.document import Document, Section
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
    run = workload.timed(choose, budget=0.4)

    @functools.cache
    def ran(work: Work, chip: ChipConfig) -> WorkRun:
        return run if (work, chip) == (workload, run.config) else work.timed(lambda own: chip, budget=0.02)

    @functools.cache
    def priced(work: Work, chip: ChipConfig) -> Estimate:
        return price(chip, ran(work, chip).activity, evidence, assumptions)

    estimate = priced(workload, run.config)
    if run.outcome and (accelerated := run.outcome.accelerated):
        return Report(
            *accelerator_report(workload.name, run.outcome, accelerated, estimate, evidence, assumptions)
        )
    findings, body = [], []
    times = EndToEnd(estimate.seconds, run.host_seconds, run.outcome.time_software() if run.outcome else {})
    if run.outcome:
        findings += peers.verdicts(estimate, run.outcome, times)
        findings += [_aside(aside) for aside in run.outcome.asides]
        if times.software or run.outcome.published:
            body.append(peers.comparison_section(estimate, run.outcome, times))

    if workload == _PRODUCT or (run.outcome and run.cpu_seconds < _QUICK_SECONDS):
        others = []
        for chip in _alternatives(run.config):
            with suppress(ValueError):  # the chip cannot run this workload
                others.append(priced(workload, chip))
        others.sort(key=lambda each: each.area.die_mm2.value)
        findings += advice(others, assumptions)
        table = chips_table(
            "The same work on other chips",
            others,
            [estimate],
            lambda e: describe(e.config),
            lambda e: ran(workload, e.config).host_seconds,
        )
        body.append(Section("Which configuration to build", [[table], [_SWEEP_HINT]]))
    else:
        findings.append(_SWEEP_HINT)

    warnings = [NO_SILICON, *cautions(estimate, assumptions), *evidence.cautions(run.config)]
    document = Document(
        title=f"{workload.name} on {describe(run.config)}",
        subtitle=f"{run.outcome.work if run.outcome else 'One operation is one run of the program'}. "
        f"{summary_of(run.config)}, simulated on the model back end.",
        highlights=highlights(estimate, times, assumptions),
        findings=findings,
        warnings=warnings,
        sections=[
            sections.area_section(estimate, evidence),
            sections.time_section(estimate, times, assumptions),
            sections.energy_section(estimate, evidence),
            sections.money_section(estimate, assumptions),
            *body,
            paper_tables.paper_section(functools.partial(priced, _PRODUCT)),
            sections.basis_section(evidence, assumptions),
        ],
    )
    return Report(document, _data(workload, times, estimate, document))


def _alternatives(config: ChipConfig) -> list[ChipConfig]:
    """The chip with other lane counts, and the presets with its moduli and OpenRAM, bar those for tests."""
    presets = (chip for name, chip in PRESETS.items() if not name.startswith("mini") and not chip.has_latches)
    chips = [config, *(preset for preset in presets if preset.moduli == config.moduli)]
    for lanes in (config.lanes // 4, config.lanes // 2, config.lanes * 2, config.lanes * 4):
        with suppress(ConfigError):
            chips.append(dataclasses.replace(config, lanes=lanes))
    return list(dict.fromkeys(chips))


def _aside(aside: Aside) -> str:
    theirs = f"; the published figure is {aside.published_cycles:,}" if aside.published_cycles else ""
    return f"One {aside.name} takes {aside.cycles:,} cycles, transfers included{theirs}."


def _data(workload: Work, times: EndToEnd, estimate: Estimate, document: Document) -> Record:
    return {
        "version": FORMAT_VERSION,
        "workload": workload.name,
        "backend": "model",
        **estimate.record(),
        **times.record(),
        "warnings": document.warnings,
        "figures": records(document),
    }
