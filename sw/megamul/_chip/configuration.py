"""Choosing a configuration: a preset, then a TOML file, then single fields."""

import dataclasses
import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from megamul._inputs import toml as _toml
from megamul._inputs.scalars import native
from megamul._inputs.spelling import unknown
from megamul_rtl.config import DEFAULT_PRESET, PRESETS, ChipConfig, ConfigError

FORMAT_VERSION = 1
FIELDS = tuple(field.name for field in dataclasses.fields(ChipConfig))

File = str | os.PathLike[str]
Select = Callable[[str], ChipConfig]
"""What the user chose, as a function of the preset to start from if they named none."""


def resolve(preset: str | None = None, file: File | None = None, **overrides: object) -> ChipConfig:
    """``preset``, or else the file's, or else the default; with the file's fields; with ``overrides``."""
    return layer(DEFAULT_PRESET, preset, file, overrides)


def layer(default: str, preset: str | None, file: File | None, overrides: Mapping[str, object]) -> ChipConfig:
    """``resolve``, with another ``default`` preset."""
    overrides = {key: native(value) for key, value in overrides.items()}
    for key in overrides:
        if key not in FIELDS:
            raise ConfigError(unknown("field", key, FIELDS))
    if preset is not None:
        _check_preset(preset)
    if file is None:
        return _override(preset or default, overrides)
    try:
        stored_preset, fields = _read(Path(file))
        return _override(preset or stored_preset or default, {**fields, **overrides})
    except ValueError as error:
        culprit = "".join(f" with {key} = {value!r}" for key, value in overrides.items())
        raise ConfigError(f"{os.fspath(file)}{culprit}: {error}") from None


def describe(config: ChipConfig) -> str:
    """The name of the nearest preset, and the fields that differ from it."""

    def changes(name: str) -> list[str]:
        changed = (key for key in FIELDS if getattr(config, key) != getattr(PRESETS[name], key))
        return [f"{key} = {json.dumps(getattr(config, key))}" for key in changed]  # as TOML spells it

    nearest = min(PRESETS, key=lambda name: (len(changes(name)), name != DEFAULT_PRESET))
    return f"{nearest} with {', '.join(changes(nearest))}" if changes(nearest) else nearest


def _override(preset: str, fields: Mapping[str, Any]) -> ChipConfig:
    return dataclasses.replace(PRESETS[preset], **fields)


def _check_preset(name: object) -> None:
    if not isinstance(name, str) or name not in PRESETS:
        raise ConfigError(unknown("preset", name, PRESETS))


def _read(file: Path) -> tuple[str | None, dict[str, Any]]:
    """The preset that a file names, if any, and the fields that it sets."""
    fields = _toml.read(file, "a configuration file", FORMAT_VERSION)
    preset = fields.pop("preset", None)
    if preset is not None:
        _check_preset(preset)
    for key, value in fields.items():
        if key not in FIELDS and isinstance(value, dict):
            raise ConfigError(f"keys belong at the top level; remove the heading {f'[{key}]'!r}")
        if key not in FIELDS:
            raise ConfigError(unknown("key", key, ("version", "preset", *FIELDS)))
    return preset, fields
