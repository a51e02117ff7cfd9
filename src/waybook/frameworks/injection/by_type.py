"""What the containers have in common whose tokens are types: Dagger and Koin."""

from __future__ import annotations

from collections.abc import Iterator

from waybook.frameworks.injection.bindings import serves, type_identity
from waybook.frameworks.injection.narrowing import Injection
from waybook.frameworks.injection.points import Point
from waybook.frameworks.uses import class_of
from waybook.resolve.constants import Written
from waybook.resolve.facts import Call
from waybook.resolve.symbols import Symbol


class ByType(Injection):
    """An entry's value is a call with the token and the target as its arguments."""

    def targets(self, point: Point) -> Iterator[tuple[Symbol, Written]]:
        """What is bound to the point's type, each with the definition that binds it."""
        evaluator = self.evaluator
        wanted = evaluator.evaluate(*point.type)
        if (cls := class_of(wanted)) is None:
            return
        for entry in evaluator.program.indexed(evaluator.rules, self.container.key(cls.definition.name)):
            binding, scope = entry.definition.value, entry.parent or entry
            if type(binding) is Call and serves(entry.unit, point.holder.unit):
                token = evaluator.evaluate(binding.args[0], scope)
                if type_identity(evaluator, token) == type_identity(evaluator, wanted):
                    yield scope, Written(binding.args[1], scope)
