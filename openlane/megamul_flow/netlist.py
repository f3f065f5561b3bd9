"""Gate-level netlists, for simulation and power analysis."""

from dataclasses import dataclass
from pathlib import Path

from megamul_rtl.config import Config

from .block import Block, build_block, check_size
from .harden import find_signed_off, harden
from .synthesis import synthesise


@dataclass(frozen=True)
class Netlist:
    """``files`` hold cells and macros with no power pins. ``spef`` is a routed netlist's nominal wires."""

    top: str
    files: list[Path]
    macro_models: list[Path]
    spef: Path | None = None


def synthesised(config: Config, block: str = "chip") -> Netlist:
    unit = build_block(block, config)
    return Netlist(unit.rtl.top, [synthesise(unit).netlist], _models(unit))


def routed(config: Config, block: str = "chip") -> Netlist:
    """The signed-off netlist. Unless ``megamul harden`` has made it already, this runs the whole flow."""
    check_size(block, config)
    unit = build_block(block, config)
    harden(unit).require_signed_off()
    netlist = _signed_off(unit)
    assert netlist is not None
    return netlist


def find_routed(config: Config, block: str = "chip") -> Netlist | None:
    """The signed-off netlist of the present RTL, if there is one in the cache. Runs nothing."""
    return _signed_off(build_block(block, config))


def _signed_off(block: Block) -> Netlist | None:
    folder, top = find_signed_off(block), block.rtl.top
    return Netlist(top, [folder / f"{top}.v"], _models(block), folder / f"{top}.nom.spef") if folder else None


def _models(block: Block) -> list[Path]:
    return [views.verilog for views in block.macros.values()]
