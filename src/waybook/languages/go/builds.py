"""Build constraints: which files can be in one build, and so which of several twins a name means."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set
from functools import lru_cache
from itertools import combinations
from typing import Final

from waybook.resolve.symbols import Symbol, Unit

_UNIX: Final = frozenset(
    "aix android darwin dragonfly freebsd hurd illumos ios linux netbsd openbsd solaris".split()
)
_SYSTEMS: Final = _UNIX | {"js", "nacl", "plan9", "wasip1", "windows", "zos"}
_PROCESSORS: Final = frozenset(
    """386 amd64 amd64p32 arm arm64 loong64 mips mips64 mips64le mipsle ppc ppc64 ppc64le riscv riscv64 s390
    s390x sparc64 wasm""".split()
)
_IMPLIED: Final = {"android": "linux", "illumos": "solaris", "ios": "darwin"}
_USUAL: Final = frozenset({"linux", "unix", "amd64", "cgo", "gc"})
_MAX_FREE_TAGS: Final = 6  # each doubles the builds to try
_MAX_LENGTH: Final = 1_000
_GO_BUILD: Final = re.compile(rb"^//go:build[ \t]+(.*)", re.MULTILINE)
_PLUS_BUILD: Final = re.compile(rb"^//[ \t]*\+build[ \t]+(.*)", re.MULTILINE)
_TAG: Final = re.compile(r"[\w.]+")
_TOKEN: Final = re.compile(r"[\w.]+|&&|\|\||[!()]")


def constraint_in(header: bytes) -> str:
    """The condition that the comments before a package clause set, as `//go:build` writes it."""
    if found := _GO_BUILD.search(header):
        text = found[1]
    else:
        lines = (b"||".join(line.split()).replace(b",", b"&&") for line in _PLUS_BUILD.findall(header))
        text = b"&&".join(b"(%b)" % line for line in lines)
    return text.decode(errors="replace").strip() if len(text) <= _MAX_LENGTH else ""


def is_test(unit: Unit) -> bool:
    return unit.path.endswith("_test.go")


def is_script(unit: Unit) -> bool:
    """Whether the file is left out of its package, to be run by name."""
    return _written(unit).strip("()") == "ignore"


def _written(unit: Unit) -> str:
    return unit.symbols[1].definition.doc


def _constraint(unit: Unit) -> str:
    """What the file's comment and its name demand together."""
    parts = unit.path.rpartition("/")[2].partition(".")[0].removesuffix("_test").split("_")[1:]
    tags = [parts.pop()] if parts and parts[-1] in _PROCESSORS else []
    tags += [parts.pop()] if parts and parts[-1] in _SYSTEMS else []
    return "&&".join([*tags, *([f"({_written(unit)})"] if _written(unit) else [])])


def built_with(symbols: Sequence[Symbol], viewer: Unit) -> Sequence[Symbol]:
    """The twins that can be in a build with `viewer`, those of the usual build first."""
    if len(symbols) == 1 or viewer.external:
        return symbols
    if own := [symbol for symbol in symbols if symbol.unit is viewer]:
        return own
    found = [s for s in symbols if is_test(viewer) or not is_test(s.unit)] or symbols
    found = [s for s in found if is_script(s.unit) == is_script(viewer)] or found
    seen_from = _constraint(viewer)
    found = [s for s in found if _can_hold(seen_from, _constraint(s.unit))] or found
    return sorted(found, key=lambda symbol: not _is_usual(_constraint(symbol.unit)))


@lru_cache(maxsize=4096)
def _is_usual(constraint: str) -> bool:
    releases = {tag for tag in _TAG.findall(constraint) if tag.startswith("go1.")}
    return _holds(constraint, _USUAL | releases)


@lru_cache(maxsize=4096)
def _can_hold(first: str, second: str) -> bool:
    if not (first and second):
        return True
    both = f"{first}&&{second}"
    tags = set(_TAG.findall(both))
    free = sorted(tags - _SYSTEMS - _PROCESSORS - {"unix"})
    if len(free) > _MAX_FREE_TAGS:
        return True
    return any(
        _holds(both, {system, _IMPLIED.get(system, ""), "unix" * (system in _UNIX), processor, *chosen})
        for system in (tags & _SYSTEMS) | {"hurd", ""}  # and one of each kind that is not named
        for processor in (tags & _PROCESSORS) | {""}
        for count in range(len(free) + 1)
        for chosen in combinations(free, count)
    )


def _holds(constraint: str, tags: Set[str]) -> bool:
    tokens = _TOKEN.findall(constraint)[::-1]

    def operand() -> bool:
        token = tokens.pop() if tokens else ""
        if token == "!":
            return not operand()
        return alternatives() if token == "(" else token in tags

    def alternatives() -> bool:
        earlier, current = False, operand()
        while tokens and (token := tokens.pop()) != ")":
            value = operand()
            earlier, current = (earlier or current, value) if token == "||" else (earlier, current and value)
        return earlier or current

    return not tokens or alternatives()
