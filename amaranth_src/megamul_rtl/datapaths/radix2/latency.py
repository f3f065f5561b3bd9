"""Every pipeline depth and buffer size that depends on more than one block, as formulas."""

from dataclasses import dataclass

from megamul_rtl.arithmetic.lane import Lane
from megamul_rtl.arithmetic.multiplier import Multiplier
from megamul_rtl.arithmetic.prime_lane import ConstantMultiplier, PrimeLane, PrimeMultiplier
from megamul_rtl.arithmetic.radix3 import Radix3
from megamul_rtl.arithmetic.shifter import Shifter
from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.rows.constants import constant_layout, split_exponent

MAX_TABLE_BITS = 7
"""A coefficient table has at most 128 words."""


@dataclass(frozen=True)
class Latency:
    """In cycles. A tile's count from the one in which an operation is on its pins."""

    config: ChipConfig

    # In a tile.

    port_words = 2
    """When an operation's words from the port are on the tile's pins."""

    operands = 5
    """When the lane has its operands: input register, sub-cache, its register, fetch, gather."""

    @property
    def solinas_rotation(self) -> int:
        return int(1 + (2 if self.config.lanes > 1 else 0) + Shifter.latency)

    @property
    def prime_rotation(self) -> int:
        return int(1 + (1 + ConstantMultiplier.latency if self.config.lanes > 1 else 0))

    @property
    def rotation(self) -> int:
        """From the broadcast twiddle on the tile's pins to the tile's own."""
        return max(self.solinas_rotation, self.prime_rotation * self.config.any_modulus)

    @property
    def twiddle_lead(self) -> int:
        """How long before an operation its twiddle is on the tile's pins."""
        return self.rotation - (self.operands - 1)

    @property
    def result(self) -> int:
        """When the lane's pair is on the tile's pins."""
        return int(self.operands + (PrimeLane if self.config.any_modulus else Lane).latency + 2)

    @property
    def radix_3_result(self) -> int:
        """When the first of the radix-3 unit's three pairs is."""
        return int(self.operands + Radix3.latency + 2)

    @property
    def link(self) -> int:
        """From one tile's result to a register in another."""
        return self.config.link_stages + 1 if self.config.lanes > 1 else 0

    @property
    def fence(self) -> int:
        """The least distance from an operation to one that reads what it wrote."""
        return self.result + self.link + 1

    @property
    def unfenced_words(self) -> int:
        """From this length on, radix-2 passes need no fence: each reads only what is half a pass old."""
        return 2 * self.fence * self.config.pair_words

    # In central control.

    @property
    def table_bits(self) -> list[int]:
        """The exponent bits that each coefficient table takes, from the lowest. Shifts do the rest.

        The tables' root has order 192 * 2^sum, enough for the longest negacyclic transform.
        """
        return split_exponent(self.config.max_log_length + 1 - 6, MAX_TABLE_BITS)

    @property
    def shared_multipliers(self) -> int:
        """Multipliers in series that make a twiddle."""
        return len(self.table_bits) - 1 + self.config.twiddle_factor

    exponent = 3
    """From the sequencer to a twiddle's exponent."""

    @property
    def solinas_twiddle(self) -> int:
        return int(self.exponent + self.shared_multipliers * (1 + Multiplier.latency))

    @property
    def prime_twiddle(self) -> int:
        return int(self.exponent + len(constant_layout(self.config).tables) * (1 + PrimeMultiplier.latency))

    @property
    def twiddle(self) -> int:
        """From the sequencer to the twiddle. Each multiplier has a register before it."""
        return max(self.solinas_twiddle, self.prime_twiddle * self.config.any_modulus)

    @property
    def queue_depth(self) -> int:
        """Operations between sequencer and issue, enough to issue one in every cycle."""
        return self.twiddle + 3

    @property
    def broadcast(self) -> int:
        """From an operation's issue to the tiles' pins."""
        return 1 + self.twiddle_lead + self.config.link_stages

    @property
    def last_write(self) -> int:
        """From an operation's issue to its write."""
        return self.broadcast + self.fence

    # At the hub. A slot is 32 bits.

    @property
    def intake_read(self) -> int:
        """From an operation's issue to the read of its words from the intake."""
        return self.twiddle_lead + self.port_words - 1

    @property
    def intake_line_slots(self) -> int:
        """The intake is read a line at a time: a pair of words, or a beat if that is wider."""
        return max(self.config.beat_slots, 2 * self.config.pair_words)

    @property
    def intake_beats(self) -> int:
        """The intake's depth: enough for a beat in every cycle, and a power of two."""
        line_beats = self.intake_line_slots // self.config.beat_slots
        return 1 << (max(2 * line_beats, line_beats + self.intake_read + 3) - 1).bit_length()

    @property
    def results_at_hub(self) -> int:
        """From an operation's issue to its results at the hub."""
        return self.broadcast + self.result + self.config.link_stages

    carry = 5
    """Through the carry unit."""

    def chunk_slots(self, *, digits: bool) -> int:
        """Slots that the outlet makes in a cycle. The lanes scale a row a cycle, so digits need no more."""
        return min(self.config.beat_slots, self.config.lanes * (1 if digits else 4))

    def pair_chunks(self, *, digits: bool) -> int:
        """Cycles that the outlet spends on a pair."""
        return self.config.pair_words * (1 if digits else 2) // self.chunk_slots(digits=digits)

    outlet_slack = 4
    """Beats that the output queue may hold while operations with output still issue."""

    @property
    def outlet_beats(self) -> int:
        """The output queue's depth: its slack, and a beat for each cycle of work that cannot be stopped."""
        longest_pair = max(self.pair_chunks(digits=False), self.pair_chunks(digits=True))
        return self.outlet_slack + self.results_at_hub + longest_pair + self.carry + 4
