"""Compiles C for Caravel's management core, and runs it on VexRiscv's RTL beside the wrapper."""

import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from megamul_pdk import cache
from megamul_pdk.environment import Wheel
from megamul_pdk.tools import IVERILOG, VERILATOR, VVP, ToolError
from megamul_rtl.export import Design

from ..backend import SimulatorError
from ..inlining import inlined

_HERE = Path(__file__).parent
_ZIG = Wheel("ziglang", "0.17.1")  # for its clang and its linker
_CORES = Wheel("pythondata-cpu-vexriscv", "1.0.1.post407")
_RAM_BYTES = 1536


class Firmware(NamedTuple):
    flash: bytes
    static_bytes: int


class FirmwareRun(NamedTuple):
    """``reports`` are the cycle and the word of each write to 0xF0FF0000. ``status`` is what main gave."""

    status: int
    reports: list[tuple[int, int]]
    stack_bytes: int


def compile_firmware(files: Mapping[str, str]) -> Firmware:
    """For RV32I, with no library. ``files`` are C sources and headers, by their names."""
    zig = _ZIG.folder() / "ziglang"
    with tempfile.TemporaryDirectory(prefix="megamul-") as name:
        folder = Path(name)
        for file, text in files.items():
            (folder / file).write_text(text)
        sources = [file for file in files if file.endswith(".c")]
        target: list[str | Path] = ["clang", "--target=riscv32", "-march=rv32i", "-mabi=ilp32", "-c"]
        options: list[str | Path] = [
            "-O2",
            "-ffreestanding",
            "-isystem",
            zig / "lib" / "include",
            "-Wall",
            "-Wextra",
            "-Werror",
        ]
        _run([zig / "zig", *target, _HERE / "start.s"], folder)
        for source in sources:
            _run([zig / "zig", *target, *options, source], folder)
        objects = sorted(file.name for file in folder.glob("*.o"))
        link: list[str | Path] = [
            "ld.lld",
            "-T",
            _HERE / "memory.ld",
            "--oformat=binary",
            "--Map=map",
            "-o",
            "flash",
        ]
        _run([zig / "zig", *link, *objects], folder)
        (end,) = re.findall(r"(?m)^ *(\w+) .* _static_end = \.$", (folder / "map").read_text())
        return Firmware((folder / "flash").read_bytes(), int(end, 16))


def rtl_soc(wrapper: Design) -> list[str | Path]:
    """The command that simulates it, with Verilator. Registers and memories power up with noise."""

    def build(folder: Path) -> None:
        with tempfile.TemporaryDirectory(prefix="megamul-") as name:
            sources = [path.name for path in wrapper.write(Path(name))]
            options = ["--binary", "--timescale", "1ns/1ps", "-Wno-fatal", "--x-initial", "unique"]
            options += ["--top-module", "soc", "-MAKEFLAGS", "OPT_FAST=-O1 VM_PARALLEL_BUILDS=0"]
            VERILATOR.run(*options, *_bench(), *sources, cwd=Path(name), variables={"MAKEFLAGS": ""})
            (folder / "soc").write_bytes(Path(name, "obj_dir", "Vsoc").read_bytes())
            (folder / "soc").chmod(0o755)

    key = cache.digest(wrapper.files, _bench(), VERILATOR.environment.key)
    return [cache.entry("simulators", key, build) / "soc", "+verilator+rand+reset+2", "+verilator+seed+1"]


def gate_soc(files: Sequence[Path]) -> list[str | Path]:
    """The same with Icarus, which shows X. ``files`` are the wrapper and a model of all that is in it."""

    def build(folder: Path) -> None:
        sources = [*_bench(), *(file.absolute() for file in inlined(files))]
        here = dict.fromkeys(("TMP", "TMPDIR"), ".")
        IVERILOG.run("-g2005", "-s", "soc", "-o", "soc.vvp", *sources, cwd=folder, variables=here)

    key = cache.digest(files, _bench(), IVERILOG.environment.key)
    return [VVP.path(), "-n", cache.entry("simulators", key, build) / "soc.vvp"]


def run_firmware(
    soc: Sequence[str | Path], firmware: Firmware, *, most_cycles: int, waveform: Path | None = None
) -> FirmwareRun:
    """Raises if the bus is misused, the stack meets the variables, or the program does not end in time.

    A ``waveform`` has the nets of the wrapper's own level, and needs ``gate_soc``.
    """
    with tempfile.TemporaryDirectory(prefix="megamul-") as name:
        words = np.frombuffer(firmware.flash.ljust(1 << 16, b"\0"), "<u4")
        Path(name, "flash.hex").write_text("".join(f"{word:08x}\n" for word in words))
        options = [f"+cycles={most_cycles}", f"+static={firmware.static_bytes}"]
        if waveform:
            Path(name, "wrapper.vcd").symlink_to(waveform.absolute())
            options.append("+waveform")
        printed = _run([*soc, *options], Path(name))
    end = re.search(r"(?m)^exit (\d+) (\d+)$", printed)
    if not end or re.search(r"(?m)^(fault|report .*[xX])", printed):
        fault = re.search(r"(?m)^(fault|report .*[xX]).*", printed)
        raise SimulatorError(f"the firmware stopped: {fault[0] if fault else printed.strip()[-200:]}")
    if firmware.static_bytes + int(end[2]) >= _RAM_BYTES:
        raise SimulatorError("the firmware's stack has reached its static variables")
    reports = [(int(cycle), int(word)) for cycle, word in re.findall(r"(?m)^report (\d+) (\d+)$", printed)]
    return FirmwareRun(int(end[1]), reports, int(end[2]))


def _bench() -> list[Path]:
    """The smallest VexRiscv, as Caravel's is: RV32I, with no multiplier and a serial shifter."""
    return [_HERE / "soc.v", _CORES.folder() / "pythondata_cpu_vexriscv" / "verilog" / "VexRiscv_Min.v"]


def _run(command: Sequence[str | Path], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise ToolError(Path(command[0]).name, done.returncode, done.stderr + done.stdout)
    return done.stdout
