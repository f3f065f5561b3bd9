import pytest

# Final residues of composite Mersenne numbers: sequence A095847 of the OEIS.
COMPOSITES = {
    11: 1736,
    23: 6107895,
    29: 458738443,
    37: 117093979072,
    41: 856605019673,
    43: 5774401272921,
    47: 96699253829728,
    53: 5810550306096509,
    59: 450529175803834166,
    67: 44350645312365507266,
    71: 271761692158955752596,
    73: 2941647823169311845731,
}
PRIMES = (3, 5, 7, 13, 17, 19, 31, 61, 89, 107, 127, 521, 607, 1279)

# Res64 after 400 steps. The upper halves are from George Woltman's Prime95, as listed in mersenne_test.go of
# ncw/iprime. The lower halves were computed with GMP.
AFTER_400_STEPS = {675_001: "688DF7EEF8A4ED47", 1_000_001: "2879748F0CAC4773"}


@pytest.mark.parametrize(
    ("exponent", "backend"),
    [*((e, "model") for e in (*COMPOSITES, *PRIMES)), *((e, "rtl") for e in (11, 73, 127, 521))],
)
def test_whole_tests(megamul, exponent, backend):
    result = megamul(f"lucas-lehmer {exponent} --preset mini --backend {backend} --json").json
    assert result["res64"] == f"{COMPOSITES.get(exponent, 0) % 2**64:016X}"
    assert (result["prime"], result["steps"]) == (exponent in PRIMES, exponent - 2)
    assert result["backend"] == backend
    assert result["cycles"] > exponent


@pytest.mark.parametrize("exponent", AFTER_400_STEPS)
@pytest.mark.slow
def test_a_million_bits(megamul, exponent):
    result = megamul(f"lucas-lehmer {exponent} --steps 400 --json").json
    assert (result["res64"], result["prime"], result["backend"]) == (AFTER_400_STEPS[exponent], None, "model")


@pytest.mark.parametrize(("steps", "residue"), [(0, 4), (1, 14), (2, 8), (3, 0), (4, 29), (5, 2)])
def test_each_step_is_reduced(megamul, steps, residue):
    assert f"Res64 {residue:016X}\n" in megamul(f"lucas-lehmer 5 --preset mini --steps {steps}").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("2", "an exponent of at least 3, not 2"),
        (str(10**30), "is too large"),
        ("7 --steps -1", "-1 is not in the range"),
        ("M7", "'M7' is not a valid integer"),
    ],
)
def test_refusals(megamul, arguments, cause):
    assert cause in megamul(f"lucas-lehmer {arguments}").refusal
