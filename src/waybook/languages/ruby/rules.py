"""Ruby's look-up rules."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.resources import files
from typing import Final

from waybook.languages.ruby import ancestors, arguments, constants, dispatch, methods, requires, variables
from waybook.languages.ruby.files import lower
from waybook.languages.ruby.names import (
    BLOCK,
    EXAMPLES,
    GENERATED,
    MODULE,
    TUPLE,
    is_constant_name,
    is_self_expression,
)
from waybook.languages.ruby.operators import OPERATORS
from waybook.resolve.classes import Classes
from waybook.resolve.dispatch import NO_TARGETS, Dispatch, Targets
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import (
    CONSTRUCTOR,
    Builtin,
    Call,
    Flag,
    Interface,
    Kind,
    Member,
    Op,
    Passing,
    Visibility,
    as_written,
    dotted,
    last_name,
)
from waybook.resolve.library import Library
from waybook.resolve.members import Members, Seen
from waybook.resolve.rules import Rules
from waybook.resolve.scopes import Found, Symbols
from waybook.resolve.shared_scopes import PackageScopes
from waybook.resolve.symbols import Naming, Symbol, Unit
from waybook.resolve.values import (
    NULL,
    Atom,
    ClassOf,
    Function,
    Instance,
    Module,
    Union,
    Value,
    Var,
    called,
    external,
    from_external,
    is_external,
    options,
    union,
)


def _prelude() -> Interface:
    return lower(files(__package__).joinpath("prelude.rb").read_bytes(), ".rb").interface


class _AnyConstant:
    """A constant that nothing defines is a gem's."""

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and is_constant_name(name)


class RubyScopes(PackageScopes):
    def find_module(self, importer: Unit, spec: str) -> Symbol | None:
        return requires.find(self.program, importer, spec)

    def search(self, name: str, start: Symbol, types: bool) -> Found:
        self.memo.note(name)
        return tuple(constants.find(self.evaluator, name, start, types)), None

    def missing_export(self, module: Symbol, name: str) -> Sequence[Symbol]:
        return constants.at_top(self.evaluator, name, module)


class RubyClasses(Classes):
    extensible = True

    def linearise(self, lineages: Sequence[Sequence[Instance]]) -> list[Instance]:
        return ancestors.linearise(lineages)

    def search_order(self, cls: Symbol) -> Sequence[Instance]:
        lineage = self.lineage(cls).ancestors
        return ancestors.for_objects(self.evaluator, lineage[0].cls) if len(lineage) > 1 else lineage

    def implicit_type_params(self, cls: Symbol) -> Sequence[Value]:
        """The constructor's untyped parameters, so that what `new` is given can be read back."""
        for constructor in self.declared(cls, CONSTRUCTOR)[:1]:
            types = self.evaluator.parameter_types(constructor)
            return [param for param in types if type(param) is Var]
        return ()


class RubyMembers(Members):
    def written(self, base: Value, name: str, scope: Symbol, types: bool, seen: Seen) -> Value:
        evaluator = self.evaluator
        base = arguments.by_its_name(evaluator, variables.with_arguments(evaluator, base), name)
        base = base.bound if type(base) is Var and type(base.bound) is Union else base
        if type(base) is Union:
            found = [self.written(option, name, scope, types, seen) for option in base.options]
            return _best(found) if all(map(ancestors.is_self, base.options)) else union(found)
        if name[:1] == "@":
            return variables.field(evaluator, base, name, scope, seen)
        if name == EXAMPLES or is_constant_name(name):
            return _constant(evaluator, base, name, scope, seen)
        return methods.method(evaluator, base, name, scope)

    def external_result(self, call: Call, callee: Atom) -> Value:
        if is_external(callee) and last_name(call.callee) == "new":
            return external(callee.name.removesuffix(".new"))
        return from_external(called(callee))


class RubyDispatch(Dispatch):
    def further_targets(self, call: Call, scope: Symbol) -> Targets:
        if type(call.callee) is not Member or not is_self_expression(call.callee.base):
            return NO_TARGETS
        receivers = options(self.evaluator.evaluate(call.callee.base, scope))
        name = call.callee.name
        return Targets(
            [target for receiver in receivers for target in dispatch.targets(self.evaluator, receiver, name)]
        )

    def defined_below(self, cls: Symbol, name: str, receiver: Value) -> Symbols:
        """A class and its objects share no methods."""
        if type(receiver) is ClassOf and not receiver.open:
            return ()
        below, on_class = super().defined_below(cls, name, receiver), type(receiver) is ClassOf
        return tuple(method for method in below if bool(method.flags & Flag.CLASS_BOUND) == on_class)

    def may_be_meant(self, call: Call, function: Symbol, scope: Symbol) -> bool:
        base = call.callee.base if type(call.callee) is Member else None
        is_privileged = is_self_expression(base) or (type(base) is Op and base.name == "sent")
        if function.definition.visibility is Visibility.PRIVATE and not is_privileged:
            return False
        return bool(function.flags & GENERATED) or _takes(function, call)

    def can_be_overridden(self, method: Symbol) -> bool:
        """A module's own class methods are not inherited, and no framework calls the prelude's."""
        is_own = method.flags & Flag.CLASS_BOUND and method.parent and method.parent.flags & MODULE
        return not (is_own or method.flags & Flag.CONSTRUCTOR or method.unit.external)

    def is_hook(self, method: Symbol) -> bool:
        return method.name.isidentifier() and not method.flags & (Flag.CLASS_BOUND | GENERATED)


class RubyNaming(Naming):
    separator = "::"

    def separator_before(self, symbol: Symbol) -> str:
        return "." if symbol.kind is Kind.FUNCTION or symbol.name.startswith("@") else "::"

    def external(self, symbol: Symbol) -> str:
        if symbol.kind is Kind.FUNCTION and symbol.parent is not None:
            owner, name = self.external(symbol.parent), self.undeclared(symbol.name)
            return f"{owner}.{name}" if owner and name else name
        if not symbol.name.endswith("_"):
            return symbol.qualified_name()
        base = symbol.definition.bases[0]
        path = base.operands[0] if type(base) is Op and base.operands else base
        return path.name if type(path) is Builtin else "::".join(dotted(path))

    def external_member(self, owner: str, name: str) -> str:
        """A call needs no parentheses in Ruby: `Rails.application.routes`. Of operators, `ENV.[]` is kept."""
        if is_constant_name(name):
            return f"{owner}::{name}"
        is_named = self.undeclared(name) or (name in ("[]", "[]=") and owner.isupper())
        return f"{owner.removesuffix('()')}.{as_written(name)}" if is_named else ""

    def undeclared(self, name: str) -> str:
        return as_written(name) if name[:1].isalpha() or name[:1] == "_" else ""

    def entity_type(self, symbol: Symbol) -> str:
        return "module" if symbol.flags & MODULE else symbol.kind.value

    def overload_suffix(self, symbol: Symbol) -> str:
        return "(self)" if symbol.flags & Flag.CLASS_BOUND else ""


def _takes(function: Symbol, call: Call) -> bool:
    """Whether the number of arguments fits. Keywords may also go, as one hash, to a positional parameter."""
    passings = [param.passing for param in function.definition.params]
    given = len(call.args) - len(call.keywords)
    required = passings.count(Passing.REQUIRED)
    is_enough = call.spread or given + any(keyword != BLOCK for keyword in call.keywords) >= required
    return is_enough and (Passing.REST in passings or given <= required + passings.count(Passing.OPTIONAL))


def _best(found: list[Value]) -> Value:
    """Of what a name means on the class and on its objects, the repository's own methods."""
    own = [value for value in found if any(map(_is_own_method, options(value)))]
    return union(own) if own else next((value for value in found if value is not None), None)


def _is_own_method(value: Value) -> bool:
    return type(value) is Function and not value.symbols[0].unit.external


def _constant(evaluator: Evaluator, base: Value, name: str, scope: Symbol, seen: Seen) -> Value:
    if type(base) is Module:
        found = constants.at_top(evaluator, name, scope)
        return evaluator.value_of(found, seen) if found else external(name if name != EXAMPLES else "")
    if (side := ancestors.side_of(base)) is None:
        return evaluator.members.of_external(base, name) if type(base) is Atom and base is not NULL else None
    found = constants.inherited(evaluator, side.cls, name, scope)
    return evaluator.value_of(found, seen) if found else external(f"{side.cls.qualified_name()}::{name}")


RULES: Final = Rules(
    library=Library(
        _prelude,
        builtins=_AnyConstant(),
        call_method="call",
        index_method="[]",
        iteration=("first",),
        tuples=frozenset({TUPLE}),
    ),
    scopes=RubyScopes,
    classes=RubyClasses,
    members=RubyMembers,
    dispatch=RubyDispatch,
    naming=RubyNaming,
    operators=OPERATORS,
)
