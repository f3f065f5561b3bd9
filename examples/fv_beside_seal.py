"""Each FV operation at n = 16,384: the chip's cycles, and the host's time beside Microsoft SEAL's whole time.

It needs tenseal, which `make check` installs. Both sides start from a message and end with one.
"""

import statistics
import time

import numpy as np

from megamul import Coprocessor, fv
from megamul._workloads._seal import SealEvaluator

ROUNDS = 9

parameters = fv.Parameters.named("seal-16384")
secret, *published = fv.keygen(parameters, rotations=[1])
message = np.random.default_rng(1).integers(0, parameters.plain_modulus, parameters.slots)

with Coprocessor("fhe", backend="model") as chip:
    evaluator, decryptor = fv.Evaluator(chip, *published), fv.Decryptor(chip, secret)
    seal = SealEvaluator(parameters)
    operations = {
        "multiply": (lambda a, b: a * b,) * 2,
        "rotate": (lambda a, b: a.rotate(1),) * 2,
        "plain multiply": (
            lambda a, b: a * message,
            lambda a, b: a.apply("multiply_plain", seal.prepare(message).plain),
        ),
        "encrypt": (lambda a, b: evaluator.encrypt(message), lambda a, b: seal.encrypt(message)),
        "decrypt": (lambda a, b: decryptor.decrypt(a), lambda a, b: seal.decrypt(a)),
    }
    in_seal = seal.encrypt(message), seal.encrypt(message)
    for name, (ours, theirs) in operations.items():
        host_times, seal_times = [], []
        for _ in range(ROUNDS):  # in turns, so that both meet the same machine
            operands = evaluator.encrypt(message), evaluator.encrypt(message)
            cycles, host_seconds = chip.cycles, chip.host_seconds
            ours(*operands)
            host_times.append(chip.host_seconds - host_seconds)
            start = time.perf_counter()
            theirs(*in_seal)
            seal_times.append(time.perf_counter() - start)
        host, software = statistics.median(host_times), statistics.median(seal_times)
        print(
            f"{name:<15}{chip.cycles - cycles:>10,} cycles; host {host * 1e3:5.2f} ms; "
            f"SEAL {software * 1e3:5.1f} ms, {software / host:4.1f} times that"
        )
