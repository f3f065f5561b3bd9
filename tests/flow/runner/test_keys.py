"""A step's key follows every file that the step runs."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

import megamul_flow
from megamul_flow.runner import keys
from megamul_pdk.openroad import LAYOUT

RUNNER = Path(megamul_flow.__file__).resolve().with_name("runner")

# Prints the files of each step. A few steps add files of the project, which has none here.
LIST_FILES = """
import json
from runner import keys, sequences
kinds = sequences.flat(macros=True, width_um=1000, magic=True, netgen=True, place_only=False)
kinds += sequences.level(is_tile=False, netgen=False, place_only=False)
kinds += sequences.level(is_tile=True, netgen=False, place_only=True)
kinds += [*sequences.caravel(is_bank=False, netgen=False, place_only=True), *sequences.ROUTERS.values()]
files = {}
for kind in kinds:
    step = object.__new__(kind)
    step.config = {"PNR_SDC_FILE": "layout.sdc", "MACROS": None}
    named = [*getattr(step, "sources", []), *keys.code_of(kind)]
    files.setdefault(kind.id, []).extend(map(str, keys.with_helpers(named)))
print(json.dumps(files))
"""


@pytest.fixture(scope="module")
def files_of():
    variables = LAYOUT.variables() | {"PYTHONPATH": str(RUNNER.parent)}
    listed = subprocess.check_output(
        [LAYOUT.prefix() / "bin" / "python", "-P", "-c", LIST_FILES], env=variables
    )
    return {step: set(map(Path, files)) for step, files in json.loads(listed).items()}


def test_every_script_and_helper_is_in_some_steps_key(files_of):
    files = {path for path in RUNNER.rglob("*") if path.suffix in (".py", ".tcl") and path.stem != "__init__"}
    assert {path.name for path in files.difference(*files_of.values())} == {
        "__main__.py",
        "borders.py",  # in the key of the foundry's decks, which follow the runner
        "lifeline.py",
        "sequences.py",
    }


@pytest.mark.parametrize(
    ("step", "helper"),
    [
        ("Megamul.ClockTree", "placement/buffers.tcl"),
        ("Megamul.Picture", "geometry/macros.py"),
        ("Megamul.RepairRouted", "timing/slacks.py"),
        ("Megamul.Supply", "timing/slacks.py"),
        ("Megamul.Route", "../router/maze.h"),
        ("Megamul.Timing", "timing/cell_power.tcl"),
    ],
)
def test_a_key_has_the_steps_helpers_and_not_the_checks(files_of, step, helper):
    assert (RUNNER / helper).resolve() in files_of[step]
    assert RUNNER / "checks" / "drc.py" not in files_of[step]


def test_no_script_is_sourced_in_a_way_that_the_keys_would_miss():
    for script in RUNNER.rglob("*.tcl"):
        for line in script.read_text().splitlines():
            if line.lstrip().startswith("source ") or "{ source " in line:
                assert "source $::env(SCRIPTS_DIR)/" in line or "source [file dirname [info script]]/" in line


@pytest.mark.parametrize(
    ("file", "helper", "addition", "changes"),
    [
        ("checks/lvs.py", "geometry/layers.py", "GRID = 1\n", True),
        ("checks/lvs.py", "geometry/layers.py", "# a comment\n", False),
        ("clock/clock_tree.tcl", "placement/buffers.tcl", "set span 1\n", True),
    ],
)
def test_an_edit_to_a_helper_changes_the_key(tmp_path, file, helper, addition, changes):
    copy = shutil.copytree(RUNNER, tmp_path / "runner")
    before = keys.contents([copy / file])
    with (copy / helper).open("a") as edited:
        edited.write(addition)
    assert (keys.contents([copy / file]) != before) == changes
