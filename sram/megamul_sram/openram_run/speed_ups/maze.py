"""A* between two pins, on a graph that is only built where the search goes.

OpenRAM draws grid lines along the edges of every shape near the two pins, and tests each crossing and each
step against the shapes before it searches. Here the shapes are painted on a chart of that grid. The chart
settles most steps at a glance; those that touch the net's own metal go to OpenRAM's own rules.
"""

import heapq
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from openram.router.graph import graph
from openram.router.graph_node import graph_node
from openram.tech import drc

from .shape_list import Shape, ShapeList, box_of

Node = tuple[int, int, int]  # column, row, layer (0 runs across, 1 runs up); ties go to the least

_OTHER_NET, _OWN_NET, _VIA = 1, 2, 4
_WRONG_WAY_FACTOR = 4
_VIA_COST = 2
_BEND_COST: float = drc["grid"]


def install() -> None:
    graph.build_bbox_trees = _index_shapes
    graph.generate_graph_nodes = _keep_grid_lines
    graph.save_end_nodes = lambda _: None
    graph.find_shortest_path = lambda stock: Maze(stock).shortest_path()


def _index_shapes(stock: Any) -> None:
    stock.blockage_bbox_tree = ShapeList(stock.graph_blockages)
    stock.via_bbox_tree = ShapeList(stock.graph_vias)


def _keep_grid_lines(stock: Any, xs: list[float], ys: list[float]) -> None:
    stock.grid_lines, stock.nodes = (xs, ys), []


class Maze:
    """One search. ``stock`` is OpenRAM's graph, with its shapes and grid lines but no nodes."""

    def __init__(self, stock: Any) -> None:
        self._stock = stock
        self._xs: list[float] = stock.grid_lines[0]
        self._ys: list[float] = stock.grid_lines[1]
        # Index 2i + 1 is grid line i, and the even indices are the gaps around the lines.
        chart = np.zeros((2 * len(self._xs) + 1, 2 * len(self._ys) + 1, 2), dtype=np.uint8)
        for shape in stock.graph_blockages:
            mark = _OWN_NET if stock.is_routable(shape) else _OTHER_NET
            chart[(*self._span(shape), stock.router.get_zindex(shape.lpp))] |= mark
        for via in stock.graph_vias:
            chart[self._span(via)] |= _VIA
        self._chart = chart.data  # a memory view reads single cells faster than NumPy does
        self._free_on_own_net: dict[Node, bool] = {}

    def shortest_path(self) -> list[Any] | None:
        """OpenRAM's nodes from the source pin to the target pin, or None if there is no way."""
        sources = self._nodes_in(self._stock.source)
        targets = self._nodes_in(self._stock.target) - sources
        if not targets:
            return None
        least_remaining = self._distance_to(targets)
        cost = dict.fromkeys(sources, 0.0)
        came_from: dict[Node, Node] = {}
        settled = set()
        queue = sorted((least_remaining(node), node) for node in sources)
        while queue:
            _, node = heapq.heappop(queue)
            if node in settled:
                continue
            settled.add(node)
            if node in targets:
                path = [node]
                while path[-1] in came_from:
                    path.append(came_from[path[-1]])
                return [self._stock_node(step) for step in reversed(path)]
            for neighbour in self._neighbours(node):
                total = self._step_cost(came_from.get(node), node, neighbour) + cost[node]
                if neighbour not in cost or total < cost[neighbour]:
                    cost[neighbour], came_from[neighbour] = total, node
                    heapq.heappush(queue, (total + least_remaining(neighbour), neighbour))
        return None

    def _distance_to(self, targets: set[Node]) -> Callable[[Node], float]:
        """The Manhattan distance from a node to the nearest of ``targets``, which share one layer."""
        target_xs, target_ys = np.array([(self._xs[column], self._ys[row]) for column, row, _ in targets]).T
        target_layer = next(iter(targets))[2]
        across = cache(lambda column: abs(target_xs - self._xs[column]))
        up = cache(lambda row: abs(target_ys - self._ys[row]))
        in_plane = cache(lambda column, row: float((across(column) + up(row)).min()))
        return lambda node: in_plane(node[0], node[1]) + abs(target_layer - node[2])

    def _step_cost(self, previous: Node | None, node: Node, following: Node) -> float:
        column, row, layer = node
        same_column, same_row = column == following[0], row == following[1]
        cost = abs(self._xs[column] - self._xs[following[0]]) + abs(self._ys[row] - self._ys[following[1]])
        if same_column != layer:
            cost *= _WRONG_WAY_FACTOR
        if previous and (column == previous[0], row == previous[1]) != (same_column, same_row):
            cost += _BEND_COST
        return cost + _VIA_COST * (layer != following[2])

    def _neighbours(self, node: Node) -> Iterator[Node]:
        """The next free node in each direction, if a wire or a via may go there."""
        column, row, layer = node
        chart = self._chart
        here = chart[2 * column + 1, 2 * row + 1, layer]
        for right, up in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            i, j, crossed = column + right, row + up, here
            while 0 <= i < len(self._xs) and 0 <= j < len(self._ys):
                crossed |= (
                    chart[2 * i + 1 - right, 2 * j + 1 - up, layer] | chart[2 * i + 1, 2 * j + 1, layer]
                )
                if crossed & _OTHER_NET:
                    break
                if not crossed & _OWN_NET:
                    yield i, j, layer
                    break
                if self._is_free((i, j, layer)):
                    ends = self._stock_node(node).center, self._stock_node((i, j, layer)).center
                    if not self._stock.is_probe_blocked(*ends):
                        yield i, j, layer
                    break
                i, j = i + right, j + up
        stacked = column, row, 1 - layer
        if self._is_free(stacked) and not (
            here & _VIA and self._stock.is_via_blocked([self._stock_node(node)])
        ):
            yield stacked

    def _is_free(self, node: Node) -> bool:
        marks = self._chart[2 * node[0] + 1, 2 * node[1] + 1, node[2]]
        if not marks & _OWN_NET:
            return not marks & _OTHER_NET
        if node not in self._free_on_own_net:
            self._free_on_own_net[node] = not self._stock.is_node_blocked(self._stock_node(node))
        return self._free_on_own_net[node]

    def _nodes_in(self, pin: Shape) -> set[Node]:
        left, bottom, right, top = box_of(pin)
        columns = range(bisect_left(self._xs, left), bisect_right(self._xs, right))
        rows = range(bisect_left(self._ys, bottom), bisect_right(self._ys, top))
        return set(filter(self._is_free, product(columns, rows, [self._stock.router.get_zindex(pin.lpp)])))

    def _span(self, shape: Shape) -> tuple[slice, slice]:
        """The cells of the chart that ``shape`` touches."""
        left, bottom, right, top = box_of(shape)
        return (
            slice(_chart_index(self._xs, left), _chart_index(self._xs, right) + 1),
            slice(_chart_index(self._ys, bottom), _chart_index(self._ys, top) + 1),
        )

    def _stock_node(self, node: Node) -> Any:
        return graph_node([self._xs[node[0]], self._ys[node[1]], node[2]])


def _chart_index(lines: list[float], position: float) -> int:
    return bisect_left(lines, position) + bisect_right(lines, position)
