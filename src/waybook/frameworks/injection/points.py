"""The places in a file that a container fills: fields, and the parameters of constructors."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from typing import Final, NamedTuple

from waybook.frameworks.injection.filing import spelling
from waybook.frameworks.uses import Use, annotations_of, parameter_annotations
from waybook.resolve.constants import Written
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import (
    Call,
    Either,
    Expr,
    Flag,
    Kind,
    Op,
    Param,
    Parameter,
    Role,
    Slot,
    Step,
    last_name,
)
from waybook.resolve.symbols import Symbol, Unit

_MAX_DEPTH: Final = 6


class Point(NamedTuple):
    """A field of `holder`, or a parameter of its `function`."""

    holder: Symbol
    function: Symbol | None
    name: str
    type: Written
    annotations: list[Use]


class Points:
    """Those of the file that is being linked, whether or not a container fills them."""

    def __init__(self, evaluator: Evaluator, unit: Unit) -> None:
        self._evaluator = evaluator
        self._unit = unit

    def of_parameter(self, function: Symbol, param: Parameter) -> Point:
        uses = [
            *parameter_annotations(self._evaluator, function, param),
            *annotations_of(self._evaluator, function),
        ]
        return Point(function.parent or function, function, param.name, Written(param.type, function), uses)

    def of_field(self, field: Symbol) -> Point | None:
        """The parameter that is kept in it, or else the field itself, if nothing in the file assigns it."""
        holder = self._evaluator.classes.enclosing(field)[0]
        if holder is None or field.flags & Flag.STATIC:
            return None
        writes = [step for step in self._writes[field.definition.name] if self._is_in(step, holder)]
        initial = self._initial_values[field.index]
        if any(step.role is Role.CALL for step in initial) or any(map(self._is_computed, writes)):
            return None
        if not (writes or initial) and (point := self._declared_as_parameter(field, holder)):
            return point
        functions = list(dict.fromkeys(self._unit.symbols[step.owner] for step in writes))
        if not functions and not field.definition.annotations:
            functions = self._constructors(holder)
        if len(functions) == 1 and (param := _kept_in(field, functions[0], bool(writes or initial))):
            return self.of_parameter(functions[0], param)
        if writes or initial:
            return None
        uses = list(annotations_of(self._evaluator, field))
        return Point(holder, None, field.definition.name, Written(field.definition.type, field), uses)

    def _declared_as_parameter(self, field: Symbol, cls: Symbol) -> Point | None:
        """As in `class Cart(val prices: Prices)`."""
        spans = self._evaluator.spans
        for constructor in self._constructors(cls) if field.parent is cls else ():
            around = spans[constructor.index]
            for param in (each for each in constructor.definition.params if each.name == field.name):
                if around.line_start <= spans[field.index].line_start <= around.line_end:
                    return self.of_parameter(constructor, param)
        return None

    def _constructors(self, cls: Symbol) -> list[Symbol]:
        return [each for each in self._unit.symbols if each.parent is cls and each.flags & Flag.CONSTRUCTOR]

    def _is_in(self, step: Step, cls: Symbol) -> bool:
        return self._evaluator.classes.enclosing(self._unit.symbols[step.owner])[0] is cls

    def _is_computed(self, write: Step) -> bool:
        """`this.store = new Cached(store)` holds something else than what was given."""
        return any(map(self._has_call, self._stored[write.line]))

    def _has_call(self, expr: Expr | None, depth: int = 0) -> bool:
        if type(expr) is Slot:
            return self._has_call(self._evaluator.steps[expr.index].expr, depth)
        inner = expr.operands if type(expr) is Op else expr.options if type(expr) is Either else ()
        is_call = type(expr) is Call and spelling(expr.callee) != "requireNonNull"
        return is_call or depth > _MAX_DEPTH or any(self._has_call(each, depth + 1) for each in inner)

    @cached_property
    def _writes(self) -> dict[str, list[Step]]:
        found = defaultdict(list)
        for step in self._evaluator.steps:
            if step.role is Role.WRITE:
                found[last_name(step.expr)].append(step)
        return found

    @cached_property
    def _stored(self) -> dict[int, list[Expr]]:
        found = defaultdict(list)
        for step in self._evaluator.steps:
            if step.role is Role.ESCAPE:
                found[step.line].append(step.expr)
        return found

    @cached_property
    def _initial_values(self) -> dict[int, list[Step]]:
        """By field. An annotation has steps too, but never stores a value."""
        found = defaultdict(list)
        for step in self._evaluator.steps:
            owner = self._unit.symbols[step.owner]
            is_value = (
                step.role is Role.ESCAPE if owner.definition.annotations else step.role is not Role.TYPE
            )
            if owner.kind is Kind.VARIABLE and is_value:
                found[step.owner].append(step)
        return found


def _kept_in(field: Symbol, function: Symbol, is_assigned: bool) -> Parameter | None:
    """The facts do not always say what is assigned; then it is the namesake, or the only one of that type."""
    definition, params = field.definition, function.definition.params
    assigned = (each for each in function.unit.symbols if each.parent is function and each.name == field.name)
    for given in (definition.type, *(each.definition.value for each in assigned)):
        if type(given) is Param:
            return next((param for param in params if param.name == given.name), None)
    if not (is_assigned or field.flags & Flag.ASSIGNED):
        return None
    typed = [param for param in params if definition.type in (None, param.type)]
    named = [param for param in typed if _plain(param.name) == _plain(definition.name)]
    return named[0] if named else typed[0] if len(typed) == 1 and definition.type else None


def _plain(name: str) -> str:
    return name.lstrip("_$#").casefold()
