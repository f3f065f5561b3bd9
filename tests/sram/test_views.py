"""Freshly generated macros, and their views as the tools read them."""

import json
import re
import subprocess

import pytest

from megamul_pdk import cache
from megamul_pdk.tools import LIBRELANE, STA, ToolError
from megamul_sram import compiler
from megamul_sram.area import outline
from megamul_sram.macro import Macro
from megamul_sram.plan import plan_sub_cache
from megamul_sram.repairs import repair_lef
from sram import stock_layout

MACRO = plan_sub_cache(32).macro

# Prints the LEF's pin area that has no metal under it in the GDS, and its smallest pin, in µm².
PINS_AGAINST_METAL = """
import json, re, sys, klayout.db as db
layout = db.Layout()
layout.read(sys.argv[1])
pins = open(sys.argv[2]).read().partition("OBS")[0]
bare, areas = 0, []
for name, number in (("met3", 70), ("met4", 71)):
    boxes = [db.DBox(*map(float, box.split())) for box in re.findall(name + r" ;\\s+RECT (.*);", pins)]
    metal = db.Region(layout.top_cell().begin_shapes_rec(layout.layer(number, 20)))
    bare += (db.Region([db.Polygon(box.to_itype(layout.dbu)) for box in boxes]) - metal).area()
    areas += [box.area() for box in boxes]
print(json.dumps([bare * layout.dbu**2, min(areas), len(areas)]))
"""


def test_without_the_mends_the_layout_is_that_of_openram_as_shipped(generate, tmp_path):
    compiler.run_openram(stock_layout.MACRO, tmp_path, mends=False)
    assert stock_layout.digest(tmp_path / f"{stock_layout.MACRO.name}.gds") == stock_layout.DIGEST


@pytest.mark.parametrize("macro", [MACRO, stock_layout.MACRO])
def test_the_recorded_outline_is_the_generated_one(generate, macro):
    views = generate(macro)
    assert outline(macro) == (views.width_um, views.height_um, True)


def test_a_second_request_runs_nothing(generate, monkeypatch):
    first = generate(MACRO)
    monkeypatch.delattr(compiler, "run_openram")
    assert generate(MACRO) == first


def test_a_failure_of_openram_is_one_line_and_leaves_nothing(generate):
    with pytest.raises(ToolError, match=r"^OpenRAM failed: .+$"):
        generate(Macro(16, 8, 3))
    assert not [path for path in compiler.compiled(MACRO).parent.glob("*_m3-*") if path.is_dir()]


def test_every_pin_is_real_metal_of_at_least_the_minimum_area(generate):
    views = generate(MACRO)
    python = LIBRELANE.environment.prefix() / "bin" / "python"
    output = subprocess.check_output([python, "-I", "-c", PINS_AGAINST_METAL, views.gds, views.lef])
    bare, smallest, count = json.loads(output)
    assert bare == 0
    assert smallest >= 0.24
    assert count == sum(port.bits for port in MACRO.ports) + 8  # and the four sides of two rings


def test_a_lef_in_another_form_is_refused_and_not_half_repaired(generate):
    with pytest.raises(RuntimeError, match="no match for 'DATABASE MICRONS 2000'"):
        repair_lef(generate(MACRO).lef.read_text(), MACRO)


@pytest.fixture
def timer(generate, sky130, tmp_path):
    """Runs Tcl on the macro alone, with each of its ports a port of the design, and a 20 ns clock."""
    views = generate(MACRO)
    cell = views.blackbox.read_text().replace(MACRO.name, "top")
    header = re.sub(r"(?s)`ifdef.*`endif", "", cell[cell.index("module top") : cell.index("endmodule")])
    connections = ", ".join(f".{port.name}({port.name})" for port in MACRO.ports)
    (tmp_path / "top.v").write_text(f"{header}{MACRO.name} macro({connections});\nendmodule\n")

    def run(liberty, commands):
        (tmp_path / "script.tcl").write_text(f"""
            read_lef {{{sky130}/libs.ref/sky130_fd_sc_hd/techlef/sky130_fd_sc_hd__nom.tlef}}
            read_lef {{{views.lef}}}
            read_liberty {{{liberty}}}
            read_verilog top.v
            link_design top
            create_clock -name clk -period 20 {{clk0 clk1}}
            set_input_delay 0 -clock clk [all_inputs -no_clocks]
            set_output_delay 0 -clock clk [all_outputs]
            {commands}
        """)
        output = STA.run("script.tcl", cwd=tmp_path)
        assert "warning" not in output.lower()
        return output

    return run


@pytest.mark.parametrize("corner", ["tt", "ss", "ff", "ss_cold"])
def test_the_timer_sees_the_characterised_timing(generate, timer, corner):
    views = generate(MACRO)
    timing = views.timing.corners[corner]
    report = timer(
        views.liberty[corner],
        """
        report_checks -path_delay max -to {dout1[63]} -format end
        report_checks -path_delay min -to {dout1[63]} -format end
        report_checks -path_delay max -from {addr1[3]} -format end
        report_checks -path_delay min -from {din0[63]} -format end
        report_check_types -min_period
        report_check_types -min_pulse_width
        """,
    )
    slacks = [float(slack) for slack in re.findall(r"(\S+) \((?:MET|VIOLATED)\)", report)]
    expected = [10 - timing.access, timing.retain, 20, -timing.hold]
    expected += [20 - timing.period, 10 - timing.low]
    assert slacks == pytest.approx(expected, abs=0.011)


def test_the_packaged_timing_is_that_of_todays_layout(generate):
    """If this fails, run ``megamul sram --characterise --record`` for each packaged macro."""
    views = generate(MACRO)
    assert (views.timing.macro, views.timing.layout) == (MACRO, cache.digest(views.gds))


def test_every_input_pin_has_a_gate_area_for_the_antenna_check(generate):
    pins = re.findall(
        r"PIN (\S+)\s+DIRECTION INPUT ;\s+ANTENNAGATEAREA (\S+) ;", generate(MACRO).lef.read_text()
    )
    assert len(pins) == sum(port.bits for port in MACRO.ports if port.direction == "input")
    assert dict(pins)["clk1"] == "0.222"
    assert dict(pins)["din0[63]"] == "0.6"
