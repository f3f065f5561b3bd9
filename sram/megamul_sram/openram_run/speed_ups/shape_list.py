"""A list of layout shapes that can be searched by place."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

Shape = Any  # OpenRAM's graph_shape
Box = tuple[float, float, float, float]  # left, bottom, right, top, in µm

_BIN_UM = 16.0


def box_of(shape: Shape) -> Box:
    low, high = shape.rect
    return low.x, low.y, high.x, high.y


class ShapeList:
    """Shapes in the order of their arrival. A shape must keep its outline while it is in the list."""

    def __init__(self, shapes: Iterable[Shape] = ()) -> None:
        self._shapes: dict[int, Shape] = {}  # by serial number
        self._bins: defaultdict[tuple[int, int], dict[int, Box]] = defaultdict(dict)
        self._next_serial = 0
        for shape in shapes:
            self.append(shape)

    def __iter__(self) -> Iterator[Shape]:
        return iter(self._shapes.values())

    def __getitem__(self, serial: int) -> Shape:
        return self._shapes[serial]

    def append(self, shape: Shape) -> None:
        box = box_of(shape)
        for key in _bins_under(box):
            self._bins[key][self._next_serial] = box
        self._shapes[self._next_serial] = shape
        self._next_serial += 1

    def remove(self, shape: Shape) -> None:
        """Remove the first equal shape, as a list does."""
        box = box_of(shape)
        serial = next(serial for serial in self.serials_touching(box) if self._shapes[serial] == shape)
        for key in _bins_under(box):
            del self._bins[key][serial]
        del self._shapes[serial]

    def serials_touching(self, box: Box) -> list[int]:
        """The serial numbers, in order, of the shapes on any layer that overlap or abut ``box``."""
        left, bottom, right, top = box
        return sorted(
            {
                serial
                for key in _bins_under(box)
                for serial, other in self._bins[key].items()
                if other[0] <= right and left <= other[2] and other[1] <= top and bottom <= other[3]
            }
        )

    def touching(self, box: Box) -> list[Shape]:
        return [self._shapes[serial] for serial in self.serials_touching(box)]

    # The two queries of OpenRAM's bounding-box tree, for which this list stands in.

    def iterate_shape(self, shape: Shape) -> list[Shape]:
        return self.touching(box_of(shape))

    def iterate_point(self, point: Any) -> list[Shape]:
        return self.touching((point.x, point.y, point.x, point.y))


def _bins_under(box: Box) -> list[tuple[int, int]]:
    left, bottom, right, top = box
    rows = range(int(bottom // _BIN_UM), int(top // _BIN_UM) + 1)
    return [
        (column, row) for column in range(int(left // _BIN_UM), int(right // _BIN_UM) + 1) for row in rows
    ]
