"""What Kotlin's and Scala's look-ups share: Java's types, numbers and arrays, and a prelude of their own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Final

from waybook.languages.jvm import generated, names, packages, signatures
from waybook.languages.jvm.subtyping import Types, external_name, unboxed
from waybook.languages.typed.fitting import Fit, Fitting
from waybook.languages.typed.lookup import Lookup, TypedMembers, class_of
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Interface, Kind, Visibility
from waybook.resolve.overloads import Arguments
from waybook.resolve.scopes import Found
from waybook.resolve.symbols import Symbol, Unit
from waybook.resolve.values import (
    Atom,
    ClassOf,
    Instance,
    Signature,
    Value,
    Var,
    concrete,
    in_arrays,
    is_external,
)

_ROOT_PACKAGES: Final = frozenset(
    "android androidx com io jakarta java javax kotlin kotlinx net org scala".split()
)


class JvmFitting(Fitting):
    top = "Object"

    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator)
        self.types = Types(evaluator, evaluator.program.preludes[evaluator.rules].root)

    def view(self, instance: Instance, wanted: Instance) -> Instance | None:
        return self.types.view(instance, wanted) if instance.dimensions == wanted.dimensions else None

    def signature(self, value: Value) -> Signature | None:
        return signatures.functional(self.evaluator, value)

    def is_undescribed(self, cls: Symbol) -> bool:
        return cls.name == names.OPAQUE

    def may_have_any_member(self, instance: Instance) -> bool:
        return self.types.has_external_ancestor(instance)

    def subtype(self, given: Instance, wanted: Instance) -> Fit:
        return self.types.converts(given, wanted)

    def common(self, values: Sequence[Value]) -> Value:
        return self.types.common(values)


class JvmLookup(Lookup):
    def __init__(self, evaluator: Evaluator, members: TypedMembers) -> None:
        fitting = JvmFitting(evaluator)
        super().__init__(evaluator, members, fitting)
        self.types = fitting.types

    @staticmethod
    def load_prelude() -> Interface:
        raise NotImplementedError

    @cached_property
    def prelude(self) -> Unit:
        return self.program.library(self.evaluator.rules, self.load_prelude)

    def standard_class(self, name: str) -> Symbol:
        return next(each for each in self.prelude.root.members[name] if each.kind is not Kind.OBJECT)

    def in_preludes(self, key: str, unit: Unit) -> Iterator[Found]:
        yield tuple(self.prelude.root.members.get(key, ())), None
        if not unit.external and (opened := packages.opened(self.evaluator, key, unit)):
            yield (opened,), None
        yield tuple(self.program.preludes[unit.rules].root.members.get(key, ())), None

    def undeclared(self, key: str, unit: Unit) -> Found:
        own = (unit.package or "").partition(".")[0]
        if key in _ROOT_PACKAGES or key == own or self.program.package(unit.rules, key):
            return (self.program.folder_module(key, unit.rules),), None
        return (packages.outside(self.evaluator, key),), None

    def stand_ins(self, base: Value) -> Sequence[Value]:
        cls = class_of(base) if type(base) is ClassOf else None
        companion = cls and generated.companion_of(self.evaluator, cls)
        return (Instance(companion), base) if companion else (base,)

    def sees_private(self, viewer: Unit | None, symbol: Symbol) -> bool:
        return symbol.unit is viewer or symbol.unit.external

    def external_callee(self, callee: Value, args: Arguments) -> tuple[Value, Arguments]:
        """`OkHttpClient()` gives an object of that class, as `new` does in Java."""
        qualified = callee.name if type(callee) is Atom and is_external(callee) else ""
        if (name := qualified.rpartition(".")[2])[:1].isupper() and name.isidentifier():
            return ClassOf(self.types.opaque(name, qualified, args.type_args)), args._replace(type_args=())
        return callee, args

    def computed(self, base: Value, args: Arguments, is_sum: bool) -> Value:
        """Arithmetic on numbers, or a string with something added."""
        known = concrete(base)
        if type(known) is not Instance or known.dimensions:
            return None
        if is_sum and external_name(known) == "String":
            return known
        others = [concrete(each) for each in args.values]
        if not unboxed(known) or any(
            type(each) is Instance and not each.cls.unit.external for each in others
        ):
            return None
        return self.types.promoted([known, *others]) or known

    @staticmethod
    def element_of(base: Value) -> Value:
        is_array = (type(base) is Instance or type(base) is Var) and base.dimensions
        return in_arrays(base, -1) if is_array else None


def is_hidden_field(symbol: Symbol) -> bool:
    """One of Java's, which others reach through a method of its name."""
    is_java = symbol.unit.interface.language == names.JAVA and not symbol.unit.external
    return is_java and symbol.definition.visibility is Visibility.PRIVATE
