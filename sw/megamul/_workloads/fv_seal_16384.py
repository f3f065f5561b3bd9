"""One FV multiplication with relinearisation at SEAL's default parameters for n = 16,384, beside SEAL."""

import operator
from collections.abc import Callable
from functools import partial

from megamul import Coprocessor
from megamul._workloads import Aside, Outcome
from megamul._workloads._fv import Operands
from megamul._workloads._seal import SealEvaluator, has_seal

PRESET = "fhe"
PARAMETERS = "seal-16384"


def run(chip: Coprocessor) -> Outcome:
    operands = Operands(chip, PARAMETERS)
    (cost, multiplies), (addition, adds) = map(operands.apply, (operator.mul, operator.add))
    return Outcome(
        work=f"one multiplication and relinearisation ({operands.parameters})",
        correct=multiplies and adds,
        cost=cost,
        software={"SEAL": _with_seal(operands)} if has_seal() else {},
        asides=[Aside(name="addition", cycles=addition.counters.cycles)],
    )


def _with_seal(operands: Operands) -> Callable[[], object]:
    """The same parameters and messages under SEAL's own keys."""
    seal = SealEvaluator(operands.parameters)
    multiply = partial(operator.mul, *map(seal.encrypt, operands.messages))
    multiply()  # its memory pool fills on the first call
    return multiply
