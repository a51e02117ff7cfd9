"""How Dart is laid out, and the valid syntax that its grammar lacks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final

from tree_sitter_language_pack import get_language

from waybook.languages.repair import STRING, Layout, Parsed, Syntax, hidden

_LAYOUT: Final = Layout(
    string=rb"""\"\"\"[\s\S]*?\"\"\"|'''[\s\S]*?'''|\br'[^'\n]*+'|""" + STRING, annotation=rb"@"
)
# Group 1 of each is of no account to the graph.
_IGNORABLE: Final = (
    rb"(?m)^(library;)",
    rb"(?m)^[ \t]*+((?!default\b)\w++:)\s*+(?:for|while|do|if|switch|try|\{\n)\b",  # a label
    rb"(?m)^[ \t]*+(abstract|external) (?:final|covariant|[\w<>?, ]++;)",
    rb"[\[{(,:]\s*+(\?)(?=[\w(])",  # an item that is left out if it is null
)
_TYPE_ARGUMENT: Final = re.compile(rb"<(?<=\w<)([\w.]++)>(?=\()")
_BEFORE_A_CALL: Final = re.compile(
    rb"(?:[.=(,:;{}\[|&!+]|=>| \?\??|\b(?:return|await|yield|throw|else))\s*+\w++\Z"
)
_NAMES: Final = re.compile(rb"\b(set|get|late|required|base|when|sealed)(?=\s*+[.;,)=?!\[]|\()")
_EMPTY_PATTERN: Final = re.compile(rb"(?m)(?:\bcase|^ *|\|\|) ?[A-Z]\w*(\(\))(?=:| *=>| *\|\|| when\b)")
_SHORTHAND: Final = re.compile(rb"(?:[(,:\[=]|=>|\breturn|\bcase)\s*+(\.)(?=[a-z])")  # `.center`


def _masked(source: bytes) -> bytes:
    code = _LAYOUT.code_of(source)
    text = hidden(source, _IGNORABLE, code)
    for pattern in (_NAMES, _SHORTHAND):
        for found in pattern.finditer(code):
            text[found.start(1)] = ord("_")
    for found in _EMPTY_PATTERN.finditer(code):
        text[found.start(1) : found.end(1)] = b" _"
    return bytes(text)


SYNTAX: Final = Syntax(get_language("dart"), _LAYOUT, _masked)


def parse(source: bytes) -> tuple[Parsed, dict[int, str]]:
    """The grammar reads `read<Cart>(id)` as two comparisons, with no error. So such a type argument is
    blanked, and given by where the name before it ends."""
    text = bytearray(source)
    for found in _type_arguments(source):
        text[found.start() : found.end()] = b" " * len(found[0])
    parsed = SYNTAX.parse(source, bytes(text))
    return parsed, {found.start(): found[1].decode() for found in _type_arguments(parsed.source)}


def _type_arguments(source: bytes) -> Iterator[re.Match[bytes]]:
    for found in _TYPE_ARGUMENT.finditer(source):
        if _BEFORE_A_CALL.search(source, max(0, found.start() - 100), found.start()):
            yield found
