"""The programs ``openroad`` and ``sta``, on top of OpenROAD's Python module.

Run as ``python openroad_main.py WHEEL_FOLDER openroad|sta [options] SCRIPT`` in the flow's environment.
"""

import argparse
import ctypes
import json
import os
import runpy
import sys
import types
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
LIBC = ctypes.CDLL(None)


def main() -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("program", choices=["openroad", "sta"])
    for flag in ("-exit", "-no_splash", "-no_init"):  # always so here
        parser.add_argument(flag, action="store_true")
    parser.add_argument("-version", action="version", version="OpenROAD wheel 0.0.1")
    parser.add_argument("-threads", default="1")
    parser.add_argument("-metrics")
    parser.add_argument("-python", nargs=argparse.REMAINDER)
    parser.add_argument("script", nargs="?")
    options = parser.parse_intermixed_args() if "-python" not in sys.argv else parser.parse_args()

    sys.path.insert(0, str(options.wheel))
    os.environ["TCL_LIBRARY"] = str(options.wheel / "library")
    line_buffered = 1  # so that a log shows how far a long step has come
    LIBC.setvbuf(ctypes.c_void_p.in_dll(LIBC, "stdout"), None, line_buffered, 0)
    if options.python:
        run_python(options.python, options.metrics)
    else:
        run_tcl(options)


def run_python(arguments: list[str], metrics_file: str | None) -> None:
    """Give a script the top-level modules that it would find inside the real program."""
    import openroad.odb
    import openroad.utl

    metrics: dict[str, Any] = {}
    for name in ("metric", "metric_integer", "metric_float"):
        setattr(openroad.utl, name, metrics.__setitem__)
    sys.modules.update(odb=openroad.odb, utl=openroad.utl, grt=types.ModuleType("grt"))
    sys.argv = arguments
    sys.path.insert(0, str(Path(arguments[0]).parent))
    try:
        runpy.run_path(arguments[0], run_name="__main__")
    except SystemExit as stop:
        if stop.code:
            raise
    if metrics_file:
        Path(metrics_file).write_text(json.dumps(metrics))
    sys.stdout.flush()
    LIBC.fflush(None)
    os._exit(0)  # OpenROAD's destructors crash when Python shuts down


def run_tcl(options: argparse.Namespace) -> None:
    import openroad

    technology = openroad.Tech(None, None, options.metrics) if options.metrics else openroad.Tech()
    design = openroad.Design(technology)
    design.evalTclString("encoding system utf-8")
    attach(design, options.wheel)
    # Passed as variables, so that no path is ever read as Tcl.
    settings = {"here": HERE, "program": options.program, "script": options.script}
    settings |= {"threads": options.threads, "metrics": options.metrics or ""}
    for name, value in settings.items():
        escaped = "".join(c if c.isalnum() else f"\\u{ord(c):04x}" for c in str(value))
        design.evalTclString(f'set ::launcher({name}) "{escaped}"')
    design.evalTclString("source $::launcher(here)/openroad_main.tcl")
    os._exit(1)  # that script ends the process itself, unless it is broken


def attach(design: Any, wheel: Path) -> None:
    """Tell the Tcl interpreter which design is its own. Floorplanning crashes without this."""
    library = ctypes.CDLL(str(wheel / "_openroadpy.so"))
    timer, interpreter_of = library._ZN3sta3Sta3staEv, library._ZN3sta3Sta9tclInterpEv
    timer.restype = interpreter_of.restype = ctypes.c_void_p
    interpreter = ctypes.c_void_p(interpreter_of(ctypes.c_void_p(timer())))
    library.Tcl_SetAssocData(interpreter, b"design", None, ctypes.c_void_p(int(design.this)))


if __name__ == "__main__":
    main()
