"""What the high-radix datapath offers the rest of megamul."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from megamul_rtl.datapaths.descriptor import (
    Constituent,
    CycleCount,
    Datapath,
    Effort,
    Memories,
    WholeTransform,
)
from megamul_rtl.datapaths.high_radix.orders import BANKS
from megamul_rtl.datapaths.high_radix.schedule import arrange
from megamul_rtl.datapaths.high_radix.timing import Overlap, job_of
from megamul_rtl.isa.encoding import Command
from megamul_rtl.isa.lines import commands as c
from megamul_rtl.isa.lines.command_set import LINE_COMMANDS
from megamul_rtl.isa.lines.geometry import REGIONS, geometry_of


class HighRadix(Datapath):
    commands = LINE_COMMANDS

    def transform(self, whole: WholeTransform) -> list[Command]:
        """A pass over the columns, which is all if there is a point for each line, and one over the lines."""
        triple = whole.length % 3 == 0
        words = geometry_of(self.config).line_words(triple)
        lines = whole.length // words
        shape = {"triple": triple, "line": whole.address, "lines": lines, "depth": lines.bit_length() - 1}
        shared: dict[str, Any] = {**shape, "inverse": whole.inverse}

        def exponent(root_of: int) -> int:
            """Of this root of θ."""
            return int(whole.turn * c.ORDER / root_of)

        columns = partial(c.TransformColumns, weight=exponent(lines), **shared)
        if whole.points == lines:
            return [columns()]
        forward: list[Command] = [
            columns(twisted=True, twist=exponent(whole.length // self.config.lanes)),
            c.TransformLines(twist=exponent(whole.length), **shared),
        ]
        return forward[::-1] if whole.inverse else forward

    def arrange(self, commands: Sequence[Command]) -> list[Command]:
        return arrange(commands, self.config)

    def cycle_count(self) -> CycleCount:
        return Overlap(self.config)

    def effort(self, command: Command) -> Effort:
        """A pass has two pairs of multipliers, or going forward over lines one, and one for its twiddles."""
        assert isinstance(command, c.LineCommand)
        _, _, cycles, counts = job_of(command, self.config)
        read = command.lines * geometry_of(self.config).line_words(command.triple)
        if not counts.transform_cycles:
            regions = 2 if isinstance(command, c.JoinLines) else 1
            return Effort((counts.beats_in + counts.beats_out,), regions * read, 0, cycles)
        tile_cycles, multipliers = counts.transform_cycles * self.config.lanes, 5
        if isinstance(command, c.TransformLines):
            read *= 2 if command.paired and command.other_line != command.line else 1
            multipliers = 5 if command.inverse else 3
        return Effort((counts.transform_cycles,), read + 2 * tile_cycles, multipliers * tile_cycles, cycles)

    @property
    def longest_silence(self) -> int:
        """Three of the longest passes."""
        return 3 * (self.config.cache_words // (2 * REGIONS * self.config.lanes) + 300)

    @property
    def memories(self) -> Memories:
        per_tile = REGIONS * BANKS
        return Memories(
            per_tile, self.config.cache_words // (per_tile * self.config.lanes), cycles_per_access=2
        )

    def chip(self) -> Any:
        from megamul_rtl.datapaths.high_radix.chip import HighRadixChip

        return HighRadixChip(self.config)

    def blocks(self) -> dict[str, Constituent]:
        from megamul_rtl.datapaths.high_radix.control.central import Dispatcher
        from megamul_rtl.datapaths.high_radix.hub.intake import LineIntake
        from megamul_rtl.datapaths.high_radix.hub.outlet import LineOutlet
        from megamul_rtl.datapaths.high_radix.tile.tile import HighRadixTile
        from megamul_rtl.front_end.register_file import RegisterFile

        hub = {
            "control": Dispatcher,
            "intake": LineIntake,
            "outlet": LineOutlet,
            "register_file": RegisterFile,
        }
        return {
            "tile": Constituent("routing.tile_0", self.config.lanes, partial(HighRadixTile, self.config)),
            **{name: Constituent(name, 1, partial(kind, self.config)) for name, kind in hub.items()},
        }


DESCRIPTOR = HighRadix
