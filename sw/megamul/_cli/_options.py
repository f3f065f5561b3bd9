"""The options that commands share."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from megamul._chip import configuration as _configuration
from megamul_rtl.config import DEFAULT_PRESET, PRESETS

Function = TypeVar("Function", bound=Callable[..., Any])

BACKENDS = ("model", "rtl", "gates")


class _File(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if str(value).endswith(os.sep):  # a Path would drop it, and name a file
            self.fail(f"{value} names a folder, and a file is needed", param, ctx)
        return super().convert(value, param, ctx)


FILE = _File(dir_okay=False, readable=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def selection(function: Callable[..., None], shown_default: str = "the workload's") -> Callable[..., None]:
    """``--preset``, ``--lanes`` and ``--config``, for a command whose workload has a default preset.

    The command receives ``select``: a function from that default's name to the ``Config``.
    """

    @click.option("--preset", metavar="NAME", help=f"{', '.join(PRESETS)}.  [default: {shown_default}]")
    @click.option("--lanes", type=int, metavar="M", help="Override the number of lanes.")
    @click.option("--config", "config_file", type=FILE, metavar="FILE.toml", help="Override any field.")
    @functools.wraps(function)
    def with_selection(preset: str | None, lanes: int | None, config_file: Path | None, **rest: Any) -> None:
        overrides = {} if lanes is None else {"lanes": lanes}
        function(select=lambda default: _configuration.layer(default, preset, config_file, overrides), **rest)

    return with_selection


def config(function: Callable[..., None]) -> Callable[..., None]:
    """``--preset``, ``--lanes`` and ``--config``. The command receives the validated ``config``."""

    @functools.wraps(function)
    def with_config(select: _configuration.Select, **rest: Any) -> None:
        function(config=select(DEFAULT_PRESET), **rest)

    return selection(with_config, DEFAULT_PRESET)


def backend(default: str) -> Callable[[Function], Function]:
    """``--backend``. The command receives its name as ``backend``, and must name it in its output."""
    return click.option(
        "--backend",
        type=click.Choice(BACKENDS),
        default=default,
        show_default=True,
        help="What simulates the chip.",
    )


def json(function: Function) -> Function:
    """``--json``. The command receives ``as_json``."""
    return click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")(function)
