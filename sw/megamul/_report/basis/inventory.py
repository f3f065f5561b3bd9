"""What a chip is made of: its macros, and its logic cut into parts, each with the bits that it stores.

A part is all the modules of one kind in one block of the report, such as ``lanes: multiplier``. Its area is
its bits times a figure that Yosys gave for other chips; see ``calibration``.
"""

import dataclasses
import functools
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from megamul_pdk import cache
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths import datapath_of
from megamul_rtl.export import source_digest
from megamul_rtl.export.census import take_census
from megamul_rtl.export.hierarchy import TOP
from megamul_sram import sub_cache
from megamul_sram.plan import WORD_BITS, Plan, plan_sub_cache

BLOCKS = ("cache", "lanes", "routing", "control", "port")

_PORT = ("intake", "outlet")


class Inventory(BaseModel, frozen=True):
    bits: dict[str, int]
    """By part."""
    gated: dict[str, int]
    """Those of them whose clock stops while they are idle."""

    def gated_share(self, block: str) -> float:
        gated, bits = (
            sum(n for part, n in of.items() if block_of(part) == block) for of in (self.gated, self.bits)
        )
        return gated / bits if bits else 0.0


class Located(NamedTuple):
    """One instance in the chip."""

    path: str
    part: str
    bits: int
    gated: bool


def macros_of(config: ChipConfig) -> tuple[Plan, int]:
    """What each sub-cache is made of, and the macros of the whole chip."""
    memories = datapath_of(config).memories
    if config.has_latches or config.scan:
        raise ValueError(
            "the cost model knows neither latches nor scan chains: megamul caravel measures them"
        )
    plan = plan_sub_cache(memories.words, cycles_per_access=memories.cycles_per_access)
    return plan, plan.count * memories.per_tile * config.lanes


def block_of(part: str) -> str:
    return part.partition(":")[0]


@functools.cache
def inventory_of(config: ChipConfig) -> Inventory:
    """Elaborating a chip takes about a second, so it is done once for each state of the sources."""

    def count(folder: Path) -> None:
        bits, gated = Counter[str](), Counter[str]()
        for instance in locate_parts(config):
            bits[instance.part] += instance.bits
            gated[instance.part] += instance.bits * instance.gated
        (folder / "inventory.json").write_text(Inventory(bits=+bits, gated=+gated).model_dump_json())

    key = cache.digest(source_digest(), Path(__file__), macros_of(config)[0].deep, dataclasses.asdict(config))
    return Inventory.model_validate_json(
        (cache.entry("inventories", key, count) / "inventory.json").read_text()
    )


def locate_parts(config: ChipConfig) -> Iterator[Located]:
    """What the descriptor names no block for is the links, or if it is the top's own, control."""
    datapath, (plan, _) = datapath_of(config), macros_of(config)
    census = take_census(datapath.chip())
    named = {constituent.path: name for name, constituent in datapath.blocks().items()}
    kinds = {each.kind: named[each.path] for each in census if each.path in named}

    owner, block, memory = "", "routing", None
    for path, kind, bits, gated in census:
        if not path.startswith(owner):
            owner, block = "", "routing"
        if not owner and (name := kinds.get(kind)):
            owner, block = f"{path}.", "lanes" if name == "tile" else "port" if name in _PORT else "control"
        if memory and path.startswith(memory):
            continue
        if f"{TOP}_{kind}" in (sub_cache.MODULE, sub_cache.DEEP_MODULE):
            # The flow puts macros in its place, and if they are stacked, gates on each one's word.
            memory = f"{path}."
            yield Located(path, f"cache: {kind}", WORD_BITS * plan.deep if plan.deep > 1 else 0, gated)
        elif bits or not path:
            yield Located(path, f"{block if path else 'control'}: {kind}", bits, gated)
