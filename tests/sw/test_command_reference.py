from pathlib import Path

from megamul._cli._command_reference import line_page, page
from megamul_rtl.isa.registers import Error, Register
from megamul_rtl.isa.rows.commands import COMMANDS, FIELD_BITS, Place


def test_the_committed_page_is_current():
    committed = (Path(__file__).parents[2] / "docs" / "reference" / "commands.md").read_text(encoding="utf-8")
    assert committed == page(), "run: python -m megamul._cli._command_reference > docs/reference/commands.md"


def test_the_page_leaves_nothing_out():
    text = page()
    assert all(f"### {kind.__name__}\n" in text for kind in COMMANDS.values())
    assert all(f"| `{name}` |" in text for name in FIELD_BITS)
    assert all(f"| {member.name} | {member.meaning} |" in text for member in (*Place, *Register, *Error))


def test_the_page_on_lines_is_current():
    committed = (Path(__file__).parents[2] / "docs" / "reference" / "line-commands.md").read_text(
        encoding="utf-8"
    )
    assert committed == line_page(), "run the command in the page's first line"
