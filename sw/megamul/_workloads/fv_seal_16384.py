"""One FV multiplication with relinearisation at SEAL's default parameters for n = 16,384, beside SEAL."""

import importlib
import importlib.util
import operator
from collections.abc import Callable

from megamul import Coprocessor
from megamul._workloads import Aside, Outcome
from megamul._workloads._fv import Operands

PRESET = "fhe"
PARAMETERS = "seal-16384"


def run(chip: Coprocessor) -> Outcome:
    operands = Operands(chip, PARAMETERS)
    (cost, multiplies), (addition, adds) = map(operands.apply, (operator.mul, operator.add))
    return Outcome(
        work=f"one multiplication and relinearisation ({operands.parameters})",
        correct=multiplies and adds,
        cost=cost,
        software={"SEAL": _with_seal(operands)} if importlib.util.find_spec("tenseal") else {},
        asides=[Aside(name="addition", cycles=addition.counters.cycles)],
    )


def _with_seal(operands: Operands) -> Callable[[], None]:
    """The same parameters and messages under SEAL's own keys, through tenseal's plain bindings."""
    seal, ours = importlib.import_module("tenseal.sealapi"), operands.parameters
    parameters = seal.EncryptionParameters(seal.SCHEME_TYPE.BFV)
    parameters.set_poly_modulus_degree(ours.degree)
    parameters.set_coeff_modulus([seal.Modulus(prime) for prime in ours.key_primes])
    parameters.set_plain_modulus(ours.plain_modulus)
    context = seal.SEALContext(parameters, True, seal.SEC_LEVEL_TYPE.TC128)
    generator, public, relinearisation = seal.KeyGenerator(context), seal.PublicKey(), seal.RelinKeys()
    generator.create_public_key(public)
    generator.create_relin_keys(relinearisation)
    a, b, product = (seal.Ciphertext() for _ in range(3))
    for message, ciphertext in zip(operands.messages, (a, b), strict=True):
        plain = seal.Plaintext()
        seal.BatchEncoder(context).encode(message, plain)
        seal.Encryptor(context, public).encrypt(plain, ciphertext)
    evaluator = seal.Evaluator(context)

    def multiply() -> None:
        evaluator.multiply(a, b, product)
        evaluator.relinearize_inplace(product, relinearisation)

    multiply()  # its memory pool fills on the first call
    return multiply
