from pathlib import Path

import pytest

from megamul._report.basis.assumptions import CONFIDENCES, SHIPPED, read_assumptions

SAMPLE = Path(__file__).parents[2] / "samples" / "assumptions-v1.toml"


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
        return read_assumptions(tmp_path / "mine.toml")

    return read_text


def test_everything_shipped_has_a_source_a_date_and_a_confidence(assumptions):
    for entry in (*assumptions.entries.values(), *assumptions.slots.values()):
        assert entry.source and entry.date and entry.confidence in CONFIDENCES


def test_weak_prices_are_ranges(assumptions):
    prices = {key: entry for key, entry in assumptions.entries.items() if "usd" in key}
    assert len(prices) == 5
    assert all(entry.value.low < entry.value.value < entry.value.high for entry in prices.values())


def test_version_1_opens(assumptions):
    mine = read_assumptions(SAMPLE, volume=7)
    assert (mine["volume"].value, mine["data_pins"].value, mine["wafer_usd"].high) == (7, 256, 1350)
    assert (mine["pin_mbps"].low, mine["pin_mbps"].value, mine["pin_mbps"].high) == (100, 150, 200)
    assert mine.entries["wafer_usd"].confidence == "firm"
    assert mine.slots["A quarter of a reticle"].price == 120_000
    assert mine["mask_set_usd"] == assumptions["mask_set_usd"]
    assert mine.slots.keys() > assumptions.slots.keys()


def test_a_copy_as_windows_saves_it_changes_nothing(read, assumptions):
    assert read(SHIPPED.read_text(encoding="utf-8").replace("\n", "\r\n"), "utf-8-sig") == assumptions


def test_the_old_source_does_not_vouch_for_a_new_number(read):
    edited = SHIPPED.read_text(encoding="utf-8").replace("[1200, 1600]", "900")
    wafer = read(edited).entries["wafer_usd"]
    assert (wafer.value.value, wafer.source, wafer.confidence) == (900, "mine.toml", "choice")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("wafer_usd = -5", "wafer_usd must not be negative, and is -5"),
        ("[wafer_usd]\nvalue = [-1, 5]", "wafer_usd must not be negative"),
        (
            '[slots."chipIgnite Caravel"]\nprice = -1',
            "price of slot 'chipIgnite Caravel' must not be negative",
        ),
        ("waver_usd = 5", "unknown key 'waver_usd'; did you mean 'wafer_usd'?"),
        ("[wafer_usd]\nvalu = 5", "in wafer_usd, unknown key 'valu'; did you mean 'value'?"),
        ("[wafer_usd]\nconfidence = 'sure'", "unknown confidence 'sure'"),
        ("wafer_usd = '$1,400'", "wafer_usd must be a number or [low, high], not '$1,400'"),
        ("wafer_usd = [9, 1]", "wafer_usd must be [low, high]"),
        ("wafer_usd = nan", "must be a number"),
        ("wafer_usd = inf", "must be from 0 to"),
        ("wafer_usd = true", "must be a number"),
        ("volume = 0", "volume must be from 1 to"),
        ("volume = 1.5", "volume must be a whole number"),
        ("volume = [1, 2]", "volume must be a number, not"),
        ("busy_share = 50", "busy_share must be from 0.001 to 1"),
        ("[slots.mine]\nprice = 1", "slot 'mine' has no width_um"),
        ("slots = 3", "each slot needs a heading"),
        ("volume = 10,000", "not valid TOML"),
        ("version = 2", "this release reads version 1 of the format, not 2"),
        ("\n", "the file is empty"),
        pytest.param("#" * (2 << 20), "at most 1 MiB", id="huge"),
    ],
)
def test_bad_files_are_named_with_the_cause(read, text, cause):
    with pytest.raises(ValueError, match=r"mine\.toml: ") as refusal:
        read(text)
    assert cause in str(refusal.value)
