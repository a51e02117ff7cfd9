"""Replacing files' rows, inside one of the database's transactions."""

from __future__ import annotations

import json
import time
from array import array
from collections.abc import Iterable, Iterator, Set
from datetime import UTC, datetime
from typing import NamedTuple

from waybook.store.database import Database
from waybook.store.rows import FileRows, Keys, Parsed, hashes


class FileRow(NamedTuple):
    """`digest` is None for a manifest, and for a source file that was skipped."""

    stamp: str
    digest: bytes | None = None
    language: str = ""
    problem: str = ""


class Writer:
    def __init__(self, database: Database, name: str, root: bytes) -> None:
        self._execute = database.connection.execute
        self._insert = database.connection.executemany
        known = self._execute("SELECT id FROM repos WHERE root = ?", (root,)).fetchone()
        self.repo: int = known[0] if known else self._execute("SELECT count(*) + 1 FROM repos").fetchone()[0]
        row = (self.repo, name, root, time.time_ns(), datetime.now(UTC).isoformat(timespec="seconds"))
        self._execute("INSERT OR REPLACE INTO repos VALUES (?, ?, ?, ?, ?)", row)
        self._keys = Keys(self.repo)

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
        """The files whose linking read any of `keys`."""
        wanted = set(hashes(keys))
        query = "SELECT path, hashes FROM reads JOIN files ON key = file WHERE reads.repo = ?"
        for path, read in self._execute(query, (self.repo,)) if wanted else ():
            if not wanted.isdisjoint(array("I", read)):
                yield path

    def unlink(self, paths: Iterable[str]) -> None:
        keys = json.dumps([self._keys[path] for path in paths])
        for table in FileRows._fields:
            self._execute(f"DELETE FROM {table} WHERE file IN (SELECT value FROM json_each(?))", (keys,))

    def put_rows(self, rows: FileRows) -> None:
        for table, some in zip(FileRows._fields, rows, strict=True):
            if some:
                self._insert(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(some[0]))})", some)
