"""Gate-level netlists, for simulation and power analysis."""

import functools
from dataclasses import dataclass
from pathlib import Path

from megamul_rtl.config import ChipConfig

from .block import PhysicalBlock, build_block, check_size
from .harden import find_signed_off, harden
from .synthesis import synthesise

_block = functools.lru_cache(maxsize=1)(build_block)  # a caller that finds no routed netlist asks again


@dataclass(frozen=True)
class Netlist:
    """``files`` hold cells and macros with no power pins: the top's first, and then its tile's if it has one.

    ``spef`` is the nominal wires of a routed netlist's top level.
    """

    top: str
    files: list[Path]
    macro_models: list[Path]
    spef: Path | None = None


def synthesised(config: ChipConfig, block: str = "chip") -> Netlist:
    unit = _block(block, config)
    return Netlist(unit.rtl.top, [synthesise(level).netlist for level in _levels(unit)], _models(unit))


def routed(config: ChipConfig, block: str = "chip") -> Netlist:
    """The signed-off netlist. Unless ``megamul harden`` has made it already, this runs the whole flow."""
    check_size(block, config)
    unit = _block(block, config)
    harden(unit).require_signed_off()
    netlist = _signed_off(unit)
    assert netlist is not None
    return netlist


def find_routed(config: ChipConfig, block: str = "chip") -> Netlist | None:
    """The signed-off netlist of the present RTL, if there is one in the cache. Runs nothing."""
    return _signed_off(_block(block, config))


def _signed_off(block: PhysicalBlock) -> Netlist | None:
    folder, top = find_signed_off(block), block.rtl.top
    if not folder:
        return None
    files = [folder / f"{top}.v"]
    if block.tile:  # the copy that this chip was routed around, since the tile may have been routed again
        files.append(folder / "tile" / f"{block.tile.rtl.top}.v")
    return Netlist(top, files, _models(block), folder / f"{top}.nom.spef")


def _levels(block: PhysicalBlock) -> list[PhysicalBlock]:
    return [block, block.tile] if block.tile else [block]


def _models(block: PhysicalBlock) -> list[Path]:
    return [views.verilog for level in _levels(block) for views in level.macros.values()]
