"""Which methods take the place of which, and so what else a call can reach than its static target."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, Final, NamedTuple

from waybook.resolve import reads
from waybook.resolve.facts import Call, Flag, Kind
from waybook.resolve.scopes import Symbols
from waybook.resolve.symbols import CLASSES, MODULES, Symbol
from waybook.resolve.values import Function, Value

if TYPE_CHECKING:
    from waybook.resolve.evaluator import Evaluator

FEW: Final = 5  # with more candidates than this, a guess by name is noise


class Targets(NamedTuple):
    """`guesses` are for when nothing is known of the value that decides."""

    reached: Sequence[Symbol] = ()
    guesses: Sequence[Symbol] = ()


class Override(NamedTuple):
    """With a `receiver`, a call of `base` through that type may run `method`."""

    method: Symbol
    base: Symbol
    receiver: Symbol | None
    score: float


NO_TARGETS: Final = Targets()


class Dispatch:
    """A method overrides the same-named ones of its class's ancestors."""

    mixins: ClassVar[bool] = True  # one base can supply the method that another base declares

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.rules = evaluator.rules

    def can_be_overridden(self, method: Symbol) -> bool:
        return not method.flags & Flag.CONSTRUCTOR

    def has_code(self, method: Symbol, cls: Symbol) -> bool:
        """An interface that declares a method again gives a call nothing to run."""
        return cls.kind is not Kind.INTERFACE or bool(method.flags & Flag.DEFAULT)

    def is_hook(self, method: Symbol) -> bool:
        """Whether a framework, rather than the language itself, would call this override."""
        return True

    def find_overridden(self, method: Symbol, cls: Symbol) -> Sequence[Symbol]:
        """The methods of the ancestors of `cls` that `method` takes the place of, nearest first."""
        evaluator = self.evaluator
        found: list[Symbol] = []
        for holder, symbols in evaluator.classes.holders(cls, method.name):
            if holder.cls is evaluator.scopes.owner(method):
                found.clear()  # what is searched before a method is not overridden by it
                continue
            for base in symbols:
                if base.kind is not Kind.FUNCTION or not evaluator.overloads.same(method, base):
                    continue
                same_side = bool(base.flags & Flag.CLASS_BOUND) == bool(method.flags & Flag.CLASS_BOUND)
                if (same_side or evaluator.members.explicit_receiver) and self.can_be_overridden(base):
                    found.append(base)
        return found

    def conforms_to(self, cls: Symbol) -> Sequence[Symbol]:
        """The interfaces that a class implements without saying so."""
        return ()

    def implied_overrides(self, symbol: Symbol) -> Iterable[Override]:
        """Those with no base to lead there, such as of a Go interface or an S3 generic."""
        return ()

    def receiver_class(self, function: Function) -> Symbol | None:
        """The class whose subclasses' overrides a call of `function` can reach."""
        return function.virtual

    def further_targets(self, call: Call, scope: Symbol) -> Targets:
        """What a call can reach by a dispatch that does not go through a class of the repository."""
        return NO_TARGETS

    def defined_below(self, cls: Symbol, name: str, receiver: Value) -> Symbols:
        """Where nothing checks types, a call that `cls` cannot answer may be meant for a subclass."""
        evaluator = self.evaluator
        if cls.unit.external or evaluator.overloads.by_signature:
            return ()
        return evaluator.memo.get(self._defined_below, cls, name) or ()

    has_free_methods = False  # whether a function outside any class may be called on an object

    def may_be_meant(self, call: Call, function: Symbol, scope: Symbol) -> bool:
        """Whether a call that only its name leads to `function` could run it at all."""
        return True

    # The same in every language.

    def overridden(self, method: Symbol, cls: Symbol) -> Sequence[Symbol]:
        return self.evaluator.memo.get(self.find_overridden, method, cls) or ()

    def _defined_below(self, cls: Symbol, name: str) -> Symbols:
        methods = (self.evaluator.memo.get(self._by_ancestor, name) or {}).get(cls, ())
        definitions = self.evaluator.definitions
        return tuple(dict.fromkeys(each for method in methods for each in definitions.of(method)))

    def _by_ancestor(self, name: str) -> dict[Symbol, list[Symbol]]:
        """The methods of a name, under each class that their own extends. Many classes ask about one name."""
        evaluator = self.evaluator
        found: dict[Symbol, list[Symbol]] = {}
        for symbol in evaluator.program.functions(self.rules, name):
            owner = evaluator.scopes.owner(symbol) if symbol.is_member else None
            if owner is not None and owner.kind in CLASSES:
                for ancestor in evaluator.classes.lineage(owner).ancestors[1:]:
                    found.setdefault(ancestor.cls, []).append(symbol)
        return found

    def supplied_by_mixins(self, cls: Symbol) -> Iterator[tuple[Symbol, Symbol]]:
        """Pairs of (method, the method it takes the place of) that only meet in `cls`."""
        classes = self.evaluator.classes
        if not self.mixins or len(classes.bases(cls)) < 2:
            return
        self.evaluator.memo.note(reads.members(cls.name))
        for name, (first, *_) in cls.members.items():
            if first.kind is Kind.ALIAS:  # the class picks a mixin's method for that name
                for method in classes.inherited(cls, name, False):
                    if method.kind is Kind.FUNCTION and method.name == name:
                        yield from ((method, base) for base in self.overridden(method, cls))
        for ancestor in classes.lineage(cls).ancestors[1:]:
            if ancestor.cls.unit.external or ancestor.cls.kind in MODULES:
                continue
            for method in classes.methods(ancestor.cls):
                if self._is_inherited(method, ancestor.cls, cls):
                    known = self.overridden(method, ancestor.cls)
                    for base in self.overridden(method, cls):
                        if base not in known or self._comes_another_way(base, ancestor.cls, cls):
                            yield method, base

    def _is_inherited(self, method: Symbol, ancestor: Symbol, cls: Symbol) -> bool:
        holders = self.evaluator.classes.holders(cls, method.name)
        if len(holders) > 1 and self.evaluator.overloads.are_inherited:
            has_body = ancestor.kind is not Kind.INTERFACE or bool(method.flags & Flag.DEFAULT)
            return has_body and method in self.evaluator.overloads.visible(cls, method.name, None)
        return len(holders) > 1 and holders[0][0].cls is ancestor

    def _comes_another_way(self, method: Symbol, ancestor: Symbol, cls: Symbol) -> bool:
        """Whether `cls` also has `method` from a type that is neither above nor below `ancestor`."""
        classes, owner = self.evaluator.classes, self.evaluator.scopes.owner(method)
        if owner is None or not method.can_be_entity:
            return False
        others = (other.cls for other in classes.lineage(cls).ancestors if classes.distance(other.cls, owner))
        return any(classes.distance(ancestor, o) is classes.distance(o, ancestor) is None for o in others)


class DeclaredDispatch(Dispatch):
    """Only an interface's methods are dispatched, as in Go and Rust. A namesake merely hides another."""

    mixins = False

    def can_be_overridden(self, method: Symbol) -> bool:
        return False

    def defined_below(self, cls: Symbol, name: str, receiver: Value) -> Symbols:
        return ()
