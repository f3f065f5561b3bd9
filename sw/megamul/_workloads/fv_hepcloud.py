"""One FV multiplication with relinearisation at the HEPCloud paper's parameters, and one addition."""

import operator

from megamul import Coprocessor
from megamul._workloads import Aside, Outcome, Published
from megamul._workloads._fv import Operands

PRESET = "fhe"
PARAMETERS = "hepcloud"

_SOURCE = (
    'Sinha Roy, Järvinen, Vliegen, Vercauteren, Verbauwhede, "HEPCloud: An FPGA-Based Multicore Processor '
    'for FV Somewhat Homomorphic Function Evaluation", Table 3'
)


def run(chip: Coprocessor) -> Outcome:
    operands = Operands(chip, PARAMETERS)
    (cost, multiplies), (addition, adds) = map(operands.apply, (operator.mul, operator.add))
    digits = len(operands.parameters._gadget.digits)
    return Outcome(
        work=f"one multiplication and relinearisation with {digits} digits ({operands.parameters})",
        correct=multiplies and adds,
        cost=cost,
        software={},
        published=[
            Published(
                name="HEPCloud without memory traffic",
                source=f"{_SOURCE}; 21 digits, 16 cores on a Virtex-6 at 100 MHz",
                cycles=335_978_912,
                seconds=3.36,
            ),
            Published(name="HEPCloud", source="the same, on its board with DDR3 memory", seconds=26.67),
        ],
        asides=[Aside(name="addition", cycles=addition.counters.cycles, published_cycles=83_968)],
    )
