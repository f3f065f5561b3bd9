"""ChipFoundry's density deck on one plate of metal. tests/flow runs the other decks on a real layout."""

import shutil
import subprocess

import pytest

from megamul_pdk import precheck
from megamul_pdk.tools import ToolError

DRAW = """
layout = RBA::Layout.new
top = layout.create_cell("top")
top.shapes(layout.layer(68, 20)).insert(RBA::DBox.new(0, 0, $width.to_f, 100))
top.shapes(layout.layer(235, 4)).insert(RBA::DBox.new(0, 0, 100, 100)) if $outline == "True"
layout.write("plate.gds")
"""

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("klayout"), reason="needs klayout on PATH"),
]


@pytest.fixture
def density(tmp_path):
    def check(width, outline=True):
        (tmp_path / "draw.rb").write_text(DRAW)
        options = "-rd", f"width={width}", "-rd", f"outline={outline}"
        subprocess.run([precheck.klayout(), "-b", "-r", "draw.rb", *options], cwd=tmp_path, check=True)
        return precheck.findings(tmp_path / "plate.gds", "top", precheck.DENSITY)

    return check


def test_too_much_metal_is_found(density):
    assert density(59) == []
    assert density(61) == [("m1.pd.1d", "top", (0, 0, 100, 100))]


def test_a_layout_without_an_outline_does_not_pass(density):
    with pytest.raises(ToolError, match="has no outline"):
        density(61, outline=False)
