"""The flags, keys and operators that these languages' lowerings and rules agree on."""

from __future__ import annotations

from typing import Final

from waybook.resolve.facts import Expr, Flag, Member, Namespace, Op, key

ABSTRACT: Final = Flag.OWN
FINAL: Final = Flag.OWN << 1
EXTENSION: Final = Flag.OWN << 2  # a function's first parameter is its receiver; a class adds to its `type`
COMPANION: Final = Flag.OWN << 3
CURRIED: Final = Flag.OWN << 4  # it returns a function, for its further lists of parameters
FIRST_FREE_FLAG: Final = Flag.OWN << 5

TRAILING: Final = "{}"  # the keyword of a lambda that is written after the brackets
AROUND: Final = "around"  # an `Op` with a bare name, and the receivers that it may be a member of
OPERATOR: Final = "operator"  # an `Op` with a callee that counts only if the repository defines it

LOCAL: Final = "callable"  # an `Op` with a local, and the callee that is meant if that cannot be called

NEVER: Final = Op("null", key=1)  # the value of `return` and `throw`. Compare it by identity

_METHOD_MARK: Final = key("", Namespace.METHOD)


def method(name: str) -> str:
    """Methods have a namespace of their own: a field or a class can have the same name."""
    return name + _METHOD_MARK


def is_method(name: str) -> bool:
    return name.endswith(_METHOD_MARK)


def other_key(name: str) -> str:
    """That of a method for that of a field, and the reverse."""
    return name.removesuffix(_METHOD_MARK) if is_method(name) else method(name)


def named_type(name: Expr, *args: Expr | None) -> Op:
    return Op("type", (name, *args))


def standard(name: str, *args: Expr | None) -> Op:
    """A value of a class of the language's own prelude, whatever that name means in the file."""
    return Op("standard", (Member(None, name), *args))
