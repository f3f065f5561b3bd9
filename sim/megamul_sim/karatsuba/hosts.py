"""``rtl`` and ``gates``: the coprocessor's host and benches, with the accelerator's command."""

from dataclasses import asdict
from typing import Any

from megamul_pdk import cache
from megamul_rtl.export import Design, export_block, source_digest
from megamul_rtl.karatsuba.accelerator import Karatsuba
from megamul_rtl.karatsuba.command import frame_steps
from megamul_rtl.karatsuba.config import KaratsubaConfig

from ..backend import Slots
from ..gates import GatesBackend
from ..host import HostBackend
from ..rtl import RtlBackend

TOP = "megamul_karatsuba"


def accelerator_design(config: KaratsubaConfig) -> Design:
    """The exported Verilog, which is kept in the cache."""
    key = cache.digest(asdict(config), source_digest(accelerator=True))
    folder = cache.entry("verilog", key, lambda folder: export_block(Karatsuba(config)).write(folder))
    return Design(TOP, {path.name: path.read_text() for path in sorted(folder.glob("*.v"))})


class _FrameHost(HostBackend):
    command_beats = 1

    def _input_beats(self, command: Slots) -> int:
        return frame_steps(int(command[0]))


class Rtl(_FrameHost, RtlBackend):
    def __init__(self, config: KaratsubaConfig, *, design: Design | None = None, **options: Any) -> None:
        super().__init__(config.ports, design=design or accelerator_design(config), **options)


class Gates(_FrameHost, GatesBackend):
    def __init__(self, config: KaratsubaConfig, **options: Any) -> None:
        super().__init__(config.ports, top=TOP, **options)
