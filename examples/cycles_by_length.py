"""Plots a product's cycles against its operands' length, as on the benchmarks page.

python examples/cycles_by_length.py fast turbo > docs/images/cycles-by-length.svg
"""

import math
import sys

from gmpy2 import mpz, mpz_urandomb, random_state

from megamul import Coprocessor

LENGTHS = [round(100_000 * 40 ** (step / 160)) for step in range(161)]
KINDS = {
    "n × n bits": ("#1f5fa8", lambda a: a ^ a >> 1),
    "a square": ("#b5481c", lambda a: a),
    "n × 10,000 bits": ("#2b7a4b", lambda a: mpz(3) ** 6_309),
}
LEFT, RIGHT, TOP, BOTTOM = 90, 560, 20, 340
FEWEST, MOST = 1_000, 2_000_000


def cycles(chip, bits, other):
    a, before = mpz_urandomb(random_state(bits), bits).bit_set(bits - 1), chip.cycles
    if chip.multiply(a, other(a)) != a * other(a):
        raise SystemExit("a product is wrong")
    return chip.cycles - before


def x(bits):
    return LEFT + (RIGHT - LEFT) * math.log(bits / LENGTHS[0], LENGTHS[-1] / LENGTHS[0])


def y(count):
    return BOTTOM - (BOTTOM - TOP) * math.log(count / FEWEST, MOST / FEWEST)


def text(at_x, at_y, words, anchor, colour="#222"):
    return f'<text x="{at_x:.0f}" y="{at_y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def plot(presets):
    yield '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 730 390" style="font: 13px sans-serif">'
    yield '<rect width="730" height="390" fill="white"/>'
    for bits in (100_000, 200_000, 500_000, 1_179_648, 4_000_000):
        yield f'<path d="M{x(bits):.0f} {TOP}V{BOTTOM}" stroke="#ddd"/>'
        yield text(x(bits), BOTTOM + 18, f"{bits:,}", "middle")
    for count in (1_000, 3_000, 10_000, 30_000, 100_000, 300_000, 1_000_000):
        yield f'<path d="M{LEFT} {y(count):.0f}H{RIGHT}" stroke="#ddd"/>'
        yield text(LEFT - 8, y(count) + 4, f"{count:,}", "end")
    yield text(LEFT - 8, TOP + 4, "cycles", "end")
    yield text((LEFT + RIGHT) / 2, BOTTOM + 40, "n, the length of an operand in bits", "middle")
    labels = []
    for dash, preset in enumerate(presets):
        with Coprocessor(preset, backend="model") as chip:
            for kind, (colour, other) in KINDS.items():
                counts = [cycles(chip, bits, other) for bits in LENGTHS]
                points = " ".join(f"{x(n):.1f},{y(c):.1f}" for n, c in zip(LENGTHS, counts, strict=True))
                style = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{4 * dash}"'
                yield f'<polyline points="{points}" {style}/>'
                labels.append((y(counts[-1]) + 4, f"{preset}: {kind}", colour))
    free = TOP
    for height, words, colour in sorted(labels):
        yield text(RIGHT + 8, max(height, free), words, "start", colour)
        free = max(height, free) + 15
    yield "</svg>"


if __name__ == "__main__":
    print("\n".join(plot(sys.argv[1:] or ["fast"])))
