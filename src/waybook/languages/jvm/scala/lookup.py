"""What a name means in Scala: imports in any scope, package objects, companions, and implicit classes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from typing import Final

from waybook.languages.jvm import generated, names, packages
from waybook.languages.jvm.lookup import JvmLookup, is_hidden_field
from waybook.languages.jvm.scala.declarations import lower
from waybook.languages.jvm.subtyping import unboxed
from waybook.languages.typed.fitting import Fit
from waybook.languages.typed.lookup import Candidate, class_of, is_unknown
from waybook.languages.typed.names import EXTENSION, other_key
from waybook.resolve.calls import Outcome
from waybook.resolve.facts import WILDCARD, Expr, Interface, Kind, Member, Name, Passing, as_written
from waybook.resolve.members import Seen
from waybook.resolve.overloads import Arguments
from waybook.resolve.scopes import NOTHING, Found, Symbols
from waybook.resolve.symbols import CLASSES, FUNCTION, VARIABLE, Symbol, Unit
from waybook.resolve.values import (
    Atom,
    ClassOf,
    Function,
    Instance,
    Module,
    Signature,
    Value,
    concrete,
    options,
    weaken,
)

_COMPARISONS: Final = frozenset({"<", ">", "<=", ">=", "&&", "||", "unary_!"})
_ARITHMETIC: Final = frozenset("+ - * / % & | ^ << >> >>> unary_- unary_~".split())
_STANDARD: Final = ("scala", "collection", "concurrent", "util", "math")
_TYPES: Final = frozenset({Kind.CLASS, Kind.INTERFACE, Kind.ENUM, Kind.TYPE_ALIAS, Kind.TYPE_PARAM})


def _of_sort(symbols: Sequence[Symbol], types: bool) -> Symbols:
    """A class and its companion have one name."""
    wanted = tuple([each for each in symbols if (each.kind in _TYPES) == types])
    return wanted or tuple([each for each in symbols if each.kind in CLASSES])


class ScalaLookup(JvmLookup):
    call_method = "apply"
    takes_first_level = True

    @staticmethod
    def load_prelude() -> Interface:
        return lower(files(__package__).joinpath("prelude.scala").read_bytes(), ".scala").interface

    def search(self, key: str, start: Symbol, types: bool) -> Found:
        """Methods and values hide each other."""
        keys = (key,) if types else (key, other_key(key))
        for scope in self.evaluator.scopes.enclosing(start):
            for each in keys if scope.parent else ():
                self.memo.note(each)
                for level in self.in_scope(each, scope, types):
                    return level
        found = [level for each in keys for level in list(self.levels(each, start.unit.root, types))[:1]]
        return min(
            found, key=lambda level: level[0][0].unit.external, default=self.undeclared(key, start.unit)
        )

    def in_scope(self, key: str, scope: Symbol, types: bool) -> Iterable[Found]:
        found: list[Found] = []
        if scope.kind in CLASSES:
            found += self._in_class(key, scope, types)
            if not found and scope.definition.implements is not None:
                required = self.memo.get(self._required, scope) or ()
                found += (level for cls in required for level in self._in_class(key, cls, types))
            if (
                not found and scope.kind is Kind.OBJECT and scope.parent
            ):  # an enum's cases are its companion's
                enums = (each for each in scope.parent.members.get(scope.name, ()) if each.kind is Kind.ENUM)
                found += (level for cls in enums for level in self._in_class(key, cls, types))
        elif symbols := _of_sort(scope.members.get(key, ()), types):
            found.append((symbols, None))
        self.memo.note(scope.unit.openings_key)
        return found or self._imported(key, scope.members.get(WILDCARD, ()), types)

    def _in_class(self, key: str, cls: Symbol, types: bool) -> list[Found]:
        classes = self.evaluator.classes
        symbols = _of_sort(classes.declared(cls, key), types)
        for _, inherited in () if symbols else classes.holders(cls, key):
            if symbols := _of_sort([each for each in inherited if classes.is_inherited(each)], types):
                break
        return [(symbols, cls)] if symbols else []

    def _required(self, cls: Symbol) -> list[Symbol]:
        """`self: Logging =>`"""
        required = self.evaluator.evaluate(cls.definition.implements, self.evaluator.scopes.header(cls))
        return [each for each in map(class_of, options(concrete(required))) if each]

    def in_file(self, key: str, unit: Unit, types: bool) -> Iterator[Found]:
        self.memo.note(unit.openings_key)
        own = [each for each in unit.root.members.get(key, ()) if each.unit is unit]
        yield (
            self._in_package(unit.package or "", key, unit, types) if own and not unit.external else NOTHING
        )
        yield from self._imported(key, unit.root.own.get(WILDCARD, ()), types)
        yield from self._in_packages(key, unit, types)

    def _in_packages(self, key: str, unit: Unit, types: bool) -> Iterator[Found]:
        for package in () if unit.external else (unit.package or "", *unit.interface.includes):
            yield self._in_package(package, key, unit, types)
        yield from (
            (_of_sort(symbols, types) or symbols, cls) for symbols, cls in self.in_preludes(key, unit)
        )

    def _in_package(self, package: str, key: str, viewer: Unit, types: bool) -> Found:
        program, rules = self.program, viewer.rules
        self.memo.note(key)
        home = self.evaluator.scopes.module(package, viewer) if package else program.package(rules, "")
        if home is not None and home.kind is Kind.FILE and key in home.members:
            return _of_sort(self.evaluator.scopes.visible(home.members[key], viewer), types), None
        for holder in program.indexed(rules, names.package_object_key(package)):
            for found in self._in_class(key, holder, types):
                return found
        inner = f"{package}.{key}"
        if (
            package
            and key.islower()
            and (program.package(rules, inner) or program.indexed(rules, names.package_object_key(inner)))
        ):
            return (program.folder_module(inner, rules),), None
        if package.partition(".")[0] in _STANDARD:
            return _of_sort(self.prelude.root.members.get(key, ()), types), None
        return NOTHING

    # Imports.

    def _imported(self, key: str, openings: Sequence[Symbol], types: bool) -> list[Found]:
        """One that names it goes before any wildcard, and a later one before an earlier."""
        name = as_written(key)
        for opening in reversed(openings):
            if opening.definition.doc == name and type(path := opening.definition.value) is Member:
                home = self.memo.get(self._home, opening)
                wanted = names.method(path.name) if names.is_method(key) else path.name
                if (found := self._inside(home, wanted, opening.unit, types))[0]:
                    return [found if path.name == name else (found[0], None)]
                if names.is_method(key) or self._inside(home, other_key(wanted), opening.unit, False)[0]:
                    return []
                return [((self._outside(home, path.name),), None)]
        for opening in reversed(openings):
            if not opening.definition.doc:
                home = self.memo.get(self._home, opening)
                if (found := self._inside(home, key, opening.unit, types))[0]:
                    return [found]
        return []

    def _outside(self, home: Value, name: str) -> Symbol:
        owner = (
            home.symbol.unit.path[:-1] if type(home) is Module else home.name if type(home) is Atom else ""
        )
        if name in ("mutable", "immutable") or self.program.package(self.evaluator.rules, f"{owner}.{name}"):
            return self.program.folder_module(f"{owner}.{name}", self.evaluator.rules)
        return packages.outside(self.evaluator, f"{owner}.{name}".lstrip("."))

    def imported_by(self, opening: Symbol) -> Symbols:
        found = self._imported(opening.definition.doc, [opening], True)
        return found[0][0] if found else ()

    def _home(self, opening: Symbol) -> Value:
        """What an import takes its names from."""
        path = opening.definition.value
        return self._path(path.base if opening.definition.doc and type(path) is Member else path, opening)

    def _path(self, path: Expr | None, opening: Symbol) -> Value:
        """Only the imports before `opening` count."""
        evaluator, unit = self.evaluator, opening.unit
        if type(path) is Member:
            base = self._path(path.base, opening)
            symbols, cls = self._inside(base, path.name, unit, False)
            if not symbols and type(base) is Module:
                inner = f"{base.symbol.unit.path[:-1]}.{path.name}".removeprefix("_root_.")
                return Module(self.program.folder_module(inner, unit.rules))
            return (
                self.written(base, path.name, opening, False, None)
                if cls or not symbols
                else evaluator.value_of(symbols)
            )
        if type(path) is not Name:
            return evaluator.evaluate(path, opening)
        for symbols, cls in self._before(path.name, opening):
            if cls is not None:
                return self.written(Instance(cls), path.name, opening, False, None)
            if symbols:
                return evaluator.value_of(symbols)
        return Module(self.program.folder_module(path.name, unit.rules))

    def _before(self, name: str, opening: Symbol) -> Iterator[Found]:
        self.memo.note(name)
        for scope in self.evaluator.scopes.enclosing(opening.parent or opening):
            if scope.kind in CLASSES:
                yield from self._in_class(name, scope, False) or self._in_class(
                    names.method(name), scope, False
                )
            elif scope.parent is not None:
                yield _of_sort(scope.members.get(name, ()), False), None
            openings = (scope.members if scope.parent else scope.own).get(WILDCARD, ())
            yield from self._imported(name, [each for each in openings if each.index < opening.index], False)
        yield from self._in_packages(name, opening.unit, False)

    def _inside(self, home: Value, key: str, viewer: Unit, types: bool) -> Found:
        if type(home) is Module:
            return self._in_package(home.symbol.unit.path[:-1], key, viewer, types)
        for cls in filter(None, map(class_of, self.stand_ins(home))):
            for found in self._in_class(key, cls, types):
                return found
        return NOTHING

    # Members.

    def written(self, base: Value, name: str, scope: Symbol, types: bool, seen: Seen) -> Value:
        if type(base) is Module and base.symbol.unit.path.endswith("/"):
            for key in (name,) if types else (name, other_key(name)):
                symbols, cls = self._inside(base, key, scope.unit, types)
                if cls is not None and not types:
                    return self.written(Instance(cls), name, scope, False, seen)
                if symbols:
                    return self.members.got(self.evaluator.value_of(symbols, seen), name, scope, seen)
        elif types and (symbols := self._inside(base, name, scope.unit, True)[0]):
            return self.evaluator.value_of(symbols, seen)
        return super().written(base, name, scope, types, seen)

    def stand_ins(self, base: Value) -> Sequence[Value]:
        cls = class_of(base) if type(base) is Instance and base.cls.kind is Kind.OBJECT else None
        if cls is not None and cls.parent is not None:
            self.memo.note(cls.name)
            enums = (each for each in cls.parent.members.get(cls.name, ()) if each.kind is Kind.ENUM)
            return (base, *(ClassOf(Instance(each)) for each in enums))
        return super().stand_ins(base)

    def field(self, base: Value, name: str) -> str:
        """A `def` may stand for a `val` of a base, and the reverse."""
        cls, classes = class_of(base), self.evaluator.classes
        fields = classes.holders(cls, name) if cls and not names.is_method(name) else ()
        if cls is not None and fields and (methods := classes.holders(cls, names.method(name))):
            is_nearer = (classes.distance(cls, methods[0][0].cls) or 0) < (
                classes.distance(cls, fields[0][0].cls) or 0
            )
            if (is_nearer or is_hidden_field(fields[0][1][0])) and any(map(self.is_getter, methods[0][1])):
                return names.method(name)
        return super().field(base, name)

    def is_getter(self, symbol: Symbol) -> bool:
        params = symbol.definition.params
        return not params or (symbol.unit.external and params[0].passing is Passing.REST)

    def built_in(self, base: Value, name: str, args: Arguments) -> Value:
        if name in _COMPARISONS and unboxed(concrete(base)):
            others = map(class_of, args.values)
            return (
                None
                if any(cls and not cls.unit.external for cls in others)
                else self.types.builtin("boolean")
            )
        return self.computed(base, args, name == "+") if name in _ARITHMETIC else None

    def on(self, base: Value, name: str, args: Arguments, scope: Symbol) -> Iterator[Candidate]:
        if type(base) is Module and base.symbol.unit.path.endswith("/"):
            for key in (names.method(name), name):
                symbols, cls = self._inside(base, key, scope.unit, False)
                if cls is not None:
                    base = Instance(cls)
                    break
                if symbols and key == name:
                    return self.calling(self.evaluator.value_of(symbols), args, scope)
        return super().on(base, name, args, scope)

    def in_levels(
        self, name: str, levels: list[Found], args: Arguments, scope: Symbol
    ) -> Iterator[Candidate]:
        """Only the nearest scope that has the name counts."""
        symbols, cls = self.evaluator.scopes.lookup(names.method(name), scope, False)
        if cls is not None:
            return self.own(self.evaluator.classes.generic_instance(cls), name, args, scope)
        if symbols and symbols[0].kind is FUNCTION and symbols[0].name != name:
            return self._functions(Function(symbols), args, scope)
        is_undeclared = (
            symbols and symbols[0].kind is VARIABLE and not symbols[0].index and "." not in symbols[0].name
        )
        return (
            iter(())
            if is_undeclared or not symbols or symbols[0].kind is Kind.FILE
            else self.calling_named(Name(name), args, scope)
        )

    def _functions(self, function: Function, args: Arguments, scope: Symbol) -> Iterator[Candidate]:
        yield self.trying(function, args, is_last_resort=True)
        yield from self.through_getter(function, args, scope)

    def calling(
        self, value: Value, args: Arguments, scope: Symbol, if_unknown: Fit = Fit.MAYBE
    ) -> Iterator[Candidate]:
        known = concrete(value)
        if (item := self.element_of(known)) is not None:
            yield Candidate(Signature((), item), args, Fit.YES)
        elif (
            type(known) is Signature
            and args.getter
            and args.getter.symbols[0].flags & names.HAS_IMPLICIT_LIST
        ):
            yield Candidate(known, args, Fit.UNLIKELY)
        else:
            yield from super().calling(value, args, scope, if_unknown)

    def own(
        self, base: Value, name: str, args: Arguments, scope: Symbol, is_bare: bool = False
    ) -> Iterator[Candidate]:
        yield from super().own(base, name, args, scope, is_bare)
        cls = class_of(base)
        if name == "unapply":
            yield from super().own(base, "unapplySeq", args, scope)
        elif name == "apply" and cls is not None and cls.kind is Kind.OBJECT and cls.parent:
            for other in cls.parent.members.get(cls.name, ()):  # the compiler's own `apply` builds its class
                if other.kind is Kind.CLASS and other.unit is cls.unit:
                    yield next(super().calling(ClassOf(Instance(other)), args, scope))

    def added_to(self, base: Value, key: str, args: Arguments, scope: Symbol) -> Iterator[Candidate]:
        """Implicit scope is not worked out: what is in the repository and takes the receiver counts, if the
        receiver cannot well have the member itself, or if a name for it is in scope."""
        known = concrete(base)
        if type(known) in (Module, ClassOf):
            return
        if standard := self._as_standard(known):
            yield from self.own(standard, as_written(key), args, scope)
        is_closed = type(known) is Instance and not self.fitting.may_have_any_member(known)
        named = self.program.functions(self.evaluator.rules, key)
        extensions = tuple([each for each in named if each.flags & EXTENSION])
        if extensions and (not is_unknown(known) or self.is_only_an_extension(key)):
            for each in self.extending(base, Function(extensions), args):
                yield (
                    each
                    if each.fit is Fit.YES or is_closed or self._is_named(each, scope)
                    else each._replace(fit=Fit.NO)
                )
        holders = [
            (holder, taken)
            for giver, holder, taken in (self.memo.get(self._givers, key) or () if named else ())
            if self._is_in_scope(giver, scope)
            or (type(known) is Instance and self._takes(known, taken, is_closed))
        ]
        yield from self.in_holders(base, key, args, holders)
        if type(known) is Instance and (converted := self._converted(known, key, scope)):
            yield from self.own(converted, as_written(key), args, scope)

    def _is_named(self, candidate: Candidate, scope: Symbol) -> bool:
        return type(candidate.callee) is Function and self._is_in_scope(candidate.callee.symbols[0], scope)

    def _takes(self, known: Instance, taken: Value, is_closed: bool) -> bool:
        is_own = type(taken) is Instance and not taken.cls.unit.external
        return (is_closed or is_own) and self.fitting.fit(known, taken) is Fit.YES

    def _is_in_scope(self, giver: Symbol, scope: Symbol) -> bool:
        return giver in self.evaluator.scopes.lookup(giver.name, scope, giver.kind in CLASSES)[0]

    def _givers(self, key: str) -> list[tuple[Symbol, Symbol, Value]]:
        """What converts to a class with that method: each with that class, and the type that it takes."""
        evaluator, found = self.evaluator, []
        for holder in dict.fromkeys(each.parent for each in self.program.functions(evaluator.rules, key)):
            if holder is not None and holder.kind in CLASSES and holder.flags & EXTENSION:
                found.append((holder, holder, evaluator.evaluate(holder.definition.value, holder)))
        return found

    def _converted(self, known: Instance, key: str, scope: Symbol) -> Value:
        """By an `implicit def`."""
        evaluator = self.evaluator
        if not self.program.functions(evaluator.rules, key):
            return None
        parts = (each for each in (known, *known.args) if type(each) is Instance)
        companions = {
            generated.companion_of(evaluator, a.cls) for each in parts for a in self.types.ancestors(each)
        }
        for conversion in self.memo.get(self._conversions_with, key) or ():
            if self.fitting.fit(known, self.fitting.parameter(conversion, 0)) is Fit.YES and (
                conversion.parent in companions or self._is_in_scope(conversion, scope)
            ):
                given = Arguments((known,), scope=scope)
                return weaken(evaluator.calls.apply(Function((conversion,)), given, scope, Outcome()))
        return None

    def _conversions_with(self, key: str) -> list[Symbol]:
        evaluator = self.evaluator
        conversions = self.program.indexed(evaluator.rules, names.CONVERSIONS)
        return [each for each in conversions if self.declares(evaluator.declared_value(each), key)]

    def _as_standard(self, known: Value) -> Value:
        """Arrays, strings, numbers and Java's collections have the methods of the prelude's."""
        if type(known) is not Instance:
            return None
        if (item := self.element_of(known)) is not None:
            return Instance(self.standard_class("Seq"), (item,))
        if not known.cls.unit.external or known.cls.unit is self.prelude:
            return None
        if known.cls.name == "String" or unboxed(known):
            return Instance(self.standard_class("RichInt" if unboxed(known) else "StringOps"))
        view = self.types.view(known, self.types.builtin("Iterable"))
        return view and Instance(self.standard_class("JavaIterable"), view.args)


LOOKUP: Final = ScalaLookup
