import dataclasses
import io
import itertools
import operator
import pickle
import random
import runpy
from pathlib import Path

import numpy as np
import pytest

from megamul import gh

GATES = [operator.xor, operator.and_, operator.or_]
DEPTH = 50
LIMIT = -3
"""log2 of the noise that Recrypt can bear with three blocks."""


def deep_circuit(evaluator, seed, gates=DEPTH):
    """Each gate takes the last one's output. Yields each output with its plain value."""
    seeded = random.Random(seed)
    wires = [(evaluator.encrypt(bit), bit) for bit in (0, 1, 1, 0)]
    for _ in range(gates):
        (a, x), (b, y), gate = wires[-1], seeded.choice(wires[-4:]), seeded.choice(GATES)
        wires.append((~gate(a, b), 1 - gate(x, y)) if seeded.random() < 0.5 else (gate(a, b), gate(x, y)))
        yield wires[-1]


def test_truth_tables(evaluator, decryptor):
    for x, y in itertools.product((0, 1), repeat=2):
        a, b = evaluator.encrypt(x), evaluator.encrypt(y)
        assert decryptor.decrypt(~a) == 1 - x
        for gate in GATES:
            assert [decryptor.decrypt(gate(*pair)) for pair in ((a, b), (a, y), (x, b))] == [gate(x, y)] * 3
    assert evaluator.recrypts == 0


@pytest.mark.parametrize("seed", range(2))
def test_a_deep_circuit_keeps_its_bits_and_its_bounds(chip, seed):
    public, secret = gh.keygen("test", seed=seed)
    evaluator, decryptor = gh.Evaluator(chip, public, seed=seed), gh.Decryptor(chip, secret)
    for bit, plain in deep_circuit(evaluator, seed):
        assert decryptor.decrypt(bit) == plain
        assert decryptor.noise_level(bit) <= bit.noise_level < LIMIT
    assert 5 < evaluator.recrypts < DEPTH


def test_without_recrypt_it_drowns(evaluator, decryptor, keys, monkeypatch):
    def pretend(ciphertext):
        return dataclasses.replace(ciphertext, noise=keys[0]._recrypted_noise)

    monkeypatch.setattr(evaluator, "_recrypt", pretend)
    last = list(deep_circuit(evaluator, 0))[-30:]
    assert max(decryptor.noise_level(bit) for bit, _ in last) > LIMIT
    assert sum(decryptor.decrypt(bit) != plain for bit, plain in last) > 5


def test_sums_alone_lead_to_a_recrypt(evaluator, decryptor):
    one = total = evaluator.encrypt(1)
    for _ in range(60):
        total = total ^ total ^ one
    assert (decryptor.decrypt(total), evaluator.recrypts) == (1, 1)
    assert decryptor.noise_level(total) <= total.noise_level < LIMIT


def test_a_noisy_bit_is_recrypted_once_for_all_its_uses(evaluator, decryptor):
    noisy = fresh = evaluator.encrypt(1)
    while noisy.noise_level < LIMIT - 8:
        noisy &= fresh
    before = decryptor.noise_level(noisy)
    assert [decryptor.decrypt(noisy & other) for other in (fresh, noisy, ~fresh)] == [1, 1, 0]
    assert evaluator.recrypts == 1
    assert decryptor.noise_level(noisy) < before - 5


def test_the_measured_noise_is_that_of_the_definition(evaluator, decryptor, keys):
    d, w = int(keys[1]._domain.modulus), int(keys[1]._secret)
    for bit, _ in deep_circuit(evaluator, 0, gates=4):
        noise = (int(bit._ciphertext.value) * w + d // 2) % d - d // 2
        assert 2 ** decryptor.noise_level(bit) == pytest.approx(abs(noise) / d, rel=1e-9, abs=2**-127)


def test_plain_bits_and_sums_cost_no_cycles(chip, evaluator):
    a, before = evaluator.encrypt(np.int64(1)), chip.cycles
    assert ((a & 1) ^ (a | 0) ^ ~a & True).noise_level < a.noise_level + 3
    assert chip.cycles == before


def test_no_result_can_be_read_without_the_key(evaluator, decryptor, keys):
    a, d = evaluator.encrypt(1), keys[0]._domain.modulus
    results = [a & 0, 0 & a, ~(a & 0), (a & 0) | 1, (a & 0).recrypt(), a ^ a, a | 1]
    assert [decryptor.decrypt(bit) for bit in results] == [0, 0, 1, 1, 0, 0, 1]
    assert all(d >> 64 < bit._ciphertext.value < d - (d >> 64) for bit in results)
    assert all(decryptor.noise_level(bit) <= bit.noise_level for bit in results)


def test_one_seed_shares_no_randomness_between_messages(chip):
    """With the same noise, two ciphertexts would differ by exactly the difference of their bits."""
    public, _ = gh.keygen("test", seed=1)

    def encryptions(*bits):
        evaluator = gh.Evaluator(chip, public, seed=np.int64(7))
        return [evaluator.encrypt(bit)._ciphertext.value for bit in bits]

    pairs = zip(encryptions(0, 1, 0, 1), encryptions(np.True_, 1, 1, 0), strict=True)
    assert all(abs(a - b) > 1 for a, b in pairs)


def test_all_time_in_a_call_is_the_hosts_or_the_simulators(chip, evaluator, decryptor, counted_share):
    a, file = evaluator.encrypt(1), io.BytesIO()
    evaluator.save(file, [a] * 5)
    for call in (
        lambda: evaluator.encrypt(1),
        lambda: a & a,
        a.recrypt,
        lambda: decryptor.decrypt(a),
        lambda: evaluator.save(io.BytesIO(), [a] * 200),
        lambda: evaluator.load(io.BytesIO(file.getvalue())),
        lambda: decryptor.decrypt_file(io.BytesIO(file.getvalue())),
    ):
        assert 0.8 < counted_share(chip, call) <= 1


def test_keys_and_bits_as_bytes_and_pickles_outlast_the_chip(chip, evaluator, decryptor, keys):
    bit = evaluator.encrypt(1).recrypt()
    assert decryptor.decrypt(bit) == 1
    copied_bit, copied_decryptor = pickle.loads(pickle.dumps((bit, decryptor)))
    chip.close()
    file = io.BytesIO()
    for key in keys:
        key.save(file)
    evaluator.save(file, [bit])
    file.seek(0)
    assert (gh.PublicKey.load(file), gh.SecretKey.load(file)) == keys
    assert copied_decryptor.decrypt_file(file) == [1]
    assert copied_decryptor.decrypt(~copied_bit) == 0


def test_only_a_seed_repeats(chip, keys):
    def encryptions(seed):
        evaluator = gh.Evaluator(chip, keys[0], seed=seed)
        return [evaluator.encrypt(0)._ciphertext.value for _ in range(6)]

    assert encryptions(0) == encryptions(0) != encryptions(1)
    assert encryptions(None) != encryptions(None)
    assert gh.keygen("test", seed=1) == keys
    assert gh.keygen("test")[0].identity != gh.keygen("test")[0].identity


def test_bits_under_another_key_are_refused(chip, evaluator, decryptor, tmp_path):
    other = gh.Evaluator(chip, gh.keygen("test", seed=5)[0]).encrypt(1)
    own = evaluator.encrypt(1)
    for use in (
        own.__and__,
        own.__xor__,
        decryptor.decrypt,
        lambda bit: evaluator.save(tmp_path / "c", [bit]),
    ):
        with pytest.raises(ValueError, match="the bit is encrypted under another key"):
            use(other)


def test_mistakes_are_named(chip, evaluator, decryptor, keys):
    bit = evaluator.encrypt(1)
    for error, message, mistake in [
        (TypeError, "has no truth value", lambda: bit and bit),
        (TypeError, "cannot be compared", lambda: bit == 1),
        (TypeError, "cannot be compared", lambda: bit != bit),
        (TypeError, "cannot be interpreted as an integer", lambda: evaluator.encrypt("1")),
        (TypeError, "expected an encrypted Bit, not list", lambda: decryptor.decrypt([bit])),
        (TypeError, "needs a PublicKey, not SecretKey", lambda: gh.Evaluator(chip, keys[1])),
        (TypeError, "needs a SecretKey, not PublicKey", lambda: gh.Decryptor(chip, keys[0])),
        (ValueError, "must be 0 or 1", lambda: evaluator.encrypt(2)),
        (ValueError, "must be 0 or 1", lambda: bit & -1),
        (ValueError, "did you mean 'small'", lambda: gh.keygen("smal")),
    ]:
        with pytest.raises(error, match=message):
            mistake()


def test_a_key_does_not_print_its_numbers(keys):
    assert repr(keys[1]) == f"<SecretKey {keys[0].identity[:8]}, test>"


def test_the_example(capsys):
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "encrypted_integers.py"))
    assert capsys.readouterr().out.startswith("47806 + 51966 = 99772\n47806 < 51966 is True\n")
    assert example["evaluator"].recrypts > 0
    for a, b in itertools.product(range(8), repeat=2):
        x, y = ([number >> place & 1 for place in range(3)] for number in (a, b))
        assert sum(bit << place for place, bit in enumerate(example["add"](x, y))) == a + b
        assert example["less_than"](x, y) == (a < b)
