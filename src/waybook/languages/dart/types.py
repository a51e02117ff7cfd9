"""Dart's types, parameters and patterns. Its grammar gives the parts of a type side by side, with no node."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from waybook.languages.lowering import first_operand, operands
from waybook.languages.typed.declaring import Declaring
from waybook.resolve.facts import NULL, Builtin, Expr, Func, Op, Parameter, Passing, Record

STRING: Final = Builtin("String")
BOOLEAN: Final = Builtin("bool")
VOID: Final = Builtin("void")
_MAPPED: Final[dict[str, Expr | None]] = {
    **{name: Builtin(name) for name in ("int", "double", "num", "Object")},
    **dict.fromkeys(("Null", "Never"), NULL),
    "String": STRING,
    "bool": BOOLEAN,
    "dynamic": None,
    "Function": None,
}
_WHOLE_TYPES: Final = frozenset({"function_type", "record_type", "void_type"})
PATTERNS: Final = frozenset(
    f"{name}_pattern"
    for name in "variable object record list map constant cast null_check null_assert".split()
)


def record_of(fields: Sequence[tuple[str, Expr | None]]) -> Record:
    ordered = sorted(fields, key=lambda each: bool(each[0]))
    return Record(
        tuple(name or f"${n + 1}" for n, (name, _) in enumerate(ordered)), tuple(v for _, v in ordered)
    )


class Types(Declaring):
    boolean = BOOLEAN
    string = STRING

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.hidden_type_arguments: dict[int, str] = {}

    def hidden_after(self, name: Node | None) -> tuple[Expr | None, ...]:
        written = self.hidden_type_arguments.get(name.end_byte) if name else None
        return (self._named(written.split("."), (), name),) if written and name else ()

    def types_in(self, parts: Sequence[Node]) -> list[Expr | None]:
        """All that are written among `parts`, which include the punctuation."""
        found: list[Expr | None] = []
        path: list[Node] = []
        for number, part in enumerate(parts):
            kind = part.type
            if kind in _WHOLE_TYPES:
                found.append(self._whole_type(part))
            elif kind == "type_identifier":
                path.append(part)
                after = parts[number + 1] if number + 1 < len(parts) else None
                if after and after.type == "." and parts[number + 2 :] and parts[number + 2].type == kind:
                    continue
                listed = after.children if after and after.type == "type_arguments" else ()
                found.append(
                    self._named([self.text(each) for each in path], tuple(self.types_in(listed)), part)
                )
                path = []
        return found

    def type_in(self, node: Node | None) -> Expr | None:
        return next(iter(self.types_in(node.children)), None) if node else None

    def _named(self, path: list[str], args: tuple[Expr | None, ...], site: Node) -> Expr | None:
        return _MAPPED[path[0]] if path[0] in _MAPPED else self.type_named(path, args, site)

    def _whole_type(self, node: Node) -> Expr | None:
        if node.type == "record_type":
            return record_of([(self._field_name(each), self._item_type(each)) for each in operands(node)])
        if node.type == "void_type":
            return VOID
        result = self.type_in(node)
        for listed in (each for each in node.named_children if each.type == "parameter_type_list"):
            groups = [operands(e) if e.type == "optional_parameter_types" else [e] for e in operands(listed)]
            items = [
                i for group in groups for e in group for i in (operands(e) if "positional" in e.type else [e])
            ]
            result = Func(
                tuple([self._item_type(e) for e in items if e.type == "normal_parameter_type"]), result
            )
        return result

    def _item_type(self, node: Node) -> Expr | None:
        inner = first_operand(node)
        return self.type_in(inner if inner and inner.type == "typed_identifier" else node)

    def _field_name(self, node: Node) -> str:
        return (
            self.text(operands(first_operand(node))[-1])
            if "named" in node.type and operands(first_operand(node))
            else ""
        )

    def generic(self, node: Node) -> None:
        """Declare the type parameters that `node` lists."""
        listed = operands(
            next((each for each in node.named_children if each.type == "type_parameters"), None)
        )
        names = [
            self.text(next((p for p in e.named_children if p.type == "type_identifier"), None))
            for e in listed
        ]
        params = self.type_parameters(list(zip(names, listed, strict=True)))
        for name, each in zip(names, listed, strict=True):
            self.bound_by(
                params[name], self.type_in(next((p for p in each.children if p.type == "type_bound"), None))
            )

    def parameter_nodes(self, listed: Node | None) -> list[tuple[Node, Passing, list[Node]]]:
        """Each with the parts of its default. A named one may always be left out."""
        found: list[tuple[Node, Passing, list[Node]]] = []
        for part in operands(listed):
            passing = Passing.KEYWORD if self.source.startswith(b"{", part.start_byte) else Passing.OPTIONAL
            for each in operands(part) if part.type == "optional_formal_parameters" else [part]:
                if each.type == "formal_parameter":
                    found.append((each, Passing.REQUIRED if each == part else passing, []))
                elif found and each.type != "annotation":
                    found[-1][2].append(each)
        return found

    def parameter(self, node: Node, passing: Passing) -> Parameter:
        """`this.total` has no type of its own."""
        inner = next(
            (each for each in node.named_children if each.type.endswith(("_param", "_parameter"))), node
        )
        name = next((each for each in reversed(inner.named_children) if each.type == "identifier"), None)
        declared = self.type_in(inner)
        if own := next((each for each in inner.named_children if each.type == "formal_parameter_list"), None):
            declared = self.function_type(own, declared)
        return Parameter(self.text(name), declared, passing)

    def function_type(self, listed: Node, result: Expr | None) -> Func:
        return Func(tuple([self.type_in(each) for each, _, _ in self.parameter_nodes(listed)]), result)

    def pattern(self, node: Node, subject: Expr | None, declares: bool = False) -> Expr | None:
        """Declare its variables, and give the type that it tests for. With `declares`, a bare name is one."""
        kind, parts = node.type, operands(node)
        if kind == "variable_pattern" and parts:
            declared = self.type_in(node)
            self.bind(self.text(parts[-1]), Op("tested", (subject, declared)) if declared else subject, node)
            return declared
        if kind == "constant_pattern":
            name = self.text(node)
            if declares and name.isidentifier():
                self.bind(name, subject, node)
            elif name not in ("", "_") and parts:
                value = self.visit(parts[0])
                for part in parts[1:] if parts[0].type == "identifier" else ():
                    value = self.read_member(value, self.text(part), part)
            return None
        tested = self.type_in(node)
        subject = self.hold(Op("tested", (subject, tested)) if tested else subject, node)
        field, position = "", 0
        for part in node.children:
            if part.type == "identifier" or (part.type == ":" and not field):
                field = self.text(part)
            elif part.type in PATTERNS:
                own = operands(part)[-1:] or [part]
                name = self.text(own[0]) if field == ":" else field
                self.pattern(part, self._part_of(subject, kind, name, position, part), declares)
                field, position = "", position + 1
        return tested

    def _part_of(self, subject: Expr | None, kind: str, name: str, position: int, node: Node) -> Expr | None:
        if kind == "list_pattern":
            return Op("item", (subject,))
        if kind in ("object_pattern", "record_pattern") and name:
            return self.read_member(subject, name, node)
        return (
            Op("position", (subject,), position)
            if kind == "record_pattern"
            else None
            if kind == "map_pattern"
            else subject
        )
