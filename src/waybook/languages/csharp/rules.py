"""The look-up rules of C#."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from waybook.languages.csharp import (
    access,
    inference,
    library,
    names,
    overloads,
    overriding,
    projects,
    usings,
)
from waybook.languages.csharp.extensions import Bound
from waybook.languages.csharp.operators import OPERATORS
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Call, Flag, Interface, Kind
from waybook.resolve.members import Seen
from waybook.resolve.overloads import Arguments
from waybook.resolve.program import Program
from waybook.resolve.rules import Rules
from waybook.resolve.symbols import CLASSES, Symbol, Unit
from waybook.resolve.values import Bindings, ClassOf, Function, Instance, Value, Var


class CSharpRules(Rules):
    implicit_receiver = True
    inherits_constructors = False
    inherits_overloads = True
    overloading = True
    operators = OPERATORS

    def prelude(self) -> Interface:
        return library.prelude()

    def package_of(self, path: str, interface: Interface) -> str | None:
        return ""

    def find_module(self, program: Program, importer: Unit, spec: str) -> Symbol | None:
        return usings.find(program, importer, spec)

    def reachable(self, program: Program, symbols: Sequence[Symbol], viewer: Unit) -> Sequence[Symbol]:
        return projects.preferred(program, symbols, viewer)

    def undeclared(self, evaluator: Evaluator, name: str, viewer: Unit) -> Sequence[Symbol]:
        """Code that compiles has no unknown names: what the repository does not declare is external."""
        found = () if viewer.external else usings.project_wide(evaluator, name, viewer)
        return found or library.declared(evaluator, self, name)

    def external_type(self, name: str) -> Value:
        return Instance(library.undescribed(self, name))

    def member(
        self, evaluator: Evaluator, base: Value, name: str, scope: Symbol, types: bool, seen: Seen
    ) -> Value:
        return access.member(evaluator, base, name, scope, types, seen)

    def callee(self, evaluator: Evaluator, call: Call, args: Arguments, scope: Symbol) -> Bound:
        return access.callee(evaluator, call, args, scope)

    def choose_overloads(
        self, evaluator: Evaluator, function: Function, args: Arguments, bindings: Bindings
    ) -> Sequence[Symbol]:
        """`callee` has chosen among methods. The constructor that fits may be one that nobody wrote."""
        if not function.symbols[0].flags & Flag.CONSTRUCTOR:
            return function.symbols
        if found := overloads.fits(evaluator, function.symbols, args, bindings):
            return overloads.best(evaluator, found).symbols
        return [symbol for symbol in function.symbols if overloads.takes(evaluator, symbol, args)]

    def bind_call(self, evaluator: Evaluator, function: Symbol, args: Arguments, known: Bindings) -> Bindings:
        return inference.bind(evaluator, function, args, known)

    def dispatch_class(self, evaluator: Evaluator, function: Function) -> Symbol | None:
        method, receiver = function.symbols[0], function.receiver
        if type(receiver) is ClassOf and type(receiver.instance) is Var and function.holder is not None:
            return function.holder.cls  # a static abstract member, through a type parameter
        in_interface = method.parent is not None and method.parent.kind is Kind.INTERFACE
        return function.virtual if in_interface or method.flags & (Flag.VIRTUAL | Flag.OVERRIDE) else None

    def dispatch_targets(self, evaluator: Evaluator, call: Call, scope: Symbol) -> Sequence[Symbol]:
        return access.stand_ins(evaluator, call, scope)

    def linearise(self, lineages: Sequence[Sequence[Instance]]) -> list[Instance]:
        """Classes come before interfaces, and an interface before those that it extends."""
        ancestors = [ancestor for lineage in lineages for ancestor in lineage]
        last = {ancestor.cls: position for position, ancestor in enumerate(ancestors)}
        distinct = super().linearise(lineages)
        return sorted(distinct, key=lambda each: last[each.cls] + 1 if each.cls.kind is Kind.INTERFACE else 0)

    def implicit_type_params(self, evaluator: Evaluator, cls: Symbol) -> Sequence[Value]:
        """A nested type shares those of the type around it."""
        outer = evaluator.scopes.owner(cls)
        return evaluator.classes.type_params(outer) if outer and outer.kind in CLASSES else ()

    def same_signature(self, evaluator: Evaluator, first: Symbol, second: Symbol) -> bool:
        holder = overriding.as_seen_from(evaluator, evaluator.scopes.owner(first), second)
        return overriding.same_parameters(evaluator, first, second, holder)

    def overridden(self, evaluator: Evaluator, method: Symbol, cls: Symbol) -> Sequence[Symbol]:
        return overriding.handlers(evaluator, method, cls)

    def is_hook(self, method: Symbol) -> bool:
        return method.name not in access.OBJECT_METHODS and method.name != names.INDEXER

    def overload_suffix(self, symbol: Symbol) -> str:
        following = (symbol.unit.symbols[n] for n in range(symbol.index + 1, len(symbol.unit.symbols)))
        listed = ", ".join(s.name for s in takewhile(lambda s: s.kind is Kind.TYPE_PARAM, following))
        suffix = f"<{listed}>" if listed else ""
        if symbol.kind is not Kind.FUNCTION:
            return suffix
        if not symbol.flags & Flag.PROPERTY:
            suffix += f"({', '.join(param.spelling for param in symbol.definition.params)})"
        if symbol.flags & names.QUALIFIED or symbol.name.endswith("plicit operator"):
            return f"{suffix} as {symbol.definition.doc}"
        return f"{suffix} static" if symbol.flags & Flag.SHADOWED and symbol.flags & Flag.STATIC else suffix
