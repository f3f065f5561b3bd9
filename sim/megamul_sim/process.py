"""A simulator in a process of its own, so that its crash or hang is an error and not ours."""

import os
import signal
import socket
import subprocess
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from .backend import SimulatorError

TIMEOUT = 300.0
"""Seconds to wait for an answer. A request is a fraction of a second's work on an idle machine."""


class SimulatorProcess:
    """Takes requests on its standard input, answers on its standard output, and ends when its input does."""

    def __init__(self, arguments: Sequence[str | Path], timeout: float, cwd: str | None = None) -> None:
        self._timeout = timeout
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the process)
        self._socket, theirs = socket.socketpair()
        self._socket.settimeout(timeout)
        self._answers = self._socket.makefile("rb")
        with theirs:
            # In a session of its own, Ctrl-C reaches only us.
            self._child = subprocess.Popen(
                arguments,
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=self._log,
                cwd=cwd,
                start_new_session=True,
            )
        self._release = weakref.finalize(self, _release, self._child, self._answers, self._socket, self._log)
        _PROCESSES.add(self)

    @property
    def pid(self) -> int:
        return self._child.pid

    def send(self, request: bytes) -> None:
        with self._watched():
            self._socket.sendall(request)

    def receive(self, size: int) -> bytes:
        with self._watched():
            answer = self._answers.read(size)
            if len(answer) < size:
                raise EOFError
        return answer

    def receive_line(self) -> bytes:
        with self._watched():
            answer = self._answers.readline()
            if not answer.endswith(b"\n"):
                raise EOFError
        return answer

    def close(self) -> None:
        """Let the simulator finish its files, and end it."""
        if self._release.alive:
            with suppress(OSError, subprocess.TimeoutExpired):
                self._socket.shutdown(socket.SHUT_WR)
                while self._socket.recv(1 << 16):  # an answer that nobody reads could block it
                    pass
                self._child.wait(self._timeout)
            self._release()

    @contextmanager
    def _watched(self) -> Iterator[None]:
        if not self._release.alive:
            raise SimulatorError("the simulator has been closed")
        try:
            yield
        except TimeoutError:
            self._release()
            raise SimulatorError(f"the simulator hung: no answer in {self._timeout:g} s") from None
        except (EOFError, ConnectionError):
            cause = self._cause()
            self._release()
            raise SimulatorError(f"the simulator stopped: {cause}") from None

    def _cause(self) -> str:
        status = self._child.wait()
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        if failed := [line for line in lines if line.startswith("assertion failed")]:
            return failed[0]
        if status < 0:
            return str(signal.strsignal(-status)).lower()
        return lines[-1] if lines else f"exit status {status}"


def _release(child: subprocess.Popen[bytes], *files: socket.socket | IO[bytes]) -> None:
    child.kill()
    child.wait()
    for file in files:
        file.close()


_PROCESSES: weakref.WeakSet[SimulatorProcess] = weakref.WeakSet()


def _disown_in_child() -> None:
    """A forked child must neither talk to its parent's simulators, nor end them, nor keep them alive."""
    for process in _PROCESSES:
        if process._release.detach():
            os.close(process._socket.detach())
            process._child.returncode = 0  # or Popen would warn that it still runs
            process._log.close()


os.register_at_fork(after_in_child=_disown_in_child)
