"""Ids, and the qualified names of external types and their members.

A method goes by the type that its receiver is declared with: `java.util.List.add`, wherever the prelude
puts `add`. On one of the repository's classes, it goes by the external ancestor that has it.
"""

from __future__ import annotations

from waybook.languages.jvm import jdk, names
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import CONSTRUCTOR, WILDCARD, Flag, Kind, as_written
from waybook.resolve.symbols import CLASSES, Naming, Symbol
from waybook.resolve.values import (
    Atom,
    ClassOf,
    Function,
    Instance,
    Shape,
    SuperOf,
    Value,
    concrete,
    external,
    from_external,
    is_external,
)


class JvmNaming(Naming):
    def overload_suffix(self, symbol: Symbol) -> str:
        if symbol.kind is not Kind.FUNCTION:
            return "#field" if symbol.kind is Kind.VARIABLE else ""
        return f"({','.join(param.spelling for param in symbol.definition.params)})"

    def external(self, symbol: Symbol) -> str:
        return _of_symbol(symbol)

    def external_member(self, owner: str, name: str) -> str:
        return _joined(owner, name)

    def method_key(self, name: str) -> str:
        return names.method(name)

    def undeclared(self, name: str) -> str:
        if name in jdk.LANG:
            return f"java.lang.{name}"
        return "" if name == CONSTRUCTOR else as_written(name)


def _joined(owner: str, name: str) -> str:
    """A constructor goes by its class."""
    return f"{owner}.{as_written(name)}" if owner and name != CONSTRUCTOR else owner


def _of_symbol(symbol: Symbol) -> str:
    """Empty for the prelude's stand-ins."""
    name, parent = symbol.name, symbol.parent
    if (language := symbol.unit.interface.language) != names.JAVA:
        return f"{language}.{symbol.qualified_name()}" if language and parent else ""
    if parent is not None and parent.parent is not None:
        return _joined(_of_symbol(parent), name)
    if name in jdk.PACKAGES:
        return f"{jdk.PACKAGES[name]}.{name}"
    return name[1:].replace("$", ".") if name.startswith("$") and name.islower() else ""


def of_type(instance: Instance) -> str:
    if instance.dimensions or not instance.cls.unit.external:
        return ""
    if instance.cls.name != names.OPAQUE:
        return _of_symbol(instance.cls)
    return instance.args[0].names[1] if instance.args and type(instance.args[0]) is Shape else ""


def of_method(function: Function) -> str:
    """The functions that the prelude declares; empty where the overload that runs is not among them."""
    receiver = _instance(function.receiver)
    method = next((each for each in function.symbols if each.unit.external), None)
    if method is None or method.parent is None:
        return ""
    owner = (of_type(receiver) if receiver else "") or _of_symbol(method.parent)
    if method.parent.name == names.ARRAY:
        owner = "java.lang.Object"
    return _joined(owner, CONSTRUCTOR if method.flags & Flag.CONSTRUCTOR else method.name)


def member(evaluator: Evaluator, base: Value, name: str, found: Atom) -> Atom:
    """`found`, a member of `base` that nothing declares, under its qualified name."""
    instance = Instance(base.cls) if type(base) is SuperOf else _instance(base)
    if instance is None or evaluator.classes.holders(instance.cls, name):
        return found
    owner = of_type(instance)
    if not instance.cls.unit.external and name != CONSTRUCTOR:
        owner = _open_ancestor(evaluator, instance.cls)
    return (external if is_external(found) else from_external)(_joined(owner, name))


def inherited(evaluator: Evaluator, name: str, found: Atom, start: Symbol) -> Atom:
    """A bare method that nothing declares is an external ancestor's, unless an import may bring it in."""
    for opening in start.unit.root.own.get(WILDCARD, ()):
        if opening.flags & Flag.STATIC:
            classes = evaluator.scopes.denote(opening.definition.value, start, True)
            if all(cls.unit.external for cls in classes):
                return found
    for scope in evaluator.scopes.enclosing(start):
        if scope.kind in CLASSES and (owner := _open_ancestor(evaluator, scope)):
            return (external if is_external(found) else from_external)(_joined(owner, name))
    return found


def _instance(value: Value) -> Instance | None:
    known = concrete(value.instance if type(value) is ClassOf else value)
    return known if type(known) is Instance else None


def _open_ancestor(evaluator: Evaluator, cls: Symbol) -> str:
    """The first external ancestor that may have members beyond the prelude's. The JDK's interfaces count as
    listed in full: `Serializable` is no home for a missing method."""
    for ancestor in evaluator.classes.lineage(cls).ancestors[1:]:
        name = of_type(ancestor)
        is_listed = name.startswith("java.") and ancestor.cls.kind is Kind.INTERFACE
        if name and name != "java.lang.Object" and not is_listed:
            return name
    return ""
