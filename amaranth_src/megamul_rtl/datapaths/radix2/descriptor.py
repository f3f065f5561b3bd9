"""What the radix-2 datapath offers the rest of megamul."""

from fractions import Fraction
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
from megamul_rtl.isa.encoding import Command
from megamul_rtl.isa.field import RootedField
from megamul_rtl.isa.layout import VectorLayout
from megamul_rtl.isa.rows.command_set import ROW_COMMANDS
from megamul_rtl.isa.rows.commands import Transform

_NEGACYCLIC = Fraction(1, 2)


class Radix2(Datapath):
    commands = ROW_COMMANDS

    def transform(self, whole: WholeTransform) -> list[Command]:
        """Stage j has the cyclic twiddles times θ^(1/2^(j+1)), and a command scales all its stages alike."""
        stages = VectorLayout(whole.points, lanes=1).stages
        command = partial(
            Transform,
            address=whole.address,
            length=whole.length,
            inverse=whole.inverse,
            prime=whole.field.loaded,
        )
        if whole.turn in (0, _NEGACYCLIC):
            return [command(stages=stages, negacyclic=bool(whole.turn))]
        deepest = whole.field.turned((-1 if whole.inverse else 1) * whole.turn / whole.points)
        scalars = [pow(deepest, whole.points >> j + 1, whole.field.modulus) for j in range(stages)]
        forward: list[Command] = [
            command(stage=j, stages=1, scalar=scalar) for j, scalar in enumerate(scalars)
        ]
        return forward[::-1] if whole.inverse else forward

    def can_turn(self, turn: Fraction, field: RootedField) -> bool:
        """A loaded prime's twiddles can always be scaled."""
        return turn in (0, _NEGACYCLIC) or self.config.twiddle_factor or field.loaded

    def cycle_count(self) -> CycleCount:
        from megamul_rtl.datapaths.radix2.timing import Timeline

        return Timeline(self.config)

    def effort(self, command: Command) -> Effort:
        from megamul_rtl.datapaths.radix2.sweeps import effort_of

        return effort_of(command, self.config)

    @property
    def longest_silence(self) -> int:
        """Three of the longest commands."""
        config = self.config
        longest_pass = config.sub_cache_words + 100 + 20 * config.link_stages
        return 3 * (config.max_log_length + 2) * longest_pass + config.cache_words

    @property
    def memories(self) -> Memories:
        return Memories(2, self.config.sub_cache_words)

    def chip(self) -> Any:
        from megamul_rtl.datapaths.radix2.chip import Radix2Chip

        return Radix2Chip(self.config)

    def blocks(self) -> dict[str, Constituent]:
        from megamul_rtl.datapaths.radix2.control.central import CentralControl
        from megamul_rtl.datapaths.radix2.hub.intake import Intake
        from megamul_rtl.datapaths.radix2.hub.outlet import Outlet
        from megamul_rtl.datapaths.radix2.tile.tile import Tile
        from megamul_rtl.front_end.register_file import RegisterFile

        hub = {"control": CentralControl, "intake": Intake, "outlet": Outlet, "register_file": RegisterFile}
        return {
            "tile": Constituent("routing.tile_0", self.config.lanes, partial(Tile, self.config)),
            **{name: Constituent(name, 1, partial(kind, self.config)) for name, kind in hub.items()},
        }


DESCRIPTOR = Radix2
