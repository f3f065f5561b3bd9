"""The members of SEAL's BFV objects, as arrays of residues. docs/reference/file-format.md lays them out."""

import hashlib
import math
import struct
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from megamul._files.storage import FileError
from megamul.fv._seal import seeds
from megamul.fv._seal.container import MAGIC, Reader, nest
from megamul.fv._seal.seeds import Words

# SEAL's own limits. A file past one is damaged.
MAX_PRIME_BITS = 60
_MAX_PRIMES = 256
_MAX_DEGREE = 131_072
_MAX_POLYNOMIALS = 16

_BFV = 1
_OTHER_SCHEMES = {2: "CKKS", 3: "BGV"}
_NO_ID = bytes(32)


@dataclass(frozen=True)
class PrimeChain:
    """SEAL's parameters. Keys use all the primes, and ciphertexts leave out the last of two or more."""

    degree: int
    primes: tuple[int, ...]
    plain_modulus: int

    @property
    def data_primes(self) -> int:
        return max(1, len(self.primes) - 1)

    def id(self, primes: int, scheme: int = _BFV) -> bytes:
        """The ``parms_id`` of the level with so many primes. CKKS has no plain modulus."""
        plain_modulus = 0 if _OTHER_SCHEMES.get(scheme) == "CKKS" else self.plain_modulus
        words = _words(scheme, self.degree, *self.primes[:primes], plain_modulus)
        return hashlib.blake2b(words, digest_size=32).digest()


def kind(reader: Reader) -> str:
    """SEAL's files name no type, but each has its first inner header or its counts in a place of its own."""
    opening = reader.opening
    if opening.startswith(MAGIC, 17):
        return "set of parameters"
    if opening.startswith(MAGIC, 73 if reader.version >= (4, 0) else 65):
        if opening.startswith(_NO_ID):
            raise FileError(reader.path, "holds an empty object, into which SEAL has put nothing yet")
        (scale,) = struct.unpack_from("<d", opening, 57)
        return "public key" if opening[32] and scale == 1 else "ciphertext"
    if opening == _NO_ID + bytes(8):
        raise FileError(reader.path, "holds an empty set of keys")
    if len(opening) >= 48:
        count, digits = struct.unpack_from("<QQ", opening, 32)
        if digits <= _MAX_PRIMES:
            return "relinearisation key" if count == 1 else "rotation key"
        if opening.startswith(MAGIC, 48):
            is_key = not opening.startswith(_NO_ID) and struct.unpack_from("<d", opening, 40) == (1,)
            return "secret key" if is_key else "plaintext"
    raise FileError(reader.path, "has SEAL's header, but is damaged or holds no object that FV uses")


def read_parameters(reader: Reader) -> PrimeChain:
    scheme, degree, count = reader.unpack("<BQQ")
    if not scheme:
        raise FileError(reader.path, "holds empty parameters, for which no scheme was chosen")
    if scheme != _BFV:
        raise _other_scheme(reader, scheme)
    if not 2 <= degree <= _MAX_DEGREE or degree.bit_count() != 1 or not 1 <= count <= _MAX_PRIMES:
        raise reader.damaged(f"it claims the degree {degree:,} and {count:,} primes")
    moduli: list[int] = []
    for _ in range(count + 1):
        with reader.nested():
            moduli += reader.unpack("<Q")
    return PrimeChain(degree, tuple(moduli[:-1]), moduli[-1])


def parameters(chain: PrimeChain) -> Iterator[bytes]:
    yield struct.pack("<BQQ", _BFV, chain.degree, len(chain.primes))
    yield from (nest(_words(modulus)) for modulus in (*chain.primes, chain.plain_modulus))


def read_plaintext(reader: Reader, chain: PrimeChain) -> Words:
    """Its coefficients, of which there may be fewer than the degree."""
    parms_id, count, scale = reader.unpack("<32sQd")
    if parms_id != _NO_ID or scale != 1:
        raise reader.unsupported("a plaintext of SEAL's scheme CKKS, or one in NTT form")
    if count > chain.degree:
        raise FileError(reader.path, f"claims {count:,} coefficients, and the ring has {chain.degree:,}")
    coefficients = _read_array(reader, count)
    if (coefficients >= chain.plain_modulus).any():
        raise FileError(reader.path, f"has a coefficient that is not below t = {chain.plain_modulus:,}")
    return coefficients


def plaintext(coefficients: Words) -> Iterator[bytes]:
    yield struct.pack("<32sQd", _NO_ID, coefficients.size, 1) + _array(coefficients)


def read_secret_key(reader: Reader, chain: PrimeChain) -> Words:
    """The spectrum of s, by prime."""
    rows = _read_level(reader, chain, len(chain.primes))
    size = reader.number("words", rows * chain.degree)
    reader.unpack("<d")
    return _reduced(reader, chain, _read_array(reader, size).reshape(rows, chain.degree))


def secret_key(chain: PrimeChain, spectrum: Words) -> Iterator[bytes]:
    yield struct.pack("<32sQd", chain.id(len(chain.primes)), spectrum.size, 1) + _array(spectrum)


def read_public_key(reader: Reader, chain: PrimeChain) -> Words:
    """Two spectra, by prime."""
    return _read_polynomials(reader, chain, is_key=True)


def public_key(chain: PrimeChain, spectra: Words) -> Iterator[bytes]:
    yield _polynomials(chain, spectra, is_key=True)


def read_ciphertext(reader: Reader, chain: PrimeChain) -> Words:
    """Coefficients by polynomial and prime. After modulus switching there are fewer primes."""
    return _read_polynomials(reader, chain, is_key=False)


def ciphertext(chain: PrimeChain, polynomials: Words) -> Iterator[bytes]:
    yield _polynomials(chain, polynomials, is_key=False)


def read_switching_keys(reader: Reader, chain: PrimeChain, places: int) -> dict[int, Words]:
    """The keys in a table of ``places``, each by digit, polynomial and prime."""
    rows = _read_level(reader, chain, len(chain.primes))
    if rows == 1:
        raise reader.damaged("parameters with one prime have no such key")
    keys: dict[int, Words] = {}
    for place in range(reader.number("places for keys", places)):
        if digits := reader.number("digits in a key", 0, rows - 1):
            # A residue is random, so no compression brings it below a byte.
            if (len(keys) + 1) * digits * rows * chain.degree > reader.file_bytes:
                raise reader.damaged(f"it claims more keys than {reader.file_bytes:,} bytes can hold")
            keys[place] = key = np.empty((digits, 2, rows, chain.degree), np.uint64)
            for digit in key:
                with reader.nested():
                    digit[:] = read_public_key(reader, chain)
    if not keys:
        raise FileError(reader.path, "holds an empty set of keys")
    return keys


def switching_keys(
    chain: PrimeChain, table: Sequence[Words | None], spectra: Callable[[Words], Words]
) -> Iterator[bytes]:
    """The keys are large, so ``spectra`` converts one digit at a time."""
    yield chain.id(len(chain.primes)) + _words(len(table))
    for key in table:
        digits = () if key is None else key
        yield _words(len(digits))
        yield from (nest(*public_key(chain, spectra(digit))) for digit in digits)


def _read_level(reader: Reader, chain: PrimeChain, *allowed: int) -> int:
    """The number of primes that a ``parms_id`` stands for."""
    parms_id = reader.take(32)
    for primes in allowed:
        if parms_id == chain.id(primes):
            return primes
    if parms_id == chain.id(len(chain.primes)):
        raise reader.unsupported("it has the special prime too, which only keys may have")
    for scheme in _OTHER_SCHEMES:
        if any(parms_id == chain.id(primes + 1, scheme) for primes in range(len(chain.primes))):
            raise _other_scheme(reader, scheme)
    raise FileError(reader.path, "made with other parameters, or with another of SEAL's schemes than BFV")


def _read_polynomials(reader: Reader, chain: PrimeChain, *, is_key: bool) -> Words:
    levels: Collection[int] = [len(chain.primes)] if is_key else range(1, chain.data_primes + 1)
    rows = _read_level(reader, chain, *levels)
    is_spectrum, size = reader.unpack("<?Q")
    if is_spectrum and not is_key:
        raise reader.unsupported("a ciphertext in NTT form; apply SEAL's transform_from_ntt to it")
    if is_spectrum != is_key or not 2 <= size <= (2 if is_key else _MAX_POLYNOMIALS):
        raise reader.damaged(f"it claims {size:,} polynomials in {'NTT' if is_spectrum else 'plain'} form")
    shape = size, reader.number("coefficients", chain.degree), reader.number("primes", rows)
    if reader.unpack("<dQ" if reader.version >= (4, 0) else "<d") not in ((1, 1), (1,)):
        raise reader.damaged("its scale or correction factor is not 1")
    whole, seeded = math.prod(shape), rows * chain.degree
    words = _read_array(reader, whole, *[seeded] * (size == 2))
    if words.size == seeded:
        with reader.nested():
            generator, seed = reader.unpack("<B64s")
        if generator not in seeds.GENERATORS:
            raise FileError(reader.path, f"its seed is for the unknown random generator {generator}")
        uniform = seeds.expand(seeds.GENERATORS[generator], seed, chain.degree, chain.primes[:rows])
        words = np.concatenate([words, uniform.ravel()])
    return _reduced(reader, chain, words.reshape(size, rows, chain.degree))


def _polynomials(chain: PrimeChain, words: Words, *, is_key: bool) -> bytes:
    size, rows, degree = words.shape
    return struct.pack("<32s?QQQd", chain.id(rows), is_key, size, degree, rows, 1) + _array(words)


def _read_array(reader: Reader, *sizes: int) -> Words:
    with reader.nested():
        return np.frombuffer(reader.take(8 * reader.number("words", *sizes)), "<u8")


def _array(words: Words) -> bytes:
    return nest(_words(words.size), words.astype("<u8", copy=False).tobytes())


def _reduced(reader: Reader, chain: PrimeChain, words: Words) -> Words:
    if (words.max(axis=-1) >= np.array(chain.primes[: words.shape[-2]], np.uint64)).any():
        raise reader.damaged("a residue is not below its prime")
    return words


def _other_scheme(reader: Reader, scheme: int) -> FileError:
    return FileError(
        reader.path, f"belongs to SEAL's scheme {_OTHER_SCHEMES.get(scheme, scheme)}, not to BFV"
    )


def _words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)
