"""Asking git, in a way that runs nothing that a repository names and fetches nothing."""

from __future__ import annotations

import os
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Final, Self

# A file system monitor is a command, and a partial clone would go to its remote for what it lacks.
_GIT: Final = ("git", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "--no-optional-locks")
_OTHER_REPOSITORY: Final = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")  # set inside git's hooks


class Question:
    """A git command that runs while the caller does something else."""

    def __init__(self, folder: str | Path, *args: str) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        if any(os.path.exists(home / ".git") for home in (Path(folder), *Path(folder).parents)):
            environment = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}
            pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
            with suppress(OSError):
                self._process = subprocess.Popen(
                    [*_GIT, *args], cwd=folder, env=environment, stdin=pipe, stdout=pipe, stderr=quiet
                )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._process is not None:
            with self._process:
                self._process.kill()

    @property
    def is_asked(self) -> bool:
        return self._process is not None

    def answer(self, stdin: bytes = b"", seconds: float | None = None) -> bytes | None:
        """What git prints; None if it fails, takes too long, or has no repository there."""
        if self._process is not None:
            with suppress(subprocess.TimeoutExpired):
                output = self._process.communicate(stdin, seconds)[0]
                return output if self._process.returncode == 0 else None
        return None


def ask(folder: str | Path, *args: str, stdin: bytes = b"", seconds: float | None = None) -> bytes | None:
    with Question(folder, *args) as question:
        return question.answer(stdin, seconds)


def entries(output: bytes | None) -> list[str]:
    """The items of what a command printed under `-z`."""
    return os.fsdecode(output or b"").split("\0")[:-1]


def commit(folder: Path, revision: str = "HEAD") -> str:
    """The commit that `revision` names; empty if there is none."""
    return commit_in(ask(folder, *naming(revision)))


def naming(revision: str) -> tuple[str, ...]:
    return "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"


def commit_in(answer: bytes | None) -> str:
    text = (answer or b"").decode().strip()
    return text if text.isalnum() else ""
