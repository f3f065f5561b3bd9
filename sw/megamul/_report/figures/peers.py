"""Our figures beside those of the workload's peers."""

from megamul._report.figure import Figure, measured, published
from megamul._report.model.end_to_end import EndToEnd
from megamul._report.model.estimate import Estimate
from megamul._report.page import charts
from megamul._report.page.document import Cell, Chart, Quantity, Section, Table, spell
from megamul._workloads import Outcome


def verdicts(estimate: Estimate, outcome: Outcome, times: EndToEnd) -> list[str]:
    """One line for each peer that has a time."""

    def verdict(peer: str, theirs: Figure) -> str:
        core, both, packaged, whole = (
            spell(theirs.value / t.value, "speed-up") for t in _ours(estimate, times).values()
        )
        return (
            f"Against {peer} ({spell(theirs.value, 's')}): {core} as a core, {packaged} in its package; "
            f"with the host, {both} and {whole}."
        )

    return [verdict(*peer) for peer in _theirs(outcome, times).items()]


def comparison_section(estimate: Estimate, outcome: Outcome, times: EndToEnd) -> Section:
    ours, seconds = _ours(estimate, times), _theirs(outcome, times)
    cycles = {peer.name: published(peer.cycles) for peer in outcome.published if peer.cycles}

    rows: list[list[Cell]] = []
    for name in cycles | seconds:
        row: list[Cell] = [name, *[""] * (3 + len(ours))]
        if name in cycles:
            row[1:3] = Quantity(cycles[name]), Quantity(cycles[name] / estimate.cycles, "saving")
        if name in seconds:
            row[3:] = (
                Quantity(seconds[name], "s"),
                *(Quantity(seconds[name] / t, "speed-up") for t in ours.values()),
            )
        rows.append(row)
    header = ("Peer", "Its cycles", "Ours, in cycles", "Its time", *(f"Ours, {case}" for case in ours))
    bars = [(f"megamul, {case}", Quantity(time, "s"), "ours") for case, time in ours.items()]
    bars += [(name, Quantity(time, "s"), "theirs") for name, time in seconds.items()]
    chart = charts.bars(sorted(bars, key=lambda bar: bar[1].figure.value), wide=True)
    sources = " ".join(f"Source for {peer.name}: {peer.source}." for peer in outcome.published)
    return Section(
        "Comparison",
        [[Chart("Time for the same work", chart)], [Table("Where we win and lose", header, rows)], [sources]],
    )


def _ours(estimate: Estimate, times: EndToEnd) -> dict[str, Figure]:
    return {
        "core only": times.chip,
        "core and host": times.both,
        "in its package": estimate.packaged_seconds,
        "in its package, with the host": times.with_host(estimate.packaged_seconds),
    }


def _theirs(outcome: Outcome, times: EndToEnd) -> dict[str, Figure]:
    found = {}
    for peer in outcome.published:
        if peer.seconds and peer.measured_elsewhere:
            found[f"{peer.name}, on another machine"] = measured(peer.seconds)
        elif peer.seconds:
            found[peer.name] = published(peer.seconds)
    return found | {f"{name}, one core here": measured(seconds) for name, seconds in times.software.items()}
