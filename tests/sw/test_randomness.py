import hashlib
import os
from collections import Counter

import numpy as np
import pytest

from megamul._numbers.randomness import Randomness


def test_without_a_seed_every_byte_comes_from_the_operating_system(monkeypatch):
    monkeypatch.setattr(os, "urandom", lambda count: b"\xff" * count)
    source = Randomness(None, "keys")
    assert (source.bits(13), source.words(2).tolist()) == (2**13 - 1, [2**64 - 1] * 2)


def test_a_seed_fixes_the_stream():
    source = Randomness(255, "keys")
    for draw in range(3):
        assert source.octets(40) == hashlib.shake_256(b"megamul keys ff %d" % draw).digest(40)


def test_seeds_and_purposes_give_different_streams():
    sources = [Randomness(seed, purpose) for seed in (0, 1, -1, None, None) for purpose in ("keys", "noise")]
    assert len({source.bits(128) for source in sources}) == len(sources)


@pytest.mark.parametrize("bound", [1, 2, 5, 8])
def test_below_is_uniform(bound):
    source = Randomness(0, "test")
    counts = Counter(source.below(bound) for _ in range(500 * bound))
    assert sorted(counts) == list(range(bound))
    assert all(420 < count < 580 for count in counts.values())


def bound(seed, *context):
    return Randomness(seed, "test").bound_to(*context).octets(16)


def test_a_bound_stream_repeats_only_for_the_same_seed_and_context():
    assert bound(1, b"key", np.arange(3)) == bound(1, b"key", np.arange(3))
    contexts = [(), (b"",), (b"ab", b"c"), (b"a", b"bc"), (b"abc",), (b"key", np.arange(3))]
    draws = [bound(seed, *context) for seed in (1, 2, None, None) for context in contexts]
    assert len(set(draws)) == len(draws)


def test_the_same_context_twice_gets_two_streams():
    randomness = Randomness(1, "test")
    assert randomness.bound_to(b"m").octets(16) != randomness.bound_to(b"m").octets(16)
