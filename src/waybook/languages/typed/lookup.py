"""What a name or a call means, where it may be a member of several things around it.

    class Till(val log: Log) {
        fun close(cart: Cart) = cart.apply { add(1) }
    }

`add` is looked for in the lambda's receiver `cart`, among the extensions of its type, in `Till`, and in the
file. Each gives a `Candidate`, and the first that takes the arguments is the one.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, Final, NamedTuple

from msgspec.structs import replace

from waybook.languages.typed import names
from waybook.languages.typed.fitting import Fit, Fitting
from waybook.resolve.calls import Outcome
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import CONSTRUCTOR, Call, Flag, Kind, Member, Name, Op, Visibility, as_written
from waybook.resolve.members import Members, Seen
from waybook.resolve.overloads import Arguments
from waybook.resolve.scopes import NOTHING, Found
from waybook.resolve.symbols import CLASSES, FUNCTION, VARIABLE, Symbol, Unit
from waybook.resolve.values import (
    EXTERNAL,
    FROM_EXTERNAL,
    NULL,
    Atom,
    Bindings,
    ClassOf,
    Function,
    Instance,
    Module,
    Shape,
    Signature,
    SuperOf,
    Union,
    Value,
    Var,
    concrete,
    options,
)

_RECEIVERS: Final = ("<receivers>",)  # the names of a `Shape` that holds them, when none has a name
_NO_TYPES: Final = (FUNCTION, VARIABLE)


class Candidate(NamedTuple):
    """One that `is_last_resort` counts even if it does not fit, since nothing else can be meant."""

    callee: Value
    args: Arguments
    fit: Fit
    is_last_resort: bool = False


class TypedMembers(Members):
    has_getters = True

    def lookup_in(self, scope: Symbol) -> Lookup | None:
        """None where the language has rules of its own, as Java has."""
        raise NotImplementedError

    def declared(self, base: Value, name: str, scope: Symbol, types: bool, seen: Seen) -> Value:
        """`base.name`, with nothing that is added from outside."""
        return self.of(base, name, scope, types, seen)

    def written(self, base: Value, name: str, scope: Symbol, types: bool, seen: Seen) -> Value:
        if lookup := self.lookup_in(scope):
            return lookup.written(base, name, scope, types, seen)
        return self.declared(base, name, scope, types, seen)

    def got(self, value: Value, name: str, scope: Symbol, seen: Seen) -> Value:
        lookup = None if names.is_method(name) else self.lookup_in(scope)
        return lookup.got(value, scope, seen) if lookup else value

    def external_name(self, call: Call, callee: Value, scope: Symbol) -> str | None:
        return "" if type(call.callee) is Op and call.callee.name == names.OPERATOR else None


def class_of(value: Value) -> Symbol | None:
    known = concrete(value.instance if type(value) is ClassOf else value)
    return known.cls if type(known) is Instance or type(known) is SuperOf else None


def is_unknown(value: Value) -> bool:
    return value is None or (type(value) is Atom and value is not NULL)


def giving(result: Value) -> Signature:
    """A callee that runs nothing, such as `+` on numbers."""
    return Signature((), result, NULL)


class Lookup:
    call_method: ClassVar[str] = ""  # what calling an object runs
    takes_first_level: ClassVar[bool] = False  # a name hides those further out, whatever the arguments

    def __init__(self, evaluator: Evaluator, members: TypedMembers, fitting: Fitting) -> None:
        self.evaluator = evaluator
        self.members = members
        self.fitting = fitting
        self.program = evaluator.program
        self.memo = evaluator.memo

    # What a language may change.

    def in_file(self, key: str, unit: Unit, types: bool) -> Iterable[Found]:
        """What the file, its imports and the prelude have, nearest first."""
        raise NotImplementedError

    def in_scope(self, key: str, scope: Symbol, types: bool) -> Iterable[Found]:
        """What a class or a function has."""
        if scope.kind not in CLASSES:
            return [(tuple(scope.members[key]), None)] if key in scope.members else ()
        found = self.evaluator.classes.inherited(scope, key, types)
        return [(found, scope)] if found else ()

    def undeclared(self, key: str, unit: Unit) -> Found:
        return NOTHING

    def in_module(self, module: Symbol, name: str, scope: Symbol, types: bool, seen: Seen) -> Value:
        return self.members.of(Module(module), name, scope, types, seen)

    def standard_class(self, name: str) -> Symbol:
        return self.program.preludes[self.evaluator.rules].root.members[name][0]

    def imported_by(self, opening: Symbol) -> Sequence[Symbol]:
        return ()

    def stand_ins(self, base: Value) -> Sequence[Value]:
        """The values whose members `base.name` may mean, such as a class's companion."""
        return (base,)

    def is_getter(self, symbol: Symbol) -> bool:
        return bool(symbol.flags & Flag.PROPERTY)

    def added_to(self, base: Value, key: str, args: Arguments, scope: Symbol) -> Iterator[Candidate]:
        """What is declared outside the class of `base`, and called like its members."""
        return iter(())

    def built_in(self, base: Value, name: str, args: Arguments) -> Value:
        """The result of an operator that is no method, as on numbers and arrays."""
        return None

    def external_callee(self, callee: Value, args: Arguments) -> tuple[Value, Arguments]:
        return callee, args

    def field(self, base: Value, name: str) -> str:
        """The key that the class of `base` has it under; empty if it has none."""
        return name if self.declares(base, name) else ""

    # Names.

    def levels(self, key: str, start: Symbol, types: bool = False) -> Iterator[Found]:
        """All that a bare name may mean, nearest first."""
        self.memo.note(key)
        for scope in self.evaluator.scopes.enclosing(start):
            if scope.parent is None:
                yield from self.memo.get(self._in_file, key, scope.unit, types) or ()
            elif scope.members or scope.kind in CLASSES:
                yield from self.in_scope(key, scope, types)

    def _in_file(self, key: str, unit: Unit, types: bool) -> tuple[Found, ...]:
        self.memo.note(key)
        return tuple([found for found in self.in_file(key, unit, types) if found[0]])

    def search(self, key: str, start: Symbol, types: bool) -> Found:
        """A method can be named as a value, and a field can be called."""
        for each in (key,) if types else (key, names.other_key(key)):
            for found in self.levels(each, start, types):
                if not (types and found[0][0].kind in _NO_TYPES):
                    return found
        return self.undeclared(key, start.unit)

    def declares(self, base: Value, key: str) -> bool:
        known = concrete(base)
        if type(known) is Union:
            return any(self.declares(each, key) for each in known.options)
        if type(known) is Shape:
            return key in known.names
        cls = class_of(known)
        return cls is not None and bool(self.evaluator.classes.holders(cls, key))

    def written(self, base: Value, name: str, scope: Symbol, types: bool, seen: Seen) -> Value:
        if type(base) is Shape and base.names is _RECEIVERS:
            return self._unqualified(base.values, name, scope, seen)
        if not (types or name == CONSTRUCTOR or type(base) is Module):
            found: list[Symbol] = []
            value = self._read(base, name, scope, found)
            if found or value is not None:
                if seen is not None:
                    seen += found
                return value
        return self.members.got(self.members.declared(base, name, scope, types, seen), name, scope, seen)

    def _read(self, base: Value, name: str, scope: Symbol, seen: list[Symbol], loosely: bool = True) -> Value:
        """If not `loosely`, a field's name never means a method."""
        members, other = self.members, names.other_key(name)
        for key in (name, other) if loosely else (name,):
            for each in self.stand_ins(base):
                if own := self.field(each, key):
                    value = members.declared(each, own, scope, False, seen)
                    return value if names.is_method(name) else self.got(value, scope, seen, own != key)
            if names.is_method(key) and not (key is other and self.takes_first_level):
                continue
            if added := self._best(self.added_to(base, key, Arguments(scope=scope), scope)):
                if type(added.callee) is Function:
                    seen += added.callee.symbols[:1]
                    added = added._replace(callee=replace(added.callee, symbols=added.callee.symbols[:1]))
                return self.evaluator.calls.apply(added.callee, added.args, scope, Outcome())
        return None

    def got(self, value: Value, scope: Symbol, seen: Seen, is_getter: bool = False) -> Value:
        """What a getter returns; any other value as it is."""
        if type(value) is not Function or value.stored:
            return value
        for symbol in value.symbols:
            if self.is_getter(symbol) or (is_getter and not symbol.definition.params):
                if seen is not None:
                    seen[:] = (symbol,)
                getter, args = replace(value, symbols=(symbol,)), Arguments(spread=True, scope=scope)
                return self.evaluator.calls.apply(getter, args, scope, Outcome())
        return value

    def holder_of(self, op: Op, scope: Symbol) -> Value:
        """What an `AROUND` evaluates to: the object that has the name, or else all the receivers."""
        name, *given = op.operands
        if type(name) is not Name:  # cut off, where it was nested too deep to be inlined
            return None
        receivers = tuple([self.evaluator.evaluate(each, scope) for each in given])
        for receiver in receivers:
            if not (receiver is NULL or is_unknown(receiver)):
                self._read(receiver, name.name, scope, found := list[Symbol](), self.takes_first_level)
                if found:
                    return receiver
        symbols, cls = self.evaluator.scopes.lookup(name.name, scope, False)
        if cls is not None and symbols[0].kind in _NO_TYPES and not symbols[0].flags & names.EXTENSION:
            return self.evaluator.classes.generic_instance(cls)
        return Shape(_RECEIVERS, receivers)

    def _unqualified(self, receivers: Sequence[Value], name: str, scope: Symbol, seen: Seen) -> Value:
        found: list[Symbol] = []
        value = self.evaluator.name(Name(name), scope, False, found)
        if type(value) is Atom or not found:
            for receiver in receivers:
                if self.declares(receiver, names.method(as_written(name))):
                    return self.written(receiver, name, scope, False, seen)
        if seen is not None:
            seen += found
        return value

    # Calls.

    def callee(self, call: Call, args: Arguments, scope: Symbol) -> tuple[Value, Arguments]:
        evaluator, expr = self.evaluator, call.callee
        is_operator = type(expr) is Op and expr.name == names.OPERATOR
        expr = expr.operands[0] if is_operator and type(expr) is Op else expr
        if type(expr) is Op and expr.name == names.LOCAL:
            local = evaluator.evaluate(expr.operands[0], scope)
            named, given = self.callee(replace(call, callee=expr.operands[1]), args, scope)
            is_plain = type(concrete(local)) is Instance and not self._best(
                self.on(local, self.call_method, args, scope)
            )
            if is_plain or (is_unknown(concrete(local)) and type(named) is Function):
                return named, given
        if call.new or not (type(expr) is Name or type(expr) is Member) or expr.name == CONSTRUCTOR:
            value = evaluator.evaluate(expr, scope)
            if call.new or type(expr) is Member:
                return value, args
            return (self._best(self.calling(value, args, scope)) or (value, args))[:2]
        name, base = as_written(expr.name), None
        receivers: Sequence[Value] = ()
        if type(expr) is Member and not (type(expr.base) is Op and expr.base.name == names.AROUND):
            base = evaluator.evaluate(expr.base, scope)
            if is_operator and (result := self.built_in(base, name, args)) is not None:
                return giving(result), args
            found = None if is_operator and is_unknown(base) else self._best(self.on(base, name, args, scope))
        else:
            around = expr.base.operands[1:] if type(expr) is Member and type(expr.base) is Op else ()
            receivers = [each for each in (evaluator.evaluate(e, scope) for e in around) if each is not NULL]
            found = self._best(self._bare(name, receivers, args, scope))
            expr = Name(expr.name)
        if found is not None:
            return self.external_callee(found.callee, found.args)
        if is_operator:
            return giving(None), args
        if type(expr) is Member:
            value = self.members.declared(base, expr.name, scope, False, None)
        elif None in receivers and self.program.functions(evaluator.rules, expr.name):
            return None, args  # it may be a member of the receiver that is not known
        else:
            value = self._from_outside(expr.name, receivers, scope)
        return self.external_callee(FROM_EXTERNAL if type(value) is Function else value, args)

    def _from_outside(self, key: str, receivers: Sequence[Value], scope: Symbol) -> Value:
        """A bare call that nothing declares goes by the nearest receiver that may have any member."""
        symbols = self.undeclared(as_written(key), scope.unit)[0]
        undeclared = self.evaluator.value_of(symbols) if symbols else EXTERNAL
        for each in () if key[:1].isupper() else (*receivers, *self._classes(scope)):
            if type(each) is Instance and self.fitting.may_have_any_member(each):
                member = self.members.declared(each, key, scope, False, None)
                if type(member) is Atom and member.name:
                    return member
        return EXTERNAL if type(undeclared) is Module else undeclared

    @staticmethod
    def _best(candidates: Iterable[Candidate]) -> Candidate | None:
        best = None
        for each in candidates:
            if each.fit >= Fit.MAYBE:
                return each
            if (each.fit or each.is_last_resort) and (best is None or each.fit > best.fit):
                best = each
        return best

    def _classes(self, start: Symbol) -> list[Value]:
        scopes, classes = self.evaluator.scopes, self.evaluator.classes
        return [classes.generic_instance(each) for each in scopes.enclosing(start) if each.kind in CLASSES]

    def _bare(
        self, name: str, receivers: Sequence[Value], args: Arguments, scope: Symbol
    ) -> Iterator[Candidate]:
        key = names.method(name)
        levels = list(self.levels(key, scope))
        for symbols, cls in levels:
            if cls is None and symbols[0].parent is not None and symbols[0].parent.kind is FUNCTION:
                yield self._plain(Function(symbols), args)
        for receiver in receivers:
            if not is_unknown(receiver):
                yield from self.own(receiver, name, args, scope)
            for other in (each for each in receivers if self.declares(each, key)):
                found = self.members.declared(other, key, scope, False, None)
                yield from self.extending(receiver, found, args) if type(found) is Function else ()
            yield from self.added_to(receiver, key, args, scope)
        yield from self.in_levels(name, levels, args, scope)

    def in_levels(
        self, name: str, levels: list[Found], args: Arguments, scope: Symbol
    ) -> Iterator[Candidate]:
        """What the classes and the file around have."""
        evaluator = self.evaluator
        values, holder = next(self.levels(name, scope), NOTHING)
        for cls in dict.fromkeys([*(cls for _, cls in levels), holder]):
            if cls is not None:
                yield from self.own(evaluator.classes.generic_instance(cls), name, args, scope, is_bare=True)
        for each in self._classes(scope):
            yield from self.added_to(each, names.method(name), args, scope)
        is_value = bool(values) and holder is None
        if is_value and values[0].kind is not Kind.ALIAS:
            yield from self.calling_named(Name(name), args, scope)
        for symbols, cls in levels:
            if symbols[0].kind is Kind.ALIAS:  # an external one, whose parameters are not known
                yield Candidate(evaluator.value_of(symbols[:1]), args, Fit.UNLIKELY)
            elif symbols[0].kind is VARIABLE and symbols[0].unit.external:  # one that a framework knows
                yield Candidate(evaluator.value_of(symbols), args, Fit.MAYBE)
            elif cls is None:
                yield self._plain(Function(symbols), args)

    def _plain(self, function: Function, args: Arguments, is_last_resort: bool = False) -> Candidate:
        symbols = tuple([s for s in function.symbols if s.kind is FUNCTION and not s.flags & names.EXTENSION])
        if type(function.receiver) is ClassOf:
            symbols = tuple([s for s in symbols if s.flags & Flag.STATIC]) or symbols
        return self.trying(replace(function, symbols=symbols), args, is_last_resort)

    def trying(self, function: Function, args: Arguments, is_last_resort: bool = False) -> Candidate:
        viewer = args.scope.unit if args.scope else None
        symbols = [
            each
            for each in function.symbols
            if each.definition.visibility is not Visibility.PRIVATE or self.sees_private(viewer, each)
        ]
        if not symbols:
            return Candidate(None, args, Fit.NO)
        fit, chosen = self.fitting.choose(symbols, args, self.evaluator.calls.holder_bindings(function))
        if not chosen and len(symbols) > 1:
            return Candidate(None, args, Fit.NO)
        chosen = self.among_equals(function, chosen) if len(chosen) > 1 else chosen or (symbols[0],)
        if fit <= Fit.UNLIKELY:
            function = replace(function, inferred=True)
        return Candidate(replace(function, symbols=chosen), args, fit, is_last_resort)

    def choose(self, function: Function, args: Arguments, bindings: Bindings) -> Sequence[Symbol]:
        """`callee` has chosen already, but for constructors and for calls from other languages."""
        if len(function.symbols) == 1:
            return function.symbols
        chosen = self.fitting.choose(function.symbols, args, bindings).symbols
        return self.among_equals(function, chosen) if len(chosen) > 1 else chosen

    def sees_private(self, viewer: Unit | None, symbol: Symbol) -> bool:
        return symbol.unit is viewer

    def among_equals(self, function: Function, symbols: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
        return symbols[:1] if symbols[0].unit.external else symbols

    def on(self, base: Value, name: str, args: Arguments, scope: Symbol) -> Iterator[Candidate]:
        """What `base.name(args)` may be."""
        if type(base) is Module:
            found = self.members.declared(base, names.method(name), scope, False, None)
            if type(found) is Function:
                yield self._plain(found, args, is_last_resort=True)
            if type(value := self.members.declared(base, name, scope, False, None)) is not Module:
                yield from self.calling(value, args, scope)
            return
        if type(concrete(base)) is Signature and name == self.call_method:
            yield Candidate(concrete(base), args, Fit.YES)
        yield from self.own(base, name, args, scope)
        yield from self.added_to(base, names.method(name), args, scope)

    def own(
        self, base: Value, name: str, args: Arguments, scope: Symbol, is_bare: bool = False
    ) -> Iterator[Candidate]:
        key = names.method(name)
        for each in self.stand_ins(base):
            if self.declares(each, key):
                cls = class_of(each)
                is_closed = cls is not None and not self.fitting.may_have_any_member(Instance(cls))
                is_last = self.takes_first_level or (is_closed and not is_bare)
                found = options(self.members.declared(each, key, scope, False, None))
                tried = [self._plain(one, args, is_last) for one in found if type(one) is Function]
                if len(tried) > 1 and all(one.fit for one in tried):  # it is of one of several classes
                    tried = [tried[0]._replace(callee=Union(tuple(one.callee for one in tried)))]
                yield from tried
                for one in found if self.takes_first_level else ():
                    yield from self.through_getter(one, args, scope)
            if self.declares(each, name):
                seen: list[Symbol] = []
                value = self.members.declared(each, name, scope, False, seen)
                if seen and seen[0].flags & Flag.PROPERTY and not seen[0].flags & names.EXTENSION:
                    getter = Function((seen[0],), each, virtual=class_of(each))
                    yield from self.calling(value, args._replace(getter=getter), scope, Fit.UNLIKELY)
                else:
                    yield from self.calling(value, args, scope, Fit.UNLIKELY)

    def through_getter(self, function: Value, args: Arguments, scope: Symbol) -> Iterator[Candidate]:
        seen: list[Symbol] = []
        value = self.got(function, scope, seen)
        if seen and type(function) is Function:
            getter = replace(function, symbols=(seen[0],))
            yield from self.calling(value, args._replace(getter=getter), scope, Fit.UNLIKELY)

    def calling_named(self, name: Name, args: Arguments, scope: Symbol) -> Iterator[Candidate]:
        seen: list[Symbol] = []
        value = self.evaluator.name(name, scope, False, seen)
        if seen and seen[0].kind is FUNCTION and type(value) is not Function:
            args = args._replace(getter=Function((seen[0],)))
        return self.calling(value, args, scope, Fit.UNLIKELY)

    def calling(
        self, value: Value, args: Arguments, scope: Symbol, if_unknown: Fit = Fit.MAYBE
    ) -> Iterator[Candidate]:
        """What `value(args)` may be."""
        known = concrete(value)
        if type(known) is ClassOf:
            yield Candidate(known, args, self._fit_to_construct(known, args, scope), is_last_resort=True)
            for each in self.stand_ins(known):
                yield from self.on(each, self.call_method, args, scope)
        elif type(known) is Instance:
            yield from self.on(value, self.call_method, args, scope)
            if self.fitting.may_have_any_member(known):
                yield Candidate(FROM_EXTERNAL, args, Fit.UNLIKELY)
            elif args.getter is not None:
                yield Candidate(None, args, Fit.NO, is_last_resort=True)
        elif type(known) is Function:
            yield self._plain(known, args, is_last_resort=True)
        else:
            yield Candidate(known, args, Fit.YES if type(known) is Signature else if_unknown)

    def _fit_to_construct(self, cls: ClassOf, args: Arguments, scope: Symbol) -> Fit:
        instance = concrete(cls.instance)
        if type(instance) is not Instance:
            return Fit.MAYBE
        if instance.cls.kind is Kind.INTERFACE:  # from a lambda
            is_lambda = len(args.values) == 1 and type(args.values[0]) in (Signature, Function)
            return Fit.MAYBE if is_lambda and self.fitting.signature(instance) else Fit.NO
        if instance.cls.unit.external:
            return Fit.MAYBE
        if instance.cls.flags & names.ABSTRACT:
            return Fit.NO
        found = self.members.of(instance, CONSTRUCTOR, scope)
        if type(found) is not Function:
            return Fit.UNLIKELY if args.values else Fit.YES
        return self.trying(found, args._replace(type_args=())).fit

    def extending(self, base: Value, function: Function, args: Arguments) -> Iterator[Candidate]:
        """Those of `function` that take `base` as their first parameter."""
        symbols = tuple([each for each in function.symbols if each.flags & names.EXTENSION])
        if symbols:
            known = concrete(base)
            is_sure = type(known) is not Instance or not known.inferred
            given = args._replace(values=(base, *args.values))
            found = self.trying(replace(function, symbols=symbols), given)
            if type(found.callee) is Function:
                is_sure = is_sure and not (found.callee.inferred or is_unknown(known))
                yield found._replace(callee=replace(found.callee, inferred=not is_sure))

    def is_only_an_extension(self, key: str) -> bool:
        """Whether a receiver that is not known cannot well have a member of that name itself."""
        named = self.program.functions(self.evaluator.rules, key)
        fields = self.program.fields(self.evaluator.rules, key)
        return not fields and not any(each.is_member and not self.is_added(each) for each in named)

    def is_added(self, member: Symbol) -> bool:
        return bool(
            member.flags & names.EXTENSION or (member.parent and member.parent.flags & names.EXTENSION)
        )

    def in_holders(
        self, base: Value, key: str, args: Arguments, holders: Iterable[tuple[Symbol, Value]]
    ) -> Iterator[Candidate]:
        """The members of classes that add to another type. Each comes with the type that it takes."""
        fitting, found = self.fitting, []
        if is_unknown(base) and not self.is_only_an_extension(key):
            return
        for holder, taken in holders:
            if (fit := fitting.fit(base, taken)) >= Fit.MAYBE:
                found.append((fit, holder, taken))
        best = max((fit for fit, _, _ in found), default=Fit.NO)
        found = [each for each in found if each[0] == best]
        for fit, holder, taken in found:
            is_wider = any(
                fitting.fit(other, taken) is Fit.YES and fitting.fit(taken, other) is not Fit.YES
                for _, _, other in found
            )
            if is_wider or (len(found) > 1 and fit is not Fit.YES and type(base) is not Instance):
                continue
            instance = fitting.holding(holder, taken, base)
            methods = self.evaluator.classes.inherited(holder, key, False)
            if methods and methods[0].kind is FUNCTION:
                is_sure = fit is Fit.YES and not (type(base) is Instance and base.inferred)
                owner = self.evaluator.scopes.owner(methods[0]) or holder
                view = self.evaluator.classes.view(instance, owner)
                tried = self.trying(Function(methods, instance, view, inferred=not is_sure), args)
                yield tried._replace(fit=min(fit, tried.fit))


def is_generic_receiver(evaluator: Evaluator, extension: Symbol) -> bool:
    """As that of `fun <T> T.let(...)`."""
    types = evaluator.parameter_types(extension)
    return bool(types) and type(types[0]) is Var and types[0].bound is None and not types[0].dimensions
