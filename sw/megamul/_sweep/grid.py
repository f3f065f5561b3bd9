"""The points of a sweep."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from megamul_rtl.config import DEFAULT_PRESET, MAX_CACHE_WORDS, PRESETS, ChipConfig, ConfigError

Axes = Mapping[str, Sequence[Any]]

DEFAULT_AXES: Axes = {
    "lanes": (1, 2, 4, 8, 16, 32, 64),
    "cache_words": (4096, 16_384, 32_768, 98_304, 196_608),
    "port_bits": (32, 128, 512),
}


@dataclass(frozen=True)
class Grid:
    configs: list[ChipConfig]
    impossible: dict[str, str]
    """Why each combination that makes no chip does not."""


def span(base: ChipConfig, axes: Axes) -> Grid:
    """Every combination of the axes' values. A value that no chip can have is refused."""
    roomy = dataclasses.replace(PRESETS[DEFAULT_PRESET], lanes=1, cache_words=MAX_CACHE_WORDS)
    for field, values in axes.items():
        for value in values:
            dataclasses.replace(roomy, **{field: value})

    configs, impossible = [], {}
    for values in dict.fromkeys(itertools.product(*axes.values())):
        fields = dict(zip(axes, values, strict=True))
        try:
            configs.append(dataclasses.replace(base, **fields))
        except ConfigError as error:
            impossible[", ".join(f"{field} = {value}" for field, value in fields.items())] = str(error)
    if not configs:
        raise ConfigError(f"no point of the sweep is a chip: {next(iter(impossible.values()))}")
    return Grid(configs, impossible)
