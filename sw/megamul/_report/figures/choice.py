"""Choosing among chips that have run the same workload."""

from collections.abc import Callable, Sequence

from megamul._chip.configuration import describe
from megamul._report.basis.assumptions import Assumptions
from megamul._report.figure import measured
from megamul._report.model.area import can_be_laid_out
from megamul._report.model.estimate import Estimate
from megamul._report.model.money import fits_slot
from megamul._report.page.document import Cell, Quantity, Table, spell

Seconds = Callable[[Estimate], float]


def core_seconds(estimate: Estimate) -> float:
    return estimate.seconds.value


def packaged_seconds(estimate: Estimate) -> float:
    return estimate.packaged_seconds.value


def pareto_front(estimates: Sequence[Estimate], seconds: Seconds) -> list[Estimate]:
    """From the smallest die up, each chip that is faster than all smaller ones."""
    front: list[Estimate] = []
    for estimate in sorted(estimates, key=lambda each: (each.area.die_mm2.value, seconds(each))):
        if not front or seconds(estimate) < seconds(front[-1]):
            front.append(estimate)
    return front


def advice(estimates: Sequence[Estimate], assumptions: Assumptions) -> list[str]:
    """The best of those that can be made, for each of the usual aims."""
    feasible = [each for each in estimates if each.fits_reticle]
    lines = []
    if feasible:
        best = min(feasible, key=lambda each: each.area.die_mm2.value * core_seconds(each))
        lines.append(
            f"For the most work from each mm² of a larger system, build “{describe(best.config)}”: "
            f"{_size(best)} and {spell(core_seconds(best), 's')}, core only.{_proviso(best)}"
        )
    if costs := [(each.money.per_million.value, each) for each in feasible if each.money]:
        cost, best = min(costs, key=lambda pair: pair[0])
        lines.append(
            f"For the cheapest operations from a packaged chip, build “{describe(best.config)}”: "
            f"{spell(cost, 'USD')} a million, at {spell(packaged_seconds(best), 's')} each, "
            f"{best.package}.{_proviso(best)}"
        )
    slots = assumptions.slots.items()
    if fitting := [
        (each, name, slot) for each in feasible for name, slot in slots if fits_slot(each.area, slot)
    ]:
        best, name, slot = min(fitting, key=lambda fit: packaged_seconds(fit[0]))
        lines.append(
            f"For a prototype, the fastest that fits a shuttle is “{describe(best.config)}”: "
            f"{spell(packaged_seconds(best), 's')} through {best.area.data_pins} pins. "
            f"Its area fits {name}, at {spell(slot.price, slot.currency)}."
        )
    return lines


def chips_table(
    title: str,
    estimates: Sequence[Estimate],
    stressed: Sequence[Estimate],
    name: Callable[[Estimate], str],
    host: Seconds,
) -> Table:
    def row(each: Estimate) -> list[Cell]:
        costs: list[Cell] = ["", ""]
        if each.money:
            costs = [Quantity(each.money.chip, "USD"), Quantity(each.money.per_million, "USD")]
        return [
            name(each) + " (larger than the reticle)" * (not each.fits_reticle),
            Quantity(each.area.die_mm2, "mm²"),
            Quantity(measured(each.cycles)),
            Quantity(each.seconds, "s"),
            Quantity(each.packaged_seconds, "s"),
            Quantity(measured(host(each)), "s"),
            Quantity(each.energy.core, "J"),
            *costs,
        ]

    header = (
        "Chip",
        "Die",
        "Cycles",
        "Core only",
        "In its package",
        "The host, on top",
        "Energy",
        "One chip",
        "A million operations",
    )
    return Table(title, header, [row(each) for each in estimates], [name(each) for each in stressed])


def _proviso(estimate: Estimate) -> str:
    return "" if can_be_laid_out(estimate.config) else " The flow cannot lay it out."


def _size(estimate: Estimate) -> str:
    return spell(estimate.area.die_mm2.value, "mm²")
