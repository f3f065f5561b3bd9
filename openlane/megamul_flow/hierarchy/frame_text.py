"""A frame and its power mesh as a DEF floorplan, and a tile's as the LEF by which the chip places it."""

from collections.abc import Iterator, Mapping

from .frame import ROW, SITE, Box, Frame
from .mesh import VIAS, SupplyNet

_TRACKS = {
    "li1": (460, 340),
    "met1": (460, 340),
    "met2": (460, 340),
    "met3": (460, 680),
    "met4": (920, 680),
    "met5": (3680, 3400),
}

# Half of the smallest gate, since the tile keeps its own part of the wire to half of what the gate may have.
_INPUT_GATE_UM2 = 0.063


def floorplan_def(
    top: str,
    frame: Frame,
    masters: Mapping[str, str],
    mesh: Mapping[str, SupplyNet],
    vias: Mapping[str, list[tuple[str, Box]]] = VIAS,
) -> str:
    """``masters`` names the macro of each instance."""

    def lines() -> Iterator[str]:
        yield f"VERSION 5.8 ;\nDESIGN {top} ;\nUNITS DISTANCE MICRONS 1000 ;"
        yield f"DIEAREA ( 0 0 ) ( {frame.width} {frame.height} ) ;"
        for row, (left, right) in frame.rows.items():
            place = f"{left} {row * ROW} {'FS' if row % 2 else 'N'}"
            yield f"ROW ROW_{row} unithd {place} DO {(right - left) // SITE} BY 1 STEP {SITE} 0 ;"
        for layer, pitches in _TRACKS.items():
            for axis, start, pitch, end in zip(
                "XY", (230, 170), pitches, (frame.width, frame.height), strict=True
            ):
                yield f"TRACKS {axis} {start} DO {end // pitch} STEP {pitch} LAYER {layer} ;"

        yield f"VIAS {len(vias)} ;"
        for name, shapes in vias.items():
            yield f"- {name} {' '.join(f'+ RECT {layer} {_corners(box)}' for layer, box in shapes)} ;"
        yield f"END VIAS\nCOMPONENTS {len(frame.macros)} ;"
        for name, (x, y, orientation) in frame.macros.items():
            yield f"- {name} {masters[name]} + FIXED ( {x} {y} ) {orientation} ;"

        yield f"END COMPONENTS\nPINS {len(frame.ports) + len(mesh)} ;"
        for name, shape in frame.ports.items():
            yield f"- {name} + NET {name} {_port(*shape)} ;"
        for net, supply in mesh.items():
            yield f"- {net} + NET {net} + SPECIAL + DIRECTION INOUT + USE {_use(net)}"
            yield from (_port(*shape) for shape in supply.ports)
            yield ";"

        yield f"END PINS\nSPECIALNETS {len(mesh)} ;"
        for net, supply in mesh.items():
            parts = [_wire(*wire) for wire in supply.wires]
            parts += [f"{vias[via][0][0]} 0 + SHAPE STRIPE ( {x} {y} ) {via}" for via, x, y in supply.vias]
            yield f"- {net} + USE {_use(net)} + ROUTED " + "\n NEW ".join(parts) + " ;"
        yield "END SPECIALNETS\nEND DESIGN\n"

    return "\n".join(lines())


def abstract_lef(top: str, frame: Frame, directions: Mapping[str, str], mesh: Mapping[str, SupplyNet]) -> str:
    def shape(layer: str, box: Box) -> str:
        return f"LAYER {layer} ; RECT {' '.join(f'{edge / 1000:.3f}' for edge in box)} ;"

    lines = [
        'VERSION 5.7 ;\nBUSBITCHARS "[]" ;',
        f"MACRO {top}\n  CLASS BLOCK ;\n  FOREIGN {top} 0 0 ;\n  ORIGIN 0 0 ;",
        f"  SIZE {frame.width / 1000:.3f} BY {frame.height / 1000:.3f} ;\n  SYMMETRY X Y ;",
    ]
    for name, port in frame.ports.items():
        gate = f" ANTENNAGATEAREA {_INPUT_GATE_UM2} ;" * (directions[name] == "input")
        kind = f"DIRECTION {directions[name].upper()} ;{gate}"
        lines.append(f"  PIN {name}\n    {kind} PORT {shape(*port)} END\n  END {name}")
    for net, supply in mesh.items():
        ports = "".join(f"    PORT {shape(*port)} END\n" for port in supply.ports)
        lines.append(f"  PIN {net}\n    DIRECTION INOUT ; USE {_use(net)} ;\n{ports}  END {net}")
    inside = Box(0, 0, frame.width - 1200, frame.height)
    lines += [
        "  OBS",
        *(f"    {shape(f'met{layer}', inside)}" for layer in range(1, 5)),
        f"  END\nEND {top}\nEND LIBRARY\n",
    ]
    return "\n".join(lines)


def _use(net: str) -> str:
    return "GROUND" if net.startswith(("VGND", "vss")) else "POWER"


def _corners(box: Box) -> str:
    return f"( {box.left} {box.bottom} ) ( {box.right} {box.top} )"


def _port(layer: str, box: Box) -> str:
    x, y = (box.left + box.right) // 2, (box.bottom + box.top) // 2
    about_centre = Box(box.left - x, box.bottom - y, box.right - x, box.top - y)
    return f"+ PORT + LAYER {layer} {_corners(about_centre)} + FIXED ( {x} {y} ) N"


def _wire(layer: str, box: Box) -> str:
    x, y = (box.left + box.right) // 2, (box.bottom + box.top) // 2
    if layer == "met4":
        return f"{layer} {box.right - box.left} + SHAPE STRIPE ( {x} {box.bottom} ) ( {x} {box.top} )"
    kind = "FOLLOWPIN" if layer == "met1" else "STRIPE"
    return f"{layer} {box.top - box.bottom} + SHAPE {kind} ( {box.left} {y} ) ( {box.right} {y} )"
