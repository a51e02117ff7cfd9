"""Results that take long to compute, kept beside the graph until it next changes.

They are files of their own because a query may not write to the graph: an indexer may be holding it.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from waybook.store.database import Repo

T = TypeVar("T")


class Analyses:
    def __init__(self, folder: Path, repo: Repo) -> None:
        self._folder = folder
        self._repo = repo
        self._known: dict[str, Any] = {}

    def get(self, name: str, form: type[T], compute: Callable[[], T]) -> T:
        if name not in self._known:
            path = self._folder / f"{name}-{self._repo.id}.cache"
            stored = self._load(path, form)
            self._known[name] = self._save(path, compute()) if stored is None else stored
        result: T = self._known[name]
        return result

    @property
    def _stamp(self) -> bytes:
        return f"{self._repo.generation}\n".encode()

    def _load(self, path: Path, form: type[T]) -> T | None:
        with suppress(OSError, msgspec.MsgspecError, ValueError):
            data = path.read_bytes()
            if data.startswith(self._stamp):
                return msgspec.msgpack.decode(data[len(self._stamp) :], type=form)
        return None

    def _save(self, path: Path, result: T) -> T:
        draft = path.with_suffix(f".{os.getpid()}")
        with suppress(OSError):  # on a read-only or full disk, the next process computes it again
            try:
                draft.write_bytes(self._stamp + msgspec.msgpack.encode(result))
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
        return result
