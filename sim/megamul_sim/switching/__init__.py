"""A routed chip, gate by gate in two states and with no delays, and the energy of each of its cycles.

All tiles are simulated at once, which makes it quick enough for a whole product. It sees no glitches.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from . import kernels
from .level import Level

_SRAM_PINS = ("clk0", "csb0", "addr0", "din0", "clk1", "csb1", "addr1", "dout1")
_MOST_TILES = 16


class CycleCost(NamedTuple):
    logic_pj: float
    clock_pj: float
    sram_accesses: int


class _Copies:
    """Registers and SRAMs start as seeded noise."""

    def __init__(self, level: Level, count: int) -> None:
        noise = np.random.default_rng(0)
        self.level, self._count = level, count
        self.values = noise.integers(1 << count, size=level.size, dtype=np.uint16)
        self.values[0] = 0
        self._gates = level.targets, level.ends, level.literals, level.per_change, level.per_pulse
        self._srams = [
            (
                noise.integers(1 << 63, size=(count, 1 << len(macro.pins["addr0"]))),
                tuple(np.array(macro.pins[pin], np.int32) for pin in _SRAM_PINS),
            )
            for macro in level.macros
            if "dout1" in macro.pins
        ]

    def settle(self, *, outward: bool) -> tuple[float, float]:
        """What leads to the outputs, or all the rest."""
        span = (0, self.level.outward) if outward else (self.level.outward, len(self.level.targets))
        return kernels.settle(self.values, self._gates, *span, self._count)

    def access_srams(self) -> int:
        return sum(kernels.access(self.values, words, pins) for words, pins in self._srams)


class Switching:
    """Stands in for ``Icarus``. ``levels`` are a netlist and its SPEF: the top's, and then any tile's."""

    def __init__(self, levels: Sequence[tuple[Path, Path]]) -> None:
        top, *inner = (Level(*files) for files in levels)
        self._top = _Copies(top, 1)
        self._top.values[top.inputs["clk"]] = 1
        self.inputs = dict.fromkeys(top.inputs.keys() - {"clk"}, 0)
        self.costs: list[CycleCost] = []
        self._tiles = None
        if inner:
            if len(top.macros) > _MOST_TILES:
                raise ValueError(f"at most {_MOST_TILES} tiles can be simulated, not {len(top.macros)}")
            self._tiles = _Copies(inner[0], len(top.macros))
            self._inward, self._outward = (
                self._border(ports) for ports in (inner[0].inputs, inner[0].outputs)
            )
            self._shifts = np.arange(len(top.macros), dtype=np.uint16)[:, None]

    def _border(self, ports: dict[str, list[int]]) -> tuple[np.ndarray, np.ndarray]:
        """The tile's nets, and for each copy those of the top that they join."""
        inside = [net for nets in ports.values() for net in nets]
        outside = [[net for port in ports for net in tile.pins[port]] for tile in self._top.level.macros]
        return np.array(inside), np.array(outside)

    def cycle(self, **changes: int) -> dict[str, int | None]:
        """Returns what the rising edge sees."""
        top, tiles = self._top, self._tiles
        self.inputs.update(changes)
        for name, value in self.inputs.items():
            nets = top.level.inputs[name]
            octets = np.frombuffer(value.to_bytes(len(nets) // 8 + 1, "little"), np.uint8)
            top.values[nets] = np.unpackbits(octets, count=len(nets), bitorder="little")

        spent = []
        if tiles:  # their outputs follow from their registers alone
            spent.append(tiles.settle(outward=True))
            top.values[self._outward[1]] = tiles.values[self._outward[0]] >> self._shifts & 1
        spent += [top.settle(outward=True), top.settle(outward=False)]
        outputs: dict[str, int | None] = {
            name: int.from_bytes(np.packbits(top.values[nets], bitorder="little").tobytes(), "little")
            for name, nets in top.level.outputs.items()
        }
        if tiles:
            tiles.values[self._inward[0]] = (top.values[self._inward[1]] << self._shifts).sum(axis=0)
            spent.append(tiles.settle(outward=False))
        logic, clock = map(sum, zip(*spent, strict=True))
        self.costs.append(CycleCost(logic, clock, (tiles or top).access_srams()))
        return outputs

    def close(self) -> None:
        """There is no process to end."""
