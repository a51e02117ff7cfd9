"""The strategies of a language that has one `Lookup` for all its files, as Swift and Dart have."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from waybook.languages.typed import names
from waybook.languages.typed.lookup import Lookup, TypedMembers, class_of
from waybook.resolve.dispatch import Dispatch
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Call, Def, Flag, Kind, Op, Visibility, as_written
from waybook.resolve.members import Seen
from waybook.resolve.overloads import Arguments, Overloads
from waybook.resolve.scopes import Found, Scopes
from waybook.resolve.symbols import Naming, Symbol
from waybook.resolve.values import Atom, Bindings, Function, Instance, Module, Value


class OwnMembers(TypedMembers):
    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator)
        self._outside: dict[str, Symbol] = {}

    def make_lookup(self) -> Lookup:
        raise NotImplementedError

    @cached_property
    def lookup(self) -> Lookup:
        return self.make_lookup()

    def lookup_in(self, scope: Symbol) -> Lookup:
        return self.lookup

    def declared(self, base: Value, name: str, scope: Symbol, types: bool, seen: Seen) -> Value:
        if type(base) is Module:
            return self.lookup.in_module(base.symbol, name, scope, types, seen)
        found = self.of(base, name, scope, types, seen)
        cls = class_of(base) if type(found) is Atom and not self.lookup.declares(base, name) else None
        if (
            cls is not None
            and not cls.unit.external
            and not self.lookup.fitting.may_have_any_member(Instance(cls))
        ):
            return None
        return found

    def outside(self, name: str) -> Symbol:
        """What stands for a name that nothing declares: a class, if it is written like one."""
        if name not in self._outside:
            prelude = self.evaluator.program.preludes[self.rules]
            is_class = name.lstrip("_")[:1].isupper()
            definition = (
                Def(Kind.CLASS, name, 0) if is_class else Def(Kind.VARIABLE, name, 0, type=Op("outside"))
            )
            self._outside[name] = Symbol(definition, prelude, prelude.root, 0)
        return self._outside[name]


def lookup_of(evaluator: Evaluator) -> Lookup:
    members = evaluator.members
    assert isinstance(members, OwnMembers)
    return members.lookup


def outside(evaluator: Evaluator, key: str) -> Symbol:
    members = evaluator.members
    assert isinstance(members, OwnMembers)
    return members.outside(as_written(key))


class TypedScopes(Scopes):
    implicit_receiver = True

    def search(self, name: str, start: Symbol, types: bool) -> Found:
        return lookup_of(self.evaluator).search(name, start, types)


class TypedOverloads(Overloads):
    def callee(self, call: Call, args: Arguments, scope: Symbol) -> tuple[Value, Arguments]:
        return lookup_of(self.evaluator).callee(call, args, scope)

    def choose(self, function: Function, args: Arguments, bindings: Bindings) -> Sequence[Symbol]:
        return lookup_of(self.evaluator).choose(function, args, bindings)

    def bind(self, function: Symbol, args: Arguments, known: Bindings) -> Bindings:
        return lookup_of(self.evaluator).fitting.bind(function, args, known)


class TypedDispatch(Dispatch):
    def can_be_overridden(self, method: Symbol) -> bool:
        return not method.flags & (Flag.CONSTRUCTOR | Flag.STATIC)

    def has_code(self, method: Symbol, cls: Symbol) -> bool:
        return not method.flags & names.ABSTRACT

    def is_hook(self, method: Symbol) -> bool:
        is_private = method.definition.visibility is Visibility.PRIVATE
        return as_written(method.name) not in ("toString", "==") and not is_private

    def defined_below(self, cls: Symbol, name: str, receiver: Value) -> tuple[Symbol, ...]:
        return ()


class TypedNaming(Naming):
    def method_key(self, name: str) -> str:
        return names.method(name)
