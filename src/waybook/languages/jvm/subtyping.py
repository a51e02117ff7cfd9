"""The JVM's types as values, and which of them can be passed as which."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Final

from msgspec.structs import replace

from waybook.languages.jvm import names
from waybook.languages.typed.fitting import Fit
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Flag, Kind
from waybook.resolve.symbols import Symbol
from waybook.resolve.values import NULL, Instance, Shape, Union, Value, Var, in_arrays, substitute, weaken

_FREE: Final = "free"
_UNBOXED: Final = {box: primitive for primitive, box in names.BOXES.items()}
_NUMERIC: Final = ("byte", "short", "char", "int", "long", "float", "double")
_WIDER: Final = {name: _NUMERIC[n + 1 :] for n, name in enumerate(_NUMERIC)} | {
    "byte": ("short", *_NUMERIC[3:]),
    "short": _NUMERIC[3:],
}
_ABOVE_ARRAYS: Final = frozenset({"Object", "Cloneable", "Serializable"})


def free(variable: Var) -> Var:
    """A type variable that a call has left open, for the call around it to settle."""
    return Var((_FREE, variable.key), variable.bound)


def is_free(value: Value) -> bool:
    return type(value) is Var and type(value.key) is tuple


def external_name(instance: Instance) -> str:
    """The simple name of a type from outside the repository, whether or not the prelude declares it."""
    if instance.cls.name != names.OPAQUE:
        return instance.cls.name if instance.cls.unit.external else ""
    return instance.args[0].names[0] if instance.args and type(instance.args[0]) is Shape else "?"


def identity(instance: Instance) -> Hashable:
    return external_name(instance) if instance.cls.name == names.OPAQUE else instance.cls


def outer_class(cls: Symbol) -> Symbol | None:
    """The class of the object that each object of an inner class belongs to."""
    is_inner = cls.kind is Kind.CLASS and not cls.flags & Flag.STATIC and not cls.unit.external
    return cls.parent if is_inner and cls.parent and cls.parent.kind is Kind.CLASS else None


def primitive(value: Value) -> str:
    is_one = type(value) is Instance and not value.dimensions and value.cls.name in names.PRIMITIVES
    return value.cls.name if is_one and type(value) is Instance else ""


def unboxed(value: Value) -> str:
    """The primitive type that a value is or wraps."""
    if type(value) is not Instance or value.dimensions:
        return ""
    return primitive(value) or _UNBOXED.get(external_name(value), "")


class Types:
    """`scope` is any symbol of the language: it leads to the prelude."""

    __slots__ = ("evaluator", "scope")

    def __init__(self, evaluator: Evaluator, scope: Symbol) -> None:
        self.evaluator = evaluator
        self.scope = scope

    def builtin(self, name: str, *args: Value) -> Instance:
        return Instance(self.evaluator.prelude_class(name, self.scope), args)

    def opaque(self, name: str, qualified: str, args: Sequence[Value]) -> Instance:
        """Overloads tell it from other external types by its simple name: `import a.*` gives no more."""
        return self.builtin(names.OPAQUE, Shape((name, qualified), ()), *args)

    def boxed(self, value: Value) -> Value:
        box = names.BOXES.get(primitive(value))
        return self.builtin(box) if box else value

    def upper(self, value: Value) -> Value:
        """A type variable's bound; any other type as it is."""
        while type(value) is Var:
            bound = value.bound or (None if is_free(value) else self.builtin("Object"))
            value = in_arrays(bound, value.dimensions)
        return value

    def ancestors(self, instance: Instance) -> Sequence[Instance]:
        if instance.cls.name == names.OPAQUE:
            return instance, self.builtin("Object")
        return self.evaluator.classes.lineage(instance.cls).ancestors

    def view(self, instance: Instance, wanted: Instance) -> Instance | None:
        """`instance` as an object of the class of `wanted`, with that class's type arguments."""
        if wanted.cls.name != names.OPAQUE:
            return self.evaluator.classes.view(instance, wanted.cls)
        name = external_name(wanted)
        found = next((each for each in self.ancestors(instance) if external_name(each) == name), None)
        viewed = substitute(found, self.evaluator.classes.bindings(instance))
        return viewed if type(viewed) is Instance else None

    def has_unknown_ancestor(self, instance: Instance) -> bool:
        return any(each.cls.name == names.OPAQUE for each in self.ancestors(instance))

    def has_external_ancestor(self, instance: Instance) -> bool:
        return any(external_name(each) not in ("", "Object") for each in self.ancestors(instance))

    def subtype(self, given: Value, wanted: Value) -> Fit:
        """By erasure, and with primitive widening."""
        if is_free(given) and type(given) is Var:
            return Fit.MAYBE if given.bound is None else max(Fit.MAYBE, self.subtype(given.bound, wanted))
        given = self.upper(given)
        if type(wanted) is Var:
            wanted = self.upper(wanted) or replace(self.builtin("Object"), dimensions=wanted.dimensions)
        if type(wanted) is Union:
            return min(self.subtype(given, option) for option in wanted.options)
        if type(given) is Union:
            return max(self.subtype(option, wanted) for option in given.options)
        if type(wanted) is not Instance:
            return Fit.MAYBE
        if given is NULL:
            return Fit.NO if primitive(wanted) else Fit.YES
        if type(given) is not Instance:
            return Fit.MAYBE
        if given.dimensions > wanted.dimensions:
            return Fit.YES if external_name(wanted) in _ABOVE_ARRAYS else Fit.NO
        if given.dimensions < wanted.dimensions:
            return Fit.NO
        if given.cls.name in names.PRIMITIVES or wanted.cls.name in names.PRIMITIVES:
            widens = not given.dimensions and wanted.cls.name in _WIDER.get(given.cls.name, ())
            return Fit.YES if widens or given.cls is wanted.cls else Fit.NO
        return self._subclass(given, wanted)

    def _subclass(self, given: Instance, wanted: Instance) -> Fit:
        name = external_name(wanted)
        if name == "Object" or self.view(given, wanted) is not None:
            return Fit.YES
        if not name or wanted.cls.flags & names.FINAL:
            return Fit.NO
        if self.has_unknown_ancestor(given):
            return Fit.MAYBE
        is_listed = wanted.cls.name != names.OPAQUE and wanted.cls.kind is not Kind.INTERFACE
        return Fit.UNLIKELY if not is_listed and self.has_external_ancestor(given) else Fit.NO

    def converts(self, given: Value, wanted: Value) -> Fit:
        """As `subtype`, after boxing or unboxing."""
        if primitive(wanted):
            name = unboxed(self.upper(given))
            return self.subtype(self.builtin(name) if name else given, wanted)
        return self.subtype(self.boxed(given), wanted)

    def promoted(self, values: Sequence[Value]) -> Value:
        """The type of arithmetic on these."""
        known = [self.upper(value) for value in values]
        if any(type(value) is Instance and not unboxed(value) for value in known):
            return self.builtin("String")  # only `+` takes other objects
        kinds = {unboxed(value) for value in known}
        if "boolean" in kinds:
            return self.builtin("boolean")
        if "" in kinds:
            return None
        return self.builtin(next((name for name in _NUMERIC[:3:-1] if name in kinds), "int"))

    def common(self, values: Sequence[Value]) -> Value:
        """The type of an expression that may be any of these."""
        present = [value for value in values if value is not NULL]
        known = [value for value in present if type(value) in (Instance, Var) and not is_free(value)]
        if not known:
            return present[0] if present else NULL
        result: Value = known[0]
        for other in known[1:]:
            result = self._join(result, other)
        if len(present) < len(values):
            result = self.boxed(result)
        return result if len(known) == len(present) else weaken(result)

    def _join(self, first: Value, second: Value) -> Value:
        if type(first) is Var and type(second) is Var and first.key == second.key:
            return first
        kinds = unboxed(first), unboxed(second)
        if all(kinds) and (primitive(first) or primitive(second)) and "void" not in kinds:
            return self.builtin(kinds[0]) if kinds[0] == kinds[1] else self.promoted((first, second))
        first, second = self.upper(self.boxed(first)), self.upper(self.boxed(second))
        if type(first) is not Instance or type(second) is not Instance:
            return None
        if self.subtype(second, first) is Fit.YES:
            return second if second.cls is first.cls and not _is_settled(first) else first
        if self.subtype(first, second) is Fit.YES:
            return second
        for ancestor in self.ancestors(first) if first.dimensions == second.dimensions else ():
            if self.view(second, ancestor) is not None:
                return weaken(in_arrays(self.view(first, ancestor), first.dimensions))
        return self.builtin("Object")


def _is_settled(instance: Instance) -> bool:
    return bool(instance.args) and not any(arg is None or is_free(arg) for arg in instance.args)
