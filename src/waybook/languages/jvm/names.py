"""The names, flags and type expressions that the JVM's rules and each language's lowering agree on."""

from __future__ import annotations

from typing import Final

from waybook.languages.typed.names import ABSTRACT, FINAL, FIRST_FREE_FLAG, is_method, method, named_type
from waybook.resolve.facts import Builtin, Def, Expr, Flag, Kind, Namespace, Op, Parameter

__all__ = ["ABSTRACT", "FINAL", "is_method", "method", "named_type"]

NATIVE: Final = FIRST_FREE_FLAG
IMPLICIT: Final = FIRST_FREE_FLAG << 1
MIXED_IN: Final = FIRST_FREE_FLAG << 2  # a trait, which goes before the class that it is written after
CASE: Final = FIRST_FREE_FLAG << 3
HAS_IMPLICIT_LIST: Final = FIRST_FREE_FLAG << 4

COMPANION_IS: Final = "companion is "
CONVERSIONS: Final = "implicit conversions"  # the index key of all of them
JAVA: Final = "java"
OBJECT: Final = Builtin("Object")

# Members of the prelude that no source can name.
OPAQUE: Final = "<opaque>"  # the class of every external type that the prelude does not declare
ARRAY: Final = "$Array"
UNLISTED: Final = "<unlisted>"  # an overload that an external class has, and the prelude lacks

BOXES: Final = {
    "boolean": "Boolean",
    "byte": "Byte",
    "char": "Character",
    "short": "Short",
    "int": "Integer",
    "long": "Long",
    "float": "Float",
    "double": "Double",
}
PRIMITIVES: Final = (*BOXES, "void")


def companion_key(name: str) -> str:
    """The index key of a class whose companion object has that name."""
    return COMPANION_IS + name


def package_object_key(package: str) -> str:
    return f"package object {package}"


def facade_key(package: str, name: str) -> str:
    """The index key of a Kotlin file that chooses, with `@file:JvmName`, what Java calls it."""
    return f"file class {package}.{name}"


def array_of(element: Expr | None, dimensions: int) -> Expr | None:
    return Op("array", (element,), dimensions) if dimensions and element else element


def generated_method(
    owner: int, name: str, returns: Expr | None, *params: Expr | None, flags: int = 0
) -> Def:
    """One that a compiler writes. It lends its types to calls, and is no entity."""
    listed = tuple(Parameter("value", param) for param in params)
    return Def(
        Kind.FUNCTION, name, owner, flags | Flag.ASSIGNED, returns, params=listed, namespace=Namespace.METHOD
    )
