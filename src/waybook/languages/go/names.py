"""The names that lowering and the rules agree on. No Go program can write those with brackets."""

from __future__ import annotations

import re
from functools import cache
from typing import Final

from waybook.resolve.facts import Namespace, as_written, key

# The prelude's classes for the types that Go writes with symbols.
SLICE: Final = "_slice"
MAP: Final = "_map"
CHANNEL: Final = "_chan"
FUNCTION: Final = "_func"
RESULTS: Final = "_results"
EMPTY_STRUCT: Final = "_struct"

OPAQUE: Final = "_opaque"  # the name of every external type that the prelude does not describe
CALL: Final = "_call"  # the member that calling a value runs

ALL_FILES: Final = "<files>"  # the member of a package that stands for the files that an import brings in

_MAJOR_VERSION: Final = re.compile(r"[/.]v\d+$")
_VERSIONS: Final = re.compile(r"(?:/v(?:[2-9]|[1-9]\d+)|\.v\d+)(?=/|$)")  # `/v1` is a folder like any other
_DECORATION: Final = re.compile(r"^go(?:lang)?-|[-.]go(?:lang)?$")


def package_block(name: str) -> str:
    """The namespace of a package clause. Inside the package, its name means nothing."""
    return key(name, Namespace.MODULE)


def embeds(type_name: str) -> str:
    """The key under which the types that embed one of that name are indexed."""
    return f"<embeds {as_written(type_name)}>"


@cache
def likely_package_name(path: str) -> str:
    """What convention calls the package at an import path."""
    last = _MAJOR_VERSION.sub("", path).rpartition("/")[2]
    return _DECORATION.sub("", last).replace("-", "")


def without_version(path: str) -> str:
    return _VERSIONS.sub("", path)


def is_exported(name: str) -> bool:
    return name[:1].isupper()
