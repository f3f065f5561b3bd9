import random
from collections import Counter

import pytest
from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from megamul_flow.block import PhysicalBlock
from megamul_flow.synthesis import synthesise
from megamul_pdk import cache, cells, library
from megamul_rtl.arithmetic.gate_rows import FullAdderRow, SelectRow
from megamul_rtl.config import PRESETS
from megamul_rtl.export import export_block
from megamul_sim.icarus import Icarus, Pins


class Rows(wiring.Component):
    """Both kinds of row, each with constants in half of its columns."""

    a: In(8)
    b: In(8)
    c: In(4)
    select: In(3)
    sum: Out(8)
    carry: Out(8)
    y: Out(8)

    def elaborate(self, platform):
        m = Module()
        m.submodules.adders = adders = FullAdderRow(8)
        m.submodules.selectors = selectors = SelectRow(8)
        for row in (adders, selectors):
            m.d.comb += [row.a.eq(self.a), row.b.eq(self.b), row.c.eq(self.c | 0xA0)]
        m.d.comb += selectors.select.eq(self.select)
        for port, value in ((self.sum, adders.sum), (self.carry, adders.carry), (self.y, selectors.y)):
            register = Signal(8, reset_less=True)
            m.d.sync += register.eq(value)
            m.d.comb += port.eq(register)
        return m


@pytest.fixture(scope="module")
def rows(sky130):
    return synthesise(PhysicalBlock("rows", export_block(Rows(), "rows"), 100, None, PRESETS["mini"]))


def test_columns_become_chosen_cells_unless_an_input_is_constant(rows):
    counts = Counter(cell.removeprefix(f"{library.NAME}__") for cell in rows.instances.values())
    assert (counts["fa_1"], counts["dfxtp_1"]) == (4, 24)
    selectors = Counter(cell for name, cell in rows.instances.items() if name.startswith("selectors_column"))
    assert selectors == {f"{library.NAME}__a22o_1": 4, f"{library.NAME}__a21oi_1": 4}


def test_spaces_in_the_folders_change_nothing(rows, tmp_path, monkeypatch):
    folder = tmp_path / "my files"
    folder.mkdir()
    (folder / "tools").symlink_to(cache.root() / "tools")
    for variable in ("TMPDIR", "MEGAMUL_CACHE"):
        monkeypatch.setenv(variable, str(folder))
    again = synthesise(PhysicalBlock("rows", export_block(Rows(), "rows"), 100, None, PRESETS["mini"]))
    assert again.netlist.is_relative_to(folder)
    assert again.instances == rows.instances


def test_the_area_is_that_of_the_cells(rows):
    areas = library.cell_areas()
    assert areas[f"{library.NAME}__fa_1"] == pytest.approx(7.36 * 2.72)
    assert rows.areas_um2() == {
        "": pytest.approx(sum(areas[cell] for cell in rows.instances.values()), abs=0.1)
    }


def test_the_netlist_computes_what_the_rtl_says(rows):
    pins = Pins("rows", {"a": 8, "b": 8, "c": 4, "select": 3}, {"sum": 8, "carry": 8, "y": 8})
    draw = random.Random(1).getrandbits
    with Icarus([rows.netlist, *cells.verilog()], pins) as gates:
        for _ in range(100):
            inputs = {name: draw(bits) for name, bits in pins.inputs.items()}
            a, b, c = inputs["a"], inputs["b"], inputs["c"] | 0xA0
            chosen = [word * (inputs["select"] >> i & 1) for i, word in enumerate((a, b, c))]
            gates.cycle(**inputs)
            assert gates.cycle() == {
                "sum": a ^ b ^ c,
                "carry": a & b | a & c | b & c,
                "y": ~(chosen[0] | chosen[1] | chosen[2]) & 0xFF,
            }
