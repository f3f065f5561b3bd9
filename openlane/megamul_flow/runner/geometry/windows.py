"""Cuts a layout into squares, so that work on it takes linear time and little memory, on several cores."""

import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

from klayout import db

from .layers import Layer

T = TypeVar("T")

_jobs: list[Any] = []  # a forked worker inherits the layout here, which could not be pickled


def over(top: db.Cell, side: int, job: Callable[[db.Box], T], threads: int) -> Iterator[T]:
    """The job's result for each square of a grid through the origin."""
    top.layout().update()
    die = top.bbox()
    squares = [
        (x * side, y * side, (x + 1) * side, (y + 1) * side)
        for x in range(die.left // side, die.right // side + 1)
        for y in range(die.bottom // side, die.top // side + 1)
    ]
    _jobs[:] = [job]
    try:
        if threads == 1:
            yield from map(_run, squares)
        else:
            with ProcessPoolExecutor(threads, multiprocessing.get_context("fork")) as pool:
                yield from pool.map(_run, squares, chunksize=8)
    finally:
        _jobs.clear()


def _run(square: tuple[int, int, int, int]) -> Any:
    return _jobs[0](db.Box(*square))


def shapes(cell: db.Cell, layer: Layer, touching: db.Box | None = None) -> db.Region:
    """Flat, with the cells in it, and not clipped."""
    index = cell.layout().layer(*layer)
    region = db.Region()
    region.insert(
        cell.begin_shapes_rec(index) if touching is None else cell.begin_shapes_rec_touching(index, touching)
    )
    return region
