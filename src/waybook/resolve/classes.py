"""Classes: their bases, inheritance order, type parameters and members."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from msgspec.structs import replace

from waybook.resolve import reads
from waybook.resolve.facts import CONSTRUCTOR, EXTRA_BASES, Flag, Kind
from waybook.resolve.scopes import Symbols
from waybook.resolve.symbols import CLASSES, FUNCTION, TYPE_PARAM, Symbol
from waybook.resolve.values import (
    Atom,
    Bindings,
    Instance,
    Value,
    Var,
    concrete,
    options,
    substitute,
    union,
)

if TYPE_CHECKING:
    from waybook.resolve.evaluator import Evaluator


class Lineage(NamedTuple):
    """A class and its ancestors in look-up order, in terms of its own type parameters.

    If `open`, some ancestor is external or unknown, and may have any member. `outside` names the first.
    """

    ancestors: tuple[Instance, ...]
    open: bool
    outside: str = ""


class Classes:
    merges_declarations: ClassVar[bool] = False  # same-named classes and namespaces of a scope are one
    extensible: ClassVar[bool] = False  # there are `Kind.EXTENSION` definitions
    inherits_constructors: ClassVar[bool] = True

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.program = evaluator.program
        self.memo = evaluator.memo
        self.rules = evaluator.rules

    def linearise(self, lineages: Sequence[Sequence[Instance]]) -> list[Instance]:
        """A class's ancestors in look-up order, from each base's own lineage."""
        ancestors: dict[Symbol, Instance] = {}
        for lineage in lineages:
            for ancestor in lineage:
                ancestors.setdefault(ancestor.cls, ancestor)
        return list(ancestors.values())

    def search_order(self, cls: Symbol) -> Sequence[Instance]:
        """A class and its ancestors as members are sought in them: a mixin may go before the class."""
        return self.lineage(cls).ancestors

    def implicit_type_params(self, cls: Symbol) -> Sequence[Value]:
        """The type variables of a class that lists none."""
        return ()

    def unpacks_to_fields(self, cls: Symbol) -> bool:
        """Whether unpacking an object gives its fields in order."""
        return False

    def external_type(self, named: Atom, written: str) -> Value:
        """A value of an external type, of which only the name is known."""
        return named

    def is_inherited(self, member: Symbol) -> bool:
        """Whether a bare name in a subclass finds the member, rather than something further out."""
        return True

    # The same in every language.

    def parts(self, cls: Symbol) -> list[Symbol]:
        """The declarations that make up one class, each with members of its own."""
        if not self.merges_declarations or cls.parent is None:
            return [cls]
        self.memo.note(cls.name)
        namesakes = cls.parent.members.get(cls.name, ())
        kinds = (Kind.INTERFACE, Kind.NAMESPACE, Kind.CLASS)
        return [cls, *(other for other in namesakes if other is not cls and other.kind in kinds)]

    def bases(self, cls: Symbol) -> tuple[Value, ...]:
        return self.memo.get(self._bases, cls) or ()

    def _bases(self, cls: Symbol) -> tuple[Value, ...]:
        found: list[Value] = []
        whole = self.evaluator.scopes.whole(cls)
        for part in [*(whole.parts or self.parts(cls)), *self._extensions(whole)]:
            if part.definition.bases:
                header = self.evaluator.scopes.header(part)
                for base in part.definition.bases:
                    # A name with several definitions is still one base: the first that is known.
                    twins = options(self.evaluator.evaluate(base, header))
                    known = [twin for twin in twins if type(twin) is Instance and twin.cls is not cls]
                    found += [*known[:1], *(twin for twin in twins if type(twin) is not Instance)]
        return tuple(found)

    def _extensions(self, cls: Symbol) -> list[Symbol]:
        return self.attached(cls, EXTRA_BASES) if self.extensible else []

    def lineage(self, cls: Symbol) -> Lineage:
        return self.memo.get(self._lineage, cls) or Lineage((Instance(cls),), open=False)

    def _lineage(self, cls: Symbol) -> Lineage:
        is_open, outside = cls.unit.external, self.rules.naming.external(cls) if cls.unit.external else ""
        lineages: list[list[Instance]] = []
        for base in map(concrete, self.bases(cls)):
            if type(base) is not Instance:
                is_open, outside = True, outside or (base.name if type(base) is Atom else "")
                continue
            inherited, bindings = self.lineage(base.cls), self.bindings(base)
            is_open, outside = is_open or inherited.open, outside or base.outside or inherited.outside
            further = (self._applied(a, bindings) for a in inherited.ancestors[1:] if a.cls is not cls)
            lineages.append([base, *further])
        return Lineage((self.generic_instance(cls), *self.linearise(lineages)), is_open, outside)

    @staticmethod
    def _applied(ancestor: Instance, bindings: Bindings) -> Instance:
        if not ancestor.args:
            return ancestor
        return replace(ancestor, args=tuple(substitute(arg, bindings) for arg in ancestor.args))

    def distance(self, cls: Symbol, ancestor: Symbol) -> int | None:
        """How far along the lineage of `cls` its `ancestor` comes, if it is one."""
        return next((n for n, a in enumerate(self.lineage(cls).ancestors) if a.cls is ancestor), None)

    def view(self, instance: Instance, ancestor: Symbol) -> Instance | None:
        """`instance` as an object of `ancestor`, with that class's type arguments."""
        if instance.cls is ancestor:
            return instance
        for candidate in self.lineage(instance.cls).ancestors:
            if candidate.cls is ancestor:
                return self._applied(candidate, self.bindings(instance))
        return None

    def type_params(self, symbol: Symbol) -> tuple[Value, ...]:
        return self.memo.get(self._type_params, symbol) or ()

    def _type_params(self, symbol: Symbol) -> tuple[Value, ...]:
        listed = [s for named in symbol.members.values() for s in named if s.kind is Kind.TYPE_PARAM]
        if listed or symbol.kind not in CLASSES:
            return tuple(map(self.evaluator.declared_value, listed))
        return tuple(self.implicit_type_params(symbol))

    def generic_instance(self, cls: Symbol) -> Instance:
        """An object of `cls` as its own methods see it."""
        return Instance(cls, self.type_params(cls))

    def specialise(self, instance: Instance) -> Instance:
        """Swap a generic class for the specialisation that its arguments select, if there is one."""
        cls = instance.cls
        namesakes = cls.parent.members.get(cls.name, ()) if cls.parent else ()
        for other in namesakes if len(namesakes) > 1 else ():
            if other.flags & Flag.SPECIALISED:
                patterns = self.memo.get(self._patterns, other) or ()
                bindings: Bindings = {}
                pairs = list(zip(patterns, instance.args, strict=False))
                if pairs and all(_matches(pattern, arg, bindings) for pattern, arg in pairs):
                    params = self.type_params(other)
                    return Instance(other, tuple(bindings.get(p.key) for p in params if type(p) is Var))
        return instance

    def _patterns(self, cls: Symbol) -> tuple[Value, ...]:
        header = self.evaluator.scopes.header(cls)
        patterns = tuple(self.evaluator.evaluate(param.type, header) for param in cls.definition.params)
        # With only bare variables, what selects it is a condition that cannot be evaluated.
        return () if all(type(p) is not Instance for p in patterns) else patterns

    def bindings(self, instance: Instance) -> Bindings:
        """Type parameters to arguments. One left out takes its default, or else its bound."""
        params, args = self.type_params(instance.cls), instance.args
        if not params:
            return {}
        if instance.cls.unit.external and instance.cls.name in self.rules.library.tuples:
            args = (union(args),) if len(params) == 1 else args
        bindings: dict[Hashable, Value] = {}
        for position, param in enumerate(params):
            if type(param) is Var:
                given = position < len(args)
                bindings[param.key] = args[position] if given else self._default(param, bindings)
        return bindings

    def _default(self, param: Var, earlier: Bindings) -> Value:
        if isinstance(param.key, Symbol) and param.key.definition.value is not None:
            return substitute(self.memo.get(self._default_of, param.key), earlier)
        return None

    def _default_of(self, param: Symbol) -> Value:
        scope = self.evaluator.scopes.header(param.parent or param)
        return self.evaluator.evaluate(param.definition.value, scope)

    def declared(self, cls: Symbol, name: str) -> Symbols:
        """The members of that name which `cls` itself has, wherever they are written."""
        self.memo.note(reads.member(cls.name, name))
        if not (name in cls.members or self.merges_declarations or name in self.program.attached(cls)):
            return ()
        found: list[Symbol] = []
        for part in self.parts(cls):
            if part.kind is not FUNCTION:
                found += part.members.get(name, ())
        # A nested class may be announced here and defined outside.
        if len(found) != 1 or found[0].kind in CLASSES:
            found = [s for s in found if not (s.kind in CLASSES and s.flags & Flag.PROTOTYPE)]
        if (not found or not self.rules.has_headers) and name in self.program.attached(cls):
            found += self.attached(cls, name)
        return tuple(found)

    def attached(self, owner: Symbol, name: str) -> list[Symbol]:
        """The members of that name written outside `owner`."""
        self.memo.note(reads.member(owner.name, name))
        found = []
        for symbol in self.program.attached(owner).get(name, ()):
            home = self.evaluator.scopes.owner(symbol)
            if home is owner or (home and owner.kind is Kind.NAMESPACE and home.members is owner.members):
                found.append(symbol)
        return found

    def fields(self, cls: Symbol) -> list[str]:
        """The names of the fields that `cls` itself declares, in order."""
        self.memo.note(reads.members(cls.name))
        variables = (named[0] for named in cls.members.values() if named[0].kind is Kind.VARIABLE)
        return [variable.name for variable in variables if not variable.flags & Flag.STATIC]

    def methods(self, cls: Symbol) -> Iterator[Symbol]:
        self.memo.note(reads.members(cls.name))
        for name in dict.fromkeys([*cls.members, *self.program.attached(cls)]):
            if name != CONSTRUCTOR:
                for symbol in self.declared(cls, name):
                    if symbol.kind is FUNCTION and not symbol.flags & Flag.CONSTRUCTOR:
                        yield symbol

    def holders(self, cls: Symbol, name: str) -> tuple[tuple[Instance, Symbols], ...]:
        """Each class of the lineage that declares `name`, nearest first, with those members."""
        return self.memo.get(self._holders, cls, name) or ()

    def _holders(self, cls: Symbol, name: str) -> tuple[tuple[Instance, Symbols], ...]:
        ancestors = self.search_order(cls)
        if name == CONSTRUCTOR and not self.inherits_constructors:
            ancestors = ancestors[:1]
        found = []
        self.memo.note(reads.member(cls.name, name))
        is_in_one_table = name not in (CONSTRUCTOR, EXTRA_BASES) and not self.merges_declarations
        for ancestor in ancestors:
            if (
                is_in_one_table
                and name not in ancestor.cls.members
                and name not in self.program.attached(ancestor.cls)
            ):
                continue
            symbols = self.declared(ancestor.cls, name)
            if symbols and (symbols := tuple([s for s in symbols if s.kind is not TYPE_PARAM])):
                found.append((ancestor, symbols))
        return tuple(found)

    def inherited(self, cls: Symbol, name: str, types: bool) -> Symbols:
        """What `name` means inside `cls`."""
        own = self.declared(cls, name)
        for _, symbols in () if own else self.holders(cls, name):
            if own := tuple(filter(self.is_inherited, symbols)):
                break
        return self.evaluator.scopes.expand(own, types)

    def holder_for(self, instance: Instance, holder: Instance) -> Instance:
        """An ancestor from the lineage of `instance`, with the type arguments that `instance` gives it."""
        if holder.cls is instance.cls:
            return instance
        return self._applied(holder, self.bindings(instance)) if holder.args else holder

    def enclosing(self, scope: Symbol) -> tuple[Symbol | None, int]:
        """The class whose receiver code in `scope` has, and the flags of the method that it is in."""
        member: Symbol | None = scope
        while member is not None:
            if member.kind in CLASSES:
                return self.evaluator.scopes.whole(member), 0
            if member.is_member:
                owner = self.evaluator.scopes.owner(member)
                return (None if owner is None or owner.kind is Kind.NAMESPACE else owner), member.flags
            if member.flags & Flag.BUILDS:
                return member, 0
            member = member.parent
        return None, 0


def _matches(pattern: Value, arg: Value, bindings: Bindings) -> bool:
    if type(pattern) is Var:
        bindings[pattern.key] = arg
        return True
    if type(pattern) is not Instance or type(arg) is not Instance:
        return False
    if pattern.cls is not arg.cls or pattern.pointer != arg.pointer:
        return False
    return all(_matches(p, a, bindings) for p, a in zip(pattern.args, arg.args, strict=False))
