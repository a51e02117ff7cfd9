"""Parsing and linking single files: what a worker is asked to do."""

from __future__ import annotations

import os
import zlib
from functools import cache
from pathlib import Path
from typing import Final

from msgspec import Struct, msgpack
from msgspec.structs import replace

from waybook.frameworks import extensions, frameworks_of, own, preludes
from waybook.frameworks.wrappers import Wrappers
from waybook.indexing import lowering
from waybook.languages import (
    depth,
    family_of,
    language_for,
    language_named,
    script_suffix,
    suffix_of,
)
from waybook.own_rows import OwnRows
from waybook.resolve import reads
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.extension import Extension
from waybook.resolve.facts import Body, Facts, Interface
from waybook.resolve.lazy import LazyProgram, Offer, names_in
from waybook.resolve.link import link, plain_entities
from waybook.resolve.rows import EntityRow, Linked
from waybook.resolve.rules import Evaluators, Rules
from waybook.resolve.symbols import FileRules, Unit
from waybook.resolve.wiring import Wrapper
from waybook.store.graph.rows import FileRows, Keys, Parsed, encode
from waybook.text import decode, on_disk

NO_CALLS: Final = "its calls are missing: "  # starts the problem of a file that could not be linked
_INTERFACE: Final = msgpack.Decoder(Interface)
_BODY: Final = msgpack.Decoder(Body)


class Parse(Struct, array_like=True, tag=True):
    suffix: str
    data: bytes


class Load(Struct, array_like=True, tag=True):
    """What linking needs of the whole repository: every path, and each source file's interface and names."""

    root: bytes
    repo: int
    paths: list[str]
    interfaces: list[tuple[str, bytes, str]]
    own_rows: OwnRows = ()
    wrappers: tuple[Wrapper, ...] = ()


class Link(Struct, array_like=True, tag=True):
    """`wrappers` take the place of those that were loaded. With `is_put_off`, it gives only entities."""

    path: str
    body: bytes
    wrappers: tuple[Wrapper, ...] | None = None
    is_put_off: bool = False


LinkResult = tuple[FileRows, str]  # and what went wrong, if anything


def parsing(path: str, data: bytes) -> Parse:
    return Parse(suffix_of(path) or script_suffix(data), data)


def parse(job: Parse) -> Parsed:
    source = lowering.source_of(job.data)
    language = lowering.language_of(job.suffix, source)
    if isinstance(language, str):
        return Parsed("", language)
    try:
        facts = lowering.lower(language, job.suffix, source)
        rules = _rules(facts.interface)
        for framework in frameworks_of(family_of(facts.interface.language)):
            if framework.generate:
                framework.generate(facts)
            if framework.read_source:
                framework.read_source(facts, source)
        parts = (
            replace(facts.interface, defs=depth.encoded(facts.interface.defs)),
            replace(facts.body, steps=depth.encoded(facts.body.steps)),
        )
        interface, body = (zlib.compress(msgpack.encode(part), 1) for part in parts)
    except RecursionError:
        return Parsed("", "skipped: nested over 10,000 levels deep")
    except Exception as error:  # a fault of ours on one odd file must not cost the others
        return Parsed("", f"skipped: waybook failed on it ({error!r})")
    return Parsed(facts.interface.language, facts.problem, interface, body, names_in(facts.interface, rules))


def interface_from(encoded: bytes) -> Interface:
    return _INTERFACE.decode(zlib.decompress(encoded))


def facts_in(parsed: Parsed) -> Facts:
    return Facts(interface_from(parsed.interface), _BODY.decode(zlib.decompress(parsed.body)), parsed.problem)


def _interface_at(path: str, encoded: bytes) -> Interface:
    return lowering.named_at(path, interface_from(encoded))


def unit_of(path: str, encoded: bytes) -> Unit:
    interface = _interface_at(path, encoded)
    return Unit(path, interface, _rules(interface))


def _rules(interface: Interface) -> Rules:
    return language_named(interface.language).load_rules()


def _family(encoded: bytes) -> str:
    """A suffix does not always tell it. Only the start of the interface is read: its language, as a text
    of under 32 bytes after the byte of its length."""
    start = zlib.decompressobj().decompress(encoded, 34)
    return family_of(start[2 : 2 + (start[1] & 31)].decode())


def entities_in(path: str, parsed: Parsed) -> list[EntityRow]:
    return plain_entities(unit_of(path, parsed.interface), _BODY.decode(zlib.decompress(parsed.body)))


def entities_only(repo: int, job: Link, interface: bytes) -> FileRows:
    """The rows of a file that cannot be linked: other files' edges still need their ends."""
    linked = Linked()
    linked.entities = entities_in(job.path, Parsed("", "", interface, job.body))
    return encode(Keys(repo), job.path, linked)


@cache
def _prelude_of(rules: FileRules, family: str) -> Interface:
    """A server links again after every edit, and no link changes a prelude."""
    return preludes.extended(
        rules.library.prelude(),
        frameworks_of(family),
        lambda data, suffix: language_for(suffix).lower(data, suffix),
    )


class Linker:
    def __init__(self, job: Load) -> None:
        self._root = Path(os.fsdecode(job.root))
        self._keys = Keys(job.repo)
        self._families: dict[FileRules, str] = {}
        self._own = own.framework_from(job.own_rows)
        self._wrappers = job.wrappers
        self._files = len(job.interfaces)
        interfaces = {path: interface for path, interface, _ in job.interfaces}

        def read(path: str) -> tuple[Interface, Rules]:
            interface = _interface_at(path, interfaces.pop(path))
            self._families[rules := _rules(interface)] = family_of(interface.language)
            return interface, rules

        offers = (Offer(path, _family(interface), names) for path, interface, names in job.interfaces)
        self._program = LazyProgram(self._root.name, job.paths, self._manifest, self._prelude, offers, read)
        self._evaluators = Evaluators(self._program, self._extensions)

    def _extensions(self, evaluator: Evaluator) -> list[Extension]:
        return extensions(self._families[evaluator.rules], evaluator, self._own, self._wrappers)

    def _prelude(self, rules: FileRules) -> Interface:
        return _prelude_of(rules, self._families[rules])

    def _manifest(self, path: str) -> str:
        try:
            return decode(on_disk(self._root, path).read_bytes())
        except OSError:
            return ""

    def link(self, job: Link) -> LinkResult:
        unit, body = self._program.require(job.path), _BODY.decode(zlib.decompress(job.body))
        assert unit is not None
        if job.is_put_off:
            linked = Linked()
            linked.entities, linked.reads = plain_entities(unit, body), {reads.NOT_LINKED}
            return encode(self._keys, job.path, linked), ""
        if job.wrappers is not None and job.wrappers != self._wrappers:
            self._wrappers = job.wrappers
            for evaluator in self._evaluators.values():
                *kept, _ = evaluator.extensions
                evaluator.extend([*kept, Wrappers(evaluator, job.wrappers)])
        try:
            linked, problem = link(self._evaluators[unit.rules], unit, body), ""
        except zlib.error:
            raise  # the graph's file is damaged
        except Exception as error:  # as in `parse`
            linked = Linked()
            linked.entities, linked.reads = plain_entities(unit, body), self._program.memo.take_reads()
            problem = f"{NO_CALLS}waybook failed on it ({error!r})"
        self._program.memo.trim(self._files)
        return encode(self._keys, job.path, linked), problem
