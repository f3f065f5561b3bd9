"""The look-up, and the download by the real ciel and git from stand-ins on this machine."""

import functools
import json
import subprocess
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from megamul_pdk import cache, process
from megamul_pdk.environment import InstallError

PACK = """
import io, sys, tarfile, zstandard
with zstandard.open(sys.argv[1], "wb") as packed, tarfile.open(fileobj=packed, mode="w|") as tar:
    member = tarfile.TarInfo(sys.argv[2])
    member.size = 8
    tar.addfile(member, io.BytesIO(b"stand-in"))
"""
ARCHIVES = {
    "common": "sky130A/libs.tech/magic/sky130A.tech",
    "sky130_fd_sc_hd": "sky130A/libs.ref/sky130_fd_sc_hd/lef/sky130_fd_sc_hd.lef",
    "sky130_fd_io": "sky130A/libs.ref/sky130_fd_io/lef/sky130_fd_io.lef",
}


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    """No PDK, a cache that holds only the installed tools, and no way out but the stand-ins."""
    tools = cache.root() / "tools"
    tools.mkdir(parents=True, exist_ok=True)
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "tools").symlink_to(tools)
    monkeypatch.setenv("MEGAMUL_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("PDK_ROOT", raising=False)
    monkeypatch.setenv("CIEL_DATA_SOURCE", "no source was set up")
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")


@pytest.fixture(scope="module")
def ciel_python():
    return process._CIEL.prefix() / "bin" / "python"


@pytest.fixture
def releases(ciel_python, tmp_path, monkeypatch):
    """A web server that is laid out like ciel's. Yields the release's folder and the list of requests."""
    release = tmp_path / "site" / "sky130" / process.SKY130_VERSION
    release.mkdir(parents=True)
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            token = self.headers["Authorization"]
            requests.append(self.path.rpartition("/")[2] + (f" with {token}" if token else ""))

    with HTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path / "site")) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        assets = []
        for content, member in ARCHIVES.items():
            name = f"{content}.tar.zst"
            subprocess.run([ciel_python, "-c", PACK, release / name, member], check=True)
            url = f"{address}/sky130/{process.SKY130_VERSION}/{name}"
            assets.append({"content": content, "filename": name, "url": url})
        (release / "manifest.json").write_text(json.dumps({"assets": assets}))
        monkeypatch.setenv("CIEL_DATA_SOURCE", f"static-web:{address}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        # A user who is logged in to GitHub in every way that ciel knows.
        (tmp_path / "gh").write_text("#!/bin/sh\necho made-up-token-of-gh\n")
        (tmp_path / "gh").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setenv("GITHUB_TOKEN", "made-up-token")
        monkeypatch.setenv("GH_TOKEN", "made-up-token")
        monkeypatch.delenv("MEGAMUL_MIRROR_TOKEN", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield release, requests
        server.shutdown()


@pytest.fixture
def cell_repository(tmp_path, monkeypatch):
    """A repository whose pinned commit is not its newest."""
    repository = tmp_path / "mirror"
    cell = repository / "cells" / "openram_dff" / "dff.gds"
    cell.parent.mkdir(parents=True)

    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        return subprocess.check_output(["git", "-C", repository, *identity, *arguments], text=True).strip()

    git("init", "--quiet")
    for text in ("pinned", "newer"):
        cell.write_text(text)
        git("add", ".")
        git("commit", "--quiet", "--message", text)
    monkeypatch.setattr(process, "SRAM_CELLS_VERSION", git("rev-parse", "HEAD~"))
    monkeypatch.setattr(process, "SRAM_CELLS_REPOSITORY", repository.as_uri())
    return repository


def test_pdk_root_is_read_in_place(tmp_path, monkeypatch):
    root = tmp_path / "my pdk"
    (root / "sky130A" / "libs.ref" / "sky130_fd_sc_hd").mkdir(parents=True)
    (root / "sky130_fd_bd_sram" / "cells").mkdir(parents=True)
    monkeypatch.setenv("PDK_ROOT", str(root))
    assert process.sky130() == process.find_sky130() == root / "sky130A"
    assert process.sram_cells() == process.find_sram_cells() == root / "sky130_fd_bd_sram"


def test_a_wrong_pdk_root_is_an_error_and_not_a_download(tmp_path, monkeypatch):
    monkeypatch.setenv("PDK_ROOT", str(tmp_path))
    assert process.find_sky130() is None
    with pytest.raises(FileNotFoundError, match="set PDK_ROOT to the folder that holds sky130A"):
        process.sky130()


def test_sky130_is_fetched_once_with_only_our_cell_library_and_no_token(releases):
    _, requests = releases
    assert process.find_sky130() is None
    assert not requests
    folder = process.sky130()
    assert (folder.parent / ARCHIVES["common"]).read_text() == "stand-in"
    assert (folder.parent / ARCHIVES["sky130_fd_sc_hd"]).read_text() == "stand-in"
    assert process.sky130() == process.find_sky130() == folder
    assert requests == ["manifest.json", "common.tar.zst", "sky130_fd_sc_hd.tar.zst"]


def test_a_mirror_gets_the_token_that_was_given_for_it(releases, monkeypatch):
    monkeypatch.setenv("MEGAMUL_MIRROR_TOKEN", "for-the-mirror")
    process.sky130()
    assert {request.partition(" with ")[2] for request in releases[1]} == {"Bearer for-the-mirror"}


def test_a_broken_download_leaves_nothing_and_can_be_repeated(releases):
    release, _ = releases
    archive = release / "sky130_fd_sc_hd.tar.zst"
    whole = archive.read_bytes()
    archive.write_bytes(whole[:20])
    with pytest.raises(InstallError, match=r"^cannot fetch sky130A \(.+\): set PDK_ROOT to .*sky130A$"):
        process.sky130()
    assert process.find_sky130() is None
    archive.write_bytes(whole)
    assert process.sky130().is_dir()


def test_sram_cells_are_fetched_at_the_pinned_commit(cell_repository, tmp_path, monkeypatch):
    monkeypatch.setenv("PDK_ROOT", str(tmp_path))  # as with open_pdks, it lacks them
    assert process.find_sram_cells() is None
    folder = process.sram_cells()
    assert (folder / "cells" / "openram_dff" / "dff.gds").read_text() == "pinned"
    cell_repository.rename(tmp_path / "gone")
    assert process.sram_cells() == process.find_sram_cells() == folder


def test_an_unreachable_repository_says_what_to_set(cell_repository, tmp_path):
    cell_repository.rename(tmp_path / "gone")
    with pytest.raises(
        InstallError, match=r"^cannot fetch sky130_fd_bd_sram \(fatal: .+\): set PDK_ROOT .*$"
    ):
        process.sram_cells()
    assert process.find_sram_cells() is None
