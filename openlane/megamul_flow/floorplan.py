"""The die's size, and where the macros stand on it. Lengths are in µm."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

SITE_WIDTH = 0.46
ROW_HEIGHT = 2.72

_MARGIN_X = 12 * SITE_WIDTH  # from the die's edge to the rows
_MARGIN_Y = 4 * ROW_HEIGHT
_SMALLEST_CORE = 170  # the power mesh needs a whole pitch
_CHANNEL = 60  # around each macro: it has pins on all four sides, and the router cannot cross it


@dataclass(frozen=True)
class Floorplan:
    width: float
    height: float
    macros: dict[str, tuple[float, float]]  # the lower left corner of each instance

    @property
    def core(self) -> tuple[float, float, float, float]:
        return _MARGIN_X, _MARGIN_Y, round(self.width - _MARGIN_X, 2), round(self.height - _MARGIN_Y, 2)


def plan(logic_area: float, macros: Mapping[str, tuple[float, float]]) -> Floorplan:
    """A die near to square, with the macros in rows along its foot and ``logic_area`` µm² free above.

    ``macros`` gives each instance's width and height. A macro's read data leaves by its top edge and has
    only half a cycle, so that edge faces the logic.
    """
    pitch_x = max((width for width, _ in macros.values()), default=0) + _CHANNEL
    pitch_y = max((height for _, height in macros.values()), default=0) + _CHANNEL
    side = max(math.sqrt(logic_area + len(macros) * pitch_x * pitch_y), _SMALLEST_CORE)
    columns = max(1, min(len(macros), round(side / pitch_x)))
    rows = math.ceil(len(macros) / columns)
    width = max(side, columns * pitch_x + _CHANNEL) if macros else side
    height = max(rows * pitch_y + max(logic_area / width, _CHANNEL), _SMALLEST_CORE)

    left = (width - columns * pitch_x + _CHANNEL) / 2
    corners = {
        name: (
            _round_up(_MARGIN_X + left + number % columns * pitch_x, SITE_WIDTH),
            _round_up(_MARGIN_Y + _CHANNEL + number // columns * pitch_y, ROW_HEIGHT),
        )
        for number, name in enumerate(macros)
    }
    return Floorplan(
        _round_up(width + 2 * _MARGIN_X, SITE_WIDTH), _round_up(height + 2 * _MARGIN_Y, ROW_HEIGHT), corners
    )


def _round_up(length: float, grid: float) -> float:
    return round(math.ceil(length / grid) * grid, 2)
