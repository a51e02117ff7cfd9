"""Which files a repository has, and a stamp that changes when one does."""

from __future__ import annotations

import os
import stat
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Final

from waybook.errors import Invalid
from waybook.indexing import git
from waybook.languages import MANIFEST_SUFFIXES, is_source, suffix_of

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

SKIPPED: Final = "skipped: "  # starts the stamp of a file that cannot be read, before the reason
_VERSION_CONTROL: Final = frozenset({".git", ".hg", ".svn", ".jj"})
_INSTALLED: Final = "node_modules"
_ENVIRONMENT_MARKS: Final = ("pyvenv.cfg", "conda-meta")
_GITLINK: Final = "160000"
_LIST_FILES: Final = (
    *("ls-files", "-z", "-t", "--stage", "--cached", "--others"),
    *("--exclude-standard", f"--exclude={_INSTALLED}/"),
)


class Listing:
    """`stamps` has the source files and manifests; `others` the rest; `head` is the current commit.

    `expected` are files that are likely to be there: they are looked at while git is still searching.
    """

    def __init__(
        self, root: Path, exclude: Sequence[str], max_file_mb: float, expected: Iterable[str] = ()
    ) -> None:
        self.stamps: dict[str, str] = {}
        self.others: list[str] = []
        self._root = os.path.join(root, "")
        self._max_file_mb = max_file_mb
        excluded = _patterns(exclude, strict=True) if exclude else None
        self._statuses: dict[str, os.stat_result] = {}
        looking = threading.Thread(target=self._look_at, args=(expected,))
        looking.start()
        try:
            self.head, paths = git.commit(root), list(self._files(""))
        finally:
            looking.join()
        for path in paths:
            if excluded and excluded.match_file(path):
                continue
            if is_source(path) or path.endswith(MANIFEST_SUFFIXES):
                self._add(path)
            else:
                self.others.append(path)

    def _look_at(self, paths: Iterable[str]) -> None:
        for path in paths:
            with suppress(OSError):  # `_add` says why, if the file is still listed
                self._statuses[path] = os.lstat(self._root + path)

    def _skip(self, path: str, reason: str) -> None:
        self.stamps[os.fsencode(path).decode(errors="backslashreplace")] = SKIPPED + reason

    def _add(self, path: str) -> None:
        try:
            path.encode()
            status = self._statuses.pop(path, None) or os.lstat(self._root + path)
        except (FileNotFoundError, NotADirectoryError):
            return  # tracked, but deleted
        except UnicodeError:
            self._skip(path, "its name is not valid UTF-8")
        except OSError as error:
            self._skip(path, f"cannot be read ({error.strerror})")
        else:
            if status.st_size > self._max_file_mb * 2**20:
                self._skip(path, f"larger than {self._max_file_mb:g} MB (the setting `max_file_mb`)")
            elif stat.S_ISREG(status.st_mode):
                self.stamps[path] = f"{status.st_ctime_ns} {status.st_mtime_ns} {status.st_size}"
            elif stat.S_ISLNK(status.st_mode) and is_source(path):
                target = os.path.realpath(self._root + path)
                if not (target.startswith(self._root) and os.path.isfile(target)):  # or it is indexed there
                    self._skip(path, "a link to no file inside the repository")

    def _files(self, folder: str) -> Iterator[str]:
        """The files below `folder`, which is empty or ends in a slash."""
        entries = git.entries(git.ask(self._root + folder, *_LIST_FILES))
        if not entries:
            yield from self._walk(folder)
            return
        untracked = [folder + entry[2:] for entry in entries if entry[0] == "?"]
        marks = (path.partition(mark) for path in untracked for mark in _ENVIRONMENT_MARKS if mark in path)
        environments = tuple({before for before, _, _ in marks if before.endswith("/")})
        for path in untracked:
            if path.endswith("/"):
                if os.path.isdir(f"{self._root}{path}.git"):  # a nested clone; a worktree has a file there
                    yield from self._files(path)
            elif not path.startswith(environments):
                yield path
        for entry in entries:
            if entry[0] != "?":
                path = folder + entry.partition("\t")[2]
                if not entry.startswith(_GITLINK, 2):
                    yield path
                elif os.path.exists(f"{self._root}{path}/.git"):
                    yield from self._files(f"{path}/")

    def _walk(self, top: str) -> list[str]:
        """Where git cannot say, the same by hand."""
        files: list[str] = []
        pending: list[tuple[str, list[tuple[str, GitIgnoreSpec]]]] = [(top, [])]
        while pending:
            folder, ignores = pending.pop()
            try:
                entries = {entry.name: entry for entry in os.scandir(self._root + folder)}
                if ".gitignore" in entries and entries[".gitignore"].is_file():
                    text = Path(entries[".gitignore"].path).read_text(encoding="utf-8-sig", errors="replace")
                    ignores = [(folder, _patterns(text.splitlines(), strict=False)), *ignores]
            except OSError as error:
                self._skip(folder or "./", f"cannot be listed ({error.strerror})")
                continue
            if folder and not entries.keys().isdisjoint(_ENVIRONMENT_MARKS):
                continue
            for name, entry in entries.items():
                is_folder = entry.is_dir(follow_symlinks=False)
                path = f"{folder}{name}/" if is_folder else folder + name
                if ignores and _is_ignored(path, ignores):
                    continue
                if not is_folder:
                    files.append(path)
                elif name not in _VERSION_CONTROL and name != _INSTALLED:
                    pending.append((path, ignores))
        return files


def _is_ignored(path: str, ignores: list[tuple[str, GitIgnoreSpec]]) -> bool:
    verdicts = (spec.check_file(path[len(home) :]).include for home, spec in ignores)
    return next((verdict for verdict in verdicts if verdict is not None), False)


def content_digest(path: str, data: bytes) -> bytes:
    return blake2b(data, digest_size=16, person=suffix_of(path).encode()).digest()


def _patterns(lines: Sequence[str], strict: bool) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec  # most runs ask git, and never need it

    try:
        return GitIgnoreSpec.from_lines(lines)
    except ValueError as error:
        if strict:
            raise Invalid(f"Bad pattern in the `exclude` setting: {error}. Use .gitignore syntax.") from error
    # git passes over a line that it cannot read.
    half = len(lines) // 2
    return _patterns(lines[:half], False) + _patterns(lines[half:], False) if half else _patterns([], False)
