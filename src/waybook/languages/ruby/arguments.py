"""What is passed for a parameter that states no type.

Objects are followed through parameters, instance variables and readers, but through no call whose receiver
would itself have to be inferred. Inference and arguments would otherwise feed each other without bound.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Final, NamedTuple

from waybook.conventions import is_test_code
from waybook.languages.ruby import ancestors, constants
from waybook.languages.ruby.ancestors import Side, seek
from waybook.languages.ruby.names import SELF, Record
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import (
    Call,
    Either,
    Expr,
    Flag,
    Import,
    Kind,
    Member,
    Name,
    Op,
    Param,
    Super,
    Typed,
)
from waybook.resolve.overloads import Arguments
from waybook.resolve.scopes import Symbols
from waybook.resolve.symbols import Symbol
from waybook.resolve.values import ClassOf, Instance, Value, Var, options, union, weaken

_MAX_FOLLOWED: Final = 200  # holders behind one parameter; past that it takes nearly anything


class Holder(NamedTuple):
    """A parameter of a function or, with no name, its result; or an instance variable of a class."""

    symbol: Symbol
    name: str = ""


Source = Holder | Side


def passed(evaluator: Evaluator, function: Symbol, name: str) -> Value:
    return evaluator.memo.get(_passed, evaluator, Holder(function, name))


def by_its_name(evaluator: Evaluator, value: Value, method: str) -> Value:
    """A parameter `line_item`, of which nothing else is known, is a `LineItem` if that has the method."""
    if type(value) is not Var or type(value.key) is not tuple or value.bound is not None:
        return value
    function, name = value.key
    found = (
        constants.find(evaluator, name.title().replace("_", ""), function, False)
        if name[:1].islower()
        else ()
    )
    if not found or found[0].kind is not Kind.CLASS or found[0].unit.external:
        return value
    sought = seek(evaluator, Side(cls := evaluator.classes.lineage(found[0]).ancestors[0].cls, False), method)
    return Var(value.key, weaken(Instance(cls))) if sought and not sought.is_standard else value


def _passed(evaluator: Evaluator, start: Holder) -> Value:
    holders = [start]
    found: list[Value] = []
    for holder in holders:
        for source in evaluator.memo.get(_sources, evaluator, holder) or ():
            if type(source) is Side:
                instance = Instance(source.cls)
                found.append(ClassOf(instance, open=True) if source.on_class else instance)
            elif type(source) is Holder and source not in holders:
                holders.append(source)
        if len(holders) > _MAX_FOLLOWED:
            return None
    return weaken(union(found))


def _sources(evaluator: Evaluator, holder: Holder) -> tuple[Source, ...]:
    given = _given_to(evaluator, holder)
    return tuple(dict.fromkeys(source for scope, expr in given for source in _trace(evaluator, expr, scope)))


def _given_to(evaluator: Evaluator, holder: Holder) -> Iterator[tuple[Symbol, Expr | None]]:
    symbol, name = holder
    if name.startswith("@"):
        for _, assignments in evaluator.classes.holders(symbol, name):
            yield from ((assignment, assignment.definition.value) for assignment in assignments)
    elif not name:
        yield symbol, symbol.definition.type or symbol.definition.value
    else:
        params = symbol.definition.params
        yield from ((symbol, param.type or param.default) for param in params if param.name == name)
        for entry, call in evaluator.memo.get(_calls_of, evaluator, symbol) or ():
            positions = Arguments((None,) * len(call.args), call.keywords).positions(params)
            for argument, position in zip(call.args, positions, strict=True):
                if position is not None and params[position].name == name:
                    yield entry, argument


def _trace(evaluator: Evaluator, expr: Expr | None, scope: Symbol) -> Iterator[Source]:
    if type(expr) is Either or (type(expr) is Op and expr.name in ("inferred", "assigned field")):
        for part in expr.options if isinstance(expr, Either) else expr.operands[:1]:
            yield from _trace(evaluator, part, scope)
    elif type(expr) is Param:
        function = scope if scope.definition.params else scope.parent
        yield from [Holder(function, expr.name)] if function else []
    elif type(expr) is Member and expr.name.startswith("@"):
        yield from (Holder(side.cls, expr.name) for side in _evident(evaluator, expr.base, scope))
    elif type(expr) is Call and type(expr.callee) is Member and expr.callee.name != "new":
        yield from map(Holder, _methods(evaluator, expr.callee, scope) or ())
    else:
        yield from (side for side in _evident(evaluator, expr, scope) if not side.cls.unit.external)


def _evident(evaluator: Evaluator, expr: Expr | None, scope: Symbol) -> list[Side]:
    """What `self`, a constant, a stated type or `Name.new` is."""
    if type(expr) is Call and type(expr.callee) is Member and expr.callee.name == "new":
        classes = _evident(evaluator, expr.callee.base, scope)
        return [Side(side.cls, False) for side in classes if side.on_class]
    root = expr
    while type(root) is Member and root.name[:1].isupper():
        root = root.base
    is_self = type(root) is Op and root.name in ("self", "class or object")
    if not (is_self or isinstance(root, (Name, Import, Typed))):
        return []
    sides = map(ancestors.side_of, options(evaluator.evaluate(expr, scope)))
    return [side for side in sides if side]


def _methods(evaluator: Evaluator, callee: Member, scope: Symbol) -> Symbols | None:
    """What a call runs; None if its receiver is not evident."""
    is_super = type(callee.base) is Super
    sides = _evident(evaluator, SELF if is_super else callee.base, scope)
    methods: list[Symbol] = []
    for side in sides:
        if callee.name == "new" and side.on_class:
            found = seek(evaluator, Side(side.cls, False), "initialize")
        else:
            found = seek(evaluator, side, callee.name, side if is_super else None)
        methods += found.methods if found and not found.is_standard else ()
    return tuple(methods) if sides else None


def _calls_of(evaluator: Evaluator, function: Symbol) -> list[tuple[Symbol, Call]]:
    owner = evaluator.scopes.owner(function)
    if owner is None or function.unit.external:
        return []
    names = [function.name]
    if function.flags & Flag.CONSTRUCTOR:
        below = ancestors.descendants(evaluator, Side(owner, False))
        names = list(dict.fromkeys([owner.name, *(side.cls.name for side in below)]))
    entries = (evaluator.program.indexed(owner.unit.rules, Record.PASSES.of(name)) for name in names)
    found = []
    for entry in chain.from_iterable(entries):
        call = entry.definition.value
        # A test passes its doubles, which say nothing of the code under test.
        is_double = is_test_code(entry.unit.path) and not is_test_code(function.unit.path)
        if type(call) is Call and type(call.callee) is Member and not is_double:
            methods = _methods(evaluator, call.callee, entry)
            if _has_no_rival(evaluator, function) if methods is None else function in methods:
                found.append((entry, call))
    return found


def _has_no_rival(evaluator: Evaluator, setter: Symbol) -> bool:
    """Whether every setter of its name is one method, or overrides it."""
    if not setter.name.endswith("="):
        return False
    roots = 0
    for other in evaluator.program.functions(setter.unit.rules, setter.name):
        owner = evaluator.scopes.owner(other)
        is_override = owner is not None and evaluator.dispatch.overridden(other, owner)
        roots += other.can_be_entity and not is_override
    return roots == 1
