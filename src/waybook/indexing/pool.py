"""Parsing many files in worker processes.

They are plain subprocesses. `multiprocessing` would import the caller's main module again on macOS and
Windows, and `ProcessPoolExecutor` gives up every job when one worker dies.
"""

from __future__ import annotations

import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from pathlib import Path
from queue import SimpleQueue
from typing import Final, NamedTuple

from msgspec import msgpack

from waybook.indexing import worker
from waybook.store.writer import Parsed

MAX_PARSE_SECONDS: Final = 120
_MAX_DEFAULT_WORKERS: Final = 8  # linking is serial, so more buy little
_IN_PROCESS_BYTES: Final = 150_000  # less than this is parsed before a worker would have started
_QUEUED_JOBS: Final = 64  # for each worker, so that one large file does not idle the others


class Job(NamedTuple):
    digest: bytes
    suffix: str
    data: bytes


def own_program(module: str) -> tuple[list[str], dict[str, str]]:
    """A command and an environment that run a module of this waybook, never one of the current folder."""
    home = str(Path(__file__).parents[2])
    known = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    paths = [path for path in known if os.path.isabs(path)] + [home] * ("site-packages" not in home)
    return [sys.executable, "-P", "-m", module], {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def parse(self, job: Job) -> Parsed:
        if self._process is None:
            command, environment = own_program(worker.__name__)
            self._process = subprocess.Popen(
                command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
        process = self._process
        assert process.stdin is not None and process.stdout is not None
        watchdog = threading.Timer(MAX_PARSE_SECONDS, process.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            worker.send(process.stdin, (job.suffix, job.data))
            return msgpack.decode(worker.receive(process.stdout), type=Parsed)
        except (EOFError, OSError):
            self.close()
            return Parsed("", f"skipped: its parser crashed, or ran for over {MAX_PARSE_SECONDS} s")
        finally:
            watchdog.cancel()

    def kill(self) -> None:
        if process := self._process:
            process.kill()

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(OSError), process:
                process.kill()


def parse_all(jobs: Iterable[Job], workers: int | None) -> Iterator[tuple[bytes, Parsed]]:
    """Each job's digest and facts. Jobs are taken as they are needed, so few files are in memory."""
    jobs, first, size = iter(jobs), [], 0
    for job in jobs:
        first.append(job)
        size += len(job.data)
        if size > _IN_PROCESS_BYTES:
            yield from _in_workers(
                chain(first, jobs), workers or min(os.cpu_count() or 1, _MAX_DEFAULT_WORKERS)
            )
            return
    for job in first:
        yield job.digest, worker.parse(job.suffix, job.data)


def _in_workers(jobs: Iterator[Job], count: int) -> Iterator[tuple[bytes, Parsed]]:
    workers = [_Worker() for _ in range(count)]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for each in workers:
        idle.put(each)

    def run(job: Job) -> tuple[bytes, Parsed]:
        chosen = idle.get()
        try:
            return job.digest, chosen.parse(job)
        finally:
            idle.put(chosen)

    threads = ThreadPoolExecutor(count)
    pending: deque[Future[tuple[bytes, Parsed]]] = deque()
    try:
        for job in jobs:
            pending.append(threads.submit(run, job))
            while pending and (pending[0].done() or len(pending) > _QUEUED_JOBS * count):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for each in workers:
            each.kill()
        threads.shutdown()
        for each in workers:
            each.close()
