"""The operating system and its folders, as far as installed and compiled programs depend on them."""

import platform
import re
import tempfile

from . import cache

LEAST_GLIBC = (2, 28)
"""The oldest for which all the pinned wheels are built: RHEL 8, Debian 10 and Ubuntu 18.10 have it."""


def glibc() -> tuple[int, ...] | None:
    """Its version, or None on a system with another C library."""
    name, version = platform.libc_ver()
    return tuple(map(int, version.split(".")[:2])) if name == "glibc" else None


def identity() -> str:
    """Part of the key of every cached program, since unlike machines may share one cache folder."""
    return f"{platform.system()} {platform.machine()} {glibc()}"


def layout_problem() -> str | None:
    """Why the layout tools cannot run here, if they cannot."""
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        return f"the layout tools need Linux on x86-64, not {platform.system()} on {platform.machine()}"
    found = glibc()
    if found is None or found < LEAST_GLIBC:
        has = f"glibc {_dotted(found)}" if found else "another C library"
        return f"the layout tools need glibc {_dotted(LEAST_GLIBC)} or later, and this system has {has}"
    return None


def cache_problem() -> str | None:
    """Why the C++ compiler and LibreLane cannot run from the cache folder. Both split paths into words."""
    if found := re.search(r"[\s:]", str((cache.root() / "tools").resolve())):  # it may be a link
        return (
            f"the C++ compiler and LibreLane cannot run from {str(cache.root())!r}, which has "
            f"{_named(found[0])} in it: set MEGAMUL_CACHE to another folder"
        )
    return None


def path_hint() -> str:
    """An ending for a tool's error, if a folder that it was given has a character that tools trip over."""
    for variable, folder in (("MEGAMUL_CACHE", cache.root()), ("TMPDIR", tempfile.gettempdir())):
        if found := re.search(r"[^\w/.+@=~-]", str(folder)):
            return f"; {str(folder)!r} has {_named(found[0])} in it, so try another {variable}"
    return ""


def _named(character: str) -> str:
    return "a space" if character == " " else repr(character)


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
