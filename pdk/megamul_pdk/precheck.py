"""Runs the design-rule decks of ChipFoundry's ``cf-precheck`` package, as they are shipped."""

import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from . import cache
from .library import PRECHECK
from .tools import ToolError

GEOMETRY = ("feol", "beol", "offgrid")
"""The front-end, back-end and off-grid decks. They are parts of one file, and run together."""
DENSITY = ("density",)

_FILES = {GEOMETRY: "sky130A_mr.drc", DENSITY: "met_min_ca_density.lydrc"}
_LAST_WORDS = {GEOMETRY: "\nrelease ", DENSITY: "m5_ca_density is "}  # one that stops early still reports


class Finding(NamedTuple):
    """``box`` is in µm within ``cell``. A finding in a repeated cell is listed once."""

    rule: str
    cell: str
    box: tuple[float, float, float, float]

    @property
    def is_on_met5(self) -> bool:
        return bool(re.match(r"(MR_)?(met5|m5)", self.rule))

    def __str__(self) -> str:
        return f"{self.rule}\t{self.cell}\t{' '.join(f'{edge:.3f}' for edge in self.box)}"


def klayout() -> Path:
    """The KLayout program. The decks are Ruby, which its Python module cannot run."""
    if program := shutil.which("klayout"):
        return Path(program)
    raise FileNotFoundError("the foundry's decks need the program klayout on PATH: try apt install klayout")


def version() -> str:
    """Of the decks and of the program that runs them."""
    program = subprocess.run([klayout(), "-b", "-v"], capture_output=True, text=True, check=True)
    return f"{PRECHECK.version} on {program.stdout.strip()}"


def findings(gds: Path, top: str, decks: Collection[str] = GEOMETRY, *, threads: int = 1) -> list[Finding]:
    """What ``GEOMETRY`` or ``DENSITY`` finds. The same file is checked only once."""
    decks = tuple(decks)

    def run(folder: Path) -> None:
        settings = {"input": gds.absolute(), "top_cell": top, "report": folder / "report.xml", "thr": threads}
        settings |= dict.fromkeys(decks, "true")
        deck = PRECHECK.folder() / "cf_precheck" / "drc_scripts" / _FILES[decks]
        options = (word for name, value in settings.items() for word in ("-rd", f"{name}={value}"))
        done = subprocess.run(
            [klayout(), "-b", "-r", deck, *options],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        if done.returncode or _LAST_WORDS[decks] not in done.stdout:
            raise ToolError(deck.name, done.returncode, done.stdout)
        if re.search(r"density is (-?Infinity|NaN)", done.stdout):  # with which the deck passes anything
            raise ToolError(deck.name, 0, f"{top} has no outline on layer 235/4")
        (folder / "klayout.log").write_text(done.stdout)

    return list(_read(cache.entry("precheck", cache.digest(gds, top, decks, version()), run) / "report.xml"))


def by_rule(found: Iterable[Finding]) -> dict[str, int]:
    return dict(sorted(Counter(finding.rule for finding in found).items()))


def _read(report: Path) -> Iterable[Finding]:
    for item in ElementTree.parse(report).iterfind("items/item"):
        points = re.findall(r"([-\d.e]+),([-\d.e]+)", item.findtext("values/value", ""))
        xs, ys = zip(*((float(x), float(y)) for x, y in points), strict=True)
        rule, cell = item.findtext("category", "").strip("'"), item.findtext("cell", "")
        yield Finding(rule, cell, (min(xs), min(ys), max(xs), max(ys)))
