"""The whole way to a Caravel project, and what only its routed netlist can show. It takes about an hour.

pytest does not collect this file unless it is named. With ``-s`` it prints the manual's figures. To test a
project that has been written already, name its folder in ``MEGAMUL_PROJECT``.
"""

import json
import os
import random
import re
from pathlib import Path

import pytest

from caravel_programs import product_and_cycles, product_of, product_program, program
from megamul import Coprocessor
from megamul._cli import run
from megamul_flow.result import read_result
from megamul_pdk import cells, library
from megamul_pdk.caravel_precheck import CHECKS, run_precheck
from megamul_pdk.tools import STA
from megamul_rtl.caravel.wrapper import export_wrapper
from megamul_rtl.config import PRESETS
from megamul_sim.caravel.soc import gate_soc, rtl_soc, run_firmware

RING_MA = 3.1 * 6.8  # one side of it on met4, at the technology LEF's limit for the mean current


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    if written := os.environ.get("MEGAMUL_PROJECT"):
        return Path(written).resolve()
    folder = tmp_path_factory.mktemp("project")
    assert run(["caravel", "-o", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module")
def on_rtl():
    soc = rtl_soc(export_wrapper(PRESETS["caravel"]))
    return lambda firmware: run_firmware(soc, firmware, most_cycles=10**8)


def operands(size):
    return [random.Random(seed).randbytes(size) for seed in range(2)]


def test_it_is_signed_off_and_passes_the_precheck(project):
    result, tests = read_result(project / "signoff/result.json"), json.loads((project / "signoff/tests.json").read_text())
    assert set(result.violations.model_dump().values()) == {0}
    assert result.slow_clock_mhz == 40
    assert tests["precheck"] == dict.fromkeys(CHECKS, "pass") | dict.fromkeys(("lvs", "oeb"), "not run")
    assert tests["scan"]["coverage"] >= 0.95


def test_the_precheck_can_fail(project, tmp_path):
    for name in ("gds", "verilog/rtl"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "gds/user_project_wrapper.gds").symlink_to(project / "gds/user_project_wrapper.gds")
    defines = (project / "verilog/rtl/user_defines.v").read_text()
    (tmp_path / "verilog/rtl/user_defines.v").write_text(re.sub(".*GPIO_20_INIT.*", "", defines))
    assert run_precheck(tmp_path, processes=1, note=print, checks=("gpio_defines",))["gpio_defines"].status == "fail"


def test_firmware_multiplies_on_the_routed_netlist(project, on_rtl):
    a, b = operands(12)
    soc = gate_soc([*sorted(project.glob("verilog/gl/*.nl.v")), *cells.verilog()])
    found = product_and_cycles(run_firmware(soc, product_program(a, b), most_cycles=20_000))
    assert found == (product_of(a, b), product_and_cycles(on_rtl(product_program(a, b)))[1])


@pytest.mark.parametrize("size", [32, 128, 512])
def test_cycles_beside_the_processor_alone(on_rtl, size):
    a, b = operands(size)
    helped, alone = (product_and_cycles(on_rtl(product_program(a, b, alone=alone))) for alone in (False, True))
    print(f"\n{8 * size} bits: {helped[1]:,} cycles, and {alone[1]:,} alone")
    assert helped[0] == alone[0] == product_of(a, b)


def test_cycles_of_a_streamed_product(on_rtl):
    """The driver's cycles for a beat each way, applied to the beats of the host's program."""
    body = """static megamul_command load, unload;
      uint32_t word;
      megamul_set(&load, MEGAMUL_FIELD_OPCODE, MEGAMUL_OPCODE_LOAD);
      megamul_set(&load, MEGAMUL_FIELD_SOURCE, MEGAMUL_PLACE_WORDS);
      megamul_set(&load, MEGAMUL_FIELD_WORDS, 256);
      megamul_set(&unload, MEGAMUL_FIELD_OPCODE, MEGAMUL_OPCODE_UNLOAD);
      megamul_set(&unload, MEGAMUL_FIELD_WORDS, 256);
      megamul_send(&load);
      REPORT(0);
      for (int beat = 0; beat < 512; beat++) megamul_put(beat);
      REPORT(0);
      megamul_send(&unload);
      REPORT(0);
      for (int beat = 0; beat < 512; beat++) megamul_get(&word);
      REPORT(0);
      return word;"""
    done = on_rtl(program(body))
    assert done.status == 511
    times = [cycle for cycle, _ in done.reports]
    put, get = (times[1] - times[0]) / 512, (times[3] - times[2]) / 512
    with Coprocessor("caravel", backend="model") as chip:
        chip.multiply(*(int.from_bytes(number) for number in operands(1_179_648 // 8)))
        work = chip._device.counters
    cycles = put * (work.beats_in + 7 * work.commands) + get * work.beats_out + work.transform_cycles
    print(f"\n{put:.1f} and {get:.1f} cycles a beat; {cycles / 40e6:.2f} s, of which the chip needs {work.cycles:,} cycles")


def test_a_products_mean_current_is_within_the_rings(project, on_rtl):
    """The clock's current all the time, and that with every net switching in each cycle that does any work."""

    def idle_watts(top, clock):
        technology, abstracts = map(str, library.lefs())
        variables = {"TECHNOLOGY": technology, "ABSTRACTS": abstracts, "LIBERTY": str(library.liberty())}
        script = Path(__file__).with_name("power.tcl")
        printed = STA.run("-exit", script, cwd=project, variables=variables | {"TOP": top, "CLOCK": clock})
        return float(re.findall(r"watts (\S+)", printed)[0])

    idle = idle_watts("user_project_wrapper", "wb_clk_i") + 16 * idle_watts("megamul_latch_bank", "clk")
    busy = read_result(project / "signoff/result.json").power_w
    body = """static uint8_t product[1280];
      const uint8_t* flash = (const uint8_t*)0x10000000;
      REPORT(0);
      status = megamul_multiply(&chip, product, flash, 640, flash + 640, 640);
      REPORT(MEGAMUL_REGISTER(TRANSFORM_CYCLES) + MEGAMUL_REGISTER(POINTWISE_CYCLES) +
             MEGAMUL_REGISTER(BEATS_IN) + MEGAMUL_REGISTER(BEATS_OUT));
      return status;"""
    (start, _), (end, working) = on_rtl(program(body)).reports
    share = working / (end - start)
    milliamps = [1000 * watts / 1.8 for watts in (idle, idle + share * (busy - idle), busy)]
    print(f"\nworking in {share:.1%} of {end - start:,} cycles; idle, mean and most: {milliamps} mA")
    assert milliamps[0] < milliamps[1] < RING_MA
