"""The points of a sweep."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from megamul_rtl.config import DEFAULT_PRESET, MAX_CACHE_WORDS, PRESETS, ChipConfig, ConfigError

Axes = Mapping[str, Sequence[Any]]

_DEFAULT_AXES: Axes = {
    "lanes": (1, 2, 4, 8, 16, 32, 64),
    "cache_words": (4096, 16_384, 32_768, 98_304, 196_608),
    "port_bits": (32, 128, 512),
}


@dataclass(frozen=True)
class Grid:
    configs: list[ChipConfig]
    impossible: dict[str, str]
    """Why each combination that makes no chip does not."""


def default_grid(base: ChipConfig) -> Grid:
    """From small chips to large. A datapath that refuses some of the usual ones gets every size of cache."""
    with suppress(ConfigError):
        if not (grid := span(base, _DEFAULT_AXES)).impossible:
            return grid
    sizes = [odd << shift for shift in range(10, 17) for odd in (3, 4) if odd << shift <= 196_608]
    return Grid(span(base, {**_DEFAULT_AXES, "cache_words": sizes}).configs, {})


def span(base: ChipConfig, axes: Axes) -> Grid:
    """Every combination of the axes' values. A value that no chip can have is refused."""
    roomy = dataclasses.replace(PRESETS[DEFAULT_PRESET], lanes=1, cache_words=MAX_CACHE_WORDS)
    for field, values in axes.items():
        for value in values:
            dataclasses.replace(PRESETS[DEFAULT_PRESET] if field == "datapath" else roomy, **{field: value})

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
