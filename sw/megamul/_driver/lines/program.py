"""Vectors as lines of the cache, and programs that are encoded once."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from megamul._driver.device import Device
from megamul._driver.program import Vector
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths import datapath_of
from megamul_rtl.datapaths.descriptor import WholeTransform
from megamul_rtl.isa.encoding import Command, encode
from megamul_rtl.isa.lines.command_set import LINE_COMMANDS
from megamul_rtl.isa.lines.commands import ORDER, Format, LoadLines, TransformColumns, TransformLines
from megamul_rtl.isa.lines.geometry import MIN_DEPTH, geometry_of
from megamul_sim.backend import Data, Packets, Slots


@lru_cache(maxsize=64)
def works_on_lines(config: ChipConfig) -> bool:
    return datapath_of(config).commands is LINE_COMMANDS


class LineShape(NamedTuple):
    """A vector that fits a region: a power of two of ``lines``, each of ``line_words``."""

    lines: int
    line_words: int

    @property
    def length(self) -> int:
        return self.lines * self.line_words

    @property
    def triple(self) -> bool:
        return self.line_words % 3 == 0

    def lines_for(self, words: int) -> int:
        return -(-words // self.line_words)

    def load(self, line: int, lines: int, format: Format) -> LoadLines:
        return LoadLines(triple=self.triple, line=line, lines=lines, format=format)


@lru_cache(maxsize=64)
def shapes_of(config: ChipConfig) -> list[LineShape]:
    """From the shortest up."""
    geometry = geometry_of(config)
    depths = range(MIN_DEPTH, geometry.depth + 1)
    return [
        LineShape(1 << depth, geometry.line_words(triple)) for depth in depths for triple in (False, True)
    ]


class Passes:
    """The commands that transform a polynomial of this shape modulo x^n − θ, where θ turns by ``turn``."""

    def __init__(self, config: ChipConfig, shape: LineShape, turn: Fraction) -> None:
        self._datapath = datapath_of(config)
        self._shape, self._turn = shape, turn

    def forward(self, line: int, filled: int) -> list[Command]:
        """Of a vector of which only so many lines have been loaded."""
        columns, *lines = self._commands(line, self._shape.length, inverse=False)
        return [replace(columns, lines=filled), *lines]

    def inverse(self, line: int, *, times: int | None = None, parts: int = 1) -> list[Command]:
        """Of the spectrum, or of its product with that at the line ``times``.

        In several ``parts``, the pass that needs the other spectrum gives up its lines one part after
        another.
        """
        lines, columns = self._commands(line, self._shape.length, inverse=True)
        if times is None:
            return [lines, columns]
        assert isinstance(lines, TransformLines)
        count, step = self._shape.lines // parts, ORDER // self._shape.length
        return [
            *(
                replace(
                    lines,
                    line=line + k,
                    lines=count,
                    twist=lines.twist + k * step,
                    paired=True,
                    other_line=times + k,
                )
                for k in range(0, self._shape.lines, count)
            ),
            columns,
        ]

    def columns(self, line: int, filled: int, *, inverse: bool) -> Command:
        """Only across the lines, as the first stages of a longer transform."""
        (columns,) = self._commands(line, self._shape.lines, inverse=inverse)
        return replace(columns, lines=filled)

    def _commands(self, line: int, points: int, *, inverse: bool) -> list[TransformColumns | TransformLines]:
        whole = WholeTransform(
            address=line, length=self._shape.length, points=points, turn=self._turn, inverse=inverse
        )
        return cast(list[TransformColumns | TransformLines], self._datapath.transform(whole))


def planned(config: ChipConfig, commands: Sequence[Command]) -> Slots:
    """The command stream, in the order that lets transfers run behind the passes."""
    return np.frombuffer(b"".join(map(_encoded, datapath_of(config).arrange(commands))), np.uint32)


@lru_cache(maxsize=1 << 12)
def _encoded(command: Command) -> bytes:
    return encode([command])


class _Streams(NamedTuple):
    commands: Slots
    data: Data

    def streams(self) -> tuple[Slots, Data]:
        return self

    def results(self, packets: Packets) -> list[Vector]:
        return [packets.stream]


def run(device: Device, commands: Slots, data: Sequence[NDArray[Any]]) -> NDArray[np.uint8]:
    """All the output. No command on lines leaves a beat part full, so neither stream has padding."""
    return device.run(_Streams(commands, data))[0].view(np.uint8)
