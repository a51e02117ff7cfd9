"""What a token is bound to, by the entries that `filing.py` makes."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Final

from waybook.conventions import is_test_code
from waybook.frameworks.injection.filing import ALIAS, last_word, spelling
from waybook.frameworks.injection.rows import Component, Container
from waybook.frameworks.linking import RowsByName
from waybook.frameworks.rows import Row
from waybook.frameworks.uses import annotations_of, class_of, symbols_of, variable_of
from waybook.resolve import constants, external_names
from waybook.resolve.constants import Written
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Call, Either, Expr, Func, Kind, Record, Typed, last_name
from waybook.resolve.symbols import Symbol, Unit
from waybook.resolve.values import ClassOf, Function, Instance, Value, concrete

_MAX_ALIASES: Final = 4


def serves(home: Unit, viewer: Unit) -> bool:
    """What a test binds serves only tests."""
    return is_test_code(viewer.path) or not is_test_code(home.path)


def type_identity(evaluator: Evaluator, value: Value) -> Hashable:
    known = concrete(value.instance if type(value) is ClassOf else value)
    if type(known) is Instance and known.cls.can_be_entity:
        return known.cls, known.dimensions, tuple(type_identity(evaluator, arg) for arg in known.args)
    return external_names.of_value(evaluator, known)


def _covers(bound: Hashable, asked: Hashable) -> bool:
    """An open type, as in `typeof(IStore<>)`, is bound for any arguments."""
    if type(bound) is tuple and type(asked) is tuple and len(bound) == 3 and not any(bound[2]):
        return bound[:2] == asked[:2]
    return bound == asked


def built_class(evaluator: Evaluator, written: Written, depth: int = 0) -> Symbol | None:
    """The one class that is named or built there, or that a factory builds."""
    expr, scope = written
    if depth > _MAX_ALIASES:
        return None
    if type(expr) is Func and expr.returns is not None:
        return built_class(evaluator, Written(expr.returns, scope), depth + 1)
    if type(expr) is Either:
        found = {built_class(evaluator, Written(each, scope), depth + 1) for each in expr.options}
        return found.pop() if len(found) == 1 else None
    value = evaluator.evaluate(expr, scope)
    if type(value) is Function and type(expr) is not Call and len(value.symbols) == 1:
        return built_class(evaluator, Written(value.symbols[0].definition.value, value.symbols[0]), depth + 1)
    is_class = type(value) is ClassOf and type(value.instance) is Instance and not value.instance.inferred
    is_exact = expr.new if type(expr) is Call else is_class or (type(expr) is Typed and not depth)
    cls = class_of(value)
    if type(expr) is Call and cls and cls.kind is Kind.CLASS and cls.name == spelling(expr.callee):
        return cls  # in a language with no `new`
    return cls if is_exact else None


class Bindings:
    def __init__(self, evaluator: Evaluator, container: Container) -> None:
        self._evaluator = evaluator
        self._container = container
        self.rows = RowsByName(container.rows)

    def rows_for(self, callee: Expr | None, scope: Symbol) -> list[Row]:
        evaluator = self._evaluator
        if (rows := self.rows.get(f"*.{spelling(callee)}")) is not None:
            return [] if evaluator.program.functions(evaluator.rules, last_name(callee)) else rows
        return self.rows.get(external_names.of_expression(evaluator, callee, scope), [])

    def bound(self, token: Written, qualifier: str | None, viewer: Unit, depth: int = 0) -> Symbol | None:
        """None where it could be several classes, or one that is not known. A `qualifier` of None is any."""
        found = set(self._candidates(token, qualifier, viewer, depth))
        if len(found) != 1:
            return None
        return found.pop() if found.issuperset(self._defaults(token)) else None

    def _candidates(
        self, token: Written, qualifier: str | None, viewer: Unit, depth: int
    ) -> Iterator[Symbol | None]:
        evaluator = self._evaluator
        for entry in self._entries(token):
            binding, scope = entry.definition.value, entry.parent or entry
            if type(binding) is not Call or not serves(entry.unit, viewer):
                continue
            own, target, key = (Written(each, scope) for each in binding.args)
            if binding.callee is not None and not self.rows_for(binding.callee, scope):
                continue
            if not _covers(self._identity(own), self._identity(token)):
                continue
            if qualifier is not None and self.qualifier(key) != qualifier:
                continue
            is_alias = entry.name == ALIAS and depth < _MAX_ALIASES
            if is_alias and self._entries(target):
                yield self.bound(target, "", viewer, depth + 1)
            else:
                yield built_class(evaluator, target)

    def _defaults(self, token: Written) -> Iterator[Symbol | None]:
        """What it gives where no binding is in force: a component itself, or what a token's factory makes."""
        evaluator = self._evaluator
        cls = class_of(evaluator.evaluate(*token))
        for use in annotations_of(evaluator, cls) if cls else ():
            if any(isinstance(row, Component) for row in self.rows.get(use.name, ())):
                yield cls
        made, scope = constants.source_of(evaluator, *token)
        for options in made.args if type(made) is Call and made.new else ():
            if type(options) is Record and "factory" in options.names:
                yield built_class(evaluator, Written(options.values[options.names.index("factory")], scope))

    def _entries(self, token: Written) -> list[Symbol]:
        evaluator = self._evaluator
        words = {spelling(token.expr), *(last_word(each.name) for each in symbols_of(evaluator, token))}
        if isinstance(text := constants.fold(evaluator, *token), str):
            words.add(text)
        keys = map(self._container.key, sorted(words - {""}))
        return [entry for key in keys for entry in evaluator.program.indexed(evaluator.rules, key)]

    def _identity(self, token: Written) -> Hashable:
        evaluator = self._evaluator
        if isinstance(text := constants.fold(evaluator, *token), str):
            return text
        value = evaluator.evaluate(*token)
        if type(value) is ClassOf or type(token.expr) is Typed:
            return type_identity(evaluator, value)
        # The members of one object of symbols are no variables, and differ only in their names.
        return variable_of(evaluator, token), "" if symbols_of(evaluator, token) else spelling(token.expr)

    def qualifier(self, written: Written) -> str:
        value = constants.fold(self._evaluator, *written)
        return spelling(written.expr) if value is None else str(value)
