"""A document as a page, as Markdown, as CSV, as JSON, and on a terminal."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path

import jinja2

from megamul._files.atomic import output_file
from megamul._report.page.document import Cell, Chart, Document, Quantity, Table

FORMAT_VERSION = 1
SUFFIXES = (".html", ".md", ".csv", ".json")

Record = Mapping[str, object]
Writer = Callable[[Document, Record, Sequence[Record]], None]

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("megamul._report.page", "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.tests.update(
    table=lambda item: isinstance(item, Table),
    chart=lambda item: isinstance(item, Chart),
    quantity=lambda cell: isinstance(cell, Quantity),
)


@contextmanager
def reserve(paths: Sequence[Path]) -> Iterator[Writer]:
    """Enter before long work. Yields what writes a document, its JSON object and its CSV rows."""
    for path in paths:
        if path.suffix.lower() not in SUFFIXES:
            raise ValueError(
                f"{path}: the name must end in one of {', '.join(SUFFIXES)}, which picks the format"
            )
    with ExitStack() as stack:
        drafts = [(path.suffix.lower(), stack.enter_context(output_file(path))) for path in paths]

        def write(document: Document, data: Record, rows: Sequence[Record]) -> None:
            texts: dict[str, Callable[[], str]] = {
                ".html": lambda: as_html(document),
                ".md": lambda: as_markdown(document),
                ".csv": lambda: as_csv(rows),
                ".json": lambda: json.dumps(data, indent=2, default=str) + "\n",
            }
            for suffix, draft in drafts:
                draft.write_text(texts[suffix](), encoding="utf-8", errors="replace", newline="")

        yield write


def as_html(document: Document) -> str:
    return _TEMPLATES.get_template("page.html.j2").render(vars(document), release=version("megamul"))


def as_markdown(document: Document) -> str:
    def plain(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&#~$])", r"\\\1", " ".join(text.split()))

    def table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
        lines = [header, ["---"] * len(header), *rows]
        return "\n".join(f"| {' | '.join(plain(in_full(cell)) for cell in line)} |" for line in lines)

    blocks = [f"# {plain(document.title)}", plain(document.subtitle)]
    if document.highlights:
        blocks.append(
            table(("", "Figure", ""), ((h.label, h.quantity, h.remark) for h in document.highlights))
        )
    blocks += [plain(finding) for finding in document.findings]
    blocks += [f"> **Caution:** {plain(warning)}" for warning in document.warnings]
    for section in document.sections:
        blocks.append(f"## {plain(section.title)}")
        for item in section.items:
            if isinstance(item, Table):
                blocks += [f"### {plain(item.title)}", table(item.header, item.rows)]
            elif isinstance(item, str):
                blocks.append(plain(item))
    return "\n\n".join(blocks) + "\n"


def as_csv(rows: Sequence[Record]) -> str:
    """With a byte-order mark, without which a spreadsheet garbles mm²."""

    def inert(value: object) -> object:
        is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{value}" if is_formula else value

    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows({key: inert(value) for key, value in row.items()} for row in rows)
    return "\ufeff" + text.getvalue()


def in_full(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell} ({cell.span and cell.span + '; '}{cell.figure.basis})"


def records(document: Document) -> list[Record]:
    """One record for each cell of each table, after one for the title and one for each warning."""

    def record(section: str, table: str, row: str, column: str, cell: Cell) -> Record:
        place = {"section": section, "table": table, "row": row, "column": column}
        if isinstance(cell, str):
            return place | {"text": cell}
        figure = cell.figure
        numbers = {"value": figure.value, "low": figure.low, "high": figure.high}
        return place | {"text": str(cell), **numbers, "unit": cell.unit, "basis": str(figure.basis)}

    found = [record("Summary", "", "Title", "", document.title)]
    found += [record("Summary", "", "Caution", "", warning) for warning in document.warnings]
    found += [record("Summary", "", each.label, "", each.quantity) for each in document.highlights]
    for section in document.sections:
        for table in (item for item in section.items if isinstance(item, Table)):
            for name, *cells in table.rows:
                columns = zip(table.header[1:], cells, strict=True)
                found += [record(section.title, table.title, str(name), *c) for c in columns if c[1] != ""]
    return found
