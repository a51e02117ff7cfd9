"""Which overload takes a call's arguments, and what its type parameters then are.

    fun <T> send(item: T, retries: Int = 0, done: (T) -> Unit)
    send(order) { it.close() }

`positions` gives the lambda to the last parameter, and lets `retries` be left out. `bind` finds that `T` is
the order's type, which `it` then has.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from enum import IntEnum
from typing import Final, NamedTuple

from waybook.languages.typed import names
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Flag, Kind, Passing
from waybook.resolve.overloads import Arguments
from waybook.resolve.symbols import Symbol
from waybook.resolve.values import (
    MAX_NESTING,
    NULL,
    Bindings,
    ClassOf,
    Function,
    Instance,
    Shape,
    Signature,
    Union,
    Value,
    Var,
    concrete,
    in_arrays,
    options,
    substitute,
    weaken,
)

_REST: Final = Passing.REST
_REQUIRED: Final = Passing.REQUIRED


class Fit(IntEnum):
    NO = 0
    UNLIKELY = 1  # only if the prelude has left out a base
    MAYBE = 2  # a type, or some of its ancestry, is unknown
    YES = 3


class Chosen(NamedTuple):
    """With no `symbols`, none even takes that many arguments, or those labels."""

    fit: Fit
    symbols: tuple[Symbol, ...]


_FEW_WAYS: Final = 6


class _Way(NamedTuple):
    symbol: Symbol
    fit: Fit
    params: tuple[Value, ...]  # one for each argument
    fits: tuple[Fit, ...]
    effort: tuple[int, ...]  # between those with the same types, the least wins


class Fitting:
    top = "Any"  # the prelude's class that every value is of

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator

    # What a language may change.

    def positions(self, symbol: Symbol, args: Arguments) -> list[int] | None:
        """For each argument, that of the parameter which takes it. None if they do not suit."""
        params, count = symbol.definition.params, len(args.values) - len(args.keywords)
        rest = next((n for n, each in enumerate(params) if each.passing is _REST), None)
        if rest is None and count > len(params):
            return None
        taken = [n if rest is None else min(n, rest) for n in range(count)]
        for keyword in args.keywords:
            named = (n for n, each in enumerate(params) if each.name == keyword)
            position = len(params) - 1 if keyword == names.TRAILING else next(named, -1)
            if position < 0 or (position in taken and position != rest):
                return None
            taken.append(position)
        if args.spread or symbol.flags & Flag.OVERRIDE:  # an override has its base's defaults
            return taken
        return taken if all(n in taken for n, p in enumerate(params) if p.passing is _REQUIRED) else None

    def view(self, instance: Instance, wanted: Instance) -> Instance | None:
        """`instance` as an object of the class of `wanted`, with that class's type arguments."""
        return self.evaluator.classes.view(instance, wanted.cls)

    def signature(self, value: Value) -> Signature | None:
        """What a lambda must look like to be of this type."""
        known = concrete(value)
        return known if type(known) is Signature else None

    def is_undescribed(self, cls: Symbol) -> bool:
        """Whether it is an external class of which only the name is known."""
        return cls.unit.external and not cls.index

    def may_have_any_member(self, instance: Instance) -> bool:
        ancestors = self.evaluator.classes.lineage(instance.cls).ancestors
        return any(each.cls.unit.external and each.cls.name != self.top for each in ancestors)

    def is_top(self, value: Value) -> bool:
        return type(value) is Instance and value.cls.name == self.top and not value.dimensions

    def subtype(self, given: Instance, wanted: Instance) -> Fit:
        if self.is_top(wanted) or self.view(given, wanted) is not None:
            return Fit.YES
        if not wanted.cls.unit.external:
            return Fit.NO
        ancestors = self.evaluator.classes.lineage(given.cls).ancestors
        if self.is_undescribed(wanted.cls) or wanted.cls.kind is Kind.INTERFACE:
            if any(self.is_undescribed(each.cls) for each in ancestors):
                return Fit.MAYBE
            return Fit.UNLIKELY if any(each.cls.unit.external for each in ancestors) else Fit.NO
        return Fit.UNLIKELY if self.is_undescribed(given.cls) else Fit.NO

    def common(self, values: Sequence[Value]) -> Value:
        """The type of an expression that may be any of these."""
        present = [value for value in values if value is not NULL]
        known = [value for value in map(concrete, present) if type(value) is Instance]
        if not known or len(present) == 1:
            return next(filter(None, present), None) if present else NULL
        result: Instance | None = known[0]
        for other in known[1:]:
            result = result and self._join(result, other)
        return result if len(known) == len(present) else weaken(result)

    def _join(self, first: Instance, second: Instance) -> Instance | None:
        if first.cls is second.cls:
            return first if any(first.args) or not second.args else second
        for ancestor in self.evaluator.classes.lineage(first.cls).ancestors:
            if self.view(second, ancestor) is not None:
                return self.view(first, ancestor)
        return None

    # The same in every language.

    def fit(self, given: Value, wanted: Value, depth: int = 0) -> Fit:
        if type(wanted) is Var:
            if wanted.bound is None and not wanted.dimensions:
                return Fit.YES
            return self.fit(given, concrete(wanted), depth) if wanted.bound else self._fit_to_array(given)
        if given is NULL or self.is_top(wanted):
            return Fit.YES
        if type(given) is Var:
            if given.bound is None:
                return Fit.UNLIKELY
            given = concrete(given)
        if type(wanted) is Union:
            return min(self.fit(given, each, depth) for each in wanted.options)
        if type(given) is Union:
            return max(self.fit(each, wanted, depth) for each in given.options)
        if type(given) is Signature or type(given) is Function:
            return self._fit_function(given, wanted)
        if type(given) is Shape and type(wanted) is Shape:
            return Fit.YES if len(given.names) == len(wanted.names) else Fit.NO
        if type(given) is Instance and type(wanted) is Instance:
            fit = self.subtype(given, wanted)
            return fit if depth or not (fit is Fit.YES and wanted.args) else self._fit_inside(given, wanted)
        if type(given) is ClassOf:
            if type(wanted) is ClassOf:
                return self.fit(given.instance, wanted.instance, depth)
            return Fit.UNLIKELY if type(wanted) in (Instance, Signature) else Fit.MAYBE
        for one, other in ((given, wanted), (wanted, given)):
            if type(one) is Instance and type(other) in (Signature, Shape, ClassOf):
                return Fit.UNLIKELY if self.may_have_any_member(one) else Fit.NO
        return Fit.MAYBE

    def _fit_to_array(self, given: Value) -> Fit:
        if type(given) is Instance or type(given) is Var:
            return Fit.YES if given.dimensions else Fit.NO
        return Fit.MAYBE

    def _fit_inside(self, given: Instance, wanted: Instance) -> Fit:
        """Variance is not known, so only unrelated type arguments count against it."""
        view = self.view(given, wanted)
        for mine, theirs in zip(view.args if view else (), wanted.args, strict=False):
            if type(mine) is Instance and type(theirs) is Instance:
                best = max(self.fit(mine, theirs, 1), self.fit(theirs, mine, 1))
                if best <= Fit.UNLIKELY:
                    return Fit.UNLIKELY
        return Fit.YES

    def _fit_function(self, given: Signature | Function, wanted: Value) -> Fit:
        shape = self.signature(wanted)
        if shape is None:
            if type(wanted) is not Instance:
                return Fit.NO if type(wanted) in (Shape, ClassOf) else Fit.MAYBE
            return Fit.MAYBE if self.is_undescribed(wanted.cls) else Fit.NO
        if type(given) is not Signature or not given.params or len(given.params) == len(shape.params):
            return Fit.YES
        is_unpacked = len(shape.params) == 1 and type(shape.params[0]) is not Instance
        return Fit.UNLIKELY if is_unpacked or shape.receiver or given.receiver else Fit.NO

    def parameter(self, symbol: Symbol, position: int) -> Value:
        """The type of one argument there."""
        types = self.evaluator.parameter_types(symbol)
        wanted = types[position] if position < len(types) else None
        return in_arrays(wanted, -1) if symbol.definition.params[position].passing is _REST else wanted

    def choose(self, symbols: Sequence[Symbol], args: Arguments, bindings: Bindings) -> Chosen:
        """The most specific; several, if unknown types leave it open."""
        ways = [way for symbol in symbols if (way := self._way(symbol, args, bindings))]
        if len(ways) > 1:
            least = min(max(way.fit for way in ways), Fit.MAYBE)
            ways = [way for way in ways if way.fit >= least]
            # A library may overload a name for each of twenty arities, and call it as often.
            ways = (
                self.evaluator.memo.get(self._unbeaten, tuple(ways))
                if ways[_FEW_WAYS:]
                else self._unbeaten(ways)
            ) or ways
        best = max((way.fit for way in ways), default=Fit.NO)
        return Chosen(best, tuple([way.symbol for way in ways]))

    def _unbeaten(self, ways: Sequence[_Way]) -> list[_Way]:
        return [way for way in ways if not any(self._beats(other, way) for other in ways)]

    def _way(self, symbol: Symbol, args: Arguments, bindings: Bindings) -> _Way | None:
        taken = self.positions(symbol, args)
        if taken is None:
            return None
        if args.type_args and not (symbol.is_generic or symbol.unit.external):
            return None
        listed = symbol.definition.params
        params = [substitute(self.parameter(symbol, position), bindings) for position in taken]
        fits = [self.fit(arg, param) for arg, param in zip(args.values, params, strict=True)]
        effort = (
            any(each.passing is _REST for each in listed),
            max(0, len(listed) - len(taken)),
            symbol.is_generic,
            any(
                type(a) is Signature and type(p) is not Signature
                for a, p in zip(args.values, params, strict=True)
            ),
            bool(symbol.flags & Flag.STATIC),
            not symbol.flags & Flag.PROTOTYPE,
        )
        return _Way(symbol, min(fits, default=Fit.YES), tuple(params), tuple(fits), effort)

    def _beats(self, first: _Way, second: _Way) -> bool:
        if first is second:
            return False
        is_narrower = self._is_as_specific(second, first)
        if first.fit is Fit.YES and second.fit is not Fit.YES and not is_narrower:
            return True  # code that compiles is not ambiguous
        for fit, mine, theirs in zip(first.fits, first.params, second.params, strict=True):
            if fit is not Fit.YES and not self._is_within(theirs, mine):
                return False  # only the second may take that argument
        return self._is_as_specific(first, second) and (not is_narrower or first.effort < second.effort)

    def _is_as_specific(self, first: _Way, second: _Way) -> bool:
        return all(map(self._is_within, first.params, second.params))

    def _is_within(self, narrow: Value, wide: Value) -> bool:
        if type(narrow) is Var and narrow.bound is None:
            return (type(wide) is Var and wide.bound is None and wide.dimensions <= narrow.dimensions) or (
                self.is_top(wide)
            )
        if type(narrow) is Instance and type(wide) is Signature and self.signature(narrow):
            return True
        return narrow is wide or self.fit(narrow, wide) is Fit.YES

    def bind(self, symbol: Symbol, args: Arguments, known: Bindings, target: Value = None) -> Bindings:
        """`target` is the type that the context wants of the result."""
        own = self.variables_of(symbol)
        if symbol.flags & Flag.CONSTRUCTOR and (cls := self.evaluator.scopes.owner(symbol)):
            own += [each for each in self.variables_of(cls) if known.get(each.key) is None]
        return self.solve(symbol, own, args, known, target) if own else known

    def variables_of(self, symbol: Symbol) -> list[Var]:
        return [each for each in self.evaluator.classes.type_params(symbol) if type(each) is Var]

    def solve(
        self, symbol: Symbol, own: list[Var], args: Arguments, known: Bindings, target: Value
    ) -> Bindings:
        evaluator = self.evaluator
        given = {each.key: arg for each, arg in zip(own, args.type_args, strict=False)}
        cls = evaluator.scopes.owner(symbol) if symbol.flags & Flag.CONSTRUCTOR else None
        found: Bindings = {each.key: None for each in own if each.key not in given}
        for arg, position in zip(args.values, self.positions(symbol, args) or (), strict=False):
            self.match(self.parameter(symbol, position), arg, found)
        if target is not None:
            result = evaluator.classes.generic_instance(cls) if cls else evaluator.declared_value(symbol)
            if type(result) is Instance and type(target) is Instance:
                result = self.view(result, target)
            self.match(result, target, found, 1)
        for each in own:  # `C : Collection<T>` says what T is, once C is known
            if each.bound is not None and type(found.get(each.key)) is Instance:
                self.match(each.bound, found[each.key], found, 1)
        if symbol.flags & names.CURRIED:  # a later list may settle the others
            found = {key: value for key, value in found.items() if value is not None}
        return known | found | given

    def match(self, param: Value, arg: Value, found: dict[Hashable, Value], depth: int = 0) -> None:
        """Settle those of the variables in `found` that `param` has."""
        if arg is None or arg is NULL or depth > MAX_NESTING:
            return
        pairs: zip[tuple[Value, Value]] | None = None
        if type(param) is Var and param.key in found:
            value, before = in_arrays(arg, -param.dimensions), found[param.key]
            if before is None:
                found[param.key] = value
            elif not depth and type(before) is Instance and type(value) is Instance:
                found[param.key] = self.common((before, value))
        elif type(arg) is Signature or type(arg) is Function:
            wanted, given = self.signature(param), self.evaluator.calls.signature_of(arg)
            if wanted and given:
                written = given.params if type(arg) is Signature else ()
                pairs = zip((wanted.returns, *wanted.params), (given.returns, *written), strict=False)
        elif type(param) is Instance and param.args:
            known = next((each for each in options(concrete(arg)) if type(each) is Instance), None)
            view = known and self.view(known, param)
            pairs = zip(param.args, view.args if view else (), strict=False)
        elif type(param) is Shape and type(arg) is Shape:
            pairs = zip(param.values, arg.values, strict=False)
        elif type(param) is ClassOf and type(arg) is ClassOf:
            self.match(param.instance, arg.instance, found, depth + 1)
        elif type(param) is Signature and type(arg) is ClassOf:  # a constructor, passed as a function
            self.match(param.returns, arg.instance, found, depth + 1)
        for inner, value in pairs or ():
            self.match(inner, value, found, depth + 1)

    def holding(self, holder: Symbol, pattern: Value, value: Value) -> Instance:
        """An object of `holder`, whose type parameters make `pattern` the type of `value`."""
        found: Bindings = {each.key: None for each in self.variables_of(holder)}
        self.match(pattern, value, found)
        return Instance(holder, tuple(found.values()))
