"""``megamul doctor``: what this machine has, found without installing anything."""

import os
import platform
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import click

from megamul._cli import _console, _options

_LATER = "fetched on first use"


@click.command()
@_options.json
def command(as_json: bool) -> None:
    """Show where Python, the cache, the tools and the PDK are.

    Installs nothing. Fails if the cache folder cannot be written, or the PDK lacks a file that is needed.
    """
    from megamul_pdk import cache, library, process, system, tools

    root = cache.root()
    nearest = next(folder for folder in (root, *root.parents) if folder.exists())
    pdk_root = os.environ.get("PDK_ROOT")
    sky130, sram_cells = process.find_sky130(), process.find_sram_cells()

    def data(path: Path | None, pinned: str) -> tuple[str | None, Path | None]:
        """We know the version only of what we fetch."""
        return (pinned if path is None or path.is_relative_to(root) else None), path

    programs = {tool.name: (tool.version, tool.find()) for tool in tools.ALL}
    process_data = {
        "sky130A": (None, sky130) if pdk_root else data(sky130, process.SKY130_VERSION),
        "sky130_fd_bd_sram": data(sram_cells, process.SRAM_CELLS_VERSION),
    }
    problems = []
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        problems.append(f"cannot write the cache folder {root}: set MEGAMUL_CACHE to another")
    if pdk_root and not sky130:
        problems.append(f"PDK_ROOT is {pdk_root}, which holds no sky130A: correct it or unset it")
    missing = {sky130: library.missing_files(sky130)} if sky130 else {}
    missing |= {sram_cells: process.missing_sram_files(sram_cells)} if sram_cells else {}
    problems += [process.lacking(folder, files) for folder, files in missing.items() if files]
    limits = [system.layout_problem(), system.cache_problem()]  # these stop only some of the tools
    limits += [tools.magic_problem() if sky130 and not missing[sky130] else None]
    warnings = [limit for limit in limits if limit]
    free_gb = shutil.disk_usage(nearest).free / 1e9

    if as_json:
        _console.print_json(
            {
                "megamul": version("megamul"),
                "python": {"version": platform.python_version(), "path": sys.executable},
                "cache": {"path": root, "free_gb": round(free_gb, 1)},
                "tools": {name: {"version": v, "path": path} for name, (v, path) in programs.items()},
                "pdk": {name: {"version": v, "path": path} for name, (v, path) in process_data.items()},
                "missing_files": [folder / file for folder, files in missing.items() for file in files],
                "problems": problems,
                "warnings": warnings,
            }
        )
    else:
        rows = [
            ("megamul", version("megamul"), str(Path(__file__).parents[1])),
            ("python", platform.python_version(), sys.executable),
            ("cache", "", f"{root} ({free_gb:.0f} GB free)"),
            *((name, v, str(path or _LATER)) for name, (v, path) in programs.items()),
            *(
                (name, v[:8] if v else "from PDK_ROOT", str(path or (_LATER if v else "missing")))
                for name, (v, path) in process_data.items()
            ),
        ]
        _console.print_table(("", "version", "place"), rows, align="<")
        for warning in warnings:
            _console.note(f"Warning: {warning}")
    if problems:
        raise RuntimeError("; ".join(problems))
