"""Repair after routing: delay cells for early data or clocks, and buffers on overloaded or slow nets."""

import math
from pathlib import Path
from typing import Any

from librelane.state import DesignFormat

from ..project import FIGURES
from ..repeated import REPAIRS
from ..scripted import SignoffScript
from . import delay_cells, slacks
from .delay_cells import EarlyPath

_HERE = Path(__file__).parent
_MARGIN_NS = 0.04

# An SRAM's read has no time to spare, so it gets the finest steps and no more than the margin above.
_READ_DELAY, _READ_DELAY_NS = "sky130_fd_sc_hd__buf_1", 0.045  # at the fast corner
_CLOCK_DELAY, _CLOCK_DELAY_NS = "sky130_fd_sc_hd__clkbuf_2", 0.1  # at the typical corner


class RepairRouted(SignoffScript):
    """Adds delay cells and buffers in free sites. No cell moves, and the changed nets lose their wires."""

    id = "Megamul.RepairRouted"
    name = "Repair after Routing"
    inputs = (DesignFormat.ODB, DesignFormat.SPEF, FIGURES)
    outputs = (DesignFormat.ODB,)
    sources = (_HERE / "repair.tcl",)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        early: list[EarlyPath] = []
        chains: dict[str, list[str]] = {}
        overloaded: set[str] = set()
        room: dict[str, float] = {}
        for corner, figures in state_in[FIGURES].items():
            process, rows = corner.split("_")[1], slacks.read_rows(Path(figures))
            for pin, ns in rows["late_clock"]:
                chains[pin] = [_CLOCK_DELAY] * math.ceil(float(ns) / _CLOCK_DELAY_NS)
            for pin, spare, *_ in rows["early_read"]:
                cells = [_READ_DELAY] * math.ceil(-float(spare) / _READ_DELAY_NS)
                chains[pin] = max(chains.get(pin, []), cells, key=len)
            for pin, spare, *more in rows["failing_hold"]:
                early.append(EarlyPath(process, _MARGIN_NS - float(spare), [pin, *more[1:]]))
            overloaded.update(pin for (pin,) in rows["overloaded"])
            room |= {pin: float(ns) for pin, ns in rows["room"]}
        chains |= delay_cells.chains(early, room)
        count = {REPAIRS: sum(map(len, chains.values())) + len(overloaded)}
        if not count[REPAIRS]:
            return {}, count
        lines = (f"{pin}\t{cell}\n" for pin, cells in chains.items() for cell in cells)
        Path(self.step_dir, "delays.tsv").write_text("".join(lines))
        Path(self.step_dir, "overloaded.txt").write_text("".join(f"{pin}\n" for pin in sorted(overloaded)))
        views, metrics = super().run(state_in, **kwargs)
        return views, metrics | count
