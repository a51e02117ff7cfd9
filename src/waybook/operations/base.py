"""What every operation stands on: a fresh graph, and names resolved in it."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from waybook.graph.links import Graph
from waybook.graph.names import Names
from waybook.indexing.workspace import View, Workspace
from waybook.operations.results import EntityDetail, Result
from waybook.store.reader import Reader

R = TypeVar("R", bound=Result | EntityDetail)


class Query(NamedTuple):
    view: View
    graph: Graph
    names: Names

    def keys(self, name: str) -> list[int]:
        return [stored.key for stored in self.names.find(name)]


class Operations:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._lock = threading.RLock()  # one connection, so one query at a time
        self._latest: Query | None = None

    def _answer(self, repo: str | None, ask: Callable[[Query], R]) -> R:
        def answer(view: View) -> R:
            latest = self._latest
            is_same = latest and latest.view.repo == view.repo and latest.view.database is view.database
            graph = latest.graph if latest and is_same else Graph(Reader(view.database, view.repo))
            self._latest = Query(view, graph, Names(graph, view.root))
            result = ask(self._latest)
            result.stale = view.stale
            return result

        with self._lock:
            return self.workspace.query(repo, answer)
