"""Pooled connections, and their failures as clear errors."""

from __future__ import annotations

import atexit
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Final

import psycopg
from psycopg_pool import ConnectionPool

from waybook.errors import Unavailable

Connection = psycopg.Connection[tuple[Any, ...]]

_MAX_CONNECTIONS: Final = 20  # a request may hold two: one for the graph, and one for memory
_WAIT_SECONDS: Final = 5

_pools: dict[str, ConnectionPool[Connection]] = {}
_opening = threading.Lock()


@atexit.register
def close_all() -> None:
    while _pools:
        _pools.popitem()[1].close()


@contextmanager
def transaction(url: str, writes: bool = False) -> Iterator[Connection]:
    """A reader sees one snapshot. A writer sees each commit, so it takes the locks that it needs."""
    with _opening:
        if url not in _pools:
            _pools[url] = ConnectionPool(
                url, min_size=1, max_size=_MAX_CONNECTIONS, open=True, check=ConnectionPool.check_connection
            )
    try:
        with _pools[url].connection(_WAIT_SECONDS) as connection:
            connection.read_only = not writes
            levels = psycopg.IsolationLevel
            connection.isolation_level = levels.READ_COMMITTED if writes else levels.REPEATABLE_READ
            yield connection
    except psycopg.OperationalError as error:
        raise Unavailable(f"Cannot use the store that WAYBOOK_STORE names: {error}. Ask again.") from error
