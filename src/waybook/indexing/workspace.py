"""A repository and its data folder: where they are, and a graph that is never silently stale."""

from __future__ import annotations

import math
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final, NamedTuple, TypeVar

from waybook import settings
from waybook.errors import Invalid, NotFound, Unavailable
from waybook.indexing import homes, progress
from waybook.indexing.discovery import Listing
from waybook.indexing.lister import Lister
from waybook.indexing.progress import Busy, Changes, Report
from waybook.languages import is_source
from waybook.store import database, seal
from waybook.store.database import GRAPH_FILE, Database, Repo
from waybook.store.memory_file import MEMORY_FILE, MemoryFile
from waybook.text import name_as_text

T = TypeVar("T")

DATA_FOLDER: Final = ".waybook"
# Most updates take less, and a short wait is better than a stale answer.
PATIENCE_SECONDS: Final = 2
_REPAIR_PATIENCE_SECONDS: Final = 10
_WAITED_SECONDS: Final = 0.02
_ROOT_MARKS: Final = (
    f"{DATA_FOLDER}/{GRAPH_FILE}",
    settings.SETTINGS_FILE,
    ".git",
)


class View(NamedTuple):
    """A repository's graph as one query sees it."""

    database: Database
    repo: Repo
    root: Path
    listing: Listing
    stale: bool


class Workspace:
    """With `exact`, `path` is the root; otherwise the root is the nearest repository around it."""

    def __init__(self, path: str | os.PathLike[str], exact: bool = False) -> None:
        start = Path(path).expanduser().resolve()
        if not start.is_dir():
            raise Invalid(f"{path} is not a folder. Give the folder of a repository.")
        self.report: Report | None = None
        self._database: Database | None = None
        self._file_identity = 0
        self._listers: dict[Path, Lister] = {}
        self._memory: MemoryFile | None = None
        self._shared = settings.shared_data_dir()
        self.root = start
        self._is_chosen = exact  # as against a folder that the user merely happens to be in
        if not exact:
            self._find_root(start)

    @property
    def data_dir(self) -> Path:
        return self._shared or self.root / DATA_FOLDER

    @property
    def is_shared(self) -> bool:
        """Whether other repositories may keep their data in the same folder."""
        return self._shared is not None

    @property
    def memory(self) -> MemoryFile:
        """Its place is looked up each time: `git init` moves it, even under a running server."""
        in_git = None if self._shared else homes.in_git(self.root)
        folder = in_git or self.data_dir
        if self._memory is None or self._memory.path.parent != folder:
            if self._memory is not None:
                self._memory.close()
            self._memory = MemoryFile(
                folder, self.data_dir if in_git else None, None if in_git else self._make_data_dir
            )
        return self._memory

    def _make_data_dir(self) -> None:
        self.data_dir.mkdir(parents=True, exist_ok=True)
        if self._shared is None and not (ignore := self.data_dir / ".gitignore").exists():
            ignore.write_text("*\n")

    def _find_root(self, start: Path) -> None:
        has_graph = self._shared is not None and (self._shared / GRAPH_FILE).exists()
        known = (
            [self._root_of(repo) for repo in self._repairing(lambda: self._open().repos())]
            if has_graph
            else []
        )
        for folder in (start, *start.parents):
            # A note taken in the home folder must not make all that is below it one repository.
            has_memory = not is_too_wide(folder) and os.path.exists(folder / DATA_FOLDER / MEMORY_FILE)
            if has_memory or folder in known or any(os.path.exists(folder / mark) for mark in _ROOT_MARKS):
                self.root, self._is_chosen = folder, True
                return

    def close(self) -> None:
        self._close_graph()
        while self._listers:
            self._listers.popitem()[1].close()
        if self._memory is not None:
            self._memory.close()

    def _close_graph(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None

    def _open(self) -> Database:
        """The connection, made anew if the file was deleted or replaced."""
        path = self.data_dir / GRAPH_FILE
        if not path.exists() or path.stat().st_ino != self._file_identity:
            self._close_graph()
        if self._database is None:
            self._make_data_dir()
            self._database = Database(self.data_dir)
            self._file_identity = path.stat().st_ino
        return self._database

    def _root_of(self, repo: Repo) -> Path:
        return Path(os.fsdecode(repo.root)) if repo.root else self.data_dir.parent

    def _repo_at(self, root: Path) -> Repo | None:
        return next((repo for repo in self._open().repos() if self._root_of(repo) == root), None)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, zlib.error, OSError) as error:
            if isinstance(error, BrokenPipeError):
                raise
            raise Unavailable(
                f"Cannot use the graph in {self.data_dir}: {error}. "
                "Check the disk and the folder's permissions, or set WAYBOOK_DATA_DIR to another folder."
            ) from error

    def _repairing(self, action: Callable[[], T]) -> T:
        """The graph is only a cache: a damaged one is thrown away, and the action tried again."""
        with self._explained():
            if seal.is_broken(self.data_dir / GRAPH_FILE):
                self._discard(seal.is_broken)  # unless an indexer had only just lifted it
            try:
                return action()
            except (sqlite3.Error, zlib.error) as error:
                if isinstance(error, sqlite3.Error) and not database.is_damage(error):
                    raise
            self._discard(lambda path: path.stat().st_ino == self._file_identity)  # unless another did first
            return action()

    def _discard(self, is_damaged: Callable[[Path], bool]) -> None:
        path = self.data_dir / GRAPH_FILE
        with suppress(Busy), progress.indexing(self.data_dir, _REPAIR_PATIENCE_SECONDS, self.report):
            is_wanted = path.exists() and is_damaged(path)
            self._close_graph()
            if is_wanted:
                database.remove(self.data_dir)
        self._close_graph()

    def index(self, name: str | None, workers: int | None, ask: Callable[[View], T]) -> tuple[Changes, T]:
        """Bring the graph up to date, waiting for any other indexer first, and then ask it something."""
        self._is_chosen = True

        def run() -> tuple[Changes, T]:
            listing, changes = self._refresh(self.root, math.inf, name, workers)
            return changes or Changes(), self._ask(self.root, listing, changes, ask)

        return self._repairing(run)

    def query(self, name: str | None, ask: Callable[[View], T], patience: float = 0) -> T:
        """Pick up changed files, then answer from one snapshot of the named repository.

        `patience` is how many seconds to wait for another process that is indexing.
        """
        return self._repairing(lambda: self._query(name, ask, patience))

    def _query(self, name: str | None, ask: Callable[[View], T], patience: float) -> T:
        root = self._choose(name)
        return self._ask(root, *self._refresh(root, max(patience, PATIENCE_SECONDS)), ask)

    def _ask(self, root: Path, listing: Listing, changes: Changes | None, ask: Callable[[View], T]) -> T:
        connection = self._open()
        with connection.snapshot():
            repo = self._repo_at(root)
            if repo is None:
                so_far = progress.of_other_process(self.data_dir)
                raise Unavailable(f"The first index is still running ({so_far}). Ask again in a moment.")
            stale = changes is None and repo.listed != listing.digest
            return ask(View(connection, repo, root, listing, stale))

    def _choose(self, name: str | None) -> Path:
        if name is None and self._is_chosen:
            return self.root
        repos = self._open().repos() if (self.data_dir / GRAPH_FILE).exists() else []
        if name is None:
            if len(repos) == 1 and not _has_files(self.root):
                return self._root_of(repos[0])
            if is_too_wide(self.root):
                raise Invalid(
                    f"{self.root} is no repository. Go to one, or run `waybook index` to index it all."
                )
            return self.root
        for repo in repos:
            if repo.name == name:
                return self._root_of(repo)
        if name == self.root.name and not any(self._root_of(repo) == self.root for repo in repos):
            return self.root
        names = [repo.name for repo in repos] or [self.root.name]
        raise NotFound(f"No repository is named {name!r}. Leave `repo` out, or use one of these:", names)

    def _refresh(
        self, root: Path, wait_seconds: float, name: str | None = None, workers: int | None = None
    ) -> tuple[Listing, Changes | None]:
        """The files, and what changed in the graph: None if another process holds it."""
        if not root.is_dir():
            raise Unavailable(f"The repository's folder {root} is gone. Index it again where it is now.")
        chosen = settings.load(root)
        lister = self._listers.setdefault(root, Lister(root))
        connection = self._open()
        with connection.snapshot():
            repo = self._repo_at(root)
            listing = lister.listing(chosen, connection.paths(repo) if repo else ())
        if repo and name in (None, repo.name) and repo.listed == listing.digest:
            return listing, Changes()
        asked = time.monotonic()
        try:
            with progress.indexing(self.data_dir, wait_seconds, self.report) as report:
                if time.monotonic() - asked > _WAITED_SECONDS:  # the files may have changed again meanwhile
                    listing = lister.listing(chosen, listing.stamps)
                return listing, self._update(root, listing, name, workers or chosen.workers, report)
        except Busy:
            return listing, None

    def _update(
        self, root: Path, listing: Listing, name: str | None, workers: int | None, report: Report
    ) -> Changes:
        connection, repo = self._open(), self._repo_at(root)
        if repo and name in (None, repo.name) and repo.listed == listing.digest:
            return Changes()
        # Imported late: a query on an unchanged repository needs no parser and no resolver.
        from waybook.indexing import pool

        pool.start_spare()
        from waybook.indexing.update import Update
        from waybook.store.writer import Writer

        name = self._name_for(root, name)
        if not (self._shared or connection.repos()):
            for other in homes.in_other_worktrees(root):
                if connection.start_from(other / DATA_FOLDER):
                    break
        with connection.transaction():
            stored_root = os.fsencode(root) if root != self.data_dir.parent else b""
            writer = Writer(connection, name, stored_root, listing.head, name_as_text(root.name))
            return Update(root, workers, writer, report).run(listing)

    def _name_for(self, root: Path, wanted: str | None) -> str:
        own = self._repo_at(root)
        taken = {repo.name: repo for repo in self._open().repos() if repo != own}
        if wanted in taken:
            holder = self._root_of(taken[wanted])
            raise Invalid(f"The name {wanted!r} belongs to {holder}. Choose another with --repo.")
        if name := wanted or (own and own.name):
            return name
        base = os.fsencode(root.name).decode(errors="replace") or "root"
        names = (base if number == 1 else f"{base}-{number}" for number in range(1, len(taken) + 2))
        return next(name for name in names if name not in taken)


def is_too_wide(folder: Path) -> bool:
    return folder in (Path.home(), Path(folder.anchor))


def _has_files(folder: Path) -> bool:
    return any(is_source(name) for _, _, names in os.walk(folder) for name in names)
