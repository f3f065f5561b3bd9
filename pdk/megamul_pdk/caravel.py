"""Caravel's fixed data: read from ``CARAVEL_ROOT`` when that is set, else fetched once at pinned commits."""

import gzip
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from . import cache
from .environment import InstallError

GOLDEN_LAYOUT = "gds/user_project_wrapper_empty.gds"
_TEMPLATE = "def/user_project_wrapper.def"

# For each file: its repository, the commit, and its path there.
_SOURCES = {
    GOLDEN_LAYOUT: ("https://github.com/chipfoundry/caravel.git", "2531d883", f"{GOLDEN_LAYOUT}.gz"),
    _TEMPLATE: (
        "https://github.com/chipfoundry/caravel_user_project.git",
        "6ed6d810",
        "openlane/user_project_wrapper/fixed_dont_change/user_project_wrapper.def",
    ),
}


def root() -> Path:
    """A folder with the empty wrapper's layout and the template of its pins."""
    chosen = os.environ.get("CARAVEL_ROOT")
    if not chosen:
        return cache.entry("process", f"caravel-{cache.digest(_SOURCES)}", _fetch)
    folder = Path(chosen).expanduser().resolve()
    if missing := [name for name in _SOURCES if not (folder / name).is_file()]:
        raise FileNotFoundError(
            f"{folder} has no {' or '.join(missing)}: complete it, or unset CARAVEL_ROOT to download them"
        )
    return folder


def template() -> Path:
    return root() / _TEMPLATE


def _fetch(folder: Path) -> None:
    """Of the history only the commits are fetched. git takes a mirror from ``url.<mirror>.insteadOf``."""
    print(f"Fetching Caravel's outline into {folder} (first use only)", file=sys.stderr)
    for name, (repository, commit, path) in _SOURCES.items():
        with tempfile.TemporaryDirectory(dir=folder) as clone:
            _git("clone", "--quiet", "--bare", "--filter=tree:0", repository, clone)
            contents = _git("-C", clone, "cat-file", "blob", f"{commit}:{path}")
        (folder / name).parent.mkdir()
        (folder / name).write_bytes(gzip.decompress(contents) if path.endswith(".gz") else contents)


def _git(*arguments: str) -> bytes:
    foreign = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")  # inside a hook, they name the user's repository
    variables = {k: v for k, v in os.environ.items() if k not in foreign} | {"GIT_TERMINAL_PROMPT": "0"}
    try:
        done = subprocess.run(["git", *arguments], env=variables, capture_output=True, check=False)
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        if not done.returncode:
            return done.stdout
    except FileNotFoundError:
        cause = "there is no git"
    raise InstallError(
        f"cannot fetch Caravel's outline ({cause}): set CARAVEL_ROOT to a folder that holds it"
    )
