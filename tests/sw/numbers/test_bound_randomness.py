import numpy as np

from megamul._numbers.randomness import Randomness


def draw(seed, *context):
    return Randomness(seed, "test").bound_to(*context).octets(16)


def test_a_bound_stream_repeats_only_for_the_same_seed_and_context():
    assert draw(1, b"key", np.arange(3)) == draw(1, b"key", np.arange(3))
    contexts = [(), (b"",), (b"ab", b"c"), (b"a", b"bc"), (b"abc",), (b"key", np.arange(3))]
    draws = [draw(seed, *context) for seed in (1, 2, None, None) for context in contexts]
    assert len(set(draws)) == len(draws)


def test_the_same_context_twice_gets_two_streams():
    randomness = Randomness(1, "test")
    assert randomness.bound_to(b"m").octets(16) != randomness.bound_to(b"m").octets(16)
