"""Groovy's definitions and calls, by patterns: its grammars fail on most real files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final

from waybook.languages.outline.marks import Mark
from waybook.languages.repair import blanked

_INERT: Final = re.compile(
    rb"""//.*|/\*(?s:.*?)(?:\*/|\Z)|(\"\"\"|''')(?s:.*?)(?:\1|\Z)|(["'])(?:(?!\2)[^\\\n]|\\.)*+\2?"""
)
_KEYWORD: Final = rb"(?:if|else|for|while|switch|catch|try|new|return|throw|assert|case|in|synchronized)\b"
_CLASS: Final = re.compile(rb"(?<![\w.])(?:class|interface|trait|enum) ++(?P<name>\w++)[\w\s.,<>?]{0,400}+\{")
_FUNCTION: Final = re.compile(
    rb"(?m)^[ \t]*+(?!%b)(?P<before>(?:[\w@.<>,?\[\]]++ ++){0,8})(?P<name>\w++|[\"'].{1,200}?[\"']) *+"
    rb"\((?:[^(){}]|\([^()]{0,200}+\)){0,1000}+\)(?:\s*+throws[\w\s.,]{1,200}+)?\s*+\{" % _KEYWORD
)
_IMPORT: Final = re.compile(rb"(?m)^import ++(?:static ++)?([\w.]*\w)")
_CALL: Final = re.compile(
    rb"(?<![\w@])(?:(?P<qualifier>\w++|[)\]])\s*+[?*]?\.\s*+)?(?!%b)(?P<name>[A-Za-z_]\w*+)(?=\(| \{)"
    % _KEYWORD
)


def marks_in(source: bytes) -> Iterator[Mark]:
    code = _INERT.sub(_without_text, source)
    ends: dict[int, int] = {}  # by where a block's first character is
    opened: list[int] = []
    for brace in re.finditer(rb"[{}]", code):
        if brace[0] == b"{":
            opened.append(brace.end())
        elif opened:
            ends[opened.pop()] = brace.end()

    def definition(found: re.Match[bytes], kind: str) -> Mark:
        name = source[found.start("name") : found.end("name")].decode(errors="replace").strip("\"'")
        start = found.start("before") if kind == "function" else found.start()
        return Mark(start, ends.get(found.end(), len(code)), kind, name, found.start("name"))

    classes = [definition(found, "class") for found in _CLASS.finditer(code)]
    names = {each.name.encode() for each in classes}
    yield from classes
    for found in _FUNCTION.finditer(code):
        if found["before"] or found["name"] in names:  # else it is a call with a closure
            yield definition(found, "function")
    for found in _IMPORT.finditer(code):
        yield Mark(*found.span(), "import", found[1].decode(), found.start(1))
    for found in _CALL.finditer(code):
        name, qualifier = found["name"].decode(), (found["qualifier"] or b"").decode()
        if code[found.end()] == ord("(") or name[0].islower():
            yield Mark(*found.span("name"), "call", name, found.start("name"), qualifier)


def _without_text(found: re.Match[bytes]) -> bytes:
    """A string keeps its quotes, since one may name a method."""
    text = found[0]
    return text[:1] + blanked(text[1:-1]) + text[:1] if found[2] and text[1:] else blanked(text)
