"""A file in outline, to facts.

A use is a `Name`, or a `Member` of its `QUALIFIER`. An import is a `Kind.OPEN`, with any alias as its `doc`.
A grammar's errors are not reported: many lack valid syntax, and no outline claims to be whole.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import partial
from typing import Final

from waybook.languages import columns
from waybook.languages.lowering import MAX_SIGNATURE, shorten, summary
from waybook.languages.outline import LANGUAGES, groovy, marks, sql
from waybook.languages.outline.marks import DEFINITIONS, Mark
from waybook.languages.outline.tables import TABLES
from waybook.resolve.facts import (
    WILDCARD,
    Body,
    Call,
    Def,
    Expr,
    Facts,
    Flag,
    Import,
    Interface,
    Kind,
    Member,
    Name,
    Op,
    Role,
    Span,
    Step,
)

QUALIFIER: Final = "qualifier"
_COMMENT: Final = re.compile(
    rb"[ \t]*+(?:--+ ?\|?|#++(?!!|i[mn]|pragma)|//[/!]?|%++|;;++|![>!]?|/?\*++/?|\(\*++)(.*?)(?:\*[/)])?\s*"
)
_BY_PATTERNS: Final[dict[str, Callable[[bytes], Iterable[Mark]]]] = {
    "groovy": groovy.marks_in,
    "sql": sql.marks_in,
}
_LOCAL: Final = re.compile(rb"static |[ \t]*+(?:local|defp) ")
_PARAMETERS: Final = re.compile(rb"(?: = function)? ?\(([^()\n]{0,400})\)")
_MAX_BLANKS: Final = 1000  # after a definition, that its node may take in
_MAX_COMMENT_LINES: Final = 30


def index_key(name: str) -> str:
    return f"outline {name.casefold()}"


def lower(source: bytes, suffix: str) -> Facts:
    language = next(each for each in LANGUAGES if suffix in each.suffixes)
    found = _BY_PATTERNS.get(language.name, partial(marks.marks_in, language.name))(source)
    file = _File(source, language.name)
    for mark in sorted(found, key=lambda each: (each.start, -each.end, each.kind not in DEFINITIONS)):
        file.add(mark)
    columns.count_in_characters(file.steps, source)
    return Facts(Interface(language.name, file.defs, []), Body(file.spans, file.steps))


class _File:
    def __init__(self, source: bytes, language: str) -> None:
        self._source = source
        self._separator = re.compile(TABLES[language].separator)
        self._starts = [0, *(found.end() for found in re.finditer(b"\n", source))]
        self.defs = [Def(Kind.FILE, "", 0)]
        self.spans = [Span(1, max(1, len(self._starts) - (source[-1:] in (b"\n", b""))))]
        self.steps: list[Step] = []
        self._open = [(0, len(source) + 1)]  # the definitions around, each with its end
        self._package = 0
        self._names: set[int] = set()  # where those of the definitions start
        self._parameters: dict[int, list[str]] = {}  # by function; they hide the functions of other files
        self._has_globals = TABLES[language].reach == "everywhere"
        self._last: dict[int, int] = {}  # by parent, its latest definition

    def add(self, mark: Mark) -> None:
        while self._open[-1][1] <= mark.start:
            self._open.pop()
        if mark.kind in DEFINITIONS:
            self._define(mark)
        elif mark.kind == "import":
            self.defs.append(
                Def(Kind.OPEN, WILDCARD, 0, Flag.NOT_EXPORTED, value=Import(mark.name), doc=mark.other)
            )
            self.spans.append(Span(self._line(mark.start), self._line(mark.start)))
            self._step(Role.IMPORT, Import(mark.name), mark.name_at)
        elif mark.name_at not in self._names:
            qualifier, name = self._split(mark)
            if not qualifier and any(name in self._parameters.get(each, ()) for each, _ in self._open):
                return
            used = Member(Op(QUALIFIER, (Name(qualifier),)), name) if qualifier else Name(name)
            at = mark.name_at + len(mark.name.encode()) - len(name.encode())
            if mark.kind == "call":
                self._step(Role.CALL, Call(used, spread=True), at)
            else:
                self._step(Role.TOUCH, used, at)

    def _split(self, mark: Mark) -> tuple[str, str]:
        found = list(self._separator.finditer(mark.name, 1, len(mark.name) - 1))
        if mark.other or not found or mark.kind in ("module", "package"):
            return mark.other, mark.name.lstrip("&")
        return mark.name[: found[-1].start()], mark.name[found[-1].end() :]

    def _line(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def _without_blanks(self, end: int) -> int:
        start = max(0, end - _MAX_BLANKS)
        return start + len(self._source[start:end].rstrip())

    def _step(self, role: Role, expr: Expr, at: int) -> None:
        line = self._line(at)
        self.steps.append(Step(self._open[-1][0], line, role, expr, at - self._starts[line - 1] + 1))

    def _define(self, mark: Mark) -> None:
        (owner, name), parent = self._split(mark), self._open[-1][0] or self._package
        first, last = self._line(mark.start), self._line(self._without_blanks(mark.end) - 1)
        kind = Kind.NAMESPACE if mark.kind == "package" else Kind(mark.kind)
        owner_name = Name(" ".join(owner.split())) if owner else None
        definition = Def(
            kind, " ".join(name.split()), 0 if mark.kind == "package" else parent, owner=owner_name
        )
        self._names.add(mark.name_at)
        index = self._last.get(definition.parent, 0)
        if index and (self.defs[index].kind, self.defs[index].name, self.defs[index].owner) == (
            kind,
            name,
            owner_name,
        ):
            self.spans[index].line_end = max(first, last)  # a further clause
        else:
            is_local = bool(_LOCAL.match(self._source, self._starts[first - 1]))
            definition.flags, definition.index_keys = Flag.NOT_EXPORTED * is_local, (index_key(name),)
            self._last[definition.parent] = index = len(self.defs)
            self.defs.append(definition)
            self.spans.append(
                Span(first, max(first, last), self._signature(mark), self._comment_above(first))
            )
        self._open.append((index, mark.end))
        if self._has_globals and (
            listed := _PARAMETERS.match(self._source, mark.name_at + len(mark.name.encode()))
        ):
            self._parameters[index] = re.findall(r"\w+", listed[1].decode(errors="replace"))
        if mark.kind == "package":
            if self._package:
                self.spans[self._package].line_end = max(first - 1, self.spans[self._package].line_start)
            self._package, self.spans[index].line_end = index, self.spans[0].line_end

    def _signature(self, mark: Mark) -> str:
        """The line that has its name. A variable's value may be a secret."""
        start = max(mark.start, self._starts[self._line(mark.name_at) - 1])
        line = self._source[start : min(mark.end, start + 8 * MAX_SIGNATURE)].partition(b"\n")[0]
        heading = re.split(r"\{|, do:| do$| =(?: |$)", line.decode(errors="replace"), maxsplit=1)[0]
        return shorten(heading if mark.name[-3:] in heading else mark.name, MAX_SIGNATURE)

    def _comment_above(self, line: int) -> str:
        lines: list[bytes] = []
        for number in range(line - 1, max(0, line - _MAX_COMMENT_LINES), -1):
            if not (
                found := _COMMENT.fullmatch(self._source, self._starts[number - 1], self._starts[number])
            ):
                break
            lines.append(found[1])
        return summary(b"\n".join(reversed(lines)).decode(errors="replace"))
