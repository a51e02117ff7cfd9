"""What a table finds in a file."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import Final, NamedTuple

from tree_sitter import Language, Node, Query, QueryCursor

from waybook.languages.outline.tables import TABLES
from waybook.languages.repair import tree

DEFINITIONS: Final = ("function", "class", "interface", "module", "package", "variable", "type")
_USES: Final = ("call", "use", "import")
_MAX_NAME: Final = 200  # bytes; a longer qualifier is an expression


class Mark(NamedTuple):
    """A definition from `start` to `end`, or a use. `name_at` is where its name starts.

    `other` is a definition's owner, a use's qualifier, or an import's alias.
    """

    start: int
    end: int
    kind: str
    name: str
    name_at: int
    other: str = ""


@cache
def _compiled(language: str) -> tuple[Language, Query]:
    table = TABLES[language]
    assert table.grammar is not None
    given = getattr(import_module(table.grammar.module), table.grammar.function)(*table.grammar.arguments)
    grammar = given if isinstance(given, Language) else Language(given)
    return grammar, Query(grammar, table.query)


def marks_in(language: str, source: bytes) -> list[Mark]:
    grammar, query = _compiled(language)
    found: dict[tuple[str, int], list[Mark]] = {}
    for _, captures in QueryCursor(query).matches(tree(grammar, source)):
        for mark in _marks_of(captures, source):
            found.setdefault((mark.kind, mark.start), []).append(mark)
    return [_merged(some, TABLES[language].joins_names, source) for some in found.values()]


def _text(node: Node | None, source: bytes) -> str:
    if node is None:
        return ""
    is_short = node.end_byte - node.start_byte <= _MAX_NAME
    return source[node.start_byte : node.end_byte].decode(errors="replace").strip("\"'") if is_short else "?"


def _marks_of(captures: dict[str, list[Node]], source: bytes) -> Iterator[Mark]:
    first = {capture: nodes[0] for capture, nodes in captures.items() if nodes}
    other = _text(first.get("owner") or first.get("qualifier") or first.get("alias"), source)
    for kind in (each for each in (*DEFINITIONS, *_USES) if each in first):
        name, whole = first.get("name", first[kind]), first.get("_whole", first[kind])
        if text := _text(name, source):
            yield Mark(whole.start_byte, whole.end_byte, kind, text, name.start_byte, other)


def _merged(marks: list[Mark], joint: str, source: bytes) -> Mark:
    """Of the matches at one place, the one that says most; or all the parts of a selector."""
    parts = sorted({(each.name_at, each.name) for each in marks})
    if joint and source.startswith(joint.encode(), parts[0][0] + len(parts[0][1].encode())):
        labels = (name for at, name in parts if source.startswith(joint.encode(), at + len(name.encode())))
        return min(marks, key=lambda each: each.name_at)._replace(name=joint.join([*labels, ""]))
    return min(marks, key=lambda each: (each.name_at, not each.other))
