"""The decoder, with the rules of the commands on lines."""

from collections.abc import Callable, Mapping
from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib.data import StructLayout

from megamul_rtl.front_end.decoder import CommandDecoder
from megamul_rtl.isa.lines.commands import FIELD_BITS
from megamul_rtl.isa.lines.geometry import Geometry
from megamul_rtl.isa.lines.legality import judge, open_after
from megamul_rtl.isa.registers import Error
from megamul_rtl.isa.rules import Term

COMMAND = StructLayout(FIELD_BITS)


class LineDecoder(CommandDecoder):
    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        self._open_number = Signal(2, name="open_number")
        super().__init__(FIELD_BITS, {})

    def judge(self, m: Module, command: Any, hold: Callable[[Term, int], Term]) -> Mapping[Error, Term]:
        return judge(command, self._open_number, self._geometry, hold)

    def accept(self, m: Module, command: Any) -> None:
        m.d.sync += self._open_number.eq(open_after(command, self._open_number, Mux))


def held(m: Module, command: Any, go: Any, *names: str) -> Any:
    """These fields of the command that last had ``go``, from the cycle after."""
    job = Signal(StructLayout({name: FIELD_BITS[name] for name in names}))
    with m.If(go):
        m.d.sync += [job[name].eq(command[name]) for name in names]
    return job
