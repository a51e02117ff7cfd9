"""The operators that the JVM's languages are lowered to."""

from __future__ import annotations

from typing import Final

from waybook.languages.jvm import lambdas, names
from waybook.languages.jvm.scala import operators as scala
from waybook.languages.jvm.subtyping import Types, outer_class
from waybook.languages.typed import operators as typed
from waybook.resolve import reads
from waybook.resolve.evaluator import Evaluator, Operator
from waybook.resolve.facts import Kind, Op, last_name
from waybook.resolve.symbols import CLASSES, Symbol
from waybook.resolve.values import (
    FROM_EXTERNAL,
    Atom,
    ClassOf,
    Instance,
    SuperOf,
    Union,
    Value,
    Var,
    concrete,
    external,
    in_arrays,
    substitute,
    union,
    weaken,
)


def _first(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    return evaluator.evaluate(op.operands[0], scope)


def _all(evaluator: Evaluator, op: Op, scope: Symbol) -> list[Value]:
    return [evaluator.evaluate(operand, scope) for operand in op.operands]


def _type(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """A value of a named type. The further operands are its type arguments, None for `?`."""
    seen: list[Symbol] = []
    named = evaluator.named(op.operands[0], scope, True, seen)
    if seen and seen[0].kind is Kind.TYPE_ALIAS and type(named) is ClassOf:
        params = (each.key for each in evaluator.classes.type_params(seen[0]) if type(each) is Var)
        args = [
            *(evaluator.evaluate(each, scope) for each in op.operands[1:]),
            *[None] * len(seen[0].members),
        ]
        return substitute(named.instance, dict(zip(params, args, strict=False)))
    if type(named) is Union:
        return union([_applied(evaluator, option, op, scope) for option in named.options])
    return _applied(evaluator, named, op, scope)


def _applied(evaluator: Evaluator, named: Value, op: Op, scope: Symbol) -> Value:
    if named is None or (type(named) is Instance and named.cls.kind is Kind.OBJECT):
        return named
    written = op.operands[1:]
    args = [evaluator.evaluate(arg, scope) for arg in written]
    if type(named) is not ClassOf:
        qualified = named.name if type(named) is Atom else ""
        return Types(evaluator, scope).opaque(last_name(op.operands[0]), qualified, args)
    instance = named.instance
    if type(instance) is not Instance or op.name == "diamond":
        return instance
    if not written or None in written:
        # A wildcard or a raw type has the parameter's bound, which a missing argument stands for.
        wild = evaluator.memo.get(_wildcards, evaluator, instance.cls) or ()
        args = [args[n] if n < len(written) and written[n] else each for n, each in enumerate(wild)]
        if not wild and (outer := outer_class(instance.cls)):
            return Instance(instance.cls, _outer_arguments(evaluator, outer, scope))
    return Instance(instance.cls, tuple(args)) if args else instance


def _outer_arguments(evaluator: Evaluator, outer: Symbol, start: Symbol) -> tuple[Value, ...]:
    """The type arguments that the classes around `start` give to `outer`."""
    classes, scope = evaluator.classes, start if evaluator.classes.type_params(outer) else None
    while scope is not None:
        if scope.kind in CLASSES and (view := classes.view(classes.generic_instance(scope), outer)):
            return view.args
        scope = scope.parent
    return ()


def _wildcards(evaluator: Evaluator, cls: Symbol) -> tuple[Value, ...]:
    evaluator.memo.note(reads.members(cls.name))
    params = (each for named in cls.members.values() for each in named if each.kind is Kind.TYPE_PARAM)
    return tuple(None if each.definition.type else Types(evaluator, cls).builtin("Object") for each in params)


def _array(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """`op.key` more dimensions, or fewer."""
    return in_arrays(_first(evaluator, op, scope), op.key or 0)


def _class(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """The class of a value, to construct it or to refer to its methods."""
    value = _first(evaluator, op, scope)
    if type(value) is SuperOf:
        value = next(iter(evaluator.classes.bases(value.cls)), None)
    return ClassOf(concrete(value)) if value else FROM_EXTERNAL


def _implicit_super(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """The class whose constructor runs unwritten. An external one is of no account."""
    cls = _class(evaluator, op, scope)
    is_external = type(cls) is ClassOf and type(cls.instance) is Instance and cls.instance.cls.unit.external
    return FROM_EXTERNAL if is_external else cls


def _this(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """`this`, or `Outer.this`."""
    value = _first(evaluator, op, scope)
    if type(value) is ClassOf and type(value.instance) is Instance:
        return evaluator.classes.generic_instance(value.instance.cls)
    return concrete(value)


def _super(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """`Interface.super`, or `Outer.super`."""
    named, own = _this(evaluator, op, scope), concrete(evaluator.receiver(scope))
    if type(named) is not Instance:
        return named
    if named.cls.kind is Kind.INTERFACE and type(own) is Instance:
        return ClassOf(evaluator.classes.view(own, named.cls) or named)
    return SuperOf(named.cls, named, named.cls)


def _item(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """What a `for` loop gives."""
    types, items = Types(evaluator, scope), _first(evaluator, op, scope)
    if isinstance(items, (Instance, Var)) and items.dimensions:
        return in_arrays(items, -1)
    known = types.upper(items)
    if type(known) is not Instance:
        return None
    if view := types.view(known, types.builtin("Iterable")):
        return view.args[0] if view.args else None
    if view := types.view(known, types.builtin("Map")):  # Kotlin loops over these, and over an iterator
        return Instance(view.cls.members["Entry"][0], view.args)
    if view := types.view(known, types.builtin("Iterator")):
        return view.args[0] if view.args else None
    if types.view(known, types.builtin("CharSequence")):
        return types.builtin("char")
    # An external container of one type nearly always gives that type.
    return weaken(known.args[1]) if known.cls.name == names.OPAQUE and len(known.args) == 2 else None


def _matched(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """A record pattern's type, with the type arguments that the matched value implies."""
    record, subject = _all(evaluator, op, scope)
    if type(record) is not Instance or type(subject) is not Instance or not record.args:
        return record
    generic = evaluator.classes.generic_instance(record.cls)
    view = evaluator.classes.view(generic, subject.cls)
    pairs = zip(view.args if view else (), subject.args, strict=False)
    implied = {param.key: arg for param, arg in pairs if type(param) is Var}
    params = zip(generic.args, record.args, strict=False)
    return Instance(record.cls, tuple(implied.get(p.key, a) if type(p) is Var else a for p, a in params))


def _component(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    record, position = _first(evaluator, op, scope), op.key or 0
    fields = evaluator.classes.fields(record.cls) if type(record) is Instance else []
    return evaluator.members.of(record, fields[position], scope) if position < len(fields) else None


def _wanted(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    is_java = scope.unit.interface.language == names.JAVA
    return (lambdas.wanted if is_java else typed.OPERATORS["wanted"])(evaluator, op, scope)


OPERATORS: Final[dict[str, Operator]] = {
    **typed.OPERATORS,
    **scala.OPERATORS,
    "type": _type,
    "diamond": _type,
    "array": _array,
    "class": _class,
    "implicit super": _implicit_super,
    "foreign": lambda evaluator, op, scope: FROM_EXTERNAL,
    "outside": lambda evaluator, op, scope: external(evaluator.rules.naming.undeclared(scope.name)),
    "this": _this,
    "super": _super,
    "declared": _first,
    "item": _item,
    "matched": _matched,
    "component": _component,
    "promoted": lambda evaluator, op, scope: Types(evaluator, scope).promoted(_all(evaluator, op, scope)),
    "common": lambda evaluator, op, scope: Types(evaluator, scope).common(_all(evaluator, op, scope)),
    "wanted": _wanted,
    "signature": lambdas.signature,
    "referred": lambdas.referred,
    "reference": lambdas.reference,
}
