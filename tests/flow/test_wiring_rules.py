import dataclasses
import subprocess
from pathlib import Path

import pytest

import megamul_flow
from megamul_flow.block import build_block
from megamul_flow.harden import harden
from megamul_pdk.openroad import LAYOUT
from megamul_rtl.config import PRESETS

pytestmark = pytest.mark.xdist_group("layout")  # which hardens this block once


def test_our_rules_agree_with_magic_on_a_real_layout(sky130):
    block = build_block("sub_cache", dataclasses.replace(PRESETS["mini"], cache_words=64))
    layout = harden(block)
    gds = layout.views[f"{block.rtl.top}.gds"]
    checked = subprocess.run(
        [LAYOUT.prefix() / "bin" / "python", "-P", "-m", "runner.drc", gds, "--overhang"],
        env=LAYOUT.variables() | {"PYTHONPATH": str(Path(megamul_flow.__file__).parent)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (layout.result.violations.drc, checked.returncode, checked.stdout) == (0, 0, "")
