"""Parameters, keys, ciphertexts and plaintexts in the files of Microsoft SEAL, whose name for FV is BFV.

SEAL keeps keys as spectra, and here they are coefficients. The host converts them.
"""

import math

import numpy as np

from megamul._files.storage import FileError
from megamul._ring.evaluation import from_values, to_values
from megamul._ring.host import host_device
from megamul.fv._ciphertext import Ciphertext
from megamul.fv._encoding import Encoder
from megamul.fv._keys import PublicKey, RelinearisationKey, RotationKeys, SecretKey
from megamul.fv._kinds import Plaintext, Stored, parameters_of
from megamul.fv._noise import together
from megamul.fv._parameters import STANDARD_DEVIATION, Parameters
from megamul.fv._seal import container, objects
from megamul.fv._seal.container import Reader
from megamul.fv._seal.objects import Chain
from megamul_rtl.isa.layout import Words


def chain_of(parameters: Parameters) -> Chain:
    """The same parameters in SEAL's terms, if it has such."""
    primes = parameters.key_primes
    demands = {
        "only the ring x^n + 1": parameters.index.bit_count() == 1,
        f"no modulus above {objects.MAX_PRIME_BITS} bits": (
            max(*primes, parameters.plain_modulus).bit_length() <= objects.MAX_PRIME_BITS
        ),
        "a special prime whenever there are several": parameters.special_prime or len(primes) == 1,
        "one prime in each digit": parameters.digit_primes == 1,
        f"only the deviation {STANDARD_DEVIATION}": parameters.deviation == STANDARD_DEVIATION,
    }
    if unmet := [demand for demand, is_met in demands.items() if not is_met]:
        raise ValueError(f"SEAL's format cannot hold the parameters {parameters}: it has {unmet[0]}")
    return Chain(parameters.degree, primes, parameters.plain_modulus)


def is_key_level(reader: Reader, parameters: Parameters) -> bool:
    """Only this tells a public key from a ciphertext in NTT form."""
    chain = Chain(parameters.degree, parameters.key_primes, parameters.plain_modulus)
    return reader.opening.startswith(chain.id(len(chain.primes)))


def read_parameters(reader: Reader) -> Parameters:
    """Insecure ones too."""
    chain = objects.read_parameters(reader)
    reader.finish()
    try:
        return Parameters(
            index=2 * chain.degree,
            primes=chain.primes[: chain.data_primes],
            special_prime=chain.primes[-1] if len(chain.primes) > 1 else None,
            plain_modulus=chain.plain_modulus,
            insecure=True,
        )
    except ValueError as error:
        raise FileError(reader.path, str(error)) from None


def read(reader: Reader, kind: str, parameters: Parameters) -> Stored:
    """Any other kind of object. It has no identity, and a ciphertext's history is unknown."""
    try:
        chain = chain_of(parameters)
    except ValueError as error:
        raise FileError(reader.path, str(error)) from None
    device = host_device()

    def finished(words: Words) -> Words:
        reader.finish()
        return words

    def coefficients(spectra: Words) -> Words:
        return from_values(device, spectra, chain.primes)

    match kind:
        case "plaintext":
            words = finished(objects.read_plaintext(reader, chain))
            values = Encoder(parameters, device).decode(np.pad(words, (0, chain.degree - len(words))))
            return Plaintext(parameters, None, values.tolist())
        case "ciphertext":
            return _ciphertext(reader, parameters, finished(objects.read_ciphertext(reader, chain)))
        case "secret key":
            rows = coefficients(finished(objects.read_secret_key(reader, chain))).astype(np.int64)
            secrets = (rows + 1) % np.array(chain.primes)[:, None] - 1
            if secrets.max() > 1 or (secrets != secrets[0]).any():
                raise reader.damaged("the secret's coefficients are not all -1, 0 or 1")
            return SecretKey(parameters, None, secrets[0].astype(np.int8))
        case "public key":
            return PublicKey(parameters, None, coefficients(finished(objects.read_public_key(reader, chain))))
        case "relinearisation key":
            (spectra,) = objects.read_switching_keys(reader, chain, places=1).values()
            return RelinearisationKey(parameters, None, coefficients(finished(spectra)))
    by_place = objects.read_switching_keys(reader, chain, places=chain.degree)
    reader.finish()
    keys = {2 * place + 1: coefficients(by_place.pop(place)) for place in list(by_place)}
    return RotationKeys(parameters, None, keys)


def encode(item: Stored) -> list[bytes]:
    """The pieces of a file."""
    chain, device = chain_of(parameters_of(item)), host_device()

    def spectra(polynomials: Words) -> Words:
        return to_values(device, polynomials, chain.primes)

    if isinstance(item, Plaintext):
        members = objects.plaintext(Encoder(item.parameters, device).encode(item.values))
    elif isinstance(item, Ciphertext):
        members = objects.ciphertext(chain, item._polynomials)
    elif isinstance(item, SecretKey):
        rows = item._coefficients.astype(np.int64) % np.array(chain.primes)[:, None]
        members = objects.secret_key(chain, spectra(rows.astype(np.uint64)))
    elif isinstance(item, PublicKey):
        members = objects.public_key(chain, spectra(item._polynomials))
    elif isinstance(item, RelinearisationKey):
        members = objects.switching_keys(chain, [item._polynomials], spectra)
    elif isinstance(item, RotationKeys):
        table = [item._by_element.get(element) for element in range(1, 2 * chain.degree, 2)]
        members = objects.switching_keys(chain, table, spectra)
    else:
        members = objects.parameters(chain)
    return container.wrap(members)


def _ciphertext(reader: Reader, parameters: Parameters, words: Words) -> Ciphertext:
    """One that SEAL switched down to q' is multiplied by q/q', which keeps its message and its budget."""
    size, kept, _ = words.shape
    if size > 3:
        raise FileError(reader.path, f"has {size} polynomials, and the limit is 3; relinearise each product")
    noise = parameters._noise
    budget = noise.fresh if size == 2 else noise.product(noise.fresh, noise.fresh)
    polynomials = np.zeros((size, len(parameters.primes), parameters.degree), np.uint64)
    polynomials[:, :kept] = words
    if (dropped := math.prod(parameters.primes[kept:])) > 1:
        primes = np.array(parameters.primes[:kept], object)[:, None]
        polynomials[:, :kept] = words.astype(object) * (dropped % primes) % primes
        budget = together(budget, noise.fresh - math.log2(dropped))  # switching rounds, as encryption does
    return Ciphertext(parameters, None, polynomials, budget)
