"""To move to another Amaranth: read what changed, mend the export, compare its Verilog, and renew these."""

import hashlib
import re
from importlib.metadata import version
from pathlib import Path

import amaranth
import pytest

from megamul_rtl.export import amaranth_internals

ROOT = Path(__file__).parents[2]
LEANED_ON = {
    "_unused.py": "2b528bea451d6ae3",
    "back/rtlil.py": "ad8e7423732eddfd",
    "hdl/_ast.py": "9e5f3275308bf6bd",
    "hdl/_ir.py": "67297983c154bfb3",
    "hdl/_nir.py": "7386482b3dfd41f0",
    "hdl/_xfrm.py": "2121191f7a496696",
}


def test_amaranth_is_no_newer_than_the_export_allows():
    installed, newest = (
        [int(number) for number in text.split(".")[:3]]
        for text in (version("amaranth"), amaranth_internals.NEWEST_AMARANTH)
    )
    assert installed <= newest


@pytest.mark.parametrize("file", LEANED_ON)
def test_the_private_source_has_not_shifted(file):
    text = (Path(amaranth.__file__).parent / file).read_text(encoding="utf-8")
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == LEANED_ON[file]


def test_one_file_alone_uses_private_parts():
    private = re.compile(r"amaranth(\.\w+)*\._|amaranth\.back|\b_(nir|ir|xfrm|ast)\b|_MustUse|\.subfragments")
    sources = (file for folder in ROOT.glob("*/megamul*/") for file in folder.rglob("*.py"))
    users = [file.name for file in sources if private.search(file.read_text(encoding="utf-8"))]
    assert users == ["amaranth_internals.py"]
