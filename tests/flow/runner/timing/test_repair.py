"""Where repair puts its buffers, on one net in a bare row. OpenROAD runs the script without LibreLane."""

from pathlib import Path

import pytest

import megamul_flow
from megamul_pdk import library
from megamul_pdk.tools import OPENROAD

SCRIPT = Path(megamul_flow.__file__).with_name("runner") / "timing" / "repair.tcl"
SITE_UM, SITES = 0.46, 8000

# What the script takes from LibreLane. Each cell is written as its kind, its place in µm and its driver.
STAND_IN = """
proc read_pnr_libs {} { read_liberty $::env(LIBERTY) }
rename read_db {}
proc read_db {file} { read_lef $::env(TECHNOLOGY); read_lef $::env(ABSTRACTS); read_def $file }
proc set_global_vars {} { set ::db [ord::get_db]; set ::block [ord::get_db_block] }
proc write_views {} {
    set file [open cells.tsv w]
    foreach cell [$::block getInsts] {
        set net [[$cell findITerm A] getNet]
        set driver [expr {$net eq "NULL" ? "" : [[[$net getFirstOutput] getInst] getName]}]
        set left [expr {[lindex [$cell getLocation] 0] / 1000.0}]
        puts $file [join [list [$cell getName] [[$cell getMaster] getName] $left $driver] \\t]
    }
    close $file
}
"""

pytestmark = pytest.mark.usefixtures("sky130")


@pytest.fixture
def repaired(tmp_path):
    def run(driver, sinks_um):
        """For each sink, the kinds and places of the cells from the driver to it."""
        cells = {"driver": (driver, 0)} | {f"sink{n}": ("inv_1", um) for n, um in enumerate(sinks_um)}
        placed = (
            f"- {name} sky130_fd_sc_hd__{kind} + PLACED ( {round(um / SITE_UM) * 460} 0 ) N ;"
            for name, (kind, um) in cells.items()
        )
        sinks = list(cells)[1:]
        lines = [
            "VERSION 5.8 ; DESIGN row ; UNITS DISTANCE MICRONS 1000 ;",
            f"DIEAREA ( 0 0 ) ( {SITES * 460} 2720 ) ;",
            f"ROW only unithd 0 0 N DO {SITES} BY 1 STEP 460 0 ;",
            *(f"COMPONENTS {len(cells)} ;", *placed, "END COMPONENTS"),
            f"NETS 1 ; - long ( driver X ) {' '.join(f'( {sink} A )' for sink in sinks)} ; END NETS",
            "END DESIGN",
        ]
        (tmp_path / "openroad/common").mkdir(parents=True)
        files = {"row.def": "\n".join(lines), "overloaded.txt": "driver/X\n", "delays.tsv": ""}
        for name, text in (files | {"openroad/common/io.tcl": STAND_IN}).items():
            (tmp_path / name).write_text(text)
        technology, abstracts = map(str, library.lefs())
        variables = {"TECHNOLOGY": technology, "ABSTRACTS": abstracts, "LIBERTY": str(library.liberty())}
        variables |= {"SCRIPTS_DIR": ".", "STEP_DIR": ".", "CURRENT_ODB": "row.def"}
        OPENROAD.run("-exit", SCRIPT, cwd=tmp_path, variables=variables)
        rows = (line.split("\t") for line in (tmp_path / "cells.tsv").read_text().splitlines())
        after = {name: (kind.partition("__")[2], float(um), source) for name, kind, um, source in rows}

        def way_to(name):
            kind, um, source = after[name]
            return [*(way_to(source) if source else []), (kind, um)]

        return [way_to(sink) for sink in sinks]

    return run


def test_a_weak_driver_gets_a_strong_one_beside_it(repaired):
    (way,) = repaired("buf_1", [3000])
    assert [kind for kind, _ in way] == ["buf_1", "buf_8", "inv_1"]
    assert way[1][1] < 5


def test_a_strong_driver_hands_the_further_sinks_of_a_short_net_to_one_buffer(repaired):
    ways = repaired("buf_8", [100, 200, 1100, 1300])
    assert [len(way) for way in ways] == [2, 2, 3, 3]
    assert ways[2][1] == ways[3][1] == ("buf_8", pytest.approx(600, abs=10))


def test_a_long_net_gets_a_row_of_repeaters_and_each_sink_the_nearest(repaired):
    near, midway, far = repaired("buf_8", [100, 1300, 3000])
    assert [um for _, um in far] == pytest.approx([0, 600, 1200, 1800, 2400, 3000], abs=10)
    assert (near[:-1], midway[:-1]) == (far[:1], far[:3])
