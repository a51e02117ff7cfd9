"""Worker processes that take jobs one at a time.

They are plain subprocesses. `multiprocessing` would import the caller's main module again on macOS and
Windows, and `ProcessPoolExecutor` gives up every job when one worker dies.
"""

from __future__ import annotations

import subprocess
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Final, Self, TypeVar

from waybook.indexing import worker
from waybook.indexing.programs import own_program

T = TypeVar("T")

MAX_JOB_SECONDS: Final = 120
_QUEUED_JOBS: Final = 64  # for each worker, so that one large file does not idle the others


class _Worker:
    def __init__(self) -> None:
        self.busy_since: float | None = None
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, job: object) -> bytes | None:
        """The encoded result, or None if the process died. The next job then gets a new one."""
        if self._process is None:
            command, environment = own_program(worker.__name__)
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe)
        process, self.busy_since = self._process, time.monotonic()
        assert process.stdin is not None and process.stdout is not None
        try:
            worker.send(process.stdin, job)
            return worker.receive(process.stdout)
        except (EOFError, OSError):
            self.close()
            return None
        finally:
            self.busy_since = None

    def kill(self) -> None:
        if process := self._process:
            process.kill()

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(OSError), process:
                process.kill()


class Pool:
    """Each process starts when it gets its first job."""

    def __init__(self, size: int) -> None:
        self._workers = [_Worker() for _ in range(size)]
        self._threads = ThreadPoolExecutor(size)
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for each in self._workers:
            each.kill()
        self._threads.shutdown()
        for each in self._workers:
            each.close()

    def shrink(self, size: int) -> None:
        while len(self._workers) > size:
            self._workers.pop().close()

    def tell_all(self, job: object) -> bool:
        """Give every worker the same job; False if one of them died."""
        return None not in self._threads.map(lambda each: each.run(job), self._workers)

    def run(self, jobs: Iterable[tuple[T, object]]) -> Iterator[tuple[T, bytes | None]]:
        """Each job's label and result, in order. Jobs are taken as needed, so few are in memory."""
        idle: SimpleQueue[_Worker] = SimpleQueue()
        for each in self._workers:
            idle.put(each)

        def run(label: T, job: object) -> tuple[T, bytes | None]:
            chosen = idle.get()
            try:
                return label, None if self._closed else chosen.run(job)
            finally:
                idle.put(chosen)

        pending: deque[Future[tuple[T, bytes | None]]] = deque()
        for label, job in jobs:
            pending.append(self._threads.submit(run, label, job))
            while pending and (pending[0].done() or len(pending) > _QUEUED_JOBS * len(self._workers)):
                yield self._await(pending.popleft())
        while pending:
            yield self._await(pending.popleft())

    def _await(self, future: Future[T]) -> T:
        while True:
            with suppress(TimeoutError):
                return future.result(timeout=1)
            for each in self._workers:
                if (since := each.busy_since) and time.monotonic() - since > MAX_JOB_SECONDS:
                    each.kill()
