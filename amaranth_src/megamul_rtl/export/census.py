"""How many bits each block of a design stores. That needs elaboration alone, which is quick beside export."""

from typing import NamedTuple

from amaranth.hdl import Fragment, Module, Shape
from amaranth.lib.memory import Memory

from .amaranth_internals import mark_used, register_bits, walk
from .block import Block
from .design import without_collector


class Stored(NamedTuple):
    """One instance of a block, without the blocks inside it."""

    path: str
    kind: str
    """Its ``module_name``."""
    bits: int
    """Of registers and writable memories."""
    gated: bool = False
    """Whether its clock comes through a gate."""


def take_census(top: Block) -> list[Stored]:
    """Parents come before their children, and the path of ``top`` is empty.

    A block of nothing but gates is left out. One that writes its own Verilog is listed with no bits.
    """
    with without_collector():
        return _Counting(top).count()


# By recipe, since chips share most of their blocks. A recipe is unique only while its block lives.
_counted: dict[str, tuple[Block, list[Stored]]] = {}


def _census_of(block: Block) -> list[Stored]:
    if block.recipe not in _counted:
        _counted[block.recipe] = block, _Counting(block).count()
    return _counted[block.recipe][1]


class _Counting:
    """The platform that one block is elaborated for."""

    def __init__(self, block: Block) -> None:
        self.current = block
        self._bits = 0

    def count(self) -> list[Stored]:
        block, inner = self.current, []
        mark_used(block)
        if block.verilog(block.module_name):
            return [Stored("", block.module_name, 0)]
        for path, fragment, maker in walk(Fragment.get(block, self)):
            if path and isinstance(maker, Block):
                place, gated = ".".join(path), maker.gated_clock is not None
                inner += [
                    Stored(f"{place}.{each.path}".rstrip("."), each.kind, each.bits, gated or each.gated)
                    for each in _census_of(maker)
                ]
            else:
                self._bits += register_bits(fragment)
        return [Stored("", block.module_name, self._bits), *inner] if self._bits or inner else []

    def instantiate(self, block: Block) -> Module:
        mark_used(block)
        return Module()

    def get_memory(self, memory: Memory) -> Module:
        """One that is never written becomes gates."""
        words = memory.depth * bool(memory.write_ports) + sum(p.domain != "comb" for p in memory.read_ports)
        self._bits += words * Shape.cast(memory.shape).width
        return Module()
