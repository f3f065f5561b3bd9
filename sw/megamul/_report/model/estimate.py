"""One workload on one chip, priced."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from megamul._chip.configuration import describe
from megamul._report.basis.assumptions import Assumptions
from megamul._report.basis.calibration import Cells, by_block
from megamul._report.basis.evidence import Clock, Evidence
from megamul._report.basis.inventory import Inventory, inventory_of
from megamul._report.figure import Basis, Figure, measured
from megamul._report.model.area import Area, data_pins_of, lay_out
from megamul._report.model.energy import Energy, add_up_energy
from megamul._report.model.money import Money, add_up_money, fits_reticle
from megamul._report.model.supply import EdgeLimit, edge_limit
from megamul._report.work.activity import Activity
from megamul_rtl.config import ChipConfig


@dataclass(frozen=True)
class Estimate:
    config: ChipConfig
    activity: Activity
    area: Area
    clock: Clock
    packaged_seconds: Figure
    """At the typical clock, with the port behind the package's pins."""
    energy: Energy
    money: Money | None
    fits_reticle: bool
    edge_limit: EdgeLimit | None = None
    """If set, the typical clock needs bumps, and the package is priced with them."""

    @property
    def package(self) -> str:
        return "flip-chip" if self.edge_limit else "wire-bonded"

    @property
    def cycles(self) -> int:
        return self.activity.counters.cycles

    @property
    def seconds(self) -> Figure:
        """The core alone, at the typical clock."""
        return duration(self.cycles, self.clock.typical)

    def headline(self) -> dict[str, Figure | None]:
        """The figures that scripts read, by their keys."""
        return {
            "die_mm2": self.area.die_mm2,
            "core_mm2": self.area.core_mm2,
            "clock_mhz": self.clock.typical,
            "slow_clock_mhz": self.clock.slow,
            "wire_bond_clock_mhz": self.edge_limit.mhz if self.edge_limit else self.clock.typical,
            "cycles": measured(self.cycles),
            "time_ms": self.seconds * 1e3,
            "pin_limited_time_ms": self.packaged_seconds * 1e3,
            "energy_mj": self.energy.core * 1e3,
            "unit_cost_usd": self.money.chip if self.money else None,
            "million_operations_usd": self.money.per_million if self.money else None,
        }

    def record(self) -> dict[str, object]:
        """The chip and its headline, as JSON has them."""
        figures = {key: figure for key, figure in self.headline().items() if figure}
        return {
            "chip": describe(self.config),
            "config": asdict(self.config),
            **{key: figure and figure.value for key, figure in self.headline().items()},
            "package": self.package,
            "fits_reticle": self.fits_reticle,
            "basis": {key: str(figure.basis) for key, figure in figures.items()},
            "ranges": {key: [figure.low, figure.high] for key, figure in figures.items()},
        }


def duration(cycles: float, mhz: Figure) -> Figure:
    return measured(cycles / 1e6) / mhz


def through_pins(config: ChipConfig, activity: Activity, mhz: Figure, assumptions: Assumptions) -> Figure:
    """The time with the port behind a package's pins."""
    mbps = assumptions["pin_mbps"] * (data_pins_of(config, assumptions) // 2)
    return Figure(
        activity.seconds(mhz.value * 1e6, mbps.value * 1e6),
        activity.seconds(mhz.high * 1e6, mbps.high * 1e6),
        activity.seconds(mhz.low * 1e6, mbps.low * 1e6),
        Basis.ASSUMED,
    )


def price(
    config: ChipConfig,
    activity: Activity,
    evidence: Evidence,
    assumptions: Assumptions,
    inventory: Inventory | None = None,
    synthesised: Mapping[str, Cells] | None = None,
) -> Estimate:
    """``synthesised`` holds the cells of each part, if Yosys has counted them for this very chip."""
    inventory = inventory or inventory_of(config)
    cells = by_block(synthesised or evidence.calibration.estimate(config, inventory.bits))
    area = lay_out(config, cells, Basis.MEASURED if synthesised else Basis.SCALED, evidence, assumptions)
    clock = evidence.clock(config, assumptions)

    limit = edge_limit(config, area, clock, evidence, assumptions)
    if limit and not limit.has_bumps:
        # The layout was timed at its full supply, which it has no bumps to bring in.
        clock = clock._replace(typical=clock.typical.at_best(Basis.SCALED))
    packaged = through_pins(config, activity, clock.typical, assumptions)
    energy = add_up_energy(
        config,
        activity,
        area,
        inventory,
        seconds=duration(activity.counters.cycles, clock.typical),
        packaged_seconds=packaged,
        evidence=evidence,
        assumptions=assumptions,
    )
    money = add_up_money(area.die, packaged, energy.packaged, assumptions, bumps=bool(limit))
    return Estimate(
        config, activity, area, clock, packaged, energy, money, fits_reticle(area.die, assumptions), limit
    )
