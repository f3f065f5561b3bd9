"""What the fv-* workloads share: two seeded messages, encrypted, and the cost of one operation on them."""

import random
from collections.abc import Callable
from typing import Any

from megamul import Coprocessor, fv
from megamul._workloads import Cost, measure

SEED = 2012


class Operands:
    """A random value in every slot. Keys and plans are ready beforehand, as a server keeps them."""

    def __init__(self, chip: Coprocessor, name: str) -> None:
        self.parameters = parameters = fv.Parameters.named(name)
        keys, seeded = fv.keygen(parameters, seed=SEED), random.Random(SEED)
        evaluator = fv.Evaluator(chip, keys.public, keys.relinearisation, seed=SEED)
        self.messages = [
            [seeded.randrange(parameters.plain_modulus) for _ in range(parameters.slots)] for _ in "ab"
        ]
        self._chip = chip
        self._ciphertexts = [evaluator.encrypt(message) for message in self.messages]
        self._decryptor = fv.Decryptor(chip, keys.secret)

    def apply(self, operation: Callable[[Any, Any], Any]) -> tuple[Cost, bool]:
        """What the operation costs, and whether its result decrypts rightly within its predicted noise."""
        operation(*self._ciphertexts)  # a first call plans its programs and transforms its key
        with measure(self._chip) as cost:
            result = operation(*self._ciphertexts)
        wanted = [value % self.parameters.plain_modulus for value in map(operation, *self.messages)]
        decryptor = self._decryptor
        return cost, decryptor.decrypt(result) == wanted and decryptor.noise_budget(
            result
        ) >= result.noise_budget
