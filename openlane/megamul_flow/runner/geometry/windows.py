"""Cuts a layout into squares, so that work on it takes linear time and little memory, on several cores."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, product
from typing import Any, TypeVar

from klayout import db

from .layers import Layer

T = TypeVar("T")

SIDE = 120_000
HALO = 3500  # more than any rule reaches

# A search among millions of placements is slow wherever they crowd, so one serves this many squares each way.
_BLOCK = 5

_jobs: list[Any] = []  # a forked worker inherits the layout here, which could not be pickled


def over(
    top: db.Cell, layers: Sequence[Layer], job: Callable[[db.Cell, db.Box], T], threads: int
) -> Iterator[T]:
    """The job's result for each square of a grid through the origin.

    It gets a flat cell with those layers, which is whole for ``HALO`` around the square.
    """
    top.layout().update()
    die = top.bbox()
    columns, rows = _spans(die.left // SIDE, die.right // SIDE), _spans(die.bottom // SIDE, die.top // SIDE)

    def in_block(xs: range, ys: range) -> list[T]:
        squares = [db.Box(0, 0, SIDE, SIDE).moved(x * SIDE, y * SIDE) for x in xs for y in ys]
        around = (squares[0] + squares[-1]).enlarged(HALO, HALO)
        layout = db.Layout(False)
        flat = layout.create_cell("flat")
        for layer in layers:
            found = top.begin_shapes_rec_touching(top.layout().layer(*layer), around)
            flat.shapes(layout.layer(*layer)).insert(found)
        return [job(flat, square) for square in squares]

    _jobs[:] = [in_block]
    try:
        if threads == 1:
            yield from chain.from_iterable(map(_run, product(columns, rows)))
        else:
            with ProcessPoolExecutor(threads, multiprocessing.get_context("fork")) as pool:
                yield from chain.from_iterable(pool.map(_run, product(columns, rows)))
    finally:
        _jobs.clear()


def _spans(first: int, last: int) -> list[range]:
    return [range(start, min(start + _BLOCK, last + 1)) for start in range(first, last + 1, _BLOCK)]


def _run(block: tuple[range, range]) -> Any:
    return _jobs[0](*block)


def shapes(cell: db.Cell, layer: Layer, touching: db.Box | None = None) -> db.Region:
    """Flat, with the cells in it, and not clipped."""
    index = cell.layout().layer(*layer)
    region = db.Region()
    region.insert(
        cell.begin_shapes_rec(index) if touching is None else cell.begin_shapes_rec_touching(index, touching)
    )
    return region
