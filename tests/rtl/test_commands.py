"""The encoding, which outside drivers rely on, and the rules, which protect the cache."""

from dataclasses import replace

import pytest

from megamul_rtl.config import PRESETS
from megamul_rtl.isa.encoding import COMMAND_BEATS, encode, field_names
from megamul_rtl.isa.registers import Error
from megamul_rtl.isa.rows import commands as c
from megamul_rtl.isa.rows.command_set import ROW_COMMANDS
from megamul_rtl.isa.rows.commands import Place
from megamul_rtl.isa.rows.legality import first_error
from megamul_rtl.solinas import P

FAST, FHE, MINI = PRESETS["fast"], PRESETS["fhe"], PRESETS["mini"]
N = FAST.cache_words
WHOLE = c.Transform(length=N, stages=16)
SCALE = c.MultiplyAdd(words=64)


def test_fields_and_opcodes_stay_where_they_are():
    assert c.FIELD_OFFSETS == {
        **{"opcode": 0, "source": 5, "sink": 7, "addend": 9, "multiplier": 11, "inverse": 13},
        **{"negacyclic": 14, "stage": 15, "stages": 20, "digit_bits": 25, "length": 30, "words": 51},
        **{"address": 72, "source_address": 92, "addend_address": 112, "multiplier_address": 132},
        **{"prime": 152, "reserved": 153, "scalar": 160},
    }
    assert sum(c.FIELD_BITS.values()) == 32 * COMMAND_BEATS
    assert {opcode: kind.__name__ for opcode, kind in c.COMMANDS.items()} == {
        **{1: "Load", 2: "Unload", 3: "Transform", 4: "MultiplyAdd", 5: "SetModulus"},
        **{16: "SequentialLoad", 17: "SequentialUnload", 18: "ButterflyLoad", 19: "ScaleUnload"},
        **{20: "TwelvePoint", 21: "StageReconstruction", 22: "InnerMultiplication"},
    }


@pytest.mark.parametrize("kind", c.COMMANDS.values())
def test_every_field_survives_encoding(kind):
    command = kind(**{name: (1 << c.FIELD_BITS[name]) - 1 for name in field_names(kind)})
    assert ROW_COMMANDS.decode(int.from_bytes(encode([command]), "little")) == command


@pytest.mark.parametrize("words", [-1, 1 << 21])
def test_a_value_too_wide_for_its_field_is_refused(words):
    with pytest.raises(ValueError, match=f"words must fit in 21 bits, and {words} does not"):
        c.Load(words=words).encode()


@pytest.mark.parametrize(
    ("legal", "change", "error"),
    [
        (c.Load(words=32), {"source": Place.CACHE}, Error.PLACE),
        (replace(WHOLE, sink=Place.WORDS), {"inverse": True}, Error.PLACE),
        (replace(WHOLE, sink=Place.WORDS, stages=2), {"stages": 1}, Error.PLACE),
        (SCALE, {"addend": Place.DIGITS}, Error.PLACE),
        (c.Unload(words=32), {"words": 0}, Error.LENGTH),
        (WHOLE, {"length": 5 << 14}, Error.LENGTH),
        (WHOLE, {"length": 1 << 17}, Error.LENGTH),
        (WHOLE, {"length": N + (1 << 20)}, Error.LENGTH),
        (WHOLE, {"negacyclic": True}, Error.LENGTH),
        (c.Transform(length=2, stages=1), {"length": 1}, Error.LENGTH),
        (replace(WHOLE, source=Place.DIGITS, words=N), {"words": N + 32}, Error.LENGTH),
        (c.TwelvePoint(length=192), {"length": 96}, Error.LENGTH),
        (c.TwelvePoint(length=192), {"length": 256}, Error.LENGTH),
        (c.Load(words=32), {"words": 16}, Error.ALIGNMENT),
        (SCALE, {"source_address": 80}, Error.ALIGNMENT),
        (c.Transform(length=64, stages=6, address=64), {"address": 32}, Error.ALIGNMENT),
        (c.Load(words=32, address=N - 32), {"address": N}, Error.RANGE),
        (c.Load(words=32), {"address": 1 << 19}, Error.RANGE),
        (c.Transform(length=3, stages=1, address=N - 96), {"address": N - 64}, Error.RANGE),
        (replace(SCALE, addend_address=N), {"addend": Place.CACHE}, Error.RANGE),
        (replace(SCALE, source_address=64), {"source_address": 32}, Error.OVERLAP),
        (replace(SCALE, address=32, sink=Place.WORDS), {"sink": Place.CACHE}, Error.OVERLAP),
        (WHOLE, {"stages": 17}, Error.STAGE),
        (WHOLE, {"stages": 0}, Error.STAGE),
        (WHOLE, {"stage": 31, "stages": 2}, Error.STAGE),
        (c.StageReconstruction(length=N, stage=13), {"stage": 14}, Error.STAGE),
        (c.StageReconstruction(length=N, stage=1), {"stage": 0}, Error.STAGE),
        (replace(SCALE, sink=Place.DIGITS, digit_bits=16), {"digit_bits": 15}, Error.DIGIT_BITS),
        (replace(SCALE, scalar=P - 1), {"scalar": P}, Error.SCALAR),
        (SCALE, {"prime": True}, Error.UNSUPPORTED),
    ],
)
def test_one_change_makes_a_legal_command_illegal(legal, change, error):
    assert first_error(legal.encode(), FAST) == Error.NONE
    assert first_error(replace(legal, **change).encode(), FAST) == error


def test_unknown_opcodes_and_stray_bits_are_illegal():
    assert {first_error(opcode, FAST) for opcode in range(32) if opcode not in c.COMMANDS} == {Error.OPCODE}
    for name in c.FIELD_BITS.keys() - {"opcode", "address", "words"}:
        assert first_error(c.Unload(words=32).encode() | 1 << c.FIELD_OFFSETS[name], FAST) == Error.RESERVED


def test_rules_that_depend_on_the_chip_or_its_past():
    scaled = c.Transform(length=64, stages=6, scalar=2).encode()
    assert [first_error(scaled, chip) for chip in (FAST, MINI)] == [Error.NONE, Error.UNSUPPORTED]
    assert first_error(c.TwelvePoint(length=N).encode(), FAST, twelve_point_done=True) == Error.SEQUENCE
    modular = replace(SCALE, prime=True).encode()
    assert first_error(modular, FHE, modulus_set=True) == Error.NONE
    assert first_error(modular, FHE) == Error.SEQUENCE
