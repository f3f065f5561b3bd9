"""Runs a named workload on any back end, and turns its cycles into time as a report does."""

import functools
from contextlib import nullcontext
from dataclasses import dataclass

from megamul import Coprocessor
from megamul._chip.observation import Observed, observe
from megamul._report.basis.assumptions import read_assumptions
from megamul._report.basis.evidence import gather_evidence
from megamul._report.model.accelerator import price_accelerator
from megamul._report.model.area import data_pins_of
from megamul._report.model.end_to_end import EndToEnd
from megamul._report.model.estimate import duration, through_pins
from megamul._report.work.workload import activity_of, warm_up
from megamul._workloads import Outcome, Workload, typical
from megamul_rtl.config import ChipConfig
from megamul_sim.backend import Progress

_evidence = functools.cache(functools.partial(gather_evidence, checked=False))


@dataclass(frozen=True)
class BenchRun:
    """One workload on one chip."""

    config: ChipConfig
    outcome: Outcome
    mhz: float
    times: EndToEnd
    port_bytes: int
    data_pins: int
    packaged_seconds: float | None
    """Through the pins. For a coprocessor that takes a trace, which only the model keeps."""


def bench(workload: Workload, config: ChipConfig, backend: str, progress: Progress) -> BenchRun:
    def attempt() -> tuple[Outcome, list[Observed]]:
        with observe(lambda own: own) if backend == "model" else nullcontext(list[Observed]()) as opened:
            chip = Coprocessor(config, backend=backend, progress=progress)
        with chip:
            warm_up(chip)
            outcome = workload.run(chip)
        outcomes.append(outcome)
        return outcome, opened

    outcomes: list[Outcome] = []
    outcome, opened = typical(attempt, lambda each: each[0].cost.host_seconds)
    outcome = next((each for each in outcomes if not each.correct), outcome)
    counters, assumptions = outcome.cost.counters, read_assumptions()
    if outcome.accelerated:
        sizes = outcome.accelerated.sizes
        estimate = price_accelerator(sizes, counters, _evidence(), assumptions)
        mhz, pins, packaged = estimate.clock.typical, estimate.area.data_pins, [estimate.packaged_seconds]
        bits = counters.beats_in * sizes.operand_bits + counters.beats_out * sizes.product_bits
    else:
        mhz, pins = _evidence().clock(config, assumptions).typical, data_pins_of(config, assumptions)
        packaged = [
            through_pins(config, activity_of(each, outcome.cost), mhz, assumptions) for each in opened
        ]
        bits = (counters.beats_in + counters.beats_out) * config.port_bits
    times = EndToEnd(duration(counters.cycles, mhz), outcome.cost.host_seconds, outcome.time_software())
    return BenchRun(
        config, outcome, mhz.value, times, bits // 8, pins, packaged[0].value if packaged else None
    )
