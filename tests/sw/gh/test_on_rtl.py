import pytest

from megamul import Coprocessor, _workloads, gh
from sw.test_broken_multiplier import broken  # noqa: F401


def test_a_whole_recrypt(chip, keys):
    def run(chip):
        evaluator, decryptor = gh.Evaluator(chip, keys[0], seed=0), gh.Decryptor(chip, keys[1])
        noisy = fresh = evaluator.encrypt(1)
        while noisy.noise_level < -10:  # until one more AND might need a Recrypt
            noisy &= fresh
        clean = noisy.recrypt()
        assert decryptor.decrypt(clean) == 1
        assert decryptor.noise_level(clean) < clean.noise_level < decryptor.noise_level(noisy)
        return clean._ciphertext, chip.counters

    with Coprocessor("mini", backend="rtl") as rtl:
        assert run(rtl) == run(chip)


@pytest.mark.parametrize("name", ["gh-mulmod", "gh-decrypt"])
def test_at_full_size(name):
    with Coprocessor("paper", backend="rtl") as rtl, Coprocessor("paper", backend="model") as model:
        simulated, modelled = (_workloads.find(name).run(chip) for chip in (rtl, model))
    assert simulated.correct
    assert simulated.cost.counters.cycles == modelled.cost.counters.cycles <= 1_100_000


@pytest.mark.parametrize(
    "operation",
    [
        pytest.param(lambda evaluator, a, b: evaluator.encrypt(1), id="encrypt"),
        pytest.param(lambda evaluator, a, b: a & b, id="and"),
        pytest.param(lambda evaluator, a, b: a | b, id="or"),
        pytest.param(lambda evaluator, a, b: a.recrypt(), id="recrypt"),
    ],
)
def test_a_broken_multiplier_spoils(broken, chip, keys, evaluator, decryptor, tmp_path, operation):  # noqa: F811
    evaluator.save(tmp_path / "inputs", [evaluator.encrypt(1), evaluator.encrypt(1)])

    def within_its_bound(chip):
        evaluator = gh.Evaluator(chip, keys[0], seed=0)
        result = operation(evaluator, *evaluator.load(tmp_path / "inputs"))
        return decryptor.noise_level(result) <= result.noise_level

    assert within_its_bound(chip)
    assert not within_its_bound(broken)


def test_a_broken_multiplier_spoils_decryption(broken, keys, evaluator, decryptor):  # noqa: F811
    plain = [0, 1] * 8
    bits = [evaluator.encrypt(bit) for bit in plain]
    spoilt = gh.Decryptor(broken, keys[1])
    assert [decryptor.decrypt(bit) for bit in bits] == plain != [spoilt.decrypt(bit) for bit in bits]
    assert all(spoilt.noise_level(bit) > bit.noise_level for bit in bits)
