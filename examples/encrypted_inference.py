"""Classifies encrypted handwritten digits with a small network: a dense layer, a square, a dense layer.

The data is scikit-learn's copy of "Optical Recognition of Handwritten Digits" by E. Alpaydin and C. Kaynak
(UCI Machine Learning Repository, 1998, CC BY 4.0). It needs scikit-learn and tenseal, which `make check`
installs. The network is trained here and rounded to integers, and a server that has only public keys runs it.
"""

import statistics
import time

import numpy as np
from sklearn.datasets import load_digits

from megamul import Coprocessor, fv
from megamul._workloads._seal import SealEvaluator  # only for the comparison

PIXELS, HIDDEN, CLASSES = 64, 64, 10
PARAMETERS = fv.Parameters.named("seal-8192", plain_modulus=4_079_617)  # a prime that is 1 modulo 2n
TRAINING_IMAGES, ENCRYPTED_IMAGES = 1400, 5
CLOCK_HZ = 65e6  # what `megamul report --preset fhe` scales from routed layouts; no chip exists


def train(images, labels):
    """Gradient descent with momentum on the cross-entropy. Returns each layer's weights and biases."""
    random = np.random.default_rng(1)
    x, targets = images / 16 - 0.3, np.eye(CLASSES)[labels]
    weights = [random.normal(0, 0.1, (HIDDEN, PIXELS)), random.normal(0, 0.1, (CLASSES, HIDDEN))]
    biases = [np.zeros(HIDDEN), np.zeros(CLASSES)]
    speeds = [np.zeros_like(each) for each in weights + biases]
    for _ in range(300):
        z = x @ weights[0].T + biases[0]
        odds = np.exp(z**2 @ weights[1].T + biases[1])
        error = (odds / odds.sum(axis=1, keepdims=True) - targets) / len(x)
        back = 2 * z * (error @ weights[1])
        slopes = back.T @ x, error.T @ z**2, back.sum(axis=0), error.sum(axis=0)
        for values, speed, slope in zip(weights + biases, speeds, slopes, strict=True):
            speed[:] = 0.9 * speed - 0.1 * (slope + 1e-3 * values)
            values += speed

    # Weights of at most 5 and 7, for the pixels as they are. A bias has the scale of the sum that it joins.
    first, second = (most / np.abs(each).max() for most, each in zip((5, 7), weights, strict=True))
    layers = [
        (first * weights[0], 16 * first * (biases[0] - 0.3 * weights[0].sum(axis=1))),
        (second * weights[1], (16 * first) ** 2 * second * biases[1]),
    ]
    return [[np.rint(each).astype(int) for each in layer] for layer in layers]


class ByMatrices:
    """The image is in the first 64 slots, and the scores come in the first 10."""

    rotations = (*fv.matrix_rotations(HIDDEN, PIXELS), *fv.matrix_rotations(CLASSES, HIDDEN))
    score_slots = slice(CLASSES)

    def __init__(self, server, layers):
        self.layers = [(server.matrix(weights), server.prepare(biases)) for weights, biases in layers]

    def slots(self, image):
        return image

    def __call__(self, image):
        (first, first_biases), (second, second_biases) = self.layers
        hidden = (first @ image + first_biases).switch_modulus(3)
        return second @ (hidden * hidden).switch_modulus(2) + second_biases


class Packed:
    """The client repeats each pixel 64 times. A layer then fits one row: one product, and sums of halves."""

    rotations = tuple(2**bit for bit in range(12))
    score_slots = slice(0, CLASSES * HIDDEN, HIDDEN)

    def __init__(self, server, layers):
        (first, first_biases), (second, second_biases) = layers
        vectors = first.T.ravel(), np.tile(first_biases, PIXELS), second.ravel(), second_biases.repeat(HIDDEN)
        self.vectors = [server.prepare(each) for each in vectors]

    def slots(self, image):
        return image.repeat(HIDDEN)

    def __call__(self, image):
        first, first_biases, second, second_biases = self.vectors
        hidden = self.summed((image * first).switch_modulus(3), self.rotations[6:]) + first_biases
        products = (hidden * hidden).switch_modulus(2) * second
        return self.summed(products, self.rotations[:6]) + second_biases

    def summed(self, a, steps):
        for step in steps:
            a += a.rotate(step)
        return a


digits = load_digits()
order = np.random.default_rng(0).permutation(len(digits.target))
images, labels = digits.data.astype(int)[order], digits.target[order]
layers = train(images[:TRAINING_IMAGES], labels[:TRAINING_IMAGES])
images, labels = images[TRAINING_IMAGES:], labels[TRAINING_IMAGES:]

(first, first_biases), (second, second_biases) = layers
in_the_clear = (images @ first.T + first_biases) ** 2 @ second.T + second_biases
assert np.abs(in_the_clear).max() < PARAMETERS.plain_modulus // 2
accuracy = np.mean(in_the_clear.argmax(axis=1) == labels)
print(f"The integer network reads {accuracy:.1%} of {len(labels)} unseen digits rightly.")

keys = fv.keygen(PARAMETERS, rotations=ByMatrices.rotations + Packed.rotations)
seal = SealEvaluator(PARAMETERS)

with Coprocessor("fhe", backend="model") as chip:
    client, decryptor = fv.Evaluator(chip, keys.public), fv.Decryptor(chip, keys.secret)
    server = fv.Evaluator(chip, keys.relinearisation, keys.rotation)
    for layout in (ByMatrices, Packed):
        ours, theirs = layout(server, layers), layout(seal, layers)
        read, host_times, seal_times = [], [], []
        for image, wanted in zip(images[:ENCRYPTED_IMAGES], in_the_clear, strict=False):
            encrypted = server.adopt(client.encrypt(ours.slots(image)))
            cycles, host_seconds = chip.cycles, chip.host_seconds
            result = ours(encrypted)
            cycles = chip.cycles - cycles
            host_times.append(chip.host_seconds - host_seconds)
            scores = decryptor.decrypt(result, signed=True)[layout.score_slots]
            assert scores == wanted.tolist()
            read.append(int(np.argmax(scores)))

            encrypted, start = seal.encrypt(ours.slots(image)), time.perf_counter()
            result = theirs(encrypted)
            seal_times.append(time.perf_counter() - start)
            assert seal.decrypt(result)[layout.score_slots] == scores

        # The medians leave out the first image, for which both sides also prepare their keys and plans.
        core, host, software = cycles / CLOCK_HZ, *map(statistics.median, (host_times, seal_times))
        print(
            f"{layout.__name__}: read {read}, written {labels[: len(read)].tolist()}; each score exact.\n"
            f"  chip {core * 1e3:.1f} ms ({cycles:,} cycles at {CLOCK_HZ / 1e6:.0f} MHz, core only) "
            f"+ host {host * 1e3:.1f} ms\n"
            f"  SEAL {software * 1e3:.1f} ms, {software / (core + host):.1f} times that"
        )
