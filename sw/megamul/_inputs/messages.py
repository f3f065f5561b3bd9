"""Lists of integers as people type and save them: a row, a column, a list in brackets, or a CSV column."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

MAX_BYTES = 1 << 24

_MAX_CHARACTERS = 64  # of one value; a plain modulus has at most 19 digits
_BRACKETED = re.compile(r"\s*(?:\[([^\[\]]*)\]|\(([^()]*)\))\s*")
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A|#+$).*", re.MULTILINE)  # but not a spreadsheet's #DIV/0!
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?", re.IGNORECASE)
_SEPARATOR = re.compile(r"[ \t]*[,;][ \t]*|[ \t]+")
_GROUPED = re.compile(r"(?<![\d,])\d{1,3}(?:,\d{3})+(?!,?\d)")
_PREFIXED = re.compile(r"[-+]?0(?:x[0-9a-f]+|b[01]+)", re.IGNORECASE)
_DECIMAL = re.compile(r"[-+]?\d+(?:_\d+)*(?:\.\d*)?(?:e[-+]?\d{1,2})?", re.IGNORECASE)

Cell = tuple[int, str]
"""A value's line and its text."""


def parse(data: bytes, column: str | None = None) -> list[int]:
    """The integers in a text, or those under the heading ``column``. What could be misread is refused."""
    if len(data) > MAX_BYTES:
        raise ValueError(f"too large: a message may have {MAX_BYTES:,} bytes")
    try:
        text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise ValueError("not UTF-8 text; save it as UTF-8") from None
    values = [_integer(*cell) for cell in (_list(text) if column is None else _column(text, column))]
    if not values:
        raise ValueError("it holds no values")
    return values


def _list(text: str) -> Iterator[Cell]:
    text = _COMMENT.sub("", text)
    bracketed = _BRACKETED.fullmatch(text)
    if bracketed:
        text = re.sub(r"[\[\]()]", " ", text)
    lines = [(number, line.strip().rstrip(",; \t")) for number, line in enumerate(text.split("\n"), 1)]
    rows = [(number, line) for number, line in lines if line]
    for number, line in rows:
        cells = _SEPARATOR.split(line)
        if number == rows[0][0] and len(rows) > 1 and re.match(r"\W*[^\W\d]", line):
            raise ValueError(f"line {number}: {_shown(line)} is not a value; name a heading with --column")
        if re.search(r"[;\s\"]", line) and (grouped := _GROUPED.search(line)):
            raise ValueError(f"line {number}: {grouped[0]} could be one value or more; leave out its commas")
        if ";" in line and "," in line:
            raise ValueError(f"line {number}: both commas and semicolons; keep one kind, between the values")
        if len(cells) > 1 and len(rows) > 1 and not bracketed:
            raise ValueError(
                f"line {number}: {_shown(line)} looks like several values; give one row or one column "
                "without thousands separators, a list in [ ], or a table with --column"
            )
        yield from ((number, cell.strip("\"'")) for cell in cells)


def _column(text: str, name: str) -> Iterator[Cell]:
    """The table starts at the first line that has the heading. That line also shows the delimiter."""
    lines = text.split("\n")
    for start, line in enumerate(lines):
        if name.casefold() not in line.replace('""', '"').casefold():
            continue
        splits = {delimiter: next(_rows([line], delimiter))[1] for delimiter in ",;\t|"}
        for delimiter, headings in sorted(splits.items(), key=lambda split: -len(split[1])):
            places = [place for place, each in enumerate(headings) if each.casefold() == name.casefold()]
            if len(places) > 1:
                raise ValueError(f"line {start + 1}: {len(places)} columns have the heading {name!r}")
            if places:
                return _cells(_rows(lines[start + 1 :], delimiter), start + 1, places[0], len(headings))
    raise ValueError(f"no column has the heading {name!r}")


def _rows(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        yield from ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
    except csv.Error as error:
        raise ValueError(f"not a CSV table: {error}") from None


def _cells(rows: Iterable[tuple[int, list[str]]], offset: int, place: int, width: int) -> Iterator[Cell]:
    for number, row in rows:
        if any(row[width:]):
            raise ValueError(f"line {offset + number}: more cells than there are headings")
        if place and _TOTAL.fullmatch(next(filter(None, row), "")):
            raise ValueError(f"line {offset + number}: a row of totals would count as a value; remove it")
        if any(row):
            yield offset + number, row[place] if place < len(row) else ""


def _integer(line: int, cell: str) -> int:
    text = cell.replace("−", "-")
    if not text:
        raise ValueError(f"line {line}: a value is missing")
    if len(text) <= _MAX_CHARACTERS:
        if _PREFIXED.fullmatch(text):
            return int(text, 0)
        if re.fullmatch(r"[-+]?[1-9]\d{0,2}([.,' \xa0\u202f]\d{3})+", text):
            raise ValueError(f"line {line}: {cell!r} is ambiguous; write integers without separators")
        if _DECIMAL.fullmatch(text):
            value = Decimal(text)
            if int(value.as_tuple().exponent) > 0:  # as in a spreadsheet's 1.23457E+11
                raise ValueError(f"line {line}: {cell!r} may have lost digits; write them all")
            if value == int(value):
                return int(value)
    raise ValueError(f"line {line}: {_shown(cell)} is not an integer")


def _shown(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:40]}...")
