"""What a name means in Dart: libraries with their parts, imports and exports, and extensions."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from typing import Final

from waybook.languages import manifests
from waybook.languages.dart.declarations import lower
from waybook.languages.typed import rules
from waybook.languages.typed.fitting import Chosen, Fit, Fitting
from waybook.languages.typed.lookup import Candidate, Lookup, class_of
from waybook.languages.typed.names import EXTENSION, is_method, method
from waybook.languages.typed.operators import OPERATORS, with_lookup
from waybook.resolve import reads
from waybook.resolve.classes import Classes
from waybook.resolve.evaluator import Evaluator, Operator
from waybook.resolve.facts import (
    WILDCARD,
    Def,
    Flag,
    Import,
    Interface,
    Kind,
    Listed,
    Op,
    as_written,
    last_name,
)
from waybook.resolve.library import Library
from waybook.resolve.members import Seen
from waybook.resolve.overloads import Arguments
from waybook.resolve.program import Program, nearest
from waybook.resolve.rules import Rules
from waybook.resolve.scopes import Found, Symbols
from waybook.resolve.symbols import CLASSES, Symbol, Unit
from waybook.resolve.values import Bindings, ClassOf, Instance, Module, SuperOf, Value, concrete

_NAME: Final = re.compile(r"(?m)^name: *['\"]?(\w+)")
_MAX_EXPORTS: Final = 5000  # ways from one library to others
_PREFIX: Final = "<prefix>"  # starts the name of what stands for the imports with one prefix


def _prelude() -> Interface:
    interface = lower(files(__package__).joinpath("prelude.dart").read_bytes(), ".dart").interface
    interface.defs.append(Def(Kind.CLASS, "void", 0))
    return interface


def _packages(program: Program) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in program.files_named("pubspec.yaml"):
        if name := _NAME.search(program.manifest(path) or ""):
            found.setdefault(name[1], []).append(path)
    return found


class DartScopes(rules.TypedScopes):
    def find_module(self, importer: Unit, spec: str) -> Symbol | None:
        scheme, _, rest = spec.rpartition(":")
        folder = posixpath.dirname(importer.path)
        if scheme == "package":
            name, _, rest = rest.partition("/")
            found = nearest(importer.path, (self.memo.get(_packages, self.program) or {}).get(name, ()))
            folder = posixpath.join(posixpath.dirname(found[0]), "lib") if found else ""
        unit = (
            self.program.unit(manifests.join(folder, rest))
            if not scheme or (scheme == "package" and folder)
            else None
        )
        return unit.root if unit and unit.rules is self.rules else None


class DartFitting(Fitting):
    top = "Object"

    def fit(self, given: Value, wanted: Value, depth: int = 0) -> Fit:
        """A callback may take fewer arguments than it has parameters."""
        return (
            Fit.YES if self.signature(wanted) and self.signature(given) else super().fit(given, wanted, depth)
        )

    def choose(self, symbols: Sequence[Symbol], args: Arguments, bindings: Bindings) -> Chosen:
        """Nothing is overloaded."""
        return Chosen(Fit.YES, tuple(symbols[:1]))

    def bind(self, symbol: Symbol, args: Arguments, known: Bindings, target: Value = None) -> Bindings:
        """A named constructor settles its class's type parameters."""
        holder = symbol.parent
        if symbol.flags & Flag.STATIC and holder is not None and holder.is_generic and not symbol.is_generic:
            return self.solve(symbol, self.variables_of(holder), args, known, target)
        return super().bind(symbol, args, known, target)


class DartLookup(Lookup):
    call_method = "call"
    takes_first_level = True

    def _library(self, unit: Unit) -> list[Unit]:
        """The file that has the imports, and then its parts."""
        scopes = self.evaluator.scopes
        self.memo.note(reads.includes(unit.path))
        owner = unit.interface.package
        if owner == "?":  # it gives the library's name, and no path
            near = (
                p for p in self.program.files_named("*.dart") if unit.path.startswith(posixpath.dirname(p))
            )
            units = filter(None, map(self.program.unit, near))
            main = next((each for each in units if unit in self._parts(each)), unit)
        else:
            main = module.unit if owner and (module := scopes.module(owner, unit)) else unit
        return list(dict.fromkeys([main, *self._parts(main), unit]))

    def _parts(self, unit: Unit) -> list[Unit]:
        self.memo.note(reads.includes(unit.path))
        found = (self.evaluator.scopes.module(spec, unit) for spec in unit.interface.includes)
        return [each.unit for each in found if each]

    def _declared(self, key: str, unit: Unit) -> Symbols:
        self.memo.note(key)
        for each in self.memo.get(self._library, unit) or ():
            if key in each.root.members:
                return tuple(each.root.members[key])
        return ()

    def _directives(self, unit: Unit) -> Sequence[Symbol]:
        main = (self.memo.get(self._library, unit) or [unit])[0]
        self.memo.note(main.openings_key)
        return main.root.members.get(WILDCARD, ())

    def _exported(self, unit: Unit) -> list[tuple[Unit, tuple[Symbol, ...]]]:
        """A library and all that it exports, each with the directives on the way."""
        found: list[tuple[Unit, tuple[Symbol, ...]]] = [(unit, ())]
        whole, tried = {unit}, set[tuple[Unit, tuple[Symbol, ...]]]()
        for each, way in found:
            for directive in self._directives(each):
                target = self._target(directive) if directive.flags & Flag.EXPORT_ONLY else None
                filters = (*way, directive) if any(_listed(directive)) else way
                is_new = target not in whole and (target, filters) not in tried and directive not in way
                if target is not None and is_new and len(found) < _MAX_EXPORTS:
                    found.append((target, filters))
                    tried.add((target, filters))
                    whole |= set() if filters else {target}
        return found

    def _target(self, directive: Symbol) -> Unit | None:
        spec = directive.definition.value
        module = self.evaluator.scopes.module(spec.spec, directive.unit) if type(spec) is Import else None
        return module.unit if module else None

    def _offered(self, library: Unit, key: str) -> Symbols:
        self.memo.note(key)
        for unit, way in self.memo.get(self._exported, library) or ():
            may_have = key in unit.root.members or unit.interface.includes
            if may_have and all(_lets(each, key) for each in way) and (found := self._declared(key, unit)):
                return found
        return ()

    def _imported(self, key: str, unit: Unit, prefix: str) -> Symbols:
        for directive in () if key.startswith("_") else self._directives(unit):
            is_meant = directive.flags & Flag.NOT_EXPORTED and directive.definition.doc == prefix
            target = self._target(directive) if is_meant and _lets(directive, key) else None
            if target and (found := self.memo.get(self._offered, target, key)):
                return found
        return ()

    def in_file(self, key: str, unit: Unit, types: bool) -> Iterator[Found]:
        yield self._declared(key, unit) or self._imported(key, unit, ""), None
        if not is_method(key) and any(each.definition.doc == key for each in self._directives(unit)):
            yield (Symbol(Def(Kind.NAMESPACE, _PREFIX + key, 0, Flag.ASSIGNED), unit, unit.root, 0),), None
        yield tuple(self.program.preludes[unit.rules].root.members.get(key, ())), None

    def in_scope(self, key: str, scope: Symbol, types: bool) -> Iterable[Found]:
        """What the library declares or imports hides what a class inherits."""
        if scope.kind in CLASSES and key not in scope.members and self._declared(key, scope.unit):
            return ()
        return super().in_scope(key, scope, types)

    def in_module(self, module: Symbol, name: str, scope: Symbol, types: bool, seen: Seen) -> Value:
        if symbols := self._imported(name, module.unit, module.name.removeprefix(_PREFIX)):
            return self.evaluator.value_of(symbols, seen)
        if not is_method(name) and self._imported(
            method(name), module.unit, module.name.removeprefix(_PREFIX)
        ):
            return self.in_module(module, method(name), scope, types, seen)
        standard = self.program.preludes[scope.unit.rules].root.members.get(name)
        return self.evaluator.value_of(tuple(standard or self.undeclared(name, scope.unit)[0]))

    def undeclared(self, key: str, unit: Unit) -> Found:
        return (rules.outside(self.evaluator, key),), None

    def sees_private(self, viewer: Unit | None, symbol: Symbol) -> bool:
        return True

    def built_in(self, base: Value, name: str, args: Arguments) -> Value:
        cls = class_of(base)
        return (
            concrete(base)
            if cls and cls.unit.external and cls.name in ("int", "double", "num", "String")
            else None
        )

    def added_to(self, base: Value, key: str, args: Arguments, scope: Symbol) -> Iterator[Candidate]:
        if type(base) not in (Module, ClassOf, SuperOf) and not self.declares(base, key):
            named = self.program.functions(self.evaluator.rules, key)
            holders = dict.fromkeys(s.parent for s in named if s.parent and s.parent.flags & EXTENSION)
            seen = [each for each in holders if self._is_in_scope(each, scope.unit)]
            seen = [each for each in self.evaluator.scopes.enclosing(scope) if each in seen] or seen
            taken = [(each, self.evaluator.evaluate(each.definition.value, each)) for each in seen]
            yield from self.in_holders(base, key, args, taken) if taken else ()

    def _is_in_scope(self, extension: Symbol, unit: Unit) -> bool:
        if extension.unit in (self.memo.get(self._library, unit) or ()):
            return True
        prefixes = {each.definition.doc for each in self._directives(unit)}
        return any(extension in self._imported(extension.name, unit, prefix) for prefix in sorted(prefixes))


def _listed(directive: Symbol) -> list[list[str]]:
    return [list(map(last_name, each.parts)) for each in directive.definition.bases if type(each) is Listed]


def _lets(directive: Symbol, key: str) -> bool:
    shown, hidden = _listed(directive)
    name = as_written(key).rstrip("=")
    return name not in hidden and (not shown or name in shown)


class DartMembers(rules.OwnMembers):
    def make_lookup(self) -> Lookup:
        return DartLookup(self.evaluator, self, DartFitting(self.evaluator))


class DartClasses(Classes):
    inherits_constructors = False

    def linearise(self, lineages: Sequence[Sequence[Instance]]) -> list[Instance]:
        """What a mixin is `on` comes after the superclass, and what is external last."""
        ancestors: dict[Symbol, Instance] = {}
        for lineage in lineages:
            for ancestor in lineage[:1] if lineage[0].cls.kind is Kind.INTERFACE else lineage:
                ancestors.setdefault(ancestor.cls, ancestor)
        ancestors |= {each.cls: each for lineage in lineages for each in lineage if each.cls not in ancestors}
        return sorted(
            ancestors.values(), key=lambda each: (each.cls.unit.external, each.cls.name == "Object")
        )


def _superclass(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    cls = evaluator.classes.enclosing(scope)[0]
    return ClassOf(evaluator.evaluate(cls.definition.value, evaluator.scopes.header(cls))) if cls else None


def _argument_of(name: str, *others: str) -> Operator:
    def rule(lookup: Lookup, op: Op, scope: Symbol) -> Value:
        value = lookup.evaluator.evaluate(op.operands[0], scope)
        known, view = concrete(value), lookup.evaluator.classes.view
        for each in (name, *others):
            if type(known) is Instance and (found := view(known, lookup.standard_class(each))):
                return found.args[0] if found.args else None
        return value if name == "Future" else None

    return with_lookup(rule)


RULES: Final = Rules(
    library=Library(_prelude),
    scopes=DartScopes,
    classes=DartClasses,
    members=DartMembers,
    overloads=rules.TypedOverloads,
    dispatch=rules.TypedDispatch,
    naming=rules.TypedNaming,
    operators={
        **OPERATORS,
        "superclass": _superclass,
        "awaited": _argument_of("Future"),
        "item": _argument_of("Iterable", "Stream"),
    },
)
