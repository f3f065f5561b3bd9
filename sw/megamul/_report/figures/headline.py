"""What stands at the top of a report or a sweep, and so in the terminal."""

from megamul._report.basis.assumptions import Assumptions
from megamul._report.figure import Basis, measured
from megamul._report.model.end_to_end import EndToEnd
from megamul._report.model.estimate import Estimate
from megamul._report.page.document import Highlight, Quantity, spell
from megamul_rtl.config import DEFAULT_PRESET, PRESETS, ChipConfig


def summary_of(config: ChipConfig) -> str:
    lanes = f"{config.lanes} lane{'s' * (config.lanes > 1)}"
    datapath = f", {config.datapath}" * (config.datapath != PRESETS[DEFAULT_PRESET].datapath)
    moduli = ", any modulus" * config.any_modulus
    return f"{lanes}, {config.cache_words:,} words, {config.port_bits}-bit port{moduli}{datapath}"


def highlights(estimate: Estimate, times: EndToEnd, assumptions: Assumptions) -> list[Highlight]:
    area, clock = estimate.area, estimate.clock
    die = f"{area.die.width:.1f} × {area.die.height:.1f} mm"
    if cache := area.floor_mm2.get("cache"):
        die += f", {spell(cache.value / area.die_mm2.value, 'share')} cache"
    if area.core_mm2.basis == Basis.MEASURED:
        die += f"; {spell(area.core_mm2.value, 'mm²')} routed, inside the pads"
    corners = f"typical corner; {spell(clock.slow.value, 'MHz')} slow"
    if estimate.edge_limit:
        corners += f"; needs supply bumps, or {spell(estimate.edge_limit.mhz.value, 'MHz')} wire-bonded"
    packaged, pins = estimate.packaged_seconds, f"through {area.data_pins} pins"

    found = [
        Highlight("Die", Quantity(area.die_mm2, "mm²"), die),
        Highlight("Clock", Quantity(clock.typical, "MHz"), corners),
        Highlight(
            "Time, core only",
            Quantity(times.chip, "s"),
            f"{estimate.cycles:,} cycles; {spell(packaged.value, 's')} {pins}",
        ),
        Highlight("Host", Quantity(measured(times.host), "s"), "wall time of the driver"),
        Highlight(
            "Chip and host",
            Quantity(times.both, "s"),
            f"{spell(times.with_host(packaged).value, 's')} {pins}",
        ),
    ]
    if times.fastest_software:
        name, seconds = times.fastest_software
        lead = spell(seconds.value / times.both.value, "speed-up")
        found.append(
            Highlight("Software", Quantity(seconds, "s"), f"wall time of {name}; chip and host are {lead}")
        )
    power = spell(estimate.energy.core.value / estimate.seconds.value, "W")
    found.append(Highlight("Energy", Quantity(estimate.energy.core, "J"), f"{power} in the core"))
    if estimate.money:
        making = f"{estimate.package}, in a run of {assumptions['volume'].value:,.0f}"
        found.append(Highlight("One chip", Quantity(estimate.money.chip, "USD"), making))
    return found


def cautions(estimate: Estimate, assumptions: Assumptions) -> list[str]:
    """What stands between this chip and its figures."""
    found = []
    if not estimate.fits_reticle:
        die = estimate.area.die
        width, height = (assumptions[f"reticle_{side}_mm"].value for side in ("width", "height"))
        found.append(
            f"The die, {die.width:.1f} × {die.height:.1f} mm, is larger than the {width:g} × {height:g} mm "
            "reticle and cannot be made."
        )
    if (limit := estimate.edge_limit) and not limit.has_bumps:
        found.append(
            f"A wire-bonded package cannot feed {spell(estimate.clock.typical.value, 'MHz')}: from the "
            f"edges, the supply would sag by up to {limit.sag_mv:,.0f} mV. Times and prices are for a "
            "flip-chip package, whose bumps have not been laid out."
        )
    return found
