"""Small parameter sets, opened on the model."""

import random
from functools import cache

import flint

from megamul import Coprocessor, fv
from megamul._ring.cyclotomic import cyclotomic


def with_special_prime(index, t):
    *primes, special = cyclotomic(index).primes(200)
    return fv.Parameters(index=index, primes=primes, special_prime=special, plain_modulus=t, insecure=True)


SETS = {
    "seal-4096": fv.Parameters.named("seal-4096"),
    "integer slots": with_special_prime(128, 257),
    "integer slots, wide digits": fv.Parameters.cyclotomic(
        128, 300, plain_modulus=257, digit_primes=2, insecure=True
    ),
    "bit slots": fv.Parameters.cyclotomic(255, 180, deviation=50, insecure=True),
    "bit slots, special prime": with_special_prime(93, 2),
    "coefficients": with_special_prime(64, 1024),
    "coefficients, general ring": fv.Parameters.cyclotomic(105, 240, plain_modulus=10, insecure=True),
}


@cache
def keys_of(parameters, rotations=()):
    return fv.keygen(parameters, rotations=rotations, seed=1)


def open_scheme(parameters, rotations=(), config="fhe"):
    chip, (secret, *published) = Coprocessor(config, backend="model"), keys_of(parameters, rotations)
    return fv.Evaluator(chip, *published, seed=2), fv.Decryptor(chip, secret)


def message(parameters, seed):
    seeded, count = random.Random(seed), parameters.slots or parameters.degree
    return [seeded.randrange(parameters.plain_modulus) for _ in range(count)]


def in_the_clear(parameters, circuit, *messages):
    t = parameters.plain_modulus
    if parameters.slots:
        return [circuit(*values) % t for values in zip(*messages, strict=True)]
    result = circuit(*map(flint.fmpz_poly, messages)) % flint.fmpz_poly.cyclotomic(parameters.index)
    return [int(result[i]) % t for i in range(parameters.degree)]
