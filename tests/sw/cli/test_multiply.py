import random
from pathlib import Path

import pytest
from gmpy2 import mpz

from megamul import MAX_OPERAND_BITS, Coprocessor
from megamul_sim.backend import SimulatorError

MODEL = "multiply --preset mini --backend model"


@pytest.mark.parametrize(
    ("operands", "product"),
    [
        ("12 34", "408"),
        ("-12 34", "-408"),
        ("-12 -0x22", "408"),
        ("-0XfF 2", "-0x1fe"),
        ("0 -5", "0"),
        ("0x0 5", "0x0"),
        ("-- -3 1_000", "-3000"),
        ("--format hex -ff 10", "-0xff0"),
        ("--format dec 0x10 10", "160"),
        ("6 7 -o -", "42"),
    ],
)
def test_the_product_is_written_like_the_first_operand(megamul, operands, product):
    result = megamul(f"{MODEL} {operands}")
    assert result.out == f"{product}\n"
    assert result.err.endswith(" cycles on mini, model back end\n")


def test_raw_bytes(megamul):
    Path("a").write_bytes(b"\x00\x01\n")
    assert megamul(f"{MODEL} a 0x100 --format bin").raw == b"\x00\x00\x01\n"
    assert megamul(f"{MODEL} a 0 --format bin").raw == b"\x00"
    assert megamul(f"{MODEL} -2 -3 --format bin --json").json["product"] == "0x6"


def test_a_million_bits_in_decimal(megamul):
    seeded = random.Random(3)
    a, b = (mpz(seeded.getrandbits(1_179_648)) for _ in range(2))
    Path("a.txt").write_bytes(f"\ufeff{a}\r\n".encode())
    result = megamul("multiply a.txt --backend model -o a.txt --json", -b).json
    assert mpz(Path("a.txt").read_text()) == -a * b
    assert (result["backend"], result["port_bits"], result["output"]) == ("model", 512, "a.txt")
    assert 138_240 < result["cycles"] <= 180_000  # the butterflies alone, and the target
    assert list(Path().iterdir()) == [Path("a.txt")]


def test_the_default_back_end_is_rtl(megamul):
    result = megamul("multiply --preset mini --json", 3**1000, -(7**700)).json
    assert (result["backend"], int(result["product"])) == ("rtl", -(3**1000) * 7**700)
    assert result["cycles"] > result["transform_cycles"] > result["pointwise_cycles"] > 0


def test_a_waveform(megamul):
    assert megamul("multiply 6 7 --preset mini --waveform run.vcd").out == "42\n"
    header, _, changes = Path("run.vcd").read_text().partition("$enddefinitions")
    assert " clk " in header
    assert changes.count("\n#") > 100


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("ff 2", "ff: no such file, and not a number: hexadecimal digits need 0x"),
        ("2 missing.txt", "missing.txt: no such file"),
        ("empty 2", "empty: the file is empty"),
        ("2 huge --format bin", f"huge: too large: an operand may not have more than {MAX_OPERAND_BITS:,}"),
        ("-2 3 --format bin", "the product is negative, and --format bin has no sign"),
        ("2", "multiply takes two operands, not 1"),
        ("2 3 --jsno", "No such option '--jsno'. Did you mean '--json'?"),
        ("2 -x", "No such option '-x'"),
        ("2 3 --lanes 3", "lanes must be a power of two"),
        ("2 3 --config missing.toml", "missing.toml: No such file"),
        ("2 3 -o new/", "new/ names a folder, and a file is needed"),
        ("2 3 -o nowhere/c", "nowhere/c: No such file"),
        ("2 3 --waveform nowhere/w", "nowhere/w: No such file"),
        ("2 3 --waveform ./c", "cannot both go to c"),
        ("2 3 --waveform w --backend model", "waveform"),
    ],
)
def test_bad_input_is_refused_before_anything_is_built(megamul, monkeypatch, tmp_path, arguments, cause):
    monkeypatch.setenv("MEGAMUL_CACHE", str(tmp_path / "cache"))
    Path("empty").touch()
    Path("huge").write_bytes(bytes(MAX_OPERAND_BITS // 8) + b"\x01")
    assert cause in megamul(f"multiply -o c {arguments}").refusal
    assert sorted(path.name for path in Path().iterdir()) == ["empty", "huge"]


def test_a_failed_run_leaves_the_old_output(megamul, monkeypatch):
    def crash(*_):
        raise SimulatorError("the simulator crashed")

    monkeypatch.setattr(Coprocessor, "multiply", crash)
    Path("c").write_text("old")
    assert megamul("multiply 2 3 -o c --waveform w").refusal == "the simulator crashed"
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"c": "old"}
