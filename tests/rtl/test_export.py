"""The exported Verilog: its form for every preset, and its meaning for each construct that is reshaped."""

import os
import random
import re
import subprocess
import sys

import pytest
from amaranth.hdl import Array, Cat, CombinationalCycle, EnableInserter, Module, ResetSignal, Signal, signed
from amaranth.lib.data import ArrayLayout
from amaranth.lib.fifo import SyncFIFOBuffered
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out
from amaranth.sim import Simulator

from megamul_pdk import cache
from megamul_pdk.tools import VERILATOR
from megamul_rtl.arithmetic.pipeline import delay
from megamul_rtl.config import PRESETS
from megamul_rtl.datapaths import datapath_of
from megamul_rtl.export import UNITS, Block, export_block, export_unit
from megamul_rtl.export.hierarchy import ExportError
from megamul_rtl.sub_cache import MACRO_WORDS
from megamul_sim import verilog
from megamul_sim.icarus import Icarus, Pins
from megamul_sim.verilog import chip_design

MINI = PRESETS["mini"]


def lint(design, folder, *options):
    """Every warning is on, as an error, but for bits that nothing reads, such as a counter's carry."""
    files = design.write(folder)
    strict = ["--lint-only", "--language", "1364-2005", "-Wall", "-Wno-UNUSEDSIGNAL"]
    VERILATOR.run(*strict, *options, "--top-module", design.top, *files, cwd=folder)


def instances(design, module):
    return sum(
        len(re.findall(rf"^  {module} \S+ +\($", text, re.MULTILINE)) for text in design.files.values()
    )


def copies(design, module, within):
    """At any depth."""
    inner = re.findall(r"^  (megamul_\w+) \S+ +\($", design.files[f"{within}.v"], re.MULTILINE)
    return sum(1 if kind == module else copies(design, module, kind) for kind in inner)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_lints_clean(preset, tmp_path):
    lint(chip_design(PRESETS[preset]), tmp_path)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_is_plain_verilog_with_one_tile(preset):
    design = chip_design(PRESETS[preset])
    for file, text in design.files.items():
        assert re.findall(r"^module (\w+)", text, re.MULTILINE) == [file.removesuffix(".v")]
        assert file.startswith("megamul")
        initial_value = r"\binitial\b|^ *reg [^;]*=|\binit\b"
        source_path_or_waiver = r"\.py\b|\bsrc\b|verilator|synopsys|full_case"
        text = re.sub("`ifndef SYNTHESIS.*`endif", "", text, flags=re.DOTALL)  # an assertion is no hardware
        assert not re.findall(f"{initial_value}|{source_path_or_waiver}|[$]\\d", text, re.MULTILINE)
    has_latches = PRESETS[preset].has_latches
    for module in ("tile", "multiplier", "latch_bank" if has_latches else "sub_cache"):
        assert f"megamul_{module}.v" in design.files
        assert f"megamul_{module}_2.v" not in design.files
    assert instances(design, "megamul_tile") == PRESETS[preset].lanes
    if has_latches:
        assert instances(design, "megamul_latch_sub_cache") == 2
        return
    # A deep sub-cache wraps the plain one.
    memories = datapath_of(PRESETS[preset]).memories
    deep = memories.words > MACRO_WORDS or memories.cycles_per_access > 1
    assert copies(design, "megamul_deep_sub_cache", "megamul_tile") == (memories.per_tile if deep else 0)
    assert copies(design, "megamul_sub_cache", "megamul_tile") == memories.per_tile


def test_bytes_depend_on_neither_the_process_nor_its_folder_nor_another_yosys(tmp_path):
    script = (
        "from megamul_pdk.cache import digest; from megamul_rtl.config import PRESETS;"
        "from megamul_rtl.export import export_chip; print(digest(export_chip(PRESETS['mini']).files))"
    )
    variables = os.environ | {"PYTHONHASHSEED": "1234", "AMARANTH_USE_YOSYS": "system", "YOSYS": "false"}
    other = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=variables,
        capture_output=True,
        text=True,
        check=True,
    )
    assert (other.stdout.strip(), other.stderr) == (cache.digest(chip_design(MINI).files), "")


def test_a_configuration_is_elaborated_again_only_if_the_generator_changes(monkeypatch):
    design = chip_design(MINI)
    monkeypatch.setattr(verilog, "export_chip", lambda config: 1 / 0)
    assert chip_design(MINI) == design
    monkeypatch.setattr(verilog, "source_digest", lambda: "edited")
    with pytest.raises(ZeroDivisionError):
        chip_design(MINI)


def test_units_are_found_by_name():
    assert export_unit("sub_cache", MINI).top == "megamul_sub_cache"
    with pytest.raises(ValueError, match=f"there is no unit 'lain'; choose from {', '.join(UNITS)}"):
        export_unit("lain", MINI)


class Built(Block):
    """A block whose logic is the function ``build(m, block)``."""

    def __init__(self, build, width=8):
        self.build = build
        super().__init__({"a": In(8), "b": In(signed(5)), "o": Out(width)})

    def elaborate(self, platform):
        m = Module()
        self.build(m, self)
        return m


def counter(m, block):
    m.d.sync += block.o.eq(block.o + block.a)


def assortment(m, block):
    a, b = block.a, block.b
    m.submodules.fifo = fifo = SyncFIFOBuffered(width=8, depth=6)
    m.submodules.table = table = Memory(shape=signed(6), depth=3, init=[5, -7, 30])
    m.submodules.counter = inner = Built(counter)
    entry = table.read_port(domain="comb")
    state, keyword = Signal(3), Signal(8, name="input")
    m.d.comb += [fifo.w_data.eq(a), fifo.w_en.eq(b[0]), fifo.r_en.eq(b[1]), entry.addr.eq(a), inner.a.eq(b)]
    with m.Switch(a[:3]):
        with m.Case("1-0", 1):
            m.d.sync += state.eq(state + 1)
        with m.Case(3), m.If(fifo.r_rdy):
            m.d.sync += keyword.eq(fifo.r_data)
    selects = [
        a.word_select(state, 3),
        a.word_select(state, 2),
        b.bit_select(state, 7),
        Array([a, b, 3])[state],
    ]
    comparisons = [b < 0, b >= a, a >= 0, a < 0, a <= 255, a > 255, a > 4, state < 8]
    arithmetic = [a * b, a - b, -b, b >> state, a << state, a == b, a.xor()]
    m.d.comb += block.o.eq(Cat(selects, comparisons, arithmetic, entry.data, keyword, inner.o))


def test_the_verilog_does_what_amaranth_simulates(tmp_path):
    numbers = random.Random(1)
    inputs = [(numbers.getrandbits(8), numbers.getrandbits(5)) for _ in range(400)]
    expected = []

    async def testbench(context):
        for a, b in inputs:
            context.set(Cat(block.a, block.b), a | b << 8)
            expected.append(context.get(block.o))
            await context.tick()

    simulator = Simulator(block := Built(assortment, 128))
    simulator.add_clock(1e-6)
    simulator.add_testbench(testbench)
    simulator.run()

    design = export_block(Built(assortment, 128), "assortment")
    lint(design, tmp_path)
    with Icarus(design.write(tmp_path), Pins(design.top, {"rst": 1, "a": 8, "b": 5}, {"o": 128})) as icarus:
        assert icarus.cycle(rst=1) == {"o": None}, "something has an initial value"
        assert [icarus.cycle(rst=0, a=a, b=b)["o"] for a, b in inputs] == expected


def test_a_table_of_layouts_holds_their_bits(tmp_path):
    def lookup(m, block):
        m.submodules.table = table = Memory(shape=ArrayLayout(4, 2), depth=3, init=[[1, 2], [15, 7]])
        entry = table.read_port(domain="comb")
        m.d.comb += entry.addr.eq(block.a)
        m.d.sync += block.o.eq(entry.data)

    design = export_block(Built(lookup), "lookup")
    with Icarus(design.write(tmp_path), Pins(design.top, {"rst": 1, "a": 8, "b": 5}, {"o": 8})) as icarus:
        assert [icarus.cycle(rst=0, a=a)["o"] for a in (0, 1, 2, 0)][1:] == [0x21, 0x7F, 0]


def test_blocks_are_shared_only_when_they_are_the_same_hardware():
    elaborated = []

    def logged(m, block):
        elaborated.append(len(block.o))
        counter(m, block)

    def parent(m, block):
        m.submodules += [Built(logged, 4), Built(logged, 4), Built(logged, 5), Built(counter, 4)]

    design = export_block(Built(parent), "parent")
    assert elaborated == [4, 5]
    assert list(design.files) == ["megamul_built.v", "megamul_built_2.v", "parent.v"]
    assert [instances(design, name) for name in ("megamul_built", "megamul_built_2")] == [3, 1]


def test_a_far_block_is_reset_late(tmp_path):
    def parent(m, block):
        m.submodules.counter = far = Built(counter)
        far.late_reset = delay(m, ResetSignal(), 2)
        m.d.comb += [far.a.eq(1), block.o.eq(far.o)]

    design = export_block(Built(parent), "parent")
    with Icarus(design.write(tmp_path), Pins(design.top, {"rst": 1, "a": 8, "b": 5}, {"o": 8})) as icarus:
        counts = [icarus.cycle(rst=cycle in (0, 4))["o"] for cycle in range(9)]
    assert counts == [None, None, None, 0, 1, 2, 3, 0, 1]


def reaches_inside(m, block):
    hidden = Signal(8)

    def drives_it(m, inner):
        m.d.sync += hidden.eq(inner.a)

    m.submodules += Built(drives_it)
    m.d.comb += block.o.eq(hidden)


def inserts_an_enable(m, block):
    m.submodules += EnableInserter(block.a[0])(Built(counter))


def preloads_a_memory(m, block):
    m.submodules.memory = memory = Memory(shape=8, depth=4, init=[1])
    memory.write_port()


def loops_through_logic(m, block):
    m.d.comb += block.o.eq(block.o + block.a)


def loops_through_wires(m, block):
    m.d.comb += block.o.eq(block.o.rotate_left(1))


@pytest.mark.parametrize(
    ("build", "error", "message"),
    [
        (reaches_inside, ExportError, "signal hidden is used in .* but is not a port"),
        (inserts_an_enable, ExportError, "an inserted enable or reset cannot reach into megamul_built"),
        (preloads_a_memory, ExportError, "a writable memory in Built has initial contents"),
        (loops_through_logic, CombinationalCycle, "signal o"),
        (loops_through_wires, CombinationalCycle, "signal o"),
    ],
)
def test_hardware_that_would_change_its_meaning_is_refused(build, error, message):
    with pytest.raises(error, match=message):
        export_block(Built(build))
