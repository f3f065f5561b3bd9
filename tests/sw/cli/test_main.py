"""How the program starts and ends, whatever the command."""

import os
import signal
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

import pytest

PROGRAM = [sys.executable, "-m", "megamul"]


def test_version(megamul):
    assert megamul("--version").out == f"megamul {version('megamul')}\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("mutliply 2 3", "Did you mean 'multiply'?"),
        ("_options", "No such command"),
        ("--colour", "No such option"),
        ("generate", "Missing option '-o'"),
        ("multiply 2 3 --backend fpga", "'fpga' is not one of 'model', 'rtl', 'gates'"),
        ("multiply 2 3 --lanes many", "'many' is not a valid integer"),
    ],
)
def test_a_usage_error_is_one_line(megamul, line, cause):
    result = megamul(line)
    assert cause in result.refusal
    assert result.status == 2


def test_a_bug_is_one_line_unless_a_traceback_is_wanted(megamul, monkeypatch):
    monkeypatch.setattr("megamul_pdk.cache.root", lambda: {}["key"])
    result = megamul("doctor")
    assert result.status == 1
    assert result.err == "megamul: internal error: KeyError('key'); set MEGAMUL_TRACEBACK=1 to see where\n"
    monkeypatch.setenv("MEGAMUL_TRACEBACK", "1")
    with pytest.raises(KeyError):
        megamul("doctor")


def test_help_and_refusals_import_nothing_slow():
    script = (
        "import sys; from megamul._cli import run\n"
        "assert run(['--help']) == 0 and run(['multiply', 'ff', '2']) == 1\n"
        "assert not {'amaranth', 'numba', 'rattler'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert all(f"\n  {name} " in done.stdout for name in ("multiply", "lucas-lehmer", "bench", "generate"))


def test_a_closed_pipe_ends_it_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*PROGRAM, "--version"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (128 + signal.SIGPIPE, b"")


@pytest.mark.parametrize(
    ("number", "message"), [(signal.SIGINT, "megamul: interrupted\n"), (signal.SIGTERM, "")]
)
def test_a_signal_leaves_the_old_output(tmp_path, number, message):
    Path(tmp_path, "a").write_bytes(b"\xff" * 2_000_000)  # minutes of work for mini
    Path(tmp_path, "c").write_text("old")
    with subprocess.Popen(
        [*PROGRAM, "multiply", "a", "a", "--format=bin", "--preset=mini", "-o", "c"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # background jobs ignore it
    ) as process:
        while not any(tmp_path.glob(".megamul-*")):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number)
        assert process.communicate(timeout=60) == (None, message)
    assert process.returncode == 128 + number
    assert sorted(os.listdir(tmp_path)) == ["a", "c"]  # noqa: PTH208
    assert Path(tmp_path, "c").read_text() == "old"
