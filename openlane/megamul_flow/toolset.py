"""Which programs a run uses: the pinned ones, or those of the user's own that they choose."""

import os
import shutil
import subprocess
from collections.abc import Collection
from pathlib import Path

from megamul_pdk import tools
from megamul_pdk.openroad import LAYOUT

_PROGRAMS = {"netgen": ["netgen-lvs", "netgen"]}  # on Debian, plain netgen is a mesh generator
_VERSION_OPTIONS = {"netgen": ["-batch", "quit"]}


class Toolset:
    def __init__(self, native: Collection[str] = ()) -> None:
        self._native: dict[str, Path] = {}
        for name in native:
            found = next(filter(None, map(shutil.which, _PROGRAMS.get(name, [name]))), None)
            if not found:
                raise FileNotFoundError(f"there is no {name} on PATH; leave out --native {name}")
            self._native[name] = Path(found).absolute()
        pinned = (tools.YOSYS, tools.LIBRELANE, tools.OPENROAD, tools.STA, tools.MAGIC)
        self.versions = {tool.name: tool.version for tool in pinned}
        self.versions["klayout"] = next(p.partition("==")[2] for p in LAYOUT.pip if p.startswith("klayout"))
        self.versions |= {name: f"native {_version(name, path)}" for name, path in self._native.items()}

    def variables(self, links: Path) -> dict[str, str]:
        """LibreLane's environment, whose ``PATH`` starts at a folder of links to the chosen programs."""
        shutil.rmtree(links, ignore_errors=True)
        links.mkdir()
        for tool in (tools.OPENROAD, tools.STA):
            if tool.name not in self._native:
                (links / tool.name).symlink_to(tool.path())
        for name, path in self._native.items():
            (links / name).symlink_to(path)
        variables = LAYOUT.variables()
        return variables | {"PATH": f"{links}{os.pathsep}{variables['PATH']}"}


def _version(name: str, program: Path) -> str:
    options = _VERSION_OPTIONS.get(name, ["-version"])
    done = subprocess.run(
        [program, *options], stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    if done.returncode or not done.stdout.strip():
        raise RuntimeError(f"{program} does not run: {done.stderr.strip() or 'it printed no version'}")
    return done.stdout.strip().splitlines()[0]
