"""What bears out one call: an edge of the graph, or a line of the caller that the model was shown."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Final, NamedTuple

from waybook.agent.answers import Status
from waybook.agent.toolbox import Reading
from waybook.model import Entity, Score, Via
from waybook.operations.base import Query
from waybook.operations.lookup import source_lines
from waybook.store.reader import Link, Stored

ROUTINES: Final = frozenset({"function", "method", "macro"})
_DEFINING: Final = frozenset({"def", "function", "fn", "func", "class"})
_BODILESS: Final = frozenset({"abstract", "abstractmethod", "virtual", "NotImplementedError"})
# After the name: its arguments, perhaps behind type arguments, a macro's `!` or JavaScript's `?.`.
_ARGUMENTS: Final = re.compile(r"(?:(?:: : )?< [^;(){}]* > |! |\? \. )?\(")
_LOOKAHEAD: Final = 40  # tokens


class Proof(NamedTuple):
    status: Status
    score: float
    caller: Entity
    callee: Entity
    file_path: str
    line: int
    via: Via | None


class Evidence:
    def __init__(self, query: Query, readings: Sequence[Reading]) -> None:
        self._query = query
        self._graph = query.graph
        # A stale graph's lines are not those of the files.
        self._readings = [] if query.view.stale else readings
        self.lines = cache(lambda path: source_lines(query, path))
        self._read_calls = cache(self._find_read_calls)

    def proof(self, callers: Sequence[Stored], callees: Sequence[Stored]) -> Proof | None:
        """Each end is the overloads of one name."""
        keys = {each.key for each in callees}
        links = [link for link in self.links(callers, keys) if link.relation == "calls" and _is_sure(link)]
        if link := max(links, key=lambda link: link.score, default=None):
            ends = self._graph.entity(link.source), self._graph.entity(link.target)
            return Proof("graph", link.score, *ends, self._graph.path_of(link.file), link.line, link.via)
        callee = callees[0].entity
        if callee.type in ("file", "module", "section"):
            return None
        for caller in callers:
            for line in self._read_calls(caller.key, callee.name):
                if not self._goes_elsewhere(caller.key, line, callee):
                    return Proof("code", 0, caller.entity, callee, caller.entity.file_path, line, "confirmed")
        return None

    def links(self, sources: Sequence[Stored], targets: set[int]) -> Iterator[Link]:
        return (link for each in sources for link in self._graph.outgoing(each.key) if link.target in targets)

    def _find_read_calls(self, key: int, name: str) -> list[int]:
        caller = self._graph.entity(key)
        readings = [
            each
            for each in self._readings
            if each.file_path == caller.file_path
            and each.first <= caller.line_end
            and caller.line_start <= each.last
        ]
        if not readings or caller.type == "section":
            return []
        texts = self.lines(caller.file_path)
        inner = [
            range(entity.line_start, entity.line_end + 1)
            for _, _, entity in self._graph.reader.in_file(self._graph.reader.key(caller.file_path))
            if entity.type in ROUTINES and _lies_in(entity, caller)
        ]
        return [
            line
            for line in self._calling_lines(caller, name)
            if not any(line in span for span in inner)
            # The text must match too: a long result is cut, and the file may have changed since.
            and any(
                each.first <= line <= each.last and texts[line - 1].strip() in each.shown for each in readings
            )
        ]

    def _calling_lines(self, caller: Entity, name: str) -> Iterator[int]:
        """Comments, strings and definitions do not call."""
        tokens = self._query.anchors.tokens(caller)
        texts = [token.text for token in tokens]
        own = texts.index(caller.name) if caller.type != "file" and caller.name in texts else -1
        wanted = re.findall(r"\w+|\S", name)
        for number in range(own + 1, len(texts)):
            before, end = texts[number - 1] if number else "", number + len(wanted)
            if texts[number:end] != wanted or before in _DEFINING:
                continue
            after = " ".join(texts[end : end + _LOOKAHEAD])
            if caller.language == "ruby":  # brackets are optional, and `save!` is not `save`
                is_call = after.startswith("(") or (before == "." and not after.startswith(("!", "?")))
            else:
                is_call = bool(_ARGUMENTS.match(after))
            if is_call:
                yield tokens[number].line

    def _goes_elsewhere(self, key: int, line: int, callee: Entity) -> bool:
        """Whether the graph binds that call to a namesake, and to one that stands in for no other code."""
        bound = [
            link.target
            for link in self._graph.outgoing(key)
            if link.relation in ("calls", "instantiates")
            and _is_sure(link)
            and link.via != "confirmed"
            and str(line) in (str(link.line), *(link.other_lines or "").split())
            and self._graph.entity(link.target).name == callee.name
        ]
        return bool(bound) and not (callee.type == "method" and any(map(self._is_open, bound)))

    def _is_open(self, key: int) -> bool:
        """An interface's method may be implemented by a class that does not say so."""
        method = self._graph.entity(key)
        owners = (
            self._graph.entity(link.source)
            for link in self._graph.incoming(key)
            if link.relation == "contains"
        )
        if any(owner.type == "interface" or "Protocol" in owner.signature for owner in owners):
            return True
        return method.type == "method" and any(
            t.text in _BODILESS for t in self._query.anchors.tokens(method)
        )


def _is_sure(link: Link) -> bool:
    return link.score > Score.GUESS


def _lies_in(inner: Entity, outer: Entity) -> bool:
    spans = [(each.line_start, each.line_end) for each in (inner, outer)]
    is_within = outer.line_start <= inner.line_start and inner.line_end <= outer.line_end
    return is_within and (spans[0] != spans[1] or outer.type not in ROUTINES)
