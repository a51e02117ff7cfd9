"""Dagger and Hilt. A point gets what the one `@Binds` or `@Provides` of its type and qualifiers gives."""

from __future__ import annotations

from typing import Final

from waybook.frameworks.injection import filing
from waybook.frameworks.injection.bindings import built_class
from waybook.frameworks.injection.by_type import ByType
from waybook.frameworks.injection.points import Point
from waybook.frameworks.injection.rows import Container, Injects, Qualifies
from waybook.frameworks.injection.spring import qualifiers_in
from waybook.frameworks.jvm import marks
from waybook.frameworks.rows import Framework
from waybook.frameworks.uses import annotations_of, class_of
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Call, Either, Facts, Role
from waybook.resolve.symbols import Symbol, Unit

_CONTAINER: Final = Container(
    "Dagger",
    rows=(
        Injects("{jakarta,javax}.inject.Inject dagger.assisted.AssistedInject"),
        Qualifies("{jakarta,javax}.inject.{Named,Qualifier}"),
    ),
)
_BINDS: Final = "dagger.Binds"
_PROVIDES: Final = "dagger.Provides"
# These add to a collection, or serve only tests.
_APART: Final = marks.names(
    "dagger.multibindings.{IntoSet,IntoMap,ElementsIntoSet} dagger.hilt.testing.TestInstallIn"
)


def _generate(facts: Facts) -> None:
    steps = facts.body.steps
    for index, each in enumerate(list(facts.interface.defs)):
        spelled = {filing.spelling(mark.callee) for mark in each.annotations}
        if "Binds" in spelled and each.params:
            target = each.params[-1].type
        elif "Provides" in spelled:
            results = (s.expr for s in steps if s.owner == index and s.role is Role.ESCAPE and not s.function)
            target = Either(tuple(filing.inlined(result, steps) for result in results))
        else:
            continue
        key = _CONTAINER.key(filing.spelling(each.type))
        filing.add_entry(facts, "binding", index, [key], Call(None, (each.type, target)))


class _Modules(ByType):
    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator, _CONTAINER)
        self.named = frozenset({*self.bindings.rows, _BINDS, _PROVIDES, *_APART})

    def is_used_in(self, unit: Unit) -> bool:
        spelled = (filing.spelling(a.callee) for each in unit.symbols for a in each.definition.annotations)
        return any(each.endswith("Inject") for each in spelled)

    def choose(self, point: Point) -> Symbol | None:
        evaluator, wanted = self.evaluator, qualifiers_in(self, point.annotations)
        found = set()
        for method, target in self.targets(point):
            uses = list(annotations_of(evaluator, method))
            names = {use.name for use in (*uses, *annotations_of(evaluator, method.parent or method))}
            if names & _APART or qualifiers_in(self, uses) != wanted:
                continue
            if _BINDS in names:
                cls = class_of(evaluator.evaluate(*target))
                found.add(cls if cls and marks.is_concrete(cls) else None)
            elif _PROVIDES in names:
                found.add(built_class(evaluator, target))
        return found.pop() if len(found) == 1 else None


FRAMEWORK: Final = Framework("Dagger", extension=_Modules, generate=_generate)
