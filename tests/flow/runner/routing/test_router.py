"""The router on problems small enough to reason about. test_harden and test_levels check real layouts."""

import re
import struct
import subprocess

import pytest

from megamul_flow import programs

SITE, ROW = 460, 2720
LIBRARY = """\
die 0 0 400000 27200
master diode 920 2720 0
pin DIODE 0 0.43 shape -1 85 255 835 2465
diode diode
master gate 1380 2720 0
pin A 0.126 0 shape -1 100 1075 400 1300
pin X 0 0.4 shape -1 1000 255 1295 2465
"""
ROWS = [(10, row, 840) for row in range(1, 9)]  # the first site, the number and the sites of each

pytestmark = pytest.mark.xdist_group("levels")  # which builds the router once


@pytest.fixture
def route(tmp_path):
    def run(places, nets, walls=(), resume=False, more=(), rows=ROWS):
        """``places`` are sites and rows of gates, and each net runs from one gate to another."""
        lines = [f"row {site * SITE} {row * ROW} {sites} {row % 2}" for site, row, sites in rows]
        lines += [f"instance gate {site * SITE} {row * ROW} 0 {row % 2}" for site, row in places]
        lines += [f"supply {layer} {' '.join(map(str, box))}" for layer, *box in walls]
        lines += [f"net n{a}_{b} 0 terminal {a} X terminal {b} A" for a, b in nets]
        (tmp_path / "problem.txt").write_text(LIBRARY + "\n".join([*lines, *more]))
        checkpoint = [(tmp_path / "routes.bin").rename(tmp_path / "before.bin")] if resume else []
        done = subprocess.run(
            [programs.path("router"), tmp_path, *checkpoint], capture_output=True, text=True
        )
        return done.returncode, done.stdout

    return run


def metric(log, name):
    return int(re.search(rf"route__{name} (\d+)", log)[1])


def wires(folder):
    return dict(re.findall(r"^- (\S+)(.*?);", (folder / "wires.def").read_text(), re.MULTILINE | re.DOTALL))


def plant_route(checkpoint, segments):
    """Replaces the segments of the only net, which follow its name and its ways into pins."""
    saved, end = checkpoint.read_bytes(), 0
    for item_size in (1, 24):
        end += 8 + item_size * struct.unpack_from("Q", saved, end)[0]
    packed = b"".join(struct.pack("6i", *segment) for segment in segments)
    checkpoint.write_bytes(saved[:end] + struct.pack("Q", len(segments)) + packed)


def wall(layers, gap=(0, 0)):
    return [
        (layer, 30000, low, 32000, high) for layer in layers for low, high in ((0, gap[0]), (gap[1], 27200))
    ]


CROSSING = [(20, 2), (20, 6), (100, 6), (100, 2)], [(0, 2), (1, 3)]


def test_crossing_nets_take_the_shortest_ways(route):
    status, log = route(*CROSSING)
    assert (status, metric(log, "drc_errors")) == (0, 0)
    assert metric(log, "wirelength") == pytest.approx(2 * (78 * SITE + 4 * ROW) / 1000, abs=4)


def test_two_nets_that_need_one_track_are_reported_and_not_hidden(route):
    one_track = wall([1, 2, 3]) + wall([0], gap=(13130, 13730))
    assert metric(route(CROSSING[0], [(0, 2)], one_track)[1], "drc_errors") == 0
    status, log = route(*CROSSING, one_track)
    assert status == 0
    assert metric(log, "drc_errors") > 0
    assert "n0_2 is too near another on met1" in log


def test_a_wire_keeps_off_the_only_way_into_a_pin_that_is_not_routed_yet(route):
    # The short net goes first, and its straight way lies over the input of the gate between its ends.
    _, log = route([(20, 2), (30, 2), (25, 2), (100, 6)], [(0, 1), (3, 2)])
    assert re.search(r"round 0, .* 2 nets routed, 0 disputes", log)


def test_a_net_with_no_way_is_named(route):
    status, log = route(*CROSSING, wall(range(4)))
    assert status == 1
    assert re.search(r"Error: there is no way for n\d_\d", log)


@pytest.mark.parametrize(("site", "diodes"), [(60, 0), (800, 1)])
def test_only_a_long_wire_gets_a_diode(route, tmp_path, site, diodes):
    # The driver is boxed in below met3, so its diffusion cannot protect the rest of the wire.
    walls = [(layer, 15000, 0, 17000, 27200) for layer in (0, 1)] + [(2, 22000, 0, 400000, 27200)]
    status, log = route([(20, 2), (site, 2)], [(0, 1)], walls)
    assert (status, metric(log, "drc_errors")) == (0, 0)
    assert len((tmp_path / "diodes.txt").read_text().splitlines()) == diodes


def test_a_wire_gets_as_many_diodes_as_the_foundrys_rule_asks_for(route, tmp_path):
    # 345 µm or more on met3, whose sides are 0.8 µm high. A diode adds diffusion, but no gate.
    walls = [(layer, 15000, 0, 360000, 27200) for layer in (0, 1, 3)]
    status, log = route([(20, 2), (800, 2)], [(0, 1)], walls)
    assert (status, metric(log, "drc_errors")) == (0, 0)
    diffusion = 0.4 + 0.43 * len((tmp_path / "diodes.txt").read_text().splitlines())
    assert 1 < (2600 + 400 * diffusion) / (2 * 0.8 * 345 / 0.126) < 1.2


def test_a_net_between_an_antenna_and_the_only_free_sites_gives_way(route, tmp_path):
    # The antenna is on met1, so a diode is useless if its wire hops over the other net on met2.
    places = [(20, 2), (800, 2), (60, 4), (820, 4)]
    walls = [(layer, 15000, 0, 17000, 27200) for layer in (0, 1)] + [(2, 22000, 0, 400000, 27200)]
    walls += [(1, 22000, 0, 150000, 27200), (1, 200000, 0, 400000, 27200), (1, 150000, 0, 200000, 10000)]
    walls += [(0, 17000, 14000, 150000, 27200), (0, 200000, 14000, 400000, 27200)]
    rows = [(site, row, 3) for site, row in places] + [(330, row, 100) for row in (6, 7, 8)]

    status, log = route(places, [(0, 1), (2, 3)], walls, rows=rows)
    assert (status, metric(log, "drc_errors")) == (0, 0)
    assert "met2" in wires(tmp_path)["n2_3"]
    assert 0 < log.count("diodes") < 60  # passes, after which the router would leave the antenna


def test_a_second_run_keeps_the_nets_that_have_not_changed(route, tmp_path):
    places, nets = CROSSING
    route(places, nets)
    before = wires(tmp_path)
    _, log = route([*places[:3], (110, 2)], nets, resume=True)
    assert "1 of 2 nets to route" in log
    assert wires(tmp_path)["n0_2"] == before["n0_2"]
    assert wires(tmp_path)["n1_3"] != before["n1_3"]


def test_a_net_that_loses_its_edge_pin_to_a_delay_cell_keeps_its_way(route, tmp_path):
    places, port = [(20, 2), (800, 2)], "port 2 399100 5460 400000 5760"
    detour = wall(range(4), gap=(20000, 24000))
    route(places, [], detour, more=[f"net long 0 terminal 0 X {port}"])
    delayed = ["net long 0 terminal 0 X terminal 1 A", f"net short 0 terminal 1 X {port}"]

    status, log = route(places, [], resume=True, more=delayed)
    assert (status, metric(log, "drc_errors")) == (0, 0)
    xs = [int(x) for x in re.findall(r"\( (\d+) ", wires(tmp_path)["long"])]
    diodes = [int(line.split()[1]) for line in (tmp_path / "diodes.txt").read_text().splitlines()]
    assert 800 * SITE < max(xs) < max(800 * SITE, *diodes) + 10 * SITE < 390000  # at the cell or its diodes
    assert metric(log, "wirelength") > metric(route(places, [], more=delayed)[1], "wirelength") + 20


@pytest.mark.parametrize(("columns", "holes"), [(1, 1), (2, 0)])
def test_a_patch_that_closes_a_small_ring_is_a_fault(route, tmp_path, columns, holes):
    # A met2 wire curls back to a via, and the patch in the notch there leaves a hole of 0.13 µm² or of 0.38.
    left, right = 300, 300 + columns
    curl = [
        (left, 9, 1, right, 9, 1),
        (left, 9, 1, left, 11, 1),
        (left, 11, 1, right, 11, 1),
        (right, 10, 1, right, 11, 1),
        (right, 10, 1, right, 10, 2),
        (right, 10, 2, right + 3, 10, 2),
    ]
    problem = CROSSING[0], [(0, 2)]
    route(*problem)
    plant_route(tmp_path / "routes.bin", curl)
    _, log = route(*problem, resume=True)
    assert "RECT" in wires(tmp_path)["n0_2"]
    assert metric(log, "drc_errors") == log.count("n0_2 is too near itself on met2") == holes


def test_a_wire_leaves_the_place_of_a_finding_and_the_others_stay(route, tmp_path):
    problem = [(20, 2), (200, 2), (20, 7), (200, 7)], [(0, 1), (2, 3)]
    route(*problem)
    before = wires(tmp_path)
    layer, y = max(crossings(before["n0_1"], 50000))
    (tmp_path / "findings.txt").write_text(f"{layer - 1} 49900 {y - 100} 50100 {y + 100}\n")

    status, log = route(*problem, resume=True)
    assert (status, metric(log, "drc_errors")) == (0, 0)
    assert (layer, y) not in crossings(wires(tmp_path)["n0_1"], 50000)
    assert wires(tmp_path)["n2_3"] == before["n2_3"]


@pytest.mark.parametrize(("is_clock", "keeps_away"), [(0, False), (1, True)])
def test_other_wires_keep_two_tracks_from_a_trunk_of_the_clock(route, tmp_path, is_clock, keeps_away):
    only_met3 = [(layer, 15000, 0, 90000, 27200) for layer in (0, 1, 3)]
    trunk = [f"net trunk {is_clock} terminal 0 X terminal 1 A"]
    route([(24, 4), (204, 4), (20, 4), (208, 4)], [(2, 3)], only_met3, more=trunk)
    ((_, one),), ((_, other),) = (crossings(wire, 50000) for wire in wires(tmp_path).values())
    assert (abs(one - other) > 2 * 680) == keeps_away


def crossings(wire, x):
    """The metal and the height of each level piece that passes ``x``."""
    pieces = re.findall(r"met(\d) \( (\d+) (\d+) \) \( (\d+) ", wire)
    return {(int(layer), int(y)) for layer, left, y, right in pieces if int(left) < x < int(right)}
