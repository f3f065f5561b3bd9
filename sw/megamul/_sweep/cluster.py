"""Runs jobs on Dask: a sweep's points, or blocks to harden. One that fails does not stop the others."""

import logging
import os
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar

import dask
import distributed as _distributed
import psutil  # type: ignore[import-untyped]

from megamul._report.basis.provenance import code_digest

distributed: Any = _distributed  # it claims to be typed, but its entry points are not

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
Note = Callable[[str], None]

_LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS = 10
_POLL_SECONDS = 1


def run_jobs(
    work: Callable[[Job, Note], Outcome],
    jobs: Sequence[Job],
    *,
    scheduler: str | None,
    workers: int | None,
    note: Note,
) -> Iterator[tuple[Job, Outcome | str]]:
    """Each job as it ends, with what ``work`` made of it or the cause of its failure.

    What ``work`` notes on a worker comes back to ``note``.

    Dask blames a worker's death on all that it had been given. So no more jobs are out than there are
    threads, and a job that keeps killing workers takes no other with it.
    """
    waiting = list(reversed(jobs))
    running: dict[Any, Job] = {}
    topic = f"megamul-{uuid.uuid4()}"
    with _connect(scheduler, local_workers(len(jobs), workers)) as client:
        client.subscribe_topic(topic, lambda event: note(event[1]))
        had_workers = True
        while waiting or running:
            threads = sum(client.nthreads().values())
            if had_workers and not threads and scheduler:
                note(f"Waiting for a worker to join {scheduler}")
            had_workers = bool(threads)
            while waiting and len(running) < max(1, threads):
                job = waiting.pop()
                running[client.submit(_attempt, work, job, code_digest(), topic, pure=False)] = job
            try:
                distributed.wait(list(running), timeout=_POLL_SECONDS, return_when="FIRST_COMPLETED")
            except TimeoutError:
                continue
            for future in [future for future in running if future.done()]:
                try:
                    outcome = future.result(timeout=_POLL_SECONDS)
                except TimeoutError:  # its worker has died since, and another is running it again
                    continue
                except distributed.KilledWorker:
                    outcome = "it killed each worker that ran it; is there enough memory?"
                yield running.pop(future), outcome


def local_workers(jobs: int, workers: int | None) -> int:
    """As many as were asked for, or one a core, but none that would be idle."""
    return min(jobs, workers or os.cpu_count() or 1)


def _attempt(work: Callable[[Job, Note], Outcome], job: Job, digest: str, topic: str) -> Outcome | str:
    """On a worker. A failure comes back as text, since not every exception can be pickled."""
    if code_digest() != digest:
        return "the worker has another version of megamul"
    try:
        return work(job, lambda line: distributed.get_worker().log_event(topic, line))
    except (ValueError, RuntimeError, OSError) as error:
        return str(error)
    except Exception as error:
        return repr(error)


def _end_tools() -> None:
    """On a worker that is about to close. A tool that outlived it would write in an unlocked folder."""
    for tool in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            tool.terminate()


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
        stack.enter_context(client)
        if not scheduler:
            stack.callback(client.run, _end_tools, on_error="ignore")
        try:
            yield client
        except CancelledError as error:
            raise RuntimeError("lost the Dask scheduler; what has finished is kept") from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Failures are reported by job, and Dask's own account of them would bury that."""
    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)
