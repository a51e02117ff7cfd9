"""Comments and directives out of C source, with no macro values known. Every line stays where it was."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

MAX_VARIANTS: Final = 3  # readings of a file whose `#if` arms cannot stand side by side

_TOKEN: Final = re.compile(
    rb"""(?=[/"'R])(?://(?:[^\n\\]|\\.?)*|/\*.*?(?:\*/|\Z)|R"([^(\s"]{0,16})\(.*?\)\1"|"(?:[^"\\\n]|\\.)*"|"""
    rb"""(?<![0-9A-Fa-f])'(?:[^'\\\n]|\\.){1,10}'|(?<=case)'(?:[^'\\\n]|\\.)')""",
    re.DOTALL,
)
_DIRECTIVE: Final = re.compile(rb"^[ \t]*#[ \t]*(\w*)((?:[^\n\\]+|\\[ \t]*\n|\\)*+)", re.MULTILINE)
_NOT_NEWLINE: Final = bytes(10 if byte == 10 else 32 for byte in range(256))
_NO_BRACKETS: Final = bytes.maketrans(b"{}();#", b"______")
_ALWAYS_FALSE: Final = re.compile(rb"\s*\(?(0|false)\)?\s*$")


class Directive(NamedTuple):
    name: bytes
    argument: bytes
    start: int
    end: int
    line: int


class Variant(NamedTuple):
    """Source that parses. `lines` are the ranges that no earlier variant had."""

    source: bytes
    lines: list[tuple[int, int]]


def blank(text: bytes) -> bytes:
    return text.translate(_NOT_NEWLINE)


class Preprocessed:
    def __init__(self, original: bytes) -> None:
        self._original = original
        self._comments: dict[int, tuple[int, int]] = {}  # by last line: those that have their lines alone
        self._line, self._counted = 1, 0
        code = _TOKEN.sub(self._mask, original)
        self._line, self._counted = 1, 0
        self.directives = [
            Directive(found[1], found[2], found.start(), found.end(), self._line_at(found.start()))
            for found in _DIRECTIVE.finditer(code)
        ]
        self._code = bytearray(code)
        for directive in self.directives:
            self._code[directive.start : directive.end] = blank(code[directive.start : directive.end])
        self._groups = self._conditionals()

    def _line_at(self, offset: int) -> int:
        self._line += self._original.count(b"\n", self._counted, offset)
        self._counted = offset
        return self._line

    def _mask(self, found: re.Match[bytes]) -> bytes:
        token = found[0]
        if token[0] == ord("R"):
            return b'""' + blank(token[2:])
        if token[0] != ord("/"):
            return token.translate(_NO_BRACKETS)
        start, end = found.span()
        if not self._original[self._original.rfind(b"\n", 0, start) + 1 : start].strip():
            first = self._line_at(start)
            above = self._comments.pop(first - 1, None) if token[1] == ord("/") else None
            self._comments[self._line_at(end)] = (above[0] if above else start, end)
        return blank(token)

    def comment_above(self, line: int) -> str:
        start, end = self._comments.get(line - 1, (0, 0))
        return self._original[start:end].decode(errors="replace")

    def original(self, directive: Directive) -> str:
        return self._original[directive.start : directive.end].decode(errors="replace")

    def _conditionals(self) -> list[list[tuple[Directive, Directive]]]:
        """The arms of each `#if`, innermost first. `#if 0` arms go, with the directives in them."""
        groups: list[list[tuple[Directive, Directive]]] = []
        stack: list[list[Directive]] = []
        for directive in list(self.directives):
            if directive.name in (b"if", b"ifdef", b"ifndef"):
                stack.append([directive])
            elif directive.name.startswith((b"el", b"endif")) and stack:
                opening = stack[-1][-1]
                stack[-1].append(directive)
                if _is_dead(opening):
                    self._code[opening.end : directive.start] = blank(
                        self._code[opening.end : directive.start]
                    )
                    self.directives = [
                        d for d in self.directives if not opening.end < d.start < directive.start
                    ]
                if directive.name == b"endif":
                    marks = stack.pop()
                    arms = [arm for arm in zip(marks, marks[1:], strict=False) if not _is_dead(arm[0])]
                    groups += [arms] if len(arms) > 1 else []
        return groups

    def variants(self) -> Iterator[Variant]:
        """Arms that are whole declarations or statements all stay. Of others, each variant has one."""
        for choice in range(MAX_VARIANTS):
            code, fresh, has_more = bytearray(self._code), [], False
            for arms in self._groups:
                texts = [bytes(code[opening.end : closing.start]) for opening, closing in arms]
                if all(map(_is_whole, texts)):
                    continue
                has_more = has_more or any(b"(" in text for text in texts[choice + 1 :])
                for number, ((opening, closing), text) in enumerate(zip(arms, texts, strict=True)):
                    if number != min(choice, len(arms) - 1):
                        code[opening.end : closing.start] = blank(text)
                    elif number == choice:
                        fresh.append((opening.line, closing.line))
            yield Variant(bytes(code), fresh)
            if not has_more:
                return


def _is_dead(opening: Directive) -> bool:
    return opening.name in (b"if", b"elif") and bool(_ALWAYS_FALSE.match(opening.argument))


def _is_whole(arm: bytes) -> bool:
    text = arm.strip()
    balanced = text.count(b"{") == text.count(b"}") and text.count(b"(") == text.count(b")")
    return not text or (balanced and text[-1] in b";}," and not text.startswith((b"}", b"else", b"{")))
