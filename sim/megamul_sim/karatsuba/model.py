"""Back end ``model``: each frame's products by the schoolbook rule, and the RTL's counters by formula."""

from itertools import accumulate

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from megamul_rtl.isa.counters import Counters
from megamul_rtl.karatsuba.command import first_error, frame_steps
from megamul_rtl.karatsuba.config import BATCH, KaratsubaConfig

from ..backend import Backend, Data, IllegalCommand, Packets, Progress, SimulatorError, Slots, gathered
from .planes import LIMB_BITS, Limbs, from_beats, from_planes, to_beats, to_planes

_DECODE_CYCLES = 2
"""From the first command's beat to its first step."""


class Model(Backend):
    """Refuses a frame whose result the hardware leaves undefined."""

    name = "model"

    def __init__(self, config: KaratsubaConfig) -> None:
        super().__init__(config.ports)
        self._sizes = config
        self._weights: Limbs | None = None

    def run(self, commands: Slots, data: Data, progress: Progress | None = None) -> Packets:
        data = gathered(data)
        if len(data) % self.config.beat_slots:
            raise SimulatorError("the streams must hold whole commands and whole beats")
        beats = data.reshape(-1, self.config.beat_slots)
        packets, taken, illegal = [], 0, None
        for index, command in enumerate(commands.tolist()):
            if error := first_error(command, self._sizes):
                illegal = IllegalCommand(error, index)
                break
            steps = frame_steps(command)
            if taken + steps > len(beats):
                raise SimulatorError("the chip starved: its commands take more than was sent")
            packets.append(self._frame(beats[taken : taken + steps]))
            taken += steps
        if taken < len(beats) and not illegal:
            raise SimulatorError("the chip left data untaken: its commands take less than was sent")

        cycles = _DECODE_CYCLES * bool(len(commands)) + taken + self._sizes.latency * bool(taken)
        self.counters += Counters(
            commands=len(packets), cycles=cycles, pointwise_cycles=taken, beats_in=len(beats), beats_out=taken
        )
        if progress:
            progress(cycles)
        if illegal:
            raise illegal
        return Packets(np.concatenate([data[:0], *packets]), list(accumulate(map(len, packets))))

    def close(self) -> None:
        """The model holds nothing but memory."""

    def _frame(self, beats: Slots) -> Slots:
        sizes, steps = self._sizes, len(beats)
        planes = from_beats(beats, sizes.port_bits, sizes.block, 1 + BATCH)
        key = from_planes(planes[: steps - sizes.tail_steps, :, 0], -(-steps // LIMB_BITS))
        weights = self._weights
        if weights is None or weights.max() > 1 << sizes.host_levels:
            if key.any():
                raise SimulatorError("the product is undefined: no weights are loaded, or one is too large")
            weights = np.zeros((sizes.block, BATCH), np.int64)

        # Row j of the window holds the weights that meet the key's coefficients, highest first, at x^j.
        padded = np.pad(weights, ((sizes.block - 1, sizes.block - 1), (0, 0)))
        products = sliding_window_view(padded, sizes.block, axis=0) @ key[::-1]
        self._weights = from_planes(planes[-sizes.load_steps :][: sizes.weight_bits(0), :, 1:], 1)[..., 0]
        return to_beats(to_planes(products, steps), sizes.port_bits)
