"""SIMON-64/128 under FV encryption, as in the HEPCloud paper: one block in each bit slot.

The circuit is plain Python on words of 32 bits, the least significant first. Modulo 2, ``+`` is XOR and
``*`` is AND, and rotating a word only reorders its ciphertexts. Both the key and the blocks are encrypted.

The ring here is tiny and gives no security, so that the 1,408 products take about three minutes to simulate.
"""

import itertools

from megamul import Coprocessor, fv

Z3 = "1101101110101100011001011110000001001000"  # as much of the constant sequence as 44 rounds use

KEY = 0x1B1A1918_13121110_0B0A0908_03020100
PLAINTEXT, CIPHERTEXT = 0x656B696C_20646E75, 0x44C8FC20_B9DFA07A  # the designers' test vector


def bits_of(number, count):
    return [number >> place & 1 for place in range(count)]


def left(word, places):
    return word[-places:] + word[:-places]


def xor(*words):
    return [sum(bits[1:], bits[0]) for bits in zip(*words, strict=True)]


def round_keys(key):
    """The schedule has no AND."""
    keys = [key[start : start + 32] for start in range(0, 128, 32)]
    yield from keys
    for z in Z3:
        mixed = xor(left(keys[-1], -3), keys[-3])
        keys.append(xor(keys[-4], mixed, left(mixed, -1), bits_of(0xFFFFFFFC ^ int(z), 32)))
        yield keys[-1]


def simon(key, block, rounds=44):
    y, x = block[:32], block[32:]
    for round_key in itertools.islice(round_keys(key), rounds):
        product = [a * b for a, b in zip(left(x, 1), left(x, 8), strict=True)]
        x, y = xor(y, product, left(x, 2), round_key), x
    return y + x


def encipher(chip, parameters, key, blocks, rounds=44):
    """SIMON's ciphertext for each block, and the noise budget that is left: measured and predicted."""
    keys = fv.keygen(parameters, seed=6)  # seeded only so that the figures repeat
    evaluator = fv.Evaluator(chip, keys.public, keys.relinearisation, seed=2)
    hidden_key = [evaluator.encrypt(bit) for bit in bits_of(key, 128)]
    hidden_blocks = [evaluator.encrypt([block >> place & 1 for block in blocks]) for place in range(64)]

    result = evaluator.run(simon, hidden_key, hidden_blocks, rounds)

    decryptor = fv.Decryptor(chip, keys.secret)
    slices = [decryptor.decrypt(bit) for bit in result]
    outputs = [sum(bits[slot] << place for place, bits in enumerate(slices)) for slot in range(len(blocks))]
    return outputs, min(map(decryptor.noise_budget, result)), min(bit.noise_budget for bit in result)


if __name__ == "__main__":
    parameters = fv.Parameters.named("insecure-bits")
    blocks = [PLAINTEXT + counter for counter in range(parameters.slots)]
    with Coprocessor("fhe", backend="model") as chip:
        outputs, measured, predicted = encipher(chip, parameters, KEY, blocks)

    assert outputs[0] == CIPHERTEXT
    for block, output in zip(blocks, outputs, strict=True):
        print(f"{block:016x} -> {output:016x}")
    print(f"{measured:.0f} bits of noise budget left, {predicted:.0f} predicted; {chip.cycles:,} cycles")
