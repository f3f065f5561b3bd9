"""The outline of any macro, at once and without the PDK: as OpenRAM drew it, or else from a fit."""

from collections.abc import Mapping
from math import log2
from typing import NamedTuple

import numpy as np

from .macro import Macro

# Width and height, from OpenRAM 1.2.48. Placement fixes them, so a few were not routed.
MEASURED_UM = {
    Macro(16, 8, 1): (229.0, 164.45),
    Macro(16, 64, 1): (520.5, 172.63),
    Macro(24, 8, 1): (240.3, 180.25),
    Macro(32, 16, 2): (338.34, 168.925),
    Macro(32, 64, 1): (531.8, 203.01),
    Macro(32, 64, 2): (722.88, 176.245),
    Macro(64, 64, 1): (532.36, 266.2),
    Macro(64, 64, 2): (735.8, 207.84),
    Macro(64, 64, 4): (1125.48, 210.78),
    Macro(192, 64, 2): (746.58, 334.245),
    Macro(512, 64, 4): (1149.72, 431.975),
    Macro(768, 64, 4): (1154.26, 559.595),
}

_COLUMN_PITCH_UM, _ROW_PITCH_UM = 3.12, 1.975  # of the two-port bit cell
_FLIP_FLOP_PITCH_UM = 5.84


class Outline(NamedTuple):
    """A macro's size with its power rings. ``measured`` tells OpenRAM's result from the model's."""

    width_um: float
    height_um: float
    measured: bool

    @property
    def area_mm2(self) -> float:
        return self.width_um * self.height_um / 1e6


class AreaModel:
    """The array of bit cells, plus a periphery that is fitted to ``samples`` by least squares."""

    def __init__(self, samples: Mapping[Macro, tuple[float, float]]) -> None:
        beside = [width - macro.columns * _COLUMN_PITCH_UM for macro, (width, _) in samples.items()]
        below = [height - macro.rows * _ROW_PITCH_UM for macro, (_, height) in samples.items()]
        self._beside = np.linalg.lstsq(np.array([_terms_beside(macro) for macro in samples]), beside)[0]
        self._below = np.linalg.lstsq(np.array([_terms_below(macro) for macro in samples]), below)[0]

    def outline(self, macro: Macro) -> Outline:
        width = macro.columns * _COLUMN_PITCH_UM + float(self._beside @ _terms_beside(macro))
        height = macro.rows * _ROW_PITCH_UM + float(self._below @ _terms_below(macro))
        return Outline(width, height, measured=False)


def _terms_beside(macro: Macro) -> list[float]:
    """Beside the array are the decoders, and the control logic, whose drivers grow with the word."""
    return [1, log2(macro.width), log2(macro.rows)]


def _terms_below(macro: Macro) -> list[float]:
    """Below and above it are the sense amplifiers, the flip-flops, and the channel that joins the two.

    Where the flip-flops are closer together than the bits that they drive, wires pile up in that channel.
    """
    fan_out = max(0.0, 1 - _FLIP_FLOP_PITCH_UM / (macro.words_per_row * _COLUMN_PITCH_UM))
    return [1, log2(macro.width), fan_out * macro.width]


_MODEL = AreaModel(MEASURED_UM)


def outline(macro: Macro) -> Outline:
    return Outline(*MEASURED_UM[macro], measured=True) if macro in MEASURED_UM else _MODEL.outline(macro)
