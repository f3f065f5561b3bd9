"""Joins the flow, which makes netlists, to the back end that runs them. Neither imports the other."""

import functools
from pathlib import Path
from typing import Any

import megamul_sim
from megamul_rtl.config import ChipConfig
from megamul_sim.backend import Backend

_ALWAYS_SMALL_WORDS = 4096
"""With two tiles and so few words, a netlist can be simulated whether or not it can be laid out."""


def open_backend(name: str, config: ChipConfig, **options: Any) -> Backend:
    """``megamul_sim.open_backend``, with the netlist supplied for ``gates``."""
    if name == "gates":
        options["files"] = gate_level_files(config)
    return megamul_sim.open_backend(name, config, **options)


@functools.cache
def gate_level_files(config: ChipConfig) -> list[Path]:
    """The chip's routed netlist if it has been hardened, or else its synthesised one, and their models."""
    # The flow is slow to import, and no other back end needs it.
    from megamul_flow import netlist
    from megamul_flow.block import check_size
    from megamul_pdk import cells

    try:
        if config.cache_words > _ALWAYS_SMALL_WORDS or config.lanes > 2:
            check_size("chip", config)
    except ValueError:
        raise ValueError("the gates back end runs only a chip small enough to harden, such as mini") from None
    chosen = netlist.find_routed(config) or netlist.synthesised(config)
    return [*chosen.files, *chosen.macro_models, *cells.verilog()]
