"""Each command as the passes that central control makes of it, with only what their timing depends on."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.descriptor import Effort
from megamul_rtl.datapaths.radix2.latency import Latency
from megamul_rtl.isa.encoding import Command
from megamul_rtl.isa.layout import VectorLayout
from megamul_rtl.isa.rows import commands as c
from megamul_rtl.isa.rows.command_set import transfer
from megamul_rtl.isa.rows.commands import Place

Work = Literal["transform", "pointwise", "port"]


@dataclass(frozen=True, eq=False)
class Sweep:
    """One pass: ``operations`` that issue one a cycle unless the port holds them up."""

    operations: int
    fence: bool = True
    """Whether the first waits for all earlier writes."""
    takes: NDArray[np.int64] | None = None
    """The input slots that each operation needs. The pattern repeats."""
    sink: Place = Place.CACHE
    gives_every: int = 1
    """With a sink on the port, the last of every so many operations has output."""
    by_word: bool = False


def work_of(command: Command) -> Work:
    """The counter that the command's operations go to."""
    if isinstance(command, c.Transform | c.TwelvePoint | c.StageReconstruction):
        return "transform"
    return "pointwise" if isinstance(command, c.MultiplyAdd | c.InnerMultiplication) else "port"


def sweeps_of(command: Command, config: ChipConfig) -> list[Sweep]:
    pair = config.pair_words
    match command:
        case c.Transform():
            return _transform(command, config)
        case c.MultiplyAdd(addend=addend, source=source, multiplier=multiplier):
            # A scalar needs no fetch, nor does a product's missing addend. A pair still takes two cycles.
            fetches = [addend, source, multiplier]
            if Place.NONE in fetches:
                del fetches[2 if multiplier == Place.NONE else 0]
            takes, count = _pattern(fetches, pair), len(fetches)
            return [Sweep(count * command.words // pair, takes=takes, sink=command.sink, gives_every=count)]
        case c.Load(words=words, source=source):
            return [Sweep(words // pair, takes=_pattern([source], pair))]
        case c.Unload(words=words):
            return [Sweep(words // pair, sink=Place.WORDS)]
        case c.SequentialLoad(words=words, source=source):
            return [Sweep(words, takes=_pattern([source], 1))]
        case c.SetModulus(words=words):
            return [Sweep(words, takes=_pattern([Place.WORDS], 1))]
        case c.SequentialUnload(words=words):
            return [Sweep(words, sink=Place.WORDS, by_word=True)]
        case c.ScaleUnload(words=words):
            return [Sweep(words, sink=Place.DIGITS, by_word=True)]
        case c.ButterflyLoad(length=length, words=words, source=source):
            return [
                Sweep(length // pair, takes=_rows(np.arange(length // config.lanes), words, source, config))
            ]
        case c.TwelvePoint(length=length):
            return _passes(length, config, [True, False, False])
        case c.StageReconstruction(length=length, stage=stage):
            return _paper_stage(length, stage + 1, config)
        case c.InnerMultiplication(length=length):
            return _paper_stage(length, VectorLayout(length, config.lanes).depths - 1, config)
    raise NotImplementedError(f"the cycle model does not know {type(command).__name__}")


@lru_cache(maxsize=1024)
def effort_of(command: Command, config: ChipConfig) -> Effort:
    """An operation reads a pair unless that comes from the port, and a group of them writes one."""
    sweeps, words = sweeps_of(command, config), 0.0
    for sweep in sweeps:
        reads = 1 if sweep.takes is None else float(np.mean(sweep.takes == 0))
        writes = (sweep.sink == Place.CACHE) / sweep.gives_every
        words += sweep.operations * (reads + writes) * (1 if sweep.by_word else config.pair_words)
    passes = tuple(sweep.operations for sweep in sweeps)
    return Effort(passes, round(words), 0 if work_of(command) == "port" else sum(passes) * config.lanes)


def _transform(command: c.Transform, config: ChipConfig) -> list[Sweep]:
    layout = VectorLayout(command.length, config.lanes)
    stages = range(command.stage, command.stage + command.stages)[:: -1 if command.inverse else 1]
    sweeps = _passes(layout.extent, config, [stage < layout.triple for stage in stages])
    if command.source != Place.CACHE:
        takes = _rows(layout.row_order(stages[0]), command.words, command.source, config)
        sweeps[0] = replace(sweeps[0], takes=takes)
    sweeps[-1] = replace(sweeps[-1], sink=command.sink)
    return sweeps


def _paper_stage(length: int, depth: int, config: ChipConfig) -> list[Sweep]:
    crosses_tiles = VectorLayout(length, config.lanes).shuffles(depth) > 0
    return _passes(length, config, [False] * (config.lane_bits + 1 if crosses_tiles else 1))


def _passes(extent: int, config: ChipConfig, radix_3: list[bool]) -> list[Sweep]:
    """One radix-2 pass follows another with no fence if the vector is long enough to hide the latency."""
    operations = extent // config.pair_words
    short = extent < Latency(config).unfenced_words
    before = [True, *radix_3]
    return [Sweep(operations, short or this or last) for this, last in zip(radix_3, before, strict=False)]


def _pattern(places: list[Place], words: int) -> NDArray[np.int64] | None:
    slots = [transfer(words, place).slots for place in places]
    return np.array(slots, np.int64) if any(slots) else None


def _rows(order: NDArray[np.intp], words: int, source: Place, config: ChipConfig) -> NDArray[np.int64]:
    """Two rows an operation, of which only those among the first ``words`` words cross the port."""
    crosses = (order < words // config.lanes).astype(np.int64)
    return (crosses[::2] + crosses[1::2]) * transfer(config.lanes, source).slots
