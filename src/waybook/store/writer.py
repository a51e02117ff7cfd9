"""Replacing files' rows, inside one of the database's transactions."""

from __future__ import annotations

import json
import time
from array import array
from collections.abc import Iterable, Iterator, Set
from datetime import UTC, datetime
from typing import Final, NamedTuple
from zlib import crc32

from waybook.resolve.rows import Linked
from waybook.store.database import RELATIONS, SCORE_SCALE, VIAS, Database, key_of

_LINKED_TABLES: Final = ("entities", "edges", "overriders", "ancestry", "unresolved", "reads")
_RELATION_CODES: Final = {relation: code for code, relation in enumerate(RELATIONS)}
_VIA_CODES: Final = {via: code for code, via in enumerate(VIAS)}


class FileRow(NamedTuple):
    """`digest` is None for a manifest, and for a source file that was skipped."""

    stamp: str
    digest: bytes | None = None
    language: str = ""
    problem: str = ""


class Parsed(NamedTuple):
    """A file's facts, encoded. With no `interface`, `problem` says why there are none."""

    language: str
    problem: str
    interface: bytes = b""
    body: bytes = b""


class _Keys(dict[str, int]):
    def __init__(self, repo: int) -> None:
        self._repo = repo

    def __missing__(self, entity_id: str) -> int:
        self[entity_id] = key = key_of(self._repo, entity_id)
        return key


def _hashes(keys: Iterable[str]) -> set[int]:
    """A collision only costs resolving a file that did not need it."""
    return {crc32(key.encode(errors="replace")) for key in keys}


class Writer:
    def __init__(self, database: Database, name: str, root: bytes) -> None:
        self._execute = database.connection.execute
        self._insert = database.connection.executemany
        known = self._execute("SELECT id FROM repos WHERE root = ?", (root,)).fetchone()
        self._repo: int = known[0] if known else self._execute("SELECT count(*) + 1 FROM repos").fetchone()[0]
        row = (self._repo, name, root, time.time_ns(), datetime.now(UTC).isoformat(timespec="seconds"))
        self._execute("INSERT OR REPLACE INTO repos VALUES (?, ?, ?, ?, ?)", row)
        self._keys = _Keys(self._repo)

    def files(self) -> dict[str, FileRow]:
        rows = self._execute(
            "SELECT path, stamp, digest, language, problem FROM files WHERE repo = ?", (self._repo,)
        )
        return {path: FileRow(*rest) for path, *rest in rows}

    def put_files(self, files: Iterable[tuple[str, FileRow]]) -> None:
        rows = ((self._keys[path], self._repo, path, *row) for path, row in files)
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
        wanted = _hashes(keys)
        query = "SELECT path, hashes FROM reads JOIN files ON key = file WHERE reads.repo = ?"
        for path, hashes in self._execute(query, (self._repo,)) if wanted else ():
            if not wanted.isdisjoint(array("I", hashes)):
                yield path

    def unlink(self, paths: Iterable[str]) -> None:
        keys = json.dumps([self._keys[path] for path in paths])
        for table in _LINKED_TABLES:
            self._execute(f"DELETE FROM {table} WHERE file IN (SELECT value FROM json_each(?))", (keys,))

    def put_linked(self, path: str, linked: Linked) -> None:
        keys, repo, file, prefix = self._keys, self._repo, self._keys[path], len(path) + 1
        self._insert(
            "INSERT OR REPLACE INTO entities VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (
                    keys[e.id],
                    repo,
                    file,
                    e.id[prefix:],
                    e.name,
                    e.name.casefold(),
                    *e[2:-1],
                    key_of(repo, e.family),
                )
                for e in linked.entities
            ],
        )
        self._insert(
            "INSERT INTO edges VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (
                    repo,
                    file,
                    keys[source],
                    keys[target],
                    _RELATION_CODES[relation],
                    _VIA_CODES[via],
                    keys[receiver] if receiver else None,
                    round(score * SCORE_SCALE),
                    lines[0],
                    " ".join(map(str, lines[1:])) if len(lines) > 1 else None,
                )
                for (source, target, relation, via, receiver), (score, lines) in linked.edges.items()
            ],
        )
        overriders = [(repo, file, keys[a], keys[b], keys[c]) for a, b, c in linked.overriders]
        self._insert("INSERT INTO overriders VALUES (?, ?, ?, ?, ?)", overriders)
        ancestry = [(repo, file, keys[cls], keys[ancestor]) for cls, ancestor in linked.ancestry]
        self._insert("INSERT INTO ancestry VALUES (?, ?, ?, ?)", ancestry)
        unresolved = [(repo, file, keys[source], name, line) for source, name, line in linked.unresolved]
        self._insert("INSERT INTO unresolved VALUES (?, ?, ?, ?, ?)", unresolved)
        hashes = array("I", _hashes(linked.reads)).tobytes()
        self._execute("INSERT INTO reads VALUES (?, ?, ?)", (file, repo, hashes))
