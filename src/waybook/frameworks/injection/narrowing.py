"""Applying a container's rows to the calls in a file."""

from __future__ import annotations

from functools import cache, partial
from typing import Final

from waybook.conventions import is_test_code
from waybook.frameworks.injection import filing
from waybook.frameworks.injection.bindings import Bindings
from waybook.frameworks.injection.points import Point, Points
from waybook.frameworks.injection.rows import Component, Container, Handles, Injects, Qualifies, Resolves
from waybook.frameworks.jvm.blocks import bare
from waybook.frameworks.rows import Framework, Row
from waybook.frameworks.uses import Use, annotations_of, symbols_of
from waybook.resolve import constants
from waybook.resolve.constants import Written
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.extension import Extension, Injector
from waybook.resolve.facts import (
    Call,
    Either,
    Expr,
    Flag,
    Func,
    Kind,
    Member,
    Name,
    Op,
    Param,
    Slot,
    This,
    Typed,
    last_name,
)
from waybook.resolve.symbols import Symbol, Unit
from waybook.resolve.values import ClassOf, Instance, Value, is_external, weaken

_MAX_STEPS: Final = 6  # from a receiver back to the field or the call that it is


def framework(container: Container) -> Framework:
    extension = partial(Injection, container=container)
    return Framework(container.name, extension=extension, generate=partial(filing.file_bindings, container))


class Injection(Extension):
    """A container that chooses otherwise than by token overrides `choose`."""

    def __init__(self, evaluator: Evaluator, container: Container) -> None:
        super().__init__(evaluator)
        self.container = container
        self.bindings = Bindings(evaluator, container)
        resolves = {name: row for row in container.rows if isinstance(row, Resolves) for name in row.names()}
        self._resolvers = frozenset(map(filing.last_word, resolves))
        self._takers = {
            filing.last_word(n) for r in container.rows if isinstance(r, Handles) for n in r.names()
        }
        self.typed = frozenset(name for name, row in resolves.items() if row.gives_type)

    def result(self, name: str, call: Call, scope: Symbol) -> Value:
        evaluator, token = self.evaluator, Written(call.args[0] if call.args else None, scope)
        if type(value := evaluator.evaluate(*token)) is ClassOf and not call.type_args:
            return value.instance
        for typed, home in ((call, scope), constants.source_of(evaluator, *token)):
            if type(typed) is Call and typed.type_args:  # as in `new InjectionToken<Clock>()`
                return evaluator.evaluate(typed.type_args[0], home)
        cls = self.bindings.bound(token, "", scope.unit)
        return weaken(Instance(cls)) if cls else value if is_external(value) else None

    def injector(self, unit: Unit) -> Injector | None:
        if not self.is_used_in(unit):
            return None
        points = Points(self.evaluator, unit)
        fields = {each.name for each in unit.symbols if each.kind is Kind.VARIABLE}
        of_field, handlers = cache(partial(self.of_field, points)), cache(partial(self._handlers, unit))

        def injected(receiver: Expr | None, scope: Symbol) -> Symbol | None:
            expr = self._source(receiver)
            if type(expr) is Call:
                return self._resolved(expr, scope)
            if type(expr) is Param:
                for param in (each for each in scope.definition.params if each.name == expr.name):
                    if scope.index in handlers():
                        return self.choose(points.of_parameter(scope, param))
                    if param.annotations or scope.flags & Flag.CONSTRUCTOR:
                        return self._of_point(points.of_parameter(scope, param))
                return None
            if type(expr) is Typed and type(receiver) is Slot:
                # The facts have only the type of a lambda's parameter, and not its qualifier.
                is_given = expr in handlers().get(self.evaluator.steps[receiver.index].function, ())
                return self.bindings.bound(Written(expr, scope), None, unit) if is_given else None
            if last_name(expr) not in fields or not self._is_own(expr):
                return None
            found = symbols_of(self.evaluator, Written(expr, scope))
            return of_field(found[0]) if found and found[0].unit is unit else None

        return injected

    def _handlers(self, unit: Unit) -> dict[int, tuple[Expr | None, ...]]:
        """The file's own functions that it gives to a `Handles` row; for a lambda, its parameters' types."""
        found: dict[int, tuple[Expr | None, ...]] = {}
        for step in self.evaluator.steps if self._takers else ():
            call, scope = step.expr, unit.symbols[step.owner]
            if type(call) is Call and call.args and filing.spelling(call.callee) in self._takers:
                given = self._source(call.args[-1]) if self.bindings.rows_for(call.callee, scope) else None
                if type(given) is Func and given.definition:
                    found[given.definition] = given.params
                elif self._is_own(given):
                    found |= {
                        e.index: ()
                        for e in symbols_of(self.evaluator, Written(given, scope))
                        if e.unit is unit
                    }
        return found

    def is_used_in(self, unit: Unit) -> bool:
        return self.container.builds_any_class or filing.imports(
            unit.interface.defs, self.container.providers
        )

    def uses_of(self, uses: list[Use], kind: type[Row]) -> list[Use]:
        return [
            use for use in uses if any(isinstance(row, kind) for row in self.bindings.rows.get(use.name, ()))
        ]

    def is_filled(self, point: Point) -> bool:
        evaluator, container = self.evaluator, self.container
        if self.uses_of(point.annotations, Injects):
            return True
        if point.function is None or not point.function.flags & Flag.CONSTRUCTOR:
            return False
        if container.builds_any_class:
            key = container.built_key(filing.last_word(point.holder.name))
            builders = (each.unit.path for each in evaluator.program.indexed(evaluator.rules, key))
            return not is_test_code(point.holder.unit.path) and all(map(is_test_code, builders))
        return bool(self.uses_of(list(annotations_of(evaluator, point.holder)), Component))

    def choose(self, point: Point) -> Symbol | None:
        token, qualifier = point.type, ""
        for use in point.annotations:
            rows = self.bindings.rows.get(use.name, ())
            if not rows and use.call.args:
                return None  # another way to name a token, such as `@InjectRepository(User)`
            for row in rows:
                if isinstance(row, Injects):
                    token = next(iter(use.arguments(row.token)), token)
                elif isinstance(row, Qualifies):
                    qualifier = "".join(map(self.bindings.qualifier, use.arguments(row.name)))
        return self.bindings.bound(token, qualifier, point.holder.unit)

    def of_field(self, points: Points, field: Symbol) -> Symbol | None:
        if field.kind is not Kind.VARIABLE:
            return None
        if type(value := self._source(field.definition.value)) is Call:
            return self._resolved(value, field)
        point = points.of_field(field)
        return self._of_point(point) if point else None

    def _of_point(self, point: Point) -> Symbol | None:
        """A class is never given itself: it wraps another of its kind."""
        cls = self.choose(point) if self.is_filled(point) else None
        return None if cls is point.holder else cls

    def _resolved(self, call: Call, scope: Symbol) -> Symbol | None:
        tokens = call.args[:1] or call.type_args
        if not tokens or filing.spelling(call.callee) not in self._resolvers:
            return None
        if not any(isinstance(row, Resolves) for row in self.bindings.rows_for(call.callee, scope)):
            return None
        token = filing.inlined(tokens[0], self.evaluator.steps)
        return self.bindings.bound(Written(token, scope), "", scope.unit)

    def _source(self, expr: Expr | None) -> Expr | None:
        for _ in range(_MAX_STEPS):
            if type(expr) is Slot:
                expr = bare(self.evaluator.steps[expr.index].expr)
            elif type(expr) is Either and len(expr.options) == 1:
                expr = expr.options[0]
            elif type(expr) is Op and expr.name in ("made", "this"):
                expr = expr.operands[0]
            elif type(expr) is Op and expr.name == "declared" and type(expr.operands[-1]) is Param:
                expr = expr.operands[-1]
            else:
                break
        return expr

    def _is_own(self, expr: Expr | None) -> bool:
        return type(expr) is Name or (type(expr) is Member and type(self._source(expr.base)) is This)
