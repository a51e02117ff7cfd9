"""A client's files as text that keeps every byte, and changes to them: shown as a diff, made in one step."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Final, NamedTuple

from waybook.errors import Conflict, Invalid, TooLarge
from waybook.surfaces.clients.catalogue import Place
from waybook.surfaces.saving import save

MAX_BYTES: Final = 64 * 2**20  # Claude Code keeps its history in the same file as its servers


class Change(NamedTuple):
    """None stands for no file."""

    place: Place
    before: str | None
    after: str | None

    def diff(self) -> Iterator[str]:
        """With no lines of context: those may hold other servers' keys."""
        names = [os.devnull if text is None else str(self.place.path) for text in (self.before, self.after)]
        before, after = ((text or "").lstrip("\ufeff").splitlines() for text in (self.before, self.after))
        return difflib.unified_diff(before, after, names[0], names[1], n=0, lineterm="")


def line_end_of(text: str) -> str:
    found = re.search(r"\r\n?|\n", text)
    return found[0] if found else "\n"


def read(place: Place) -> str | None:
    path = place.path
    try:
        if not path.exists():
            return None
        if not path.is_file():
            raise Invalid(f"{path} is not a file. Move it away, and try again.")
        if path.stat().st_size > MAX_BYTES:
            raise TooLarge(f"{path} is over {MAX_BYTES // 2**20} MB. Edit it yourself.")
        data = path.read_bytes()
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}. Nothing was changed.") from error
    if b"\0" in data:
        raise Invalid(f"{path} is not UTF-8 text. Save it as UTF-8, and try again. Nothing was changed.")
    return data.decode(errors="surrogateescape")


def apply(changes: Sequence[Change]) -> None:
    """Make all of them, or none."""
    for index, change in enumerate(changes):
        try:
            if read(change.place) != change.before:
                raise Conflict(f"{change.place.path} was changed just now by another program. Try again.")
            _write(change.place, change.after)
        except (OSError, Conflict) as error:
            _prune(change.place)
            for done in changes[:index]:
                _write(done.place, done.before)
            if isinstance(error, OSError):
                problem = f"Cannot write {change.place.path}: {error.strerror}"
                raise Invalid(f"{problem}. Nothing was changed.") from error
            raise


def _write(place: Place, text: str | None) -> None:
    if text is None:
        place.path.resolve().unlink()
        _prune(place)
    else:
        place.path.parent.mkdir(parents=True, exist_ok=True)
        save(place.path, text.encode(errors="surrogateescape"))


def _prune(place: Place) -> None:
    with suppress(OSError):  # which is how `rmdir` spares a folder that holds anything
        for folder in place.path.parents:
            if folder == place.base:
                return
            folder.rmdir()
