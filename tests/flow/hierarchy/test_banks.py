"""A small chip whose tiles have the high-radix datapath's regions goes through both levels, on bumps."""

import random
from pathlib import Path

import pytest
from amaranth.hdl import Cat, Module, Signal
from amaranth.lib.wiring import In, Out

from megamul_flow.block import LOGIC_MHZ, PhysicalBlock
from megamul_flow.harden import harden
from megamul_flow.runner.timing import slacks
from megamul_rtl.arithmetic.pipeline import delay
from megamul_rtl.clock_gate import gate_clock
from megamul_rtl.config import PRESETS
from megamul_rtl.datapaths.high_radix.relay import Relay
from megamul_rtl.datapaths.high_radix.tile.region import Region
from megamul_rtl.export import Block, Design, export_block
from megamul_rtl.isa.lines.geometry import geometry_of
from megamul_sim.icarus import Icarus, Pins
from megamul_sim.switching import Switching
from megamul_sram import sub_cache
from megamul_sram.plan import plan_sub_cache

CONFIG = PRESETS["mini_turbo"]

pytestmark = pytest.mark.xdist_group("banks")


class Tile(Block):
    """Writes a byte all over one bank of each region in every window, and reads the bank after next."""

    def __init__(self):
        super().__init__({"operation": In(8), "from_port": In(8), "result": Out(8)})

    def elaborate(self, platform):
        m = Module()
        step, operation, byte = Signal(3), delay(m, self.operation, 1), delay(m, self.from_port, 1)
        m.d.sync += step.eq(step + 1)
        m.submodules.gated = gated = Relay(8)
        gate_clock(m, "gated", operation[0], gated)
        m.d.comb += gated.heard.eq(byte)
        folded = 0
        for number in range(2):
            m.submodules[f"region_{number}"] = region = Region(geometry_of(CONFIG))
            m.d.comb += [
                region.tick.eq(~step[0]),
                region.data.eq(Cat(gated.told ^ operation for _ in range(16))),
                region.writes[number].eq(Cat(step[0], step[1:], operation[7])),
                region.reads[number].eq(Cat(step[0], step[1:] ^ 2, operation[6])),
            ]
            for octet in range(8):
                folded |= region.words[number].word_select(octet, 8)
        m.d.comb += self.result.eq(delay(m, folded, 2))
        return m


@pytest.fixture(scope="module")
def chip(sky130):
    plan, rtl = plan_sub_cache(CONFIG.cache_words // 16, cycles_per_access=2), export_block(Tile())
    files = sub_cache.with_macros(rtl.files, plan)
    tile = PhysicalBlock("tile", Design(rtl.top, files), LOGIC_MHZ, plan, CONFIG)
    top = {"megamul.v": Path(__file__).with_name("small_chip").joinpath("megamul.v").read_text()}
    return PhysicalBlock("chip", Design("megamul", files | top), LOGIC_MHZ, None, CONFIG, tile)


@pytest.fixture(scope="module")
def layout(chip):
    return harden(chip, threads=1)


def test_both_levels_are_signed_off_at_a_clock_that_no_read_fits_in(layout):
    layout.require_signed_off()
    assert layout.result.clock_mhz == LOGIC_MHZ
    assert layout.result.bumps > 20
    assert 0 < layout.result.current_share < 1
    assert layout.result.ir_drop_mv > layout.tile.result.ir_drop_mv > 0


def test_a_read_has_a_cycle_and_a_half_and_each_gates_enable_is_timed(layout):
    figures = Path(layout.tile.steps[-1].state["timing_figures"]["nom_tt_025C_1v80"])
    rows = slacks.read_rows(figures)
    spans = {(group.start, group.end): group.span for group in slacks.groups(rows, "setup")}
    assert spans["bank_fall", "bank_rise"] == 1.5
    assert spans["rise", "bank_rise"] == spans["bank_rise", "rise"] == 1
    assert len(rows["gate"]) == 9
    assert all(0 < float(slack) < 1000 / LOGIC_MHZ for _, *both in rows["gate"] for slack in both)


def test_the_routed_gates_do_what_the_rtl_does_and_a_stopped_clock_saves_energy(chip, layout, tmp_path):
    levels = [
        (each.views[f"{top}.v"], each.views[f"{top}.nom.spef"])
        for each in (layout, layout.tile)
        for top in [each.result.top]
    ]
    gates, choices = Switching(levels), random.Random(0)
    rtl = Design("megamul", export_block(Tile()).files | {"megamul.v": chip.rtl.files["megamul.v"]})
    seen = set()
    pins = Pins("megamul", {"rst": 1, "s_axis_data_tdata": 16}, {"m_axis_data_tdata": 8})
    with Icarus(rtl.write(tmp_path), pins) as icarus:
        for cycle in range(400):
            inputs = {"rst": int(cycle < 4), "s_axis_data_tdata": choices.getrandbits(16)}
            wanted, found = (each.cycle(**inputs)["m_axis_data_tdata"] for each in (icarus, gates))
            assert wanted in (None, found)
            seen.add(wanted)
    assert len(seen) > 50

    def clock_pj(operation):
        for _ in range(16):
            gates.cycle(s_axis_data_tdata=operation << 8)
        return sum(cost.clock_pj for cost in gates.costs[-8:])

    assert clock_pj(0) < clock_pj(1)
