import dataclasses
import json
from pathlib import Path

import pytest

from megamul._chip.configuration import FIELDS, describe, layer, resolve
from megamul_rtl.config import PRESETS, ConfigError

SAMPLE = Path(__file__).with_name("samples") / "configuration-v1.toml"


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(contents):
        Path("chip.toml").write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return "chip.toml"

    return save


def test_version_1_still_opens():
    expected = dataclasses.replace(
        PRESETS["paper"], lanes=8, cache_words=12_288, port_bits=256, link_stages=1, twiddle_factor=False
    )
    assert resolve(file=SAMPLE) == expected


def test_a_file_from_notepad_means_the_same(saved):
    text = "\ufeff" + SAMPLE.read_text().rstrip().replace("\n", "\r\n")
    assert resolve(file=saved(text)) == resolve(file=SAMPLE)


@pytest.mark.parametrize("name", PRESETS)
def test_a_file_can_set_every_field(saved, name):
    text = "\n".join(f"{key} = {json.dumps(getattr(PRESETS[name], key))}" for key in FIELDS)
    assert all(resolve(base, saved(text)) == PRESETS[name] for base in PRESETS)


def test_each_layer_overrides_the_one_before(saved):
    file = saved('preset = "mini"\nlanes = 2\nport_bits = 64')
    mini, paper = PRESETS["mini"], PRESETS["paper"]
    assert resolve() == PRESETS["fast"]
    assert layer("paper", None, None, {}) == paper
    assert layer("paper", None, file, {}) == dataclasses.replace(mini, lanes=2, port_bits=64)
    assert resolve("paper", file) == dataclasses.replace(paper, lanes=2, port_bits=64)
    assert resolve(None, file, lanes=4) == dataclasses.replace(mini, lanes=4, port_bits=64)


def test_only_the_final_configuration_must_be_possible(saved):
    assert resolve("fast", saved("cache_words = 64"), lanes=1).cache_words == 64


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("lane = 4", "unknown key 'lane'; did you mean 'lanes'?"),
        ("Cache-Words = 4", "unknown key 'Cache-Words'; did you mean 'cache_words'?"),
        ("colour = 4", "unknown key 'colour'; choose from version, preset, lanes,"),
        ("[chip]\nlanes = 4", "keys belong at the top level; remove the heading '[chip]'"),
        ("lanes = 3", "lanes must be a power of two from 1 to 64, not 3"),
        ("lanes = '4'", "lanes must be a whole number, not '4'"),
        ("lanes = true", "lanes must be a whole number, not True"),
        ("lanes = 64\ncache_words = 384", "cache_words must be from 1024 to"),
        ("preset = 'fats'", "unknown preset 'fats'; did you mean 'fast'?"),
        ("preset = [1]", "unknown preset [1]; choose from"),
        ("\n", "the file is empty"),
        ("version = '1'", "version must be a whole number, not '1'"),
        ("version = 99", "this release reads version 1 of the format, not 99"),
        ("lanes: 4", "not valid TOML: Expected '=' after a key in a key/value pair (at line 1, column 6)"),
        ("lanes = 4".encode("utf-16"), "not UTF-8 text"),
        pytest.param("#" * 2**21, "a configuration file holds at most 1 MiB", id="huge"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(saved, contents, cause):
    with pytest.raises(ConfigError) as refusal:
        resolve(file=saved(contents))
    assert str(refusal.value).startswith(f"chip.toml: {cause}")


def test_an_override_shares_the_blame(saved):
    with pytest.raises(ConfigError, match=r"^chip\.toml with lanes = 64: cache_words must be"):
        resolve("mini", saved("version = 1"), lanes=64)


def test_misspelt_arguments():
    with pytest.raises(ConfigError, match="unknown field 'lane'; did you mean 'lanes'"):
        resolve(lane=4)
    with pytest.raises(ConfigError, match="unknown preset 'Mini'; did you mean 'mini'"):
        resolve("Mini")


def test_a_configuration_is_named_after_the_nearest_preset():
    assert [describe(config) for config in PRESETS.values()] == list(PRESETS)
    assert describe(resolve(lanes=64)) == "fast with lanes = 64"
    assert describe(resolve("mini", twiddle_factor=True)) == "mini with twiddle_factor = true"
