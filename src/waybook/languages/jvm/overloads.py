"""Overload choice, by the three phases of the language specification (15.12.2).

A lambda is a `Signature`. A method reference is one too, with what it names as its `receiver`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, NamedTuple

from waybook.languages.jvm import names, signatures
from waybook.languages.jvm.subtyping import Types, is_free, primitive
from waybook.languages.typed.fitting import Fit
from waybook.resolve.facts import Flag, Kind, Passing
from waybook.resolve.symbols import Symbol
from waybook.resolve.values import (
    Bindings,
    ClassOf,
    Function,
    Instance,
    Signature,
    Value,
    Var,
    in_arrays,
    substitute,
)

_STRICT, _BOXING, _VARARGS = 1, 2, 3
_CALLED_ON_CLASS: Final = Flag.STATIC | Flag.CONSTRUCTOR


class _Candidate(NamedTuple):
    symbol: Symbol
    phase: int
    fit: Fit
    params: Sequence[Value]  # one for each argument


def is_variadic(symbol: Symbol) -> bool:
    params = symbol.definition.params
    return bool(params) and params[-1].passing is Passing.REST


def takes(symbol: Symbol, count: int) -> bool:
    listed = len(symbol.definition.params)
    return count == listed or (count >= listed - 1 and is_variadic(symbol))


def is_unbound(function: Function, symbol: Symbol) -> bool:
    """Whether a reference such as `String::length` takes its receiver as a first argument."""
    return type(function.receiver) is ClassOf and not symbol.flags & _CALLED_ON_CLASS


def spread(params: Sequence[Value], count: int) -> list[Value]:
    """A variadic method's parameter types, with the last one's element repeated."""
    return [*params[:-1], *[in_arrays(params[-1], -1)] * (count - len(params) + 1)] if params else []


def parameters_for(types: Types, symbol: Symbol, args: Sequence[Value]) -> Sequence[Value]:
    """The type of the parameter that takes each argument."""
    params = types.evaluator.parameter_types(symbol)
    if not params or not is_variadic(symbol):
        return params
    last = args[-1] if len(args) == len(params) else None
    is_array = isinstance(last, (Instance, Var)) and last.dimensions and types.subtype(last, params[-1])
    return params if is_array else spread(params, len(args))


def choose(types: Types, function: Function, args: Sequence[Value], bindings: Bindings) -> Sequence[Symbol]:
    """The overload that runs; several, if unknown types leave it open."""
    symbols = [symbol for symbol in function.symbols if takes(symbol, len(args))]
    if function.virtual is None:  # `super.run()` never means an abstract method
        symbols = [symbol for symbol in symbols if symbol.unit.external or not symbol.flags & names.ABSTRACT]
    first = function.symbols[0]
    may_be_unlisted = first.unit.external or (
        function.holder is not None
        and not first.flags & Flag.CONSTRUCTOR
        and types.has_external_ancestor(function.holder)
    )
    if len(symbols) == 1 and (symbols[0].unit.external or not args or not may_be_unlisted):
        return symbols
    # An override shows that an unknown base has the name, and so may well have a better overload.
    is_rivalled = (
        function.holder is not None
        and any(symbol.flags & Flag.OVERRIDE for symbol in symbols)
        and types.has_unknown_ancestor(function.holder)
    )
    found = applicable(types, symbols, args, bindings, Fit.MAYBE if is_rivalled else Fit.UNLIKELY)
    if found or not may_be_unlisted:
        return found or symbols
    return (types.evaluator.prelude_class(names.UNLISTED, first),)


def applicable(
    types: Types,
    symbols: Sequence[Symbol],
    args: Sequence[Value],
    bindings: Bindings,
    least: Fit = Fit.UNLIKELY,
) -> list[Symbol]:
    """The most specific of those that can take `args`."""
    candidates = [
        each for symbol in symbols for each in _ways(types, symbol, args, bindings) if each.fit >= least
    ]
    candidates = [each for each in candidates if each.fit > Fit.UNLIKELY] or candidates
    if len(candidates) > 1:
        candidates = [
            each for each in candidates if not any(_beats(types, other, each, args) for other in candidates)
        ] or candidates
    return list(dict.fromkeys(each.symbol for each in candidates))


def _ways(types: Types, symbol: Symbol, args: Sequence[Value], bindings: Bindings) -> list[_Candidate]:
    params = [substitute(param, bindings) for param in types.evaluator.parameter_types(symbol)]
    if len(params) == len(args):
        phase, fit = _STRICT, Fit.YES
        for arg, param in zip(args, params, strict=True):
            fit = min(fit, _fit(types, arg, param))
            if not fit:
                break
            if isinstance(arg, (Instance, Var)) and not is_free(arg):
                phase = _BOXING if bool(primitive(arg)) != bool(primitive(param)) else phase
        if fit:
            return [_Candidate(symbol, phase, fit, params)]
    if not is_variadic(symbol):
        return []
    repeated = spread(params, max(len(args), len(params)))
    fit = min((_fit(types, arg, param) for arg, param in zip(args, repeated, strict=False)), default=Fit.YES)
    return [_Candidate(symbol, _VARARGS, fit, repeated)] if fit else []


def _fit(types: Types, arg: Value, param: Value) -> Fit:
    if type(arg) is not Signature:
        return types.converts(arg, param)
    wanted = signatures.functional(types.evaluator, param)
    if wanted is None:
        known = types.upper(param)
        if type(known) is not Instance or type(param) is Var:
            return Fit.UNLIKELY if type(param) is Var else Fit.MAYBE
        may_be = known.cls.name == names.OPAQUE or known.cls.kind is Kind.INTERFACE
        return Fit.MAYBE if may_be and not known.dimensions and types.has_unknown_ancestor(known) else Fit.NO
    if arg.receiver is None and len(arg.params) != len(wanted.params):
        return Fit.NO
    if type(function := arg.receiver) is Function and not any(
        takes(symbol, len(wanted.params) - is_unbound(function, symbol)) for symbol in function.symbols
    ):
        return Fit.UNLIKELY
    if primitive(wanted.returns) == "void" or arg.returns is None:
        return Fit.YES
    if primitive(arg.returns) == "void":
        return Fit.NO
    return Fit.YES if types.converts(arg.returns, wanted.returns) else Fit.UNLIKELY


def _beats(types: Types, first: _Candidate, second: _Candidate, args: Sequence[Value]) -> bool:
    """Whether `second` cannot be the choice, since `first` applies whenever it does and is preferred."""
    if first is second or first.phase > second.phase:
        return False
    for arg, mine, theirs in zip(args, first.params, second.params, strict=False):
        is_in_doubt = first.fit is not Fit.YES and _fit(types, arg, mine) is not Fit.YES
        if is_in_doubt and types.converts(theirs, mine) is not Fit.YES:
            return False
    if first.phase < second.phase:
        return True
    triples = zip(args, first.params, second.params, strict=False)
    if first.fit > second.fit and any(_rules_out(types, *triple) for triple in triples):
        return True
    return _is_as_specific(types, first, second, args) and not _is_as_specific(types, second, first, args)


def _rules_out(types: Types, arg: Value, sure: Value, doubtful: Value) -> bool:
    """Code that compiles is not ambiguous, so a doubtful parameter counts only if it may be more specific."""
    if type(arg) is not Instance or type(sure) is not Instance:
        return False
    # An unknown type that the argument has unseen lies above the one that it is seen to have.
    is_above = sure.cls.name == names.OPAQUE and types.subtype(arg, doubtful) is not Fit.YES
    return is_above or types.subtype(doubtful, sure) <= Fit.UNLIKELY


def _is_as_specific(types: Types, first: _Candidate, second: _Candidate, args: Sequence[Value]) -> bool:
    for position, (mine, theirs) in enumerate(zip(first.params, second.params, strict=False)):
        fit = types.subtype(mine, theirs)
        if fit is Fit.YES:
            continue
        arg = args[position] if position < len(args) else None
        if type(arg) is Signature and _suits_better(types, arg, mine, theirs):
            continue
        # Nothing is more specific than the argument's own type.
        if type(arg) is not Instance or not fit or types.subtype(mine, arg) is not Fit.YES:
            return False
    return True


def _suits_better(types: Types, arg: Signature, first: Value, second: Value) -> bool:
    """Between functional interfaces, the result that is most like the lambda's decides."""
    mine, theirs = (signatures.functional(types.evaluator, each) for each in (first, second))
    if mine is None or theirs is None or primitive(mine.returns) == "void":
        return False
    if not isinstance(arg.returns, (Instance, Var)):
        return False
    if primitive(theirs.returns) == "void":
        return True
    if bool(primitive(mine.returns)) != bool(primitive(theirs.returns)):
        return bool(primitive(mine.returns)) == bool(primitive(arg.returns))
    return types.subtype(mine.returns, theirs.returns) is Fit.YES
