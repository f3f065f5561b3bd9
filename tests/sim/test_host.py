"""The host protocol and the simulator's process, on both benches, against a chip that misbehaves."""

import dataclasses
import os
import signal
import subprocess
import sys
import tempfile
from enum import IntEnum
from pathlib import Path

import numpy as np
import pytest

from megamul_pdk import cache
from megamul_rtl.config import PRESETS
from megamul_rtl.export import Design
from megamul_rtl.isa.encoding import encode
from megamul_rtl.isa.rows.commands import Load
from megamul_sim import open_backend
from megamul_sim.backend import SimulatorError

MINI = PRESETS["mini"]
SOURCE = Path(__file__).with_name("stand_in.v")
STAND_IN = Design("megamul", {"megamul.v": SOURCE.read_text()})
VERILOG = {"rtl": {"design": STAND_IN}, "gates": {"files": [SOURCE]}}

Mode = IntEnum("Mode", "ECHO HANG NO_LAST FICKLE UNRESET DEAF REFUSE", start=0)


def commands(*modes):
    stream = np.frombuffer(encode(Load(words=1) for _ in modes), np.uint32).copy()
    stream[6::7] = modes
    return stream


def data(beats):
    return np.arange(100, 100 + beats, dtype=np.uint32)


def echoes(chip, count=3):
    packets = chip.run(commands(*[Mode.ECHO] * count), data(2 * count))
    return [packet.tolist() for packet in packets] == data(2 * count).reshape(-1, 2).tolist()


def stand_in(name, **options):
    return open_backend(name, MINI, **VERILOG[name], **options)


@pytest.fixture(params=list(VERILOG))
def name(request):
    return request.param


def test_output_is_cut_into_packets(name):
    with stand_in(name) as chip:
        assert echoes(chip)
        assert chip.run(commands(), data(0)) == []


def test_stalls_cost_cycles_and_repeat_with_their_seed(name):
    def cycles(stall_seed):
        with stand_in(name, stall_seed=stall_seed) as chip:
            assert echoes(chip, 20)
            return chip.counters.cycles % 2**24

    assert cycles(None) < cycles(0) == cycles(0) != cycles(1)


def test_counters_and_progress_outlast_a_wrap_and_a_reset(name):
    with stand_in(name) as chip:
        assert echoes(chip)
        once, reported = chip.counters.cycles, []
        for _ in range(20):
            chip.run(commands(*[Mode.ECHO] * 3), data(6), reported.append)
        chip.reset_during(commands(Mode.ECHO), data(2), 9)
        assert echoes(chip)
        assert sum(reported) == 20 * once > 2**32
        assert chip.counters.cycles == 22 * once


@pytest.mark.parametrize(
    ("modes", "beats", "message"),
    [
        ([Mode.ECHO], 1, "the chip starved: its commands take 2 beats, not 1"),
        ([Mode.ECHO], 3, "the chip left data untaken: its commands take 2 beats, not 3"),
        ([Mode.HANG], 2, "the chip hung: it is busy, but no beat has moved for"),
        ([Mode.NO_LAST], 2, "in the middle of an output packet"),
        ([Mode.FICKLE] * 40, 80, "changed an output beat before it was taken"),
        ([Mode.DEAF], 2, "does not answer a register access"),
        ([Mode.REFUSE], 2, "refused a register access"),
    ],
)
def test_a_fault_is_an_error_that_ends_the_simulation(name, modes, beats, message):
    with stand_in(name, stall_seed=1) as chip:
        with pytest.raises(SimulatorError, match=message):
            chip.run(commands(*modes), data(beats))
        with pytest.raises(SimulatorError, match="has been closed"):
            echoes(chip)


def test_part_of_a_command_is_refused_and_harms_nothing(name):
    with stand_in(name) as chip:
        with pytest.raises(SimulatorError, match="whole commands"):
            chip.run(commands(Mode.ECHO)[:-1], data(2))
        assert echoes(chip)


def test_a_register_without_reset_is_x_on_gates():
    with stand_in("gates") as chip, pytest.raises(SimulatorError, match="X on m_axis_data_tdata"):
        chip.run(commands(Mode.UNRESET), data(2))


def test_a_register_without_reset_is_seeded_noise_on_rtl():
    def noise(state_seed):
        with stand_in("rtl", state_seed=state_seed) as chip:
            return chip.run(commands(Mode.UNRESET), data(2))[0][0]

    assert noise(0) == noise(0) != noise(1)


def test_a_crash_is_an_error(name):
    with stand_in(name) as chip:
        os.kill(chip.process.pid, signal.SIGKILL)
        with pytest.raises(SimulatorError, match="the simulator stopped: killed"):
            echoes(chip)


def test_a_hung_simulator_is_an_error_and_is_ended(name):
    with stand_in(name, timeout=0.5) as chip:
        os.kill(chip.process.pid, signal.SIGSTOP)
        with pytest.raises(SimulatorError, match=r"the simulator hung: no answer in 0\.5 s"):
            echoes(chip)
        with pytest.raises(ProcessLookupError):
            os.kill(chip.process.pid, 0)


def test_an_interrupted_run_ends_the_simulator(name):
    def interrupt(cycles):
        raise KeyboardInterrupt

    with stand_in(name) as chip:
        with pytest.raises(KeyboardInterrupt):
            chip.run(commands(Mode.ECHO), data(2), interrupt)
        with pytest.raises(ProcessLookupError):
            os.kill(chip.process.pid, 0)


def test_waveform_holds_inner_signals_to_the_end(name, tmp_path):
    waveform = tmp_path / "a 100% 'fine' wäve.vcd"
    with stand_in(name, waveform=waveform) as chip:
        assert echoes(chip)
    text = waveform.read_text()
    assert " command_beats " in text
    assert f"{105:b} " in text


def test_a_waveform_that_cannot_be_written_is_refused(name, tmp_path):
    with pytest.raises(FileNotFoundError):
        stand_in(name, waveform=tmp_path / "missing" / "wave.vcd")


def test_bad_verilog_is_a_one_line_error(tmp_path):
    design = Design("megamul", {"megamul.v": "module megamul; nonsense endmodule"})
    for name, options in (("rtl", {"design": design}), ("gates", {"files": design.write(tmp_path)})):
        with pytest.raises(SimulatorError, match=r"^the simulator could not be built: .*megamul\.v:1.*$"):
            open_backend(name, MINI, **options)


def test_two_runs_at_once_build_one_simulator(tmp_path):
    """The cache is new, under a path with a space, and borrows only the tools and their library."""
    stand_in("rtl").close()
    shared = tmp_path / "a cache"
    shared.mkdir()
    for kind in ("tools", "verilator-library"):
        (shared / kind).symlink_to(cache.root() / kind)
    script = f"import runpy; t = runpy.run_path({__file__!r}); assert t['echoes'](t['stand_in']('rtl'))"
    variables = os.environ | {"MEGAMUL_CACHE": str(shared)}
    runs = [subprocess.Popen([sys.executable, "-c", script], env=variables) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert len(list(shared.glob("simulators/*/bench"))) == 1


def test_a_first_build_under_an_awkward_tmpdir(name, tmp_path, monkeypatch):
    awkward = tmp_path / 'it\'s "my" $folder'
    awkward.mkdir()
    monkeypatch.setenv("TMPDIR", str(awkward))
    monkeypatch.setattr(tempfile, "tempdir", None)
    # With two lanes and a tile, Verilator runs make.
    tile = "module megamul_tile(input a, output b); assign b = a; endmodule\n"
    top = SOURCE.read_text().replace("endmodule", "megamul_tile tile(.a(rst), .b()); endmodule")
    design = Design("megamul", {"megamul.v": top, "megamul_tile.v": tile})
    private = tmp_path / "a cache"
    private.mkdir()
    for kind in ("tools", "verilator-library"):
        (cache.root() / kind).mkdir(parents=True, exist_ok=True)
        (private / kind).symlink_to(cache.root() / kind)
    monkeypatch.setenv("MEGAMUL_CACHE", str(private))
    options = {"design": design} if name == "rtl" else {"files": design.write(tmp_path)}
    with open_backend(name, dataclasses.replace(MINI, lanes=2), **options) as chip:
        assert echoes(chip)


def test_unknown_back_end():
    with pytest.raises(ValueError, match="there is no back end 'fpga'; choose from model, rtl, gates"):
        open_backend("fpga", MINI)
