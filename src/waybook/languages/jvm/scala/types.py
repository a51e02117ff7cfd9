"""Scala's types and patterns, to expressions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from waybook.languages.jvm import names
from waybook.languages.lowering import first_operand, operands
from waybook.languages.typed.declaring import Declaring
from waybook.languages.typed.names import OPERATOR, standard
from waybook.resolve.facts import NULL, Builtin, Call, Either, Expr, Func, Member, Op, Record, Role, This

STRING: Final = Builtin("String")
BOOLEAN: Final = Builtin("boolean")
UNIT: Final = Builtin("void")
_MAPPED: Final[dict[str, Expr]] = {
    **{name.title(): Builtin(name) for name in names.BOXES},
    **dict.fromkeys(("Any", "AnyRef", "AnyVal"), names.OBJECT),
    **dict.fromkeys(("Nothing", "Null"), NULL),
    "String": STRING,
    "Unit": UNIT,
}
_AROUND_A_TYPE: Final = frozenset(
    {"lazy_parameter_type", "repeated_parameter_type", "annotated_type", "applied_constructor_type"}
)


def tuple_of(items: Sequence[Expr | None]) -> Expr | None:
    return (
        items[0] if len(items) == 1 else Record(tuple(f"_{n + 1}" for n in range(len(items))), tuple(items))
    )


class Types(Declaring):
    boolean = BOOLEAN
    string = STRING

    def apply_type(self, name: Expr, args: tuple[Expr | None, ...]) -> Expr:
        return names.named_type(name, *args)

    def name_of(self, node: Node | None) -> str:
        return self.text(node).strip("`")

    def type_of(self, node: Node | None, args: tuple[Expr | None, ...] = ()) -> Expr | None:
        if node is None:
            return None
        kind, parts = node.type, operands(node)
        if kind in ("type_identifier", "stable_type_identifier"):
            return self._named(self.name_of(node).split("."), args, parts[-1] if parts else node)
        if kind == "generic_type" and parts:
            return self.type_of(parts[0], self.type_arguments(parts[-1]))
        if kind == "function_type" and parts:
            params = operands(parts[0])
            params = operands(params[0]) if len(params) == 1 and params[0].type == "tuple_type" else params
            return Func(tuple([self.type_of(each) for each in params]), self.type_of(parts[-1]))
        if kind == "tuple_type":
            return tuple_of([self.type_of(each) for each in parts])
        if kind == "singleton_type":
            return This() if self.text(first_operand(node)) == "this" else self.visit(first_operand(node))
        if kind == "compound_type" or (kind == "infix_type" and self.field_text(node, "operator") in "&|"):
            return Either(tuple(filter(None, map(self.type_of, parts))))
        if (
            kind == "projected_type"
            and type(outer := self.type_of(first_operand(node))) is Op
            and outer.operands
        ):
            return self.apply_type(Member(outer.operands[0], self.field_text(node, "selector")), args)
        if kind == "wildcard":
            return self.type_of(next((first_operand(e) for e in parts if e.type == "upper_bound"), None))
        return self.type_of(first_operand(node), args) if kind in _AROUND_A_TYPE else None

    def _named(self, parts: list[str], args: tuple[Expr | None, ...], site: Node) -> Expr | None:
        if len(parts) == 1 and parts[0] in _MAPPED:
            return _MAPPED[parts[0]]
        if parts == ["Array"]:
            return names.array_of(args[0] if args and args[0] else names.OBJECT, 1)
        if len(parts) == 2 and parts[0] in self.locals:  # a member of a value: `ctx.Tree`
            return self.apply_type(Member(self.locals[parts[0]], parts[1]), args)
        return self.type_named(parts, args, site)

    def type_arguments(self, node: Node | None) -> tuple[Expr | None, ...]:
        return tuple([self.type_of(each) for each in operands(node)])

    def pattern(self, node: Node | None, subject: Expr | None) -> Expr | None:
        """Declare its variables, and give the type that it shows `subject` to be of."""
        if node is None:
            return subject
        kind, parts = node.type, operands(node)
        if kind == "identifier" and (name := self.text(node))[:1].lower() == name[:1] and name[:1] != "`":
            self.bind(name, subject, node)
        elif kind == "typed_pattern" and parts:
            tested = Op("tested", (subject, self.type_of(node.child_by_field_name("type"))))
            return self.pattern(parts[0], self.hold(tested, node))
        elif kind == "capture_pattern" and parts:
            subject = self.pattern(parts[-1], subject)
            self.bind(self.name_of(parts[0]), subject, node)
        elif kind == "case_class_pattern" and parts:
            return self._extract(parts[0], parts[1:], subject)
        elif kind == "infix_pattern" and len(parts) == 3:
            return self._extract(parts[1], parts[::2], subject)
        elif kind == "tuple_pattern":
            subject = self.hold(subject, node)
            for position, part in enumerate(parts):
                self.pattern(part, Op("position", (subject,), position) if len(parts) > 1 else subject)
        elif kind in ("alternative_pattern", "repeat_pattern", "identifiers"):
            for part in parts:
                self.pattern(part, standard("Seq", subject) if kind == "repeat_pattern" else subject)
        elif kind in ("identifier", "stable_identifier"):
            self.visit(node)
        return subject

    def on_stable_identifier(self, node: Node) -> Expr | None:
        parts = operands(node)
        return self.read_member(self.visit(parts[0]), self.name_of(parts[-1]), parts[-1]) if parts else None

    def _extract(self, name: Node, parts: Sequence[Node], subject: Expr | None) -> Expr | None:
        """A case class gives its fields, and any other extractor what its `unapply` returns."""
        path = self.name_of(name).split(".")
        tested = self.hold(Op("case of", (subject, self.type_named(path, (), name))), name)
        callee = Op(OPERATOR, (Member(self.class_name(path), names.method("unapply")),))
        extracted = self.emit(Role.CALL, Call(callee, (None,)), name)
        for position, part in enumerate(parts):
            if part.type != "wildcard":
                self.pattern(part, Op("extracted", (tested, extracted), position if len(parts) > 1 else None))
        return tested
