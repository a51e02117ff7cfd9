"""PHP's look-up rules."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.resources import files

from waybook.languages.php import includes, members, names
from waybook.languages.php.declarations import lower
from waybook.languages.php.operators import PHP_OPERATORS
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Call, Flag, Interface, Kind, Member, Super
from waybook.resolve.members import Seen
from waybook.resolve.program import Program
from waybook.resolve.rules import Rules
from waybook.resolve.symbols import Symbol, Unit
from waybook.resolve.values import Function, Instance, Value


class PhpRules(Rules):
    separator = "::"
    call_method = "__invoke"
    unknown_generic = names.EXTERNAL_GENERIC
    operators = PHP_OPERATORS

    def prelude(self) -> Interface:
        return lower(files(__package__).joinpath("prelude.php").read_bytes(), ".php").interface

    def package_of(self, path: str, interface: Interface) -> str:
        """With autoloading, every file can name every class."""
        return ""

    def find_module(self, program: Program, importer: Unit, spec: str) -> Symbol | None:
        return includes.find(program, importer, spec)

    def among_namesakes(self, symbols: Sequence[Symbol], viewer: Unit) -> Sequence[Symbol]:
        """An empty function is a stub or a stand-in for the one with a body, however near it is."""
        real = [symbol for symbol in symbols if not symbol.flags & names.HOLLOW or symbol.unit is viewer]
        return super().among_namesakes(real or symbols, viewer)

    def member(
        self, evaluator: Evaluator, base: Value, name: str, scope: Symbol, types: bool, seen: Seen
    ) -> Value:
        if types or base is None:
            return evaluator.members.of(base, name, scope, types, seen)
        return members.member(evaluator, base, name, scope, seen)

    def linearise(self, lineages: Sequence[Sequence[Instance]]) -> list[Instance]:
        """Interfaces go last, as any class or trait that has the method is what runs."""
        return sorted(super().linearise(lineages), key=lambda ancestor: ancestor.cls.kind is Kind.INTERFACE)

    def dispatch_targets(self, evaluator: Evaluator, call: Call, scope: Symbol) -> Sequence[Symbol]:
        """A trait calls into the classes that use it."""
        callee, trait = call.callee, scope.parent
        if trait is None or not trait.flags & names.TRAIT or type(callee) is not Member:
            return ()
        if type(callee.base) is Super:
            return members.inherited_by_users(evaluator, trait, callee.name)
        if members.trait_of(evaluator.evaluate(callee.base, scope)) is not trait:
            return ()
        declared = evaluator.classes.inherited(trait, callee.name, False)
        if declared and not declared[0].flags & names.ABSTRACT:
            return ()
        provided = members.provided_by_users(evaluator, trait, callee.name)
        return [method for method in provided if method not in declared]

    def dispatch_class(self, evaluator: Evaluator, function: Function) -> Symbol | None:
        return function.virtual if self.can_be_overridden(evaluator, function.symbols[0]) else None

    def same_signature(self, evaluator: Evaluator, first: Symbol, second: Symbol) -> bool:
        """A trait's abstract method only demands one, and takes the place of none that has a body."""
        return not members.is_demand(first) or bool(second.flags & names.ABSTRACT)

    def can_be_overridden(self, evaluator: Evaluator, method: Symbol) -> bool:
        """A class can replace even a private method of a trait that it uses."""
        in_trait = method.parent is not None and method.parent.flags & names.TRAIT
        return not method.flags & (Flag.CONSTRUCTOR | (0 if in_trait else names.PRIVATE))

    def is_hook(self, method: Symbol) -> bool:
        return method.name == "__invoke" or not method.name.startswith("__")

    def separator_before(self, symbol: Symbol) -> str:
        return "\\" if symbol.parent and symbol.parent.kind is Kind.NAMESPACE else "::"

    def entity_type(self, symbol: Symbol) -> str:
        return "interface" if symbol.flags & names.TRAIT else symbol.kind.value

    def overload_suffix(self, symbol: Symbol) -> str:
        """A constant can share its name with a method, a function or a class."""
        return "(const)" if symbol.kind is Kind.VARIABLE else ""
