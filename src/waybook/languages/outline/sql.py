"""SQL's definitions and calls, by patterns: no grammar reads the procedures of every dialect."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final

from waybook.languages.outline.marks import Mark
from waybook.languages.repair import blanked

_INERT: Final = re.compile(rb"--.*|/\*(?s:.*?)(?:\*/|\Z)|'(?:[^'\n]|'')*+'")
_NAME: Final = rb"""(?:["`\[]?\w++["`\]]?\.)*+["`\[]?(?P<name>\w++)"""
_CREATE: Final = re.compile(
    rb"(?im)^[ \t]*+(?P<whole>create\s++(?:\w++(?:\s*=\s*\S++)?\s++){0,4}?"
    rb"(?P<what>table|view|function|procedure|proc|trigger|type)\s++(?:if\s++not\s++exists\s++)?"
    + _NAME
    + b")"
)
_END: Final = re.compile(rb"(?s)(\$\w*+\$).*?\1|(?i:\bbegin\b.*?\nend\b)|(?P<end>;|\n(?i:go)\b)")
_CALL: Final = re.compile(
    rb"(?i)(?<![\w.])(?:(?:call|exec(?:ute)?)\s++(?!function|procedure)|(?=[\w.]++\s*+\())" + _NAME
)
_TABLE: Final = re.compile(
    rb"(?i)\b(?:from|join|into|update|references|(?:alter|truncate)\s++table)\s++" + _NAME
)
_KINDS: Final = {b"table": "class", b"view": "class", b"type": "type"}


def marks_in(source: bytes) -> Iterator[Mark]:
    """Only what is inside a definition is a use: a dump has millions of rows."""
    code = _INERT.sub(lambda found: blanked(found[0]), source)
    starts = list(_CREATE.finditer(code))
    for found, limit in zip(starts, [*(each.start() for each in starts[1:]), len(code)], strict=False):
        ends = (each.end() for each in _END.finditer(code, found.end(), limit) if each["end"])
        end = next(ends, limit)
        kind = _KINDS.get(found["what"].lower(), "function")
        yield Mark(found.start("whole"), end, kind, found["name"].decode(), found.start("name"))
        tables = {each.start("name"): each for each in _TABLE.finditer(code, found.end(), end)}
        calls = {each.start("name"): each for each in _CALL.finditer(code, found.end(), end)}
        for at, each in (calls | tables).items():
            yield Mark(at, each.end(), "use" if at in tables else "call", each["name"].decode(), at)
