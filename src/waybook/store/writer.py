"""Replacing files' rows, inside one of the database's transactions."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable, Iterator, Set
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec import msgpack

from waybook.store.database import FROM_HISTORY, RELATIONS, SCORE_SCALE, Database
from waybook.store.rows import FileRows, Keys, Parsed


class FileRow(NamedTuple):
    """`digest` is None for a manifest, and for a source file that was skipped."""

    stamp: str
    digest: bytes | None = None
    language: str = ""
    problem: str = ""


class Writer:
    def __init__(self, database: Database, name: str, root: bytes, head: str) -> None:
        self._database = database
        self._execute = database.connection.execute
        self._insert = database.connection.executemany
        known = self._execute("SELECT id, head, generation FROM repos WHERE root = ?", (root,)).fetchone()
        self.repo: int = known[0] if known else self._execute("SELECT count(*) + 1 FROM repos").fetchone()[0]
        generation = known[2] if known else time.time_ns()
        row = (self.repo, name, root, generation, datetime.now(UTC).isoformat(timespec="seconds"), head)
        self._execute("INSERT OR REPLACE INTO repos VALUES (?, ?, ?, ?, ?, ?)", row)
        self.head_moved = not known or known[1] != head
        self._keys = Keys(self.repo)

    def begin_generation(self) -> None:
        """Say that the graph differs, so that nothing computed from it is used again."""
        self._execute("UPDATE repos SET generation = ? WHERE id = ?", (time.time_ns(), self.repo))

    def files(self) -> dict[str, FileRow]:
        rows = self._execute(
            "SELECT path, stamp, digest, language, problem FROM files WHERE repo = ?", (self.repo,)
        )
        return {path: FileRow(*rest) for path, *rest in rows}

    def put_files(self, files: Iterable[tuple[str, FileRow]]) -> None:
        rows = ((self._keys[path], self.repo, path, *row) for path, row in files)
        self._insert("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def remove_files(self, paths: Iterable[str]) -> None:
        self._insert("DELETE FROM files WHERE key = ?", ((self._keys[path],) for path in paths))

    def known_contents(self) -> dict[bytes, tuple[str, str]]:
        """The language and the problem of each content that was parsed before."""
        rows = self._execute("SELECT digest, language, problem FROM parsed")
        return {digest: (language, problem) for digest, language, problem in rows}

    def put_parsed(self, digest: bytes, parsed: Parsed) -> None:
        self._execute("INSERT OR REPLACE INTO parsed VALUES (?, ?, ?, ?, ?)", (digest, *parsed))

    def interface(self, digest: bytes) -> bytes:
        return bytes(self._execute("SELECT interface FROM parsed WHERE digest = ?", (digest,)).fetchone()[0])

    def body(self, digest: bytes) -> bytes:
        return bytes(self._execute("SELECT body FROM parsed WHERE digest = ?", (digest,)).fetchone()[0])

    def forget_contents(self, digests: Iterable[bytes]) -> None:
        """Drop the facts of those contents that no file has any more."""
        in_use = {digest for (digest,) in self._execute("SELECT digest FROM files")}
        self._insert("DELETE FROM parsed WHERE digest = ?", ((d,) for d in digests if d not in in_use))

    def readers_of(self, keys: Set[str]) -> Iterator[str]:
        return self._database.readers_of(self.repo, keys)

    def unlink(self, paths: Iterable[str]) -> None:
        keys = json.dumps([self._keys[path] for path in paths])
        for table in FileRows._fields:
            self._execute(f"DELETE FROM {table} WHERE file IN (SELECT value FROM json_each(?))", (keys,))

    def put_rows(self, rows: FileRows) -> None:
        for table, some in zip(FileRows._fields, rows, strict=True):
            if some:
                self._insert(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(some[0]))})", some)

    def commits(self) -> list[list[str]]:
        row = self._execute("SELECT commits FROM history WHERE repo = ?", (self.repo,)).fetchone()
        return msgpack.decode(row[0], type=list[list[str]])

    def put_history(self, commits: list[list[str]], co_changes: Iterable[tuple[str, str, float]]) -> None:
        repo, keys, relation = self.repo, self._keys, RELATIONS.index("co_changes")
        self._execute("INSERT OR REPLACE INTO history VALUES (?, ?)", (repo, msgpack.encode(commits)))
        self._execute("DELETE FROM edges WHERE file = ? AND repo = ?", (FROM_HISTORY, repo))
        self._insert(
            "INSERT INTO edges VALUES (?, ?, ?, ?, ?, 0, NULL, ?, 1, NULL)",
            (
                (repo, FROM_HISTORY, keys[a], keys[b], relation, round(s * SCORE_SCALE))
                for a, b, s in co_changes
            ),
        )
