"""The page's pictures, as inline SVG. Colours come from the classes in page.css."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from megamul._report.model.area import Area
from megamul._report.page.document import Quantity, spell
from megamul._report.work.activity import Occupancy

_HALF, _FULL = 540, 1120  # widths in the page's pixels


class Dot(NamedTuple):
    """``name`` shows on hovering, and ``label`` always."""

    x: float
    y: float
    name: str
    label: str = ""
    on_front: bool = False
    best: bool = False


def floorplan(area: Area) -> Markup:
    die, core = area.die, area.core
    scale = 390 / max(die)
    margin = (die.width - core.width) / 2
    blocks = (
        _rectangle(r.block, *(scale * v for v in (r.x + margin, r.y + margin, r.width, r.height)))
        for r in area.rectangles
    )
    shapes = [
        _rectangle("pads", 0, 0, scale * die.width, scale * die.height),
        _tag("g", Markup().join(blocks), class_="plan"),
        _text(
            scale * die.width / 2, scale * die.height + 18, f"{die.width:.2f} × {die.height:.2f} mm", "middle"
        ),
    ]
    key_x = scale * die.width + 16
    keys = {"macro": "SRAM macros", "cache": "read multiplexers"}
    present = dict.fromkeys([*(r.block for r in area.rectangles), "pads"])
    for row, block in enumerate(present):
        shapes += [
            _rectangle(block, key_x, 22 * row, 12, 12),
            _text(key_x + 18, 22 * row + 11, keys.get(block, block)),
        ]
    return _svg("Floorplan", _HALF, max(scale * die.height + 26, 160), shapes)


def timeline(busy: Occupancy, seconds: float) -> Markup:
    left, width, height, pitch = 70, _FULL - 100, 44, 56
    tracks = (
        ("lanes", "lanes", busy.lanes),
        ("port in", "port", busy.port_in),
        ("port out", "port", busy.port_out),
    )
    shapes = []
    for row, (label, kind, shares) in enumerate(tracks):
        floor, step = row * pitch + height, width / len(shares)
        steps = "".join(f"V{floor - height * share:.1f}h{step:.3f}" for share in shares)
        shapes += [
            _rectangle("track", left, floor - height, width, height),
            _tag("path", d=f"M{left},{floor}{steps}V{floor}z", class_=kind),
            _text(left - 10, floor - 24, label, "end", "ink"),
            _text(left - 10, floor - 9, f"{sum(shares) / len(shares):.0%}", "end"),
        ]
    decade = 10 ** math.floor(math.log10(seconds / 4))
    tick = next(decade * n for n in (1, 2, 5, 10) if seconds / (decade * n) < 9)
    for number in range(int(seconds / tick) + 1):
        x = left + width * number * tick / seconds
        shapes += [_line("grid", x, 156, x, 162), _text(x, 176, spell(number * tick, "s"), "middle")]
    return _svg("Timeline", _FULL, 182, shapes)


def bars(rows: Sequence[tuple[str, Quantity, str]], *, wide: bool = False) -> Markup:
    """Each row is a label, a quantity and a class. A whisker shows the range."""
    width, left = (_FULL, 300) if wide else (_HALF, 130)
    scale = (width - left - 80) / (max(quantity.figure.high for _, quantity, _ in rows) or 1)
    shapes = []
    for row, (label, quantity, kind) in enumerate(rows):
        y, figure = 30 * row + 14, quantity.figure
        shapes += [
            _text(left - 10, y + 4, label, "end", "ink"),
            _rectangle(kind, left, y - 10, max(1, scale * figure.value), 20),
            _line("whisker", left + scale * figure.low, y, left + scale * figure.high, y),
            _text(left + scale * figure.high + 8, y + 4, str(quantity)),
        ]
    return _svg("Bar chart", width, 30 * len(rows), shapes)


def front(dots: Sequence[Dot], most_mm2: float | None = None, most_seconds: float | None = None) -> Markup:
    """Time against die area, both on logarithmic axes. A limit is a dashed line."""
    left, right, top, bottom = 70, _FULL - 10, 10, 400
    to_x, x_ticks = _axis([dot.x for dot in dots] + ([most_mm2] if most_mm2 else []), left + 110, right)
    to_y, y_ticks = _axis([dot.y for dot in dots] + ([most_seconds] if most_seconds else []), bottom, top)
    shapes = [_text((left + right) / 2, bottom + 38, "die area, mm²", "middle")]
    for tick in x_ticks:
        x = to_x(tick)
        shapes += [_line("grid", x, top, x, bottom), _text(x, bottom + 18, f"{tick:g}", "middle")]
    for tick in y_ticks:
        y = to_y(tick)
        shapes += [_line("grid", left, y, right, y), _text(left - 8, y + 4, spell(tick, "s"), "end")]
    if most_mm2:
        shapes.append(_line("limit", to_x(most_mm2), top, to_x(most_mm2), bottom))
    if most_seconds:
        shapes.append(_line("limit", left, to_y(most_seconds), right, to_y(most_seconds)))

    placed = [(to_x(dot.x), to_y(dot.y), dot) for dot in sorted(dots)]
    if corners := [(x, y) for x, y, dot in placed if dot.on_front]:
        steps = "".join(f"H{x:.1f}V{y:.1f}" for x, y in corners)
        shapes.append(_tag("path", d=f"M{corners[0][0]:.1f},{corners[0][1]:.1f}{steps}", class_="front"))
    for x, y, dot in sorted(placed, key=lambda entry: entry[2].on_front):
        kind, radius = ("ours", 5) if dot.on_front else ("theirs", 3.5)
        shapes.append(_tag("circle", _tag("title", dot.name), cx=x, cy=y, r=radius, class_=kind))
        if dot.best:
            shapes.append(_tag("circle", cx=x, cy=y, r=9, class_="best"))
    shapes += _labels(placed)
    return _svg("Time against area", _FULL, bottom + 46, shapes)


def _labels(placed: Sequence[tuple[float, float, Dot]]) -> Iterator[Markup]:
    """Below and left of the front, where no dot can be. A label that would touch another is left out."""
    taken: list[tuple[float, float]] = []
    for x, y, dot in sorted(placed, key=lambda entry: not entry[2].best):
        if dot.label and all(abs(y - v) > 13 or abs(x - u) > 7 * len(dot.label) for u, v in taken):
            taken.append((x, y))
            yield _text(x - 10, y + 16, dot.label, "end", "ink")


def _axis(values: Sequence[float], start: float, end: float) -> tuple[Callable[[float], float], list[float]]:
    low, high = math.log10(min(values) / 1.3), math.log10(max(values) * 1.3)
    multiples = (1,) if high - low > 4 else (1, 2, 5) if high - low > 0.9 else (1, 1.5, 2, 3, 5, 7)
    ticks = [n * 10.0**power for power in range(math.floor(low), math.ceil(high)) for n in multiples]
    return (
        lambda value: start + (end - start) * (math.log10(value) - low) / (high - low),
        [tick for tick in ticks if low <= math.log10(tick) <= high],
    )


def _svg(name: str, width: float, height: float, shapes: Iterable[Markup]) -> Markup:
    return _tag(
        "svg", Markup().join(shapes), viewBox=f"0 0 {width} {height:.0f}", role="img", aria_label=name
    )


def _rectangle(kind: str, x: float, y: float, width: float, height: float) -> Markup:
    return _tag("rect", x=x, y=y, width=width, height=height, class_=kind)


def _line(kind: str, x1: float, y1: float, x2: float, y2: float) -> Markup:
    return _tag("line", x1=x1, y1=y1, x2=x2, y2=y2, class_=kind)


def _text(x: float, y: float, text: str, anchor: str = "start", kind: str = "") -> Markup:
    return _tag("text", text, x=x, y=y, text_anchor=anchor, class_=kind)


def _tag(name: str, content: str = "", **attributes: float | str) -> Markup:
    """Escapes ``content`` unless it is markup already."""
    pairs = Markup().join(
        Markup(' {}="{}"').format(key.rstrip("_").replace("_", "-"), v if isinstance(v, str) else round(v, 1))
        for key, v in attributes.items()
    )
    return Markup("<{0}{1}>{2}</{0}>").format(name, pairs, content)
