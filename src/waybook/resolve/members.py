"""`value.name`, for every kind of value."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from msgspec.structs import replace

from waybook.resolve.facts import MODULE_VALUE, Call, Flag, Kind
from waybook.resolve.scopes import Symbols
from waybook.resolve.symbols import FUNCTION, VARIABLE, Symbol
from waybook.resolve.values import (
    FROM_EXTERNAL,
    NULL,
    SELF,
    Atom,
    ClassOf,
    Function,
    Instance,
    Module,
    Shape,
    SuperOf,
    Union,
    Value,
    Var,
    called,
    concrete,
    external,
    from_external,
    is_external,
    options,
    qualify,
    store,
    substitute,
    union,
    weaken,
)

if TYPE_CHECKING:
    from waybook.resolve.evaluator import Evaluator

Seen = list[Symbol] | None  # collects the symbols that a name turned out to mean
_ON_CLASS = Flag.STATIC | Flag.CLASS_BOUND


class Members:
    explicit_receiver: ClassVar[bool] = False  # a method taken from its class wants the receiver first
    has_getters: ClassVar[bool] = False  # a function may run where its name is only read; see `got`

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.rules = evaluator.rules

    def written(self, base: Value, name: str, scope: Symbol, types: bool, seen: Seen) -> Value:
        """`base.name`, as the source writes it in `scope`: the place for unwrapping and for fallbacks."""
        return self.of(base, name, scope, types, seen)

    def got(self, value: Value, name: str, scope: Symbol, seen: Seen) -> Value:
        """What reading `name` gives, where that means the functions in `value`."""
        return value

    def of_function(self, function: Function, name: str) -> Value:
        """`function.name`, where the source does not give the function that member."""
        return FROM_EXTERNAL

    def external_result(self, call: Call, callee: Atom) -> Value:
        """What calling external code gives, or something that came out of it."""
        return callee if call.new and is_external(callee) else from_external(called(callee))

    def external_name(self, call: Call, callee: Value, scope: Symbol) -> str | None:
        """The qualified name of an external call, where the usual rules would not find it. Empty for none."""
        return None

    def runs_setter(self, member: Symbol) -> bool:
        """Whether assigning the member calls it, beside writing it."""
        return False

    def prelude_name(self, value: Instance | Function) -> str:
        """The qualified name of a prelude's object or function, where its symbol alone does not tell."""
        return ""

    # The same in every language.

    def of(self, base: Value, name: str, scope: Symbol, types: bool = False, seen: Seen = None) -> Value:
        if base is None or base is NULL:
            return None
        if type(base) is Instance or type(base) is Var:
            known = concrete(base)
            if type(known) is Instance:
                return self._of_object(known, base, name, types, seen, virtual=True)
            return self.of(known, name, scope, types, seen)
        if type(base) is Atom:
            return self._of_described(base, name, scope, types, seen) or self.of_external(base, name)
        if type(base) is Module:
            return self._of_module(base.symbol, name, scope, types, seen)
        if type(base) is ClassOf:
            known = concrete(base.instance)
            if type(known) is Instance:
                return self._of_object(known, base, name, types, seen, virtual=base.open)
            return union(self._of_other_class(option, name, scope, types, seen) for option in options(known))
        if type(base) is SuperOf:
            instance = self.evaluator.classes.generic_instance(base.cls)
            return self._of_object(
                instance, base.receiver, name, types, seen, virtual=False, after=base.after
            )
        if type(base) is Union and all(type(option) is Module for option in base.options):
            modules = (option.symbol for option in base.options if type(option) is Module)
            named = (s for m in modules for s in self.evaluator.scopes.exported(m, name, scope.unit, types))
            symbols = tuple(dict.fromkeys(named))
            return self.evaluator.value_of(symbols, seen) if symbols else None
        if type(base) is Union:
            found = [self.of(option, name, scope, types, seen) for option in base.options]
            return union(value for value in found if value is not None)
        if type(base) is Shape:
            return self._of_shape(base, name, seen)
        if type(base) is Function:
            symbols = self.evaluator.classes.declared(base.symbols[-1], name)
            symbols = self.evaluator.scopes.expand(symbols, types)
            if symbols:
                return self.evaluator.value_of(symbols, seen)
            return self._of_decorated(base.symbols[-1], name) or self.of_function(base, name)
        return FROM_EXTERNAL

    def _of_shape(self, shape: Shape, name: str, seen: Seen) -> Value:
        value = shape.values[shape.names.index(name)] if name in shape.names else None
        if not shape.is_fixed:
            return store(value)
        if type(value) is Function and value.symbols[0].flags & Flag.PROPERTY:
            if seen is not None:
                seen += value.symbols
            value = self.evaluator.declared_value(value.symbols[0])
        return weaken(value)

    def _of_described(self, module: Atom, name: str, scope: Symbol, types: bool, seen: Seen) -> Value:
        """A member of an external module that a framework's prelude describes."""
        described = self.evaluator.program.described[self.rules].get(module.name)
        if described is None or name not in described.members:
            return None
        return self._of_module(described, name, scope, types, seen)

    def of_external(self, base: Atom, name: str) -> Atom:
        if not base.name:
            return base
        whole = self.rules.naming.external_member(base.name, name)
        return external(whole) if is_external(base) else from_external(whole)

    def _of_decorated(self, function: Symbol, name: str) -> Value:
        """`task.delay` is a member of what the decorator `celery.shared_task` made of the function."""
        if function.definition.annotations:
            # Through the memo, since `@total.expression` on a second `total` asks for itself.
            decorator = self.evaluator.memo.get(self._outermost_decorator, function)
            if type(decorator) is Atom and decorator.name:
                return self.of_external(from_external(called(decorator)), name)
        return None

    def _outermost_decorator(self, function: Symbol) -> Value:
        return self.evaluator.evaluate(function.definition.annotations[0].callee, function.parent or function)

    def _of_other_class(self, instance: Value, name: str, scope: Symbol, types: bool, seen: Seen) -> Value:
        if type(instance) in (Instance, Var):
            return self.of(ClassOf(instance, open=True), name, scope, types, seen)
        return self.of_external(instance, name) if type(instance) is Atom else None

    def _of_module(self, module: Symbol, name: str, scope: Symbol, types: bool, seen: Seen) -> Value:
        if symbols := self.evaluator.scopes.exported(module, name, scope.unit, types):
            return self.evaluator.value_of(symbols, seen)
        self.evaluator.memo.note(MODULE_VALUE)
        if whole := self.evaluator.scopes.expand(module.members.get(MODULE_VALUE, ()), types):
            return self.of(self.evaluator.value_of(whole), name, scope, types, seen)
        is_global = module.kind is Kind.FILE and self.rules.has_headers
        if not (module.unit.external or is_global):
            return None
        naming = self.rules.naming
        owner = naming.external(module) if module.unit.external else ""
        return external(naming.external_member(owner, name) if owner else naming.undeclared(name))

    def _of_object(
        self,
        instance: Instance,
        receiver: Value,
        name: str,
        types: bool,
        seen: Seen,
        virtual: bool,
        after: Symbol | None = None,
    ) -> Value:
        classes = self.evaluator.classes
        holders = classes.holders(instance.cls, name)
        if after is not None:
            passed = classes.distance(instance.cls, after) or 0
            holders = tuple(h for h in holders if (classes.distance(instance.cls, h[0].cls) or 0) > passed)
        if not holders:
            index_method = self.rules.library.index_method
            if instance.cls.kind is Kind.INTERFACE and classes.declared(instance.cls, index_method):
                return self.evaluator.calls.invoke(instance, index_method, (), instance.cls)
            if (lineage := classes.lineage(instance.cls)).open:
                for extension in self.evaluator.extensions:
                    if (value := extension.missing_member(receiver, instance.cls, name)) is not None:
                        return value
                outside = external if instance.cls.unit.external else from_external
                return self.of_external(outside(instance.outside or lineage.outside), name)
            return None
        fallback: Value = None
        for holder, declared in self._most_telling(holders, on_class=type(receiver) is ClassOf):
            symbols = self.evaluator.scopes.expand(declared, types)
            if not symbols:
                continue
            holder = classes.holder_for(instance, holder)
            if symbols[0].kind is FUNCTION and not symbols[0].flags & Flag.PROPERTY:
                if seen is not None:
                    seen += symbols[:1]
                methods = symbols if len(symbols) == 1 else tuple([s for s in symbols if s.kind is FUNCTION])
                if len(holders) > 1 and self.evaluator.overloads.are_inherited:
                    methods = self.evaluator.overloads.visible(instance.cls, name, after) or methods
                    holder = instance
                return Function(
                    methods, receiver, holder, instance.cls if virtual else None, instance.inferred
                )
            value = self._field(symbols, holder, receiver, seen)
            if value is not None and value is not NULL:
                value = qualify(value, 0, instance.const) if _is_whole(value) else value
                return weaken(value) if instance.inferred else value
            fallback = value
            if symbols[0].definition.type is not None or symbols[0].kind is not VARIABLE:
                break
        return None if fallback is NULL else fallback

    def _most_telling(
        self, holders: tuple[tuple[Instance, Symbols], ...], on_class: bool
    ) -> tuple[tuple[Instance, Symbols], ...]:
        """Put a declaration before a mere assignment, and keep class members apart from objects'."""
        first = holders[0][1]
        if len(holders) == 1 and len(first) == 1:
            return holders
        overloading = self.evaluator.overloads.by_signature
        if len(holders) > 1 and not (on_class or overloading or self.explicit_receiver):
            # In such a language an object cannot reach its class's static members.
            holders = tuple(h for h in holders if not all(s.flags & _ON_CLASS for s in h[1])) or holders
            first = holders[0][1]
        if len(first) == 1 and (len(holders) == 1 or _is_declared(first[0])):
            return holders
        ranked = []
        for holder, symbols in holders:
            fitting = [s for s in symbols if bool(s.flags & _ON_CLASS) == on_class]
            if (
                fitting
                and not overloading
                and (not self.explicit_receiver or any(map(_is_declared, fitting)))
            ):
                symbols = tuple(fitting)
            declared = tuple(filter(_is_declared, symbols))
            is_assignment = not declared and all(s.flags & Flag.ASSIGNED for s in symbols)
            is_typed = any(s.kind is VARIABLE or s.flags & Flag.PROPERTY for s in declared)
            ranked.append((0 if is_typed or not is_assignment else 1, holder, declared or symbols))
        if not any(rank == 0 and _is_declared(symbols[0]) for rank, _, symbols in ranked):
            return tuple((holder, symbols) for _, holder, symbols in ranked)
        return tuple((holder, symbols) for _, holder, symbols in sorted(ranked, key=lambda row: row[0]))

    def _field(self, symbols: Symbols, holder: Instance, receiver: Value, seen: Seen) -> Value:
        evaluator, first = self.evaluator, symbols[0]
        bindings = evaluator.classes.bindings(holder)
        bindings[SELF] = receiver.instance if type(receiver) is ClassOf else receiver
        if first.kind is FUNCTION:
            if seen is not None:
                seen.append(first)
            if type(receiver) is ClassOf and not first.flags & _ON_CLASS:
                return FROM_EXTERNAL  # the property object itself
            return store(substitute(evaluator.declared_value(first), bindings))
        value = substitute(evaluator.value_of(symbols, seen), bindings)
        if first.kind is not VARIABLE:
            return value
        # A subclass or an object can put something else in the field.
        value = replace(value, open=True) if type(value) is ClassOf else store(value)
        if any(symbol.flags & Flag.ASSIGNED for symbol in symbols):
            return value
        if type(value) is Function:
            return replace(value, receiver=receiver)  # `alias = method` in a class body
        getter = self.rules.library.descriptor_method
        if getter and type(value) is Instance and evaluator.classes.holders(value.cls, getter):
            args = (NULL, receiver) if type(receiver) is ClassOf else (receiver, ClassOf(receiver))
            return evaluator.calls.invoke(value, getter, args, first)
        return value


def _is_declared(symbol: Symbol) -> bool:
    return symbol.kind is not VARIABLE or symbol.definition.type is not None


def _is_whole(value: Value) -> bool:
    """A field held by value shares its object's constness; one behind a pointer does not."""
    return type(value) is Instance and not value.pointer
