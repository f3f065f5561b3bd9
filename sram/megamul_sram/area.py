"""The outline of any macro, in milliseconds and without the PDK: as measured, or else from a fit to those."""

from typing import NamedTuple

from .macro import Macro


class Outline(NamedTuple):
    """A macro's size with its power rings. ``measured`` tells OpenRAM's result from the model's."""

    width_um: float
    height_um: float
    measured: bool

    @property
    def area_mm2(self) -> float:
        return self.width_um * self.height_um / 1e6


MEASURED_UM = {
    Macro(16, 8, 1): (229.0, 164.45),
    Macro(16, 64, 1): (520.5, 172.63),
    Macro(32, 16, 2): (338.34, 168.925),
    Macro(32, 64, 1): (531.8, 203.01),
    Macro(32, 64, 2): (722.88, 176.25),
    Macro(192, 64, 2): (746.58, 334.245),
}


def outline(macro: Macro) -> Outline:
    if macro in MEASURED_UM:
        return Outline(*MEASURED_UM[macro], measured=True)
    return Outline(3.12 * macro.columns + 340, 1.975 * macro.rows + 145, measured=False)
