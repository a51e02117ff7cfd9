"""The operators that `lowering.py` writes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from waybook.languages.typed import names
from waybook.languages.typed.lookup import Lookup, TypedMembers, class_of
from waybook.resolve.calls import Outcome
from waybook.resolve.evaluator import Evaluator, Operator
from waybook.resolve.facts import Call, Flag, Kind, Op, last_name
from waybook.resolve.symbols import Symbol
from waybook.resolve.values import (
    NULL,
    SELF,
    ClassOf,
    Instance,
    Shape,
    Signature,
    Union,
    Value,
    Var,
    concrete,
    external,
    options,
    substitute,
    union,
)


def with_lookup(rule: Callable[[Lookup, Op, Symbol], Value]) -> Operator:
    def operator(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
        members = evaluator.members
        lookup = members.lookup_in(scope) if isinstance(members, TypedMembers) else None
        return rule(lookup, op, scope) if lookup else None

    return operator


def _operands(lookup: Lookup, op: Op, scope: Symbol) -> list[Value]:
    return [lookup.evaluator.evaluate(each, scope) for each in op.operands]


def _wanted(lookup: Lookup, op: Op, scope: Symbol) -> Value:
    """The type that a call wants for its argument at `op.key`, given the call's own target type."""
    call, target = op.operands
    if type(call) is not Call:
        return None
    evaluator, fitting, outcome, position = lookup.evaluator, lookup.fitting, Outcome(), op.key or 0
    callee, _ = evaluator.call(call, scope, outcome)
    if type(callee) is Signature:
        shift = 1 if callee.receiver not in (None, NULL) and len(call.args) > len(callee.params) else 0
        if not 0 <= position - shift < len(callee.params):
            return None
        return callee.params[position - shift]
    built = class_of(callee) if type(callee) is ClassOf and not outcome.choices else None
    if built is not None and built.kind is Kind.INTERFACE:  # `Runnable { ... }`
        return Instance(built, evaluator.arguments(call, scope).type_args)
    for function, symbols, args in outcome.choices[:1]:
        taken = fitting.positions(symbols[0], args)
        if taken and len(taken) >= len(call.args):
            known = evaluator.calls.holder_bindings(function)
            if function.receiver is not None and not symbols[0].flags & Flag.CONSTRUCTOR:
                receiver = function.receiver
                known[SELF] = receiver.instance if type(receiver) is ClassOf else receiver
            bindings = fitting.bind(symbols[0], args, known, evaluator.evaluate(target, scope))
            return substitute(fitting.parameter(symbols[0], taken[position - len(call.args)]), bindings)
    return None


def _signature(lookup: Lookup, op: Op, scope: Symbol) -> Value:
    return lookup.fitting.signature(lookup.evaluator.evaluate(op.operands[0], scope))


def _lambda_receiver(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """Null if it is known to have none."""
    signature = evaluator.evaluate(op.operands[0], scope)
    return (signature.receiver or NULL) if type(signature) is Signature else None


def _unnamed(lookup: Lookup, op: Op, scope: Symbol) -> Value:
    """Kotlin's `it` or `this`, which is the lambda's own only if that has one."""
    signature, outer = _operands(lookup, op, scope)
    if type(signature) is not Signature:
        return None
    if op.key:
        return signature.receiver or outer
    return signature.params[0] if signature.params else outer


def _spread(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """One of a lambda's several parameters, which may be the parts of a single tuple."""
    signature, position = evaluator.evaluate(op.operands[0], scope), op.key or 0
    params = signature.params if type(signature) is Signature else ()
    params = params[0].values if len(params) == 1 and type(params[0]) is Shape else params
    return params[position] if position < len(params) else None


def _position(lookup: Lookup, op: Op, scope: Symbol) -> Value:
    """What unpacking gives at `op.key`."""
    value, position = concrete(lookup.evaluator.evaluate(op.operands[0], scope)), op.key or 0
    if type(value) is Shape:
        return value.values[position] if position < len(value.values) else None
    if type(value) is not Instance or lookup.fitting.is_undescribed(value.cls):
        return None
    fields = lookup.evaluator.classes.fields(value.cls)
    if value.cls.unit.external and not fields:  # a map's entry, or a list
        return value.args[min(position, len(value.args) - 1)] if value.args else None
    return lookup.members.of(value, fields[position], scope) if position < len(fields) else None


def _tested(lookup: Lookup, op: Op, scope: Symbol) -> Value:
    """A value that has passed a test for the second operand's type, and still is what it was."""
    before, tested = _operands(lookup, op, scope)
    known = concrete(before)
    if type(tested) is not Instance or type(known) not in (Instance, Union):
        return tested or before
    if type(known) is Instance and lookup.fitting.view(known, tested):
        return tested if known.cls is tested.cls and any(tested.args) and not any(known.args) else before
    if type(known) is Instance and (view := _as_subclass(lookup, tested, known)):
        return view
    own = [each for each in options(known) if type(each) is Instance and not each.cls.unit.external]
    return Union((tested, *own)) if own else tested


def _as_subclass(lookup: Lookup, tested: Instance, known: Instance) -> Instance | None:
    """`Some` as `Some<User>`, where the value was an `Option<User>`."""
    classes = lookup.evaluator.classes
    generic = classes.generic_instance(tested.cls)
    if tested.cls is known.cls or (view := classes.view(generic, known.cls)) is None:
        return None
    implied = lookup.fitting.holding(tested.cls, view, known).args
    written = (*tested.args, *[None] * len(implied))
    is_open = [arg is None or type(arg) is Var or lookup.fitting.is_top(arg) for arg in written]
    return Instance(
        tested.cls, tuple(a or w if o else w for a, w, o in zip(implied, written, is_open, strict=False))
    )


def _standard(lookup: Lookup, op: Op, scope: Symbol) -> Value:
    cls = lookup.standard_class(last_name(op.operands[0]))
    return Instance(cls, tuple([lookup.evaluator.evaluate(each, scope) for each in op.operands[1:]]))


def _first(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    return evaluator.evaluate(op.operands[0], scope)


OPERATORS: Final[dict[str, Operator]] = {
    names.AROUND: with_lookup(lambda lookup, op, scope: lookup.holder_of(op, scope)),
    names.OPERATOR: lambda evaluator, op, scope: None,
    "wanted": with_lookup(_wanted),
    "signature": with_lookup(_signature),
    "lambda receiver": _lambda_receiver,
    "unnamed": with_lookup(_unnamed),
    "spread parameter": _spread,
    "position": with_lookup(_position),
    "tested": with_lookup(_tested),
    "one of": with_lookup(lambda lookup, op, scope: union(_operands(lookup, op, scope))),
    "common": with_lookup(lambda lookup, op, scope: lookup.fitting.common(_operands(lookup, op, scope))),
    "standard": with_lookup(_standard),
    "outside": lambda evaluator, op, scope: external(scope.name),
    "declared": _first,
    names.LOCAL: _first,
    "this": lambda evaluator, op, scope: concrete(_first(evaluator, op, scope)),
}
