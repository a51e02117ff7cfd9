"""The look-up rules of the JVM's languages."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from importlib import import_module
from importlib.resources import files
from typing import Final

from msgspec.structs import replace

from waybook.languages.jvm import (
    builds,
    dispatch,
    generated,
    inference,
    names,
    naming,
    overloads,
    packages,
    signatures,
)
from waybook.languages.jvm.java.declarations import lower
from waybook.languages.jvm.operators import OPERATORS
from waybook.languages.jvm.subtyping import Types, identity, outer_class
from waybook.languages.typed.lookup import Lookup, TypedMembers
from waybook.resolve.classes import Classes
from waybook.resolve.dispatch import Dispatch, Targets
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import (
    CONSTRUCTOR,
    WILDCARD,
    Call,
    Def,
    Expr,
    Flag,
    Interface,
    Kind,
    Name,
    Op,
    Parameter,
    Passing,
    Visibility,
)
from waybook.resolve.library import Library
from waybook.resolve.members import Seen
from waybook.resolve.overloads import Arguments, Overloads
from waybook.resolve.rules import Rules
from waybook.resolve.scopes import Found, Symbols
from waybook.resolve.shared_scopes import PackageScopes, own_or_nearest
from waybook.resolve.symbols import CLASSES, Symbol, Unit
from waybook.resolve.values import (
    FROM_EXTERNAL,
    Atom,
    Bindings,
    ClassOf,
    Function,
    Instance,
    Module,
    Union,
    Value,
    Var,
    is_external,
    union,
)

_PRELUDES: Final = ("lang", "util", "io", "libraries")
_NOT_VIRTUAL: Final = Flag.CONSTRUCTOR | Flag.STATIC


def _prelude() -> Interface:
    texts = (files(__package__).joinpath(f"prelude_{part}.java").read_bytes() for part in _PRELUDES)
    interface = lower(b"".join(texts), ".java").interface
    anything = (Parameter("", passing=Passing.REST),)
    interface.defs += [
        *(Def(Kind.CLASS, name, 0) for name in names.PRIMITIVES),
        Def(Kind.CLASS, names.OPAQUE, 0, bases=(names.OBJECT,)),
        Def(Kind.FUNCTION, names.UNLISTED, 0, type=Op("foreign"), params=anything),
    ]
    return interface


_WITH_LOOKUP: Final = ("kotlin", "scala")  # the others, templates among them, look up as Java does


class JvmScopes(PackageScopes):
    implicit_receiver = True
    holders = CLASSES

    @staticmethod
    def package_of(path: str, interface: Interface) -> str:
        return interface.package

    def find_module(self, importer: Unit, spec: str) -> Symbol | None:
        return packages.find(self.program, importer, spec)

    def reachable(self, symbols: Sequence[Symbol], viewer: Unit) -> Sequence[Symbol]:
        return builds.reachable(self.program, symbols, viewer)

    def undeclared(self, name: str, viewer: Unit) -> Sequence[Symbol]:
        return (packages.undeclared(self.evaluator, name, viewer),)

    def search(self, name: str, start: Symbol, types: bool) -> Found:
        lookup = _lookup_in(self.evaluator, start)
        return lookup.search(name, start, types) if lookup else super().search(name, start, types)

    def denote(self, expr: Expr | None, scope: Symbol, types: bool) -> Symbols:
        if type(expr) is Op and expr.name == "imported" and (lookup := _lookup_in(self.evaluator, scope)):
            return tuple(lookup.imported_by(scope.unit.symbols[expr.key or 0]))
        return super().denote(expr, scope, types)

    def among_namesakes(self, symbols: Sequence[Symbol], viewer: Unit) -> Sequence[Symbol]:
        """A package's functions overload each other, and a class has its companion's name."""
        if any(each.kind in (Kind.FUNCTION, Kind.OBJECT) for each in symbols):
            by_kind = (
                [each for each in symbols if each.kind is kind] for kind in {s.kind: 0 for s in symbols}
            )
            nearest = (
                some if some[0].kind is Kind.FUNCTION else own_or_nearest(some, viewer) for some in by_kind
            )
            return [each for some in nearest for each in some]
        return own_or_nearest(symbols, viewer)

    def _as_values(self, found: list[Symbol]) -> list[Symbol]:
        return [each for each in found if each.kind is not Kind.CLASS and each.kind is not Kind.INTERFACE]

    def _beyond_scopes(self, name: str, chain: list[Symbol], types: bool) -> Found:
        """The prelude has the JDK's `Path` at its top level, which must not hide JAX-RS's."""
        opened = packages.opened(self.evaluator, name, chain[0].unit)
        return ((opened,), None) if opened else super()._beyond_scopes(name, chain, types)


class JvmClasses(Classes):
    inherits_constructors = False

    def linearise(self, lineages: Sequence[Sequence[Instance]]) -> list[Instance]:
        """Classes, then each interface before those that it extends, and `Object` last. Of Scala's traits,
        the one that is written last comes first."""
        ancestors: dict[Hashable, Instance] = {}
        mixes_in = any(each[0].cls.flags & names.MIXED_IN for each in lineages)
        for lineage in reversed(lineages) if mixes_in else lineages:
            for ancestor in lineage:
                key = identity(ancestor)
                ancestors[key] = ancestors.pop(key, ancestor)
        return sorted(ancestors.values(), key=lambda each: _precedence(each)[: 1 if mixes_in else 2])

    def is_inherited(self, member: Symbol) -> bool:
        return not _is_private(member)

    def implicit_type_params(self, cls: Symbol) -> Sequence[Value]:
        """An inner class has those of the object around it."""
        outer = outer_class(cls)
        return self.type_params(outer) if outer else ()


class JvmMembers(TypedMembers):
    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator)
        self._lookups: dict[str, Lookup | None] = {}

    def lookup_in(self, scope: Symbol) -> Lookup | None:
        language = scope.unit.interface.language
        if language not in self._lookups:
            module = import_module(f"{__package__}.{language}.lookup") if language in _WITH_LOOKUP else None
            self._lookups[language] = module.LOOKUP(self.evaluator, self) if module else None
        return self._lookups[language]

    def declared(self, base: Value, name: str, scope: Symbol, types: bool, seen: Seen) -> Value:
        evaluator = self.evaluator
        if type(base) is Module:
            return packages.member(evaluator, base.symbol, name, scope, types, seen)
        if type(base) is ClassOf and type(base.instance) is Instance:
            if base.instance.dimensions:
                return FROM_EXTERNAL
            # Asking for the lineage would go round in a circle for `class A implements B<A.Key>`.
            if types and (nested := evaluator.classes.declared(base.instance.cls, name)):
                return evaluator.value_of(evaluator.scopes.expand(nested, types), seen)
        base = _receiver(Types(evaluator, scope), base, name)
        found = self.of(base, name, scope, types, seen)
        if type(found) is Atom and (compiled := generated.member(evaluator, base, name, scope, seen)):
            return compiled
        if type(found) is Function and len(found.symbols) > 1:
            return replace(found, symbols=_accessible(found.symbols, scope))
        if (
            is_external(found)
            and type(base) is Instance
            and base.cls.name == "Object"
            and name != CONSTRUCTOR
        ):
            return None  # the code compiles, so its type is one that was not worked out
        return naming.member(evaluator, base, name, found) if type(found) is Atom else found

    def prelude_name(self, value: Instance | Function) -> str:
        return naming.of_method(value) if isinstance(value, Function) else naming.of_type(value)


class JvmOverloads(Overloads):
    are_inherited = True
    by_signature = True

    def callee(self, call: Call, args: Arguments, scope: Symbol) -> tuple[Value, Arguments]:
        if lookup := _lookup_in(self.evaluator, scope):
            return lookup.callee(call, args, scope)
        found, args = super().callee(call, args, scope)
        if type(found) is Atom and type(call.callee) is Name and "." not in found.name:
            found = naming.inherited(self.evaluator, call.callee.name, found, scope)
        return found, args

    def more(self, name: str, args: Sequence[Value], scope: Symbol) -> Sequence[Symbol]:
        """Each `import static A.*` adds its methods, and each imported class its inherited ones."""
        imports = scope.unit.root.own
        if _lookup_in(self.evaluator, scope):
            return ()
        if name in imports:
            paths = [getattr(alias.definition.value, "base", None) for alias in imports[name]]
        else:
            paths = [each.definition.value for each in imports.get(WILDCARD, ()) if each.flags & Flag.STATIC]
        classes = (cls for path in paths for cls in self.evaluator.scopes.denote(path, scope, True))
        methods = (each for cls in classes for each in self.evaluator.overloads.visible(cls, name, None))
        return [method for method in methods if method.flags & Flag.STATIC and not _is_private(method)]

    def choose(self, function: Function, args: Arguments, bindings: Bindings) -> Sequence[Symbol]:
        if lookup := self._lookup_for(function.symbols[0], args):
            return lookup.choose(function, args, bindings)
        return overloads.choose(Types(self.evaluator, function.symbols[0]), function, args.values, bindings)

    def bind(self, function: Symbol, args: Arguments, known: Bindings) -> Bindings:
        if lookup := self._lookup_for(function, args):
            return lookup.fitting.bind(function, args, known)
        return inference.bind(Types(self.evaluator, function), function, args, known)

    def _lookup_for(self, callee: Symbol, args: Arguments) -> Lookup | None:
        """Java's rules hold only between Java and Java."""
        return _lookup_in(self.evaluator, args.scope or callee) or _lookup_in(self.evaluator, callee)

    def same_signature(self, first: Symbol, second: Symbol) -> bool:
        evaluator = self.evaluator
        count = len(first.definition.params)
        if count != len(second.definition.params) or first.parent is second.parent:
            return False
        if first.unit.interface.language == second.unit.interface.language == "scala":
            # Two with code are one only where one says so.
            either = first.flags | second.flags
            if not (either & (Flag.OVERRIDE | names.ABSTRACT) or first.unit.external or second.unit.external):
                return False
        if second.definition.visibility is Visibility.PACKAGE and not signatures.can_reach(
            evaluator, first, second
        ):
            return False
        return not count or bool(evaluator.memo.get(signatures.same, evaluator, first, second))


class JvmDispatch(Dispatch):
    def further_targets(self, call: Call, scope: Symbol) -> Targets:
        return Targets(dispatch.external_overrides(self.evaluator, call, scope))

    def can_be_overridden(self, method: Symbol) -> bool:
        return not (method.flags & _NOT_VIRTUAL or _is_private(method))

    def has_code(self, method: Symbol, cls: Symbol) -> bool:
        if _lookup_in(self.evaluator, method):
            return not method.flags & names.ABSTRACT
        return super().has_code(method, cls)

    def is_hook(self, method: Symbol) -> bool:
        return method.name not in signatures.OBJECT_METHODS


def _lookup_in(evaluator: Evaluator, scope: Symbol) -> Lookup | None:
    members = evaluator.members
    assert type(members) is JvmMembers
    return members.lookup_in(scope)


def _is_private(member: Symbol) -> bool:
    return member.definition.visibility is Visibility.PRIVATE


def _precedence(ancestor: Instance) -> tuple[bool, bool]:
    cls = ancestor.cls
    return cls.name == "Object" and cls.unit.external, cls.kind is Kind.INTERFACE


def _receiver(types: Types, base: Value, name: str) -> Value:
    """The type whose members `base` has."""
    if type(base) is Var:
        base = types.upper(base)
    if type(base) is Instance and base.dimensions:
        return types.builtin(names.ARRAY, base)
    if type(base) is Union:  # as in `T extends A & B`
        holders = types.evaluator.classes.holders
        having = [each for each in base.options if type(each) is Instance and holders(each.cls, name)]
        return union(having) if having else base
    return base


def _accessible(methods: tuple[Symbol, ...], scope: Symbol) -> tuple[Symbol, ...]:
    def can_call(method: Symbol) -> bool:
        if method.unit is scope.unit or method.unit.external:
            return True
        is_confined = (
            method.definition.visibility is Visibility.PACKAGE and method.unit.package != scope.unit.package
        )
        return not (is_confined or _is_private(method))

    return tuple(filter(can_call, methods)) or methods


RULES: Final = Rules(
    library=Library(
        _prelude,
    ),
    scopes=JvmScopes,
    classes=JvmClasses,
    members=JvmMembers,
    overloads=JvmOverloads,
    dispatch=JvmDispatch,
    naming=naming.JvmNaming,
    operators=OPERATORS,
)
