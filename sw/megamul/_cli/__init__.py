"""The ``megamul`` command. Each module here without a leading underscore defines one click ``command``.

``megamul --help`` imports them all, so a command imports what is slow (Amaranth, Numba) inside its function.
"""

import importlib
import os
import pkgutil
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

import click


class Commands(click.Group):
    """Finds ``lucas-lehmer`` in ``lucas_lehmer.py``, and imports it only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name.replace("_", "-") for name in modules if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        names = self.list_commands(ctx)
        if cmd_name not in names:
            raise click.NoSuchCommand(cmd_name, possibilities=names, ctx=ctx)
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="megamul", message="%(package)s %(version)s")
def megamul() -> None:
    """Generate, simulate and harden a million-bit NTT multiplier and FHE coprocessor."""


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status. A failure is one line on stderr."""
    try:
        with megamul.make_context("megamul", list(arguments)) as context:
            megamul.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        return _fail(error.format_message(), error.exit_code)
    except (KeyboardInterrupt, click.Abort):
        return _fail("interrupted", 128 + signal.SIGINT)
    except BrokenPipeError:  # the reader has all that it wants
        return 128 + signal.SIGPIPE
    except Exception as error:
        if os.environ.get("MEGAMUL_TRACEBACK"):
            raise
        return _fail(_cause(error), 1)
    return 0


def main() -> NoReturn:
    # Unwind on `kill` and on a closed terminal too, so that simulators end and unfinished files go.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda received, frame: sys.exit(128 + received))
    status = run(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError:  # already reported; keep the interpreter from trying again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, ValueError | RuntimeError | OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    return f"internal error: {error!r}; set MEGAMUL_TRACEBACK=1 to see where"


def _fail(message: str, status: int) -> int:
    click.echo(f"megamul: {' '.join(line.strip() for line in message.splitlines())}", err=True)
    return status
