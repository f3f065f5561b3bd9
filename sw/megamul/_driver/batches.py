"""The commands that take one batch through the stages of its epoch, in the program's field.

A later epoch works modulo x^n − θ. A chip whose twiddles cannot follow θ gets the same words by a *twist*:
row i of the batch is multiplied by θ^(i/rows), a constant that the host streams in, and then the cyclic
transform runs.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np

from megamul._driver.epochs import Epoch
from megamul._driver.program import Program, Vector, padded, place_of
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths import datapath_of
from megamul_rtl.datapaths.descriptor import WholeTransform
from megamul_rtl.isa.encoding import Command
from megamul_rtl.isa.field import SOLINAS, RootedField
from megamul_rtl.isa.layout import VectorLayout, Words
from megamul_rtl.isa.rows.commands import MultiplyAdd, Place, Transform


def forward(program: Program, epoch: Epoch, batch: int, values: Vector, *, address: int | None) -> None:
    """Transform ``values`` and the zeros after them, and leave them at ``address``; if None, send them."""
    config = program.config
    if (stride := _stride(epoch.batch_words, config.lanes)) > 1:
        spread = np.zeros(len(values) * stride, values.dtype)
        spread[::stride] = values
        values = spread
    values = padded(values, config.pair_words)
    plan = _forward_plan(
        config, program.field, epoch, batch // epoch.strips, place_of(values), len(values), address
    )
    first, *others = plan.commands
    program.add(first, values, *([] if plan.twist is None else [_twist_factors(epoch, plan.twist)]))
    for command in others:
        program.add(command)


def inverse(program: Program, epoch: Epoch, batch: int, values: Vector | None) -> None:
    """Undo ``forward``, but for a factor ``epoch.rows``, on ``values`` or else on the words at address 0.

    A first epoch leaves its result at address 0, to be scaled. Any other sends it.
    """
    words = 0 if values is None else len(values)
    plan = _inverse_plan(program.config, program.field, epoch, batch // epoch.strips, words)
    first, *others = plan.commands
    program.add(first, *([] if values is None else [values]))
    for command in others:
        if plan.twist is not None and command is others[-1]:
            program.add(command, _twist_factors(epoch, plan.twist))
        else:
            program.add(command)


class _Plan(NamedTuple):
    commands: Sequence[Command]
    twist: Fraction | None = None
    """If there is one, the first command of a forward transform does it, and the last of an inverse one."""


@lru_cache(maxsize=1 << 12)
def _forward_plan(
    config: ChipConfig,
    field: RootedField,
    epoch: Epoch,
    block: int,
    source: Place,
    words: int,
    address: int | None,
) -> _Plan:
    turn, sink = epoch.turn(block * epoch.strips), Place.WORDS if address is None else Place.CACHE
    whole = WholeTransform(address=address or 0, length=epoch.batch_words, points=epoch.rows, field=field)
    if datapath_of(config).can_turn(turn, field):
        return _Plan(_commands(config, replace(whole, turn=turn), source, words, sink))
    twist = MultiplyAdd(address=whole.address, words=words, source=Place.WORDS, multiplier=Place.WORDS)
    return _Plan([twist, *_commands(config, whole, Place.CACHE, 0, sink)], turn)


@lru_cache(maxsize=1 << 12)
def _inverse_plan(config: ChipConfig, field: RootedField, epoch: Epoch, block: int, words: int) -> _Plan:
    turn, sink = epoch.turn(block * epoch.strips), Place.CACHE if epoch.blocks == 1 else Place.WORDS
    source = Place.WORDS if words else Place.CACHE
    whole = WholeTransform(length=epoch.batch_words, points=epoch.rows, inverse=True, field=field)
    if datapath_of(config).can_turn(turn, field):
        return _Plan(_commands(config, replace(whole, turn=turn), source, words, sink))
    twist = MultiplyAdd(sink=sink, words=epoch.batch_words, multiplier=Place.WORDS)
    return _Plan([*_commands(config, whole, source, words, Place.CACHE), twist], -turn)


@lru_cache(maxsize=256)
def _stride(length: int, lanes: int) -> int:
    return VectorLayout(length, lanes).stride


def _twist_factors(epoch: Epoch, turn: Fraction) -> Words:
    from megamul_sim.model.field import powers  # Numba is slow to import, and few programs need it

    return np.repeat(powers(SOLINAS.modulus, SOLINAS.turned(turn / epoch.rows), epoch.rows), epoch.width)


def _commands(
    config: ChipConfig, whole: WholeTransform, source: Place, words: int, sink: Place
) -> list[Transform]:
    """Transfers ride on the first pass and on the last."""
    commands = cast(list[Transform], datapath_of(config).transform(whole))
    commands[0] = replace(commands[0], source=source, words=words)
    commands[-1] = replace(commands[-1], sink=sink)
    return commands
