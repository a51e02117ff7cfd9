"""The operators that only Scala is lowered to."""

from __future__ import annotations

from typing import Final

from waybook.languages.jvm import names
from waybook.languages.typed.lookup import Lookup, class_of
from waybook.languages.typed.operators import OPERATORS as TYPED
from waybook.languages.typed.operators import with_lookup
from waybook.resolve.evaluator import Evaluator, Operator
from waybook.resolve.facts import Kind, Op
from waybook.resolve.symbols import Symbol
from waybook.resolve.values import Instance, Shape, Signature, Union, Value, concrete, in_arrays, options


def _tuple(*values: Value) -> Value:
    return values[0] if len(values) == 1 else Shape(tuple(f"_{n + 1}" for n in range(len(values))), values)


def _all_parameters(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """What `{ case (key, value) => ... }` is matched against."""
    signature = evaluator.evaluate(op.operands[0], scope)
    return _tuple(*signature.params) if type(signature) is Signature and signature.params else None


def _generated(lookup: Lookup, op: Op, scope: Symbol) -> Value:
    """What a `for` takes out of the first operand. The second is the function that its `map` wants."""
    source, wanted = (lookup.evaluator.evaluate(each, scope) for each in op.operands)
    if (signature := lookup.fitting.signature(wanted)) and signature.params:
        return signature.params[0]
    return in_arrays(source, -1) if type(source) is Instance and source.dimensions else None


def _case_of(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """An extractor that is no case class says nothing of the type."""
    cls = class_of(evaluator.evaluate(op.operands[1], scope))
    if cls is None or not cls.flags & names.CASE:
        return evaluator.evaluate(op.operands[0], scope)
    return TYPED["tested"](evaluator, op, scope)


def _extracted(lookup: Lookup, op: Op, scope: Symbol) -> Value:
    """One of a pattern's parts. `op.key` is its position, unless it is the only one."""
    subject, result = (concrete(lookup.evaluator.evaluate(each, scope)) for each in op.operands)
    subject = options(subject)[0]
    if type(result) is Instance and result.args:
        inner = result.args[0]
        if op.key is None:
            return inner
        return inner.values[op.key] if type(inner) is Shape and op.key < len(inner.values) else None
    if type(subject) is not Instance:
        return None
    if not subject.cls.flags & names.CASE:  # `Seq(first, second)`
        return subject.args[0] if subject.cls.unit.external and len(subject.args) == 1 else None
    fields = lookup.evaluator.classes.fields(subject.cls)
    return lookup.members.of(subject, fields[op.key or 0], scope) if (op.key or 0) < len(fields) else None


def _self(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """The object, which is also of the type that its trait asks for."""
    own = concrete(evaluator.evaluate(op.operands[0], scope))
    if type(own) is not Instance or own.cls.definition.implements is None or own.cls.kind is Kind.FUNCTION:
        return own
    return Union((own, *options(evaluator.evaluate(own.cls.definition.implements, own.cls))))


OPERATORS: Final[dict[str, Operator]] = {
    "pair": lambda evaluator, op, scope: _tuple(*[evaluator.evaluate(each, scope) for each in op.operands]),
    "all parameters": _all_parameters,
    "generated": with_lookup(_generated),
    "case of": _case_of,
    "extracted": with_lookup(_extracted),
    "self": _self,
}
