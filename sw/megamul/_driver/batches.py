"""The commands that take one batch through the stages of its epoch, in the program's field.

A later epoch works modulo x^n − θ. Its stage j has the cyclic twiddles times θ^(1/2^(j+1)), which is one
command a stage. A chip that cannot scale twiddles gets the same words by a *twist*: row i of the batch is
multiplied by θ^(i/rows), a constant that the host streams in, and then the cyclic stages run.
"""

from fractions import Fraction

import numpy as np

from megamul._driver.epochs import Epoch
from megamul._driver.field import SOLINAS
from megamul._driver.program import Program, Vector, padded, place_of
from megamul_rtl.isa.commands import MultiplyAdd, Place, Transform
from megamul_rtl.isa.layout import VectorLayout, Words


def forward(program: Program, epoch: Epoch, batch: int, values: Vector, *, address: int | None) -> None:
    """Transform ``values`` and the zeros after them, and leave them at ``address``; if None, send them."""
    config, turn = program.config, _turn(epoch, batch)
    stride = VectorLayout(epoch.batch_words, config.lanes).stride
    if stride > 1:
        spread = np.zeros(len(values) * stride, values.dtype)
        spread[::stride] = values
        values = spread
    values = padded(values, config.pair_words)
    sink = Place.WORDS if address is None else Place.CACHE
    address = address or 0
    if turn and _must_twist(program):
        twist = MultiplyAdd(address=address, words=len(values), source=Place.WORDS, multiplier=Place.WORDS)
        program.add(twist, values, _twist_factors(epoch, turn))
        _stages(program, epoch, Fraction(0), None, address, sink, inverse=False)
    else:
        _stages(program, epoch, turn, values, address, sink, inverse=False)


def inverse(program: Program, epoch: Epoch, batch: int, values: Vector | None) -> None:
    """Undo ``forward``, but for a factor ``epoch.rows``, on ``values`` or else on the words at address 0.

    A first epoch leaves its result at address 0, to be scaled. Any other sends it.
    """
    turn = -_turn(epoch, batch)
    sink = Place.CACHE if epoch.blocks == 1 else Place.WORDS
    if turn and _must_twist(program):
        _stages(program, epoch, Fraction(0), values, 0, Place.CACHE, inverse=True)
        twist = MultiplyAdd(sink=sink, words=epoch.batch_words, multiplier=Place.WORDS)
        program.add(twist, _twist_factors(epoch, turn))
    else:
        _stages(program, epoch, turn, values, 0, sink, inverse=True)


def _turn(epoch: Epoch, batch: int) -> Fraction:
    """The part of the batch's turn that the chip's own twiddles lack."""
    return epoch.turn(batch) if epoch.blocks > 1 else Fraction(0)


def _must_twist(program: Program) -> bool:
    """A loaded prime's twiddles can always be scaled."""
    return not (program.config.twiddle_factor or program.field.loaded)


def _twist_factors(epoch: Epoch, turn: Fraction) -> Words:
    from megamul_sim.model.field import powers  # Numba is slow to import, and few programs need it

    return np.repeat(powers(SOLINAS.modulus, SOLINAS.turned(turn / epoch.rows), epoch.rows), epoch.width)


def _stages(
    program: Program,
    epoch: Epoch,
    turn: Fraction,
    values: Vector | None,
    address: int,
    sink: Place,
    *,
    inverse: bool,
) -> None:
    """The epoch's stages: the first fed with ``values``, if any, and the last ending in ``sink``."""
    steps = [(0, epoch.stages, 1)]
    if turn:
        deepest = program.field.turned(turn / epoch.rows)
        steps = [
            (j, 1, pow(deepest, epoch.rows >> j + 1, program.field.modulus)) for j in range(epoch.stages)
        ]
    if inverse:
        steps.reverse()
    operands = () if values is None else (values,)
    for step in steps:
        stage, stages, scalar = step
        command = Transform(
            address=address,
            length=epoch.batch_words,
            stage=stage,
            stages=stages,
            inverse=inverse,
            negacyclic=epoch.negacyclic and epoch.blocks == 1,
            scalar=scalar,
            prime=program.field.loaded,
            source=place_of(operands[0]) if operands else Place.CACHE,
            words=len(operands[0]) if operands else 0,
            sink=sink if step == steps[-1] else Place.CACHE,
        )
        program.add(command, *operands)
        operands = ()
