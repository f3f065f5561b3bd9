"""Which steps a block gets. They are listed by LibreLane's Python, which alone can import them."""

import subprocess
from pathlib import Path

import pytest

import megamul_flow
from megamul_pdk.openroad import LAYOUT


@pytest.mark.parametrize(
    ("macros", "width_um", "step"),
    [
        (False, 600, "OpenROAD.RepairDesignPostGPL"),
        (False, 2100, "Megamul.Repeaters"),
        (True, 2100, "OpenROAD.RepairDesignPostGPL"),
    ],
)
def test_only_a_wide_flat_block_without_macros_gets_a_tiles_buffer_trees(macros, width_um, step):
    program = (
        "from runner import sequences\n"
        f"kinds = sequences.flat({macros=}, {width_um=}, magic=False, netgen=False, place_only=True)\n"
        "print(*(kind.id for kind in kinds))"
    )
    variables = LAYOUT.variables() | {"PYTHONPATH": str(Path(megamul_flow.__file__).parent)}
    listed = subprocess.check_output(
        [LAYOUT.prefix() / "bin" / "python", "-P", "-c", program], env=variables, text=True
    )
    assert {"OpenROAD.RepairDesignPostGPL", "Megamul.Repeaters"} & set(listed.split()) == {step}
