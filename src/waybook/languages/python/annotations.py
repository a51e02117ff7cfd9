"""Annotations to types. They are read with `ast`, which treats a quoted one like any other."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import lru_cache
from typing import Final

from waybook.languages.lowering import either
from waybook.resolve.facts import NULL, Builtin, Expr, Func, Member, Op, This, Typed

_MAX_LENGTH: Final = 2000
_TRANSPARENT: Final = frozenset(
    {"Optional", "ClassVar", "Final", "Annotated", "Required", "NotRequired", "ReadOnly", "InitVar", "Mapped"}
)
_UNKNOWN: Final = frozenset({"Any", "object", "TypeAlias", "Final", "ClassVar", "Callable", "type", "Type"})
TYPE_FORMS: Final = frozenset({"Union", "Optional", "Callable", "Type", "Annotated", "Literal"})


@lru_cache(maxsize=4096)
def _parse(text: str) -> ast.expr | None:
    if len(text) > _MAX_LENGTH or "\\" in text:
        return None
    try:
        return ast.parse(f"({text}\n)", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


class Annotations:
    """`variable` gives what a bare name means where the annotation stands."""

    def __init__(self, variable: Callable[[str], Expr | None]) -> None:
        self._variable = variable

    def read(self, text: str) -> Expr | None:
        return self._type(_parse(text)) if text else None

    def _type(self, node: ast.expr | None) -> Expr | None:
        if isinstance(node, ast.Constant):
            return (
                self.read(node.value) if isinstance(node.value, str) else NULL if node.value is None else None
            )
        if isinstance(node, ast.BinOp):
            return either([self._type(node.left), self._type(node.right)])
        if isinstance(node, ast.Tuple):  # as `isinstance` and `except` take them
            return either(map(self._type, node.elts))
        if isinstance(node, ast.Subscript):
            args = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            return self._generic(node.value, args) if args else None
        name = _last_name(node)
        if name == "Self":
            return This()
        return None if not name or name in _UNKNOWN else Typed(self._path(node))

    def _generic(self, base: ast.expr, args: list[ast.expr]) -> Expr | None:
        name = _last_name(base)
        if name in _TRANSPARENT:
            return self._type(args[0])
        if name == "Union":
            return either(map(self._type, args))
        if name in ("type", "Type"):
            return Op("class of", (self._type(args[0]),))
        if name == "Callable":
            params = args[0].elts if isinstance(args[0], ast.List) else []
            return Func(tuple(map(self._type, params)), self._type(args[-1]))
        if name == "Literal":
            value = args[0].value if isinstance(args[0], ast.Constant) else None
            return Builtin(type(value).__name__) if isinstance(value, (str, bytes, int)) else None
        if name in ("tuple", "Tuple") and isinstance(args[-1], ast.Constant) and args[-1].value is ...:
            return Builtin("Sequence", (self._type(args[0]),))
        return Typed(self._path(base), tuple(map(self._type, args)))

    def _path(self, node: ast.expr | None) -> Expr | None:
        if isinstance(node, ast.Attribute):
            return Member(self._path(node.value), node.attr)
        return self._variable(node.id) if isinstance(node, ast.Name) else None


def _last_name(node: ast.expr | None) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""
