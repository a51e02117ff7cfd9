"""Counting the files that are not indexed, so that none is silently absent."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Final

from waybook.languages import LANGUAGES, language_for, suffix_of

# A suffix that a language's record has is supported, whether or not it is listed here.
_SUFFIXES: Final = {
    "Ada": ".ada .adb .ads",
    "assembly": ".asm .s",
    "batch": ".bat .cmd",
    "CMake": ".cmake",
    "COBOL": ".cbl .cob",
    "CoffeeScript": ".coffee",
    "Crystal": ".cr",
    "Cython": ".pxd .pyx",
    "Elm": ".elm",
    "GDScript": ".gd",
    "Gradle": ".gradle",
    "Jupyter": ".ipynb",
    "Lisp": ".el .lisp .rkt .scm",
    "Nim": ".nim",
    "MATLAB": ".m",
    "R Markdown": ".qmd .rmd",
    "fish": ".fish",
    "Tcl": ".tcl",
    "Verilog": ".sv .v",
    "VHDL": ".vhd .vhdl",
    "Visual Basic": ".vb",
}
_LANGUAGES: Final = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_OPTIONAL: Final = {suffix: each for each in LANGUAGES if each.extra for suffix in each.suffixes}


def _title(suffix: str) -> str:
    """That of the language, if it is one that is not indexed."""
    language = _OPTIONAL.get(suffix)
    if language and language.extra and not language.is_installed():
        return language.extra.title
    return "" if language_for(suffix).name else _LANGUAGES.get(suffix, "")


def is_code(path: str) -> bool:
    return bool(_title(suffix_of(path)))


def advice(titles: Collection[str]) -> list[str]:
    """For those of these languages that only lack an extra."""
    lacking: dict[str, set[str]] = {}
    for extra in (each.extra for each in LANGUAGES if each.extra and each.extra.title in titles):
        lacking.setdefault(extra.name, set()).add(extra.title)
    return [
        f"{', '.join(sorted(some))} files need the extra `{name}`: "
        f"in a clone of waybook, run `pip install '.[{name}]'`."
        for name, some in lacking.items()
    ]


def tally(paths: Iterable[str]) -> tuple[dict[str, int], dict[str, int]]:
    """The files of code by language, and the others by suffix; the commonest first."""
    code: Counter[str] = Counter()
    others: Counter[str] = Counter()
    for suffix in sorted(map(suffix_of, set(paths))):
        if title := _title(suffix):
            code[title] += 1
        else:
            others[suffix if suffix and suffix.isprintable() else "no suffix"] += 1
    return dict(code.most_common()), dict(others.most_common())
