"""One column of a CSV table. A value's place is its slot, so no row may be dropped, merged or added."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain
from typing import NamedTuple

from megamul._inputs.cells import integer

_TOTALS = re.compile(r"(sub|grand)?(total(s|e|es|en)?|totaal|sum|summe|somme|suma)|gesamt(summe|ergebnis)?")
_MEANS = re.compile(r"average|avg|mean")
_FILLERS = frozenset(["grand", "sub", "of", "for", "all", "the", "overall", "running"])
_WORD = re.compile(r"[^\W\d_]+")


class _Row(NamedTuple):
    line: int
    value: int
    others: list[str]
    """The cells in the other columns."""


def column(text: str, name: str) -> Iterator[int]:
    """The table starts at the first line that has the heading. That line also shows the delimiter."""
    lines, wanted = enumerate(io.StringIO(text), 1), name.casefold()
    for number, line in lines:
        if wanted not in line.replace('""', '"').casefold():
            continue
        splits = {delimiter: _split(number, [line], delimiter) for delimiter in ",;\t|"}
        for delimiter, headings in sorted(splits.items(), key=lambda split: -len(split[1])):
            places = [place for place, each in enumerate(headings) if each.casefold() == wanted]
            if len(places) > 1:
                raise ValueError(f"line {number}: {len(places)} columns have the heading {name!r}")
            if places:
                return _values(_records(lines, delimiter), headings, places[0])
    raise ValueError(f"no column has the heading {name!r}")


def _split(number: int, lines: list[str], delimiter: str, *, strict: bool = False) -> list[str]:
    try:
        row = next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict))
    except csv.Error as error:
        cause = "a quotation mark opens a cell and does not close it" if strict else error
        raise ValueError(f"line {number}: not a CSV table: {cause}") from None
    return [cell.strip() for cell in row]


def _records(lines: Iterable[tuple[int, str]], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with its first line. One that runs on must be well quoted, or it would swallow the next."""
    taken: list[tuple[int, str]] = []

    def source() -> Iterator[str]:
        for line in chain(lines, [(0, "")]):  # only an open quotation takes the extra one along
            taken.append(line)
            yield line[1]

    try:
        for row in csv.reader(source(), delimiter=delimiter, skipinitialspace=True):
            if len(taken) > 1:
                tidy = [re.sub(r'" +(?=[,;\t|]|$)', '"', line) for _, line in taken]
                _split(taken[0][0], tidy, delimiter, strict=True)
            yield taken[0][0], [cell.strip() for cell in row] if taken[0][1].strip() else []
            taken.clear()
    except csv.Error as error:
        raise ValueError(f"line {taken[0][0]}: not a CSV table: {error}") from None


def _values(records: Iterable[tuple[int, list[str]]], headings: list[str], place: int) -> Iterator[int]:
    """An empty row only spaces a table out. But in a table of one column, it is that column's empty cell."""
    is_alone = sum(map(bool, headings)) == 1
    rows: list[_Row] = []
    gap = 0
    for line, cells in records:
        if any(cells[len(headings) :]):
            raise ValueError(f"line {line}: more cells than there are headings")
        if not any(cells) and not (is_alone and len(cells) == 1):  # "" is how pandas writes a lone NaN
            gap = gap or (line if is_alone else 0)
            continue
        if gap:
            raise ValueError(f"line {gap}: a value is missing")
        value = integer(line, cells[place] if place < len(cells) else "")
        rows.append(_Row(line, value, cells[:place] + cells[place + 1 :]))
        yield value
    if summary := _summary(rows, set(_WORD.findall(" ".join(headings).casefold()))):
        raise ValueError(f"line {summary.line}: a row of totals would count as a value; remove it")


def _summary(rows: list[_Row], heading_words: set[str]) -> _Row | None:
    """A row that sums others up. Its label may say so outright. If it only hints, the value must agree.

    So a firm called Total Energies, or a rating of Average, is a row like any other.
    """
    labels = [
        [words for cell in row.others if (words := _WORD.findall(cell.casefold()))] or [[]] for row in rows
    ]
    if all(cells == labels[0] for cells in labels):
        return None
    sums = [0, *accumulate(row.value for row in rows)]
    all_named = all(any(row.others) for row in rows[:-1])
    earlier: set[int] = set()
    for index, (row, cells) in enumerate(zip(rows, labels, strict=True)):
        is_last, rest = row is rows[-1], sums[-1] - row.value
        of_a_run = row.value and sums[index] - row.value in earlier  # of two or more rows just above
        of_the_rest = row.value and row.value == rest and (is_last or len(rows) > 2)
        if any(map(_TOTALS.fullmatch, chain(*cells))):
            rest_of_label = {word for word in cells[0] if not _TOTALS.fullmatch(word)}
            is_outright = (
                len(rest_of_label) < len(set(cells[0])) and rest_of_label <= _FILLERS | heading_words
            )
            if is_outright or of_a_run or of_the_rest:
                return row
        if is_last and index > 1:
            is_mean = any(map(_MEANS.fullmatch, cells[0])) and labels.count(cells) == 1
            if is_mean and abs(row.value * index - rest) < index:
                return row
            if of_the_rest and all_named and not any(row.others):
                return row
        if index:
            earlier.add(sums[index - 1])
    return None
