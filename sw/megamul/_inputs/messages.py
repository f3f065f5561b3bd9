"""Lists of integers as people type and save them: a row, a column, a list in brackets, or a CSV column."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from megamul._inputs import tables
from megamul._inputs.cells import integer, shown

MAX_BYTES = 1 << 24

_BRACKETED = re.compile(r"\s*(?:\[([^\[\]]*)\]|\(([^()]*)\))\s*")
# A spreadsheet's error in place of a value, such as #DIV/0!, #N/A, #WERT! or ####, is no comment.
_COMMENT = re.compile(r"(?<!#)#(?![^\sa-z#]+[!?]|N/[A-Z]\b|NV\b|#+$).*", re.MULTILINE)
_LINE = re.compile(r"^[^\n]*?[^\s,;].*", re.MULTILINE)
_SEPARATOR = re.compile(r"[ \t]*[,;][ \t]*|[ \t]+")
_EMPTY_CELL = re.compile(r"^ *\t|\t *\t")
_GROUPED = re.compile(r"(?<![\d,])\d{1,3}(?:,\d{3})+(?!,?\d)")


def parse(data: bytes, column: str | None = None, most: int | None = None) -> list[int]:
    """The integers in a text, or those under the heading ``column``. What could be misread is refused.

    Reading stops at the first value beyond ``most``, which is the last one returned.
    """
    if len(data) > MAX_BYTES:
        raise ValueError(f"too large: a message may have {MAX_BYTES:,} bytes")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("not UTF-8 text; save it as UTF-8") from None
    # On Windows, Python's csv module ends a line in all three unless it is told otherwise.
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    every = _list(text) if column is None else tables.column(text, column)
    values = list(islice(every, None if most is None else most + 1))
    if not values:
        raise ValueError("it holds no values")
    return values


def _list(text: str) -> Iterator[int]:
    text = _COMMENT.sub("", text)
    bracketed = bool(_BRACKETED.fullmatch(text))
    if bracketed:
        text = text.translate(str.maketrans("[]()", "    "))
    lines = _lines(text)
    first = list(islice(lines, 2))
    if len(first) > 1 and re.match(r"\W*[^\W\d]", heading := first[0][1].strip()):
        raise ValueError(f"line {first[0][0]}: {shown(heading)} is not a value; name a heading with --column")
    for number, indented in chain(first, lines):
        line = indented.strip()
        if re.search(r"[;\s\"]", line) and "," in line and (grouped := _GROUPED.search(line)):
            raise ValueError(f"line {number}: {grouped[0]} could be one value or more; leave out its commas")
        if ";" in line and "," in line:
            raise ValueError(f"line {number}: both commas and semicolons; keep one kind, between the values")
        if not bracketed and len(first) > 1 and _SEPARATOR.search(line):
            raise ValueError(
                f"line {number}: {shown(line)} looks like several values; give one row or one column "
                "without thousands separators, a list in [ ], or a table with --column"
            )
        if not bracketed and "\t" in line and not re.search("[,;]", line) and _EMPTY_CELL.search(indented):
            raise ValueError(f"line {number}: a value is missing; each tab parts two cells")
        yield from (integer(number, cell.strip("\"'")) for cell in _cells(line))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Those that hold more than separators, with their numbers and without separators at their ends."""
    number, counted = 1, 0
    for line in _LINE.finditer(text):
        number, counted = number + text.count("\n", counted, line.start()), line.start()
        yield number, line[0].rstrip().rstrip(",; \t")


def _cells(line: str) -> Iterator[str]:
    start = 0
    for separator in _SEPARATOR.finditer(line):
        yield line[start : separator.start()]
        start = separator.end()
    yield line[start:]
