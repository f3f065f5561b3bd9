"""A finished sweep as a document, as a JSON object and as CSV rows."""

import dataclasses
from collections.abc import Sequence

from megamul._report.basis.assumptions import Assumptions
from megamul._report.basis.evidence import Evidence
from megamul._report.figures.choice import (
    Seconds,
    advice,
    chips_table,
    core_seconds,
    packaged_seconds,
    pareto_front,
)
from megamul._report.figures.headline import cautions, highlights, summary_of
from megamul._report.figures.sections import basis_section
from megamul._report.model.end_to_end import NO_SILICON
from megamul._report.model.estimate import Estimate
from megamul._report.page import charts
from megamul._report.page.document import Cell, Chart, Document, Quantity, Section, Table, spell
from megamul._report.page.formats import FORMAT_VERSION, Record
from megamul._sweep.limit import Limits
from megamul._sweep.sweep import FinishedSweep


class Summary:
    """With ``pin_limited``, time is that of a packaged chip throughout, and else of the core alone."""

    def __init__(self, sweep: FinishedSweep, limits: Limits, *, pin_limited: bool) -> None:
        self._sweep, self._limits, self._pin_limited = sweep, limits, pin_limited
        self._seconds: Seconds = packaged_seconds if pin_limited else core_seconds
        self._case = "in its package" if pin_limited else "core only"
        self._front = pareto_front([each for each in sweep.estimates if each.fits_reticle], self._seconds)
        self._best = limits.best(sweep.estimates, self._seconds)

    def document(self, evidence: Evidence, assumptions: Assumptions) -> Document:
        sweep, best = self._sweep, [self._best] if self._best else []
        chart = charts.front(list(map(self._dot, sweep.estimates)), self._limits.mm2, self._limits.seconds)
        sections = [
            Section(
                "The area–time front",
                [
                    [
                        Chart(
                            f"Time, {self._case}, against die area. Labels: lanes / cache words / port bits",
                            chart,
                        )
                    ],
                    [
                        chips_table(
                            "Each is faster than every smaller chip", self._front, best, _name, self._host
                        )
                    ],
                ],
            )
        ]
        if table := self._narrow_against_wide():
            sections.append(Section("Several narrow chips, or one wide one", [[_REPLICATION], [table]]))
        sections.append(
            Section("Every point", [[chips_table("Finished", sweep.estimates, best, _name, self._host)]])
        )
        warnings = [NO_SILICON, *(cautions(self._best, assumptions) if self._best else ())]
        warnings += [f"Failed: {name}: {cause}" for name, cause in sweep.failures.items()]
        if too_large := sum(not each.fits_reticle for each in sweep.estimates):
            warnings.append(f"Dies larger than the reticle, which are left off the front: {too_large}.")
        count = len(sweep.estimates)
        return Document(
            title=f"{sweep.workload.name} on {count} configuration{'s' * (count > 1)}",
            subtitle=f"Fidelity {sweep.fidelity}, simulated on the model back end."
            + f" Reused from an earlier run: {sweep.reused}." * bool(sweep.reused),
            highlights=highlights(self._best, sweep.times[self._best.config], assumptions)
            if self._best
            else [],
            findings=[self._verdict(), *advice(sweep.estimates, assumptions)],
            warnings=warnings + evidence.cautions(*sweep.times),
            sections=[*sections, basis_section(evidence, assumptions)],
        )

    def data(self, document: Document) -> Record:
        sweep = self._sweep
        return {
            "version": FORMAT_VERSION,
            "workload": sweep.workload.name,
            "backend": "model",
            "fidelity": sweep.fidelity,
            "reused": sweep.reused,
            "best": self._best and self._point(self._best),
            "points": list(map(self._point, sweep.estimates)),
            "narrow_against_wide": [
                {"chips": count, "lanes": each.config.lanes, "die_mm2": count * each.area.die_mm2.value}
                | {"time_ms": 1e3 * self._seconds(each) / count}
                for count, each in self._replicas()
            ],
            "failed": [{"chip": name, "cause": cause} for name, cause in sweep.failures.items()],
            "warnings": document.warnings,
        }

    def rows(self) -> list[Record]:
        """One for each point."""
        name = {"workload": self._sweep.workload.name}
        rows: list[Record] = []
        for each in self._sweep.estimates:
            point = self._point(each)
            flat = {key: value for key, value in point.items() if not isinstance(value, dict)}
            marks = {f"{key}_basis": str(f.basis) for key, f in each.headline().items() if f}
            rows.append(name | dataclasses.asdict(each.config) | flat | {"best": each is self._best} | marks)
        return rows + [
            name | {"chip": chip, "failure": cause} for chip, cause in self._sweep.failures.items()
        ]

    def _point(self, estimate: Estimate) -> dict[str, object]:
        times = self._sweep.times[estimate.config].record()
        return estimate.record() | times | {"on_front": any(estimate is each for each in self._front)}

    def _host(self, estimate: Estimate) -> float:
        return self._sweep.times[estimate.config].host

    def _dot(self, estimate: Estimate) -> charts.Dot:
        config, on_front = estimate.config, any(estimate is each for each in self._front)
        label = f"{config.lanes} / {config.cache_words:,} / {config.port_bits}"
        if len({each.datapath for each in self._sweep.times}) > 1:
            label += f" / {config.datapath}"
        area, seconds = estimate.area.die_mm2.value, self._seconds(estimate)
        return charts.Dot(area, seconds, _name(estimate), label * on_front, on_front, estimate is self._best)

    def _verdict(self) -> str:
        under = f" for {self._limits}" if str(self._limits) else ""
        if not self._best:
            return f"No point meets {self._limits}." if under else "No point fits the reticle."
        area, seconds = spell(self._best.area.die_mm2.value, "mm²"), spell(self._seconds(self._best), "s")
        return f"Best{under} ({self._limits.aim}): {_name(self._best)}; {area} and {seconds}, {self._case}."

    def _replicas(self) -> list[tuple[int, Estimate]]:
        """Chips that differ from the best in lanes alone, each with how many of it match the widest's."""
        model = (self._best or self._sweep.estimates[0]).config
        fields = dataclasses.asdict(model)
        family = [
            e
            for e in self._sweep.estimates
            if dataclasses.asdict(e.config) | {"lanes": model.lanes} == fields
        ]
        family.sort(key=lambda each: -each.config.lanes)
        return [(family[0].config.lanes // each.config.lanes, each) for each in family] if family[1:] else []

    def _narrow_against_wide(self) -> Table | None:
        rows: list[Sequence[Cell]] = []
        products = {}
        for count, each in self._replicas():
            latency = each.packaged_seconds if self._pin_limited else each.seconds
            name = f"{count} × {_name(each)}"
            products[name] = each.area.die_mm2 * latency * 1e3
            rows.append(
                [
                    name,
                    Quantity(each.area.die_mm2 * count, "mm²"),
                    Quantity(latency, "s"),
                    Quantity(latency / count, "s"),
                    Quantity(products[name], "mm²·ms"),
                ]
            )
        if not rows:
            return None
        header = ("Chips", "Silicon", "One operation takes", "One ends every", "Area × time")
        least = min(products, key=lambda name: products[name].value)
        return Table(f"The same number of lanes, {self._case}", header, rows, [least])


_REPLICATION = (
    "Section 6.1 of the multiplier paper advises several narrow chips, because it counts only multipliers as "
    "area. Here each chip also brings its own cache, port and pads. Operations are taken to be independent."
)


def _name(estimate: Estimate) -> str:
    return summary_of(estimate.config)
