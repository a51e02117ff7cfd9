"""Which files a repository has, and a stamp that changes when one does."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Final

from waybook.indexing import git, tree
from waybook.languages import is_source, is_wanted, suffix_of
from waybook.text import name_as_text

SKIPPED: Final = "skipped: "  # starts the stamp of a file that cannot be read, before the reason
_GITLINK: Final = "160000"
_LIST_FILES: Final = (
    *("ls-files", "-z", "-t", "--stage", "--cached", "--others"),
    *("--exclude-standard", f"--exclude={tree.INSTALLED}/"),
)


class Listing:
    """`stamps` has the source files and manifests; `others` the rest; `head` is the current commit.

    `digest` stands for all of that which a graph depends on. `expected` are files that are likely to be
    there: they are looked at while git is still searching.
    """

    def __init__(
        self,
        root: Path,
        exclude: Sequence[str],
        max_file_mb: float,
        expected: Iterable[str] = (),
        commit: str | None = None,
    ) -> None:
        self.stamps: dict[str, str] = {}
        self.others: list[str] = []
        self._root = os.path.join(root, "")
        self._max_file_mb = max_file_mb
        excluded = tree.patterns(exclude, strict=True) if exclude else None
        with git.Question(root, *_LIST_FILES) as files, git.Question(root, *git.naming("HEAD")) as head:
            known = self._regular(expected if files.is_asked else ())
            paths, self.head = self._files("", files.answer()), commit or git.commit_in(head.answer())
        for path in paths:
            if excluded and excluded.match_file(name_as_text(path)):
                continue
            if path in known:
                self.stamps[path] = known[path]
            elif is_wanted(path):
                self._add(path)
            else:
                self.others.append(path)
        self.digest = self.digest_of(self.stamps)

    def digest_of(self, stamps: Mapping[str, str]) -> str:
        paths = sorted(stamps)
        parts = (self.head, os.path.basename(self._root[:-1]), *paths, *map(stamps.__getitem__, paths))
        return blake2b("\0".join(parts).encode(errors="replace"), digest_size=16).hexdigest()

    def _regular(self, paths: Iterable[str]) -> dict[str, str]:
        found, root, limit = {}, self._root, self._max_file_mb * 2**20
        for path in paths:
            try:
                status = os.lstat(root + path)
            except (OSError, UnicodeError):  # `_add` says why, if the file is still listed
                continue
            if stat.S_ISREG(status.st_mode) and status.st_size <= limit and is_wanted(path):
                found[path] = _stamp(status)
        return found

    def _skip(self, path: str, reason: str) -> None:
        self.stamps[name_as_text(path)] = SKIPPED + reason

    def _add(self, path: str) -> None:
        try:
            status = os.lstat(self._root + path)
        except (FileNotFoundError, NotADirectoryError):
            return  # tracked, but deleted
        except OSError as error:
            self._skip(path, f"cannot be read ({error.strerror})")
            return
        if status.st_size > self._max_file_mb * 2**20:
            self._skip(path, f"larger than {self._max_file_mb:g} MB (the setting `max_file_mb`)")
        elif stat.S_ISREG(status.st_mode):
            self.stamps[name_as_text(path)] = _stamp(status)
        elif stat.S_ISLNK(status.st_mode) and is_source(path):
            target = os.path.realpath(self._root + path)
            if not (target.startswith(self._root) and os.path.isfile(target)):  # or it is indexed there
                self._skip(path, "a link to no file inside the repository")
        elif is_source(path) and not stat.S_ISDIR(status.st_mode):
            self._skip(path, "not a regular file")

    def _inside(self, folder: str) -> list[str]:
        return self._files(folder, git.ask(self._root + folder, *_LIST_FILES))

    def _files(self, folder: str, listed: bytes | None) -> list[str]:
        """The files below `folder`, which is empty or ends in a slash, given what git lists there."""
        entries = git.entries(listed)
        if not entries:
            return tree.walk(self._root, folder, self._skip_folder)
        untracked = [folder + entry[2:] for entry in entries if entry[0] == "?"]
        marks = (
            path.partition(mark) for path in untracked for mark in tree.ENVIRONMENT_MARKS if mark in path
        )
        environments = tuple({before for before, _, _ in marks if before.endswith("/")})
        files = [folder + entry[entry.find("\t") + 1 :] for entry in entries if entry[0] != "?"]
        if _GITLINK.encode() + b" " in (listed or b""):
            modules = {
                folder + e.partition("\t")[2] for e in entries if e[0] != "?" and e.startswith(_GITLINK, 2)
            }
            files = [path for path in files if path not in modules]
            for path in modules:
                files += self._inside(f"{path}/") if os.path.exists(f"{self._root}{path}/.git") else ()
        for path in untracked:
            if path.endswith("/"):
                if os.path.isdir(f"{self._root}{path}.git"):  # a nested clone; a worktree has a file there
                    files += self._inside(path)
            elif not path.startswith(environments):
                files.append(path)
        return files

    def _skip_folder(self, folder: str, error: OSError) -> None:
        self._skip(folder or "./", f"cannot be listed ({error.strerror})")


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_ctime_ns} {status.st_mtime_ns} {status.st_size} {status.st_ino}"


def content_digest(path: str, data: bytes) -> bytes:
    return blake2b(data, digest_size=16, person=suffix_of(path).encode()).digest()
