"""Every layout that open_pdks has had gives LibreLane and Yosys the same data."""

import pytest

from megamul_pdk import library

OLD_LISTS = {"synth_excluded.cells": "no_synth.cells", "pnr_excluded.cells": "drc_exclude.cells"}
LISTS = f"libs.tech/librelane/{library.NAME}"


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("MEGAMUL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PDK_ROOT", str(tmp_path))
    monkeypatch.setattr(type(library.PRECHECK), "folder", lambda wheel: tmp_path)

    def lay_out(folder="librelane", renamed=None):
        for name in library.FILES:
            file = tmp_path / "sky130A" / name.replace("librelane", folder)
            file = file.with_name((renamed or {}).get(file.name, file.name))
            file.parent.mkdir(parents=True, exist_ok=True)
            listed = b"# Two words\r\n\r\nfirst\r\n  second # and why\r\n#third\r\n"
            file.write_bytes(listed if file.suffix == ".cells" else name.encode())
        return tmp_path / "sky130A"

    return lay_out


@pytest.mark.parametrize(
    ("folder", "renamed"), [("openlane", OLD_LISTS), ("librelane", OLD_LISTS), ("librelane", None)]
)
def test_each_layout_is_read_without_its_comments(install, folder, renamed):
    assert library.missing_files(install(folder, renamed)) == []
    ours = library.librelane_root() / "sky130A"
    for name in library.FILES:
        assert name.endswith(".cells") or (ours / name).read_text() == name
    assert (ours / LISTS / "synth_excluded.cells").read_text() == "first\nsecond\n"
    assert (ours / LISTS / "pnr_excluded.cells").read_text().split() == library.broken_cells()
    assert [cell for cell in library.broken_cells() if library.NAME not in cell] == ["first", "second"]


def test_the_flow_credits_a_diode_with_no_gate(sky130):
    ours = library.librelane_root() / "sky130A" / library.lefs()[1].relative_to(sky130)
    lef = ours.read_text()
    diode = lef[lef.index(f"MACRO {library.NAME}__diode_2") : lef.index(f"END {library.NAME}__diode_2")]
    assert ("ANTENNAGATEAREA" in diode, "ANTENNADIFFAREA" in diode) == (False, True)
    assert lef.count("ANTENNAGATEAREA") >= library.lefs()[1].read_text().count("ANTENNAGATEAREA") - 1


def test_a_cell_that_a_later_pdk_allows_stays_out(install):
    install()
    assert f"{library.NAME}__xor3_1" in library.broken_cells()


def test_a_pdk_that_is_updated_in_place_is_a_new_pdk(install):
    install()
    before = library.librelane_root()
    library.liberty("ss").write_text("slower")
    assert library.librelane_root() != before


def test_an_empty_file_is_named_and_stops_only_what_needs_it(install):
    install()
    library.liberty("ff").write_text("")
    assert library.liberty("tt").is_file()
    with pytest.raises(FileNotFoundError, match=r"has no readable \S+__ff_n40C_1v95.lib: complete it"):
        library.librelane_root()
