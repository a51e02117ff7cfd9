"""Finding packages and classes by their qualified names."""

from __future__ import annotations

from functools import cache
from typing import Final

from waybook.languages.jvm import builds, names
from waybook.resolve import external_names
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import WILDCARD, Def, Import, Kind, Op, as_written
from waybook.resolve.members import Seen
from waybook.resolve.program import Program
from waybook.resolve.symbols import CLASSES, Symbol, Unit
from waybook.resolve.values import Module, Value, external, from_external

_JDK: Final = (
    "java.lang",
    "java.util",
    "java.io",
    "java.nio",
    "java.math",
    "java.net",
    "java.time",
    "java.text",
)


COMPANION: Final = "Companion"


def find(program: Program, importer: Unit, spec: str) -> Symbol | None:
    """The package or the class of that name."""
    if package := _package(program, importer, spec):
        return package
    home, _, name = spec.rpartition(".")
    outer = find(program, importer, home) if home else None
    program.memo.note(name)
    classes = [symbol for symbol in outer.members.get(name, ()) if symbol.kind in CLASSES] if outer else []
    if classes:
        return builds.closest(program, classes, importer)
    # Kotlin's `Cart.Companion` is the class itself, and `CartKt` has the functions of `Cart.kt`.
    return outer if outer and (name == COMPANION or is_facade(program, outer, name)) else None


def is_facade(program: Program, package: Symbol, name: str) -> bool:
    """Whether it is the class that Java sees a Kotlin file's top level as."""
    if not package.unit.path.endswith("/"):
        return False
    if name.endswith("Kt"):
        return any(program.files_named(f"{each}.kt") for each in {name[:-2], name[:1].lower() + name[1:-2]})
    return bool(program.indexed(package.unit.rules, names.facade_key(package.unit.path[:-1], name)))


def _package(program: Program, importer: Unit, name: str) -> Symbol | None:
    """The prelude has the JDK's classes at its top level, and other packages as classes."""
    if package := program.package(importer.rules, name):
        return package
    prelude = program.preludes[importer.rules].root
    if library := prelude.members.get("$" + name.replace(".", "$")):
        return library[0]
    return prelude if name.startswith(_JDK) and name.islower() else None


def undeclared(evaluator: Evaluator, name: str, viewer: Unit) -> Symbol:
    """A name that is in no scope starts a package's name, or comes from outside the repository."""
    program = evaluator.program
    own = program.package(viewer.rules, viewer.package or "") if name[:1].isupper() else None
    if own is not None and is_facade(program, own, name):
        return own
    if not names.is_method(name) and (name.islower() or program.package(viewer.rules, name)):
        return program.folder_module(name, viewer.rules)
    return outside(evaluator, name)


def outside(evaluator: Evaluator, name: str) -> Symbol:
    return evaluator.memo.get(_outside, evaluator, name) or _outside(evaluator, name)


def opened(evaluator: Evaluator, name: str, viewer: Unit) -> Symbol | None:
    """`import a.*` does not say what an external `a` has, but a framework's table may."""
    for opening in viewer.root.own.get(WILDCARD, ()):
        home = opening.definition.value
        if type(home) is Import and f"{home.spec}.{as_written(name)}" in _with_owners(evaluator.known_names):
            return evaluator.memo.get(_outside, evaluator, f"{home.spec}.{name}")
    return None


@cache
def _with_owners(qualified: frozenset[str]) -> frozenset[str]:
    return qualified | {name.partition("(")[0].rpartition(".")[0] for name in qualified}


def _outside(evaluator: Evaluator, name: str) -> Symbol:
    """A variable whose value is external, and goes by that name."""
    prelude = evaluator.program.preludes[evaluator.rules]
    return Symbol(Def(Kind.VARIABLE, name, 0, type=Op("outside")), prelude, prelude.root, 0)


def member(evaluator: Evaluator, module: Symbol, name: str, scope: Symbol, types: bool, seen: Seen) -> Value:
    """The next step of a qualified name."""
    # An import that the class or the prelude does not have keeps the name that it is written with.
    is_import = scope.kind is Kind.ALIAS
    imported = external_names.as_imported(evaluator, scope.definition.value, scope) if is_import else ""
    path = module.unit.path.removesuffix("/")
    package = _package(evaluator.program, scope.unit, path) if module.unit.path.endswith("/") else None
    if package and (symbols := evaluator.scopes.exported(package, name, scope.unit, types)):
        return evaluator.value_of(symbols, seen)
    if names.is_method(name):
        return from_external(imported)  # or no package after all, but a field of an external base class
    if not module.unit.path.endswith("/"):
        return external(imported)
    if package and is_facade(evaluator.program, package, name):
        return Module(package)
    if name[:1].islower() or evaluator.program.package(scope.unit.rules, f"{path}.{name}"):
        return Module(evaluator.program.folder_module(f"{path}.{name}", scope.unit.rules))
    return external(f"{path}.{name}")
