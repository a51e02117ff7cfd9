"""One indexer at a time, and how far it has come, for the processes that do not wait for it."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Final, NamedTuple

Report = Callable[[str, int, int], None]  # the stage, the files done, the files in all

_PUBLISH_SECONDS: Final = 0.5


class Changes(NamedTuple):
    """How many files an update parsed, linked, removed and sent to a team's store."""

    parsed: int = 0
    linked: int = 0
    removed: int = 0
    published: int | None = None


class Busy(Exception):
    """Another process is indexing."""


@contextmanager
def indexing(folder: Path, wait_seconds: float, report: Report | None) -> Iterator[Report]:
    """Hold the data folder's lock. It is SQLite's own: it works everywhere, and dies with its process."""
    note, published = folder / "progress", 0.0

    def publish(stage: str, done: int, total: int) -> None:
        nonlocal published
        if report is not None:
            report(stage, done, total)
        if time.monotonic() - published > _PUBLISH_SECONDS:
            published = time.monotonic()
            with suppress(OSError):
                note.write_text(f"{stage} {done} of {total} files")

    deadline = time.monotonic() + wait_seconds
    with suppress(OSError):
        if (folder / "lock").stat().st_size:  # it is always empty, unless something else wrote to it
            os.truncate(folder / "lock", 0)
    with closing(
        sqlite3.connect(folder / "lock", timeout=min(wait_seconds, 0.05), isolation_level=None)
    ) as lock:
        while not _acquire(lock):
            if time.monotonic() >= deadline:
                raise Busy
            if report is not None:
                report("waiting for another waybook", 0, 0)
        try:
            yield publish
        finally:
            note.unlink(missing_ok=True)
            if report is not None:
                report("done", 1, 1)


def _acquire(lock: sqlite3.Connection) -> bool:
    try:
        lock.execute("PRAGMA journal_mode = MEMORY")  # so that a full disk does not keep it from being taken
        lock.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True


def of_other_process(folder: Path) -> str:
    with suppress(OSError):
        return (folder / "progress").read_text(errors="replace") or "starting"
    return "starting"
