"""Rust's look-up rules."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.resources import files
from typing import Final

from waybook.languages.rust import calls, impls, modules, naming
from waybook.languages.rust.items import lower
from waybook.languages.rust.methods import Finder
from waybook.languages.rust.operators import OPERATORS
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Interface, Kind, as_written
from waybook.resolve.members import Seen
from waybook.resolve.operators import instance_of
from waybook.resolve.overloads import Arguments
from waybook.resolve.program import Program
from waybook.resolve.rules import Rules
from waybook.resolve.symbols import Symbol, Unit
from waybook.resolve.values import EXTERNAL, Bindings, ClassOf, Function, Module, Value, options

# The language and its formatting and collections call these on nearly any object.
_ROUTINE: Final = frozenset(
    "add add_assign as_mut as_ref bitand bitand_assign bitor bitor_assign bitxor bitxor_assign borrow "
    "borrow_mut cause clone clone_from cmp deref deref_mut description div div_assign drop eq extend fmt ge "
    "gt hash index index_mut into into_iter le len lt mul mul_assign ne neg not partial_cmp rem serialize "
    "shl shr size_hint source sub sub_assign".split()
)


class RustRules(Rules):
    separator = "::"
    explicit_receiver = True
    extensible = True
    reaches_subclasses = False
    mixins = False
    separate_types = True
    closed_modules = True
    operators = OPERATORS

    def prelude(self) -> Interface:
        return lower(files(__package__).joinpath("prelude.rs").read_bytes(), ".rs").interface

    def find_module(self, program: Program, importer: Unit, spec: str) -> Symbol | None:
        return modules.find(program, importer, spec)

    def undeclared(self, evaluator: Evaluator, name: str, viewer: Unit) -> Sequence[Symbol]:
        """Another crate; or a name in the crate's root, where `use` began before the 2018 edition."""
        program = evaluator.program
        if includer := modules.includer(program, viewer):
            scopes = evaluator.scopes
            return scopes.lookup(name, includer, False)[0] or scopes.lookup(name, includer, True)[0]
        if crate := modules.crate_named(program, viewer, name):
            return (crate,)
        return evaluator.scopes.expand(modules.seen_from_root(program, viewer, name), True)

    def missing_export(self, evaluator: Evaluator, module: Symbol, name: str) -> Sequence[Symbol]:
        program, unit = evaluator.program, module.unit
        is_root = not unit.external and modules.crate_of(program, unit) is module
        crate = modules.crate_named(program, unit, name) if is_root else None
        return (crate,) if crate else ()

    def sees_inside(self, evaluator: Evaluator, scope: Symbol, module: Symbol) -> bool:
        if module.kind is Kind.FILE and modules.includer(evaluator.program, module.unit) is scope:
            return True
        return module in modules.ancestors(evaluator.program, scope)

    def member(
        self, evaluator: Evaluator, base: Value, name: str, scope: Symbol, types: bool, seen: Seen
    ) -> Value:
        first = options(base)[0]
        if base is None or base is EXTERNAL or type(first) is Module:
            return evaluator.members.of(base, name, scope, types, seen)
        if type(first) is ClassOf:
            if types:
                return ClassOf(naming.associated_type(evaluator, instance_of(base), name, scope))
            return Finder(evaluator, scope).associated(ClassOf(instance_of(base)), name, seen)
        finder = Finder(evaluator, scope)
        return finder.method(base, name) if name == as_written(name) else finder.field(base, name, seen)

    def choose_overloads(
        self, evaluator: Evaluator, function: Function, args: Arguments, bindings: Bindings
    ) -> Sequence[Symbol]:
        return calls.choose(evaluator, function, args)

    def bind_call(self, evaluator: Evaluator, symbol: Symbol, args: Arguments, known: Bindings) -> Bindings:
        return calls.bind(evaluator, symbol, args, known)

    def same_signature(self, evaluator: Evaluator, first: Symbol, second: Symbol) -> bool:
        """Whether they are one function under different `cfg`s, and not those of rival `impl`s."""
        return self.overload_suffix(first) == self.overload_suffix(second)

    def can_be_overridden(self, evaluator: Evaluator, method: Symbol) -> bool:
        """Never by its name alone: an `impl` says which trait its functions are for."""
        return False

    def is_hook(self, method: Symbol) -> bool:
        return method.name not in _ROUTINE

    def overload_suffix(self, symbol: Symbol) -> str:
        block = impls.holder_of(symbol)
        if block is not None and block.kind is Kind.EXTENSION:
            spelling = block.definition.params[0].spelling
            return f"({spelling})" if spelling else ""
        if symbol.kind is Kind.MACRO:
            return "!"
        is_field = symbol.kind is Kind.VARIABLE and symbol.name != as_written(symbol.name)
        return "(field)" if is_field else "(mod)" if symbol.kind is Kind.NAMESPACE else ""
