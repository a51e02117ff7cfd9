"""Which names a file changes, by the look of its text. What may change does not fold to a constant."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from typing import Final

from waybook.resolve.facts import Either, Expr, Member, Name, Param, Record, Slot, type_of

_UPDATED: Final = re.compile(
    rb"(?<![\w$\x80-\xff])([\w$\x80-\xff]++)\s*+(?:(?:[-+*/%&|^]|\*\*|<<|>>>?)=|\+\+|--)"
    rb"|(?:\+\+|--)(?:[\w$#]++\.#?){0,8}+([\w$\x80-\xff]++)"
)
_OPERATOR: Final = re.compile(
    rb"[-+*/%&|^<>](?:=|(?<=\+)\+|(?<=-)-)"
)  # far quicker to find than a name before one
_ASSIGNED_MEMBER: Final = re.compile(
    rb"""[."']#?([\w$\x80-\xff]++)(?:["']\])?\s*+(?:\?\?|\|\||&&)?=(?![=>])"""
)


def varying(value: Expr | None) -> Expr | None:
    """The same type, with no way left to a constant."""
    value = type_of(value)
    if type(value) is Record:
        return Record(value.names, tuple(map(varying, value.values)))
    return Either((value,)) if type(value) in (Slot, Name, Member, Param) else value


class Changes:
    def __init__(self, source: bytes) -> None:
        self._source = source

    @cached_property
    def updated(self) -> set[str]:
        """The variables and members in a `+=` or a `++`, which keep their type and so are not followed."""
        source, done, names = self._source, 0, set()
        for operator in _OPERATOR.finditer(source):
            if operator.end() > done:
                start = max(source.rfind(b"\n", done, operator.start()), done)
                done = source.find(b"\n", operator.end()) % (len(source) + 1)
                names |= {first or second for first, second in _UPDATED.findall(source, start, done)}
        return {name.decode(errors="replace") for name in names}

    @cached_property
    def _assignments(self) -> Counter[str]:
        return Counter(name.decode(errors="replace") for name in _ASSIGNED_MEMBER.findall(self._source))

    def of_member(self, name: str, value: Expr | None, own: int = 0) -> Expr | None:
        """A member's first value. `own` counts the assignments that give it that."""
        name = name.lstrip("#")
        return varying(value) if self._assignments[name] > own or name in self.updated else self.kept(value)

    def kept(self, value: Expr | None) -> Expr | None:
        """A value that a variable keeps: an object's properties can still be assigned."""
        if type(value) is not Record:
            return value
        return Record(value.names, tuple(map(self.of_member, value.names, value.values)))
