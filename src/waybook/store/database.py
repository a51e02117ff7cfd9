"""The graph's file: its schema, its format stamp and its transactions."""

from __future__ import annotations

import sqlite3
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Final, NamedTuple, get_args
from zlib import crc32

from waybook.model import Relation, Via

GRAPH_FILE: Final = "graph.sqlite"
RELATIONS: Final[tuple[Relation, ...]] = get_args(Relation)
VIAS: Final[tuple[Via | None, ...]] = (None, *get_args(Via))
SCORE_SCALE: Final = 100  # scores are stored in hundredths: one byte, and exact
IN_LIST: Final = "IN (SELECT value FROM json_each(?))"  # one parameter, a JSON list of any length
_BUSY_SECONDS: Final = 10

# Entities are keyed by a hash of repo and id, so that one file's rows never wait for another's.
# `file` is the key of the file whose linking made a row; an update replaces all rows with that key.
# It is `FROM_HISTORY` on the edges that come from commits.
FROM_HISTORY: Final = 0
_TABLES: Final = {
    "repos": "id INTEGER PRIMARY KEY, name TEXT UNIQUE, root BLOB, generation INTEGER, indexed_at TEXT, "
    "head TEXT",
    "history": "repo INTEGER PRIMARY KEY, commits BLOB",
    "files": "key INTEGER PRIMARY KEY, repo INTEGER, path TEXT, stamp TEXT, digest BLOB, language TEXT, "
    "problem TEXT",
    "parsed": "digest BLOB PRIMARY KEY, language TEXT, problem TEXT, interface BLOB, body BLOB",
    "reads": "file INTEGER PRIMARY KEY, repo INTEGER, hashes BLOB",
    "entities": "key INTEGER PRIMARY KEY, repo INTEGER, file INTEGER, local_id TEXT, name TEXT, folded TEXT, "
    "qualified_name TEXT, type TEXT, line_start INTEGER, line_end INTEGER, signature TEXT, "
    "description TEXT, words TEXT, family INTEGER",
    "edges": "repo INTEGER, file INTEGER, source INTEGER, target INTEGER, relation INTEGER, via INTEGER, "
    "receiver INTEGER, score INTEGER, line INTEGER, other_lines TEXT",
    "overriders": "repo INTEGER, file INTEGER, method INTEGER, override INTEGER, class INTEGER",
    "ancestry": "repo INTEGER, file INTEGER, class INTEGER, ancestor INTEGER",
    "unresolved": "repo INTEGER, file INTEGER, source INTEGER, name TEXT, line INTEGER",
}
_INDEXES: Final = (
    "entities (repo, folded)",
    "entities (file)",
    "edges (source)",
    "edges (target)",
    "overriders (method)",
    "overriders (override)",
    "ancestry (class, ancestor)",
    "unresolved (name)",
)


class Repo(NamedTuple):
    """`root` is empty for the repository that holds the data folder, so that it can be moved.

    `head` is the commit whose history the graph has; empty without one.
    """

    id: int
    name: str
    root: bytes
    generation: int
    indexed_at: str
    head: str


def key_of(repo: int, entity_id: str) -> int:
    digest = blake2b(f"{repo} {entity_id}".encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def hashes(read_keys: Iterable[str]) -> Iterable[int]:
    """A collision only costs linking a file that did not need it."""
    return map(crc32, map(str.encode, read_keys))


@cache
def graph_format() -> int:
    """A stamp of all the code that decides what is stored: a graph made by other code is rebuilt."""
    package = Path(__file__).parent.parent
    digest = blake2b(digest_size=4)
    for pattern in (
        "*.py",
        "resolve/*.py",
        "languages/*.py",
        "languages/*/*.*",
        "store/*.py",
        "indexing/history.py",
    ):
        for path in sorted(package.glob(pattern)):
            if path.suffix != ".pyc":
                digest.update(path.read_bytes())
    return int.from_bytes(digest.digest()) >> 1 | 1


class Database:
    def __init__(self, folder: Path) -> None:
        self.path = folder / GRAPH_FILE
        self.connection = sqlite3.connect(
            self.path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )

    def close(self) -> None:
        self.connection.close()

    @property
    def _is_current(self) -> bool:
        return bool(self.connection.execute("PRAGMA user_version").fetchone()[0] == graph_format())

    def repos(self) -> list[Repo]:
        if not self._is_current:
            return []
        return [Repo(*row) for row in self.connection.execute("SELECT * FROM repos ORDER BY name")]

    def stamps(self, repo: Repo) -> dict[str, str]:
        return dict(self.connection.execute("SELECT path, stamp FROM files WHERE repo = ?", (repo.id,)))

    def readers_of(self, repo: int, keys: Iterable[str]) -> Iterator[str]:
        """The files whose linking read any of `keys`."""
        wanted = set(hashes(keys))
        query = "SELECT path, hashes FROM reads JOIN files ON key = file WHERE reads.repo = ?"
        for path, read in self.connection.execute(query, (repo,)) if wanted else ():
            if not wanted.isdisjoint(array("I", read)):
                yield path

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside see one whole graph, whatever an indexer does meanwhile."""
        self.connection.execute("BEGIN")
        try:
            yield
        finally:
            self.connection.rollback()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of an update or none of it. A graph in another format is emptied first."""
        execute = self.connection.execute
        execute("PRAGMA page_size = 16384")
        execute("PRAGMA journal_mode = WAL")
        execute("PRAGMA synchronous = NORMAL")
        execute("PRAGMA cache_size = -32000")
        execute("BEGIN IMMEDIATE")
        try:
            if not self._is_current:
                for (table,) in execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                    execute('DROP TABLE "{}"'.format(table.replace('"', '""')))
                for table, columns in _TABLES.items():
                    execute(f"CREATE TABLE {table} ({columns})")
                execute(f"PRAGMA user_version = {graph_format()}")
            yield
            for number, columns in enumerate(_INDEXES):  # after the first load, which is faster without
                execute(f"CREATE INDEX IF NOT EXISTS index_{number} ON {columns}")
            self.connection.commit()
        finally:
            self.connection.rollback()


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def remove(folder: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        (folder / f"{GRAPH_FILE}{suffix}").unlink(missing_ok=True)
