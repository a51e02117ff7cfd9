"""Parsing one file; run as a program, it does so for each job on its input until that closes."""

from __future__ import annotations

import gc
import signal
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Final

from msgspec import msgpack

from waybook.languages import language_for
from waybook.store.writer import Parsed
from waybook.text import decode

_RECURSION_LIMIT: Final = 12_000  # about 3,000 levels of nesting in the source
_MINIFIED_BYTES: Final = 20_000
_MINIFIED_LINE: Final = 1_000  # mean bytes a line


@contextmanager
def room_to_work() -> Iterator[None]:
    """Deep trees need a deep stack, and collecting millions of acyclic records would only waste time."""
    limit, collecting = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    gc.disable()
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if collecting:
            gc.enable()


def parse(suffix: str, data: bytes) -> Parsed:
    source = decode(data).encode(errors="replace")
    if source.count(b"\0", 0, 8000) > 8 or source.startswith(b"<?xml"):
        return Parsed("", "skipped: not source code")
    if len(source) > _MINIFIED_BYTES and len(source) > _MINIFIED_LINE * (source.count(b"\n") + 1):
        return Parsed("", "skipped: minified")
    try:
        facts = language_for(suffix).lower(source.replace(b"\0", b" "), suffix)
        interface, body = (zlib.compress(msgpack.encode(part), 1) for part in (facts.interface, facts.body))
    except RecursionError:
        return Parsed("", "skipped: nested too deeply")
    except Exception as error:  # a fault of ours on one odd file must not cost the others
        return Parsed("", f"skipped: waybook failed on it ({error!r})")
    return Parsed(facts.interface.language, facts.problem, interface, body)


def send(pipe: IO[bytes], message: object) -> None:
    data = msgpack.encode(message)
    pipe.write(len(data).to_bytes(8) + data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    data = pipe.read(size)
    if not size or len(data) < size:
        raise EOFError
    return data


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then closes the pipe
    with room_to_work():
        while True:
            try:
                suffix, data = msgpack.decode(receive(sys.stdin.buffer))
                send(sys.stdout.buffer, parse(suffix, data))
            except (EOFError, BrokenPipeError):
                return
            gc.collect(0)


if __name__ == "__main__":
    _serve()
