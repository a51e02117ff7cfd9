"""The keys that resolving a file reads, and the keys that a change to the repository touches.

A definition's key is its bare name. The other kinds carry a prefix that no identifier has.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Set
from typing import Final

from msgspec import msgpack, structs

from waybook.resolve.facts import CONSTRUCTOR, EXTRA_BASES, Def, Flag, Kind, as_written, last_name
from waybook.resolve.symbols import MODULES, Symbol, Unit

ROOT_NAME: Final = "root name"
NOT_LINKED: Final = "not linked"  # all that a file with only its entities has read; every update touches it


def file(path: str) -> str:
    return f"file {path}"


def text(path: str) -> str:
    return f"text {path}"


def file_name(name: str) -> str:
    return f"name {name}"


def any_with_suffix(path: str) -> str:
    return f"*{posixpath.splitext(path)[1]}"


def any_with_stem(path: str) -> str:
    """`vite.*` for `web/vite.config.ts`."""
    name = posixpath.basename(path)
    return f"{name[:1]}{name[1:].partition('.')[0]}.*"


def folder(path: str) -> str:
    return f"folder {path}"


def includes(path: str) -> str:
    return f"includes {path}"


def package(name: str) -> str:
    return f"package {name}"


def members(class_name: str) -> str:
    return f"members {class_name}"


def member(class_name: str, name: str) -> str:
    """Constructors all share one name, as do extensions, so theirs is read together with the class's."""
    return members(class_name) if name in (CONSTRUCTOR, EXTRA_BASES) else name


def folders_of(paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while (path := posixpath.dirname(path)) and path not in found:
            found.add(path)
    return found


def touched_by_listing(before: Set[str], after: Set[str]) -> set[str]:
    """What adding and removing files touches."""
    keys = {folder(path) for path in folders_of(before) ^ folders_of(after)}
    for path in before ^ after:
        names = posixpath.basename(path), any_with_suffix(path), any_with_stem(path)
        keys |= {file(path), *map(file_name, names)}
    return keys


def touched_by_edit(before: Unit | None, after: Unit | None) -> set[str]:
    """What changing one file's interface touches."""
    old, new = _fingerprints(before), _fingerprints(after)
    return {key for key in old.keys() | new.keys() if old.get(key) != new.get(key)}


def _fingerprints(unit: Unit | None) -> dict[str, list[int]]:
    prints: dict[str, list[int]] = defaultdict(list)
    if unit is None:
        return prints
    prints[includes(unit.path)].append(hash((unit.interface.package, *unit.interface.includes)))
    prints[file(unit.path)].append(hash(unit.package))  # a file that stays may be claimed, or no longer
    if unit.package is not None:
        prints[package(unit.package)].append(0)
    # A symbol's print takes in those around it: whoever holds a member can reach its class unnoted.
    around = [hash((unit.interface.language, unit.package, unit.interface.package))]
    # Type parameters are part of what declares them, or an edit to any `f<T>` would touch every other.
    type_params: dict[int, list[bytes]] = defaultdict(list)
    for definition in filter(_is_type_param, unit.interface.defs):
        type_params[definition.parent].append(_encoded(definition))
    for symbol, symbol_id in zip(unit.symbols[1:], unit.ids()[1:], strict=True):
        definition = symbol.definition
        own = symbol_id, _encoded(definition), *type_params.get(symbol.index, ())
        around.append(hash((around[definition.parent], own)))
        if _is_type_param(definition):
            continue
        if symbol.kind is Kind.OPEN and _is_private(symbol):
            prints[unit.openings_key].append(around[-1])
        elif not symbol.flags & Flag.CONSTRUCTOR or symbol.name != last_name(definition.owner):
            for name in {symbol.name, as_written(symbol.name)}:  # documents read the second
                prints[name].append(around[-1])
        for key in definition.index_keys:
            prints[key].append(around[-1])
        if definition.owner is not None:
            prints[members(last_name(definition.owner))].append(around[-1])
        elif (
            symbol.parent is not None
            and symbol.parent.kind not in MODULES
            and not symbol.flags & Flag.ANONYMOUS
        ):
            prints[members(symbol.parent.name)].append(around[-1])
    return prints


def _encoded(definition: Def) -> bytes:
    return msgpack.encode(structs.replace(definition, parent=0))


def _is_type_param(definition: Def) -> bool:
    return definition.kind is Kind.TYPE_PARAM and definition.parent > 0 and not definition.index_keys


def _is_private(opening: Symbol) -> bool:
    """Whether it goes in a table that no other file adds to."""
    unit, parent = opening.unit, opening.parent
    if parent is None or opening.definition.owner is not None:
        return False
    if parent.kind not in MODULES:
        return bool(opening.flags & Flag.FILE_LOCAL)
    if unit.package is None:
        return not unit.shares_namespaces
    return bool(opening.flags & Flag.FILE_LOCAL)
