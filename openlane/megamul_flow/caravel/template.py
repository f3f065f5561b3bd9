"""The pins and the supply rings that Caravel fixes, from its DEF. Lengths are in nm."""

import re
from pathlib import Path
from typing import NamedTuple

from ..hierarchy.frame import Box
from .mesh import GROUND_NETS, POWER_NETS

_POINT = r"\( (-?\d+) (-?\d+) \)"
_PIN = re.compile(r"^ +- (\S+) \+ NET (.*?);", re.MULTILINE | re.DOTALL)


class Template(NamedTuple):
    pins: dict[str, tuple[str, Box]]
    rings: dict[str, list[tuple[str, Box]]]


def read_template(path: Path) -> Template:
    """A supply's other shapes are the straps of the example project, inside the outline."""
    text = path.read_text()
    outline = re.search(rf"DIEAREA \( 0 0 \) {_POINT}", text)
    shapes = {}
    for name, body in _PIN.findall(text.partition("END PINS")[0]):
        ((x, y),) = (map(int, place) for place in re.findall(rf"(?:PLACED|FIXED) {_POINT} N", body))
        shapes[name] = [
            (layer, Box(*(int(edge) + offset for edge, offset in zip(edges, (x, y, x, y), strict=True))))
            for layer, *edges in re.findall(rf"LAYER (\w+) {_POINT} {_POINT}", body)
        ]
    width, height = map(int, outline.groups()) if outline else (0, 0)

    def is_outside(box: Box) -> bool:
        return box.right < 0 or box.top < 0 or box.left > width or box.bottom > height

    rings = {
        net: [shape for shape in shapes.pop(net, ()) if is_outside(shape[1])]
        for net in (*POWER_NETS, *GROUND_NETS)
    }
    if any(len(sides) != 4 for sides in rings.values()):
        raise ValueError(f"{path} is not the template of Caravel's wrapper: it lacks the eight supply rings")
    return Template({name: shape for name, (shape,) in shapes.items()}, rings)
