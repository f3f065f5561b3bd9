"""Each geometric check passes a tiny good layout, and finds the one fault that tiny_layouts.py plants."""

import json
import subprocess
from pathlib import Path

import pytest

import megamul_flow
from megamul_pdk import library
from megamul_pdk.openroad import LAYOUT

pytestmark = pytest.mark.xdist_group("geometry")

OFF_LI1 = "mcon not wholly on a cell's li1"
UNTAPPED = ["nwell tap further than 15 µm", "substrate tap further than 15 µm"]
METAL_RULES = {
    "width": "width",
    "spacing": "spacing",
    "notch": "spacing",
    "corner": "spacing",
    "wide": "spacing",
    "area": "area",
    "grid": "off the grid",
}
CUTS = {"mcon": [1], "via": [1, 2], "via2": [2, 3], "via3": [3, 4], "via4": [4, 5]}


@pytest.fixture(scope="module")
def found(sky130, tmp_path_factory):
    script = Path(__file__).with_name("tiny_layouts.py")
    done = subprocess.run(
        [LAYOUT.prefix() / "bin" / "python", script, library.librelane_root() / "sky130A"],
        cwd=tmp_path_factory.mktemp("layouts"),
        env=LAYOUT.variables() | {"PYTHONPATH": str(Path(megamul_flow.__file__).parent)},
        stdout=subprocess.PIPE,
        check=True,
    )
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("case", "rule"),
    [
        *((f"met{n} {case}", f"met{n} {rule}") for n in range(1, 6) for case, rule in METAL_RULES.items()),
        *((f"met{n} hole", f"met{n} hole") for n in range(1, 5)),
        *((f"{cut} {rule}", f"{cut} {rule}") for cut in CUTS for rule in ("size", "spacing")),
        *(
            (f"{cut} enclosure met{n} {where}", f"{cut} enclosure by met{n}")
            for cut, metals in CUTS.items()
            for n in metals
            for where in ("side", "ends")
        ),
    ],
)
def test_a_wiring_rule_is_broken_by_one_step_of_the_grid(found, case, rule):
    met, broken = (set(found[f"{case} {verdict}"]) - {OFF_LI1} for verdict in ("met", "broken"))
    assert not met
    assert [each.startswith(rule) for each in broken] == [True]


@pytest.mark.parametrize(
    ("case", "rules"),
    [
        ("kissing corners", ["met1 spacing < 0.14", "met1 width < 0.14"]),
        ("row", []),
        ("overlap", ["cells overlap"]),
        ("gap", ["gap that breaks the wells"]),
        ("off the sites", ["cell off the sites"]),
        ("upside down", ["cell upside down in its row"]),
        ("short row", ["row too short"]),
        ("far from a tap", UNTAPPED),
        ("tap in another well", UNTAPPED),
        ("overhang", [OFF_LI1]),
        ("pad in the open", []),
        ("pad near a pin", ["li1 spacing < 0.17"]),
        ("pad on two pins", ["li1 that is not one shape of the cells"]),
        ("contact off its pad", ["mcon not wholly on li1"]),
        ("li1 wire", ["li1 drawn by the routing"]),
        ("near a rail", ["met1 spacing < 0.14"]),
        ("mcon on a rail", [OFF_LI1, "mcon too near those of a rail"]),
    ],
)
def test_rows_and_their_cells_are_checked(found, case, rules):
    assert found[case] == rules


@pytest.mark.parametrize("case", ["chip", "chip on two cores"])
def test_a_chip_with_a_mirrored_tile_passes(found, case):
    assert found[case] == {"tiles": 2, "drc": [], "lvs": []}


def test_a_tile_is_not_intact_once_a_cut_in_it_has_moved(found):
    assert found["tile changed"]["tiles"] == 0


@pytest.mark.parametrize(
    ("case", "rule"),
    [
        ("near a tile's wire", "met2 spacing < 0.14"),
        ("near a tile's strap", "met5 spacing < 1.6"),
        ("over a tile", "wire over the inside of a tile"),
    ],
)
def test_rules_hold_across_a_tiles_border(found, case, rule):
    assert found[case]["drc"] == [rule]


@pytest.mark.parametrize(
    ("case", "fault"),
    [
        ("on a tile's wire", "short: link and right/(inside"),
        ("over a tile", "untraced: "),
        ("strap not fed", "open: VPWR is in 2 pieces"),
        ("link cut", "open: link is in 2 pieces"),
        ("supply cut", "open: VPWR is in 2 pieces"),
        ("link on a rail", "short: VGND and link"),
        ("rails joined", "short: VGND and VPWR"),
        ("output landed on", "short: gate/Y and link"),
        ("buried wire landed on", "short: flop/(inside"),
        ("on a cell's own met1", "short: flop/(inside"),
        ("li1 bridge", "untraced: "),
    ],
)
def test_lvs_names_the_fault(found, case, fault):
    assert [each.startswith(fault) for each in found[case]["lvs"]] == [True]


def test_lvs_misses_a_cell_that_was_swapped(found):
    missing, extra, *_ = found["another cell"]["lvs"]
    assert missing == "missing: gate is not in the layout"
    assert extra.startswith("extra: sky130_fd_sc_hd__inv_0 ")


def test_lvs_traces_wells_through_their_taps(found):
    faults = found["tap without contacts"]["lvs"]
    assert {"open: VPWR does not reach gate/VPB", "open: VGND does not reach gate/VNB"} <= set(faults)
