"""What ``megamul caravel`` refuses at once. tests/flow/caravel/order_a_chip.py runs it to the end."""

from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('preset = "shuttle"', "ChipFoundry refuses OpenRAM"),
        ("lanes = 2", "lanes must be 1, not 2"),
        ("port_bits = 64", "port_bits must be 32, not 64"),
        ("cache_words = 2048", "cache_words must be at most 1536, not 2048"),
    ],
)
def test_a_chip_that_does_not_suit_the_wrapper_is_refused(megamul, settings, cause):
    Path("chip.toml").write_text(settings)
    result = megamul("caravel --config chip.toml -o project")
    assert result.status == 1
    assert cause in result.err
    assert not Path("project").exists()


def test_missing_programs_are_named_before_any_work(megamul, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "try apt install klayout ruby gawk" in megamul("caravel -o project").err


@pytest.mark.parametrize("command", ["harden", "report"])
def test_other_commands_point_here(megamul, command):
    result = megamul(f"{command} --preset caravel")
    assert result.status == 1
    assert "megamul caravel" in result.err
