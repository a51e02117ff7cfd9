"""The supported languages. A language's own package is imported only when one of its files is read."""

from __future__ import annotations

import posixpath
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Final, Protocol, cast

if TYPE_CHECKING:
    from waybook.resolve.facts import Facts
    from waybook.resolve.rules import Rules

_SUFFIXES: Final = {
    "python": ".py .pyi .pyw",
    "cfamily": ".c .h .cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .inl .tcc .tpp .cu .cuh",
    "ecmascript": ".ts .tsx .mts .cts .js .jsx .mjs .cjs",
    "csharp": ".cs",
    "go": ".go",
    "java": ".java",
    "php": ".php .phtml",
    "r": ".r",
    "ruby": ".rb .rake .gemspec",
    "rust": ".rs",
}
_PACKAGES: Final = {suffix: package for package, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
UNSUPPORTED: Final = {
    ".dart": "Dart",
    ".kt": "Kotlin",
    ".lua": "Lua",
    ".m": "Objective-C",
    ".scala": "Scala",
    ".sh": "shell",
    ".svelte": "Svelte",
    ".swift": "Swift",
    ".vue": "Vue",
}
# The files that a language's rules may ask to read.
MANIFEST_SUFFIXES: Final = (".json", ".toml", ".csproj", "go.mod", "go.work", "DESCRIPTION", "NAMESPACE")


class Language(Protocol):
    """What a language's package offers."""

    RULES: Rules

    def lower(self, source: bytes, suffix: str) -> Facts:
        """The facts of a file in UTF-8 with LF line ends. They depend on nothing but the arguments."""


def suffix_of(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def is_source(path: str) -> bool:
    return path[path.rfind(".") :].lower() in _PACKAGES and suffix_of(path) != ""


@cache
def language_for(suffix: str) -> Language:
    return cast(Language, import_module(f"{__name__}.{_PACKAGES[suffix]}"))
