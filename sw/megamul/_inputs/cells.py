"""One value of a message, as a spreadsheet or a script writes it."""

import re
from decimal import Decimal

_MAX_CHARACTERS = 64  # a plain modulus has at most 19 digits
_PREFIXED = re.compile(r"[-+]?0(?:x[0-9a-f]+|b[01]+)", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,' \xa0\u202f]\d{3})+")
_DECIMAL = re.compile(r"[-+]?\d+(?:_\d+)*(?:\.\d*)?(?:e[-+]?\d{1,2})?", re.IGNORECASE)


def integer(line: int, cell: str) -> int:
    text = cell.replace("−", "-")
    if not text:
        raise ValueError(f"line {line}: a value is missing")
    if len(text) <= _MAX_CHARACTERS:
        if _PREFIXED.fullmatch(text):
            return int(text, 0)
        if _GROUPED.fullmatch(text):
            raise ValueError(f"line {line}: {cell!r} is ambiguous; write integers without separators")
        if _DECIMAL.fullmatch(text):
            value = Decimal(text)
            if int(value.as_tuple().exponent) > 0:  # as in a spreadsheet's 1.23457E+11
                raise ValueError(f"line {line}: {cell!r} may have lost digits; write them all")
            if value == int(value):
                return int(value)
    raise ValueError(f"line {line}: {shown(cell)} is not an integer")


def shown(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:40]}...")
