"""The user's cache folder. Each entry is a folder named by a hash of what made it."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock

_COMPLETE = ".complete"


def root() -> Path:
    """``MEGAMUL_CACHE`` when it is set, else the platform's cache folder."""
    chosen = os.environ.get("MEGAMUL_CACHE")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_cache_path("megamul")


def digest(*inputs: object) -> str:
    """A short hash of JSON values and bytes. A ``Path`` stands for that file's contents, not its name."""

    def contents(value: object) -> str:
        if isinstance(value, Path):
            value = value.read_bytes()
        if isinstance(value, bytes):
            return hashlib.sha256(value).hexdigest()
        raise TypeError(f"cannot hash a {type(value).__name__}")

    return hashlib.sha256(json.dumps(inputs, default=contents, sort_keys=True).encode()).hexdigest()[:16]


def find(kind: str, key: str) -> Path | None:
    """The folder of a finished entry, or None. Never builds and never waits."""
    folder = root() / kind / key
    return folder if (folder / _COMPLETE).exists() else None


def entry(kind: str, key: str, build: Callable[[Path], object]) -> Path:
    """The folder of an entry, which ``build`` fills the first time that it is asked for.

    A second process that wants the same entry waits for the first. If ``build`` raises, nothing is left.

    Tools write their own location into what they make, so the entry is built where it will stay. It comes
    into being in one step, when its marker is written; a folder without one is debris from a killed run.
    """
    if folder := find(kind, key):
        return folder
    folder = root() / kind / key
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{key}.lock")):
        if not find(kind, key):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            try:
                build(folder)
            except BaseException:
                shutil.rmtree(folder, ignore_errors=True)
                raise
            (folder / _COMPLETE).touch()
    return folder
