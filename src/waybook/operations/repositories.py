"""The operations on the store's repositories as a whole."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta

from waybook.operations.base import Operations
from waybook.operations.declaration import operation
from waybook.operations.render import survey as render
from waybook.operations.results import RemovedRepo, Repos, RepoSummary


class Repositories(Operations):
    @operation("repos", render.repos)
    def list_repos(self) -> Repos:
        """The indexed repositories, each with its commit."""
        with self._lock:
            return Repos(repos=[RepoSummary(**each._asdict()) for each in self.workspace.repos()])

    @operation("remove-repo", render.removed_repo, writes=True)
    def remove_repo(self, repo: Annotated[str, Meta(description="Its name")]) -> RemovedRepo:
        """Remove a repository's graph. Its files, and all of memory, stay."""
        with self._lock:
            self.workspace.remove(repo)
            self._queries.pop(repo, None)
        return RemovedRepo(removed=repo)
