"""Any clocked Verilog on Icarus, a cycle at a time, with X and Z kept apart from 0 and 1."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import jinja2

from megamul_pdk import cache
from megamul_pdk.tools import IVERILOG, VVP, ToolError

from .backend import SimulatorError
from .process import TIMEOUT, SimulatorProcess

ACTIVITY_SCOPE = "bench/chip"
"""Where a waveform holds the design, as OpenSTA's ``read_vcd -scope`` wants it."""

_BENCH = Path(__file__).with_name("bench.v.j2")
_ANSWER = b"outputs "


@dataclass(frozen=True)
class Pins:
    """A module, and the widths of its ports other than ``clk``."""

    top: str
    inputs: Mapping[str, int]
    outputs: Mapping[str, int]


class Icarus:
    """A running simulation of ``files``, which are compiled once. The inputs start at zero.

    ``waveform`` is a VCD file of every net. ``period_ns`` is the clock's period in it.
    """

    def __init__(
        self,
        files: Sequence[Path],
        pins: Pins,
        *,
        waveform: str | os.PathLike[str] | None = None,
        period_ns: float = 10.0,
        timeout: float = TIMEOUT,
    ) -> None:
        self.inputs = dict.fromkeys(pins.inputs, 0)
        self._pins = pins
        # Icarus aborts on a file name that is not ASCII, so it writes through a link.
        self._folder = tempfile.TemporaryDirectory(prefix="megamul-")
        options = [f"+period={period_ns}"]
        if waveform is not None:
            Path(waveform).write_bytes(b"")
            Path(self._folder.name, "waveform.vcd").symlink_to(Path(waveform).absolute())
            options.append("+waveform")
        arguments: list[str | Path] = [VVP.path(), "-n", _compile(files, pins), *options]
        self.process = SimulatorProcess(arguments, timeout, cwd=self._folder.name)

    def cycle(self, **changes: int) -> dict[str, int | None]:
        """Change inputs on a falling edge. Returns what the rising edge sees, with None for any X or Z."""
        self.inputs.update(changes)
        self.process.send(" ".join(f"{value:x}" for value in self.inputs.values()).encode() + b"\n")
        while not (line := self.process.receive_line()).startswith(_ANSWER):
            pass  # Models may print.
        values = [int(bits, 2) if bits.isdigit() else None for bits in line.split()[1:]]
        return dict(zip(self._pins.outputs, values, strict=True))

    def close(self) -> None:
        self.process.close()
        self._folder.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _compile(files: Sequence[Path], pins: Pins) -> Path:
    template = jinja2.Template(_BENCH.read_text(), trim_blocks=True, undefined=jinja2.StrictUndefined)
    bench = template.render(vars(pins), answer=_ANSWER.decode())

    def build(folder: Path) -> None:
        (folder / "bench.v").write_text(bench)
        sources = [file.absolute() for file in files]
        try:
            # It names its temporary files to a shell, which would expand a dollar or a quote in TMPDIR.
            here = dict.fromkeys(("TMP", "TMPDIR"), ".")
            options = ["-g2005", "-gspecify", "-s", "bench", "-o", "bench.vvp"]
            IVERILOG.run(*options, "bench.v", *sources, cwd=folder, variables=here)
        except ToolError as error:
            raise SimulatorError(f"the simulator could not be built: {error}") from error

    key = cache.digest(bench, files, str(IVERILOG.path()))
    return cache.entry("simulators", key, build) / "bench.vvp"
