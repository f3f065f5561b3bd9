"""The whole way to a Caravel project, and what only its routed netlist can show. It takes about an hour.

pytest does not collect this file unless it is named. With ``-s`` it prints the manual's figures. To test a
project that has been written already, name its folder in ``MEGAMUL_PROJECT``.
"""

import json
import os
import random
import re
from collections import Counter
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import pytest

from caravel_programs import product_and_cycles, product_of, product_program, program
from megamul import Coprocessor
from megamul._cli import run
from megamul_flow.block import build_wrapper
from megamul_flow.harden import place, run_folder
from megamul_flow.result import read_result
from megamul_flow.synthesis import synthesise
from megamul_pdk import cells, library
from megamul_pdk.caravel_precheck import CHECKS, run_precheck
from megamul_pdk.tools import OPENROAD, STA
from megamul_rtl.caravel.wrapper import export_wrapper
from megamul_rtl.config import PRESETS
from megamul_sim.caravel.soc import gate_soc, rtl_soc, run_firmware

SHORT, LONG = 12, 640  # bytes of each operand. The product of the long ones fills the RAM.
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
    result = read_result(project / "signoff/result.json")
    tests = json.loads((project / "signoff/tests.json").read_text())
    assert {check: count for check, count in result.violations if count != 0} == {"transistor_lvs": None}
    assert result.slow_clock_mhz == 40
    assert tests["precheck"] == dict.fromkeys(CHECKS, "pass") | dict.fromkeys(("lvs", "oeb"), "not run")
    assert tests["scan"]["coverage"] >= 0.95


def test_the_precheck_can_fail(project, tmp_path):
    for name in ("gds", "verilog/rtl"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "gds/user_project_wrapper.gds").symlink_to(project / "gds/user_project_wrapper.gds")
    defines = (project / "verilog/rtl/user_defines.v").read_text()
    (tmp_path / "verilog/rtl/user_defines.v").write_text(re.sub(".*GPIO_20_INIT.*", "", defines))
    assert (
        run_precheck(tmp_path, processes=1, note=print, checks=("gpio_defines",))["gpio_defines"].status
        == "fail"
    )


@pytest.fixture(scope="module")
def on_gates(project, tmp_path_factory):
    """A short product on the routed netlists, and its waveform."""
    waveform = tmp_path_factory.mktemp("gates") / "wrapper.vcd"
    soc = gate_soc([*sorted(project.glob("verilog/gl/*.nl.v")), *cells.verilog()])
    return run_firmware(
        soc, product_program(*operands(SHORT)), most_cycles=20_000, waveform=waveform
    ), waveform


def test_firmware_multiplies_on_the_routed_netlist(on_gates, on_rtl):
    a, b = operands(SHORT)
    cycles = product_and_cycles(on_rtl(product_program(a, b)))[1]
    assert product_and_cycles(on_gates[0]) == (product_of(a, b), cycles)


@pytest.mark.parametrize("size", [32, 128, 512])
def test_cycles_beside_the_processor_alone(on_rtl, size):
    a, b = operands(size)
    helped, alone = (
        product_and_cycles(on_rtl(product_program(a, b, alone=alone))) for alone in (False, True)
    )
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
    print(f"\n{put:.1f} and {get:.1f} cycles a beat; {cycles / 40e6:.2f} s; the chip alone: {work.cycles:,}")


def transitions_per_net(waveform, start, end):
    """Between two cycles, leaving out the clock's nets, which are those that change in every one."""
    changes, cycle = Counter(), -1
    with waveform.open() as lines:
        nets = {
            line.split()[3] for line in takewhile(lambda line: "$enddef" not in line, lines) if "$var" in line
        }
        for line in lines:
            if line[0] == "#":
                cycle = int(line[1:]) // 25_000
            elif line[0] in "01b" and start <= cycle < end:
                changes[line.split()[1] if line[0] == "b" else line[1:-1]] += 1
    data = [count for count in changes.values() if count < 2 * (end - start) - 2]
    return sum(data) / (len(nets) - len(changes) + len(data))


def working_cycles(on_rtl, size):
    """Of a product: the cycles in which the chip computes or moves a beat, and all of them."""
    body = f"""static uint8_t product[{2 * size}];
      const uint8_t* flash = (const uint8_t*)0x10000000;
      REPORT(0);
      status = megamul_multiply(&chip, product, flash, {size}, flash + {size}, {size});
      REPORT(MEGAMUL_REGISTER(TRANSFORM_CYCLES) + MEGAMUL_REGISTER(POINTWISE_CYCLES) +
             MEGAMUL_REGISTER(BEATS_IN) + MEGAMUL_REGISTER(BEATS_OUT));
      return status;"""
    (start, _), (end, working) = on_rtl(program(body)).reports
    return working, end - start


def test_a_products_mean_current_is_within_the_rings(project, on_gates, on_rtl):
    """Between the clock's own current and sign-off's, in which every net switches once in every cycle.

    All that switches in the short product is charged to its working cycles, and doubled for glitches.
    """

    def idle_watts(top, clock):
        technology, abstracts = map(str, library.lefs())
        variables = {"TECHNOLOGY": technology, "ABSTRACTS": abstracts, "LIBERTY": str(library.liberty())}
        script = Path(__file__).with_name("power.tcl")
        printed = STA.run("-exit", script, cwd=project, variables=variables | {"TOP": top, "CLOCK": clock})
        return float(re.findall(r"watts (\S+)", printed)[0])

    idle = idle_watts("user_project_wrapper", "wb_clk_i") + 16 * idle_watts("megamul_latch_bank", "clk")
    most = read_result(project / "signoff/result.json").power_w
    done, waveform = on_gates
    (start, _), (end, _), *_ = done.reports
    activity = 2 * transitions_per_net(waveform, start, end) / working_cycles(on_rtl, SHORT)[0]
    working, cycles = working_cycles(on_rtl, LONG)
    busy = idle + activity * (most - idle)
    milliamps = [1000 * watts / 1.8 for watts in (idle, idle + working / cycles * (busy - idle), busy)]
    print(
        f"\nactivity {activity:.2f} in {working / cycles:.1%} of cycles; idle, mean, working: {milliamps} mA"
    )
    assert milliamps[0] < milliamps[1] < RING_MA


def test_cost_of_the_self_test_and_of_scan():
    """Area after synthesis, and the longest path between flip-flops after placement."""
    areas = []
    for self_test, scan in ((False, False), (True, False), (True, True)):
        block = build_wrapper(replace(PRESETS["caravel"], self_test=self_test, scan=scan))
        place(block, progress=lambda *step: None)
        (placed,) = run_folder(block).glob("steps/*-repeaters/*.odb")
        variables = {"LIBERTY": str(library.liberty("ss")), "ODB": str(placed)}
        printed = OPENROAD.run("-exit", Path(__file__).with_name("inner_slack.tcl"), variables=variables)
        path_ns = 25 - float(re.findall(r"slack (\S+)", printed)[0])
        areas.append(sum(synthesise(block).areas_um2().values()) / 1e6)
        print(f"\n{self_test=} {scan=}: {areas[-1]:.3f} mm², {path_ns:.1f} ns")
        assert 0 < path_ns < 25
    assert areas[0] < areas[1] < areas[2] < 1.25 * areas[0]
