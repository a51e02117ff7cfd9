"""How Kotlin is laid out, and what must be kept from its grammar.

The grammar misreads two common forms without reporting an error. `@Preview(dark = true) private fun A() {}`
becomes an expression, and `get<Cart>(id)` two comparisons. So annotations are always parsed apart from the
code, and such a type argument is blanked and read from the text.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Final, NamedTuple

import tree_sitter_kotlin
from tree_sitter import Language, Node

from waybook.languages.repair import STRING, Layout, Syntax, blanked, hidden, tree

_TEMPLATE: Final = rb'"(?:\\.|\$\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}|[^"\\\n])*+"'
_LAYOUT: Final = Layout(
    string=rb'"""[\s\S]*?"{3,}|`[^`\n]*+`|%b|%b' % (_TEMPLATE, STRING),
    opens=rb"(?:\{|->)\Z",
    continues=rb"[{:=.?]|&&|\|\||(?:else|catch|finally|where|by)\b",
    annotation=rb"@",
    end=b"",
)
_ANNOTATION: Final = re.compile(rb"@(?<![\w`]@)(?:(\w+):)?([A-Za-z_][\w.]*+)(\()?")
_BRACKET: Final = re.compile(rb"[()]")
_TYPE_ARGUMENT: Final = re.compile(rb"<(?<=\w<)([A-Z][\w.]*+)>(?= *[({])")
_DECLARES: Final = re.compile(rb"\b(?:class|interface) +\w+\Z")
# Group 1 of each is of no account to the graph.
_IGNORABLE: Final = (
    rb"\w( & Any)\b",
    rb"[\w>]( by [\w.]+)(?=\s*,)",
    rb"(\$\$+)0",  # before a string
    rb"\b(suspend) *\{",
    rb"(?m)^[ \t]*(context\([^()]*\))",
    rb"(?m)^[ \t]*(?:is|in|else|[A-Z])[^\n(){}]*?( if [^\n]*?) ->",
)
_SOFT_KEYWORDS: Final = re.compile(
    rb"(?m)^[ \t]*+(get|set)(?=\([^)\w]|\([\w.]+[,(]|\([^()\n]*\)\s*\{)(?<!\bset)"
    rb"|\b(dynamic|override|open|data|value|inner|actual|expect|final|internal|operator|annotation|init"
    rb"|sealed|const|external|inline|infix|abstract|enum|public|private|protected|where|suspend)"
    rb"(?=[(.]| *=(?!=))"
)
_CONSTRUCTOR_BELOW: Final = re.compile(rb"\bclass \w+(?:<[^\n{}]*>)? *(\n\s*(?:\w+\s+)?constructor)\(")
_CLOSES_ON_ITS_LINE: Final = re.compile(
    rb"(?m)\b(?:class|interface|object)\b[^{}\n]*\{[^{}\n]*\b(?:fun|va[lr])\b(?:[^{}\n]|\{[^{}\n]*\})*?( )\}"
)


def _masked(source: bytes) -> bytes:
    code = _LAYOUT.code_of(source)
    text = hidden(source, _IGNORABLE, code)
    for found in re.finditer(rb"=\s*(\[\])", code):
        text[found.start(1) : found.end(1)] = b"0 "
    for found in _CONSTRUCTOR_BELOW.finditer(code):  # its bracket moves up to the line of the class
        text[found.start(1) : found.end()] = b"(" + blanked(found[1])
    for found in _SOFT_KEYWORDS.finditer(code):
        text[found.start(found.lastindex or 0)] = ord("_")
    for found in _CLOSES_ON_ITS_LINE.finditer(code):
        text[found.start(1)] = ord(";")
    return bytes(text)


SYNTAX: Final = Syntax(Language(tree_sitter_kotlin.language()), _LAYOUT, _masked)


class Annotation(NamedTuple):
    """`node` is a call or a name. `start` is at the `@`."""

    start: int
    target: bytes
    node: Node


class File(NamedTuple):
    """`code` has no comments and no annotations. `type_arguments` are by where the name before them ends."""

    source: bytes
    code: bytes
    root: Node
    problem: str
    annotations: list[Annotation]
    type_arguments: dict[int, str]


def parse(source: bytes) -> File:
    parsed = SYNTAX.parse(source, _separate(source).text)
    apart = _separate(parsed.source)  # a repair may have moved them
    return File(
        parsed.source,
        apart.code,
        parsed.root,
        parsed.problem,
        _annotations(parsed.source, apart.spans),
        apart.type_arguments,
    )


class _Separated(NamedTuple):
    text: bytes
    code: bytes
    spans: list[tuple[int, int, int, bytes]]  # where an annotation starts, its name does, and it ends
    type_arguments: dict[int, str]


@lru_cache(maxsize=1)
def _separate(source: bytes) -> _Separated:
    if b"@" not in source and not _TYPE_ARGUMENT.search(source):
        return _Separated(source, source, [], {})
    code, text = bytearray(_LAYOUT.code_of(source)), bytearray(source)
    spans, end = [], 0
    for found in _ANNOTATION.finditer(bytes(code)):
        if found.start() >= end:
            end = _closing(code, found.end()) if found[3] else found.end()
            spans.append((found.start(), found.start(2), end, found[1] or b""))
    for start, _, end, _ in spans:
        code[start:end] = text[start:end] = blanked(source[start:end])
    type_arguments = {}
    for found in _TYPE_ARGUMENT.finditer(bytes(code)):
        start, end = found.span()
        if not _DECLARES.search(code, max(0, start - 100), start):
            type_arguments[start], text[start:end] = found[1].decode(), b" " * (end - start)
    return _Separated(bytes(text), bytes(code), spans, type_arguments)


def _closing(code: bytearray, start: int) -> int:
    """Just past the bracket that closes the one before `start`; or `start`, if none does."""
    depth = 1
    for bracket in _BRACKET.finditer(code, start):
        depth += 1 if bracket[0] == b"(" else -1
        if not depth:
            return bracket.end()
    return start


def _annotations(source: bytes, spans: list[tuple[int, int, int, bytes]]) -> list[Annotation]:
    if not spans:
        return []
    text = bytearray(blanked(source[: spans[-1][2]]) + b"\n")
    for _, name, end, _ in spans:
        text[name:end] = source[name:end]
        text[end] = text[end] if text[end] == ord("\n") else ord(";")
    nodes = {node.start_byte: node for node in tree(SYNTAX.grammar, bytes(text)).named_children}
    return [Annotation(start, target, nodes[name]) for start, name, _, target in spans if name in nodes]
