"""SEAL files that are of another scheme, damaged, or absurd."""

import random
import struct
import tracemalloc
import zlib

import pytest
import zstandard

from megamul import fv
from megamul._numbers.primes import primes_of_size
from megamul.fv._kinds import Plaintext
from real_seal import HEADER, NONE, ZLIB, ZSTD, Seal, api, members, packed, settings

DEGREE, T = 64, 257
PRIMES = [each.value() for each in api.CoeffModulus.Create(DEGREE, [40, 40, 41])]
KINDS = {
    "fv.parameters": fv.Parameters,
    "fv.secret": fv.SecretKey,
    "fv.public": fv.PublicKey,
    "fv.relin": fv.RelinearisationKey,
    "fv.rotation": fv.RotationKeys,
    "ciphertext": fv.Ciphertext,
    "seeded": fv.Ciphertext,
    "plaintext": Plaintext,
}
PARAMETERS = fv.Parameters(
    index=2 * DEGREE, primes=PRIMES[:2], special_prime=PRIMES[2], plain_modulus=T, insecure=True
)


@pytest.fixture
def seal(tmp_path):
    seal = Seal(tmp_path, settings(DEGREE, PRIMES, T)).keygen([3])
    seal.save(seal.encrypt([1, 2]), "ciphertext")
    seal.save(seal.encrypt_seeded([1, 2]), "seeded")
    seal.save(seal.encode([1, 2]), "plaintext")
    return seal


def load(path, kind=None):
    kind = kind or KINDS[path.name]
    return kind.load(path, insecure=True) if kind is fv.Parameters else kind.load(path, PARAMETERS)


def refusal(path, kind=None):
    with pytest.raises(ValueError, match=f"^{path}: [^\n]*$") as caught:
        load(path, kind)
    return str(caught.value)


def test_each_kind_is_told_from_the_others(seal):
    for name, kind in KINDS.items():
        assert isinstance(load(seal.folder / name), kind)
        for other in set(KINDS.values()) - {kind}:
            assert "holds a SEAL " in refusal(seal.folder / name, other)


def test_parameters_must_be_given_and_right(seal):
    with pytest.raises(ValueError, match="a SEAL ciphertext does not hold its parameters"):
        fv.Ciphertext.load(seal.folder / "ciphertext")
    with pytest.raises(ValueError, match="made with other parameters"):
        fv.PublicKey.load(seal.folder / "fv.public", "seal-4096")
    with pytest.raises(ValueError, match=r"fv.secret: SEAL's format cannot hold .* only the ring x\^n \+ 1"):
        fv.SecretKey.load(seal.folder / "fv.secret", "insecure-bits")
    with pytest.raises(ValueError, match=r"weak parameters .* pass insecure=True"):
        fv.Parameters.load(seal.folder / "fv.parameters")


def test_ckks(tmp_path):
    seal = Seal(tmp_path, settings(DEGREE, PRIMES, scheme=api.SCHEME_TYPE.CKKS)).keygen([3])
    plain, ciphertext = api.Plaintext(), api.Ciphertext()
    api.CKKSEncoder(seal.context).encode([1.5], 2.0**20, plain)
    api.Encryptor(seal.context, seal.load("PublicKey", "fv.public")).encrypt(plain, ciphertext)
    seal.save(plain, "plaintext")
    seal.save(ciphertext, "ciphertext")
    for name in KINDS.keys() - {"seeded"}:
        assert "SEAL's scheme CKKS" in refusal(tmp_path / name)


def test_bgv(seal):
    """tenseal has no name for this scheme, but SEAL takes it from a file."""
    path = seal.folder / "fv.parameters"
    path.write_bytes(packed(b"\3" + members(path)[1:]))
    bgv = Seal(seal.folder).keygen([3])
    bgv.save(bgv.encrypt([1]), "ciphertext")
    for name in KINDS.keys() - {"seeded", "plaintext"}:
        assert "SEAL's scheme BGV" in refusal(seal.folder / name)


def test_ciphertexts_that_fv_here_does_not_take(seal):
    a = seal.load("Ciphertext", "ciphertext")
    cube = seal.compute("multiply", seal.compute("square", a), a)
    assert "has 4 polynomials" in refusal(seal.save(cube, "ciphertext"))
    assert "transform_from_ntt" in refusal(seal.save(seal.compute("transform_to_ntt", a), "ciphertext"))
    assert "empty set of keys" in refusal_of_members(
        seal, "fv.rotation", lambda body: body[:40] + bytes(8 * DEGREE)
    )


def refusal_of_members(seal, name, change):
    path = seal.folder / name
    path.write_bytes(packed(change(members(path))))
    return refusal(path)


def put(offset, value):
    return lambda body: body[:offset] + struct.pack("<Q", value) + body[offset + 8 :]


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("fv.parameters", put(1, 2**40), "claims the degree 1,099,511,627,776"),
        ("fv.parameters", put(9, 2**60), "1,152,921,504,606,846,976 primes"),
        ("fv.parameters", put(33, 129), "129 is not a prime"),
        ("ciphertext", put(33, 2**50), "claims 1,125,899,906,842,624 polynomials"),
        ("ciphertext", put(41, 2**40), "claims 1,099,511,627,776 coefficients, not 64"),
        ("ciphertext", put(49, 2**40), "claims 1,099,511,627,776 primes, not 2"),
        ("ciphertext", put(65, 2), "correction factor is not 1"),
        ("ciphertext", put(81, 2**40), "a part of 2,072 bytes claims 1,099,511,627,776"),
        ("ciphertext", put(89, 2**61), "words, not 256 or 128"),
        ("ciphertext", put(97, PRIMES[0]), "a residue is not below its prime"),
        ("ciphertext", lambda body: body[:-1], "its contents end early"),
        ("ciphertext", lambda body: body + b"\0", "go on after the object's end"),
        ("seeded", lambda body: body[:-65] + b"\7" + body[-64:], "unknown random generator 7"),
        ("fv.secret", put(32, 2**40), "claims 1,099,511,627,776 words, not 192"),
        ("fv.secret", put(72, 5), "not all -1, 0 or 1"),
        ("fv.relin", put(40, 60), "claims 60 digits in a key, not 0 or 2"),
        ("fv.rotation", put(32, 2**40), "places for keys, not 64"),
        ("plaintext", put(32, 2**40), "claims 1,099,511,627,776 coefficients, and the ring has 64"),
        ("plaintext", put(72, T), "not below t = 257"),
        ("ciphertext", lambda body: b"", "holds no object that FV uses"),
    ],
)
def test_wrong_members(seal, name, change, cause):
    assert cause in refusal_of_members(seal, name, change)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data[:9], "truncated: it has only 9 bytes"),
        (lambda data: data[:500], "truncated or damaged: it has 500 bytes and claims"),
        (put(8, 2**62), "claims 4,611,686,018,427,387,904"),
        (lambda data: b"\x0a\x01\x02" + data, "neither in megamul's format nor in that of SEAL's"),
        (put(8, 0), "and claims 0"),
        (lambda data: data + b"\n", "damaged: it has"),
        (lambda data: data + data, "holds several SEAL objects"),
        (lambda data: data[:3] + b"\3\5" + data[5:], "saved by SEAL 3.5"),
        (lambda data: data[:3] + b"\5\0" + data[5:], "saved by SEAL 5.0"),
        (lambda data: data[:5] + b"\3" + data[6:], "compression mode 3; save it with zstd, zlib or none"),
        (lambda data: data[:5] + b"\1" + data[6:], "does not decompress"),
        (lambda data: data[:16] + b"\0" + data[17:], "does not decompress"),
    ],
)
def test_wrong_containers(seal, change, cause):
    path = seal.folder / "ciphertext"
    path.write_bytes(change(path.read_bytes()))
    assert cause in refusal(path)


def test_a_zlib_stream_without_its_checksum(seal):
    path = seal.folder / "ciphertext"
    data = packed(members(path), ZLIB)[:-4]
    path.write_bytes(put(8, len(data))(data))
    assert "the stream has no end" in refusal(path)


@pytest.mark.parametrize("compression", [ZLIB, ZSTD])
def test_what_expands_enormously_is_not_expanded(seal, compression):
    path = seal.folder / "ciphertext"
    packer = zlib.compressobj(1) if compression == ZLIB else zstandard.ZstdCompressor().compressobj()
    data = b"".join([*map(packer.compress, [members(path), *[bytes(1 << 20)] * 64]), packer.flush()])
    path.write_bytes(HEADER.pack(0xA15E, 16, 4, 3, compression, 0, 16 + len(data)) + data)
    tracemalloc.start()
    try:
        assert "go on after the object's end" in refusal(path)
        assert tracemalloc.get_traced_memory()[1] < 4 << 20
    finally:
        tracemalloc.stop()


def test_a_table_full_of_copies_of_one_key(seal):
    def copies(body):
        key = body[48 : -8 * (DEGREE - 2)]
        return body[:40] + key * DEGREE

    assert "claims more keys than" in refusal_of_members(seal, "fv.rotation", copies)


@pytest.mark.parametrize("name", KINDS)
def test_any_change_is_read_or_refused_in_one_line(seal, name):
    path, generator, causes = seal.folder / name, random.Random(name), set()
    body = members(path)
    for _ in range(40):
        changed = body.copy()
        changed[generator.randrange(min(len(body), 160))] ^= 1 << generator.randrange(8)
        path.write_bytes(packed(changed[: generator.choice([None, generator.randrange(len(body))])], NONE))
        try:
            load(path)
        except ValueError:
            causes.add(refusal(path))
    assert len(causes) > 3


@pytest.mark.parametrize(
    ("degree", "bits", "t", "cause"),
    [
        (64, [40] * 65, T, "it has 65 primes, and the limit is 64"),
        (64, [40] * 200, T, "it has 200 primes, and the limit is 64"),
        (65_536, [50, 50], 786_433, "it has the degree 65,536, and the limit is 32,768"),
        (
            1024,
            [27, 27],
            2**30,
            "its plain modulus has 31 bits, so SEAL keeps no special prime; here it must",
        ),
    ],
)
def test_valid_parameters_past_a_limit_are_told_so(tmp_path, degree, bits, t, cause):
    primes = [prime for prime, _ in zip(primes_of_size(bits[0], degree), bits, strict=False)]
    parameters = settings(degree, primes, t)
    assert api.SEALContext(parameters, False, api.SEC_LEVEL_TYPE.NONE).parameters_set()
    parameters.save(str(tmp_path / "fv.parameters"))
    assert f"not supported: {cause}" in refusal(tmp_path / "fv.parameters")


def test_other_valid_files_are_not_called_damaged(seal):
    for item, kind, cause in [
        (api.Ciphertext(), fv.Ciphertext, "holds an empty object"),
        (api.PublicKey(), fv.PublicKey, "holds an empty object"),
        (api.RelinKeys(), fv.RelinearisationKey, "holds an empty set of keys"),
        (api.EncryptionParameters(api.SCHEME_TYPE.NONE), fv.Parameters, "holds empty parameters"),
    ]:
        assert cause in refusal(seal.save(item, "item"), kind)
    zero = api.Ciphertext()
    encryptor = api.Encryptor(seal.context, seal.load("PublicKey", "fv.public"))
    encryptor.encrypt_zero(seal.context.key_parms_id(), zero)
    assert "not supported: it has the special prime too" in refusal(seal.save(zero, "ciphertext"))
    (seal.folder / "ciphertext").write_bytes(struct.pack("<HBBIQ", 0xA15E, 0, 0, 116, 0) + bytes(100))
    assert "saved by SEAL 3.4" in refusal(seal.folder / "ciphertext")
