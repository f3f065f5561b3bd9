"""OpenROAD and OpenSTA as programs, made from upstream's Python wheel, and the rest of the layout tools."""

import shlex
import shutil
from pathlib import Path

from . import cache, system
from .environment import Environment, InstallError, Wheel


class LayoutEnvironment(Environment):
    def _install(self, prefix: Path) -> None:
        if problem := system.layout_problem():  # or pip would try to compile KLayout
            raise InstallError(problem)
        super()._install(prefix)


# LibreLane needs tkinter, which many Pythons lack, and an older Click than ours.
LAYOUT = LayoutEnvironment(
    "librelane",
    conda=("python=3.12", "tk=8.6", "pip", "magic==8.3.486"),
    pip=("librelane==3.0.17", "klayout==0.30.14"),
)
_WHEEL = Wheel("openroad", "0.0.1", ("--platform", "manylinux_2_38_x86_64"))
_WHEEL_NEEDS_GLIBC = (2, 38)
_GLIBC = Environment("glibc", ("sysroot_linux-64==2.39",))
_ALLOCATOR = Environment("tcmalloc", ("gperftools==2.18.1",))  # glibc's can take half of OpenROAD's time
_LAUNCHER = Path(__file__).with_name("launcher")
LAUNCHER_SOURCES = sorted(_LAUNCHER.glob("openroad_main.*"))


class Programs(Environment):
    """A prefix whose ``bin`` holds ``openroad`` and ``sta``."""

    @property
    def key(self) -> str:
        used = [each.key for each in (LAYOUT, _ALLOCATOR, _GLIBC)]  # each depends on the system's glibc
        # The programs are scripts with the cache folder's path in them.
        sources = [*LAUNCHER_SOURCES, Path(__file__)]
        return f"{self.name}-{cache.digest(used, _WHEEL.version, sources, str(cache.root()))}"

    def _install(self, prefix: Path) -> None:
        shutil.copytree(_LAUNCHER, prefix / "launcher")
        start = ["env", *_python(), "-I", prefix / "launcher" / "openroad_main.py", _WHEEL.folder()]
        (prefix / "bin").mkdir()
        for name in ("openroad", "sta"):
            program = prefix / "bin" / name
            program.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, start))} {name} "$@"\n')
            program.chmod(0o755)


PROGRAMS = Programs("openroad", conda=())


def _python() -> list[str | Path]:
    """The variables and command that start Python with the allocator, on a glibc new enough for the wheel."""
    prefix, allocator = LAYOUT.prefix(), _ALLOCATOR.prefix() / "lib"
    python = prefix / "bin" / "python3.12"
    preload = "LD_PRELOAD=libtcmalloc_minimal.so"  # by name, since the loader splits this list at spaces
    if (system.glibc() or ()) >= _WHEEL_NEEDS_GLIBC:
        return [preload, f"LD_LIBRARY_PATH={prefix}/lib:{allocator}", python]
    root = _GLIBC.prefix() / "x86_64-conda-linux-gnu" / "sysroot"
    libraries = f"{root}/lib64:{root}/usr/lib64:{prefix}/lib:{allocator}"
    return [preload, root / "lib64" / "ld-linux-x86-64.so.2", "--library-path", libraries, python]
