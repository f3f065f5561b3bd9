"""Ends the runner and its tools with their caller, who holds the run folder's lock."""

import os
import threading
from contextlib import suppress

import psutil  # type: ignore[import-untyped]


def hold() -> None:
    """The caller never writes to our stdin, so a read returns only when it has closed that, or has died."""
    threading.Thread(target=_end_with_stdin, daemon=True).start()


def _end_with_stdin() -> None:
    os.read(0, 1)
    for tool in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            tool.kill()
    os._exit(1)
