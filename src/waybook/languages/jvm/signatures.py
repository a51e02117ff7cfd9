"""Comparing methods' signatures, and finding the one that a functional interface stands for."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Final

from waybook.languages.jvm import names
from waybook.languages.jvm.subtyping import identity
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Flag, Kind
from waybook.resolve.symbols import Symbol
from waybook.resolve.values import (
    Bindings,
    Instance,
    Signature,
    Union,
    Value,
    Var,
    concrete,
    in_arrays,
    substitute,
)

OBJECT_METHODS: Final = frozenset(map(names.method, ("equals", "hashCode", "toString")))


def same(evaluator: Evaluator, near: Symbol, far: Symbol) -> bool:
    """Whether `near` has the parameters of `far`, as the class of `near` inherits it."""
    owner, base = near.parent, far.parent
    if owner is None or base is None or owner is base:
        return False
    classes = evaluator.classes
    view = classes.view(classes.generic_instance(owner), base)
    # Between unrelated classes a type parameter is open: a common subclass says what it is.
    bindings = classes.bindings(view or Instance(base))
    own = {} if view else classes.bindings(Instance(owner))
    for given, wanted in zip(evaluator.parameter_types(near), evaluator.parameter_types(far), strict=False):
        erased = _erasure(given, own)
        inherited = _erasure(wanted, bindings)
        if None not in (erased, inherited) and erased not in (inherited, _erasure(wanted, {})):
            return False
    return True


def can_reach(evaluator: Evaluator, near: Symbol, far: Symbol) -> bool:
    """A package-private method is overridden from its package, or through an override there."""
    if far.unit.external or near.unit.package == far.unit.package or near.parent is None:
        return True
    between = (each for _, methods in evaluator.classes.holders(near.parent, near.name) for each in methods)
    return any(each.parent is not far.parent and each.unit.package == far.unit.package for each in between)


def _erasure(value: Value, bindings: Bindings) -> Hashable:
    while type(value) is Var:
        if value.key in bindings:
            return _erasure(in_arrays(bindings[value.key], value.dimensions), {})
        if value.bound is None:
            return "Object", value.dimensions
        value = in_arrays(value.bound, value.dimensions)
    if type(value) is Union:
        return _erasure(value.options[0], bindings)
    if type(value) is Signature:
        return Signature, len(value.params) + isinstance(value.receiver, (Instance, Var))
    if type(value) is not Instance:
        return None
    return value.cls.name if value.cls.name == "Object" else identity(value), value.dimensions


def abstract_methods(evaluator: Evaluator, cls: Symbol) -> Sequence[Symbol]:
    """What a class that implements the interface would have to write; two at most are looked for."""
    return evaluator.memo.get(_abstract_methods, evaluator, cls) or ()


def _abstract_methods(evaluator: Evaluator, cls: Symbol) -> Sequence[Symbol]:
    found: list[Symbol] = []
    for ancestor in evaluator.classes.lineage(cls).ancestors:
        for method in evaluator.classes.methods(ancestor.cls) if ancestor.cls.kind is Kind.INTERFACE else ():
            is_open = not method.flags & Flag.DEFAULT and method.name not in OBJECT_METHODS
            if is_open and method in evaluator.overloads.visible(cls, method.name, None):
                found.append(method)
                if len(found) > 1:
                    return found
    return found


def functional(evaluator: Evaluator, value: Value) -> Signature | None:
    """What a lambda must look like to be of this type."""
    instance = concrete(value)
    if type(instance) is Signature:  # a function type of Kotlin's or Scala's
        return instance
    if type(instance) is not Instance or instance.dimensions or instance.cls.kind is not Kind.INTERFACE:
        return None
    methods = abstract_methods(evaluator, instance.cls)
    view = evaluator.classes.view(instance, methods[0].parent or instance.cls) if len(methods) == 1 else None
    if view is None:
        return None
    signature = Signature(evaluator.parameter_types(methods[0]), evaluator.declared_value(methods[0]))
    applied = substitute(signature, evaluator.classes.bindings(view))
    return applied if type(applied) is Signature else None
