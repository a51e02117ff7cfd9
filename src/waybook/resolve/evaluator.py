"""Expressions to values, lazily: the hub that the resolver's parts call back into.

    def load() -> Cart: ...
    load().total()

The second line is two steps: `Call(Name("load"))`, and `Call(Member(Slot(0), "total"))`. `scopes` finds the
name, which gives a `Function`. `calls` applies it, and its declared type gives `Instance(Cart)`, kept in slot
0. `members` then asks `classes` which of `Cart` and its bases has `total`. Nothing else is evaluated.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from waybook.resolve import facts
from waybook.resolve.calls import Calls, Choice, Outcome
from waybook.resolve.classes import Classes
from waybook.resolve.definitions import Definitions
from waybook.resolve.dispatch import Dispatch
from waybook.resolve.extension import Extension
from waybook.resolve.facts import Expr, Flag, Kind, Member, Name, Passing, Slot
from waybook.resolve.members import Members, Seen
from waybook.resolve.overloads import Arguments, Overloads
from waybook.resolve.program import Program
from waybook.resolve.scopes import Scopes, Symbols
from waybook.resolve.symbols import (
    CALLABLES,
    CLASSES,
    FUNCTION,
    MODULES,
    OBJECT,
    TYPE_ALIAS,
    TYPE_PARAM,
    VARIABLE,
    FileRules,
    Symbol,
)
from waybook.resolve.values import (
    NULL,
    SELF,
    Atom,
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
    external,
    from_external,
    instance_of,
    is_external,
    options,
    qualified_as,
    store,
    substitute,
    union,
    weaken,
)

Operator = Callable[["Evaluator", facts.Op, Symbol], Value]


class Strategies(NamedTuple):
    scopes: type[Scopes]
    classes: type[Classes]
    members: type[Members]
    overloads: type[Overloads]
    dispatch: type[Dispatch]


class Evaluator:
    """It evaluates one language. `by_language` has those of the program's others."""

    def __init__(
        self,
        program: Program,
        rules: FileRules,
        strategies: Strategies,
        operators: Mapping[str, Operator],
        by_language: Mapping[FileRules, Evaluator],
    ) -> None:
        self.program = program
        self.memo = program.memo
        self.rules = rules
        self.by_language = by_language
        self._operators = operators
        self.scopes = strategies.scopes(self)
        self.classes = strategies.classes(self)
        self.members = strategies.members(self)
        self.overloads = strategies.overloads(self)
        self.dispatch = strategies.dispatch(self)
        self.calls = Calls(self)
        self.definitions = Definitions(self)
        self.extensions: list[Extension] = []
        self.watched: frozenset[str] = frozenset()
        self.watches_entities = False
        self.typed: dict[str, Extension] = {}  # by the qualified names of the calls whose results they know
        self.known_names: frozenset[str] = frozenset()  # all the qualified names that extensions have
        self.deciders: dict[str, Extension] = {}  # by the names of their operators
        self.steps: Sequence[facts.Step] = ()  # of the file being linked
        self.spans: Sequence[facts.Span] = ()  # of its definitions
        self.calls_named: dict[str, list[int]] = {}  # the indexes of its calls, by the last name called
        self.building: list[int] = []  # and of those that build an object of the repository
        self.slots: list[Value] = []  # the values of those steps so far
        self._plain_builtins: dict[facts.Builtin, Instance] = {}
        self._forms: dict[type, Callable[[Any, Symbol], Value]] = {
            type(None): lambda expr, scope: None,
            facts.Name: self.name,
            facts.Member: self.member,
            facts.Slot: lambda expr, scope: self.slots[expr.index],
            facts.Call: lambda expr, scope: self.call(expr, scope, Outcome())[1],
            facts.Typed: self._typed,
            facts.Builtin: self._builtin,
            facts.This: lambda expr, scope: self.receiver(scope),
            facts.Super: self._super,
            facts.Param: self.parameter,
            facts.Import: self._import,
            facts.Either: lambda expr, scope: union(self._each(expr.options, scope)),
            facts.Func: self._func,
            facts.Record: lambda expr, scope: Shape(expr.names, self._each(expr.values, scope)),
            facts.Expected: self._expected,
            facts.Op: self._op,
            facts.Literal: self._constant,
            facts.Joined: self._constant,
            facts.Listed: self._constant,
        }

    def extend(self, extensions: list[Extension]) -> None:
        self.extensions = extensions
        for extension in extensions:
            self._operators = {**self._operators, **extension.operators()}
            self.deciders |= dict.fromkeys(extension.operators(), extension)
        self.watched = frozenset().union(*[extension.watched for extension in extensions])
        self.watches_entities = any(extension.watches_entities for extension in extensions)
        self.typed = {name: extension for extension in extensions for name in extension.typed}
        self.known_names = self.watched.union(self.typed, *[extension.named for extension in extensions])

    def evaluate(self, expr: Expr | None, scope: Symbol) -> Value:
        return self._forms[type(expr)](expr, scope)

    def _constant(self, expr: facts.Literal | facts.Joined | facts.Listed, scope: Symbol) -> Value:
        return self._forms[type(expr.type)](expr.type, scope)

    def _each(self, exprs: tuple[Expr | None, ...], scope: Symbol) -> tuple[Value, ...]:
        values = []
        for expr in exprs:
            values.append(
                self.slots[expr.index] if type(expr) is Slot else self._forms[type(expr)](expr, scope)
            )
        return tuple(values)

    def name(self, expr: Name, scope: Symbol, types: bool = False, seen: Seen = None) -> Value:
        symbols, cls = self.scopes.lookup(expr.name, scope, types)
        if not symbols:
            is_known = types or expr.name in self.rules.library.builtins
            return external(self.rules.naming.undeclared(expr.name)) if is_known else None
        if cls is not None and symbols[0].kind is not TYPE_PARAM:
            is_own = self.classes.enclosing(scope)[0] is cls
            receiver = self.receiver(scope) if is_own else self.classes.generic_instance(cls)
            if symbols[0].kind in (FUNCTION, VARIABLE) or symbols[0].parent is not cls:
                return self.members.written(receiver, expr.name, scope, types, seen)
        if symbols[0].kind is FUNCTION and self.members.has_getters:
            return self.members.got(self.value_of(symbols, seen), expr.name, scope, seen)
        return self.value_of(symbols, seen)

    def member(self, expr: Member, scope: Symbol, types: bool = False, seen: Seen = None) -> Value:
        base = self.named(expr.base, scope, types=True) if types else self.evaluate(expr.base, scope)
        return self.members.written(base, expr.name, scope, types, seen)

    def named(self, expr: Expr | None, scope: Symbol, types: bool = False, seen: Seen = None) -> Value:
        """As `evaluate`, and adds to `seen` the symbols that a name or a member turns out to be."""
        if type(expr) is Name:
            return self.name(expr, scope, types, seen)
        if type(expr) is Member:
            return self.member(expr, scope, types, seen)
        return self.evaluate(expr, scope)

    def value_of(self, symbols: Symbols, seen: Seen = None) -> Value:
        """The value of a name that means these symbols."""
        if len(symbols) > 1:
            functions = tuple(symbol for symbol in symbols if symbol.kind in CALLABLES)
            symbols = functions or self._principal(symbols)
        if seen is not None:
            seen += symbols
        if symbols[0].kind in CALLABLES:
            return Function(symbols)
        if len(symbols) == 1:
            return self._value(symbols[0])
        value = union([self._value(symbol) for symbol in symbols])
        return store(value) if symbols[0].kind is Kind.VARIABLE else value

    def _value(self, symbol: Symbol) -> Value:
        kind = symbol.kind
        if kind in MODULES:
            return Module(symbol)
        if kind is OBJECT:
            return (self.declared_value(symbol) if symbol.definition.type else None) or Instance(symbol)
        if kind in CLASSES:
            return ClassOf(Instance(symbol))
        value = self.declared_value(symbol)
        return ClassOf(value) if kind is TYPE_ALIAS or kind is TYPE_PARAM else value

    def declared_value(self, symbol: Symbol) -> Value:
        """A variable's value, a function's result, or a value of an aliased type."""
        return self.memo.get(self._declared_value, symbol)

    def _declared_value(self, symbol: Symbol) -> Value:
        definition = symbol.definition
        if symbol.kind is Kind.TYPE_PARAM:
            scope = symbol.parent or symbol
            scope = self.scopes.header(scope) if scope.kind in CLASSES else scope
            return Var(symbol, self.evaluate(definition.type, scope))
        if definition.type is not None:
            return self.evaluate(definition.type, symbol)
        value = self.evaluate(definition.value, symbol)
        return value if symbol.kind is Kind.ALIAS or type(value) is ClassOf else weaken(value)

    def parameter_types(self, function: Symbol) -> tuple[Value, ...]:
        return self.memo.get(self._parameter_types, function) or ()

    def _parameter_types(self, function: Symbol) -> tuple[Value, ...]:
        """An unannotated parameter is a type variable, so that what a call passes can come back out."""
        types: list[Value] = []
        for param in function.definition.params:
            if param.type is not None or param.passing in (Passing.REST, Passing.KEYWORD_REST):
                types.append(self.evaluate(param.type, function))
            else:
                hint = self._inherited_type(function, param.name) or self._given_type(function, param)
                types.append(Var((function, param.name), None if hint is NULL else weaken(hint)))
        return tuple(types)

    def _given_type(self, function: Symbol, param: facts.Parameter) -> Value:
        """What a framework passes to it, or else its default."""
        for extension in self.extensions:
            if (value := extension.parameter_type(function, param)) is not None:
                return value
        return self.evaluate(param.default, function)

    def _inherited_type(self, method: Symbol, name: str) -> Value:
        """The type that an overridden method declares for its parameter of that name."""
        cls = self.scopes.owner(method) if method.is_member and not method.flags & Flag.CONSTRUCTOR else None
        for holder, symbols in self.classes.holders(cls, method.name)[1:] if cls else ():
            for param in symbols[0].definition.params:
                if param.name == name and param.type is not None:
                    return substitute(self.evaluate(param.type, symbols[0]), self.classes.bindings(holder))
        return None

    def parameter(self, expr: facts.Param, start: Symbol) -> Value:
        scope: Symbol | None = start
        while scope is not None:
            for position, param in enumerate(scope.definition.params):
                if param.name == expr.name:
                    types = self.parameter_types(scope)
                    return types[position] if position < len(types) else None
            scope = scope.parent
        return None

    def receiver(self, scope: Symbol) -> Value:
        return self.memo.get(self._receiver, scope.like)

    def _receiver(self, scope: Symbol) -> Value:
        cls, flags = self.classes.enclosing(scope)
        if cls is None:
            return None
        if cls.kind not in CLASSES and (flags & Flag.CLASS_BOUND or cls.kind is not Kind.FUNCTION):
            return self.value_of((cls,))
        receiver = Var(SELF, self.classes.generic_instance(cls), const=bool(flags & Flag.CONST))
        on_class = flags & Flag.CLASS_BOUND and cls.kind is not Kind.OBJECT
        return ClassOf(receiver, open=True) if on_class else receiver

    def _super(self, expr: facts.Super, scope: Symbol) -> Value:
        cls = self.classes.enclosing(scope)[0]
        after = instance_of(self.evaluate(expr.after, scope))
        return (
            SuperOf(cls, self.receiver(scope), after.cls if type(after) is Instance else cls) if cls else None
        )

    def _func(self, expr: facts.Func, scope: Symbol) -> Value:
        symbol = scope.unit.symbols[expr.definition] if expr.definition else None
        if symbol is not None:
            self.memo.note(symbol.name)
        returns, receiver = self._each((expr.returns, expr.receiver), scope)
        return Signature(self._each(expr.params, scope), returns, receiver, symbol)

    def _import(self, expr: facts.Import, scope: Symbol) -> Value:
        module = self.scopes.module(expr.spec, scope.unit)
        return Module(module) if module else external(self.rules.naming.imported(expr.spec))

    def prelude_class(self, name: str, scope: Symbol) -> Symbol:
        return self.program.preludes[self.rules].root.members[name][0]

    def _builtin(self, expr: facts.Builtin, scope: Symbol) -> Value:
        if not expr.args and (known := self._plain_builtins.get(expr)) is not None:
            return known
        cls = self.program.preludes[self.rules].root.members[expr.name][0]
        args = self._each(expr.args, scope) if expr.args else ()
        value = Instance(cls, args, expr.pointer, expr.const, False, expr.dimensions, expr.nullable)
        return value if args else self._plain_builtins.setdefault(expr, value)

    def _typed(self, expr: facts.Typed, scope: Symbol) -> Value:
        seen: list[Symbol] = []
        value = instance_of(self.named(expr.target, scope, True, seen if expr.args else None))
        if type(value) is Atom and is_external(value):
            value = self.classes.external_type(value, facts.last_name(expr.target))
        if expr.args:
            value = self._with_arguments(value, seen, self._each(expr.args, scope), scope)
        return qualified_as(value, expr)

    def _with_arguments(
        self, value: Value, seen: list[Symbol], args: tuple[Value, ...], scope: Symbol
    ) -> Value:
        if seen and seen[0].kind is Kind.TYPE_ALIAS and (params := self.classes.type_params(seen[0])):
            return substitute(value, {p.key: a for p, a in zip(params, args, strict=False) if type(p) is Var})
        if type(value) is Instance:
            return self.classes.specialise(replace(value, args=args))
        if type(value) is Atom and is_external(value) and self.rules.library.unknown_generic:
            generic = self.prelude_class(self.rules.library.unknown_generic, scope)
            return Instance(generic, args, outside=value.name)
        if type(value) is Union:
            return union([self._with_arguments(option, [], args, scope) for option in value.options])
        return value

    def call(self, expr: facts.Call, scope: Symbol, outcome: Outcome) -> tuple[Value, Value]:
        """The callee and the result."""
        callee, args = self.overloads.callee(expr, self.arguments(expr, scope), scope)
        callee = self._callee(callee, expr, args, scope)
        result = self.calls.apply(callee, args, scope, outcome)
        if args.getter is not None:
            outcome.choices.append(Choice(args.getter, args.getter.symbols, Arguments()))
        if self.typed and (name := self.external_callee(callee)) in self.typed:
            result = self.typed[name].result(name, expr, scope) or from_external(f"{name}()")
        elif type(result) is Atom:
            for option in options(callee):
                if type(option) is Atom and option.origin is result.origin and option is not NULL:
                    return callee, self.members.external_result(expr, option)
        return callee, result

    def external_callee(self, callee: Value) -> str:
        """Its qualified name, if it is an external function."""
        if type(callee) is Function and callee.symbols[0].unit.external:
            return self.members.prelude_name(callee) or self.rules.naming.external(callee.symbols[0])
        return callee.name if type(callee) is Atom else ""

    def arguments(self, expr: facts.Call, scope: Symbol) -> Arguments:
        values, type_args = (
            self._each(expr.args, scope),
            self._each(expr.type_args, scope) if expr.type_args else (),
        )
        return Arguments(values, expr.keywords, type_args, expr.spread, expr.temporaries, scope)

    def _callee(self, callee: Value, expr: facts.Call, args: Arguments, scope: Symbol) -> Value:
        if expr.new:
            if type(expr.callee) in (facts.Typed, facts.Builtin):
                return ClassOf(callee)
            return (
                ClassOf(instance_of(callee) or Instance(callee.symbols[0]))
                if type(callee) is Function
                else callee
            )
        if type(expr.callee) is Name and self.overloads.by_signature:
            found = callee.symbols if type(callee) is Function and callee.holder is None else ()
            if found or callee is None:
                more = self.overloads.more(expr.callee.name, args.values, scope)
                if more:
                    return Function(tuple(dict.fromkeys([*found, *more])))
        return callee

    def _expected(self, expr: facts.Expected, scope: Symbol) -> Value:
        callee, args = self.overloads.callee(expr.call, self.arguments(expr.call, scope), scope)
        position = expr.position + len(args.values) - len(expr.call.args)
        return self.calls.expected(self._callee(callee, expr.call, args, scope), args, position, scope)

    def _op(self, expr: facts.Op, scope: Symbol) -> Value:
        return self._operators[expr.name](self, expr, scope)

    def _principal(self, symbols: Symbols) -> Symbols:
        """Of several things with one name, those that say most about it."""
        symbols = tuple(s for s in symbols if not s.flags & Flag.OTHER_BUILD) or symbols
        classes = [s for s in symbols if s.kind in CLASSES]
        if classes:
            general = [s for s in classes if not s.flags & Flag.SPECIALISED] or classes[:1]
            if self.classes.merges_declarations:
                return (next((s for s in general if s.kind is not Kind.INTERFACE), general[0]),)
            return tuple(general)
        declared = tuple(s for s in symbols if s.definition.type is not None)
        return declared[:1] or symbols
