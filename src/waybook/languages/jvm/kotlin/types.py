"""Kotlin's types, to expressions. Those that are Java's under another name become Java's."""

from __future__ import annotations

from typing import Final

from tree_sitter import Node

from waybook.languages.jvm import names
from waybook.languages.jvm.kotlin.parsing import File
from waybook.languages.lowering import operands
from waybook.languages.typed.declaring import Declaring
from waybook.resolve.facts import NULL, Builtin, Expr, Func

STRING: Final = Builtin("String")
BOOLEAN: Final = Builtin("boolean")
UNIT: Final = Builtin("void")
TYPES: Final = frozenset(
    {"user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type"}
)
_PRIMITIVES: Final = {name.title(): Builtin(name) for name in names.BOXES}
_MAPPED: Final[dict[str, Expr | None]] = {
    **_PRIMITIVES,
    **{f"{name}Array": names.array_of(item, 1) for name, item in _PRIMITIVES.items()},
    "Any": names.OBJECT,
    "Nothing": NULL,
    "String": STRING,
    "Unit": UNIT,
}


class Types(Declaring):
    boolean = BOOLEAN
    string = STRING
    locals_hide_functions = False

    def __init__(self, file: File) -> None:
        super().__init__(file.source)
        self.file = file
        self.own_names: set[str] = set()  # those that the file imports or defines

    def apply_type(self, name: Expr, args: tuple[Expr | None, ...]) -> Expr:
        return names.named_type(name, *args)

    def name_of(self, node: Node | None) -> str:
        return self.text(node).strip("`")

    def type_in(self, node: Node | None) -> Expr | None:
        """The first type among its children."""
        return self.type_of(next((each for each in operands(node) if each.type in TYPES), None))

    def type_of(self, node: Node | None) -> Expr | None:
        if node is None:
            return None
        if node.type == "function_type":
            return self._function_type(node)
        if node.type != "user_type":
            return self.type_in(node)
        parts = [each for each in node.named_children if each.type == "identifier"]
        if not parts:
            return None
        listed = [each for each in node.named_children if each.type == "type_arguments"]
        args = self.type_arguments(listed[-1] if listed else None, parts[-1])
        return self._named([self.name_of(each) for each in parts], args, parts[-1])

    def _named(self, parts: list[str], args: tuple[Expr | None, ...], site: Node) -> Expr | None:
        if len(parts) == 1 and parts[0] not in self.own_names and parts[0] not in self.type_variables:
            if parts[0] in _MAPPED:
                return _MAPPED[parts[0]]
            if parts[0] == "Array":
                return names.array_of(args[0] if args and args[0] else names.OBJECT, 1)
        return self.type_named(parts, args, site)

    def type_arguments(self, listed: Node | None, name: Node) -> tuple[Expr | None, ...]:
        if hidden := self.file.type_arguments.get(name.end_byte):
            return (self._named(hidden.split("."), (), name),)
        return tuple([self.type_in(each) for each in operands(listed)])

    def _function_type(self, node: Node) -> Expr | None:
        parts = [each for each in operands(node) if each.type != "type_modifiers"]
        if len(parts) < 2:
            return None
        params = tuple([self.type_of(each) for each in operands(parts[-2])])
        return Func(params, self.type_of(parts[-1]), self.type_of(parts[0]) if len(parts) > 2 else None)
