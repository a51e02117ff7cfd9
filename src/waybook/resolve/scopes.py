"""Names to symbols: lexical look-up, module members and aliases.

    from shop import cart      # an alias, whose value is `Member(Import("shop"), "cart")`
    def pay():
        cart.total()

`lookup("cart")` searches `pay` and then the file, and finds the alias. `expand` follows it: `find_module`
gives `shop/__init__.py`, which exports no `cart`, so `missing_export` gives the file `shop/cart.py`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, Final

from waybook.model import Score
from waybook.resolve.facts import WILDCARD, Def, Expr, Flag, Import, Interface, Kind, Member, Name, Typed
from waybook.resolve.symbols import ALIAS, CLASSES, FUNCTION, MODULES, NO_MEMBERS, Symbol, Unit
from waybook.resolve.values import Instance, concrete

if TYPE_CHECKING:
    from waybook.resolve.evaluator import Evaluator

Symbols = tuple[Symbol, ...]
Found = tuple[Symbols, Symbol | None]  # and the enclosing class, if they are its members

NOTHING: Final[Found] = ((), None)
GLOBAL_SCOPE: Final = Import("")
VALUES_ONLY: Final = frozenset({Kind.FUNCTION, Kind.MACRO, Kind.VARIABLE, Kind.OBJECT})
_TYPES_ONLY: Final = MODULES | {Kind.INTERFACE, Kind.ENUM}


class Scopes(ABC):
    """A file is a module, and imports names. `shared_scopes.py` has the other kinds.

    `types` asks for a name in a type's place, where a same-named value must not hide a class.
    """

    has_headers: ClassVar[bool] = False  # what one file announces, another defines
    implicit_receiver: ClassVar[bool] = False  # a bare name can be a member of the enclosing class
    extends_values: ClassVar[bool] = False  # the `owner` of a member written outside may be a variable
    separate_types: ClassVar[bool] = False  # a value never hides a type or a module, nor they a value
    surest: ClassVar[float] = Score.SURE  # the best score of an edge that rests on a name
    holders: ClassVar[frozenset[Kind]] = CLASSES - {Kind.OBJECT}  # beside modules, what can be imported from

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.program = evaluator.program
        self.memo = evaluator.memo
        self.rules = evaluator.rules

    @staticmethod
    def package_of(path: str, interface: Interface) -> str | None:
        """The package whose files share their top-level names and namespaces; None for a module."""
        return None

    @abstractmethod
    def find_module(self, importer: Unit, spec: str) -> Symbol | None:
        """The module that `spec` names, or None if it is outside the repository."""

    def undeclared(self, name: str, viewer: Unit) -> Sequence[Symbol]:
        """What a bare name means when neither the file nor the prelude declares it."""
        return ()

    def missing_export(self, module: Symbol, name: str) -> Sequence[Symbol]:
        """What `module.name` means when the module does not declare it."""
        return ()

    def reachable(self, symbols: Sequence[Symbol], viewer: Unit) -> Sequence[Symbol]:
        """Those of several files' same-named definitions that a file's build can reach."""
        return symbols

    def sees_inside(self, scope: Symbol, module: Symbol) -> bool:
        """Whether a star import of `module`, written in `scope`, takes in what it hides from others."""
        return False

    def search(self, name: str, start: Symbol, types: bool) -> Found:
        """What a bare name means: by default, the first that has it of the scopes around."""
        self.memo.note(name)
        chain = list(self.enclosing(start))
        for scope in chain:
            if scope.kind not in CLASSES:
                found = self._in_scope(scope, name, start.unit, types, inside=True)
            elif self.implicit_receiver:
                if not self.program.may_be_member(self.rules, name):
                    continue
                scope = self.whole(scope)
                found = self.evaluator.classes.inherited(scope, name, types)
                if found and not (types and found[0].kind in VALUES_ONLY):
                    return found, scope
                continue
            elif name in scope.members:
                found = tuple(s for s in scope.members[name] if s.kind is Kind.TYPE_PARAM)
            else:
                continue
            if found and self._hides(found, types):
                return found, None
        return self._beyond_scopes(name, chain, types)

    def enclosing(self, start: Symbol) -> Iterator[Symbol]:
        """The scopes around `start`. A member written outside its class is inside that class first."""
        scope: Symbol | None = start
        while scope is not None:
            yield scope
            if scope.definition.owner is not None and self.implicit_receiver:
                owner = self.owner(scope)
                for outer in self.enclosing(owner) if owner else ():
                    if outer.kind is Kind.FILE or (scope.parent and outer.members is scope.parent.members):
                        break
                    yield outer
            scope = scope.parent

    # What differs between the three kinds of scopes.

    def sees(self, viewer: Unit, unit: Unit) -> bool:
        """False if nothing in `viewer` leads to the declarations of `unit`."""
        return True

    def visible(self, symbols: Sequence[Symbol], viewer: Unit) -> Sequence[Symbol]:
        """Those of a scope's same-named definitions that a file means."""
        return symbols

    def definitions_for(self, prototype: Symbol, candidates: list[Symbol]) -> list[Symbol]:
        """Of several definitions that fit a prototype, those that it stands for."""
        return [symbol for symbol in candidates if symbol.unit is prototype.unit] or candidates

    def _hides(self, found: Symbols, types: bool) -> bool:
        return True

    def _beyond_scopes(self, name: str, chain: list[Symbol], types: bool) -> Found:
        unit = chain[0].unit
        found = self._in_scope(self.program.preludes[self.rules].root, name, unit, types, inside=True)
        return found or tuple(self.undeclared(name, unit)), None

    def _openings(self, declared: Sequence[Symbol], viewer: Unit) -> Sequence[Symbol]:
        return declared

    def _in_module(self, module: Symbol, name: str, viewer: Unit, types: bool) -> Symbols:
        return self._in_scope(module, name, viewer, types, inside=False)

    def _as_values(self, found: list[Symbol]) -> list[Symbol]:
        """Python's `Widget`, or else `None`, is the class."""
        return [symbol for symbol in found if symbol.kind in VALUES_ONLY or symbol.kind is Kind.CLASS]

    # The same in every language.

    def lookup(self, name: str, scope: Symbol, types: bool) -> Found:
        scope = scope.like
        while scope.parent and scope.kind is FUNCTION:
            if name in scope.members or WILDCARD in scope.members:
                break
            if scope.definition.owner is not None and self.implicit_receiver:
                break
            scope = scope.parent  # so that a class's methods share one cached answer
        if scope.parent and scope.kind in CLASSES and name not in scope.members:
            if not self.implicit_receiver:
                is_passed_over = self.rules.keeps_defaults
            else:
                is_written_inside = scope.definition.owner is None
                is_passed_over = is_written_inside and not self.program.may_be_member(self.rules, name)
            if is_passed_over:
                return self.lookup(name, scope.parent, types)  # and so do a file's classes
        return self.memo.get(self.search, name, scope, types) or NOTHING

    def _in_scope(
        self, scope: Symbol, name: str, viewer: Unit, types: bool, inside: bool, hidden: int = 0
    ) -> Symbols:
        hidden |= Flag.EXPORT_ONLY if inside else Flag.NOT_EXPORTED
        own = scope.own if inside else NO_MEMBERS
        for table in (own, scope.members):
            if name in table:
                declared = [s for s in self.visible(table[name], viewer) if not s.flags & hidden]
                if found := self.expand(declared, types):
                    return found
        self.memo.note(WILDCARD)
        self.memo.note(scope.unit.openings_key)
        if WILDCARD not in scope.members and WILDCARD not in own:
            return ()
        openings = self._openings(scope.members.get(WILDCARD, ()), viewer)
        twins: list[Symbol] = []  # what the openings of different builds give
        for opening in reversed([*openings, *own.get(WILDCARD, ())]):
            if opening.flags & hidden or (twins and not opening.flags & Flag.OTHER_BUILD):
                continue
            for opened in self.memo.get(self._target, opening, True) or ():
                if opened.members is scope.members:
                    continue
                left_out = 0 if self.sees_inside(scope, opened) else Flag.NO_WILDCARD
                if taken := self.memo.get(self._through_wildcard, opened, name, viewer, types, left_out):
                    if not opening.flags & Flag.OTHER_BUILD:
                        return taken
                    twins += taken
        return tuple(dict.fromkeys([s for s in twins if s.kind is not ALIAS] or twins))

    def _through_wildcard(self, module: Symbol, name: str, viewer: Unit, types: bool, hidden: int) -> Symbols:
        self.memo.note(name)
        if module.kind not in MODULES:
            found = (
                self.evaluator.classes.inherited(module, name, types) if module.kind in self.holders else ()
            )
            return tuple(symbol for symbol in found if not symbol.flags & hidden)
        is_hidden = any(symbol.flags & hidden for symbol in module.members.get(name, ()))
        if is_hidden and not self.separate_types:  # else a hidden module may share a function's name
            return ()
        return self._in_scope(module, name, viewer, types, inside=False, hidden=hidden)

    def module(self, spec: str, importer: Unit) -> Symbol | None:
        if spec == GLOBAL_SCOPE.spec:
            return importer.root
        return self.memo.get(self.find_module, importer, spec)

    def exported(self, module: Symbol, name: str, viewer: Unit, types: bool) -> Symbols:
        """`module.name`, as a file other than the module's own sees it."""
        viewer = viewer if viewer.shares_namespaces else module.unit
        return self.memo.get(self._exported, module, name, viewer, types) or ()

    def _exported(self, module: Symbol, name: str, viewer: Unit, types: bool) -> Symbols:
        self.memo.note(name)
        found = self._in_module(module, name, viewer, types)
        if all(symbol.kind is ALIAS for symbol in found):  # as when a package imports its own module
            return tuple(self.missing_export(module, name)) or found
        return found

    def expand(self, symbols: Sequence[Symbol], types: bool) -> Symbols:
        """Follow aliases to what they name. One that names no symbol stays, to be evaluated as a value."""
        if len(symbols) == 1 and symbols[0].kind is not ALIAS and not self.separate_types:
            return (symbols[0],)
        found: list[Symbol] = []
        if len(symbols) > 1 and not all(symbol.flags & Flag.OTHER_BUILD for symbol in symbols):
            symbols = [s for s in symbols if s.kind is not ALIAS or not s.flags & Flag.OTHER_BUILD]
        for symbol in symbols:
            if symbol.kind is not ALIAS:
                found.append(symbol)
            elif target := self.memo.get(self._target, symbol, types):
                found += target
            elif target is not None and not self._names_other_sort(symbol, types):
                found.append(symbol)
        if found and self.separate_types:
            found = [s for s in found if s.kind not in (VALUES_ONLY if types else _TYPES_ONLY)]
        if len(found) > 1:
            found = [s for s in found if s.kind is not ALIAS] or found
            if types:
                found = [s for s in found if s.kind not in VALUES_ONLY] or found
            elif any(symbol.kind in VALUES_ONLY for symbol in found):
                found = self._as_values(found)
        return tuple(dict.fromkeys(found))

    def _names_other_sort(self, alias: Symbol, types: bool) -> bool:
        """Whether it names a value where a type is wanted, or the reverse."""
        if not self.separate_types:
            return False
        return any(s.kind is not ALIAS for s in self.memo.get(self._target, alias, not types) or ())

    def _target(self, alias: Symbol, types: bool) -> Symbols:
        return self.denote(alias.definition.value, alias.parent or alias, types)

    def denote(self, expr: Expr | None, scope: Symbol, types: bool) -> Symbols:
        """The symbols that a dotted name stands for, if it passes only through modules and classes."""
        if type(expr) is Name:
            return self.lookup(expr.name, scope, types)[0]
        if type(expr) is Typed:
            return self.denote(expr.target, scope, True)
        if type(expr) is Import:
            module = self.module(expr.spec, scope.unit)
            return (module,) if module else ()
        if type(expr) is Member:
            for base in self.denote(expr.base, scope, True):
                found: Symbols = ()
                if base.kind in MODULES:
                    found = self.exported(base, expr.name, scope.unit, types)
                elif base.kind in self.holders:
                    found = self.evaluator.classes.inherited(base, expr.name, types)
                if found:
                    return found
        return ()

    def owner(self, symbol: Symbol) -> Symbol | None:
        """The scope that `symbol` belongs to, wherever it is written."""
        if symbol.definition.owner is not None:
            return self.memo.get(self._owner, symbol)
        return symbol.parent and self.whole(symbol.parent)

    def whole(self, symbol: Symbol) -> Symbol:
        """The part that stands for a partial class; any other symbol stands for itself."""
        if symbol.parts is None:
            return symbol
        self.memo.note(symbol.name)
        return symbol.parts[0]

    def _owner(self, symbol: Symbol) -> Symbol | None:
        types = not self.extends_values
        found = self.denote(symbol.definition.owner, symbol.parent or symbol, types)
        if found and found[0].kind is Kind.TYPE_ALIAS:
            value = concrete(self.evaluator.declared_value(found[0]))
            return value.cls if type(value) is Instance else None
        # A specialisation's members name it with its arguments; without them they belong to the primary.
        if len(found) > 1 and type(owner := symbol.definition.owner) is Typed:
            for candidate in found:
                if tuple(param.type for param in candidate.definition.params) == owner.args:
                    return candidate
        general = [s for s in found if not s.flags & Flag.SPECIALISED and s.kind is not ALIAS]
        return next((s for s in general if s.unit is symbol.unit), general[0] if general else None)

    def header(self, cls: Symbol) -> Symbol:
        """The scope of a class's base list: its type parameters, but not yet its members."""
        definition = Def(Kind.FUNCTION, cls.name, 0, owner=cls.definition.owner)
        scope = Symbol(definition, cls.unit, cls.parent, cls.index)
        scope.members = {name: s for name, s in cls.members.items() if s[0].kind is Kind.TYPE_PARAM}
        return scope
