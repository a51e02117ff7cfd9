"""Keeps a parse error from spreading, by parsing a file one declaration at a time when it has to.

One macro that the grammar does not accept can make it lose a whole class, or all that follows. Braces are
more reliable than that, so they say where each declaration ends.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from tree_sitter import Language, Node, Parser

from waybook.languages.recovery import errors, parse_spans

_PUNCTUATION: Final = re.compile(rb"[{};]")
_BRACE: Final = re.compile(rb"[{}]")
_ENDS_IN_SEMICOLON: Final = re.compile(rb"[^{}();]*;")
_RECORD: Final = re.compile(rb"\b(?:class|struct|union|enum)\b[^(){}]*\Z|=\s*\Z")
_CONTAINER: Final = re.compile(rb'\b(?:namespace|class|struct)\b[^(){}]*\Z|extern\s*"[^"]*"\s*\Z')
_CONTINUES: Final = re.compile(rb"\s*(?:[,{;)]|catch\b)")
_OLD_STYLE_HEAD: Final = re.compile(rb"\w\s*\([\w\s,]+\)\s*\n\s*\w[^(){}]*\Z")

Span = tuple[int, int]


class _Declaration(NamedTuple):
    start: int
    end: int
    inside: Span | None  # of a namespace's or a class's braces


def is_within(node: Node, kind: str) -> bool:
    while node.parent is not None:
        node = node.parent
        if node.type == kind:
            return True
    return False


def _is_derailed(root: Node, source: bytes) -> bool:
    return any(
        error.type == "}"
        or _BRACE.search(source, error.start_byte, error.end_byte)
        or not is_within(error, "compound_statement")
        for error in errors(root)
    )


class Pieces:
    """Each piece is a tree of its own: one declaration, inside the heads of what is around it."""

    def __init__(self, language: Language, source: bytes) -> None:
        self._language = language
        self._source = source
        self.whole = Parser(language).parse(source).root_node

    def __iter__(self) -> Iterator[Node]:
        if not self.whole.has_error or not _is_derailed(self.whole, self._source):
            yield self.whole
            return
        yield from self._split((0, len(self._source)), [], [])

    def _split(self, span: Span, heads: list[Span], tails: list[Span]) -> Iterator[Node]:
        for start, end, inside in self._declarations(*span):
            root = parse_spans(self._language, self._source, [*heads, (start, end), *tails])
            if inside is not None and _is_derailed(root, self._source):
                yield from self._split(inside, [*heads, (start, inside[0])], [(inside[1], end), *tails])
            else:
                yield root

    def _declarations(self, start: int, limit: int) -> Iterator[_Declaration]:
        source, position = self._source, start
        while found := _PUNCTUATION.search(source, position, limit):
            position, inside = found.end(), None
            head = source[max(start, found.start() - 2000) : found.start()]
            if found[0] == b"{":
                closing = self._closing_brace(position, limit)
                if closing is None and not _CONTAINER.search(head):
                    position = self._next_at_margin(position, limit)  # its closing brace is missing
                else:
                    closing = limit if closing is None else closing
                    inside = (position, closing) if _CONTAINER.search(head) else None
                    position = min(closing + 1, limit)
                    if _RECORD.search(head) and (rest := _ENDS_IN_SEMICOLON.match(source, position, limit)):
                        position = rest.end()
                    elif inside is None and _CONTINUES.match(source, position, limit):
                        continue  # a brace initialiser in a function's head
            elif found[0] == b";" and _OLD_STYLE_HEAD.search(head):
                continue
            yield _Declaration(start, position, inside)
            start = position
        if source[start:limit].strip():
            yield _Declaration(start, limit, None)

    def _closing_brace(self, position: int, limit: int) -> int | None:
        depth = 1
        for brace in _BRACE.finditer(self._source, position, limit):
            depth += 1 if brace[0] == b"{" else -1
            if not depth:
                return brace.start()
        return None

    def _next_at_margin(self, position: int, limit: int) -> int:
        found = re.compile(rb"\n(?=[A-Za-z_])").search(self._source, position, limit)
        return found.end() if found else limit
