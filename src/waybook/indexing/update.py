"""One update of the graph: parse what changed, then link it and whatever read it."""

from __future__ import annotations

import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from hashlib import blake2b
from pathlib import Path
from typing import Final

from msgspec import msgpack

from waybook.indexing.discovery import SKIPPED
from waybook.indexing.pool import Job, parse_all
from waybook.indexing.progress import Changes, Report
from waybook.indexing.worker import room_to_work
from waybook.languages import is_source, language_for, suffix_of
from waybook.resolve import reads
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Body, Interface
from waybook.resolve.link import link
from waybook.resolve.program import Program
from waybook.resolve.symbols import Unit
from waybook.store.writer import FileRow, Writer
from waybook.text import decode

# A file written within one tick of the file system's clock may be written again with the same stamp.
_FINE_TICK_NS: Final = 20_000_000
_COARSE_TICK_NS: Final = 2_000_000_000
_INTERFACE: Final = msgpack.Decoder(Interface)
_BODY: Final = msgpack.Decoder(Body)


class Update:
    def __init__(self, root: Path, workers: int | None, writer: Writer, report: Report) -> None:
        self._root = root
        self._workers = workers
        self._writer = writer
        self._report = report
        self._before = writer.files()
        self._after: dict[str, FileRow] = {}
        self._parsed = 0

    def run(self, stamps: dict[str, str]) -> Changes:
        before, after, writer = self._before, self._after, self._writer
        after |= {path: row for path, row in before.items() if stamps.get(path) == row.stamp}
        changed = sorted(stamps.keys() - after.keys())
        with room_to_work():
            self._read(changed, stamps)
            writer.remove_files(before.keys() - after.keys())
            writer.put_files((path, after[path]) for path in changed)
            edited = {
                path for path in before.keys() | after.keys() if _digest(before, path) != _digest(after, path)
            }
            touched = reads.touched_by_listing(_listed(before), _listed(after))
            touched |= {reads.file(path) for path in changed if not is_source(path)}
            linked = self._link(edited, touched)
        writer.forget_contents({digest for path in edited if (digest := _digest(before, path))})
        return Changes(self._parsed, linked, sum(path not in after for path in edited))

    def _read(self, paths: list[str], stamps: dict[str, str]) -> None:
        known = self._writer.known_contents()
        waiting: dict[bytes, list[tuple[str, str]]] = defaultdict(list)

        def jobs() -> Iterator[Job]:
            for path in paths:
                stamp, data = self._content(path, stamps[path])
                if isinstance(data, str):
                    self._after[path] = FileRow(stamp, problem=data)
                    continue
                digest = blake2b(data, digest_size=16, person=suffix_of(path).encode()).digest()
                if digest in known:
                    self._after[path] = FileRow(stamp, digest, *known[digest])
                    continue
                waiting[digest].append((path, stamp))
                if len(waiting[digest]) == 1:
                    yield Job(digest, suffix_of(path), data)

        unchanged = len(self._after)
        for digest, parsed in parse_all(jobs(), self._workers):
            if parsed.interface:
                self._writer.put_parsed(digest, parsed)
                known[digest] = parsed.language, parsed.problem
            for path, stamp in waiting.pop(digest):
                self._after[path] = FileRow(stamp, digest if parsed.interface else None, *parsed[:2])
                self._parsed += 1
            self._report("parsing", len(self._after) - unchanged, len(paths))

    def _content(self, path: str, stamp: str) -> tuple[str, bytes | str]:
        """The stamp to keep for a file, and its bytes or the reason why there are none to parse."""
        if stamp.startswith(SKIPPED):
            return stamp, stamp
        changed_at, modified_at, _ = map(int, stamp.split())
        tick = _FINE_TICK_NS if changed_at % 1_000_000 else _COARSE_TICK_NS
        if any(0 <= time.time_ns() - moment < tick for moment in (changed_at, modified_at)):
            stamp = ""  # so that the next run looks again
        if not is_source(path):
            return stamp, ""
        try:
            return stamp, (self._root / path).read_bytes()
        except OSError as error:
            return stamp, f"{SKIPPED}cannot be read ({error.strerror})"

    def _link(self, edited: set[str], touched: set[str]) -> int:
        writer = self._writer
        pending = edited | set(writer.readers_of(touched))
        if not pending:
            return 0
        program = Program(self._root.name, _listed(self._after), self._manifest)
        for path, row in sorted(self._after.items()):
            if row.digest is not None:
                program.add(path, self._interface(row.digest), language_for(suffix_of(path)).RULES)
        if self._before:
            names = (
                reads.touched_by_edit(self._earlier_unit(path), program.units.get(path)) for path in edited
            )
            pending |= set(writer.readers_of(set().union(*names)))
            writer.unlink(pending)
        evaluator = Evaluator(program)
        paths = sorted(pending & program.units.keys())
        for done, path in enumerate(paths, start=1):
            body = _BODY.decode(zlib.decompress(writer.body(self._after[path].digest or b"")))
            writer.put_linked(path, link(evaluator, program.units[path], body))
            self._report("linking", done, len(paths))
        return len(paths)

    def _interface(self, digest: bytes) -> Interface:
        return _INTERFACE.decode(zlib.decompress(self._writer.interface(digest)))

    def _earlier_unit(self, path: str) -> Unit | None:
        digest = _digest(self._before, path)
        return Unit(path, self._interface(digest), language_for(suffix_of(path)).RULES) if digest else None

    def _manifest(self, path: str) -> str:
        try:
            return decode((self._root / path).read_bytes())
        except OSError:
            return ""


def _digest(files: dict[str, FileRow], path: str) -> bytes | None:
    return files[path].digest if path in files else None


def _listed(files: dict[str, FileRow]) -> set[str]:
    """The files that the resolver knows of: sources that were parsed, and manifests."""
    return {path for path, row in files.items() if row.digest is not None or not row.problem}
