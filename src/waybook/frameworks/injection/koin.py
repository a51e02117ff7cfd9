"""Koin. It fills `by inject()`, and the constructors that a module calls with nothing but `get()`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from waybook.frameworks.injection import filing
from waybook.frameworks.injection.bindings import built_class, serves
from waybook.frameworks.injection.by_type import ByType
from waybook.frameworks.injection.points import Point, Points
from waybook.frameworks.injection.rows import Container
from waybook.frameworks.jvm import blocks
from waybook.frameworks.rows import Framework
from waybook.resolve.constants import Written
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import (
    Call,
    Expr,
    Facts,
    Flag,
    Func,
    Kind,
    Member,
    Op,
    Role,
    Slot,
    Step,
    as_written,
)
from waybook.resolve.symbols import Symbol, Unit

_CONTAINER: Final = Container("Koin", rows=())
_PACKAGE: Final = "org.koin."
_WITH_BLOCK: Final = ("single", "factory", "scoped", "viewModel", "worker")
_WITH_CONSTRUCTOR: Final = tuple(f"{name}Of" for name in _WITH_BLOCK)
_ASKING: Final = ("get", "inject", "androidContext", "androidApplication")


def _source(expr: Expr | None, steps: Sequence[Step]) -> Expr | None:
    while type(expr) is Slot:
        expr = steps[expr.index].expr
    return expr


def _made_by(call: Expr | None, steps: Sequence[Step]) -> Expr | None:
    """What a definition such as `single { Cart(get()) }` gives; None if it is no definition."""
    if type(call) is not Call or not call.args:
        return None
    if type(call.callee) is Member and as_written(call.callee.name) == "bind":
        return _made_by(_source(call.callee.base, steps), steps)
    name, block = blocks.bare_name(call.callee), _source(call.args[-1], steps)
    if name in _WITH_CONSTRUCTOR:
        return _source(call.args[0], steps)
    return _source(block.returns, steps) if name in _WITH_BLOCK and type(block) is Func else None


def _tokens(index: int, call: Call, steps: Sequence[Step]) -> list[Expr | None]:
    """`single<Clock> { }`, `... bind Clock::class`, and `singleOf(::Wall) { bind<Clock>() }`."""
    if type(call.callee) is Member and as_written(call.callee.name) == "bind":
        literal = call.args[0]
        return [literal.operands[-1] if type(literal) is Op else None, *call.type_args]
    found, start = [*call.type_args[:1]], (steps[index].line, steps[index].column)
    while index and (steps[index - 1].line, steps[index - 1].column) > start:
        inner = steps[index := index - 1].expr
        if type(inner) is Call and blocks.bare_name(inner.callee) == "bind":
            found += inner.type_args
    return found


def _generate(facts: Facts) -> None:
    steps = facts.body.steps
    for index, step in enumerate(steps if blocks.imports_from(facts.interface.defs, _PACKAGE) else ()):
        if step.role is not Role.CALL or type(call := step.expr) is not Call:
            continue
        if (made := _made_by(call, steps)) is None:
            continue
        target = filing.inlined(made, steps)
        for token in (filing.inlined(each, steps) for each in _tokens(index, call, steps)):
            key = _CONTAINER.key(filing.spelling(token))
            filing.add_entry(facts, "binding", step.owner, [key], Call(None, (token, target)))
        given = [_source(arg, steps) for arg in made.args] if type(made) is Call else []
        if all(type(each) is Call and blocks.bare_name(each.callee) in _ASKING for each in given):
            key = _filling(filing.spelling(target.callee if type(target) is Call else target))
            filing.add_entry(facts, "filled", step.owner, [key], target)


def _filling(cls: str) -> str:
    return f"{_CONTAINER.name} fills {cls}"


class _Modules(ByType):
    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator, _CONTAINER)

    def is_used_in(self, unit: Unit) -> bool:
        return unit.interface.language == "kotlin"

    def is_filled(self, point: Point) -> bool:
        evaluator, cls = self.evaluator, point.holder
        is_constructor = point.function is not None and point.function.flags & Flag.CONSTRUCTOR
        return bool(is_constructor) and any(
            serves(entry.unit, cls.unit)
            and built_class(evaluator, Written(entry.definition.value, entry.parent or entry)) is cls
            for entry in evaluator.program.indexed(evaluator.rules, _filling(cls.definition.name))
        )

    def choose(self, point: Point) -> Symbol | None:
        found = {built_class(self.evaluator, target) for _, target in self.targets(point)}
        return found.pop() if len(found) == 1 else None

    def of_field(self, points: Points, field: Symbol) -> Symbol | None:
        if field.kind is Kind.VARIABLE and blocks.imports_from(field.unit.interface.defs, _PACKAGE):
            for index, call in blocks.bare_calls(self.evaluator):
                if self.evaluator.steps[index].owner == field.index:
                    token = Written(next(iter(call.type_args), field.definition.type), field)
                    is_asked = blocks.bare_name(call.callee) in _ASKING
                    return (
                        self.choose(Point(field.parent or field, None, "", token, [])) if is_asked else None
                    )
        return super().of_field(points, field)


FRAMEWORK: Final = Framework("Koin", extension=_Modules, generate=_generate)
