"""The wrapper's floorplan and pads, and Caravel's data. ``order_a_chip.py`` runs the whole flow."""

import gzip
import subprocess

import pytest

from megamul_flow.caravel import frames, mesh, pads
from megamul_flow.caravel.template import read_template
from megamul_pdk import caravel
from megamul_pdk.environment import InstallError
from megamul_rtl.config import PRESETS

BANK = 510_600, 195_840


@pytest.fixture
def template(caravel_root):
    return read_template(caravel.template())


def test_the_template_has_every_pin_and_eight_closed_rings(template):
    assert len(template.pins) == 637
    assert template.pins["wb_clk_i"] == ("met2", (2710, -4800, 3270, 2400))
    assert len(template.rings) == 8
    assert sorted(template.rings["vccd1"])[0] == ("met4", (-10030, -4670, -6930, 3524350))


def test_another_def_is_refused(tmp_path):
    (tmp_path / "other.def").write_text("DIEAREA ( 0 0 ) ( 9 9 ) ;\nEND PINS\n")
    with pytest.raises(ValueError, match="lacks the eight supply rings"):
        read_template(tmp_path / "other.def")


@pytest.mark.parametrize("banks", [1, 8, frames.MOST_BANKS])
def test_banks_clear_the_rows_and_only_met5_touches_them(template, banks):
    names = [[f"{side}_{number}" for number in range(banks)] for side in "ab"]
    frame, pairs = frames.wrapper_frame(560_000, names, BANK, template.pins)
    supplies = mesh.wrapper_mesh(frame, BANK[0], pairs, template.rings)
    wires = [wire for supply in supplies.values() for wire in supply.wires]
    for x, y, _ in frame.macros.values():
        assert 0 < x < frame.width - BANK[0] and 0 < y < frame.height - BANK[1]
        over = [
            layer
            for layer, box in wires
            if box.left < x + BANK[0] and x < box.right and box.bottom < y + BANK[1] and y < box.top
        ]
        assert over == ["met5"] * 4


def test_logic_that_does_not_fit_is_refused(template):
    with pytest.raises(ValueError, match="do not fit"):
        frames.wrapper_frame(3_000_000, [["a"], ["b"]], BANK, template.pins)


def wired(modes):
    cells = {"0": "conb_1 t (.LO({}));", "1": "conb_1 t (.HI({}));", "used": "buf_8 b (.A(n),\n    .X({}));"}
    return "".join(
        f" sky130_fd_sc_hd__{cells[state].format(f'{bus}[{pad}]')}\n"
        for pad, mode in modes.items()
        for bus, state in zip(("io_in", "io_out", "io_oeb"), mode.wires, strict=True)
        if state != "open"
    )


@pytest.mark.parametrize(
    ("right", "wrong", "fault"),
    [
        (".HI(io_oeb[7])", ".LO(io_oeb[7])", "io_oeb[7] is 0, and MGMT_STD_INPUT_NOPULL needs it to be 1"),
        (
            ".LO(io_out[19])",
            ".HI(io_out[19])",
            "io_out[19] is 1, and USER_STD_INPUT_PULLDOWN needs it to be 0",
        ),
        (".X(io_out[16])", ".X(other)", "io_out[16] is open, and USER_STD_OUTPUT needs it to be used"),
    ],
)
def test_a_pad_that_is_wired_against_its_mode_is_found(right, wrong, fault):
    modes = pads.pad_modes(PRESETS["caravel"])
    assert list(pads.pad_faults(wired(modes).replace(right, wrong), modes)) == [fault]


def test_the_data_is_fetched_from_its_pinned_commits(tmp_path, monkeypatch):
    monkeypatch.delenv("CARAVEL_ROOT", raising=False)
    monkeypatch.setenv("MEGAMUL_CACHE", str(tmp_path / "cache"))
    git = ["git", "-C", tmp_path, "-c", "user.name=a", "-c", "user.email=a@example.org"]
    subprocess.run([*git, "init", "--quiet"], check=True)

    def commit(contents):
        (tmp_path / "layout.gz").write_bytes(gzip.compress(contents))
        subprocess.run([*git, "add", "layout.gz"], check=True)
        subprocess.run([*git, "commit", "--quiet", "-m", "layout"], check=True)
        return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True)[:8]

    pinned, _ = commit(b"pinned"), commit(b"later")
    monkeypatch.setattr(caravel, "_SOURCES", {"gds/empty.gds": (tmp_path.as_uri(), pinned, "layout.gz")})
    assert (caravel.root() / "gds/empty.gds").read_bytes() == b"pinned"
    monkeypatch.setattr(caravel, "_SOURCES", {"gds/empty.gds": (tmp_path.as_uri(), pinned, "absent")})
    with pytest.raises(InstallError, match="set CARAVEL_ROOT"):
        caravel.root()
