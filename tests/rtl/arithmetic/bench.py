"""Runs a pipelined unit's exported Verilog on four-state Icarus, one operation a cycle."""

import random
import tempfile
from pathlib import Path

from amaranth import Value
from amaranth.lib.wiring import In

from megamul_flow.netlist import find_routed, synthesised
from megamul_pdk import cells, tools
from megamul_rtl.config import PRESETS
from megamul_rtl.export import export_block
from megamul_rtl.solinas import P

# Random operands almost never reach the long carries, nor the words between p and 2^64.
_CENTRES = (0, 2**31, 2**32, 2**33, 2**63, P - 2**32, P - 2**31, P)
BOUNDARY = sorted({centre + step for centre in _CENTRES for step in (-2, -1, 0, 1) if 0 <= centre + step < P})

_BENCH = """
module bench;
  reg clk = 0;
  reg [{input_width}-1:0] stimulus [0:{cycles}-1];
  {declarations}
  integer cycle;
  {top} unit({connections});
  initial for (cycle = 0; cycle < {cycles}; cycle = cycle + 1) begin
    if (cycle == 0) $readmemb("stimulus.txt", stimulus);
    #1 {{{inputs}}} = stimulus[cycle];
    #1 $display("{formats}", {outputs});
    clk = 1;
    #1 clk = 0;
  end
endmodule
"""


def residues(count, seed=0):
    """Seeded words below p. Half of them are long runs of ones and zeros."""
    rng = random.Random(seed)
    runs = (sum(rng.choice((-1, 1)) << rng.randrange(64) for _ in range(3)) for _ in range(count))
    return [run % P if rng.getrandbits(1) else rng.randrange(P) for run in runs]


def gates_of(block):
    """The block's routed netlist if it has been hardened here, or else its synthesised one."""
    return find_routed(PRESETS["fast"], block) or synthesised(PRESETS["fast"], block)


def simulate(unit, operations, netlist=None):
    """Each operation's outputs, ``unit.latency`` cycles after its inputs.

    Both are tuples in the order of the ports, and None stands for X. Nothing is reset, and X follows the last
    operation, so a wrong latency or a leak between cycles shows. A ``netlist`` runs in place of the RTL.
    """
    design = export_block(unit)
    widths = {name: len(Value.cast(getattr(unit, name))) for name in unit.signature.members}
    inputs = [name for name, port in unit.signature.members.items() if port.flow == In]
    outputs = [name for name in widths if name not in inputs]
    stimulus = [*operations, *[(None,) * len(inputs)] * unit.latency]
    bench = _BENCH.format(
        top=design.top,
        cycles=len(stimulus),
        input_width=sum(widths[name] for name in inputs),
        declarations=" ".join(
            f"{'reg' if name in inputs else 'wire'} [{width - 1}:0] {name};" for name, width in widths.items()
        ),
        connections=", ".join(f".{name}({name})" for name in [*widths, *["clk"] * bool(unit.latency)]),
        inputs=", ".join(inputs),
        outputs=", ".join(outputs),
        formats=" ".join(["%0d"] * len(outputs)),
    )
    lines = (
        "".join(_binary(value, widths[name]) for name, value in zip(inputs, operation, strict=True))
        for operation in stimulus
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "bench.v").write_text(bench)
        (folder / "stimulus.txt").write_text("\n".join(lines))
        sources = [*netlist.files, *cells.verilog()] if netlist else design.write(folder)
        tools.IVERILOG.run("-g2005", "-s", "bench", "-o", "bench", "bench.v", *sources, cwd=folder)
        printed = tools.VVP.run("bench", cwd=folder).splitlines()
    assert len(printed) == len(stimulus)
    return [
        tuple(int(word) if word.isdigit() else None for word in line.split())
        for line in printed[unit.latency :]
    ]


def check(unit, operations, expected):
    """Compare the unit with ``expected(*operation)``: a number, or a tuple with one for each output."""
    operations = list(operations)
    assert operations
    for operation, results in zip(operations, simulate(unit, operations), strict=True):
        wanted = expected(*operation)
        assert results == (wanted if isinstance(wanted, tuple) else (wanted,)), f"for inputs {operation}"


def _binary(value, width):
    assert value is None or 0 <= value < 1 << width
    return "x" * width if value is None else f"{value:0{width}b}"
