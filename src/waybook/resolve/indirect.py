"""Targets that no look-up leads to: hooks of a built object, stored function pointers, guesses by name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import POSITIONAL, Flag, Kind
from waybook.resolve.rules import Rules
from waybook.resolve.scopes import Symbols
from waybook.resolve.symbols import CLASSES, MODULES, Symbol
from waybook.resolve.values import EXTERNAL, Function, Instance, concrete, options

FEW: Final = 5  # with more candidates than this, a guess by name is noise


class Indirect:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._memo = evaluator.memo

    def hooks(self, cls: Symbol) -> tuple[tuple[Symbol, bool], ...]:
        """The overrides that a framework can call on an object of `cls`, and whether each surely is one."""
        return self._memo.get(_hooks, self._evaluator, cls) or ()

    def named(self, rules: Rules, name: str, as_method: bool) -> Symbols:
        """Every method, or every free function, of that name."""
        return self._memo.get(_named, self._evaluator, rules, name, as_method) or ()

    def defined_below(self, cls: Symbol, name: str) -> Symbols:
        """The methods of that name in the subclasses of `cls`."""
        if cls.unit.external or cls.unit.rules.overloading or not cls.unit.rules.reaches_subclasses:
            return ()
        return self._memo.get(_defined_below, self._evaluator, cls, name) or ()

    def lookalikes(self, cls: Symbol, name: str) -> Symbols:
        """The methods of that name in classes that have all the methods of `cls`, and do not extend it."""
        return self._memo.get(_lookalikes, self._evaluator, cls, name) or ()

    def stored_in(self, cls: Symbol, field: str) -> Symbols:
        """The functions that any file puts in that field."""
        return self._memo.get(_stored_in, self._evaluator, cls, field) or ()


def _hooks(evaluator: Evaluator, cls: Symbol) -> tuple[tuple[Symbol, bool], ...]:
    classes, definitions = evaluator.classes, evaluator.definitions
    lineage = classes.lineage(cls)
    implicit = [
        a.cls for i in cls.unit.rules.conforms_to(evaluator, cls) for a in classes.lineage(i).ancestors
    ]
    wanted = {method.name for interface in implicit for method in classes.methods(interface)}
    if len(lineage.ancestors) == 1 and not lineage.open and not wanted:
        return ()
    has_external_base = any(EXTERNAL in classes.bases(ancestor.cls) for ancestor in lineage.ancestors)
    sure: list[Symbol] = []
    possible: list[Symbol] = []
    for method in classes.methods(cls):
        if method.flags & (Flag.STATIC | Flag.PROPERTY) or not cls.unit.rules.is_hook(method):
            continue
        if method.flags & Flag.OVERRIDE or method.name in wanted or definitions.overridden(method, cls):
            sure += definitions.of(method)
        elif has_external_base and cls.unit.rules.can_be_overridden(evaluator, method):
            possible += definitions.of(method)  # an external base may well declare it
    guesses = possible if len(possible) <= FEW and not sure else []
    return (*((method, True) for method in sure), *((method, False) for method in guesses))


def _named(evaluator: Evaluator, rules: Rules, name: str, as_method: bool) -> Symbols:
    found: dict[Symbol, None] = {}
    for symbol in evaluator.program.functions(rules, name):
        if not symbol.can_be_entity:
            continue  # no edge can end there, so it is no rival to the others
        is_free = not symbol.is_member and symbol.parent is not None and symbol.parent.kind in MODULES
        if symbol.is_member if as_method else is_free and not symbol.flags & (Flag.FILE_LOCAL | Flag.PRIVATE):
            found.update(dict.fromkeys(evaluator.definitions.of(symbol)))
        if len(found) > FEW:
            break
    return tuple(found)


def _defined_below(evaluator: Evaluator, cls: Symbol, name: str) -> Symbols:
    methods = (evaluator.memo.get(_by_ancestor, evaluator, cls.unit.rules, name) or {}).get(cls, ())
    return tuple(dict.fromkeys(each for method in methods for each in evaluator.definitions.of(method)))


def _by_ancestor(evaluator: Evaluator, rules: Rules, name: str) -> dict[Symbol, list[Symbol]]:
    """The methods of a name, under each class that their own extends. Many classes ask about one name."""
    found: dict[Symbol, list[Symbol]] = {}
    for symbol in evaluator.program.functions(rules, name):
        owner = evaluator.scopes.owner(symbol) if symbol.is_member else None
        if owner is not None and owner.kind in CLASSES:
            for ancestor in evaluator.classes.lineage(owner).ancestors[1:]:
                found.setdefault(ancestor.cls, []).append(symbol)
    return found


def _lookalikes(evaluator: Evaluator, cls: Symbol, name: str) -> Symbols:
    classes = evaluator.classes
    needed = {
        method.name for ancestor in classes.lineage(cls).ancestors for method in classes.methods(ancestor.cls)
    }
    found: dict[Symbol, None] = {}
    for symbol in evaluator.program.functions(cls.unit.rules, name):
        owner = evaluator.scopes.owner(symbol) if symbol.is_member else None
        if owner is None or owner.flags & Flag.STRUCTURAL or classes.distance(owner, cls) is not None:
            continue
        if all(classes.holders(owner, each) for each in sorted(needed)):
            found.update(dict.fromkeys(evaluator.definitions.of(symbol)))
    return tuple(found)


def _stored_in(evaluator: Evaluator, cls: Symbol, field: str) -> Symbols:
    holders = evaluator.classes.holders(cls, field)
    if not holders:
        return ()
    found: dict[Symbol, None] = {}
    for store in _stores(evaluator, holders[0][0].cls, field):
        for value in options(evaluator.evaluate(store.definition.value, store)):
            for symbol in value.symbols if type(value) is Function else ():
                if symbol.kind is Kind.FUNCTION:
                    found.update(dict.fromkeys(evaluator.definitions.reached(symbol, store.unit)))
    return tuple(found)


def _stores(evaluator: Evaluator, cls: Symbol, field: str) -> Iterator[Symbol]:
    rules = cls.unit.rules
    fields = evaluator.classes.fields(cls)
    names = [field, *([f"{POSITIONAL}{fields.index(field)}"] if field in fields else [])]
    for name in names:
        for store in evaluator.program.stores(rules, name):
            holder = concrete(evaluator.evaluate(store.definition.type, store))
            if type(holder) is Instance and evaluator.classes.distance(holder.cls, cls) is not None:
                yield store
