import os
import signal
import subprocess
import sys

import pytest

from megamul_pdk import cache

SLOW_BUILD = """
import sys, time
from megamul_pdk import cache

def build(folder):
    (folder / "half").touch()
    print("building", flush=True)
    time.sleep(float(sys.argv[1]))
    (folder / "whole").touch()

assert (cache.entry("things", "key", build) / "whole").exists()
"""


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MEGAMUL_CACHE", str(tmp_path / "a cache"))


def start_building(seconds):
    return subprocess.Popen(
        [sys.executable, "-c", SLOW_BUILD, str(seconds)], stdout=subprocess.PIPE, text=True
    )


def test_an_entry_is_built_once(tmp_path):
    built = []
    assert cache.find("things", "key") is None
    folders = [cache.entry("things", "key", built.append) for _ in range(2)]
    assert built == folders[:1] == folders[1:] == [tmp_path / "a cache" / "things" / "key"]


def test_a_failed_build_leaves_nothing():
    def fail(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cache.entry("things", "key", fail)
    assert not (cache.root() / "things" / "key").exists()


def test_a_second_process_waits_for_the_first():
    with start_building(1) as first:
        assert first.stdout.readline() == "building\n"
        folder = cache.entry("things", "key", lambda folder: pytest.fail("built twice"))
        assert (folder / "whole").exists()
    assert first.returncode == 0


def test_what_a_killed_process_left_is_not_trusted():
    with start_building(600) as killed:
        killed.stdout.readline()
        os.kill(killed.pid, signal.SIGKILL)
    assert cache.find("things", "key") is None
    assert not (cache.entry("things", "key", lambda folder: None) / "half").exists()


def test_a_file_is_hashed_by_its_contents(tmp_path):
    for name, text in {"a": "same", "b": "same", "c": "other"}.items():
        (tmp_path / name).write_text(text)
    assert cache.digest(tmp_path / "a") == cache.digest(tmp_path / "b") != cache.digest(tmp_path / "c")
    assert cache.digest("ab", "c") != cache.digest("a", "bc")
