"""The members that Kotlin's and Scala's compilers write, which only Java names."""

from __future__ import annotations

import re
from typing import Final

from waybook.languages.jvm import names
from waybook.languages.typed.lookup import class_of
from waybook.languages.typed.names import COMPANION
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Flag, Kind, Name, as_written
from waybook.resolve.members import Seen
from waybook.resolve.symbols import Symbol
from waybook.resolve.values import ClassOf, Function, Instance, Value

_ACCESSOR: Final = re.compile(r"(get|set|(?=is))(\w+)")


def companion_of(evaluator: Evaluator, cls: Symbol) -> Symbol | None:
    """Kotlin's is written in its class, and Scala's beside it."""
    if cls.unit.interface.language == names.JAVA or cls.parent is None:
        return None
    evaluator.memo.note(cls.name)
    for key in cls.definition.index_keys:
        if key.startswith(names.COMPANION_IS):
            inside = cls.members.get(key.removeprefix(names.COMPANION_IS), ())
            return next((each for each in inside if each.flags & COMPANION), None)
    beside = cls.parent.members.get(cls.name, ())
    return next((s for s in beside if s.kind is Kind.OBJECT and s.unit is cls.unit and s is not cls), None)


def member(evaluator: Evaluator, base: Value, key: str, scope: Symbol, seen: Seen) -> Value:
    cls = class_of(base)
    if cls is None or cls.unit.external or cls.unit.interface.language == names.JAVA:
        return None
    if key in ("INSTANCE", "MODULE$") and cls.kind is Kind.OBJECT:
        return base
    companion = companion_of(evaluator, cls) if type(base) is ClassOf else None
    if companion is not None and evaluator.classes.holders(companion, key):
        return evaluator.members.of(Instance(companion), key, scope, False, seen)
    if key == "Companion" and type(base) is ClassOf:
        return Instance(companion) if companion else base
    if scope.unit.interface.language != names.JAVA or not names.is_method(key):
        return None
    found = _ACCESSOR.fullmatch(name := as_written(key))
    is_setter = bool(found and found[1] == "set")
    for field in (found[2][:1].lower() + found[2][1:], f"is{found[2]}", found[2], name) if found else (name,):
        for holder, (symbol, *_) in evaluator.classes.holders(cls, field)[:1]:
            if symbol.flags & Flag.PROPERTY and not is_setter:
                return Function((symbol,), base, holder, cls)
            accessor = evaluator.memo.get(_accessor, symbol, name, is_setter)
            return Function((accessor,), base, holder) if accessor else None
    return None


def _accessor(field: Symbol, name: str, is_setter: bool) -> Symbol:
    value = Name(field.name)
    definition = names.generated_method(0, name, None if is_setter else value, *[value] if is_setter else ())
    definition.accessor_of = field.name
    return Symbol(definition, field.unit, field.parent, field.index)
