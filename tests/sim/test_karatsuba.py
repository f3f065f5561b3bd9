"""The accelerator at its ports: the RTL against the model, on frames that the driver would never send."""

import random
from dataclasses import replace

import numpy as np
import pytest

from megamul_pdk.tools import VERILATOR
from megamul_rtl.isa.registers import Error, Register
from megamul_rtl.karatsuba.command import encode_frame
from megamul_rtl.karatsuba.config import BATCH, KaratsubaConfig
from megamul_sim.backend import IllegalCommand, SimulatorError
from megamul_sim.karatsuba import open_accelerator
from megamul_sim.karatsuba.hosts import TOP, accelerator_design
from megamul_sim.karatsuba.planes import to_beats

PAPER = KaratsubaConfig.for_port(512)

pytestmark = pytest.mark.xdist_group("karatsuba")


def random_frames(sizes, seed, count):
    """Noise on every wire that is ignored, and weights that are often as large as they may be."""
    random = np.random.default_rng(seed)
    commands, data = [], []
    for frame in range(count):
        steps = sizes.tail_steps + (int(random.choice([0, 1, 2, 40])) if frame else 0)
        wires = (random.random((steps, sizes.port_bits)) < random.choice([0.5, 1])).astype(np.uint8)
        weights = random.integers(0, random.choice([1, 99]) << sizes.host_levels, (sizes.block, BATCH))
        for bit in range(sizes.host_levels + 1):
            plane = wires[bit - sizes.load_steps, : sizes.operand_bits].reshape(-1, 1 + BATCH)
            plane[:, 1:] = np.minimum(weights, 1 << sizes.host_levels) >> bit & 1
        commands.append(encode_frame(steps))
        data.append(to_beats(wires, sizes.port_bits))
    return np.array(commands, np.uint32), np.concatenate(data)


def output(backend, streams):
    return [packet.tolist() for packet in backend.run(*streams)]


@pytest.fixture
def model():
    return open_accelerator("model", PAPER)


@pytest.fixture
def rtl():
    with open_accelerator("rtl", PAPER) as backend:
        yield backend


def test_the_rtl_gives_the_models_beats_in_the_models_cycles(rtl, model):
    for seed, count in enumerate([1, 2, 60]):
        streams = random_frames(PAPER, seed, count)
        assert output(rtl, streams) == output(model, streams)
        assert rtl.counters == model.counters


@pytest.mark.parametrize("seed", range(3))
def test_stalls_change_only_the_cycles(model, seed):
    streams = random_frames(PAPER, seed, 60)
    with open_accelerator("rtl", PAPER, stall_seed=seed, state_seed=seed) as rtl:
        assert output(rtl, streams) == output(model, streams)
    assert rtl.counters.port_cycles > 0
    assert replace(rtl.counters, cycles=model.counters.cycles, port_cycles=0) == model.counters


def test_a_reset_in_any_cycle_leaves_nothing_behind(rtl, model):
    streams = random_frames(PAPER, 5, 8)
    expected = output(model, streams)
    for cycle in random.Random(0).sample(range(120), 30):
        rtl.reset_during(*streams, cycle)
        assert output(rtl, streams) == expected


@pytest.mark.parametrize("place", [0, 3])
@pytest.mark.parametrize(
    ("command", "error"),
    [
        (encode_frame(20) ^ 3, Error.OPCODE),
        (encode_frame(4096 + 20), Error.RESERVED),
        (encode_frame(PAPER.tail_steps - 1), Error.LENGTH),
    ],
)
def test_an_illegal_command_halts_it_until_it_is_resumed(rtl, model, command, error, place):
    commands, data = streams = random_frames(PAPER, 6, 6)
    for backend in (rtl, model):
        with pytest.raises(IllegalCommand) as refusal:
            backend.run(np.insert(commands, place, command), data)
        assert (refusal.value.error, refusal.value.index) == (error, place)
    assert output(rtl, streams) == output(model, streams)
    assert rtl.counters == model.counters


def test_it_says_what_it_is(rtl):
    registers = (Register.IDENTITY, Register.LANES, Register.CACHE_WORDS, Register.PORT_BITS)
    assert [rtl.bench.read(register) for register in registers] == [0x4D4B_0001, 0x06_03_05, 0, 512]


@pytest.mark.parametrize("name", ["rtl", "model"])
def test_missing_and_spare_data_are_errors(name):
    commands, data = random_frames(PAPER, 7, 2)
    for wrong, cause in ((data[:-16], "starved"), (np.concatenate([data, data[:16]]), "left data untaken")):
        with open_accelerator(name, PAPER) as backend, pytest.raises(SimulatorError, match=cause):
            backend.run(commands, wrong)


def test_the_model_refuses_a_product_with_no_weights(model):
    with pytest.raises(SimulatorError, match="undefined: no weights are loaded"):
        model.run(np.array([encode_frame(20)], np.uint32), np.ones(20 * 16, np.uint32))


@pytest.mark.parametrize(("levels", "host_levels", "leaf"), [(0, 1, 8), (1, 3, 2), (2, 1, 3)])
def test_other_sizes_lint_clean_and_show_no_x_on_four_states(levels, host_levels, leaf, tmp_path):
    sizes = KaratsubaConfig(hardware_levels=levels, host_levels=host_levels, leaf=leaf)
    files = accelerator_design(sizes).write(tmp_path)
    VERILATOR.run("--lint-only", "-Wall", "-Wno-UNUSEDSIGNAL", "--top-module", TOP, *files, cwd=tmp_path)
    streams, model = random_frames(sizes, 8, 8), open_accelerator("model", sizes)
    with open_accelerator("gates", sizes, files=files) as icarus:
        assert output(icarus, streams) == output(model, streams)
        assert icarus.counters == model.counters
