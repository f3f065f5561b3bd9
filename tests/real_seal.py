"""Microsoft SEAL itself, through tenseal, with files as the only way in or out."""

import struct
import zlib

import tenseal.sealapi as api
import zstandard

HEADER = struct.Struct("<HBBBBHQ")
NONE, ZLIB, ZSTD = range(3)


def settings(degree, primes=None, plain_modulus=65_537, scheme=api.SCHEME_TYPE.BFV):
    parameters = api.EncryptionParameters(scheme)
    parameters.set_poly_modulus_degree(degree)
    default = primes is None
    parameters.set_coeff_modulus(
        api.CoeffModulus.BFVDefault(degree, api.SEC_LEVEL_TYPE.TC128)
        if default
        else [*map(api.Modulus, primes)]
    )
    if scheme == api.SCHEME_TYPE.BFV:
        parameters.set_plain_modulus(plain_modulus)
    return parameters


class Seal:
    """One context, whose files are in one folder."""

    def __init__(self, folder, parameters=None):
        """Without ``parameters``, they come from the file ``fv.parameters``."""
        self.folder = folder
        if parameters is None:
            parameters = api.EncryptionParameters(api.SCHEME_TYPE.NONE)
            parameters.load(str(folder / "fv.parameters"))
        else:
            self.save(parameters, "fv.parameters")
        self.context = api.SEALContext(parameters, True, api.SEC_LEVEL_TYPE.NONE)
        assert self.context.parameters_set()
        self.evaluator = api.Evaluator(self.context)

    def save(self, item, name):
        item.save(str(self.folder / name))
        return self.folder / name

    def load(self, kind, name):
        item = getattr(api, kind)()
        item.load(self.context, str(self.folder / name))
        return item

    def keygen(self, elements=()):
        """The switching keys are saved seeded, as SEAL advises."""
        generator, public = api.KeyGenerator(self.context), api.PublicKey()
        generator.create_public_key(public)
        self.save(generator.secret_key(), "fv.secret")
        self.save(public, "fv.public")
        if self.context.using_keyswitching():
            self.save(generator.create_relin_keys(), "fv.relin")
        if elements:
            self.save(generator.create_galois_keys(list(elements)), "fv.rotation")
        return self

    def encode(self, values):
        plain = api.Plaintext()
        api.BatchEncoder(self.context).encode(list(values), plain)
        return plain

    def decode(self, plain):
        return api.BatchEncoder(self.context).decode_uint64(plain)

    def encrypt(self, values):
        result = api.Ciphertext()
        api.Encryptor(self.context, self.load("PublicKey", "fv.public")).encrypt(self.encode(values), result)
        return result

    def encrypt_seeded(self, values):
        encryptor = api.Encryptor(self.context, self.load("SecretKey", "fv.secret"))
        return encryptor.encrypt_symmetric(self.encode(values))

    def compute(self, operation, *operands):
        result = api.Ciphertext()
        getattr(self.evaluator, operation)(*operands, result)
        return result

    def decrypt(self, name):
        plain = api.Plaintext()
        self._decryptor().decrypt(self.load("Ciphertext", name), plain)
        return self.decode(plain)

    def noise_budget(self, name):
        return self._decryptor().invariant_noise_budget(self.load("Ciphertext", name))

    def _decryptor(self):
        return api.Decryptor(self.context, self.load("SecretKey", "fv.secret"))


def members(path):
    """What a plain or a zstd file holds after its header."""
    if path.read_bytes()[5] == NONE:
        return bytearray(path.read_bytes()[HEADER.size :])
    return bytearray(
        zstandard.ZstdDecompressor().decompressobj().decompress(path.read_bytes()[HEADER.size :])
    )


def packed(body, compression=ZSTD, version=(4, 3)):
    """A file with these members."""
    body = {ZLIB: zlib.compress, ZSTD: zstandard.compress}.get(compression, bytes)(bytes(body))
    return HEADER.pack(0xA15E, HEADER.size, *version, compression, 0, HEADER.size + len(body)) + body
