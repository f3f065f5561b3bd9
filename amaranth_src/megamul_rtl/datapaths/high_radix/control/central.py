"""Hands each command to its engine, and joins what the engines ask of the tiles."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import stream
from amaranth.lib.data import ArrayLayout, StructLayout
from amaranth.lib.wiring import In, Out, Signature, connect, flipped

from megamul_rtl.arithmetic.pipeline import delay, wire
from megamul_rtl.assertion import never
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.high_radix.control.decoder import COMMAND, LineDecoder
from megamul_rtl.datapaths.high_radix.control.passes import PassEngine
from megamul_rtl.datapaths.high_radix.engines import Engine
from megamul_rtl.datapaths.high_radix.latency import PassTiming
from megamul_rtl.datapaths.high_radix.operation import accesses_layout, factors_layout, operation_layout
from megamul_rtl.export import Block
from megamul_rtl.front_end.decoder import is_a
from megamul_rtl.isa.lines.geometry import REGIONS, Geometry, geometry_of
from megamul_rtl.isa.lines.legality import Span, spans
from megamul_rtl.isa.registers import Error


def transfer_signature(geometry: Geometry) -> Signature:
    """Between control and the intake or the outlet, which is ``active`` from the cycle after ``go``."""
    return Signature(
        {
            "command": Out(COMMAND),
            "go": Out(1),
            "active": In(1),
            "accesses": In(accesses_layout(geometry)),
            "region": In(1),
            "digits": In(1),
        }
    )


class Dispatcher(Block):
    """Three engines work side by side: the intake, the pass engine and the outlet.

    A command waits in the decoder until its engine is free and it clashes with neither of the others'
    commands. It can start two cycles after the last of those has ended.
    """

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        self._geometry = geometry = geometry_of(config)
        super().__init__(
            {
                "beats": In(stream.Signature(32)),
                "load": Out(transfer_signature(geometry)),
                "unload": Out(transfer_signature(geometry)),
                "operation": Out(operation_layout(geometry)),
                "factors": Out(factors_layout(geometry)),
                "accepted": Out(1),
                "transforming": Out(1),
                "only_moving": Out(1),
                "busy": Out(1),
                "error": Out(Error),
                "resume": In(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.decoder = decoder = LineDecoder(self._geometry)
        m.submodules.passes = passes = PassEngine(self.config)
        connect(m, flipped(self.beats), decoder.beats)
        engines = {Engine.INTAKE: self.load, Engine.PASSES: passes, Engine.OUTLET: self.unload}
        footprints = self._dispatch(m, decoder, engines)
        self._check_reads(
            m, engines, footprints, {Engine.PASSES: passes.reads, Engine.OUTLET: self.unload.accesses}
        )

        # Windows count from a run's first beat, so that its cycles do not depend on when it began.
        odd_cycle = Signal()
        m.d.sync += odd_cycle.eq(self.busy & ~odd_cycle)
        operation = self.operation
        m.d.sync += [
            operation.tick.eq(~odd_cycle),
            operation.reads.eq(passes.reads.as_value() | self.unload.accesses.as_value()),
            operation.writes.eq(passes.writes.as_value() | self.load.accesses.as_value()),
            operation.mode.eq(passes.mode),
            operation.loading.eq(self.load.active << self.load.region),
            operation.digits.eq(self.load.digits),
            operation.unloading.eq(self.unload.active),
            operation.unloaded_region.eq(self.unload.region),
        ]

        settling = Signal(range(PassTiming(self.config).settling + 1))
        writing = passes.active | self.load.active
        m.d.sync += settling.eq(Mux(writing, PassTiming(self.config).settling, settling - settling.any()))
        m.d.comb += [
            passes.odd_cycle.eq(odd_cycle),
            decoder.resume.eq(self.resume),
            self.factors.eq(delay(m, passes.factors, 1, name="factors")),
            self.accepted.eq(decoder.start),
            self.transforming.eq(passes.reading),
            self.only_moving.eq((self.load.active | self.unload.active) & ~passes.active),
            self.busy.eq(decoder.busy | writing | settling.any() | self.unload.active),
            self.error.eq(decoder.error),
        ]
        return m

    def _dispatch(
        self, m: Module, decoder: LineDecoder, engines: dict[Engine, Any]
    ) -> dict[Engine, list[Span]]:
        """Returns the lines that each engine's last command touches."""
        depth, command = self._geometry.depth, decoder.command
        layout = ArrayLayout(
            StructLayout({"reads": 1, "writes": 1, "start": depth, "stop": depth + 1}), REGIONS
        )

        def as_spans(footprint: Any) -> list[Span]:
            return [Span(*(region[name] for name in Span._fields)) for region in footprint]

        wanted = Signal(layout, reset_less=True)
        for registers, values in zip(as_spans(wanted), spans(command, self._geometry, Mux), strict=True):
            m.d.sync += [register.eq(value) for register, value in zip(registers, values, strict=True)]

        waiting, blocked = Signal(), Signal(len(engines), reset_less=True)
        go = wire(m, waiting & ~blocked.any(), "go")
        m.d.sync += waiting.eq(decoder.start | waiting & ~go)
        m.d.comb += decoder.done.eq(go)
        footprints = {}
        for number, (kind, engine) in enumerate(engines.items()):
            footprint = Signal(layout, name=f"{kind.name.lower()}_footprint", reset_less=True)
            footprints[kind] = as_spans(footprint)
            own = delay(m, is_a(command, *kind.value), 1, name="own")
            clash = Cat(
                a.clashes_with(b) for a, b in zip(as_spans(wanted), footprints[kind], strict=True)
            ).any()
            m.d.sync += blocked[number].eq(engine.active & (own | clash))
            m.d.comb += [engine.command.eq(command), engine.go.eq(go & own)]
            with m.If(engine.go):
                m.d.sync += footprint.eq(wanted)
        return footprints

    def _check_reads(
        self,
        m: Module,
        engines: dict[Engine, Any],
        footprints: dict[Engine, list[Span]],
        reads: dict[Engine, Any],
    ) -> None:
        """From the addresses that go to the tiles, and not from the commands."""
        in_flight = []
        for reader, accesses in reads.items():
            for writer in (each for each in (Engine.INTAKE, Engine.PASSES) if each != reader):
                for places, span in zip(accesses, footprints[writer], strict=True):
                    for place in places:
                        line = place.address[: self._geometry.depth]
                        inside = span.writes & (span.start <= line) & (line < span.stop)
                        in_flight.append(place.enable & engines[writer].active & inside)
        never(m, Cat(in_flight).any(), "a word is read while another command is writing its line")
