"""A Liberty model of a macro. OpenRAM's own claims a period under 2 ns and a slew limit that none meets."""

from .macro import Macro
from .rendering import render
from .timing import Timing

# Times are in ns and capacitances in pF.
_INPUT_CAPACITANCE = 0.00689  # OpenRAM's figure for its flip-flop
MAX_LOAD = 0.05  # the largest that was simulated; the delays hold for any load up to it
MAX_CLOCK_TRANSITION = 0.5  # likewise
_MAX_INPUT_TRANSITION = 0.75  # assumed


def liberty(macro: Macro, area_um2: float, corner: str, timing: Timing, simulated: Macro) -> str:
    """``simulated`` is the macro whose layout gave ``timing``."""
    return render(
        "macro.lib",
        macro=macro,
        ports=macro.ports,
        area_um2=area_um2,
        corner=corner,
        timing=timing,
        input_capacitance=_INPUT_CAPACITANCE,
        max_load=MAX_LOAD,
        max_clock_transition=MAX_CLOCK_TRANSITION,
        max_input_transition=_MAX_INPUT_TRANSITION,
        simulated=simulated,
    )
