"""How many cycles a program takes, by kind."""

from collections.abc import Iterator, Sequence

from megamul_rtl import commands as c
from megamul_rtl.commands import Place
from megamul_rtl.config import Config
from megamul_sim.backend import Counters
from megamul_sim.layout import Layout

_DRAIN = 45


def command_costs(program: Sequence[c.Command], config: Config) -> Iterator[Counters]:
    """An estimate for each command: its passes at full rate, or the port's, and a drain after each."""

    def beats(words: int, place: Place) -> int:
        return -(-words * {Place.WORDS: 2, Place.DIGITS: 1}.get(place, 0) // config.beat_slots)

    for command in program:
        transform = pointwise = port = beats_in = beats_out = 0
        passes = 1
        match command:
            case c.Transform():
                extent = Layout(command.length, config.lanes).extent
                passes, each = command.stages, extent // config.pair_words
                beats_in, beats_out = beats(command.words, command.source), beats(extent, command.sink)
                transform = passes * each
                port = max(0, beats_in - each) + max(0, beats_out - each)
            case c.MultiplyAdd():
                places = (command.addend, command.source, command.multiplier)
                beats_in = beats(command.words * places.count(Place.WORDS), Place.WORDS)
                beats_out = beats(command.words, command.sink)
                pointwise = command.words // config.lanes
                port = max(0, beats_in - pointwise, beats_out - pointwise)
            case _:
                port = getattr(command, "words", 0)
        cycles = transform + pointwise + port + passes * _DRAIN
        yield Counters(1, cycles, transform, pointwise, port, beats_in, beats_out)
