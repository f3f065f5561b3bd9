"""Back end ``gates``: a netlist with its cell and macro models, on four-state Icarus."""

import os
import random
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from megamul_rtl.config import ChipConfig
from megamul_rtl.export.hierarchy import TOP
from megamul_rtl.isa.registers import ADDRESS_BITS

from .backend import SimulatorError, Slots
from .host import HostBackend, Traffic
from .icarus import Icarus, Pins
from .inlining import inlined
from .process import TIMEOUT

_REGISTER_PATIENCE = 100

# AXI gives a payload no meaning until its valid wire is high. Every other output must always be 0 or 1.
_QUALIFIERS = {
    "m_axis_data_tdata": "m_axis_data_tvalid",
    "m_axis_data_tlast": "m_axis_data_tvalid",
    "s_axil_bresp": "s_axil_bvalid",
    "s_axil_rdata": "s_axil_rvalid",
    "s_axil_rresp": "s_axil_rvalid",
}


class GatesBackend(HostBackend):
    """This checks logic and reset. It checks timing only if ``files`` come from ``delays.timed``.

    Args:
        files: The module ``top`` and a model of all that it instantiates. RTL will do as well as gates.
        waveform: A VCD file of every net, which is also the switching activity that OpenSTA reads.
        period_ns: The clock's period, in that file and against any delays.
        stall_seed: If given, all three streams pause at random.
        timeout: Seconds of silence after which the simulator counts as hung.
    """

    name = "gates"

    def __init__(
        self,
        config: ChipConfig,
        *,
        files: Sequence[Path],
        top: str = TOP,
        waveform: str | os.PathLike[str] | None = None,
        period_ns: float = 10.0,
        stall_seed: int | None = None,
        timeout: float = TIMEOUT,
    ) -> None:
        pins = chip_pins(config, top)
        if waveform is None:  # OpenSTA needs every cell's pins in it
            files = inlined(files)
        icarus = Icarus(files, pins, waveform=waveform, period_ns=period_ns, timeout=timeout)
        self.process = icarus.process
        super().__init__(config, _PinBench(icarus, config, stall_seed))


class SwitchingBackend(HostBackend):
    """A routed chip in two states. ``costs`` grows by the energy of each cycle."""

    name = "gates"

    def __init__(self, config: ChipConfig, levels: Sequence[tuple[Path, Path]]) -> None:
        from .switching import Switching  # Numba is slow to import

        chip = Switching(levels)
        self.costs = chip.costs
        super().__init__(config, _PinBench(chip, config, None))


class _Clocked(Protocol):
    inputs: dict[str, int]

    def cycle(self, **changes: int) -> dict[str, int | None]: ...

    def close(self) -> None: ...


def chip_pins(config: ChipConfig, top: str = TOP) -> Pins:
    """The ports of the module ``megamul``, or of another that has the same."""

    def bus(prefix: str, **widths: int) -> dict[str, int]:
        return {f"{prefix}_{name}": width for name, width in widths.items()}

    inputs = (
        {"rst": 1}
        | bus("s_axis_cmd", tvalid=1, tdata=32)
        | bus("s_axis_data", tvalid=1, tdata=config.port_bits)
        | bus("m_axis_data", tready=1)
        | bus("s_axil", awvalid=1, awaddr=ADDRESS_BITS, wvalid=1, wdata=32, wstrb=4, bready=1)
        | bus("s_axil", arvalid=1, araddr=ADDRESS_BITS, rready=1)
    )
    outputs = (
        bus("s_axis_cmd", tready=1)
        | bus("s_axis_data", tready=1)
        | bus("m_axis_data", tvalid=1, tlast=1, tdata=config.port_bits)
        | bus("s_axil", awready=1, wready=1, bvalid=1, bresp=2, arready=1, rvalid=1, rdata=32, rresp=2)
    )
    return Pins(top, inputs, outputs)


def _pauses(seed: int | None, stream: str) -> Iterator[bool]:
    """Whether a stream pauses in each cycle. The rate changes now and then, from none to nearly all."""
    choices = random.Random(f"{seed} {stream}")
    while True:
        rate = 0 if seed is None else choices.choice([0, 0, 1 / 4, 1 / 2, 15 / 16])
        yield from (choices.random() < rate for _ in range(choices.randrange(64)))


class _PinBench:
    """The masters and slaves of ``bench.cpp``, in Python, which is far faster than the gates."""

    longest_poll = 32

    def __init__(self, chip: _Clocked, config: ChipConfig, stall_seed: int | None) -> None:
        self._chip = chip
        self._beat_slots = config.beat_slots
        self._queues: dict[str, deque[int]] = {"s_axis_cmd": deque(), "s_axis_data": deque()}
        self._pauses = {stream: _pauses(stall_seed, stream) for stream in (*self._queues, "m_axis_data")}
        self._received: list[tuple[int, int]] = []
        self._stalled: tuple[int, int] | None = None
        self._cycles = 0

    def offer(self, commands: Slots, data: Slots) -> None:
        self._queues["s_axis_cmd"].extend(commands.tolist())
        beats = data.astype("<u4").reshape(-1, self._beat_slots)
        self._queues["s_axis_data"].extend(int.from_bytes(beat.tobytes(), "little") for beat in beats)

    def clock(self, cycles: int) -> Traffic:
        for _ in range(cycles):
            self._cycle()
        slots = self._beat_slots
        rows = b"".join(
            (beat | last << 32 * slots).to_bytes(4 * slots + 4, "little") for beat, last in self._received
        )
        self._received.clear()
        commands_left, data_left = map(len, self._queues.values())
        return Traffic(commands_left, data_left, np.frombuffer(rows, "<u4").reshape(-1, slots + 1))

    def read(self, address: int) -> int:
        self._chip.inputs.update(s_axil_arvalid=1, s_axil_araddr=address)
        return self._transact("s_axil_r")["s_axil_rdata"]

    def write(self, address: int, value: int) -> None:
        self._chip.inputs.update(s_axil_awvalid=1, s_axil_awaddr=address)
        self._chip.inputs.update(s_axil_wvalid=1, s_axil_wdata=value, s_axil_wstrb=0xF)
        self._transact("s_axil_b")

    def reset(self) -> None:
        self._chip.cycle(**dict.fromkeys(self._chip.inputs, 0) | {"rst": 1})
        self._chip.inputs.update(rst=0, s_axil_bready=1, s_axil_rready=1)
        for queue in self._queues.values():
            queue.clear()
        self._received, self._stalled, self._cycles = [], None, 0

    def close(self) -> None:
        self._chip.close()

    def _transact(self, channel: str) -> dict[str, int]:
        """Clock the chip until an AXI4-Lite response comes."""
        for _ in range(_REGISTER_PATIENCE):
            outputs = self._cycle()
            if outputs[f"{channel}valid"]:
                if outputs[f"{channel}resp"]:
                    raise SimulatorError("the chip refused a register access")
                return outputs
        raise SimulatorError("the chip does not answer a register access")

    def _cycle(self) -> dict[str, int]:
        inputs = self._chip.inputs
        for stream, queue in self._queues.items():
            if queue and not inputs[f"{stream}_tvalid"] and not next(self._pauses[stream]):
                inputs.update({f"{stream}_tvalid": 1, f"{stream}_tdata": queue[0]})
        inputs["m_axis_data_tready"] = not next(self._pauses["m_axis_data"])

        outputs = self._known(self._chip.cycle())
        self._cycles += 1

        for stream, queue in self._queues.items():
            if inputs[f"{stream}_tvalid"] and outputs[f"{stream}_tready"]:
                queue.popleft()
                inputs[f"{stream}_tvalid"] = 0
        for channel in ("s_axil_aw", "s_axil_w", "s_axil_ar"):
            if outputs[f"{channel}ready"]:
                inputs[f"{channel}valid"] = 0

        beat = None
        if outputs["m_axis_data_tvalid"]:
            beat = outputs["m_axis_data_tdata"], outputs["m_axis_data_tlast"]
        if self._stalled and self._stalled != beat:
            raise SimulatorError("the chip changed an output beat before it was taken")
        if beat and inputs["m_axis_data_tready"]:
            self._received.append(beat)
            beat = None
        self._stalled = beat
        return outputs

    def _known(self, outputs: dict[str, int | None]) -> dict[str, int]:
        for name, value in outputs.items():
            if value is None and (name not in _QUALIFIERS or outputs[_QUALIFIERS[name]]):
                raise SimulatorError(f"X on {name}, {self._cycles:,} cycles after reset")
        return {name: value for name, value in outputs.items() if value is not None}
