"""The manual's examples run as printed, and its tables agree with the code."""

import re
import shlex
from doctest import ELLIPSIS, NORMALIZE_WHITESPACE, OutputChecker
from pathlib import Path

import click
import pytest

from megamul import MAX_OPERAND_BITS, _workloads
from megamul._chip.configuration import FIELDS
from megamul._cli import megamul as commands
from megamul_rtl.config import PRESETS

DOCS = Path(__file__).parents[3] / "docs" / "reference"
GUIDES = [
    f"../guides/{path.name}"
    for path in sorted(DOCS.with_name("guides").glob("*.md"))
    if "```" in path.read_text(encoding="utf-8")
]


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def check_without_running(script):
    """An ``sh`` block is too long to run here. Its targets, options and test files must exist."""
    root = DOCS.parents[1]
    for program, *arguments in (shlex.split(line, comments=True) for line in script.splitlines()):
        if program == "megamul":
            command = commands.get_command(click.Context(commands), arguments[0])
            command.make_parser(click.Context(command)).parse_args(arguments[1:])
        elif program == "make":
            targets = re.findall(r"^(\w+):", (root / "Makefile").read_text(), re.MULTILINE)
            assert {word for word in arguments if "=" not in word} <= set(targets)
        elif program == "pytest":
            file, _, test = arguments[-3:]
            assert test in (root / file).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "name", ["command-line.md", "configuration.md", "fv-files.md", "gentry-halevi.md", *GUIDES]
)
def test_examples(megamul, name, monkeypatch):
    monkeypatch.delenv("PDK_ROOT", raising=False)
    blocks = re.findall(r"^```(\w+)\n(.*?)^```$", page(name), re.MULTILINE | re.DOTALL)
    assert blocks
    variables = {}
    for language, text in blocks:
        if named := re.match(r"# (\S+\.(toml|py))\n", text):
            Path(named[1]).write_text(text)
        elif language == "python":
            exec(text, variables)
        elif language == "sh":
            check_without_running(text)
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
