"""Shapes that are added to the finished GDS: a wider guard ring, and fill in gaps that are too narrow."""

from klayout import db

Layer = tuple[int, int]

_DEEP_WELL, _WELL, _DIFFUSION, _TAP = (64, 18), (64, 20), (65, 20), (65, 44)
_N_IMPLANT, _P_IMPLANT = (93, 44), (94, 20)
# In nm.
_RING_OVERLAP, _IMPLANT_RULE, _IMPLANT_TO_OPPOSITE, _GRID = 1030, 380, 130, 5
_METAL_SPACING = {(68, 20): 140, (69, 20): 140, (70, 20): 300, (71, 20): 300}


def add(gds: str) -> None:
    layout = db.Layout()
    layout.read(gds)
    top = layout.top_cell()

    def periphery(layer: Layer) -> db.Region:
        shapes = top.begin_shapes_rec(layout.layer(*layer))
        shapes.unselect_cells("*_bitcell_array")
        return db.Region(shapes).merged()

    deep_well = periphery(_DEEP_WELL)
    fills = {_WELL: deep_well - deep_well.sized(-_RING_OVERLAP)}
    n_type = (periphery(_DIFFUSION) + periphery(_TAP)) & periphery(_N_IMPLANT)
    fills[_P_IMPLANT] = _bridges(periphery(_P_IMPLANT), forbidden=n_type.sized(_IMPLANT_TO_OPPOSITE))
    for layer, spacing in _METAL_SPACING.items():  # a notch lies within one polygon, so it joins no two nets
        fills[layer] = _boxes(periphery(layer).notch_check(spacing, metrics=db.Metrics.Projection))
    for layer, fill in fills.items():
        top.shapes(layout.layer(*layer)).insert(fill.merged())

    saving = db.SaveLayoutOptions()
    saving.write_context_info = saving.gds2_write_timestamps = False
    layout.write(gds, saving)


def _bridges(implant: db.Region, forbidden: db.Region) -> db.Region:
    """The substrate taps of two mirrored rows face each other across their rail. Join each pair."""
    bridges = db.Region()
    for gap in _boxes(implant.space_check(_IMPLANT_RULE)).each():
        taps = [tap.bbox() for tap in implant.interacting(db.Region(gap).sized(1)).each()]
        left, right = max(tap.left for tap in taps), min(tap.right for tap in taps)
        bottom, top = min(tap.bottom for tap in taps), max(tap.top for tap in taps)
        # Where they are not in line, the bridge carries one of them on past the other, so it has no neck.
        for start, end in (
            (min(left, right), max(left + _IMPLANT_RULE, right)),
            (min(left, right - _IMPLANT_RULE), max(left, right)),
        ):
            bridge = db.Region(db.Box(start, bottom, end, top)) - implant
            if (bridge & forbidden).is_empty():
                bridges += bridge
                break
    return bridges


def _boxes(gaps: db.EdgePairs) -> db.Region:
    """Each gap's box, grown to the grid."""
    boxes = db.Region()
    for box in (gap.bbox() for gap in gaps.each()):
        low, high = (box.left, box.bottom), (box.right, box.top)
        boxes.insert(db.Box(*(nm - nm % _GRID for nm in low), *(nm + -nm % _GRID for nm in high)))
    return boxes
