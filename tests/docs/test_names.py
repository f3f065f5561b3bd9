"""One name has one meaning."""

import re
from collections import Counter
from pathlib import Path

from megamul import fv, gh, karatsuba, yashe

ROOT = Path(__file__).parents[2]


def test_only_the_schemes_public_classes_share_names():
    sources = [path for package in ROOT.glob("*/megamul*") for path in package.rglob("*.py")]
    names = Counter(
        name for path in sources for name in re.findall(r"(?m)^class ([A-Z]\w*)", path.read_text())
    )
    assert len(names) > 100
    public = {name for scheme in (fv, gh, karatsuba, yashe) for name in scheme.__all__}
    assert {name for name, count in names.items() if count > 1} - public == set()
