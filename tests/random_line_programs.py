"""Random legal programs of the commands on lines, with words that reach the rare carries."""

import random
from dataclasses import fields

import numpy as np

from megamul_rtl.isa.encoding import field_offsets
from megamul_rtl.isa.lines import commands as c
from megamul_rtl.isa.lines.command_set import LINE_COMMANDS
from megamul_rtl.isa.lines.geometry import REGIONS, geometry_of
from megamul_rtl.solinas import P

EDGES = [
    (centre + offset) % 2**64 for centre in (0, 2**24, 2**32, 2**48, 2**63, P) for offset in (-2, -1, 0, 1)
]
NO_DATA = np.empty(0, np.uint32)


class RandomLinePrograms:
    def __init__(self, config, seed):
        self.config, self.geometry = config, geometry_of(config)
        self.random, self._numbers = random.Random(seed), np.random.default_rng(seed)
        self._state = LINE_COMMANDS.state_at_reset
        self._triple = False

    def fill(self):
        """Steps that define every line, in a width that later steps keep to."""
        self._triple = self.random.random() < 0.5
        return [self.with_data(command) for command in self._whole_cache(c.LoadLines)]

    def dump(self):
        return [(command, NO_DATA) for command in self._whole_cache(c.UnloadLines)]

    def step(self):
        kind = self.random.choice([*c.COMMANDS.values(), c.JoinLines, c.TransformColumns, c.TransformLines])
        while self._error((command := self._guess(kind)).encode()):
            pass
        self._state = LINE_COMMANDS.state_after(command, self._state)
        return self.with_data(command)

    def illegal(self):
        """A wild guess, or one with a bit flipped."""
        while True:
            name = self.random.choice(list(c.FIELD_BITS))
            flip = 1 << field_offsets(c.FIELD_BITS)[name] + self.random.randrange(c.FIELD_BITS[name])
            bits = self._guess(self.random.choice(list(c.COMMANDS.values()))).encode()
            if self._error(bits := bits ^ flip * self.random.getrandbits(1)):
                return bits

    def with_data(self, command):
        taken = LINE_COMMANDS.taken(command, self.config)
        words = self._numbers.integers(0, 2**64, taken.values, np.uint64)
        edges = self._numbers.choice(np.array(EDGES, np.uint64), self.random.choice([1, taken.values]))
        words = np.where(
            self._numbers.random(taken.values) < self.random.choice([0, 0, 0.3, 1]), edges, words
        )
        return command, words.view(np.uint8).reshape(-1, 8)[:, : taken.value_bytes].flatten().view(np.uint32)

    def _whole_cache(self, kind):
        lines = self.geometry.region_lines
        return [kind(triple=self._triple, line=region * lines, lines=lines) for region in range(REGIONS)]

    def _error(self, bits):
        return LINE_COMMANDS.first_error(bits, self.config, self._state)

    def _guess(self, kind):
        draw, lines = self.random, self.geometry.region_lines
        depth = draw.randint(0, self.geometry.depth)
        line = draw.randrange(REGIONS * lines) & draw.choice([-1, -1 << depth])
        values = {
            "triple": self._triple,
            "line": line,
            "lines": draw.choice([1, 1 << depth, draw.randint(1, lines)]),
            "other_line": draw.choice([line, line ^ lines, draw.randrange(REGIONS * lines)]),
            "depth": depth,
            "format": draw.choice(list(c.Format)),
            "top": draw.choice([0, 2**48 - 1, draw.getrandbits(48)]),
            **{
                name: draw.choice([0, c.ORDER - 1, *draw.choices(range(c.ORDER), k=4)])
                for name in ("weight", "twist")
            },
        }
        return kind(**{field.name: values.get(field.name, draw.random() < 0.6) for field in fields(kind)})
