"""The flags and keys that Swift's lowering and rules agree on."""

from __future__ import annotations

from typing import Final

from waybook.languages.typed.names import FIRST_FREE_FLAG
from waybook.resolve.facts import Parameter

GENERATED: Final = FIRST_FREE_FLAG  # an initialiser that the compiler writes
UNLABELLED: Final = "_"  # every argument has a keyword, since labels and plain arguments mix
IMPLICIT_MEMBER: Final = "."  # with `shared`, the names of a record that stands for the argument `.shared`
REEXPORTED: Final = "modules that are exported"  # an index key


def label_of(param: Parameter) -> str:
    """A parameter's `spelling` is its label, a colon, and its type."""
    return param.spelling.partition(":")[0]
