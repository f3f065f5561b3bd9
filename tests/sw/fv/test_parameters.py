import dataclasses
import doctest
import re
from pathlib import Path

import numpy as np
import pytest

from megamul import fv
from megamul._files import storage as _storage
from megamul.fv._parameters import NAMES

PAGES = Path(__file__).parents[3] / "docs" / "reference"
MANUAL = (PAGES / "fv.md").read_text(encoding="utf-8")
SEAL_4096 = fv.Parameters.named("seal-4096")


@pytest.mark.parametrize(
    ("name", "text", "slots", "depth"),
    [
        ("seal-1024", "x^1024 + 1, 27-bit modulus, t = 12289, 128-bit security", 1024, 0),
        ("seal-2048", "x^2048 + 1, 54-bit modulus, t = 12289, 128-bit security", 2048, 1),
        ("seal-4096", "x^4096 + 1, 109-bit modulus, t = 65537, 128-bit security", 4096, 1),
        ("seal-8192", "x^8192 + 1, 218-bit modulus, t = 65537, 128-bit security", 8192, 5),
        ("seal-16384", "x^16384 + 1, 438-bit modulus, t = 65537, 128-bit security", 16_384, 11),
        ("seal-32768", "x^32768 + 1, 881-bit modulus, t = 65537, 128-bit security", 32_768, 25),
        ("hepcloud", "Phi_65535, 1228-bit modulus, t = 2, 85-bit security", 2048, 57),
        ("insecure-bits", "Phi_31, 363-bit modulus, t = 2, insecure", 6, 48),
    ],
)
def test_a_named_set_states_its_security(name, text, slots, depth):
    parameters = fv.Parameters.named(name)
    assert (str(parameters), parameters.slots, parameters.depth) == (text, slots, depth)


def test_the_named_sets_never_change():
    sets = (dataclasses.astuple(fv.Parameters.named(name)) for name in NAMES[:8])
    assert _storage.fingerprint(*(repr(each).encode() for each in sets)) == "e6b61cfa577c2b7a53c7c23c9b9e54c2"


def test_numpy_integers_and_lists_give_the_same_set():
    again = fv.Parameters(
        index=np.int32(8192),
        primes=np.array(SEAL_4096.primes),
        special_prime=np.uint64(SEAL_4096.special_prime),
        plain_modulus=np.int64(65_537),
        insecure=True,
    )
    assert {again} == {SEAL_4096}


@pytest.mark.parametrize(
    "make",
    [
        lambda **flag: fv.Parameters.cyclotomic(8192, 110, **flag),
        lambda **flag: fv.Parameters.cyclotomic(8192, 109, deviation=3, **flag),
        lambda **flag: fv.Parameters.cyclotomic(2783, 55, **flag),
        lambda **flag: fv.Parameters.cyclotomic(1024, 20, **flag),
        lambda **flag: fv.Parameters.cyclotomic(65_535, 1228, deviation=50, **flag),
        lambda **flag: fv.Parameters(
            index=4096,
            primes=SEAL_4096.primes[:1],
            special_prime=SEAL_4096.primes[1],
            plain_modulus=2,
            **flag,
        ),
    ],
)
def test_less_than_128_bits_must_be_asked_for(make):
    with pytest.raises(ValueError, match=r"is insecure: 128-bit security needs .*; pass insecure=True"):
        make()
    assert make(insecure=True).security < 128


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"index": 2}, "index must be at least 3"),
        ({"index": 2**17}, "degree at most 32,768"),
        ({"index": 10**40}, "degree at most 32,768"),
        ({"primes": ()}, "from 1 to 64 primes, not 0"),
        ({"primes": (2**64 - 2**32 + 1,)}, "at most 62 bits, not 64"),
        ({"primes": (12_289,)}, "12289 is not a prime that is 1 modulo 8192"),
        ({"primes": (40_961 * 65_537,)}, "is not a prime"),
        ({"special_prime": SEAL_4096.primes[0]}, "given twice"),
        ({"plain_modulus": 1}, "at least 2"),
        ({"plain_modulus": 2**60}, r"below both 2\^60 and q"),
        ({"plain_modulus": SEAL_4096.primes[0]}, "shares a factor with q"),
        ({"deviation": float("nan")}, "deviation must be from 1 to 1024"),
        ({"digit_primes": 3}, "digit_primes must be from 1 to 2"),
    ],
)
def test_a_bad_field_is_named(change, error):
    with pytest.raises(ValueError, match=error):
        dataclasses.replace(SEAL_4096, **change)


def test_a_bad_request_is_named():
    with pytest.raises(ValueError, match=r"parameter set.*seal-4096"):
        fv.keygen("seal4096")
    with pytest.raises(ValueError, match="degree 32,768 has no modulus of only 12 bits"):
        fv.Parameters.cyclotomic(65_535, 12)
    with pytest.raises(ValueError, match="from 2 to 3,968 bits"):
        fv.Parameters.cyclotomic(31, 10**9)


def test_the_manual_lists_the_named_sets():
    for name in NAMES:
        each = fv.Parameters.named(name)
        figures = (each._key_bits, each.plain_modulus, each.slots, each.depth, each.security)
        row = " | ".join(f"{figure:,}" for figure in figures)
        assert re.search(rf"^\| `{name}` \| [^|]+ \| {row} \|$", MANUAL, re.MULTILINE)


@pytest.mark.parametrize("page", ["fv.md", "fv-inference.md"])
def test_the_manuals_examples_run(page):
    examples = doctest.DocTestParser().get_doctest(
        (PAGES / page).read_text(encoding="utf-8"), {}, page, "", 0
    )
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.IGNORE_EXCEPTION_DETAIL).run(examples)
    assert attempted and not failed


def test_the_public_names_are_in_the_manual():
    assert [name for name in fv.__all__ if not re.search(rf"`{name}\b", MANUAL)] == []
