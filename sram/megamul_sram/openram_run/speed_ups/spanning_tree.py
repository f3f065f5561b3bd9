"""Prim's minimum spanning tree over the supply pins, in quadratic time instead of cubic."""

from typing import Any

import numpy as np
from openram.router.supply_router import supply_router

from .shape_list import Shape, box_of


def install() -> None:
    supply_router.get_mst_pairs = _pairs_to_join


def _pairs_to_join(router: Any, pins: list[Shape]) -> list[tuple[Shape, Shape]]:
    """Of equally short edges, the one from the lowest-numbered pin wins, then the one to it."""
    left, bottom, right, top = np.array([box_of(pin) for pin in pins]).T
    on_ring = np.array([pin in router.fake_pins for pin in pins])
    waiting = np.ones(len(pins), dtype=bool)
    distance = np.full(len(pins), np.inf)  # from each waiting pin to the tree
    nearest = np.zeros(len(pins), dtype=int)  # the pin of the tree at that distance

    pairs = []
    newest = 0
    for _ in pins[1:]:
        waiting[newest] = False
        distance[newest] = np.inf
        across = np.maximum(np.maximum(left - right[newest], left[newest] - right), 0)
        up = np.maximum(np.maximum(bottom - top[newest], bottom[newest] - top), 0)
        # NumPy only picks the candidates. OpenRAM measures them, since its last digit decides ties.
        candidates = waiting & (np.hypot(across, up) <= distance + 1e-6) & ~(on_ring & on_ring[newest])
        for other in np.flatnonzero(candidates):
            gap = pins[newest].distance(pins[other])
            if gap and (gap, newest) < (distance[other], nearest[other]):  # touching pins get no edge
                distance[other], nearest[other] = gap, newest
        closest = np.flatnonzero(waiting & (distance == distance.min()))
        newest = int(closest[nearest[closest].argmin()])
        pairs.append((pins[nearest[newest]], pins[newest]))
    return pairs
