"""Calls of what a variable or a field holds: tables of functions, lists of observers, and kept classes.

    HANDLERS = {"paid": ship, "lost": refund}
    HANDLERS[name]()

Each row is a `Kind.ENTRY` of the file that puts it there. This call reaches both, and `HANDLERS["paid"]()`
only the first. Where a row is a parameter, as in `subscribe(self, listener)`, its values are known only to
the callers of `subscribe`. So each of those provides a key, which the call consumes.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from waybook.conventions import is_test_code
from waybook.model import Via
from waybook.resolve import places, reads
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Call, Expr, Kind, Member, Name, Op, Param, Passing, Slot
from waybook.resolve.overloads import Arguments
from waybook.resolve.symbols import Symbol
from waybook.resolve.values import (
    Atom,
    ClassOf,
    Function,
    Instance,
    Module,
    Signature,
    Value,
    concrete,
    is_external,
    options,
)


class Held(NamedTuple):
    """`is_exact` says that a known key was found, so that no other row is meant."""

    callees: list[Value]
    keys: list[str]
    is_exact: bool


def called_by(evaluator: Evaluator, callee: Expr | None, known: Value, scope: Symbol) -> Held:
    """`known` is what the types say of the callee."""
    steps = evaluator.steps
    if type(callee) is not Member or type(known) is ClassOf:
        asked = [(taken, "") for taken in places.taken_from(callee, steps)]
    else:
        asked = []
        for place, key in places.taken_from(callee.base, steps):
            if key != places.WHOLE:
                asked.append((places.Taken(place, key), callee.name))
            elif type(known) is Signature:  # `table.paid()`
                asked.append((places.Taken(place, f"[{callee.name!r}]"), ""))
    callees: list[Value] = []
    keys: list[str] = []
    is_exact = False
    for (place, key), method in asked:
        variable = _variable(evaluator, place, scope)
        if variable is None:
            continue
        values = list(_members(evaluator, variable, key))
        for row in rows_of(evaluator, variable, key, scope):
            is_exact |= row.name == key and key not in (places.ANY_KEY, places.WHOLE)
            if type(given := row.definition.value) is Param:
                keys += (_key(each, given.name, method) for each in _functions_with(row, given.name))
            else:
                values.append(evaluator.evaluate(given, row))
        callees += (evaluator.members.of(each, method, scope) if method else each for each in values)
    if type(callee) is Op and callee.name == places.INVOKED:  # a class or an object runs its own method
        callees = [
            each for value in callees for each in options(value) if type(each) in (Function, Signature)
        ]
    return Held(callees, keys, is_exact)


def rows_at(evaluator: Evaluator, expr: Expr | None, scope: Symbol) -> Iterator[Symbol]:
    """The entries for all that `expr` may be, if it is taken out of a table."""
    for place, key in places.taken_from(expr, evaluator.steps):
        if variable := _variable(evaluator, place, scope):
            yield from rows_of(evaluator, variable, key, scope)


def rows_of(evaluator: Evaluator, variable: Symbol, key: str, viewer: Symbol) -> Iterator[Symbol]:
    """What a test puts there serves only tests."""
    for row in evaluator.program.indexed(evaluator.rules, places.held_in(variable.name)):
        is_item = places.WHOLE not in (key, row.name)
        if row.name == key or (is_item and places.ANY_KEY in (key, row.name)):
            is_seen = is_test_code(viewer.unit.path) or not is_test_code(row.unit.path)
            if is_seen and _variable(evaluator, row.definition.type, row) is variable:
                yield row


def _variable(evaluator: Evaluator, place: Expr | None, scope: Symbol) -> Symbol | None:
    seen: list[Symbol] = []
    evaluator.named(place, scope, seen=seen)
    if not seen or seen[0].kind not in (Kind.VARIABLE, Kind.OBJECT):
        return None
    return evaluator.definitions.variable(seen[0]) or seen[0]


def _members(evaluator: Evaluator, table: Symbol, key: str) -> Iterator[Value]:
    """An object with functions of its own is a table too."""
    if table.kind is Kind.OBJECT:
        evaluator.memo.note(reads.members(table.name))
        for name in table.members:
            if key in (places.ANY_KEY, f"[{name!r}]"):
                yield evaluator.members.of(Instance(table), name, table)


def _functions_with(row: Symbol, parameter: str) -> Iterator[Symbol]:
    scope = row.parent
    while scope is not None and not places.takes(scope.definition, parameter):
        scope = scope.parent
    if scope is not None and scope.can_be_entity:
        yield scope


def _key(function: Symbol, parameter: str, method: str) -> str:
    return f"kept {function.id} {parameter} {method}"


def kept_by(
    evaluator: Evaluator, function: Value, args: Arguments, scope: Symbol
) -> Iterator[tuple[str, Symbol, Via]]:
    """What a call gives `function` to keep, each with its key. A kept object need be no listener."""
    if type(function) is not Function or not function.symbols[0].definition.index_keys:
        return
    keeper = function.symbols[0]
    params = keeper.definition.params
    names = ["" if position is None else params[position].name for position in args.positions(params)]
    if len(args.keywords) == len(params) == len(names):  # a label need not be its parameter's name
        names = [name or param.name for name, param in zip(names, params, strict=True)]
    if places.BLOCK in args.keywords[-1:]:
        names[-1] = places.BLOCK
    for value, parameter in zip(args.values, names, strict=True):
        for index_key in keeper.definition.index_keys:
            method = index_key.rpartition(" ")[2]
            if index_key == places.keeps(parameter, method):
                called = evaluator.members.of(value, method, scope) if method else value
                for target in functions_in(evaluator, [called]):
                    yield _key(keeper, parameter, method), target, "callback" if method else "event"


def wrapped_by(evaluator: Evaluator, callee: Expr | None, scope: Symbol) -> list[Symbol]:
    """The functions in `load = promisify(read)`, which calling `load` is taken to run."""
    is_named = type(callee) is Name or (
        type(callee) is Member
        and type(callee.base) is Slot
        and type(evaluator.slots[callee.base.index]) is Module
    )
    variable = _variable(evaluator, callee, scope) if is_named else None
    made = variable.definition.value if variable else None
    given: list[Value] = []
    while variable and type(made) is Call and not made.new and _is_free(evaluator, made.callee, variable):
        given += (evaluator.evaluate(each, variable) for each in made.args[:1])
        made = made.args[0] if made.args else None
    return functions_in(evaluator, given)


def wrappers_of(evaluator: Evaluator, decorator: Value, decorated: Symbol) -> list[Symbol]:
    """The functions that a decorator, or the factory of one, gives in place of the one that it is given."""
    if type(decorator) is not Function or decorated.kind is not Kind.FUNCTION:
        return []
    defined = evaluator.definitions.of(decorator.symbols[0])  # past any overloads
    return [each for outer in defined for each in evaluator.memo.get(_wrappers, evaluator, outer) or ()]


def _wrappers(evaluator: Evaluator, outer: Symbol) -> list[Symbol]:
    """A declared result hides which function is returned. Then it is one that takes any arguments."""
    evaluator.memo.note(reads.members(outer.name))
    inner = [each for group in outer.members.values() for each in group if each.kind is Kind.FUNCTION]
    is_declared = outer.definition.type is not None
    if inner and not is_declared:
        returned = functions_in(evaluator, [evaluator.evaluate(outer.definition.value, outer)])
        inner = [each for each in inner if each in returned]
    found: list[Symbol] = []
    for each in inner:
        if any(param.passing is Passing.REST for param in each.definition.params):
            found.append(each)
        elif deeper := _wrappers(evaluator, each):
            found += deeper
        elif not (is_declared or each.definition.type or type(each.definition.value) is Param):
            found.append(each)
    return [each for each in found if each.can_be_entity]


def _is_free(evaluator: Evaluator, maker: Expr | None, scope: Symbol) -> bool:
    """What a method gives for a function, as in `stop = store.subscribe(listener)`, seldom runs it."""
    if type(maker) is Call:
        return _is_free(evaluator, maker.callee, scope)
    if type(maker) is Member:
        base = evaluator.evaluate(maker.base, scope)
        return type(base) is Module or (type(base) is Atom and is_external(base) and "." not in base.name)
    return type(maker) is Name


def functions_in(evaluator: Evaluator, values: Sequence[Value]) -> list[Symbol]:
    found: list[Symbol] = []
    for each in (option for value in values for option in options(concrete(value))):
        if type(each) is Function:
            found += (target for symbol in each.symbols for target in evaluator.definitions.of(symbol))
        elif type(each) is Signature and each.symbol is not None:
            found.append(each.symbol)
        elif type(each) is Signature and type(each.receiver) is Function:  # a method reference
            found += functions_in(evaluator, [each.receiver])
    return [each for each in dict.fromkeys(found) if each.can_be_entity]
