"""The manual's examples run as printed, and its tables agree with the code."""

import re
import shlex
from doctest import ELLIPSIS, NORMALIZE_WHITESPACE, OutputChecker
from pathlib import Path

import pytest

from megamul import MAX_OPERAND_BITS, _workloads
from megamul._chip.configuration import FIELDS
from megamul_rtl.config import PRESETS

DOCS = Path(__file__).parents[3] / "docs" / "reference"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["command-line.md", "configuration.md", "fv-files.md", "gentry-halevi.md"])
def test_examples(megamul, name, monkeypatch):
    monkeypatch.delenv("PDK_ROOT", raising=False)
    blocks = re.findall(r"^```(\w+)\n(.*?)^```$", page(name), re.MULTILINE | re.DOTALL)
    assert blocks
    for language, text in blocks:
        if language == "toml":
            Path(text.split()[1]).write_text(text)
        elif language == "python":
            exec(text, {})
        else:
            for line, expected in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
                program, *arguments = shlex.split(line)
                if program == "cat":
                    shown = Path(*arguments).read_text()
                else:
                    result = megamul("", *arguments)
                    shown = result.raw.decode() + result.err
                    assert (result.status != 0) == expected.startswith("megamul: "), shown
                assert OutputChecker().check_output(expected, shown, ELLIPSIS | NORMALIZE_WHITESPACE), shown


def test_every_preset_and_field_is_listed():
    text = page("configuration.md")
    assert f"| Preset | {' | '.join(f'`{key}`' for key in FIELDS)} |" in text
    for name, config in PRESETS.items():
        assert f"| `{name}` | {' | '.join(str(getattr(config, key)).lower() for key in FIELDS)} |" in text
    assert [key for key in FIELDS if f"\n| `{key}` |" not in text] == []


def test_every_workload_and_the_limit_are_listed():
    text = page("command-line.md")
    assert [name for name in _workloads.names() if f"\n| `{name}` |" not in text] == []
    assert f"at most {MAX_OPERAND_BITS:,} bits" in text
