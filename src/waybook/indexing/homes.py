"""Where a repository's memory lives: in the git folder that all its worktrees share."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path


def in_git(root: Path) -> Path | None:
    """Found without running git, so that memory does not seem to vanish where git is missing or refuses."""
    for top in (root, *root.parents):
        with suppress(OSError):
            folder = top / ".git"
            if folder.is_file():  # a worktree, or a submodule
                folder = top / _text(folder).removeprefix("gitdir:").strip()
            if (folder / "commondir").is_file():
                folder = folder / _text(folder / "commondir").strip()
            if (folder / "HEAD").is_file():
                return folder.resolve() / "waybook" / root.relative_to(top)
    return None


def _text(path: Path) -> str:
    return os.fsdecode(path.read_bytes())
