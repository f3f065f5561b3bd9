"""The public class: its arguments, its refusals and its bookkeeping."""

import doctest
import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
from gmpy2 import mpz

import megamul
from megamul import MAX_OPERAND_BITS, Config, Coprocessor, Counters
from megamul_rtl.config import PRESETS
from megamul_rtl.solinas import P


@pytest.fixture
def unbuilt(monkeypatch):
    """A chip whose back end must never be opened."""
    monkeypatch.setattr(
        "megamul._chip.coprocessor.open_backend", lambda *_: pytest.fail("opened the back end")
    )
    return Coprocessor()


def test_the_public_names():
    assert megamul.__all__ == ["MAX_OPERAND_BITS", "Config", "Coprocessor", "Counters"]


def test_importing_loads_neither_numba_nor_amaranth():
    code = "import sys, megamul; sys.exit('numba' in sys.modules or 'amaranth' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_examples_in_the_manual():
    page = Path(__file__).parents[2] / "docs" / "reference" / "python.md"
    text = page.read_text(encoding="utf-8").replace("```", "")
    failed, attempted = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "", "", 0))
    assert attempted and not failed


def test_ways_to_name_a_configuration(tmp_path):
    file = tmp_path / "chip.toml"
    file.write_text('preset = "mini"\nlanes = 2\n')
    expected = replace(PRESETS["mini"], lanes=2)
    chips = [Coprocessor(file), Coprocessor(str(file)), Coprocessor(expected), Coprocessor("mini", lanes=2)]
    assert [chip.config for chip in chips] == [Config(**asdict(expected))] * 4
    assert Coprocessor(expected, lanes=1).config == Coprocessor("mini").config
    assert (Coprocessor().config, Coprocessor().backend) == (Config(**asdict(PRESETS["fast"])), "rtl")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"config": "fsat"}, "unknown preset 'fsat'; did you mean 'fast'"),
        ({"backend": "modle"}, "unknown back end 'modle'; did you mean 'model'"),
        ({"lane": 4}, "unknown field 'lane'; did you mean 'lanes'"),
        ({"preset": "mini"}, "unknown field 'preset'"),
        ({"lanes": 3}, "lanes must be a power of two"),
        ({"backend": "model", "waveform": "chip.vcd"}, "a waveform needs the rtl back end"),
    ],
)
def test_bad_options_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        Coprocessor(**arguments)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda chip: chip.multiply(1.5, 2), TypeError, "the first operand must be an integer, not float"),
        (lambda chip: chip.mulmod(1, "2", 3), TypeError, "the second operand must be an integer, not str"),
        (lambda chip: chip.multiply(0, -1 << MAX_OPERAND_BITS), ValueError, "has 33,030,145 bits, and the"),
        (lambda chip: chip.mulmod(2, 3, 1 << MAX_OPERAND_BITS), ValueError, "the modulus has 33,030,145"),
        (lambda chip: chip.multiply(2, 3, schedule="papre"), ValueError, "did you mean 'paper'"),
        (lambda chip: chip.multiply(1 << 3_000_000, 9**99, schedule="paper"), ValueError, "needs a cache"),
        (lambda chip: chip.mulmod(2, 3, 0), ValueError, "the modulus must not be zero"),
        (lambda chip: chip.powmod(2, 3, 0), ValueError, "the modulus must not be zero"),
        (lambda chip: chip.powmod(2, -1, 5), ValueError, "the exponent must not be negative"),
        (lambda chip: chip.divmod(2, 0), ZeroDivisionError, "the divisor must not be zero"),
        (lambda chip: chip.divmod(2.0, 1), TypeError, "the dividend must be an integer, not float"),
        (lambda chip: chip.isqrt(-1), ValueError, "a negative number has no square root"),
    ],
)
def test_bad_operands_are_refused_before_anything_is_built(unbuilt, call, error, message):
    with pytest.raises(error, match=message):
        call(unbuilt)


def test_a_product_with_zero_needs_no_chip(unbuilt):
    assert unbuilt.multiply(0, -(7**100)) == unbuilt.multiply(5, 0, schedule="paper") == 0
    assert unbuilt.counters == Counters()


def test_a_result_is_an_mpz_only_if_an_operand_is():
    with Coprocessor("mini", backend="model") as chip:
        ints = [chip.multiply(np.int64(-3), True), chip.mulmod(2, 3, 5), chip.powmod(2, 3, 5)]
        mpzs = [chip.multiply(-3, mpz(1)), chip.mulmod(2, 3, mpz(5)), chip.powmod(mpz(2), 3, 5)]
    assert ints == mpzs == [-3, 1, 3]
    assert {type(result) for result in ints} == {int}
    assert {type(result) for result in mpzs} == {mpz}


def test_numpy_scalars_count_as_pythons():
    plain = Coprocessor("mini", lanes=2, twiddle_factor=True, moduli="solinas").config
    fields = {"lanes": np.int64(2), "twiddle_factor": np.True_, "moduli": np.str_("solinas")}
    chip = Coprocessor(np.str_("mini"), backend=np.str_("model"), **fields)
    for config in (chip.config, replace(plain, **fields)):
        assert repr(config) == repr(plain)
    assert chip.multiply(np.True_, np.uint64(2**63)) == 2**63
    assert chip.powmod(np.int8(-3), np.array(5), np.uint8(200)) == pow(-3, 5, 200)
    f, g = np.array([True, True]), [np.False_, np.uint8(255)]
    assert chip.polymul(f, g, np.int16(1000), negacyclic=np.True_) == [745, 255]
    assert chip.intt(chip.ntt(f, np.uint64(P), negacyclic=np.False_), P, negacyclic=np.False_) == [1, 1]
    with pytest.raises(ValueError, match=r"lanes must be a whole number, not 2\.5"):
        Coprocessor(lanes=np.float64(2.5))


@pytest.mark.parametrize(
    "call",
    [
        lambda chip, a: chip.multiply(a, -a),
        lambda chip, a: chip.mulmod(a, a, a + 2),
        lambda chip, a: chip.powmod(a, 3, a + 2),
        lambda chip, a: chip.divmod(a, a >> 40_000),
        lambda chip, a: chip.isqrt(a),
        lambda chip, a: chip.polymul(range(4096), range(4096), 3329),
        lambda chip, a: chip.intt(chip.ntt(range(4096), P), P),
    ],
)
def test_all_time_in_a_call_is_the_hosts_or_the_simulators(call, counted_share):
    chip, a = Coprocessor(backend="model"), 3**60_000
    assert 0.95 < counted_share(chip, lambda: call(chip, a)) <= 1


def test_counters_add_up_and_outlast_the_chip(backend, preset):
    reported = []
    with Coprocessor(preset, backend=backend, progress=reported.append) as chip:
        chip.multiply(3**50, 5**40)
        once = chip.counters
        chip.multiply(3**50, 5**40)
    assert chip.counters == once + once
    assert chip.cycles == sum(reported) > 0
    assert chip.host_seconds > 0 and chip.simulation_seconds > 0
    with pytest.raises(RuntimeError, match="the coprocessor is closed"):
        chip.multiply(2, 3)
