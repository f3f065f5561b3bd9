"""The means, variances and correlation of two encrypted columns, with the FV scheme.

A clinic encrypts its patients' ages and blood pressures, one patient in each slot. A server that has only
public keys multiplies and adds them up. The clinic decrypts five sums, and does the divisions itself.
"""

import math
import random
import statistics

from megamul import Coprocessor, fv

PATIENTS = 5_000
PLAIN_MODULUS = 1_073_692_673  # a prime that is 1 modulo 2n, and above every sum: 5,000 × 250² at most


def sums(x, y):
    """What the server computes. Slots without a patient hold 0, and add nothing."""
    return [column.sum_slots() for column in (x, y, x * x, y * y, x * y)]


generator = random.Random(1)  # made-up patients
ages = [generator.randint(18, 90) for _ in range(PATIENTS)]
pressures = [round(generator.gauss(100 + age / 2, 12)) for age in ages]

parameters = fv.Parameters.named("seal-8192", plain_modulus=PLAIN_MODULUS)
keys = fv.keygen(parameters, rotations=[0, *(2**bit for bit in range(12))])

with Coprocessor("fhe", backend="model") as chip:
    clinic = fv.Evaluator(chip, keys.public)
    columns = clinic.encrypt(ages), clinic.encrypt(pressures)

    server = fv.Evaluator(chip, keys.relinearisation, keys.rotation)
    encrypted_sums = server.run(sums, *columns)

    decryptor = fv.Decryptor(chip, keys.secret)
    x, y, xx, yy, xy = (decryptor.decrypt(total)[0] / PATIENTS for total in encrypted_sums)

age_variance, pressure_variance = xx - x * x, yy - y * y
correlation = (xy - x * y) / math.sqrt(age_variance * pressure_variance)

assert math.isclose(correlation, statistics.correlation(ages, pressures))
print(f"age: mean {x:.2f}, variance {age_variance:.2f}")
print(f"blood pressure: mean {y:.2f}, variance {pressure_variance:.2f}")
print(f"correlation {correlation:.4f}; {chip.cycles:,} cycles")
