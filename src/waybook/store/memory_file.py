"""Memory's file: its numbered formats and its transactions. Unlike the graph, it is never rebuilt."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Final

from waybook.errors import Unavailable
from waybook.store.database import is_damage
from waybook.store.memory_tables import MemoryTables, Words
from waybook.store.memory_words import FileWords

MEMORY_FILE: Final = "memory.sqlite"
_BUSY_SECONDS: Final = 60

# Format N is what the first N of these make. One that was released is never edited: add the next.
# The same queries run on the tables of postgres/memory_formats.py, so add one there too.
MIGRATIONS: Final[list[tuple[str, ...]]] = [
    (
        # `entries`, `length` and `analyser` belong to the text index, which can be made again.
        """CREATE TABLE namespaces (key INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE,
        entries INTEGER NOT NULL DEFAULT 0, length INTEGER NOT NULL DEFAULT 0, analyser TEXT NOT NULL)""",
        # `record` is the whole entry as JSON; the other columns are there to search by.
        """CREATE TABLE entries (key INTEGER PRIMARY KEY AUTOINCREMENT, namespace INTEGER NOT NULL,
        id TEXT NOT NULL, type TEXT NOT NULL, digest TEXT NOT NULL, importance REAL NOT NULL,
        created_at TEXT NOT NULL, always_on INTEGER NOT NULL, terms TEXT NOT NULL, record TEXT NOT NULL,
        UNIQUE (namespace, id))""",
        "CREATE INDEX entries_by_digest ON entries (namespace, digest)",
        "CREATE INDEX entries_by_type ON entries (namespace, type, always_on)",
        """CREATE TABLE idempotency_keys (namespace INTEGER NOT NULL, name TEXT NOT NULL,
        entry INTEGER NOT NULL, PRIMARY KEY (namespace, name)) WITHOUT ROWID""",
        """CREATE TABLE relations (type TEXT NOT NULL, source INTEGER NOT NULL, target INTEGER NOT NULL,
        relevance REAL NOT NULL, importance REAL, weight REAL NOT NULL, description TEXT NOT NULL,
        PRIMARY KEY (type, source, target)) WITHOUT ROWID""",
        "CREATE INDEX relations_from ON relations (source, weight, target)",
        "CREATE INDEX relations_to ON relations (target, weight, source)",
        "CREATE INDEX objections ON relations (target) WHERE type IN ('supersedes', 'contradicts')",
        """CREATE TABLE schemas (namespace INTEGER NOT NULL, hash TEXT NOT NULL, tables TEXT NOT NULL,
        PRIMARY KEY (namespace, hash))""",
        """CREATE VIRTUAL TABLE words USING fts5(terms, content='entries', content_rowid='key',
        tokenize='ascii', detail=none, columnsize=0)""",
        "CREATE VIRTUAL TABLE word_counts USING fts5vocab(words, row)",
    ),
    (
        """CREATE TABLE traces (key INTEGER PRIMARY KEY AUTOINCREMENT, namespace INTEGER NOT NULL,
        id TEXT NOT NULL, record TEXT NOT NULL, UNIQUE (namespace, id))""",
        """CREATE TABLE traced (namespace INTEGER NOT NULL, id TEXT NOT NULL, anchor TEXT NOT NULL,
        PRIMARY KEY (namespace, id))""",
        """CREATE TABLE weights (namespace INTEGER NOT NULL, source TEXT NOT NULL, id TEXT NOT NULL,
        weight REAL NOT NULL, repo TEXT NOT NULL, PRIMARY KEY (namespace, repo, source, id))""",
        """CREATE TABLE learned (namespace INTEGER NOT NULL, hash TEXT NOT NULL, repo TEXT NOT NULL,
        PRIMARY KEY (namespace, repo, hash))""",
    ),
]


class _Connection(sqlite3.Connection):
    @property
    def words(self) -> Words:
        return FileWords(self)

    def claim(self, namespace: str) -> None:
        """A writer has the whole file already."""


@contextmanager
def empty() -> Iterator[MemoryTables]:
    """What is read where nothing was ever written."""
    with closing(_connect(":memory:")) as connection:
        _migrate(connection, Path(MEMORY_FILE))
        yield connection


class MemoryFile:
    """`earlier` is where the memory was before its repository had git; it is copied here when first met."""

    def __init__(
        self, folder: Path, earlier: Path | None = None, make_folder: Callable[[], None] | None = None
    ) -> None:
        self.folder = folder
        self.path = folder / MEMORY_FILE
        self._earlier = earlier and earlier / MEMORY_FILE
        self._make_folder = make_folder or (lambda: folder.mkdir(parents=True, exist_ok=True))
        self._connection: _Connection | None = None
        self._identity = 0

    @property
    def exists(self) -> bool:
        return os.path.exists(self.path) or bool(self._earlier and os.path.exists(self._earlier))

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def reading(self) -> AbstractContextManager[MemoryTables]:
        return self._transaction("BEGIN") if self.exists else empty()

    def writing(self) -> AbstractContextManager[MemoryTables]:
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[MemoryTables]:
        try:
            connection = self._open()
            connection.execute(begin)
            try:
                _format_of(connection, self.path)  # a newer waybook may have come by since it was opened
                yield connection
                connection.commit()
            finally:
                connection.rollback()
        except sqlite3.Error as error:
            if is_damage(error) and self._is_sound():
                raise  # it is the graph's, which was read meanwhile, and which repairs itself
            raise self._unusable(error) from error

    def _is_sound(self) -> bool:
        with suppress(sqlite3.Error):
            if self._connection is not None:
                self._connection.execute("SELECT count(*) FROM word_counts").fetchone()
                return self._connection.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
        return False

    def _unusable(self, error: Exception) -> Unavailable:
        return Unavailable(
            f"Cannot use the memory in {self.path}: {error}. Nothing in it was changed. "
            "Check the disk and the permissions; if the file is damaged, move it away and import an export."
        )

    def _open(self) -> _Connection:
        try:
            if not self.path.exists() or self.path.stat().st_ino != self._identity:
                self.close()
            if self._connection is None:
                self._make_folder()
                self._adopt()
                connection = _connect(self.path)
                try:
                    _migrate(connection, self.path)
                except BaseException:
                    connection.close()
                    raise
                self._connection, self._identity = connection, self.path.stat().st_ino
        except OSError as error:
            raise self._unusable(error) from error
        return self._connection

    def _adopt(self) -> None:
        if self._earlier is None or self.path.exists() or not self._earlier.exists():
            return
        draft = self.path.with_suffix(f".{os.getpid()}")
        with closing(_connect(self._earlier)) as old, closing(_connect(draft)) as new:
            old.backup(new)
        try:
            os.link(draft, self.path)  # unlike a rename, a link cannot replace what another process made
        except OSError:
            if not self.path.exists():  # a file system without links
                draft.rename(self.path)
        draft.unlink(missing_ok=True)


def _connect(path: Path | str) -> _Connection:
    return sqlite3.connect(
        path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False, factory=_Connection
    )


def _format_of(connection: sqlite3.Connection, path: Path) -> int:
    found: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if found > len(MIGRATIONS):
        raise Unavailable(
            f"The memory in {path} has format {found}, and this waybook reads up to {len(MIGRATIONS)}. "
            "Upgrade waybook; the file is untouched."
        )
    return found


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA secure_delete = ON")  # what is forgotten may have been a secret
    connection.execute("PRAGMA cache_size = -64000")
    if _format_of(connection, path) == len(MIGRATIONS):
        return
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")  # this one does not wait for a lock by itself
            break
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    connection.execute("BEGIN IMMEDIATE")
    try:
        for statements in MIGRATIONS[_format_of(connection, path) :]:
            for statement in statements:
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        connection.commit()
    finally:
        connection.rollback()
