"""Keeping in a file's interface what may become a URL or a topic in another file.

    def api_url(path: str) -> str:
        return f"{BASE}/api/{path}"

Types need nothing of this body, and an interface keeps no function's text, or editing a message would relink
its callers. So only what looks like an address is kept, in `Def.address`: for a function what it returns, and
for a field what it is assigned.

Where a lowering keeps only the type of a parameter or a local, one that may be an address gets a step of that
type which also says what it was given. Such a step is no constant to `resolve/constants.py`.
"""

from __future__ import annotations

import re
from collections import defaultdict
from functools import lru_cache
from typing import TYPE_CHECKING, Final

from tree_sitter import Node

from waybook.resolve.facts import (
    Call,
    Either,
    Expr,
    Joined,
    Kind,
    Literal,
    Member,
    Name,
    Op,
    Param,
    Record,
    Role,
    Slot,
    This,
    Typed,
    called,
    last_name,
    type_of,
)

if TYPE_CHECKING:
    from waybook.languages.lowering import Lowering

GIVEN: Final = "given"  # an `Op` with a variable's value
SET: Final = "set"  # an `Op` with a member that is assigned, and its value

_NAME: Final = re.compile(r"(?i)ur[li]|endpoint|host|topic|queue|subject|exchange|channel|client|http|api")
_OF_A_BROKER: Final = re.compile(r"(?:Queue|Exchange|Topic|durable)$")
_LOCAL: Final = re.compile(rf"{_NAME.pattern}|path|route|routing|resource|method|verb|service|action|address")
_BASE: Final = re.compile(r"(?i)(?:base|root)_?ur[li]")
_CONNECTION: Final = re.compile(r"(?i)conn|client|http|request|faraday")
_PARTS_OF_A_REQUEST: Final = frozenset({"Method", "RequestUri", "BaseAddress", "Scheme", "Host", "Path"})
_TEXT: Final = re.compile(r"[^\s<>]*/[^\s<>]*|(?i:get|post|put|patch|delete)")
_HOLDERS: Final = (Kind.FUNCTION, Kind.VARIABLE)
_MAX_VALUES: Final = 4  # of one definition
_MAX_DEPTH: Final = 3
_MAX_LINKS: Final = 12  # calls of a builder


@lru_cache(maxsize=2**14)
def names_an_address(name: str) -> bool:
    return bool(_NAME.search(name))


def has_address(expr: Expr | None) -> bool:
    """Whether it is a text with a path in it, or an HTTP method."""
    if type(expr) is Joined:
        return any(map(has_address, expr.parts))
    if type(expr) is Either:
        return any(map(has_address, expr.options))
    if type(expr) is Op and expr.name == GIVEN:
        return has_address(expr.operands[0])
    return type(expr) is Literal and isinstance(expr.value, str) and bool(_TEXT.fullmatch(expr.value))


def has_query(expr: Expr | None) -> bool:
    parts = expr.parts if type(expr) is Joined else (expr,)
    return has_address(expr) and any(type(each) is Literal and "?" in str(each.value) for each in parts)


def names_a_part(name: str) -> bool:
    """Whether a parameter or a local of that name may be a part of a request."""
    return name.isidentifier() and bool(_LOCAL.search(name))


def given(known: Expr | None, value: Expr | None) -> Joined:
    """A value of the type `known`, which reads as `value` in an address, and is no constant."""
    return Joined(type_of(known), (Op(GIVEN, (value,)),))


class Addresses:
    def __init__(self, lowering: Lowering) -> None:
        self._lowering = lowering
        self._values: dict[tuple[int, str], list[Expr]] = defaultdict(list)
        self._built: list[
            tuple[str, str, Expr | None]
        ] = []  # a class, its field, and what a literal gives it
        self.written: list[tuple[Expr, int]] = []  # the targets of assignments so far, and where they start

    def parameter(self, name: str, known: Expr | None, node: Node) -> Expr | None:
        """What to bind a parameter of the type `known` to."""
        return self.holding(known, Param(name), node) if _LOCAL.search(name) else known

    def holding(self, known: Expr | None, value: Expr | None, node: Node) -> Slot:
        return self._lowering.emit(Role.VALUE, given(known, value), node)

    def reassign(self, name: str, before: Expr | None, value: Expr | None, operator: str, node: Node) -> None:
        """After the lowering has taken the constant `before` from a local. The last assignment counts."""
        held, steps = self._lowering.locals.get(name), self._lowering.steps
        is_text = type(value) in (Literal, Joined) or (
            type(value) is Slot and (operator == "+=" or steps[value.index].role is Role.CALL)
        )
        if is_text and operator in ("=", "+=") and (_LOCAL.search(name) or has_address(value)):
            if type(held) is Slot and before is not None:
                steps[held.index].expr = given(steps[held.index].expr, before)
            value = Joined(None, (held, value)) if operator == "+=" else value
            self._lowering.locals[name] = self.holding(held, value, node)

    def assigned(self, target: Expr | None, value: Expr | None, node: Node) -> None:
        """A variable or a field that is no local is assigned; `escapes` follows, with the same `node`."""
        target = self._lowering.steps[target.index].expr if type(target) is Slot else target
        if type(target) is Name or type(target) is Member:
            self.written.append((target, node.start_byte))
            self.set_member(target, value, node)

    def set_member(self, target: Expr | None, value: Expr | None, node: Node) -> None:
        if type(target) is Member and target.name in _PARTS_OF_A_REQUEST:
            self._lowering.emit(Role.VALUE, Joined(None, (Op(SET, (target, value)),)), node)

    def escapes(self, value: Expr | None, node: Node) -> None:
        """A value that is returned or stored at `node`."""
        target, owner = None, self._lowering.owner
        while self.written and self.written[-1][1] >= node.start_byte:
            target, _ = self.written.pop()
        if target is not None:
            if field := self._field_in(target):
                self.note(owner, value, field)
            elif type(target) is Member and type(target.base) is Typed and self._has_host(value):
                self._built.append((last_name(target.base), target.name, value))
        elif self._lowering.defs[owner].kind in _HOLDERS and "identifier" not in node.type:
            self.note(owner, value)

    def note(self, index: int, value: Expr | None, field: str = "") -> None:
        """A value of the definition `index`, or one that it assigns to its object's `field`."""
        holder = self._lowering.defs[index]
        if value is not None and (
            self._may_be_one(value, field or holder.name)
            or (
                (field or holder.kind is Kind.VARIABLE or _CONNECTION.search(holder.name))
                and self._has_host(value)
            )
        ):
            self._values[index, field].append(value)

    def _has_host(self, expr: Expr | None, depth: int = 0) -> bool:
        """Whether it is a whole URL, or a client that is made with a base."""
        for _ in range(_MAX_LINKS):
            while type(expr) is Slot:
                expr = self._lowering.steps[expr.index].expr
            if type(expr) is not Call:
                break
            if _BASE.search(last_name(expr.callee)) or "url" in expr.keywords:
                return True
            if depth < _MAX_DEPTH and expr.args and self._has_host(expr.args[0], depth + 1):
                return True
            expr = expr.callee.base if type(expr.callee) is Member else None
        if type(expr) is Joined:
            return depth < _MAX_DEPTH and self._has_host(expr.parts[0], depth + 1)
        if type(expr) is Record:
            return any(map(_BASE.search, expr.names))
        return type(expr) is Literal and str(expr.value).startswith(("http://", "https://"))

    def _may_be_one(self, expr: Expr | None, name: str, depth: int = 0) -> bool:
        while type(expr) is Slot:
            expr = self._lowering.steps[expr.index].expr
        if type(expr) is Literal or type(expr) is Joined:
            return has_address(expr) or names_an_address(name)
        if type(expr) is Name or type(expr) is Member or type(expr) is Param:
            return names_an_address(last_name(expr))
        if type(expr) is Call and expr.args and _OF_A_BROKER.search(called(expr.callee)):
            return True
        if (
            type(expr) is Call
            and not expr.args
            and names_an_address(name)
            and names_an_address(called(expr.callee))
        ):
            return type(expr.callee) is Name  # `Topic = getTopic()`
        if type(expr) is Call:
            parts = (*expr.args, expr.callee.base) if type(expr.callee) is Member else expr.args
        elif type(expr) is Record:
            return bool(depth) and any(map(self._may_be_one, expr.values, expr.names))
        else:
            parts = expr.options if type(expr) is Either else expr.operands if type(expr) is Op else ()
        is_wanted = depth < _MAX_DEPTH and (depth or type(expr) is Either or names_an_address(name))
        return bool(is_wanted) and any(self._may_be_one(part, "", depth + 1) for part in parts)

    def define(self) -> None:
        defs, inline = self._lowering.defs, self._lowering.inline
        fields = {
            (self._class_of(index), each.name): index
            for index, each in reversed(list(enumerate(defs if self._values or self._built else ())))
            if each.kind is Kind.VARIABLE
        }
        found: dict[int, list[Expr | None]] = defaultdict(list)
        for (index, field), values in self._values.items():
            if holder := fields.get((self._class_of(index), field.partition("\0")[0])) if field else index:
                found[holder] += (inline(value, constants=True) for value in values)
        classes = {defs[cls].name: cls for cls, _ in fields} if self._built else {}
        for cls, field, value in self._built:
            if holder := fields.get((classes.get(cls, -1), field)):
                found[holder].append(inline(value, constants=True))
        for index, some in found.items():
            options = tuple(dict.fromkeys(some))[:_MAX_VALUES]
            address = options[0] if len(options) == 1 else Either(options)
            defs[index].address = None if address == defs[index].value else address

    def _class_of(self, index: int) -> int:
        defs = self._lowering.defs
        while index and defs[index].kind in _HOLDERS:
            index = defs[index].parent
        return index

    def _field_in(self, target: Expr | None) -> str:
        """The name of the object's own field that an assignment's target is, if it is one."""
        base = target.base if type(target) is Member else None
        base = self._lowering.steps[base.index].expr if type(base) is Slot else base
        is_own = (
            type(target) is Name or type(base) is This or (type(base) is Op and base.name in ("this", "self"))
        )
        return last_name(target) if is_own else ""
