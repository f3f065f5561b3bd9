import doctest
import re
from pathlib import Path

import pytest

from megamul._numbers.primes import negacyclic_root, primes_near, primes_of_size
from megamul_rtl.arithmetic.signed_binary import formula, is_lightweight

PAPER = {
    "2^61 - 2^26 + 1",
    "2^61 - 2^24 - 2^20 + 1",
    "2^61 - 2^24 + 1",
    "2^61 - 2^22 + 2^19 + 1",
    "2^61 - 2^21 + 1",
    "2^61 - 2^21 + 2^16 + 1",
    "2^61 + 2^22 + 2^20 + 1",
    "2^61 + 2^23 - 2^18 + 1",
    "2^61 + 2^23 + 2^21 + 1",
    "2^61 + 2^24 - 2^19 + 1",
    "2^61 + 2^25 + 2^23 + 1",
    "2^61 + 2^26 + 2^16 + 1",
}
SMALL_PRIMES = [n for n in range(2, 2**13) if all(n % d for d in range(2, int(n**0.5) + 1))]


def test_the_twelve_nearest_are_the_papers(megamul):
    rows = megamul("primes --near 61 --weight 4 --json").json["primes"]
    assert {row["form"] for row in rows} == PAPER
    for row in rows:
        prime = int(row["prime"])
        assert eval(row["form"].replace("^", "**")) == prime
        assert pow(int(row["root"]), 32_768, prime) == prime - 1


def test_the_papers_other_sets_have_as_many_primes(megamul):
    result = megamul("primes --near 44 --weight 5 --json")
    assert len(result.json["primes"]) == 11
    assert result.err == "There are no more than these 11.\n"
    assert [formula(prime) for prime in primes_near(54, 32_768, 3)] == ["2^54 - 2^24 + 1"]


@pytest.mark.parametrize("weight", [None, 3, 4, 7])
@pytest.mark.parametrize("length", [1, 2, 3, 8, 12])
def test_searches_miss_nothing(length, weight):
    fit = [q for q in SMALL_PRIMES if q % (2 * length) == 1 and (not weight or is_lightweight(q, weight))]
    for bits in range(2, 13):
        assert list(primes_of_size(bits, length, weight)) == [q for q in fit[::-1] if q.bit_length() == bits]
        near = sorted((q for q in fit if q.bit_length() in (bits, bits + 1)), key=lambda q: abs(q - 2**bits))
        near = [q for q in near if not weight or (q - 2**bits) ** 2 < q]
        assert list(primes_near(bits, length, weight)) == near


@pytest.mark.parametrize("length", [1, 3, 4, 12])
def test_roots_have_exactly_their_order(length):
    for prime in primes_of_size(10, length):
        root = negacyclic_root(prime, length)
        assert [e for e in range(1, 2 * length + 1) if pow(root, e, prime) == 1] == [2 * length]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--bits 63", "a prime must have from 2 to 62 bits, not 63"),
        ("--bits 0", "a prime must have from 2 to 62 bits, not 0"),
        ("--near 62", "primes can be near 2^2 to 2^61, not 2^62"),
        ("--bits 30 --near 30", "give --bits or --near, not both"),
        ("--length 1000", "a transform's length must be 2^k or 3*2^k, and 1000 is neither"),
        ("--length 0", "and 0 is neither"),
        ("--weight 2", "the weight must be from 3 to 7, not 2"),
        ("--count 0", "--count"),
        ("--bits 16", "no prime of 16 bits is 1 modulo 65,536; try a larger size or a shorter --length"),
        ("--bits 55 --weight 3", "no lightweight prime of at most 3 terms of 55 bits"),
    ],
)
def test_refusals(megamul, options, cause):
    assert cause in megamul(f"primes {options}").refusal


def test_the_manuals_examples(megamul):
    page = (Path(__file__).parents[3] / "docs" / "design" / "modular-multipliers.md").read_text(
        encoding="utf-8"
    )
    examples = re.findall(r"^\$ megamul (primes.*)\n((?:[^$`].*\n)*)", page, re.MULTILINE)
    assert examples
    for line, expected in examples:
        assert doctest.OutputChecker().check_output(expected, megamul(line).out, doctest.ELLIPSIS)
