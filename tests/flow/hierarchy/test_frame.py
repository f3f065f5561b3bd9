"""The floorplans of tiles and chips, and their power meshes."""

import math
from itertools import combinations

import pytest

from megamul_flow.hierarchy import mesh
from megamul_flow.hierarchy.frame import HIGH_RADIX, ROW, Box, chip_frame, shuffle_order, tile_frame

MACRO = 1_149_720, 431_975
PORTS = ["clk", *(f"result[{bit}]" for bit in range(660))]
NO_RINGS = {net: [] for net in mesh.NETS}


def tile(count):
    names = [f"sub_cache_{side}.macro_{number}" for side in range(2) for number in range(count)]
    return tile_frame(280_000, names, MACRO, PORTS)


def chip(lanes):
    size = tile(6).width, tile(6).height
    ports = ["clk", *(f"{side}_axis_data_tdata[{bit}]" for side in "sm" for bit in range(512))]
    return chip_frame(
        140_000 * lanes, {number: f"tile_{number}" for number in range(lanes)}, size, ports
    ), size


def overlap(one, other, margin=0):
    across = min(one.right, other.right) - max(one.left, other.left)
    return min(across, min(one.top, other.top) - max(one.bottom, other.bottom)) > -margin


FRAMES = {f"tile of {count}": (tile(count), MACRO) for count in (1, 2, 3, 8)}
FRAMES |= {f"chip of {lanes}": chip(lanes) for lanes in (2, 4, 16)}
BANK = 1_154_260, 559_595
BANKED = tile_frame(
    1_243_000,
    [f"region_{side}.bank_{n}.macro" for side in range(2) for n in range(4)],
    BANK,
    PORTS,
    HIGH_RADIX,
)
HYPERCUBE = chip_frame(
    2_140_000,
    {n: f"tile_{n}" for n in range(16)},
    (BANKED.width, BANKED.height),
    ["m_axis", "rst"],
    HIGH_RADIX,
)
FRAMES |= {"tile of banks": (BANKED, BANK), "hypercube": (HYPERCUBE, (BANKED.width, BANKED.height))}


@pytest.mark.parametrize(("frame", "size"), FRAMES.values(), ids=FRAMES)
def test_macros_rows_and_ports_keep_apart_on_the_die(frame, size):
    macros = [Box(x, y, x + size[0], y + size[1]) for x, y, _ in frame.macros.values()]
    rows = [Box(left, row * ROW, right, (row + 1) * ROW) for row, (left, right) in frame.rows.items()]
    ports = [box for _, box in frame.ports.values()]
    for box in macros + rows + ports:
        assert 0 <= box.left < box.right <= frame.width
        assert 0 <= box.bottom < box.top <= frame.height
    assert not any(overlap(*pair) for pair in combinations(macros, 2))
    assert not any(overlap(row, macro, margin=2000) for row in rows for macro in macros)
    assert not any(overlap(*pair, margin=300) for pair in combinations(ports, 2))


def test_no_port_is_left_out():
    assert set(tile(1).ports) == set(tile(8).ports) == set(PORTS)
    assert len(chip(2)[0].ports) == 1025


@pytest.mark.parametrize("count", [1, 2, 3, 8])
@pytest.mark.parametrize("straps", [mesh.narrow_straps, mesh.paired_bump_straps])
def test_every_rail_and_strap_of_a_tile_has_a_via(count, straps):
    for supply in mesh.tile_mesh(tile(count), NO_RINGS, straps(tile(count).height)).values():
        places = {layer: {(x, y) for via, x, y in supply.vias if via == name} for layer, name in
                  (("met1", "supply_12"), ("met4", "supply_45"), ("met5", "supply_45"))}  # fmt: skip
        for layer, box in supply.wires:
            assert any(box.left <= x <= box.right and box.bottom <= y <= box.top for x, y in places[layer])


def test_the_chips_straps_lie_on_those_of_every_tile():
    frame, _ = chip(16)
    for net, supply in mesh.chip_mesh(frame, mesh.narrow_straps(frame.height)).items():
        straps = {(box.bottom, box.top) for layer, box in supply.wires if layer == "met5"}
        pins = mesh.tile_mesh(tile(6), NO_RINGS, mesh.narrow_straps(tile(6).height))[net].ports
        assert {
            (y + box.bottom, y + box.top) for _, y, _ in frame.macros.values() for _, box in pins
        } == straps


@pytest.mark.parametrize("lanes", [2, 4, 8, 16])
def test_every_tile_has_one_place(lanes):
    assert sorted(shuffle_order(lanes, 2)) == list(range(lanes))


def test_the_tiles_of_one_relay_are_neighbours_and_the_hub_is_at_the_ports():
    for first in range(0, 16, 4):
        places = [HYPERCUBE.macros[f"tile_{first + n}"] for n in range(4)]
        assert [(x, y - places[0].y) for x, y, _ in places] == [
            (places[0].x, n * BANKED.height) for n in range(4)
        ]
    assert {box.bottom for _, box in HYPERCUBE.ports.values()} == {HYPERCUBE.logic.bottom} == {0}
    assert HYPERCUBE.logic.top < HYPERCUBE.height / 2


@pytest.mark.parametrize(
    ("whole", "part", "lay"),
    [(HYPERCUBE, BANKED, mesh.bump_straps), (chip(16)[0], tile(6), mesh.paired_bump_straps)],
)
def test_bumps_keep_their_pitch_on_straps_that_lie_on_the_tiles_own(whole, part, lay):
    supplies = mesh.bumped_mesh(whole, lay(part.height, 8))
    inside = mesh.tile_mesh(part, NO_RINGS, lay(part.height))
    for net, supply in supplies.items():
        straps = {(box.bottom, box.top) for layer, box in supply.wires if layer == "met5"}
        storeys = {y for _, y, _ in whole.macros.values()}
        assert {(y + box.bottom, y + box.top) for y in storeys for _, box in inside[net].ports} == straps
        assert {(box.bottom - 3000, box.top + 3000) for _, box in supply.ports} == straps
    corners = [
        box[:2] for supply in supplies.values() for _, box in supply.ports if box.top < 2 * part.height
    ]
    assert min(math.dist(*pair) for pair in combinations(corners, 2)) >= 180_000
