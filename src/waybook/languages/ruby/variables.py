"""What instance variables and parameters hold, which Ruby seldom says: what is assigned, or passed."""

from __future__ import annotations

from collections.abc import Iterator

from waybook.conventions import is_test_code
from waybook.languages.ruby import ancestors
from waybook.languages.ruby.ancestors import Side
from waybook.languages.ruby.vocabulary import BLOCK, Record
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Call, Expr, Flag
from waybook.resolve.overloads import Arguments
from waybook.resolve.symbols import Symbol
from waybook.resolve.values import (
    ClassOf,
    Function,
    Instance,
    Value,
    Var,
    concrete,
    options,
    union,
    weaken,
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
    passed = evaluator.memo.get(_passed, evaluator, function, name)
    return value if passed is None else Var(value.key, union(filter(None, [value.bound, passed])))


def _passed(evaluator: Evaluator, function: Symbol, name: str) -> Value:
    found: list[Value] = []
    for caller, argument in _arguments(evaluator, function, name):
        for option in options(evaluator.evaluate(argument, caller)):
            known = options(concrete(with_arguments(evaluator, option)))
            found += filter(_is_own, known)
    # A caller's `self` means nothing in the method that it calls.
    return weaken(union(map(_detached, found)))


def _detached(value: Value) -> Value:
    if type(value) is ClassOf:
        return ClassOf(_detached(concrete(value.instance)), value.open)
    if type(value) is Instance and value.args:
        inner = (union(_detached(concrete(option)) for option in options(arg)) for arg in value.args)
        return Instance(value.cls, tuple(inner) if value.cls.unit.external else ())
    return value


def _is_own(value: Value) -> bool:
    """Whether it is, or holds, something of the repository's. A string may be passed beside anything."""
    instance = concrete(ancestors.object_of(value))
    if type(instance) is not Instance:
        return False
    return not instance.cls.unit.external or any(_is_own(o) for arg in instance.args for o in options(arg))


def _arguments(evaluator: Evaluator, function: Symbol, name: str) -> Iterator[tuple[Symbol, Expr | None]]:
    params = function.definition.params
    for store in evaluator.memo.get(_callers, evaluator, function) or ():
        call = store.definition.value
        assert type(call) is Call
        positions = Arguments((None,) * len(call.args), call.keywords).positions(params)
        for argument, position in zip(call.args, positions, strict=True):
            if position is not None and params[position].name == name:
                yield store, argument


def _callers(evaluator: Evaluator, function: Symbol) -> list[Symbol]:
    owner = evaluator.scopes.owner(function)
    if owner is None or function.unit.external:
        return []
    names = [f"{owner.name} {function.name}"]
    if function.flags & Flag.CONSTRUCTOR:
        below = ancestors.descendants(evaluator, Side(owner, False))
        names = list(dict.fromkeys([owner.name, *(side.cls.name for side in below)]))
    stores = (s for name in names for s in evaluator.program.stores(owner.unit.rules, Record.PASSES.of(name)))
    # A test passes its doubles, which say nothing of the code under test.
    is_test = is_test_code(function.unit.path)
    return [s for s in stores if (is_test or not is_test_code(s.unit.path)) and _runs(evaluator, s, function)]


def _runs(evaluator: Evaluator, store: Symbol, function: Symbol) -> bool:
    call = store.definition.value
    for callee in options(evaluator.evaluate(call.callee, store) if type(call) is Call else None):
        if type(callee) is Function and function in callee.symbols:
            return True
        side = ancestors.side_of(callee) if type(callee) is ClassOf else None
        found = ancestors.seek(evaluator, Side(side.cls, False), "initialize") if side else None
        if found and function in found.methods:
            return True
    return False
