"""Seeded random programs over the whole command set, with the data that they take."""

import random

import gmpy2
import numpy as np

from megamul_rtl.isa.encoding import COMMAND_BEATS, field_names, split_fields
from megamul_rtl.isa.rows import commands as c
from megamul_rtl.isa.rows.commands import Place
from megamul_rtl.isa.rows.constants import modulus_constants, transform_constants
from megamul_rtl.isa.rows.legality import first_error
from megamul_rtl.solinas import P
from megamul_sim.backend import IllegalCommand

EDGES = [0, 1, 2, 2**31, 2**32 - 1, 2**32, 2**63, P - 2**32, P - 2, P - 1, P, P + 1, 2**64 - 1]

_KINDS = [*c.COMMANDS.values(), *[c.Transform] * 6, *[c.MultiplyAdd] * 4]


def command_stream(encoded):
    stream = b"".join(bits.to_bytes(4 * COMMAND_BEATS, "little") for bits in encoded)
    return np.frombuffer(stream, np.uint32)


class RandomPrograms:
    """Makes *steps*: a command and its data. Legality depends on earlier steps, so all must run in order."""

    def __init__(self, config, seed):
        self.config = config
        self.random = random.Random(seed)
        self._state = {"twelve_point_done": False, "modulus_set": False}
        self._lengths = [n for k in range(1, 21) for n in (2**k, 3 * 2**k) if n <= config.cache_words]

    def fill(self, bound=None):
        """A step that defines every word of the cache."""
        return self._step(c.Load(words=self.config.cache_words), bound)

    def solinas_step(self):
        kind = self.random.choice([kind for kind in _KINDS if kind is not c.SetModulus])
        if kind is c.TwelvePoint and self._state["twelve_point_done"]:
            kind = c.ButterflyLoad
        command = self._legal(kind)
        if kind in (c.TwelvePoint, c.SequentialLoad, c.ButterflyLoad):
            self._state["twelve_point_done"] = kind is c.TwelvePoint
        return self._step(command)

    def modulus_steps(self, count):
        """Set a modulus, with or without tables, and keep all operands below it for ``count`` commands."""
        kinds = self.random.choice([[c.MultiplyAdd], [c.MultiplyAdd, c.Transform, c.Transform]])
        bits = self.random.choice([62, self.random.randint(2, 62)])
        q = self.random.choice(
            [2**bits - 1, 2 ** (bits - 1), self.random.randrange(2 ** (bits - 1), 2**bits)]
        )
        constants = modulus_constants(self.config, q)
        if c.Transform in kinds:
            order = 2 << self.config.max_log_length
            start = max(q, 16 * order) // order * order - order + 1
            q = next(filter(gmpy2.is_prime, range(start, 1, -order)))
            nonresidue = next(x for x in range(2, q) if gmpy2.legendre(x, q) < 0)
            constants = transform_constants(self.config, q, pow(nonresidue, (q - 1) // order, q), order)
        self._state["modulus_set"] = True
        setting = c.SetModulus(words=len(constants)), self._beats(np.array(constants, np.uint64))
        commands = [self._legal(self.random.choice(kinds), q) for _ in range(count)]
        return [self.fill(q), setting, *(self._step(command, q) for command in commands)]

    def illegal(self):
        """The bits of a command that is plausible, or a field or a bit away from that."""
        while True:
            name, width = self.random.choice(list(c.FIELD_BITS.items()))
            change = self.random.choice([0, 1 << self.random.randrange(width), (1 << width) - 1])
            command = self._guess(self.random.choice(_KINDS), self.random.choice([None, None, 17]))
            bits = command.encode() ^ change << c.FIELD_OFFSETS[name]
            if first_error(bits, self.config, **self._state):
                return bits

    def _legal(self, kind, modulus=None):
        while first_error((command := self._guess(kind, modulus)).encode(), self.config, **self._state):
            pass
        return command

    def _step(self, command, bound=None):
        fields = split_fields(command.encode(), c.FIELD_BITS)
        streams = [fields.addend, fields.source, fields.multiplier].count(Place.WORDS)
        if fields.source == Place.DIGITS:
            values = np.array(self._words(fields.words, min(bound or P, 2**32)), np.uint32)
        elif bound and streams == 1 and (fields.source, fields.multiplier) == (Place.WORDS, Place.NONE):
            values = np.array(self._words(fields.words, 2**62), np.uint64)  # from another modulus
        else:
            values = np.array(self._words(streams * fields.words, bound), np.uint64)
        return command, self._beats(values)

    def _beats(self, values):
        """What pads a beat is noise."""
        slots = values.view(np.uint32)
        noise = [self.random.getrandbits(32) for _ in range(-len(slots) % self.config.beat_slots)]
        return np.concatenate([slots, np.array(noise, np.uint32)])

    def _words(self, count, bound):
        """With no bound, words at and above p are common."""
        edges = [0, 1, bound // 2, bound - 2, bound - 1] if bound else EDGES
        edgy, draw = self.random.choice([0, 0.3, 1]), self.random
        return [
            draw.choice(edges) if draw.random() < edgy else draw.randrange(bound or 2**64)
            for _ in range(count)
        ]

    def _guess(self, kind, modulus):
        choice, randint, config = self.random.choice, self.random.randint, self.config
        pair, pairs = config.pair_words, config.sub_cache_words
        length = choice([choice(self._lengths), choice(self._lengths[-4:])])
        words = pair * randint(1, min(pairs, choice([2, 8, pairs, length // pair + 1])))

        def address(step=pair, extent=words):
            return choice([0, step * randint(0, max(0, config.cache_words - extent) // step)])

        stages = length.bit_length() - 1
        stage = choice([0, randint(0, stages)])
        fields = {
            "address": address(max(pair, length & -length), length) if kind is c.Transform else address(),
            "length": length,
            "words": words,
            "stage": stage,
            "stages": choice([1, stages - stage, randint(0, stages - stage)]),
            "inverse": choice([False, True]),
            "negacyclic": choice([False, True]),
            "scalar": choice([1, *self._words(1, modulus)]),
            "digit_bits": randint(15, 31),
            "prime": modulus is not None,
            **{name: choice([*Place, Place.CACHE]) for name in ("source", "sink", "addend", "multiplier")},
        }
        for name in ("source", "addend", "multiplier"):
            fields[f"{name}_address"] = choice([address(), fields["address"]])
        if kind is c.Transform and fields["source"] == Place.CACHE:
            fields["words"] = 0
        return kind(**{name: fields[name] for name in field_names(kind)})


def outcome(backend, encoded, data):
    """All that a host can see of one run."""
    before = backend.counters
    try:
        result = [packet.tobytes() for packet in backend.run(command_stream(encoded), np.concatenate(data))]
    except IllegalCommand as illegal:
        result = illegal.error, illegal.index
    return result, backend.counters - before
