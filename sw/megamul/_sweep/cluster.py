"""Runs points on Dask. One that fails, or that kills its workers, does not stop the others."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any

import dask
import distributed as _distributed

from megamul._report.evidence import code_digest
from megamul._sweep.point import Measurement, Point

distributed: Any = _distributed  # it claims to be typed, but its entry points are not

_LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS = 10
_POLL_SECONDS = 1


def run_points(
    points: Sequence[Point], *, scheduler: str | None, workers: int | None, note: Callable[[str], None]
) -> Iterator[tuple[Point, Measurement | str]]:
    """Each point as it ends, with its measurement or the cause of its failure.

    Dask blames a worker's death on all that it had been given. So no more points are out than there are
    threads, and a point that keeps killing workers takes no other with it.
    """
    waiting = list(reversed(points))
    running: dict[Any, Point] = {}
    with _connect(scheduler, min(len(points), workers or os.cpu_count() or 1)) as client:
        had_workers = True
        while waiting or running:
            threads = sum(client.nthreads().values())
            if had_workers and not threads and scheduler:
                note(f"Waiting for a worker to join {scheduler}")
            had_workers = bool(threads)
            while waiting and len(running) < max(1, threads):
                point = waiting.pop()
                running[client.submit(_measure, point, code_digest(), pure=False)] = point
            try:
                distributed.wait(list(running), timeout=_POLL_SECONDS, return_when="FIRST_COMPLETED")
            except TimeoutError:
                continue
            for future in [future for future in running if future.done()]:
                try:
                    outcome = future.result(timeout=_POLL_SECONDS)
                except TimeoutError:  # its worker has died since, and another is measuring it again
                    continue
                except distributed.KilledWorker:
                    outcome = "it killed each worker that ran it; is there enough memory?"
                yield running.pop(future), outcome


def _measure(point: Point, digest: str) -> Measurement | str:
    """On a worker. A failure comes back as text, since not every exception can be pickled."""
    if code_digest() != digest:
        return "the worker has another version of megamul"
    try:
        return point.measure()
    except (ValueError, RuntimeError, OSError) as error:
        return str(error)
    except Exception as error:
        return repr(error)


@contextmanager
def _connect(scheduler: str | None, workers: int) -> Iterator[Any]:
    with ExitStack() as stack:
        stack.enter_context(dask.config.set({"distributed.worker.profile.enabled": False}))
        stack.enter_context(_quiet())
        address = scheduler or stack.enter_context(
            distributed.LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                memory_limit=0,
                silence_logs=logging.CRITICAL,
                # Whoever reaches a scheduler can run code on its workers.
                host=_LOOPBACK,
                dashboard_address=f"{_LOOPBACK}:0",
                worker_dashboard_address=f"{_LOOPBACK}:0",
                scheduler_kwargs={"dashboard": False},
            )
        )
        try:
            client = distributed.Client(address, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise RuntimeError(
                f"cannot reach a Dask scheduler at {scheduler or _LOOPBACK}: {error}"
            ) from error
        try:
            yield stack.enter_context(client)
        except CancelledError as error:
            raise RuntimeError("lost the Dask scheduler; the finished points are kept") from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Failures are reported by point, and Dask's own account of them would bury that."""
    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)
