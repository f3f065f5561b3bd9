"""What can be exported by name: the chip, and the units that are hardened or studied alone."""

import pkgutil
from collections.abc import Callable
from typing import Any

from ..config import ChipConfig
from ..datapaths import datapath_of
from .design import Design, export_block
from .hierarchy import TOP


def _unit(name: str) -> Any:
    """The hardware imports this package for ``Block``, so it is imported only when it is asked for."""
    return pkgutil.resolve_name(f"megamul_rtl.{name}")


UNITS: dict[str, Callable[[ChipConfig], Any]] = {
    "chip": lambda config: datapath_of(config).chip(),
    "tile": lambda config: datapath_of(config).blocks()["tile"].build(),
    "lane": lambda config: _unit("arithmetic.lane:Lane")(),
    "multiplier": lambda config: _unit("arithmetic.multiplier:Multiplier")(),
    "barrett": lambda config: _unit("arithmetic.barrett:Barrett")(),
    "lightweight_barrett": lambda config: _unit("arithmetic.barrett:LightweightBarrett")(),
    "shoup": lambda config: _unit("arithmetic.shoup:Shoup")(),
    "lightweight_shoup": lambda config: _unit("arithmetic.shoup:LightweightShoup")(),
    "sub_cache": lambda config: _unit(
        "latch_cache:LatchSubCache" if config.has_latches else "sub_cache:SubCache"
    )(datapath_of(config).memories.words),
    "karatsuba": lambda config: _unit("karatsuba.accelerator:Karatsuba").for_port(config.port_bits),
}


def export_unit(name: str, config: ChipConfig) -> Design:
    """One of ``UNITS``, as the chip of that configuration holds it."""
    if name not in UNITS:
        raise ValueError(f"there is no unit {name!r}; choose from {', '.join(UNITS)}")
    return export_block(UNITS[name](config), TOP if name == "chip" else None)


def export_chip(config: ChipConfig) -> Design:
    """The whole coprocessor, as the module ``megamul``."""
    return export_unit("chip", config)
