"""The commands that take one batch through the stages of its epoch, in the program's field.

A later epoch works modulo x^n − θ. A chip whose twiddles cannot follow θ gets the same words by a *twist*:
row i of the batch is multiplied by θ^(i/rows), a constant that the host streams in, and then the cyclic
transform runs.
"""

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import cast

import numpy as np

from megamul._driver.epochs import Epoch
from megamul._driver.program import Program, Vector, padded, place_of
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths import datapath_of
from megamul_rtl.datapaths.descriptor import WholeTransform
from megamul_rtl.isa.commands import MultiplyAdd, Place, Transform
from megamul_rtl.isa.field import SOLINAS
from megamul_rtl.isa.layout import VectorLayout, Words


def forward(program: Program, epoch: Epoch, batch: int, values: Vector, *, address: int | None) -> None:
    """Transform ``values`` and the zeros after them, and leave them at ``address``; if None, send them."""
    config, turn = program.config, epoch.turn(batch)
    stride = VectorLayout(epoch.batch_words, config.lanes).stride
    if stride > 1:
        spread = np.zeros(len(values) * stride, values.dtype)
        spread[::stride] = values
        values = spread
    values = padded(values, config.pair_words)
    sink = Place.WORDS if address is None else Place.CACHE
    address = address or 0
    if not datapath_of(program.config).can_turn(turn, program.field):
        twist = MultiplyAdd(address=address, words=len(values), source=Place.WORDS, multiplier=Place.WORDS)
        program.add(twist, values, _twist_factors(epoch, turn))
        _transform(program, epoch, Fraction(0), None, address, sink, inverse=False)
    else:
        _transform(program, epoch, turn, values, address, sink, inverse=False)


def inverse(program: Program, epoch: Epoch, batch: int, values: Vector | None) -> None:
    """Undo ``forward``, but for a factor ``epoch.rows``, on ``values`` or else on the words at address 0.

    A first epoch leaves its result at address 0, to be scaled. Any other sends it.
    """
    turn = epoch.turn(batch)
    sink = Place.CACHE if epoch.blocks == 1 else Place.WORDS
    if not datapath_of(program.config).can_turn(turn, program.field):
        _transform(program, epoch, Fraction(0), values, 0, Place.CACHE, inverse=True)
        twist = MultiplyAdd(sink=sink, words=epoch.batch_words, multiplier=Place.WORDS)
        program.add(twist, _twist_factors(epoch, -turn))
    else:
        _transform(program, epoch, turn, values, 0, sink, inverse=True)


def _twist_factors(epoch: Epoch, turn: Fraction) -> Words:
    from megamul_sim.model.field import powers  # Numba is slow to import, and few programs need it

    return np.repeat(powers(SOLINAS.modulus, SOLINAS.turned(turn / epoch.rows), epoch.rows), epoch.width)


def _transform(
    program: Program,
    epoch: Epoch,
    turn: Fraction,
    values: Vector | None,
    address: int,
    sink: Place,
    *,
    inverse: bool,
) -> None:
    """The epoch's transform: fed with ``values``, if any, and ending in ``sink``."""
    whole = WholeTransform(
        address=address,
        length=epoch.batch_words,
        points=epoch.rows,
        turn=turn,
        inverse=inverse,
        field=program.field,
    )
    operands = () if values is None else (values,)
    source, words = (Place.CACHE, 0) if values is None else (place_of(values), len(values))
    first, *others = _commands(program.config, whole, source, words, sink)
    program.add(first, *operands)
    for command in others:
        program.add(command)


@lru_cache(maxsize=1 << 12)
def _commands(
    config: ChipConfig, whole: WholeTransform, source: Place, words: int, sink: Place
) -> list[Transform]:
    """Transfers ride on the first pass and on the last."""
    commands = cast(list[Transform], datapath_of(config).transform(whole))
    commands[0] = replace(commands[0], source=source, words=words)
    commands[-1] = replace(commands[-1], sink=sink)
    return commands
