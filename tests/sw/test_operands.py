import io
import random
import textwrap
import tracemalloc
from pathlib import Path

import pytest
from gmpy2 import mpz
from hypothesis import given, settings
from hypothesis import strategies as st

from megamul._inputs.operands import FORMATS, Operand, OperandError, encode, parse, read

LIMIT = 1_179_648


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def from_file(contents, format=None, max_bits=LIMIT):
    Path("a.txt").write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return read("a.txt", format, max_bits)


@pytest.mark.parametrize(
    "text",
    [
        "1234567",
        "1234567\n",
        "\ufeff1234567\r\n",
        "123\r\n456\r\n7\r\n\r\n",
        "123\r456\r7",
        "123\\\n456\\\n7\n",
        "123\\ \r\n456\\\r\n7\r\n",
        "1_234_567",
        "1 234\u202f567",
        "\n\t +0001234567 ",
    ],
)
def test_decimal_as_people_save_it(text):
    assert from_file(text) == Operand(1234567, "dec")


@pytest.mark.parametrize("text", ["0xabcdef", "0XABCDEF\n", "\ufeff0xAb_cD\r\neF", "+0x_00ab cdef"])
def test_hexadecimal_as_people_save_it(text):
    assert from_file(text) == Operand(0xABCDEF, "hex")


@pytest.mark.parametrize(
    ("text", "value"), [("-12", -12), ("−12", -12), ("-0X1f", -31), ("-0", 0), ("010", 10)]
)
def test_signs_and_zeros(text, value):
    assert from_file(text).value == read(text, None, LIMIT).value == value


def test_the_format_decides_what_has_no_prefix():
    assert from_file("10", "hex") == read("10", "hex", LIMIT) == Operand(16, "hex")
    assert from_file("0x10", "hex").value == from_file("0x10", "dec").value == 16
    assert from_file("10", "bin") == Operand(0x3031, "bin")
    assert from_file(b"\xef\xbb\xbf\r\n\0", "bin").value == 0x0A0D_BFBBEF


def test_a_million_bits_in_decimal_as_bc_prints_them():
    value = mpz(random.Random(1).getrandbits(LIMIT))
    digits = encode(value, "dec").decode().strip()
    assert from_file("\\\n".join(textwrap.wrap(digits[:6800], 68)) + "\\\n" + digits[6800:]).value == value
    assert read(digits, None, LIMIT).value == value  # far longer than a file name may be


@settings(derandomize=True, database=None, max_examples=60, deadline=None)
@given(st.integers(-(2**300), 2**300), st.sampled_from(FORMATS))
def test_what_is_written_reads_back(value, format):
    value = abs(value) if format == "bin" else value
    assert from_file(encode(value, format), "bin" if format == "bin" else None) == Operand(value, format)


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"0x10\n")))
    assert read("-", None, LIMIT).value == 16


@pytest.mark.parametrize("format", FORMATS)
def test_the_limit_is_exact(format):
    assert from_file(encode(2**100 - 1, format), format, 100).value == 2**100 - 1
    for value in (2**100, 2**1000):
        with pytest.raises(OperandError, match=r"a\.txt: too large: .* more than 100 bits"):
            from_file(encode(value, format), format, 100)


def test_a_huge_file_is_refused_unread():
    with Path("huge").open("wb") as file:
        file.truncate(1 << 36)
    with pytest.raises(OperandError, match="too large"):
        read("huge", "bin", LIMIT)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("", "the file is empty"),
        ("\ufeff \r\n", "the file is empty"),
        ("deadbeef", "hexadecimal digits need 0x in front, or --format hex"),
        ("0x", "it has no digits"),
        ("-", "it has no digits"),
        ("12\n3.5\n", "'.' at line 2, column 2 is not a decimal digit"),
        ("1,234", "',' at column 2 is not a decimal digit"),
        ("0x12\n0x34\n", "'x' at line 2, column 2 is not a hexadecimal digit"),
        ("--5", "'-' at column 2 is not a decimal digit"),
        ("12\\34", "'\\\\' at column 3 is not a decimal digit"),
        ("123\\\n456\\\n", "it ends in a backslash, so its last line is missing"),
        ("١٢", "'١' at column 1 is not a decimal digit"),  # noqa: RUF001
        ("12".encode("utf-16"), "not UTF-8 text; save it as UTF-8, or use --format bin for raw bytes"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(contents, cause):
    with pytest.raises(OperandError) as refusal:
        from_file(contents)
    assert str(refusal.value) == f"a.txt: {cause}"


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("b.txt", "b.txt: no such file"),
        (".", ".: a folder, not a file"),
        ("", "'': empty, so neither a number nor a file"),
        ("ff", "ff: no such file, and not a number: hexadecimal digits need 0x in front, or --format hex"),
        ("1.txt", "1.txt: no such file"),
        ("1.5e9", "1.5e9: no such file, and not a number: '.' at column 2 is not a decimal digit"),
        ("2^64", "2^64: no such file, and not a number: '^' at column 2 is not a decimal digit"),
        pytest.param(
            "1" * 5000 + "z", f"{'1' * 20}...{'1' * 19}z: no such file, and not a number", id="long"
        ),
    ],
)
def test_a_bad_argument_is_named_with_the_cause(argument, message):
    with pytest.raises(OperandError) as refusal:
        read(argument, None, LIMIT)
    assert str(refusal.value).startswith(message)


def test_a_file_named_like_a_number_is_not_guessed_at():
    Path("12").write_text("5")
    Path("a").write_text("5")
    with pytest.raises(OperandError, match="12: both a number and a file"):
        read("12", None, LIMIT)
    assert read("./12", None, LIMIT).value == 5
    assert read("12_", None, LIMIT).value == 12
    assert read("a", "hex", LIMIT).value == 5


def test_many_short_groups_are_refused_without_an_object_for_each():
    text = "12 " * 500_000
    tracemalloc.start()
    with pytest.raises(ValueError, match="too large"):
        parse(text, None, 1000)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3 * len(text)
