"""Asking git, in a way that runs nothing that a repository names and fetches nothing."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path
from typing import Final

# A file system monitor is a command, and a partial clone would go to its remote for what it lacks.
_GIT: Final = ("git", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "--no-optional-locks")
_OTHER_REPOSITORY: Final = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")  # set inside git's hooks


def ask(folder: str | Path, *args: str, stdin: bytes = b"", seconds: float | None = None) -> bytes | None:
    """What git prints; None if it fails, takes too long, or has no repository there."""
    if not any(os.path.exists(home / ".git") for home in (Path(folder), *Path(folder).parents)):
        return None
    environment = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}
    try:
        done = subprocess.run(
            [*_GIT, *args], cwd=folder, env=environment, capture_output=True, input=stdin, timeout=seconds
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None


def entries(output: bytes | None) -> list[str]:
    """The items of what a command printed under `-z`."""
    return os.fsdecode(output or b"").split("\0")[:-1]


def commit(folder: Path, revision: str = "HEAD") -> str:
    """The commit that `revision` names; empty if there is none."""
    found = ask(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    text = (found or b"").decode().strip()
    return text if text.isalnum() else ""
