"""One product on the accelerator: the host's levels around a frame for each sub-product."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from megamul._driver.device import Device
from megamul._driver.program import Program, Vector
from megamul.karatsuba._recursion import join, split
from megamul_rtl.karatsuba.command import encode_frame
from megamul_rtl.karatsuba.config import BATCH, KaratsubaConfig, middles
from megamul_sim.backend import Slots
from megamul_sim.karatsuba.planes import (
    LIMB_BITS,
    Limbs,
    carried,
    from_beats,
    from_planes,
    to_beats,
    to_planes,
)


class _Frames(Program):
    """Frames in place of the coprocessor's commands."""

    def __init__(self, sizes: KaratsubaConfig) -> None:
        super().__init__(sizes.ports)
        self._sizes = sizes
        self._frames: list[int] = []

    def add_frame(self, steps: int, key: Limbs | None, next_weights: Limbs | None) -> None:
        sizes = self._sizes
        planes = np.zeros((steps, sizes.block, 1 + BATCH), np.uint8)
        if key is not None:
            planes[: steps - sizes.tail_steps, :, 0] = to_planes(key, steps - sizes.tail_steps)
        if next_weights is not None:
            planes[-sizes.load_steps :, :, 1:] = to_planes(next_weights[..., np.newaxis], sizes.load_steps)
        self._frames.append(encode_frame(steps))
        self._data.append(to_beats(planes, sizes.port_bits))

    def streams(self) -> tuple[Slots, Slots]:
        return np.array(self._frames, np.uint32), np.concatenate(self._data)

    def results(self, packets: list[Slots]) -> list[Vector]:
        return list(packets)


def multiply(
    device: Device, sizes: KaratsubaConfig, key: Sequence[int], binaries: NDArray[np.uint8], bits: int
) -> list[list[int]]:
    """The exact products. ``key`` has at most ``bits`` bits a coefficient, and a length that splits.

    Every frame's length follows from the sizes alone, so the cycles say nothing about the binary operands.
    """
    levels = (len(key) // sizes.block).bit_length() - 1
    limbs = -(-(bits + len(key).bit_length()) // LIMB_BITS)
    octets = b"".join(coefficient.to_bytes(4 * limbs, "little") for coefficient in key)
    keys = split(np.frombuffer(octets, np.uint32).reshape(-1, limbs).astype(np.int64), levels)
    weights = list(split(np.pad(binaries, ((0, BATCH - len(binaries)), (0, 0))).T.astype(np.int64), levels))

    program = _Frames(sizes)
    program.add_frame(sizes.tail_steps, None, weights[0])
    for index, (part, next_weights) in enumerate(zip(keys, [*weights[1:], None], strict=True)):
        # Each middle product makes the key a bit longer, and the weights too.
        growth = middles(index)
        product_bits = growth + (sizes.block - 1).bit_length()
        program.add_frame(bits + growth + max(sizes.tail_steps, product_bits), part, next_weights)

    def sub_product(packet: Vector) -> Limbs:
        planes = from_beats(packet, sizes.port_bits, 2 * sizes.block - 1, BATCH)
        return from_planes(planes[..., : len(binaries)], limbs)

    products = carried(join(np.stack([sub_product(packet) for packet in device.run(program)[1:]])))
    numbers = products.view(f"V{4 * limbs}")[..., 0].T.tolist()
    return [[int.from_bytes(number, "little") for number in product] for product in numbers]
