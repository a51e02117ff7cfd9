"""Swift's types, to expressions. An optional is taken for what it wraps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from waybook.languages.lowering import first_operand, operands
from waybook.languages.typed.declaring import Declaring
from waybook.resolve.facts import NULL, Builtin, Either, Expr, Func, Member, Name, Op, Record, This, Typed

STRING: Final = Builtin("String")
BOOLEAN: Final = Builtin("Bool")
VOID: Final = Builtin("Void")
_MAPPED: Final[dict[str, Expr]] = {
    **dict.fromkeys(("Any", "AnyObject"), Builtin("Any")),
    "Bool": BOOLEAN,
    "Never": NULL,
    "String": STRING,
    "Void": VOID,
}


def is_type(node: Node) -> bool:
    return node.type.endswith("_type") or node.type == "metatype"


def tuple_of(fields: Sequence[tuple[str, Expr | None]]) -> Expr | None:
    """Its parts go by their positions, and then by their labels."""
    if len(fields) < 2:
        return fields[0][1] if fields else VOID
    named = [*((str(n), value) for n, (_, value) in enumerate(fields)), *(each for each in fields if each[0])]
    return Record(tuple(name for name, _ in named), tuple(value for _, value in named))


class Types(Declaring):
    boolean = BOOLEAN
    string = STRING
    locals_hide_functions = False

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.fixed_types: dict[str, Expr] = {}  # in an extension, by its `where`

    def name_of(self, node: Node | None) -> str:
        return self.text(node).strip("`")

    def type_in(self, node: Node | None) -> Expr | None:
        """The first type among its children."""
        return self.type_of(next(filter(is_type, operands(node)), None))

    def type_of(self, node: Node | None) -> Expr | None:
        if node is None:
            return None
        kind, parts = node.type, operands(node)
        inner = list(filter(is_type, parts))
        if kind == "user_type":
            return self._named(parts)
        if kind in ("array_type", "dictionary_type"):
            return Builtin("Array" if kind == "array_type" else "Dictionary", tuple(map(self.type_of, inner)))
        if kind == "tuple_type":
            items = [each for each in parts if each.type == "tuple_type_item"]
            return (
                tuple_of([(self._label(each), self.type_in(each)) for each in items])
                if items or not inner
                else self.type_in(node)
            )
        if kind == "function_type" and inner:
            listed = [each for each in operands(inner[0]) if each.type == "tuple_type_item"]
            return Func(tuple([self.type_in(each) for each in listed]), self.type_of(inner[-1]))
        if kind == "protocol_composition_type":
            found = [self.type_of(each) for each in inner if self.text(each) != "Sendable"]
            return found[0] if len(found) == 1 else Either(tuple(found))
        return Op("class of", (self.type_in(node),)) if kind == "metatype" else self.type_in(node)

    def _label(self, item: Node) -> str:
        first = first_operand(item)
        return self.name_of(first) if first is not None and first.type == "simple_identifier" else ""

    def _named(self, parts: list[Node]) -> Expr | None:
        words = [each for each in parts if each.type == "type_identifier"]
        path = [self.name_of(each) for each in words]
        if len(path) > 1 and path[-1] in ("Type", "Protocol"):
            return Op("class of", (self._named(parts[:-1]),))
        listed = next((each for each in reversed(parts) if each.type == "type_arguments"), None)
        args = tuple([self.type_of(each) for each in operands(listed)])
        if not path or (len(path) == 1 and path[0] in _MAPPED):
            return _MAPPED[path[0]] if path else None
        if len(path) == 1 and path[0] in self.fixed_types:
            return self.fixed_types[path[0]]
        if path == ["Optional"]:
            return args[0] if args else None
        if path[0] == "Self":
            return (
                This()
                if len(path) == 1
                else Typed(Name(path[1]) if len(path) == 2 else Member(Name(path[1]), path[2]))
            )
        return self.type_named(path, args, words[-1])
