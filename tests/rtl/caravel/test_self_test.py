"""March C−, with faults planted in the model of each kind of cache."""

import contextlib
import dataclasses
import random
import re

import numpy as np
import pytest
from gmpy2 import mpz

from megamul._driver.device import Device
from megamul._integers.product import multiply
from megamul_rtl.config import PRESETS
from megamul_rtl.export import Design
from megamul_rtl.isa.encoding import encode
from megamul_rtl.isa.registers import SELF_TEST, SELF_TEST_ADDRESS_SHIFT, STATUS_BUSY, Register, SelfTestFlag
from megamul_rtl.isa.rows.commands import Load, Unload
from megamul_sim.rtl import RtlBackend
from megamul_sim.verilog import chip_design

# Three banks in each sub-cache, and two tiles with long wires.
LATCHES = dataclasses.replace(PRESETS["caravel"], cache_words=96)
MACROS = dataclasses.replace(PRESETS["mini"], lanes=2, cache_words=64, link_stages=1, self_test=True)

# Each is what follows a write, which changed the word at `at` from `old` to `now`. The victim is bit 37 of
# the word at `v`, and the aggressor is bit 5 of that at `a`.
FAULTS = {
    "stuck at 0": "victim[37] = 0",
    "stuck at 1": "victim[37] = 1",
    "cannot rise": "if (at == v && !old[37]) victim[37] = 0",
    "cannot fall": "if (at == v && old[37]) victim[37] = 1",
    "inverted by a rise": "if (at == a && !old[5] && now[5]) victim[37] = !victim[37]",
    "inverted by a fall": "if (at == a && old[5] && !now[5]) victim[37] = !victim[37]",
    "set by a rise": "if (at == a && !old[5] && now[5]) victim[37] = 1",
    "cleared by a rise": "if (at == a && !old[5] && now[5]) victim[37] = 0",
    "set by a fall": "if (at == a && old[5] && !now[5]) victim[37] = 1",
    "cleared by a fall": "if (at == a && old[5] && !now[5]) victim[37] = 0",
    "set while the other is": "if (aggressor[5]) victim[37] = 1",
    "written with the other word": "if (at == a && a != v) victim = now",
}
_PLANTED = """begin : planted
      reg [63:0] old, now, victim, aggressor;
      integer at, a, v, kind, file;
      at = write_address; old = words[at]; now = write_data;
      words[at] <= now;
      file = $fopen("faults.txt", "r");
      if ($fscanf(file, "%d %d %d", kind, v, a) == 3 && {where}) begin
        victim = at == v ? now : words[v];
        aggressor = at == a ? now : words[a];
        case (kind)
{cases}
        endcase
        words[v] <= victim;
      end
      $fclose(file);
    end"""


def with_faults(config):
    """One simulator for all faults, since one memory reads from a file which it has."""
    files = dict(chip_design(config).files)

    def copy(module, parent, instance):
        """Give the instance a module of its own."""
        pattern = rf"{module}(?= {instance} +\()"
        files[f"{parent}.v"], count = re.subn(pattern, f"{module}_bad", files[f"{parent}.v"])
        assert count == 1
        files[f"{module}_bad.v"] = files[f"{module}.v"].replace(f"module {module}(", f"module {module}_bad(")
        return f"{module}_bad"

    if config.has_latches:
        memory = copy(
            "megamul_latch_bank", copy("megamul_latch_sub_cache", "megamul_tile", "sub_cache_0"), "bank_2"
        )
    else:
        memory = copy("megamul_sub_cache", "megamul_tile", "sub_cache_1")
    cases = "\n".join(f"{number}: begin {fault}; end" for number, fault in enumerate(FAULTS.values()))
    planted = _PLANTED.format(cases=cases, where="1" if config.has_latches else "megamul_tile.number")
    files[f"{memory}.v"] = files[f"{memory}.v"].replace("words[write_address] <= write_data;", planted)
    return Design("megamul", files)


def cache_word(config, address):
    """Of an address in the faulty memory. A row's parity is its sub-cache."""
    address, sub_cache, tile = (32 + address, 0, 0) if config.has_latches else (address, 1, 1)
    return (2 * address + (address.bit_count() + sub_cache) % 2) * config.lanes + tile


@pytest.fixture(scope="module", params=[LATCHES, MACROS], ids=["latches", "macros"])
def chip(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    with contextlib.chdir(folder):
        backend = RtlBackend(request.param, design=with_faults(request.param))
    backend.plant = (folder / "faults.txt").write_text
    yield backend
    backend.close()


def march(chip):
    """The register after a test, and the cycles that it took, to within a poll."""
    chip.bench.write(SELF_TEST, SelfTestFlag.RUNNING)
    chip.bench.clock(2)
    cycles = 0
    while chip.bench.read(SELF_TEST) & SelfTestFlag.RUNNING:
        chip.bench.clock(200)
        cycles += 200
        assert cycles < 10_000
    return chip.bench.read(SELF_TEST), cycles


def test_a_sound_cache_passes_at_one_access_a_cycle(chip):
    chip.plant("")
    state, cycles = march(chip)
    assert state == SelfTestFlag.FINISHED
    assert abs(cycles - 7 * 10 * chip.config.sub_cache_words) <= 200


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(("victim", "aggressor"), [(0, 15), (15, 0), (6, 7), (9, 8)])
def test_a_fault_is_found_at_its_word(chip, fault, victim, aggressor):
    chip.plant(f"{list(FAULTS).index(fault)} {victim} {aggressor}")
    flags = SelfTestFlag.FINISHED | SelfTestFlag.FAILED
    assert march(chip)[0] == flags | cache_word(chip.config, victim) << SELF_TEST_ADDRESS_SHIFT


@pytest.mark.parametrize("fault", [name for name in FAULTS if " by " in name or "while" in name])
def test_coupling_within_a_word_is_found(chip, fault):
    """Columns 5 and 37 differ in only the last background."""
    chip.plant(f"{list(FAULTS).index(fault)} 3 3")
    assert march(chip)[0] >> SELF_TEST_ADDRESS_SHIFT == cache_word(chip.config, 3)


def test_commands_wait_for_the_test_and_a_busy_chip_starts_none(chip):
    chip.plant("")
    words = np.arange(1, 33, dtype=np.uint32)
    program = np.frombuffer(encode([Load(words=16), Unload(words=16)]), np.uint32)
    chip.bench.write(SELF_TEST, SelfTestFlag.RUNNING)
    chip.bench.clock(2)
    chip.bench.offer(program, words)
    assert chip.bench.clock(500).commands_left == len(program)
    assert chip.bench.read(Register.STATUS) == STATUS_BUSY
    assert chip.bench.clock(4000).output[:, 0].tolist() == words.tolist()
    assert chip.bench.read(SELF_TEST) == SelfTestFlag.FINISHED

    chip.bench.offer(program, words[:0])
    chip.bench.clock(50)
    assert march(chip) == (0, 0)
    chip.reset()


def test_the_chip_multiplies_after_its_tests(chip):
    chip.plant("")
    a, b = (mpz(random.Random(seed).getrandbits(5000)) for seed in range(2))
    device = Device(chip.config, lambda *_, **__: chip)
    with device.operation():
        assert multiply(device, a, b) == a * b
