"""The three engines, which work side by side."""

from enum import Enum

from megamul_rtl.isa.encoding import Command
from megamul_rtl.isa.lines import commands as c


class Engine(Enum):
    """Each with the commands that it runs, one at a time."""

    INTAKE = (c.LoadLines,)
    PASSES = (c.TransformColumns, c.TransformLines)
    OUTLET = (c.UnloadLines, c.CarryLines, c.JoinLines)

    @classmethod
    def of(cls, command: Command) -> "Engine":
        return next(engine for engine in cls if isinstance(command, engine.value))
