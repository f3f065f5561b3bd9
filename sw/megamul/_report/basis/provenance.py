"""What a stored measurement was made on, and whether that is still so."""

import dataclasses
import functools
import importlib
from collections.abc import Mapping
from pathlib import Path

from megamul._chip.configuration import resolve
from megamul_flow import block
from megamul_pdk import cache
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths import datapath_of
from megamul_rtl.export import source_digest

_CODE = (".py", ".j2", ".tcl", ".abc", ".v", ".sdc")


def config_of(fields: Mapping[str, object]) -> ChipConfig:
    """A stored configuration. A field that is newer than it has the default preset's value."""
    return resolve(None, None, **fields)


def same_datapath(one: ChipConfig, other: ChipConfig) -> bool:
    return type(datapath_of(one)) is type(datapath_of(other))


@functools.cache
def code_digest() -> str:
    """A hash of the code that decides a block's Verilog, its netlist, or a workload's commands."""
    sources = _sources("megamul", "megamul_flow", "megamul_sim", "megamul_sram")
    return cache.digest(source_digest(accelerator=True), sources)


@functools.cache
def rtl_digest_today(name: str, config: ChipConfig) -> str:
    """Writing a block's Verilog takes seconds, so it is done once for each state of what writes it."""
    flow = [Path(block.__file__).with_name(file) for file in ("block.py", "registered_sub_cache.py")]
    writers = source_digest(accelerator=name == "karatsuba"), flow, _sources("megamul_sram")
    folder = cache.entry(
        "rtl-digests",
        cache.digest(writers, name, dataclasses.asdict(config)),
        lambda folder: (folder / "digest").write_text(block.build_block(name, config).rtl_digest),
    )
    return (folder / "digest").read_text()


def _sources(*packages: str) -> list[Path]:
    folders = (Path(importlib.import_module(name).__path__[0]) for name in packages)
    return [file for folder in folders for file in sorted(folder.rglob("*")) if file.suffix in _CODE]
