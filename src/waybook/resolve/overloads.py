"""Which of several same-named functions a call means."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, Final, NamedTuple

from waybook.resolve.facts import Call, Flag, Kind, Parameter, Passing
from waybook.resolve.scopes import Symbols
from waybook.resolve.symbols import Symbol
from waybook.resolve.values import (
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
    substitute,
)

if TYPE_CHECKING:
    from waybook.resolve.evaluator import Evaluator

UNSURE: Final = 2.0  # the cost of passing an argument whose type is not known
MISMATCH: Final = 100.0  # the cost of passing one that does not fit
_MANY: Final = 32  # overloads, from which on an index is cheaper than trying each
_OPTIONAL: Final = Passing.OPTIONAL


class Arguments(NamedTuple):
    """A call's evaluated arguments; `keywords` names the last ones."""

    values: tuple[Value, ...] = ()
    keywords: tuple[str, ...] = ()
    type_args: tuple[Value, ...] = ()
    spread: bool = False
    temporaries: int = 0
    scope: Symbol | None = None  # where the call is written, if it is
    getter: Function | None = None  # what runs first, to give the value that is called

    def positions(self, params: Sequence[Parameter]) -> Iterator[int | None]:
        """For each argument, the position of the parameter that takes it."""
        for position in range(len(self.values) - len(self.keywords)):
            if position < len(params) and params[position].passing <= _OPTIONAL:
                yield position
            else:
                yield next((n for n, p in enumerate(params) if p.passing is Passing.REST), None)
        for keyword in self.keywords:
            takers = (
                n for n, p in enumerate(params) if p.name == keyword or p.passing is Passing.KEYWORD_REST
            )
            yield next(takers, None)

    def fit(self, params: Sequence[Parameter]) -> bool:
        """Whether their number and names suit `params`."""
        taken = set(self.positions(params))
        if None in taken:
            return self.spread
        return self.spread or all(n in taken for n, p in enumerate(params) if p.passing is Passing.REQUIRED)


class Overloads:
    """Same-named functions are one function, which may list several signatures, as in TypeScript."""

    by_signature: ClassVar[bool] = False  # same-named functions are different functions
    are_inherited: ClassVar[bool] = False  # a method does not hide its ancestors' other overloads

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.rules = evaluator.rules

    def callee(self, call: Call, args: Arguments, scope: Symbol) -> tuple[Value, Arguments]:
        """What a call runs, where its arguments decide that; they may gain the receiver in front."""
        return self.evaluator.evaluate(call.callee, scope), args

    def more(self, name: str, args: Sequence[Value], scope: Symbol) -> Sequence[Symbol]:
        """Further overloads that a call by bare name finds, as through its arguments in C++."""
        return ()

    def choose(self, function: Function, args: Arguments, bindings: Bindings) -> Sequence[Symbol]:
        """What a call runs: several, if nothing tells them apart; none, if it must mean something else."""
        if len(function.symbols) == 1:
            return function.symbols
        symbols = [symbol for symbol in function.symbols if symbol.kind is not Kind.MACRO]
        signatures = [symbol for symbol in symbols if symbol.flags & Flag.PROTOTYPE]
        if not signatures:
            return symbols
        signatures = [symbol for symbol in signatures if args.fit(symbol.definition.params)] or signatures
        if len(signatures) == 1:
            return signatures
        costs = [self._cost(symbol, args, bindings) for symbol in signatures]
        first_that_fits = next((n for n, c in enumerate(costs) if c < MISMATCH), costs.index(min(costs)))
        return [signatures[first_that_fits]]

    def bind(self, function: Symbol, args: Arguments, known: Bindings) -> Bindings:
        """What each type variable in the signature of `function` is, in this call."""
        return self.evaluator.calls.infer_bindings(function, args, known)

    def same_signature(self, first: Symbol, second: Symbol) -> bool:
        """Whether two same-named functions would be one, if they were in one scope."""
        return True

    # The same in every language.

    def same(self, first: Symbol, second: Symbol) -> bool:
        return first is second or first.kind is not Kind.FUNCTION or self.same_signature(first, second)

    def visible(self, cls: Symbol, name: str, after: Symbol | None) -> Symbols:
        """The methods of that name along the lineage of `cls`, past `after`, less those taken over."""
        return self.evaluator.memo.get(self._visible, cls, name, after) or ()

    def _visible(self, cls: Symbol, name: str, after: Symbol | None) -> Symbols:
        classes = self.evaluator.classes
        passed = -1 if after is None else classes.distance(cls, after) or 0
        found: list[Symbol] = []
        for holder, symbols in classes.holders(cls, name):
            if (classes.distance(cls, holder.cls) or 0) > passed:
                methods = (symbol for symbol in symbols if symbol.kind is Kind.FUNCTION)
                found += [far for far in methods if not any(self.same(near, far) for near in found)]
        return tuple(found)

    def shortlist(self, symbols: tuple[Symbol, ...], args: Arguments) -> tuple[Symbol, ...]:
        """Of many overloads, as of a generated visitor's `visit`, those that are worth trying.

        If one takes the arguments' own classes or their bases, none that needs a conversion is chosen.
        """
        if len(symbols) < _MANY or args.keywords or args.spread or args.type_args:
            return symbols
        for position, arg in enumerate(args.values):
            if type(arg) is not Instance or arg.cls.unit.external:
                continue
            index = self.evaluator.memo.get(self._by_class, symbols, position) or {}
            ancestors = self.evaluator.classes.lineage(arg.cls).ancestors
            related = [number for ancestor in ancestors for number in index.get(ancestor.cls, ())]
            if len(related) < _MANY and any(self._takes_as_they_are(symbols[n], args) for n in related):
                return tuple(symbols[number] for number in sorted({*related, *index.get(None, ())}))
        return symbols

    def _by_class(self, symbols: tuple[Symbol, ...], position: int) -> dict[Symbol | None, list[int]]:
        """The overloads' numbers by one parameter's class; under None, if it is not the repository's."""
        index: dict[Symbol | None, list[int]] = {}
        for number, symbol in enumerate(symbols):
            types = self.evaluator.parameter_types(symbol)
            wanted = types[position] if position < len(types) else None
            cls = wanted.cls if type(wanted) is Instance and not wanted.cls.unit.external else None
            index.setdefault(cls, []).append(number)
        return index

    def _takes_as_they_are(self, symbol: Symbol, args: Arguments) -> bool:
        types = self.evaluator.parameter_types(symbol)
        return len(types) == len(args.values) and all(
            type(arg) is Instance
            and type(wanted) is Instance
            and (arg.pointer, arg.dimensions, arg.nullable)
            == (wanted.pointer, wanted.dimensions, wanted.nullable)
            and not wanted.args
            and (wanted.const or not arg.const)
            and self.evaluator.classes.distance(arg.cls, wanted.cls) is not None
            for arg, wanted in zip(map(concrete, args.values), types, strict=True)
        )

    def _cost(self, symbol: Symbol, args: Arguments, bindings: Bindings) -> float:
        params, types = symbol.definition.params, self.evaluator.parameter_types(symbol)
        cost = MISMATCH if len(args.type_args) > len(self.evaluator.classes.type_params(symbol)) else 0
        for arg, position in zip(args.values, args.positions(params), strict=True):
            if position is None or position >= len(types):
                cost += MISMATCH
            else:
                cost += self._structural_cost(arg, substitute(types[position], bindings))
        return cost

    def _structural_cost(self, arg: Value, param: Value) -> float:
        """The fit in a language where any object with the right members will do."""
        if type(param) is Union:
            return min(self._structural_cost(arg, option) for option in param.options)
        if type(param) is Var:
            return 0 if param.bound is None else self._structural_cost(arg, param.bound)
        arg = concrete(arg)
        if type(arg) is Union:
            return min(self._structural_cost(option, param) for option in arg.options)
        if param is NULL:
            return 0 if arg is NULL else UNSURE if arg is None else MISMATCH
        if type(param) is Signature:
            return MISMATCH if type(arg) in (Instance, Shape) and not self._is_callable(arg) else 0
        if type(param) is not Instance:
            return UNSURE
        if type(arg) in (Function, Signature, ClassOf):
            return 0 if self._is_callable(param) else UNSURE if type(arg) is ClassOf else MISMATCH
        if type(arg) is Shape:
            return MISMATCH if param.cls.unit.external else UNSURE
        if type(arg) is not Instance:
            return UNSURE
        if self.evaluator.classes.distance(arg.cls, param.cls) is not None:
            return 0
        return UNSURE if param.cls.kind is Kind.INTERFACE and not arg.cls.unit.external else MISMATCH

    def _is_callable(self, value: Value) -> bool:
        if type(value) is not Instance:
            return False
        return bool(self.evaluator.classes.holders(value.cls, self.rules.library.call_method))
