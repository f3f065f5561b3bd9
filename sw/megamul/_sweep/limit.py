"""Limits on area and time, as people write them: "≤ 10 mm²", "<=1ms", "0.5 s"."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from megamul._report.figures.choice import Seconds
from megamul._report.model.estimate import Estimate
from megamul._report.page.document import spell

_UNITS = {
    "mm2": ("mm2", 1.0),
    "cm2": ("mm2", 100.0),
    "s": ("seconds", 1.0),
    "ms": ("seconds", 1e-3),
    "us": ("seconds", 1e-6),
    "\N{GREEK SMALL LETTER MU}s": ("seconds", 1e-6),
}
_LIMIT = re.compile(r"(?:≤|<=?)?((?:\d{1,9}(?:\.\d{0,9})?|\.\d{1,9}))(\D.*)")


@dataclass(frozen=True)
class Limits:
    mm2: float | None = None
    seconds: float | None = None

    def __str__(self) -> str:
        bounds = ((self.mm2, "mm²"), (self.seconds, "s"))
        return " and ".join(f"≤ {spell(bound, unit)}" for bound, unit in bounds if bound)

    @property
    def aim(self) -> str:
        return "smallest" if self.seconds else "fastest" if self.mm2 else "least area × time"

    def best(self, estimates: Sequence[Estimate], seconds: Seconds) -> Estimate | None:
        """Of the chips that can be made and meet the limits, the best by ``aim``."""

        def merit(each: Estimate) -> tuple[float, ...]:
            area, time = each.area.die_mm2.value, seconds(each)
            return (area, time) if self.seconds else (time, area) if self.mm2 else (area * time,)

        def is_allowed(each: Estimate) -> bool:
            small = not self.mm2 or each.area.die_mm2.value <= self.mm2
            return each.fits_reticle and small and (not self.seconds or seconds(each) <= self.seconds)

        return min(filter(is_allowed, estimates), key=merit, default=None)


def parse_limits(texts: Iterable[str]) -> Limits:
    """Of two limits on one thing, the tighter holds."""
    bounds: dict[str, float] = {}
    for text in texts:
        # Normalising makes ² a 2, and the two Greek mus one.
        found = _LIMIT.fullmatch(re.sub(r"[\s^]", "", unicodedata.normalize("NFKC", text)))
        if not found or found[2] not in _UNITS:
            raise ValueError(f'{text!r} is not a limit such as "10 mm2", "<= 1 ms" or "2.5 s"')
        kind, scale = _UNITS[found[2]]
        if not (bound := float(found[1]) * scale):
            raise ValueError(f"the limit {text!r} must be above zero")
        bounds[kind] = min(bound, bounds.get(kind, bound))
    return Limits(**bounds)
