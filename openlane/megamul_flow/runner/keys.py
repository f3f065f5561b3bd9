"""The files whose contents decide a step's result, so that an edit to any of them runs the step again."""

import ast
import hashlib
import inspect
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

_SOURCED = re.compile(r"\bsource \[file dirname \[info script\]\]/([\w./]+)")


def code_of(kind: Any) -> list[Path]:
    """The modules of a step's class, and of those of its bases that are ours."""
    ours = (base for base in kind.__mro__ if base.__module__.startswith(f"{__package__}."))
    return [Path(inspect.getfile(base)) for base in ours]


def with_helpers(files: Iterable[Path]) -> list[Path]:
    """Those files, and all that they import or source, directly or not."""
    found: set[Path] = set()
    waiting = list(files)
    while waiting:
        if (file := waiting.pop().resolve()) not in found:
            found.add(file)
            waiting += _helpers(file)
    return sorted(found)


def contents(files: Iterable[Path]) -> list[str]:
    """A hash of each file and helper. Python's comments and line breaks do not count."""
    return [
        digest(ast.dump(ast.parse(file.read_bytes())))
        if file.suffix == ".py"
        else hashlib.sha256(file.read_bytes()).hexdigest()
        for file in with_helpers(files)
    ]


def digest(*inputs: object) -> str:
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


def _helpers(file: Path) -> Iterator[Path]:
    if file.suffix == ".tcl":
        yield from (file.parent / name for name in _SOURCED.findall(file.read_text(encoding="utf-8")))
    elif file.suffix == ".py":
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level:
                module = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
                modules = [module / "__init__", module, *(module / name.name for name in node.names)]
                yield from filter(Path.is_file, (each.with_suffix(".py") for each in modules))
