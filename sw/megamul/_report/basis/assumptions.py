"""What a report takes on trust: the shipped file, then the user's, then single values."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from megamul._inputs import toml as _toml
from megamul._inputs.spelling import unknown
from megamul._report.figure import Basis, Figure

SHIPPED = Path(__file__).with_name("assumptions.toml")
FORMAT_VERSION = 1
CONFIDENCES = ("firm", "fair", "weak", "choice")

_PROVENANCE = ("source", "date", "confidence")
_ENTRY_KEYS = ("meaning", "value", *_PROVENANCE)
_SLOT_KEYS = ("width_um", "height_um", "price", "currency", *_PROVENANCE)

_LEAST, _MOST = 1e-3, 1e12  # so that no product or quotient of a few of them overflows
_SHARES = ("cell_density", "busy_share")
_MAY_BE_ZERO = (
    "usd",
    "pj",
    "pw",
    "price",
    "defects_",
    "hub_",
    "wire_",
    "other_",
    "pad_",
    "scribe_",
    "macro_",
)
_COUNTS = {"data_pins": 2, "other_pads": 0, "volume": 1}  # each with its least value
# These decide a drawing or a count, which can have no range.
_EXACT = (*_COUNTS, "cell_density", "price", "_um", "_mm")


@dataclass(frozen=True)
class Entry:
    meaning: str
    value: Figure
    source: str
    date: str
    confidence: str


@dataclass(frozen=True)
class Slot:
    """The area for one project on a shuttle. The shuttle brings the pads."""

    width_um: float
    height_um: float
    price: float
    currency: str
    source: str
    date: str
    confidence: str


@dataclass(frozen=True)
class Assumptions:
    entries: dict[str, Entry]
    slots: dict[str, Slot]

    def __getitem__(self, key: str) -> Figure:
        return self.entries[key].value


def read_assumptions(file: Path | None = None, **overrides: float | None) -> Assumptions:
    """An override of None is no override."""
    entries = tomllib.loads(SHIPPED.read_text(encoding="utf-8"))
    del entries["version"]
    slots = entries.pop("slots")
    if file is not None:
        try:
            changes = _toml.read(file, "a file of assumptions", FORMAT_VERSION)
            _change_slots(slots, changes.pop("slots", {}), file.name)
            _change_entries(entries, changes, file.name)
        except ValueError as error:
            raise ValueError(f"{file}: {error}") from None
    _change_entries(entries, {k: v for k, v in overrides.items() if v is not None}, "the command line")
    return Assumptions(
        {key: Entry(**entry | {"value": _figure(key, entry["value"])}) for key, entry in entries.items()},
        {name: Slot(**slot) for name, slot in slots.items()},
    )


def _change_entries(entries: dict[str, Any], changes: Mapping[str, Any], origin: str) -> None:
    for key, change in changes.items():
        if key not in entries:
            raise ValueError(unknown("key", key, (*entries, "slots")))
        fields = change if isinstance(change, dict) else {"value": change}
        entries[key] = _changed(key, entries[key], fields, _ENTRY_KEYS, origin)
        _figure(key, entries[key]["value"])


def _change_slots(slots: dict[str, Any], changes: object, origin: str) -> None:
    if not isinstance(changes, dict) or not all(isinstance(slot, dict) for slot in changes.values()):
        raise ValueError('each slot needs a heading such as [slots."My shuttle"]')
    for name, fields in changes.items():
        label = f"slot {name!r}"
        slots[name] = _changed(label, slots.get(name, {"currency": "USD"}), fields, _SLOT_KEYS, origin)
        for key in ("width_um", "height_um", "price"):
            if key not in slots[name]:
                raise ValueError(f"{label} has no {key}")
            _figure(key, slots[name][key], f"{key} of {label}")


def _changed(
    label: str, old: dict[str, Any], fields: dict[str, Any], known: tuple[str, ...], origin: str
) -> dict[str, Any]:
    """The old source does not vouch for a new number, even if the user has left it standing."""
    for key in fields:
        if key not in known:
            raise ValueError(f"in {label}, {unknown('key', key, known)}")
    texts = {key: str(fields[key]) for key in ("meaning", "currency", *_PROVENANCE) if key in fields}
    if texts.get("confidence", "choice") not in CONFIDENCES:
        raise ValueError(f"in {label}, {unknown('confidence', texts['confidence'], CONFIDENCES)}")
    new = old | fields | texts
    if any(old.get(key) != fields[key] for key in fields.keys() - texts.keys()):
        unvouched = {"source": origin, "date": "", "confidence": "choice"}
        own_source = new.get("source") != old.get("source")
        new |= {key: text for key, text in unvouched.items() if not (own_source and key in texts)}
    return new


def _figure(key: str, value: Any, label: str | None = None) -> Figure:
    label = label or key
    exact = key.endswith(_EXACT)
    ends = value if isinstance(value, list) and len(value) == 2 and not exact else [value, value]
    least = _COUNTS.get(key, 0 if any(word in key for word in _MAY_BE_ZERO) else _LEAST)
    most = 1 if key in _SHARES else _MOST
    for end in ends:
        if type(end) not in (int, float) or (isinstance(end, float) and math.isnan(end)):
            raise ValueError(f"{label} must be a number{'' if exact else ' or [low, high]'}, not {value!r}")
        if end < 0:
            raise ValueError(f"{label} must not be negative, and is {end}")
        if not least <= end <= most:
            raise ValueError(f"{label} must be from {least:g} to {most:g}, not {end}")
        if key in _COUNTS and end % 1:
            raise ValueError(f"{label} must be a whole number, not {end}")
    low, high = ends
    if low > high:
        raise ValueError(f"{label} must be [low, high], not {value!r}")
    return Figure((low + high) / 2, low, high, Basis.ASSUMED)
