"""The comparer on small circuits, and on a real macro with one fault at a time."""

import random

import pytest

from megamul_sram import extraction, spice
from megamul_sram.checks import lvs
from megamul_sram.macro import Macro
from megamul_sram.spice import FlatCircuit, Transistor

MACRO = Macro(32, 8, 2)

pytestmark = pytest.mark.xdist_group("small_macro")


def rings(*lengths, prefix="n"):
    """Every net of every ring has the same surroundings, so colours alone tell none apart."""
    return FlatCircuit(
        ["gnd"],
        [
            Transistor(
                "nfet", f"{prefix}{ring}_{i}", f"{prefix}{ring}_{(i + 1) % length}", "gnd", "gnd", 420, 150
            )
            for ring, length in enumerate(lengths)
            for i in range(length)
        ],
        [],
    )


def test_symmetric_circuits_match_only_if_they_are_the_same():
    assert lvs.compare(rings(3, 3), rings(3, 3, prefix="m")) == []
    assert lvs.compare(rings(6), rings(3, 3))


def test_fingers_count_as_one_wide_transistor(tmp_path):
    (tmp_path / "wide.spice").write_text(
        "* two fingers\n.SUBCKT cell A B G\nX0 A G B B sky130_fd_pr__nfet_01v8 m=2\n+ w=1u l=0.15u\n.ENDS\n"
        ".SUBCKT top x y g\nXinner x y g cell\n.ENDS\n"
    )
    finger = Transistor("nfet_01v8", "x", "g", "y", "y", 1000, 150)
    drawn = FlatCircuit(["g", "x", "y"], [finger, finger._replace(drain="y", source="x")], [])
    assert lvs.compare(drawn, spice.read(tmp_path / "wide.spice")) == []
    assert lvs.compare(drawn._replace(transistors=[finger]), spice.read(tmp_path / "wide.spice"))


@pytest.fixture(scope="module")
def circuits(generate, sky130):
    views = generate(MACRO)
    return spice.read(extraction.extract(views.gds, MACRO.name)), lvs.as_magic_sees_it(
        spice.read(views.lvs_spice)
    )


def test_a_macro_matches_its_netlist_with_a_precharge_at_each_amplifier(generate, circuits):
    assert lvs.check(generate(MACRO)) == []
    on_inputs = [
        each for each in circuits[1].transistors if "_out_" in each.drain and "p_en_bar" in each.gate
    ]
    assert len(on_inputs) == 3 * 2 * MACRO.width


@pytest.mark.parametrize(
    "fault", ["open", "short", "width", "model", "missing", "ports swapped", "port lost"]
)
def test_a_planted_fault_is_found(circuits, fault):
    layout, schematic = circuits
    transistors = list(layout.transistors)
    index = random.Random(fault).choice([i for i, each in enumerate(transistors) if each.width == 2880])
    chosen = transistors[index]
    swaps = {
        "short": {chosen.gate: "clk0"},
        "ports swapped": {"din0[0]": "din0[1]", "din0[1]": "din0[0]"},
    }.get(fault, {})
    transistors[index : index + 1] = {
        "open": [chosen._replace(gate="cut")],
        "width": [chosen._replace(width=2875)],
        "model": [chosen._replace(model="pfet_01v8")],
        "missing": [],
    }.get(fault, [chosen])
    transistors = [Transistor(*(swaps.get(field, field) for field in each)) for each in transistors]
    ports = layout.ports[1:] if fault == "port lost" else layout.ports
    assert lvs.compare(FlatCircuit(ports, transistors, []), schematic)
