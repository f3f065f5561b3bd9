"""One encrypted image through a dense layer, a square and a dense layer, beside SEAL.

It is the network of examples/encrypted_inference.py with seeded weights, as no time depends on their values.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from megamul import Coprocessor, fv
from megamul._workloads import Outcome, measure
from megamul._workloads._fv import SEED
from megamul._workloads._seal import SealEvaluator, has_seal

PRESET = "fhe"
PARAMETERS = fv.Parameters.named("seal-8192", plain_modulus=4_079_617)
SHAPES = (64, 64), (10, 64)


def run(chip: Coprocessor) -> Outcome:
    seeded, t = np.random.default_rng(SEED), PARAMETERS.plain_modulus
    layers = [(seeded.integers(-7, 8, shape), seeded.integers(-99, 100, shape[0])) for shape in SHAPES]
    (first, first_bias), (second, second_bias) = layers
    image = seeded.integers(0, 17, first.shape[1])
    wanted = (second @ (first @ image + first_bias) ** 2 + second_bias) % t

    def ready(evaluator: Any, decrypt: Callable[[Any], list[int]]) -> tuple[Callable[[], Any], bool]:
        """The network after a first run, which prepares whatever a server keeps, and if that was right."""
        prepared = [(evaluator.matrix(weights), evaluator.prepare(bias)) for weights, bias in layers]
        work = partial(_network, prepared, evaluator.encrypt(image))
        return work, np.array_equal(np.mod(decrypt(work())[: len(wanted)], t), wanted)

    steps = {step for shape in SHAPES for step in fv.matrix_rotations(*shape)}
    secret, *published = fv.keygen(PARAMETERS, rotations=steps, seed=SEED)
    decrypt = fv.Decryptor(chip, secret).decrypt
    work, _ = ready(fv.Evaluator(chip, *published, seed=SEED), decrypt)
    with measure(chip) as cost:
        scores = work()
    correct, software = decrypt(scores)[: len(wanted)] == wanted.tolist(), {}
    if has_seal():
        software["SEAL"], agrees = ready(seal := SealEvaluator(PARAMETERS), seal.decrypt)
        correct &= agrees
    return Outcome(
        work=f"an image through 64 × 64 weights, a square and 10 × 64 weights ({PARAMETERS})",
        correct=correct,
        cost=cost,
        software=software,
    )


def _network(layers: list[tuple[Any, Any]], image: Any) -> Any:
    (first, first_bias), (second, second_bias) = layers
    hidden = (first @ image + first_bias).switch_modulus(3)
    return second @ (hidden * hidden).switch_modulus(2) + second_bias
