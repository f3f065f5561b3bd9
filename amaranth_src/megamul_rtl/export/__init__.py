"""Verilog for an ASIC: one module a file, no initial values, the same bytes on every run."""

from .block import Block
from .design import Design, export_block, source_digest
from .units import UNITS, export_chip, export_unit

__all__ = ["UNITS", "Block", "Design", "export_block", "export_chip", "export_unit", "source_digest"]
