"""March C− on a tile's two sub-caches, with an access in every cycle."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib.data import StructLayout
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import delay, look_up, wire
from megamul_rtl.datapaths.radix2.operation import PAIR
from megamul_rtl.export import Block

# ⇑(w0) ⇑(r0, w1) ⇑(r1, w0) ⇓(r0, w1) ⇓(r1, w0) ⇑(r0). An odd element writes 1 and reads 0.
_READS, _WRITES, _FALLS = (0, 1, 1, 1, 1, 1), (1, 1, 1, 1, 1, 0), (0, 0, 0, 1, 1, 0)
_BACKGROUNDS = 7  # all zero, and each bit of the column's number: any two columns differ in one of them
_JUDGED = 3  # cycles from choosing a read to comparing its word


def report_layout(depth: int) -> StructLayout:
    """Two pulses. ``failed`` comes with the lower ``row`` that was read wrong, and ``finished`` after all."""
    return StructLayout({"finished": 1, "failed": 1, "row": range(2 * depth)})


class March(Block):
    """``start`` runs the march once for each background, which is what it takes for 0.

    A write is given a cycle ahead, for the tile's registers. ``stored`` follows ``read`` by two cycles.
    """

    def __init__(self, depth: int) -> None:
        self._depth = depth
        super().__init__(
            {
                "start": In(1),
                "read": Out(1),
                "read_address": Out(range(depth)),
                "stored": In(PAIR),
                "write": Out(1),
                "write_address": Out(range(depth)),
                "write_data": Out(64),
                "report": Out(report_layout(depth)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        background, element = Signal(range(_BACKGROUNDS)), Signal(range(len(_READS)))
        step, has_read, rest = Signal(range(self._depth)), Signal(), Signal(range(_JUDGED + 1))
        reads, writes = look_up(m, element, _READS, "reads"), look_up(m, element, _WRITES, "writes")
        address = Mux(look_up(m, element, _FALLS, "falls"), self._depth - 1 - step, step)[: len(step)]
        reading, finishing = Signal(), Signal()

        with m.FSM():
            with m.State("IDLE"), m.If(self.start):
                m.next = "MARCH"

            with m.State("MARCH"):
                m.d.comb += [reading.eq(reads & ~has_read), self.write.eq(~reading)]
                m.d.sync += has_read.eq(reading & writes)
                with m.If(~(reading & writes)):
                    m.d.sync += step.eq(step + 1)
                    with m.If(step == self._depth - 1):
                        m.d.sync += [step.eq(0), element.eq(element + 1)]
                        with m.If(element == len(_READS) - 1):
                            m.d.sync += element.eq(0)
                            m.next = "REST"

            with m.State("REST"):  # until the last word has been compared with this background
                m.d.sync += rest.eq(rest + 1)
                with m.If(rest == _JUDGED):
                    m.d.comb += finishing.eq(background == _BACKGROUNDS - 1)
                    m.d.sync += [rest.eq(0), background.eq(Mux(finishing, 0, background + 1))]
                    with m.If(finishing):
                        m.next = "IDLE"
                    with m.Else():
                        m.next = "MARCH"

        stripes = wire(m, Cat(background == bit + 1 for bit in range(6)), "stripes")
        zero = wire(m, Cat((stripes & Const(column, 6)).any() for column in range(64)), "zero")
        m.d.comb += [
            self.write_address.eq(address),
            self.write_data.eq(zero ^ element[0].replicate(64)),
            self.read.eq(delay(m, reading, 1, name="read", reset=True)),
            self.read_address.eq(delay(m, self.write_address, 1, name="read_address")),
        ]

        judging = delay(m, self.read, _JUDGED - 1, name="judging", reset=True)
        expected = wire(m, zero ^ delay(m, ~element[0], _JUDGED, name="one").replicate(64), "expected")
        wrong = wire(m, Cat(judging & (word != expected) for word in self.stored), "wrong")
        judged = delay(m, self.read_address, _JUDGED - 1, name="judged")
        even_row_is_right = ~Mux(judged.xor(), wrong[1], wrong[0])
        m.d.sync += [
            self.report.finished.eq(finishing),
            self.report.failed.eq(wrong.any()),
            self.report.row.eq(Cat(even_row_is_right, judged)),
        ]
        return m
