"""Records in the files of Microsoft SEAL, whose name for FV is BFV.

SEAL keeps keys as spectra, and a record has coefficients. The host converts them.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from megamul._files.storage import FileError, Record
from megamul._ring.evaluation import from_values, to_values
from megamul._ring.host import host_device
from megamul.fv._records import MAX_DEGREE, MAX_PRIMES, PARAMETERS, Fields, Settings, record_of
from megamul.fv._seal import container, objects
from megamul.fv._seal.container import Reader
from megamul.fv._seal.objects import PrimeChain
from megamul_rtl.isa.layout import Words

DEVIATION = 3.2


def chain_of(parameters: Settings) -> PrimeChain:
    """The same parameters in SEAL's terms, if it has such."""
    chain = _chain(parameters)
    demands = {
        "only the ring x^n + 1": parameters.index.bit_count() == 1,
        f"no modulus above {objects.MAX_PRIME_BITS} bits": (
            max(*chain.primes, parameters.plain_modulus).bit_length() <= objects.MAX_PRIME_BITS
        ),
        "a special prime whenever there are several": parameters.special_prime or len(chain.primes) == 1,
        "one prime in each digit": parameters.digit_primes == 1,
        f"only the deviation {DEVIATION}": parameters.deviation == DEVIATION,
    }
    if unmet := [demand for demand, is_met in demands.items() if not is_met]:
        raise ValueError(f"SEAL's format cannot hold the parameters {parameters}: it has {unmet[0]}")
    return chain


def is_key_level(reader: Reader, parameters: Settings) -> bool:
    """Only this tells a public key from a ciphertext in NTT form."""
    chain = _chain(parameters)
    return reader.opening.startswith(chain.id(len(chain.primes)))


def read_parameters(reader: Reader) -> Record:
    chain = objects.read_parameters(reader)
    reader.finish()
    primes, t = chain.primes[: chain.data_primes], chain.plain_modulus
    if chain.degree > MAX_DEGREE:
        raise reader.unsupported(f"it has the degree {chain.degree:,}, and the limit is {MAX_DEGREE:,}")
    if len(chain.primes) > MAX_PRIMES:
        raise reader.unsupported(f"it has {len(chain.primes)} primes, and the limit is {MAX_PRIMES}")
    if math.prod(primes) <= t < math.prod(chain.primes):
        raise reader.unsupported(
            f"its plain modulus has {t.bit_length()} bits, so SEAL keeps no special prime; here it must be "
            f"below {math.prod(primes):,}, the product of all primes but the last"
        )
    fields = Fields(
        index=2 * chain.degree,
        primes=list(primes),
        special_prime=chain.primes[-1] if len(chain.primes) > 1 else 0,
        plain_modulus=t,
        deviation=DEVIATION,
        digit_primes=1,
    )
    return record_of(PARAMETERS, fields, None, {})


def read(reader: Reader, kind: str, parameters: Settings) -> Record:
    """Any other kind of object. It has no identity, and a ciphertext has no noise budget."""
    try:
        chain = chain_of(parameters)
    except ValueError as error:
        raise FileError(reader.path, str(error)) from None
    return record_of(kind, Fields.of(parameters), None, _arrays(reader, kind, chain))


def encode(record: Record, parameters: Settings, compression: str) -> list[bytes]:
    """The pieces of a file."""
    chain, device, arrays = chain_of(parameters), host_device(), record.arrays

    def spectra(polynomials: Words) -> Words:
        return to_values(device, polynomials, chain.primes)

    match record.kind:
        case "plaintext":
            members = objects.plaintext(arrays["coefficients"])
        case "ciphertext":
            members = objects.ciphertext(chain, arrays["polynomials"])
        case "secret key":
            rows = arrays["secret"].astype(np.int64) % np.array(chain.primes)[:, None]
            members = objects.secret_key(chain, spectra(rows.astype(np.uint64)))
        case "public key":
            members = objects.public_key(chain, spectra(arrays["polynomials"]))
        case "relinearisation key":
            members = objects.switching_keys(chain, [arrays["polynomials"]], spectra)
        case "rotation key":
            table = [arrays.get(f"element {element}") for element in range(1, 2 * chain.degree, 2)]
            members = objects.switching_keys(chain, table, spectra)
        case _:
            members = objects.parameters(chain)
    return container.wrap(members, compression)


def _chain(parameters: Settings) -> PrimeChain:
    special = (parameters.special_prime,) if parameters.special_prime else ()
    return PrimeChain(parameters.index // 2, parameters.primes + special, parameters.plain_modulus)


def _arrays(reader: Reader, kind: str, chain: PrimeChain) -> dict[str, NDArray[Any]]:
    device = host_device()

    def finished(words: Words) -> Words:
        reader.finish()
        return words

    def coefficients(spectra: Words) -> Words:
        return from_values(device, spectra, chain.primes)

    match kind:
        case "plaintext":
            words = finished(objects.read_plaintext(reader, chain))
            return {"coefficients": np.pad(words, (0, chain.degree - len(words)))}
        case "ciphertext":
            if (size := len(words := finished(objects.read_ciphertext(reader, chain)))) > 3:
                raise reader.unsupported(
                    f"it has {size} polynomials, and the limit is 3; relinearise each product"
                )
            return {"polynomials": words}
        case "secret key":
            rows = coefficients(finished(objects.read_secret_key(reader, chain))).astype(np.int64)
            secrets = (rows + 1) % np.array(chain.primes)[:, None] - 1
            if secrets.max() > 1 or (secrets != secrets[0]).any():
                raise reader.damaged("the secret's coefficients are not all -1, 0 or 1")
            return {"secret": secrets[0].astype(np.int8)}
        case "public key":
            return {"polynomials": coefficients(finished(objects.read_public_key(reader, chain)))}
        case "relinearisation key":
            (spectra,) = objects.read_switching_keys(reader, chain, places=1).values()
            return {"polynomials": coefficients(finished(spectra))}
    by_place = objects.read_switching_keys(reader, chain, places=chain.degree)
    reader.finish()
    return {f"element {2 * place + 1}": coefficients(by_place.pop(place)) for place in list(by_place)}
