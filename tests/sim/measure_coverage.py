"""Line and toggle coverage of the high-radix RTL. pytest collects this file only when it is named:

    pytest tests/sim/measure_coverage.py --preset mini_turbo -s

It prints the totals, and every line that did not run and every register that has a bit which did not toggle.
"""

import re
from collections import Counter, defaultdict

import pytest

from megamul_rtl.config import PRESETS
from megamul_rtl.isa.lines.commands import TransformColumns
from megamul_rtl.isa.registers import ADDRESS_BITS, Register
from megamul_sim import open_backend
from megamul_sim.backend import SimulatorError
from megamul_sim.verilog import chip_design
from random_line_programs import RandomLinePrograms
from random_programs import outcome
from sim.test_chip import check_resets
from sim.test_line_model_against_rtl import compare

# Lines that no program can reach. Synthesis removes the first two kinds.
UNREACHABLE = {
    "the empty default of a complete case": r"^\s*default:\s*/\* empty \*/",
    "a branch on a constant": r"^.*(= 1'h[01] \? |if \(1'h1\))",
    "a table's entry for an index that cannot occur": r"^.*:\s*(bank|angle|thirds|wrapped)(_\d+)? = ",
}


def exercise(config, folder):
    """What the suite does to this chip, each part with a file of counts."""
    compare(config, seed=1, programs=150, coverage=folder / "plain.dat")
    compare(config, seed=2, programs=60, stall_seed=3, coverage=folder / "stalls.dat")
    with open_backend("rtl", config, coverage=folder / "resets.dat") as chip:
        check_resets(chip, lambda cycles: cycles[::7])
        weigh_by_every_root(chip, config)
        for register in Register:
            chip.bench.read(register)
        with pytest.raises(SimulatorError, match="refused a register access"):
            chip.bench.read((1 << ADDRESS_BITS) - 4)


def weigh_by_every_root(chip, config):
    """Random weights leave out a few words of the two tables of roots."""
    source = RandomLinePrograms(config, seed=4)
    steps = source.fill()
    shape = {"triple": steps[0][0].triple, "line": 0, "lines": 4, "depth": 2}
    steps += [source.with_data(TransformColumns(weight=0x101 * n, **shape)) for n in range(256)]
    steps += source.dump()
    program = [command.encode() for command, _ in steps], [slots for _, slots in steps]
    with open_backend("model", config) as model:
        expected = outcome(model, *program)
    assert outcome(chip, *program) == expected and expected[1].commands == len(steps)


def read_counts(folder):
    """By kind of point, file, line and name, over all instances and runs."""
    counts = Counter()
    for file in folder.glob("*.dat"):
        for keys, count in re.findall(r"^C '(.*)' (\d+)$", file.read_text(), re.MULTILINE):
            point = dict(pair.split("\x02") for pair in keys.split("\x01")[1:])
            kind = "toggle" if "toggle" in point["page"] else "line"
            counts[kind, point["f"], int(point["l"]), point["o"]] += int(count)
    return counts


def test_coverage(preset, tmp_path):
    config = PRESETS[preset]
    files = chip_design(config).files
    exercise(config, tmp_path)
    clocked = {name: set(re.findall(r"(\w+)(?:\[[\d:]+\])? <= ", text)) for name, text in files.items()}
    totals, holes, unreachable = defaultdict(Counter), defaultdict(list), Counter()
    for (kind, file, line, name), count in sorted(read_counts(tmp_path).items()):
        if file.startswith("megamul_assertion"):
            continue  # their lines must not run here; other tests plant the faults
        source = (
            "\n".join(files[file].splitlines()[line - 1 : line + 1]) if kind == "line" and not count else ""
        )
        if reason := next((why for why, pattern in UNREACHABLE.items() if re.search(pattern, source)), None):
            unreachable[reason] += 1
            continue
        signal = re.match(r"\w*", name)[0]
        groups = [kind, *(["register toggle"] if kind == "toggle" and signal in clocked[file] else [])]
        for group in groups:
            totals[group][bool(count)] += 1
        if not count and groups != ["toggle"]:
            holes[file, signal if kind == "toggle" else "lines"].append(line if kind == "line" else name)
    for (file, what), missed in holes.items():
        print(f"{file}: {what}: {len(missed)} missed, such as {missed[:6]}")
    for group, total in totals.items():
        print(f"{group}: {total[True]:,} of {total.total():,}, {total[True] / total.total():.2%}")
    print(f"lines left out: {dict(unreachable)}")
    assert totals["line"][False] == 0
