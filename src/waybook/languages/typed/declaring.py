"""Classes, functions and fields, in any grammar."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Final, NamedTuple

from tree_sitter import Node

from waybook.languages.lowering import MAX_SIGNATURE, comment_summary, last_line_of, line_of, shorten
from waybook.languages.typed.lowering import TypedLowering
from waybook.languages.typed.names import NEVER
from waybook.resolve.facts import (
    Call,
    Def,
    Either,
    Expr,
    Facts,
    Kind,
    Member,
    Name,
    Parameter,
    Role,
    Slot,
    Typed,
    type_of,
)
from waybook.resolve.symbols import CLASSES

_NOT_IN_SPELLING: Final = re.compile(r"@[\w.]+(?:\([^()]*\))?|/\*.*?\*/|\s+", re.DOTALL)
_TYPE_ARGUMENTS: Final = re.compile(r"(?<=\w)(?:<.*>|\[.*\])")
_MAX_SPELLING: Final = 40
_NO_TYPES: Final[frozenset[str]] = frozenset()


class Written(NamedTuple):
    """Where a definition is. Its signature runs from `start` up to `body`, or else to its end."""

    first: Node
    start: Node
    body: Node | None
    last: Node


class Declaring(TypedLowering):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.type_variables = _NO_TYPES
        self._ordinals: Counter[tuple[int, str]] = Counter()

    def finished(self, language: str, problem: str, includes: Sequence[str] = (), package: str = "") -> Facts:
        for span in self.spans:  # a repair may have closed braces past the end
            span.line_end = min(span.line_end, self.spans[0].line_end)
        return self.facts(language, problem, includes, package)

    def apply_type(self, name: Expr, args: tuple[Expr | None, ...]) -> Expr:
        return Typed(name, args)

    def class_name(self, parts: Sequence[str]) -> Expr:
        name: Expr = Name(self.renamed.get(parts[0], parts[0]))
        for part in parts[1:]:
            name = Member(name, part)
        return name

    def type_named(self, parts: Sequence[str], args: tuple[Expr | None, ...], site: Node) -> Expr | None:
        """A value of that type, noting a reference to it."""
        if not parts:
            return None
        name = self.class_name(parts)
        if len(parts) > 1 or parts[0] not in self.type_variables:
            self.mention(Role.TYPE, name, site)
        return self.apply_type(name, args)

    def spelling(self, node: Node | None) -> str:
        """A type without its arguments and annotations."""
        return shorten(_TYPE_ARGUMENTS.sub("", _NOT_IN_SPELLING.sub("", self.text(node))), _MAX_SPELLING)

    def is_local(self) -> bool:
        return self.defs[self.owner].kind in (Kind.FUNCTION, Kind.VARIABLE)

    def tell_apart(self, definition: Def) -> None:
        """The blocks of one function may each define that name."""
        self._ordinals[self.owner, definition.key] += 1
        if (count := self._ordinals[self.owner, definition.key]) > 1:
            definition.variant = count
            self.renamed = self.renamed | {definition.name: definition.key}
        self.locals.pop(definition.name, None)

    def declare(self, definition: Def, written: Written, comment: str = "") -> int:
        first, start, body, last = written
        end = min(body.start_byte if body else last.end_byte, start.start_byte + 8 * MAX_SIGNATURE)
        text = self.source[start.start_byte : end].decode(errors="replace")
        if "\n" in text:
            text = re.sub(r",?\s*\n\s*\)", ")", re.sub(r"\(\s+", "(", re.sub(r"(?<!:)//.*", "", text)))
        doc = comment_summary(comment or self.comment_above(first))
        index = self.define(
            definition,
            first,
            shorten(text, MAX_SIGNATURE).rstrip(" :;{=>" if text.rstrip().endswith("=>") else " :;{="),
            doc,
        )
        self.spans[index].line_start, self.spans[index].line_end = line_of(first), last_line_of(last)
        return index

    @contextmanager
    def within(self, index: int, hidden: Iterable[str] = ()) -> Iterator[Def]:
        """Lower the code of a definition, which sees the locals around it but for the `hidden` ones."""
        saved = self.type_variables, self.return_type
        with self.inside(index, self.locals), self.block():
            if self.defs[index].kind in CLASSES and (self.locals or self.receivers):
                for name in (*hidden, "this"):
                    self.locals.pop(name, None)
                if self.receivers:
                    own = self.apply_type(Name(self.defs[index].key), ())
                    self.receivers = (own, *self.receivers)
            yield self.defs[index]
        self.type_variables, self.return_type = saved

    def type_parameters(self, listed: Sequence[tuple[str, Node]]) -> dict[str, Def]:
        """Their bounds are given later, since they may name each other."""
        self.type_variables |= {name for name, _ in listed}
        found = {name: Def(Kind.TYPE_PARAM, name, self.owner) for name, _ in listed}
        for name, node in dict(listed).items():
            self.define(found[name], node)
        return found

    @staticmethod
    def bound_by(param: Def | None, bound: Expr | None) -> None:
        if param is not None and bound is not None:
            before = param.type.options if type(param.type) is Either else (param.type,)
            param.type = bound if param.type is None else Either((*before, bound))

    def bind_parameter(self, param: Parameter, node: Node, known: Expr | None = None) -> None:
        held = self.bind(param.name, known or param.type, node)
        if type_of(param.type) is self.string:
            self.locals[param.name] = self.addresses.parameter(param.name, held, node)

    def gives(self, definition: Def, value: Expr | None, node: Node) -> None:
        """Note the value of a function's last expression."""
        if value is not NEVER:
            self.returning(value, node)
        if definition.type is None and self.returns:
            definition.value = self.inline(self.any_of(self.returns, node))

    def initialise(self, field: Def, node: Node | None, is_fixed: bool) -> None:
        """Lower the first value of the field that is being lowered."""
        self.keep(field, self.typed(node, field.type), node, is_fixed)

    def keep(self, field: Def, value: Expr | None, node: Node | None, is_fixed: bool) -> None:
        if node is None or value is NEVER:
            return
        self.escape(value, node.parent or node)
        self.tables.assigned(Name(field.key), node)
        if not is_fixed:
            field.value = None if field.type else self.inline(type_of(value))
            field.value = Either((field.value,)) if type(field.value) in (Name, Member) else field.value
        elif field.type is None or type(value) is not Slot or type(self.steps[value.index].expr) is not Call:
            field.value = self.inline(value, constants=True)

    def annotation(self, name: Expr | None, arguments: Sequence[tuple[str, Expr | None]]) -> Call:
        """Each argument comes with its keyword, if it has one."""
        ordered = sorted(arguments, key=lambda each: bool(each[0]))
        keywords = tuple(keyword for keyword, _ in ordered if keyword)
        return Call(name and Typed(name), tuple(value for _, value in ordered), keywords)
