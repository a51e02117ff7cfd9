"""What a git diff did to entities: those that it edited, added and deleted, and what used the deleted."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Final, NamedTuple

from waybook.errors import Invalid, TooLarge
from waybook.indexing import git, jobs
from waybook.languages import is_source, language_for, suffix_of
from waybook.resolve import reads
from waybook.resolve.rows import EdgeKey, EntityRow
from waybook.resolve.symbols import Unit
from waybook.store.reader import Reader
from waybook.store.rows import Parsed
from waybook.text import decode

MAX_FILES: Final = 2000  # each is parsed twice, in this process
_RANGE: Final = re.compile(r"(?P<old>.*?)(?P<dots>\.\.\.?)(?P<new>.*)", re.DOTALL)


class Version(NamedTuple):
    """A file on one side of the diff. `code` has each entity's own lines, without those of its members."""

    parsed: Parsed
    entities: dict[str, EntityRow]
    code: dict[str, list[str]]


class Deleted(NamedTuple):
    path: str
    language: str
    row: EntityRow


class Use(NamedTuple):
    """An edge that the graph had before the diff, to or from something that is gone."""

    key: EdgeKey
    score: float


class Diff(NamedTuple):
    """`edited` and `added` are ids. `other_files` changed too, but are not indexed."""

    edited: list[str]
    added: list[str]
    deleted: list[Deleted]
    uses: list[Use]
    other_files: list[str]


_ABSENT: Final = Version(Parsed("", ""), {}, {})


def compare(root: Path, revision: str, reader: Reader) -> Diff:
    """`revision` against the working tree; or, given `A..B` or `A...B`, two commits."""
    old, new = _ends(root, revision)
    changed = _changed_paths(root, old, new)
    indexed = reader.interfaces()
    paths = [p for p in changed if p in indexed or (is_source(p) and not os.path.lexists(root / p))]
    if len(paths) > MAX_FILES:
        raise TooLarge(
            f"{len(paths):,} source files differ; the limit is {MAX_FILES:,}. Give a nearer revision."
        )
    diff = Diff([], [], [], [], sorted(set(changed) - set(paths)))
    shrunk: dict[str, Version] = {}
    with jobs.room_to_work():
        for path, *sides in zip(paths, _contents(root, old, paths), _contents(root, new, paths), strict=True):
            if sides[0] == sides[1]:
                continue
            before, after = (version_of(path, data) for data in sides)
            diff.added.extend(each for each in after.code if each not in before.code)
            diff.edited.extend(
                each for each, code in after.code.items() if before.code.get(each, code) != code
            )
            if gone := [row for each, row in before.entities.items() if each not in after.code]:
                diff.deleted.extend(Deleted(path, before.parsed.language, row) for row in gone)
                shrunk[path] = before
        if shrunk:
            diff.uses.extend(_uses(root, reader, indexed, shrunk, {each.row.id for each in diff.deleted}))
    return diff


def _ends(root: Path, revision: str) -> tuple[str, str | None]:
    """Two commits; None stands for the working tree."""

    def commit(name: str) -> str:
        if found := git.commit(root, name):
            return found
        if not git.commit(root):
            raise Invalid(f"{root} has no git history to compare with. Give `ids` instead of `diff`.")
        raise Invalid(f"git knows no commit {name!r}. Give one such as HEAD, HEAD~3, main or main...HEAD.")

    span = _RANGE.fullmatch(revision)
    if span is None:
        return commit(revision), None
    old, new = commit(span["old"] or "HEAD"), commit(span["new"] or "HEAD")
    if span["dots"] == "...":
        old = (git.ask(root, "merge-base", old, new) or b"").decode().strip()
        if not old:
            raise Invalid(
                f"The two ends of {revision} share no commit. Use two dots to compare them outright."
            )
    return old, new


def _changed_paths(root: Path, old: str, new: str | None) -> list[str]:
    form = ("-z", "--name-only", "--relative", "--no-renames", "--ignore-submodules=dirty")
    if new is not None:
        found = git.entries(git.ask(root, "diff-tree", "-r", *form, old, new, "--"))
    else:
        found = git.entries(git.ask(root, "diff", *form, "--no-ext-diff", "--no-textconv", old, "--"))
        found += git.entries(git.ask(root, "ls-files", "-z", "--others", "--exclude-standard"))
    return sorted({path for path in found if path.isprintable()})


def _contents(root: Path, commit: str | None, paths: Sequence[str]) -> list[bytes | None]:
    if commit is None:
        return [(root / path).read_bytes() if (root / path).is_file() else None for path in paths]
    return blobs(root, [f"{commit}:./{path}" for path in paths])


def blobs(root: Path, names: Sequence[str]) -> list[bytes | None]:
    """The contents that git has under these names; None where it has no file."""
    wanted = "".join(f"{name}\n" for name in names).encode()
    answers = git.ask(root, "cat-file", "--batch", stdin=wanted)
    if answers is None:
        raise Invalid(
            "git cannot read the files of an earlier commit. If the clone is partial, fetch them first."
        )
    stream, found = io.BytesIO(answers), list[bytes | None]()
    for _ in names:
        header = re.fullmatch(rb"\w+ (\w+) (\d+)\n", stream.readline())
        content = stream.read(int(header[2]) + 1)[:-1] if header else None
        found.append(content if header and header[1] == b"blob" else None)
    return found


def version_of(path: str, data: bytes | None) -> Version:
    parsed = jobs.parse(jobs.Parse(suffix_of(path), data)) if data is not None else None
    if data is None or parsed is None or not parsed.interface:
        return _ABSENT
    rows = jobs.entities_in(path, parsed)
    lines = decode(data).split("\n")
    owners: list[list[EntityRow]] = [[] for _ in lines]
    for row in sorted(rows, key=lambda row: row.line_start - row.line_end):  # the outer ones first
        for number in range(row.line_start - 1, min(row.line_end, len(lines))):
            # Entities that begin or end on one line share it; a member takes its lines from its class.
            edge = (other for other in owners[number] if number + 1 in (other.line_start, other.line_end))
            owners[number] = [*(other for other in edge if not _is_inside(row, other)), row]
    code: dict[str, list[str]] = {row.id: [] for row in rows}
    for line, sharing in zip(lines, owners, strict=True):
        for row in sharing if line.strip() else ():
            code[row.id].append(line.rstrip())
    return Version(parsed, {row.id: row for row in rows}, code)


def _is_inside(inner: EntityRow, outer: EntityRow) -> bool:
    """Whether `inner` takes its lines from `outer`. On a first line, both are being declared."""
    starts_together = inner.line_start == outer.line_start and outer.type != "file"
    return outer.line_start <= inner.line_start and inner.line_end <= outer.line_end and not starts_together


def _uses(
    root: Path,
    reader: Reader,
    indexed: Mapping[str, tuple[bytes, str]],
    shrunk: Mapping[str, Version],
    gone: set[str],
) -> list[Use]:
    """Link again, with the deleted definitions put back, the files that could have seen them."""

    def unit(path: str, interface: bytes | None) -> Unit | None:
        rules = language_for(suffix_of(path)).RULES
        return Unit(path, jobs.interface_from(interface), rules) if interface else None

    touched = reads.touched_by_listing(indexed.keys(), indexed.keys() | shrunk.keys())
    for path, version in shrunk.items():
        touched |= reads.touched_by_edit(
            unit(path, version.parsed.interface), unit(path, indexed.get(path, (None,))[0])
        )
    interfaces = {
        **indexed,
        **{path: (version.parsed.interface, version.parsed.names) for path, version in shrunk.items()},
    }
    known = list({*reader.listed_paths(), *shrunk})
    linker = jobs.Linker(
        jobs.Load(
            os.fsencode(root), reader.repo.id, known, [(path, *both) for path, both in interfaces.items()]
        )
    )
    uses = []
    for path in sorted({*reader.readers_of(touched), *shrunk}):
        linked, _ = linker.linked(
            jobs.Link(path, shrunk[path].parsed.body if path in shrunk else reader.body(path))
        )
        uses += [Use(key, score) for key, (score, _) in linked.edges.items() if not gone.isdisjoint(key[:2])]
    return uses
