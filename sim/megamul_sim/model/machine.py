"""What each legal command does to the cache and the port, after the docstrings of ``commands``."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.encoding import Command
from megamul_rtl.isa.layout import VectorLayout, Words, bit_reversal
from megamul_rtl.isa.rows import commands as c
from megamul_rtl.isa.rows.command_set import ROW_COMMANDS, RowState
from megamul_rtl.isa.rows.commands import Place
from megamul_rtl.isa.rows.constants import MODULUS_BITS, constant_layout
from megamul_rtl.solinas import P
from megamul_sim.model import passes
from megamul_sim.model.field import Word, powers
from megamul_sim.model.modulus import SOLINAS, ModulusState, loaded_modulus, twiddles
from megamul_sim.model.port import Port

_layout = lru_cache(maxsize=None)(VectorLayout)


@lru_cache(maxsize=8)
def _paper_positions(length: int, twelve_point_done: bool) -> NDArray[np.intp]:
    """The cache word at each of the paper's positions."""
    j = np.arange(12)
    twelfth = 4 * (j % 3) + bit_reversal(2)[j // 3] if twelve_point_done else j
    blocks = length // 12
    return np.add.outer(bit_reversal(blocks.bit_length() - 1), twelfth * blocks).ravel()


def _radix_3(vector: Words, inverse: bool) -> None:
    passes.radix_3(SOLINAS.field, vector, Word(SOLINAS.root_of(3, inverse=inverse)))


def _paper_stage(vector: Words, depth: int, inverse: bool) -> None:
    """Forward butterflies in either direction, and no shuffle that a program could see."""
    passes.radix_2(SOLINAS.field, vector, twiddles(SOLINAS, depth, True, False, inverse), False)


class Machine:
    """The state that a program can see: the cache, the paper's view of it, and the modulus."""

    def __init__(self, config: ChipConfig) -> None:
        self._config = config
        self._lanes = config.lanes
        # The real cache powers up undefined, so no program may get away with counting on zeros.
        self._cache = powers(P, 3, config.cache_words + 64)[64:]
        self._constants = np.zeros(constant_layout(config).words, np.uint64)
        self._loaded = SOLINAS
        self.state = RowState()

    def execute(self, command: Command, port: Port) -> None:
        self.state = ROW_COMMANDS.state_after(command, self.state)
        match command:
            case c.Transform():
                self._transform(command, port)
            case c.MultiplyAdd():
                self._multiply_add(command, port)
            case c.Load(address=address, words=words, source=source):
                self._words(address, words)[:] = 0 if source == Place.NONE else port.take()
            case c.Unload(address=address, words=words):
                port.send(self._words(address, words))
            case c.SetModulus(words=words):
                self._constants[:words] = port.take()
                self._loaded = loaded_modulus(self._config, self._constants.tobytes())
            case c.PaperCommand():
                self._paper_command(command, port)

    def _modulus(self, command: c.Transform | c.MultiplyAdd) -> ModulusState:
        return self._loaded if command.prime else SOLINAS

    def _words(self, address: int, count: int) -> Words:
        return self._cache[address : address + count]

    def _transform(self, command: c.Transform, port: Port) -> None:
        layout = _layout(command.length, self._lanes)
        stages = range(command.stage, command.stage + command.stages)[:: -1 if command.inverse else 1]
        vector = self._words(command.address, layout.extent)
        # A pass that ends on the port leaves the cache as it was, even if it also began there.
        if command.sink == Place.WORDS and command.stages == 1:
            vector = vector.copy()
        if command.source != Place.CACHE:
            order = layout.row_order(stages[0])
            rows = port.take().reshape(-1, self._lanes)
            vector[command.words :] = 0
            vector.reshape(-1, self._lanes)[order[order < len(rows)]] = rows
        modulus = self._modulus(command)
        if command.prime:
            modulus.check(max(int(vector.max()), command.scalar))
        for stage in stages:
            if stage == stages[-1] and command.sink == Place.WORDS:
                vector = vector.copy()
                self._butterflies(vector, layout, stage, command, modulus)
                port.send(vector.reshape(-1, self._lanes)[layout.row_order(stage)].ravel())
            else:
                self._butterflies(vector, layout, stage, command, modulus)
                self._shuffle(vector, layout, stage, command.inverse)

    def _butterflies(
        self, vector: Words, layout: VectorLayout, stage: int, command: c.Transform, modulus: ModulusState
    ) -> None:
        depth = stage - layout.triple
        if depth < 0:
            _radix_3(vector, command.inverse)
            return
        factors = twiddles(modulus, depth, layout.triple, command.negacyclic, command.inverse)
        if command.scalar != 1:
            factors = passes.scaled(modulus.field, factors, Word(command.scalar))
        if depth >= layout.first_shuffled:
            passes.radix_2_shuffled(modulus.field, vector, factors, command.inverse, self._lanes)
        else:
            passes.radix_2(modulus.field, vector, factors, command.inverse)

    def _shuffle(self, vector: Words, layout: VectorLayout, stage: int, inverse: bool) -> None:
        depth = stage - layout.triple
        following = depth if inverse else depth + 1
        if max(1, layout.first_shuffled) <= following < layout.depths:
            passes.shuffle(vector, self._lanes, inverse)

    def _multiply_add(self, command: c.MultiplyAdd, port: Port) -> None:
        words, places = command.words, (command.addend, command.source, command.multiplier)
        addresses = (command.addend_address, command.source_address, command.multiplier_address)
        operands = [self._cache[address : address + words] for address in addresses]
        if streams := [turn for turn, place in enumerate(places) if place is Place.WORDS]:
            pairs = port.take().reshape(-1, len(streams), 2 * self._lanes)
            for position, turn in enumerate(streams):
                operands[turn] = pairs[:, position].ravel()
        addend, source, multiplier = operands
        modulus, adds, scales = self._modulus(command), places[0] is not Place.NONE, places[2] is Place.NONE
        result = np.empty(words, np.uint64)
        largest_source, largest_other = passes.multiply_add(
            modulus.field, result, addend, source, multiplier, Word(command.scalar), adds, scales
        )
        modulus.check(largest_source, 1 << MODULUS_BITS if scales and command.prime else None)
        modulus.check(largest_other)

        if command.sink == Place.CACHE:
            self._words(command.address, command.words)[:] = result
        elif command.sink == Place.WORDS:
            port.send(result)
        else:
            port.send(passes.carried(result, Word(command.digit_bits)))

    def _paper_command(self, command: c.PaperCommand, port: Port) -> None:
        field, vector = SOLINAS.field, self._words(0, command.length)
        positions = _paper_positions(command.length, self.state.twelve_point_done)
        match command:
            case c.SequentialLoad(words=words):
                vector[positions[:words]] = port.take()
            case c.ButterflyLoad(words=words):
                vector[:words] = port.take()
                vector[words:] = 0
            case c.SequentialUnload(words=words):
                port.send(vector[positions[:words]])
            case c.ScaleUnload(words=words, scalar=scalar, digit_bits=digit_bits):
                coefficients = passes.scaled(field, vector[positions[:words]], Word(scalar))
                port.send(passes.carried(coefficients, Word(digit_bits)))
            case c.TwelvePoint(inverse=inverse):
                _radix_3(vector, inverse)
                for depth in (0, 1):
                    _paper_stage(vector, depth, inverse)
            case c.StageReconstruction(stage=stage, inverse=inverse):
                _paper_stage(vector, stage + 1, inverse)
            case c.InnerMultiplication():
                lower, upper = positions.reshape(2, -1)
                vector[lower] = passes.products(field, vector[lower], vector[upper])
                vector[upper] = passes.scaled(field, vector[lower], Word(P - 1))
