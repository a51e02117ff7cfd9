"""`receiver.name` in Ruby, which always calls a method."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, NamedTuple

from msgspec.structs import replace

from waybook.languages.ruby import ancestors
from waybook.languages.ruby.ancestors import Side, Stop
from waybook.languages.ruby.vocabulary import ALIASING, GENERATED, RELATION
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Flag, Kind, Op, last_name
from waybook.resolve.scopes import Symbols
from waybook.resolve.symbols import Symbol
from waybook.resolve.values import (
    EXTERNAL,
    FOREIGN,
    SELF,
    ClassOf,
    Function,
    Instance,
    Signature,
    SuperOf,
    Value,
    Var,
    concrete,
    substitute,
    union,
    weaken,
)

_UNTYPED: Final = "Untyped_"
_JOB_STARTERS: Final = frozenset(
    {"perform_later", "perform_now", "perform_async", "perform_in", "perform_at"}
)


class Found(NamedTuple):
    stop: Stop
    methods: Symbols


def side_of(receiver: Value) -> tuple[Side, Instance] | None:
    known = concrete(receiver)
    instance = concrete(known.instance) if type(known) is ClassOf else known
    return (Side(instance.cls, type(known) is ClassOf), instance) if type(instance) is Instance else None


def is_self(receiver: Value) -> bool:
    inner = receiver.instance if type(receiver) is ClassOf else receiver
    return type(inner) is Var and inner.key == SELF


def seek(evaluator: Evaluator, side: Side, name: str, after: Side | None = None) -> Found | None:
    """The first method of that name; or, for `super`, the first past the table `after`."""
    return evaluator.memo.get(_seek, evaluator, side, name, after)


def _seek(evaluator: Evaluator, side: Side, name: str, after: Side | None) -> Found | None:
    is_defined = bool(evaluator.program.functions(side.cls.unit.rules, name))
    for stop in ancestors.stops(evaluator, side, side.cls):
        if after is not None:
            after = None if after == (stop.holder.cls, bool(stop.singleton)) else after
        elif is_defined or stop.holder.cls.unit.external:
            if methods := ancestors.methods_at(evaluator, stop, name):
                return Found(stop, tuple(methods))
    return None


def method(evaluator: Evaluator, receiver: Value, name: str, scope: Symbol) -> Value:
    after = None
    if type(receiver) is SuperOf:
        receiver = receiver.receiver
        after = typed[0] if (typed := side_of(receiver)) else None
    if (typed := side_of(receiver)) is None:
        return _of_other(evaluator, receiver, name, scope)
    side, instance = typed
    found = seek(evaluator, side, name, after)
    if name == "new" and side.on_class:
        built = concrete(receiver) if after is None else Signature((), _object_of(receiver))
        built = None if ancestors.is_module(side.cls) else built
        return union([_bind(evaluator, found, receiver, scope, False), built]) if found else built
    if found is None or found.stop.holder.cls.unit.external:
        if after is None and (other := _fallback(evaluator, receiver, name, scope, found is not None)):
            return other
        if is_self(receiver) and (hosted := in_hosts(evaluator, side, name, after)):
            return Signature((), weaken(union(_result(evaluator, each, receiver) for each in hosted)))
    if found is not None:
        is_open = not side.on_class or (type(known := concrete(receiver)) is ClassOf and known.open)
        return _bind(evaluator, found, receiver, scope, is_open and after is None)
    if after is not None:
        return FOREIGN
    if instance.cls.unit.external:
        return _untyped(evaluator, name, scope, FOREIGN, is_external=True)
    return FOREIGN if evaluator.classes.lineage(side.cls).open else _missing(evaluator, receiver, name, scope)


def _object_of(receiver: Value) -> Value:
    known = concrete(receiver)
    return known.instance if type(known) is ClassOf else known


def _result(evaluator: Evaluator, target: Symbol, receiver: Value) -> Value:
    if target.flags & Flag.CONSTRUCTOR:
        owner = evaluator.scopes.owner(target)
        return Instance(owner) if owner else None
    return substitute(evaluator.declared_value(target), {SELF: None})


def _bind(evaluator: Evaluator, found: Found, receiver: Value, scope: Symbol, virtual: bool) -> Value:
    typed = side_of(receiver)
    assert typed is not None
    side, instance = typed
    methods = _in_force(found.methods, scope)
    holder = evaluator.classes.holder_for(instance, found.stop.holder)
    bound = receiver
    if side.on_class and not found.stop.singleton:
        bound, virtual = Var(ClassOf, receiver), False  # to a module's method, the class is the object
    function = Function(methods, bound, holder, side.cls if virtual else None, instance.inferred)
    if methods[0].flags & ALIASING and (meant := original(evaluator, methods[0])):
        return union([function, replace(function, symbols=meant.methods, virtual=None)])
    return function


def _in_force(methods: Symbols, scope: Symbol) -> Symbols:
    """A method that is written out replaces one that a macro made; and a file means its own."""
    if len(methods) == 1:
        return methods
    methods = tuple(method for method in methods if not method.flags & GENERATED) or methods
    return tuple(scope.unit.rules.among_namesakes(methods, scope.unit))


def original(evaluator: Evaluator, alias: Symbol) -> Found | None:
    """The method that an alias was made from, and not one that is given that name afterwards."""
    return evaluator.memo.get(_original, evaluator, alias)


def _original(evaluator: Evaluator, alias: Symbol) -> Found | None:
    owner, value = evaluator.scopes.owner(alias), alias.definition.value
    name = last_name(value.operands[0]) if type(value) is Op else ""
    if owner is None or owner.kind is not Kind.CLASS:
        return None
    for stop in ancestors.stops(evaluator, Side(owner, bool(alias.flags & Flag.CLASS_BOUND)), owner):
        methods = ancestors.methods_at(evaluator, stop, name)
        if earlier := tuple(m for m in methods if m.unit is not alias.unit or m.index < alias.index):
            further = original(evaluator, earlier[-1]) if earlier[-1].flags & ALIASING else None
            return further or Found(stop, _in_force(earlier, alias))
    return None


def _of_other(evaluator: Evaluator, receiver: Value, name: str, scope: Symbol) -> Value:
    known = concrete(receiver)
    if type(known) in (Function, Signature):
        return known if name in ("call", "[]", "yield", "===") else FOREIGN
    if known is EXTERNAL or known is FOREIGN:
        return known
    if is_self(receiver):
        main = Side(evaluator.prelude_class("Object", scope), False)
        if function := _top_level(evaluator, name, scope):
            return function
        if found := seek(evaluator, main, name):
            return _bind(evaluator, found, Var(SELF, Instance(main.cls)), scope, False)
        if not evaluator.program.functions(scope.unit.rules, name):
            return FOREIGN
    return _untyped(evaluator, name, scope, None, is_external=False)


def _untyped(evaluator: Evaluator, name: str, scope: Symbol, otherwise: Value, is_external: bool) -> Value:
    """A name that the standard classes all have says too little for a guess, but may tell its result."""
    untyped = Instance(evaluator.prelude_class(_UNTYPED, scope))
    found = seek(evaluator, Side(untyped.cls, False), name)
    if found is None:
        return otherwise
    if not found.stop.holder.cls.unit.external:
        # Every object has what the repository adds to `Object`, unless its class has a method of its own.
        is_only = len(evaluator.program.functions(scope.unit.rules, name)) == 1
        return Function(found.methods, inferred=True) if is_only else otherwise
    if is_external or not evaluator.program.functions(scope.unit.rules, name):
        return Function(found.methods, Var(ClassOf))
    return Signature((), substitute(evaluator.declared_value(found.methods[0]), {SELF: None}))


def _top_level(evaluator: Evaluator, name: str, scope: Symbol) -> Value:
    evaluator.memo.note(name)
    functions = tuple(s for s in scope.unit.root.members.get(name, ()) if s.kind is Kind.FUNCTION)
    return Function(_in_force(functions, scope)) if functions else None


def _fallback(evaluator: Evaluator, receiver: Value, name: str, scope: Symbol, is_standard: bool) -> Value:
    """What answers to a name that the receiver's own classes lack."""
    typed = side_of(receiver)
    assert typed is not None
    side, instance = typed
    if instance.cls.name == RELATION and instance.args:
        return _of_model(evaluator, ClassOf(instance.args[0]), name, scope)
    if is_standard:
        return None
    if side.on_class and (forwarded := _through_class(evaluator, receiver, side.cls, name, scope)):
        return forwarded
    if is_self(receiver) and not in_hosts(evaluator, side, name, None) and not below(evaluator, side, name):
        return _top_level(evaluator, name, scope)
    return None


def _of_model(evaluator: Evaluator, model: Value, name: str, scope: Symbol) -> Value:
    """An Active Record relation passes on its model's scopes and class methods."""
    typed = side_of(model)
    found = seek(evaluator, typed[0], name) if typed and name != "new" else None
    is_own = found is not None and not found.stop.holder.cls.unit.external
    return weaken(_bind(evaluator, found, model, scope, False)) if found and is_own else None


def _through_class(evaluator: Evaluator, receiver: Value, cls: Symbol, name: str, scope: Symbol) -> Value:
    """Jobs, mailers, models and singletons answer for their objects."""
    lineage = evaluator.classes.lineage(cls)
    standard = {a.cls.qualified_name() for a in lineage.ancestors if a.cls.unit.external}
    instance = _object_of(receiver)
    if "Singleton" in standard and name == "instance":
        return Signature((), instance)
    if "ActiveRecord::Base" in standard:
        relation = Instance(evaluator.prelude_class(RELATION, scope), (instance,))
        found = seek(evaluator, Side(relation.cls, False), name)
        return _bind(evaluator, found, relation, scope, False) if found else None
    is_job = name in _JOB_STARTERS and lineage.open
    if is_job or "ActionMailer::Base" in standard:
        found = seek(evaluator, Side(cls, False), "perform" if is_job else name)
        if found is not None:
            return Function(found.methods, instance, found.stop.holder, inferred=True, stored=is_job)
    return None


def _missing(evaluator: Evaluator, receiver: Value, name: str, scope: Symbol) -> Value:
    typed = side_of(receiver)
    found = seek(evaluator, typed[0], "method_missing") if typed else None
    if typed is None or found is None or below(evaluator, typed[0], name):
        return None
    return weaken(_bind(evaluator, found, receiver, scope, False))


def below(evaluator: Evaluator, side: Side, name: str) -> Symbols:
    """The methods of that name in the subclasses of `side`."""
    return evaluator.memo.get(_below_one, evaluator, side, name) or ()


def _below_one(evaluator: Evaluator, side: Side, name: str) -> Symbols:
    return _below(evaluator, [side], name)


def _below(evaluator: Evaluator, sides: Sequence[Side], name: str) -> Symbols:
    wanted, found = set(sides), []
    for symbol in evaluator.program.functions(sides[0].cls.unit.rules, name):
        owner = evaluator.scopes.owner(symbol)
        if owner is not None and owner.kind is Kind.CLASS and symbol.can_be_entity:
            on_class = bool(symbol.flags & Flag.CLASS_BOUND)
            if any((a.cls, on_class) in wanted for a in evaluator.classes.lineage(owner).ancestors[1:]):
                found.append(symbol)
    return tuple(found)


def in_hosts(evaluator: Evaluator, side: Side, name: str, after: Side | None) -> Symbols:
    """What a call on `self` in a module runs in each class that mixes it in."""
    if not ancestors.is_module(side.cls):
        return ()
    return evaluator.memo.get(_in_hosts, evaluator, side, name, after) or ()


def _in_hosts(evaluator: Evaluator, side: Side, name: str, after: Side | None) -> Symbols:
    if name != "new" and not evaluator.program.functions(side.cls.unit.rules, name):
        return ()
    hosts, targets = ancestors.hosts(evaluator, side), []
    for host in hosts:
        found = seek(evaluator, host, name, after)
        if found is None and name == "new" and host.on_class:
            found = seek(evaluator, Side(host.cls, False), "initialize")
        targets += found.methods if found and not found.stop.holder.cls.unit.external else ()
    targets += _below(evaluator, hosts, name) if hosts and after is None else ()
    return tuple(dict.fromkeys(targets))


def dispatched(evaluator: Evaluator, receiver: Value, name: str) -> Symbols:
    """What a call on `self` can run, beside its static target and that target's overrides."""
    is_super = type(receiver) is SuperOf
    typed = side_of(receiver.receiver if type(receiver) is SuperOf else receiver)
    if typed is None:
        return ()
    side = typed[0]
    after = side if is_super else None
    found = seek(evaluator, side, name, after)
    targets = in_hosts(evaluator, side, name, after)
    if side.on_class and not is_super and found and not found.stop.singleton:
        targets += below(evaluator, side, name)
    return tuple(target for target in targets if not found or target not in found.methods)
