"""Checks by tools outside LibreLane. Each follows the runner's steps as one more, and adds its metrics."""

from megamul_pdk.tools import magic_problem

from ..block import PhysicalBlock
from ..synthesis import Synthesis, blackboxes
from . import against_rtl, equivalence, transistors
from .foundry import decks, inside_macros
from .step import Check


def checks_of(block: PhysicalBlock, synthesis: Synthesis, *, foundry: bool, threads: int) -> list[Check]:
    checks = [equivalence.check(block.rtl.top, synthesis.netlist, blackboxes(block))]
    if foundry:
        checks.append(against_rtl.check(block.rtl, synthesis.netlist, blackboxes(block)))
        only_cells = not block.macros and not block.tile
        if only_cells and len(synthesis.instances) <= transistors.MOST_CELLS and not magic_problem():
            checks.append(transistors.check(block.rtl.top))
        checks += [inside_macros(block.macros, threads), decks(block.rtl.top, threads)]
    return checks
