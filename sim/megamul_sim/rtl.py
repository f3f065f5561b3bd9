"""Back end ``rtl``: the exported Verilog under Verilator."""

import os
import struct
from enum import IntEnum
from pathlib import Path

import numpy as np

from megamul_rtl.config import ChipConfig
from megamul_rtl.export import Design

from .backend import Slots
from .host import HostBackend, Traffic
from .process import TIMEOUT, SimulatorProcess
from .verilator import simulator
from .verilog import chip_design


class RtlBackend(HostBackend):
    """Opening one builds the simulator, unless the cache has it.

    Args:
        waveform: A VCD file to record every signal in.
        coverage: A file for Verilator's counts of lines and toggles, which is written on closing.
        stall_seed: If given, all three streams pause at random.
        state_seed: Chooses the noise that stands for X, and that registers and memories power up with.
        design: Verilog to run in place of the configuration's own.
        timeout: Seconds of silence after which the simulator counts as hung.
    """

    name = "rtl"

    def __init__(
        self,
        config: ChipConfig,
        *,
        waveform: str | os.PathLike[str] | None = None,
        coverage: Path | None = None,
        stall_seed: int | None = None,
        state_seed: int = 0,
        design: Design | None = None,
        timeout: float = TIMEOUT,
    ) -> None:
        if waveform is not None:
            Path(waveform).write_bytes(b"")  # A bad path should not cost a build.
        program = simulator(
            design or chip_design(config), config, trace=waveform is not None, coverage=bool(coverage)
        )
        arguments: list[str | Path] = [
            program,
            str(state_seed % (2**31 - 1) + 1),  # Verilator takes 0 to mean a new seed each time.
            "-" if stall_seed is None else str(stall_seed % 2**64),
            "-" if waveform is None else Path(waveform).absolute(),
            coverage or "-",
        ]
        self.process = SimulatorProcess(arguments, timeout)
        super().__init__(config, _VerilatedBench(self.process, config))


class _Request(IntEnum):
    OFFER = 0
    CLOCK = 1
    READ = 2
    WRITE = 3
    RESET = 4


class _VerilatedBench:
    """This end of the line to ``bench.cpp``."""

    longest_poll = 1024

    def __init__(self, process: SimulatorProcess, config: ChipConfig) -> None:
        self._process = process
        self._beat_slots = config.beat_slots

    def offer(self, commands: Slots, data: Slots) -> None:
        self._ask(_Request.OFFER, len(commands), len(data))
        self._process.send(np.concatenate([commands, data]).astype(np.uint32, copy=False).tobytes())

    def clock(self, cycles: int) -> Traffic:
        self._ask(_Request.CLOCK, cycles)
        commands_left, data_left, slots = self._answer(3).tolist()
        return Traffic(commands_left, data_left, self._answer(slots).reshape(-1, self._beat_slots + 1))

    def read(self, address: int) -> int:
        self._ask(_Request.READ, address)
        return int(self._answer(1)[0])

    def write(self, address: int, value: int) -> None:
        self._ask(_Request.WRITE, address, value)

    def reset(self) -> None:
        self._ask(_Request.RESET)

    def close(self) -> None:
        self._process.close()

    def _ask(self, request: _Request, first: int = 0, second: int = 0) -> None:
        self._process.send(struct.pack("=3I", request, first, second))

    def _answer(self, words: int) -> Slots:
        return np.frombuffer(self._process.receive(4 * words), np.uint32)
