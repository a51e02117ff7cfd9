"""Parsing, with the syntax that the grammar lacks masked. No mask moves a byte."""

from __future__ import annotations

import re
from typing import Final, NamedTuple

import tree_sitter_go
from tree_sitter import Language, Node

from waybook.languages import recovery

_GRAMMAR: Final = Language(tree_sitter_go.language())
_TOP_LEVEL: Final = re.compile(rb"^(?://.*\n){0,40}(?:func|type|var|const|import)\b", re.MULTILINE)
# The grammar wants a type after `new` and `make`. Under other names, they take expressions.
_TAKES_VALUE: Final = re.compile(
    rb"\b(?:new|make)(?=\((?![*(]*(?:\[|<-|(?:map|chan|func|struct|interface)\b)))"
)
_ONE_LINE_CONSTANTS: Final = re.compile(rb"\b(const \(.{0,500}[^;\s]) \)$", re.MULTILINE)
_GENERIC_METHOD: Final = re.compile(rb"^func (\([^()\n]*\))( \w+)\[.", re.MULTILINE)


class Parsed(NamedTuple):
    """`receivers` has those of generic methods, which are parsed as functions, by where each starts."""

    nodes: list[Node]
    problem: str = ""
    receivers: dict[int, Node | None] | None = None


def parse(source: bytes) -> Parsed:
    source = source if source.endswith(b"\n") else source + b"\n"
    statements = recovery.Statements(_GRAMMAR, source, _TOP_LEVEL)
    if not statements.problem:
        return Parsed(statements.nodes)
    masked = _TAKES_VALUE.sub(lambda name: name[0].upper(), source)
    masked = _GENERIC_METHOD.sub(_without_receiver, _ONE_LINE_CONSTANTS.sub(rb"\1;)", masked))
    if masked != source:
        statements = recovery.Statements(_GRAMMAR, masked, _TOP_LEVEL)
    if not statements.problem:
        return Parsed(statements.nodes, "", _receivers(source))
    # Beside an error, a function's local declarations may pass for the package's.
    nodes = (inner for node in statements.nodes for inner in (node.children if node.is_error else [node]))
    return Parsed(
        [node for node in nodes if node.start_point[1] == 0], statements.problem, _receivers(source)
    )


def _without_receiver(method: re.Match[bytes]) -> bytes:
    return method[0].replace(method[1], b" " * len(method[1]), 1)


def _receivers(source: bytes) -> dict[int, Node | None]:
    plain = _GENERIC_METHOD.sub(rb"func \1\2()", source)
    found = {}
    for method in _GENERIC_METHOD.finditer(source):
        for node in recovery.parse_spans(_GRAMMAR, plain, [method.span()]).children:
            found[method.start()] = node.child_by_field_name("receiver")
    return found
