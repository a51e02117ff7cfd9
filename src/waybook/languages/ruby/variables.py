"""What instance variables and parameters hold, which Ruby seldom says: what is assigned, or passed."""

from __future__ import annotations

from waybook.languages.ruby import ancestors, arguments
from waybook.languages.ruby.ancestors import Side
from waybook.languages.ruby.vocabulary import BLOCK
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.symbols import Symbol
from waybook.resolve.values import (
    Value,
    Var,
    options,
    union,
)


def field(evaluator: Evaluator, base: Value, name: str, scope: Symbol) -> Value:
    """What the methods of the object's classes assign; failing that, those of the classes below."""
    side = ancestors.side_of(base)
    if side is None:
        evaluator.memo.note(name)
        own = tuple(symbol for symbol in scope.unit.root.members.get(name, ()) if symbol.unit is scope.unit)
        return evaluator.value_of(own) if own and ancestors.is_self(base) else None
    return evaluator.memo.get(_field, evaluator, side.cls, name)


def _field(evaluator: Evaluator, cls: Symbol, name: str) -> Value:
    holders = evaluator.classes.holders(cls, name)
    if not holders and ancestors.is_module(cls):
        hosts = ancestors.descendants(evaluator, Side(cls, False))
        found = dict.fromkeys(
            each[1] for host in hosts for each in evaluator.classes.holders(host.cls, name)[:1]
        )
        return union(_assigned(evaluator, assignments) for assignments in found)
    return next(filter(None, (_assigned(evaluator, assignments) for _, assignments in holders)), None)


def _assigned(evaluator: Evaluator, assignments: tuple[Symbol, ...]) -> Value:
    return union(with_arguments(evaluator, option) for option in options(evaluator.value_of(assignments)))


def with_arguments(evaluator: Evaluator, value: Value) -> Value:
    """An untyped parameter, bounded by the repository's objects that calls are seen to pass for it."""
    if type(value) is not Var or type(value.key) is not tuple or value.key[1] == BLOCK:
        return value
    function, name = value.key
    passed = arguments.passed(evaluator, function, name)
    return value if passed is None else Var(value.key, union(filter(None, [value.bound, passed])))
