"""Exported Verilog, kept in the cache so that a configuration is elaborated once."""

from dataclasses import asdict

from megamul_pdk import cache
from megamul_rtl.config import ChipConfig
from megamul_rtl.export import Design, export_chip, source_digest
from megamul_rtl.export.hierarchy import TOP


def chip_design(config: ChipConfig) -> Design:
    """What ``export_chip`` gives."""
    key = cache.digest(asdict(config), source_digest())
    folder = cache.entry("verilog", key, lambda folder: export_chip(config).write(folder))
    return Design(TOP, {path.name: path.read_text() for path in sorted(folder.glob("*.v"))})
