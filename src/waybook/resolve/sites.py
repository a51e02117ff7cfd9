"""What one step leads to: calls, callbacks, reads, writes, references, imports and mentions."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from waybook.model import Relation, Score, Via, dispatch_score, guess_score
from waybook.resolve import accesses, external_names, facts, held, indirect
from waybook.resolve.calls import Choice, Outcome
from waybook.resolve.dispatch import FEW
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import CONSTRUCTOR, Call, Expr, Flag, Kind, Member, Name, Role
from waybook.resolve.mentions import mentioned
from waybook.resolve.overloads import Arguments
from waybook.resolve.symbols import CALLABLES, CLASSES, FUNCTION, MODULES, VARIABLE, Symbol, Unit
from waybook.resolve.values import (
    FROM_EXTERNAL,
    NULL,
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
    concrete,
    is_external,
    is_from_external,
    options,
)


class Finding(Struct, eq=False):
    """What a step gives, wherever it stands: its value, and its edges less their source and line."""

    value: Value = None
    callee: Value = None
    edges: list[tuple[str, Relation, Via | None, str | None, float]] = []
    accesses: tuple[tuple[str, Relation, float], ...] = ()
    external: str = ""  # the qualified name of what it calls outside the repository
    unresolved: list[str] = []
    built: list[Symbol] = []
    runs_outside: bool = False
    ignores_arguments: bool = False


class Sites:
    def __init__(self, evaluator: Evaluator, unit: Unit) -> None:
        self._evaluator = evaluator
        self._dispatch = evaluator.dispatch
        self._unit = unit
        self._scope = unit.root
        self._found = Finding()

    def find(self, role: Role, expr: Expr, scope: Symbol) -> Finding:
        self._scope = scope
        self._found = found = Finding()
        found.value = _HANDLERS[role](self, expr)
        return found

    def with_held(self, found: Finding, rows: held.Held, scope: Symbol) -> Finding:
        """The finding of a call, with what a table or a field gives it to call."""
        self._scope = scope
        self._found = more = copy(found)
        more.edges, more.unresolved = [], [*found.unresolved]
        outcome, args = Outcome(), Arguments(spread=True)
        for callee in rows.callees:
            self._evaluator.calls.apply(callee, args, scope, outcome)
        for choice in outcome.choices:
            self._link_choice(choice._replace(function=replace(choice.function, stored=True)), True)
        for function in outcome.anonymous:
            self._edge(function, "calls", Score.CALLBACK, "callback")
        self._link_built([replace(each, open=True) for each in outcome.built])
        if not more.edges:
            return found
        if not rows.is_exact:
            kept = [edge for edge in found.edges if edge[4] > Score.GUESS]
            known = {edge[:2] for edge in kept}
            more.edges = [*kept, *(edge for edge in more.edges if edge[:2] not in known)]
            more.built = list(dict.fromkeys([*found.built, *more.built]))
        return more

    def hooks(self, classes: list[Symbol]) -> Finding:
        """The overrides that others will call on objects of these classes."""
        self._found = Finding()
        for cls in classes:
            for hook, sure in indirect.hooks(self._evaluator, cls):
                self._edge(hook, "calls", Score.HANDOFF if sure else Score.GUESS, "handoff")
        return self._found

    def narrowed(self, found: Finding, call: Call, cls: Symbol, scope: Symbol) -> Finding:
        """A call's finding where its receiver is of just that class: its static target, and what runs."""
        evaluator, outcome = self._evaluator, Outcome()
        static = [edge for edge in found.edges if edge[2] == "direct" and edge[4] > Score.GUESS]
        if static and not any(receiver for _, _, _, receiver, _ in static):
            return found  # no virtual call
        method = evaluator.members.written(Instance(cls), facts.last_name(call.callee), scope, False, None)
        evaluator.calls.apply(method, evaluator.arguments(call, scope), scope, outcome)
        chosen = (symbol for choice in outcome.choices for symbol in choice.symbols)
        targets = {
            target for symbol in chosen for target in evaluator.definitions.reached(symbol, self._unit)
        }
        if len(targets) != 1 or not (target := targets.pop()).can_be_entity:
            return found
        self._found = narrowed = copy(found)
        narrowed.unresolved = []
        narrowed.edges = [(each, relation, via, None, score) for each, relation, via, _, score in static]
        if all(edge[0] != target.id for edge in static):
            self._edge(target, "calls", Score.INFERRED, "dispatch")
        return narrowed

    def _edge(
        self,
        target: Symbol,
        relation: Relation,
        score: float,
        via: Via | None = None,
        receiver: Symbol | None = None,
    ) -> None:
        if target.can_be_entity:
            cls = receiver.id if receiver is not None and receiver.can_be_entity else None
            self._found.edges.append((target.id, relation, via, cls, score))

    def _unresolved(self, name: str) -> None:
        self._found.unresolved.append(facts.as_written(name))

    def _call(self, call: Expr) -> Value:
        assert type(call) is Call
        outcome = Outcome()
        callee, result = self._evaluator.call(call, self._scope, outcome)
        self._found.callee = callee
        seen: list[Symbol] = []
        if (type(callee) is not Function or callee.stored) and type(call.callee) in (Name, Member):
            value = self._evaluator.named(call.callee, self._scope, seen=seen)
            if seen:
                self._found.accesses = accesses.of_callee(
                    self._evaluator, call.callee, seen, value, self._scope
                )
        several = len(outcome.choices) > 1 and type(callee) is Union
        for choice in outcome.choices:
            self._link_choice(choice, several)
        reached, guesses = self._dispatch.further_targets(call, self._scope)
        for target in reached:
            self._edge(target, "calls", dispatch_score(Score.INFERRED, len(reached)), "dispatch")
        for target in guesses:
            self._unresolved(target.name)
            if len(guesses) <= FEW:
                self._edge(target, "calls", guess_score(len(guesses)), "dispatch")
        for function in outcome.anonymous:
            self._edge(function, "calls", Score.CALLBACK, "callback")
        if outcome.anonymous or (type(callee) is Function and callee.stored):
            self._link_wrapped(call.callee)  # the callee may be the repository's own wrapper
        if outcome.built:
            self._link_built(outcome.built)
        elif outcome.anonymous and not outcome.choices:
            self._link_wrapper(seen)
        elif not (outcome.choices or reached):
            self._link_unbound(call, callee, seen)
        for choice in outcome.choices:
            if not choice.symbols[0].unit.external:
                break
        else:
            self._found.runs_outside = True
            # `express().get` keeps its name, though a `get` of the repository leaves the call in doubt.
            is_named = not self._found.unresolved or (is_from_external(callee) and callee != FROM_EXTERNAL)
            if is_named and not (self._found.built or outcome.anonymous):
                self._found.external = external_names.of_call(
                    self._evaluator, call, callee, outcome, self._scope
                )
        return result

    def _link_choice(self, choice: Choice, several: bool) -> None:
        function, reached = choice.function, self._evaluator.definitions.reached
        targets = reached(choice.symbols[0], self._unit)
        if len(targets) > 1 or len(choice.symbols) > 1:
            targets = tuple(
                dict.fromkeys(t for symbol in choice.symbols for t in reached(symbol, self._unit))
            )
        score = Score.INFERRED if function.inferred or several else Score.SURE
        if len(targets) > 1:
            score = Score.POSSIBLE if self._are_variants(list(targets)) else guess_score(len(targets))
        elif function.holder is None and not self._evaluator.scopes.sees(self._unit, choice.symbols[0].unit):
            score = min(score, Score.POSSIBLE)
        if score <= Score.GUESS:
            self._unresolved(choice.symbols[0].name)
        receiver = self._dispatch.receiver_class(function)
        for target in targets:
            if target.definition.accessor_of:
                self._found.accesses += accesses.of_accessor(self._evaluator, target, score)
            if function.stored:
                self._edge(target, "calls", min(score, Score.CALLBACK), "callback", receiver)
            else:
                self._edge(target, "calls", score, "direct", receiver)
        if function.virtual is not None and choice.symbols[0].unit.external:
            self._link_subclass_methods(function.virtual, choice.symbols[0].name, function.receiver)
        elif function.virtual is not None and function.virtual.flags & Flag.STRUCTURAL:
            self._link_lookalikes(function.virtual, choice.symbols[0].name)

    def _link_lookalikes(self, cls: Symbol, name: str) -> None:
        """Only the names of their methods say that these classes are of the receiver's type."""
        guesses = indirect.lookalikes(self._evaluator, cls, name)
        if guesses:
            self._unresolved(name)
        for target in guesses if len(guesses) <= FEW else ():
            self._edge(target, "calls", guess_score(len(guesses)), "dispatch")

    def _are_variants(self, targets: list[Symbol]) -> bool:
        """Whether they are one function in several builds, and not overloads that nothing tells apart."""
        first, *others = [target for target in targets if target.kind is Kind.FUNCTION] or targets[:1]
        return all(self._evaluator.overloads.same_signature(first, other) for other in others)

    def _link_built(self, built: list[ClassOf]) -> None:
        classes = []
        for cls in built:
            instance = concrete(cls.instance)
            if type(instance) is Instance and instance.cls.can_be_entity:
                sure = not (cls.open or instance.inferred or len(built) > 1)
                self._edge(instance.cls, "instantiates", Score.SURE if sure else Score.INFERRED)
                classes.append(instance.cls)
        self._found.built = classes

    def _link_unbound(self, call: Call, callee: Value, seen: list[Symbol]) -> None:
        """`seen` are the symbols that the callee names."""
        if type(callee) is Atom and (
            callee.name in self._evaluator.watched or callee.name in self._evaluator.typed
        ):
            return  # a framework knows it
        if type(callee) is Signature and callee.receiver is NULL:
            return  # it runs nothing, like `+` on numbers or a further list of arguments
        name = facts.last_name(call.callee)
        defined = bool(self._evaluator.program.functions(self._unit.rules, name))
        if seen and (is_from_external(callee) or callee is None):
            self._link_wrapped(call.callee)
        if (is_external(callee) and not defined) or type(callee) is ClassOf or name == CONSTRUCTOR:
            return
        if seen and self._link_wrapper(seen):
            return
        receiver = None
        if type(call.callee) is Member:
            receiver = self._evaluator.evaluate(call.callee.base, self._scope)
        elif type(call.callee) is Name and self._evaluator.scopes.implicit_receiver and callee is not None:
            receiver = self._evaluator.receiver(self._scope)
        known = concrete(receiver.instance if type(receiver) is ClassOf else receiver)
        if type(known) is SuperOf and is_from_external(callee):
            return
        if type(known) is Instance:
            for target in indirect.stored_in(self._evaluator, known.cls, name):
                self._edge(target, "calls", Score.CALLBACK, "callback")
            if self._link_subclass_methods(known.cls, name, receiver):
                return
            is_inherited = not self._evaluator.classes.holders(known.cls, name)
            if is_from_external(callee) and is_inherited:
                return
        if is_external(callee):
            return
        if type(call.callee) is Name and callee is None and not defined:
            if not self._evaluator.scopes.lookup(name, self._scope, False)[0]:
                return  # nothing in the repository has that name, so it is external
        elif is_from_external(callee) and type(call.callee) is Member and not defined:
            return
        self._unresolved(name)
        if callee is None and defined:
            self._guess(call, name, known)

    def _link_wrapper(self, seen: list[Symbol]) -> bool:
        """Calling `f = memo(() => ...)` runs the function that it wraps."""
        wrappers = [symbol for symbol in seen if symbol.flags & Flag.WRAPS]
        for wrapper in wrappers:
            self._edge(wrapper, "calls", Score.INFERRED, "direct")
        return bool(wrappers)

    def _link_wrapped(self, callee: Expr | None) -> None:
        for function in held.wrapped_by(self._evaluator, callee, self._scope):
            self._edge(function, "calls", Score.CALLBACK, "callback")

    def _link_subclass_methods(self, cls: Symbol, name: str, receiver: Value) -> bool:
        """A method that only subclasses define is still reached through their base."""
        targets = self._dispatch.defined_below(cls, name, receiver)
        for target in targets:
            self._edge(target, "calls", dispatch_score(Score.INFERRED, len(targets)), "dispatch")
        return bool(targets)

    def _guess(self, call: Call, name: str, receiver: Value) -> None:
        if type(call.callee) is Name:
            if self._evaluator.scopes.lookup(name, self._scope, False)[0]:
                return  # a variable: its name says nothing of what it holds
        elif type(call.callee) is not Member:
            return
        as_method = type(call.callee) is Member and type(receiver) is not Module
        named = indirect.named(self._evaluator, name, as_method)
        if as_method and not named and self._dispatch.has_free_methods:
            named = indirect.named(self._evaluator, name, False)
        guesses = [each for each in named if self._dispatch.may_be_meant(call, each, self._scope)]
        for target in guesses if len(named) <= FEW else ():
            self._edge(target, "calls", guess_score(len(guesses)), "direct")

    def _name(self, expr: Expr, passed: bool = False, types: bool = False) -> Value:
        seen: list[Symbol] = []
        value = self._evaluator.named(expr, self._scope, types, seen)
        score = Score.INFERRED if type(value) is Function and value.inferred else Score.SURE
        if passed:
            for option in options(value):
                if type(option) is Function and (not option.stored or self._is_handed_out(expr)):
                    self._link_callback(option)
                elif type(option) is Signature and option.symbol and self._is_handed_out(expr):
                    self._edge(option.symbol, "calls", Score.CALLBACK, "callback")
        if not types:
            self._found.accesses += accesses.found(self._evaluator, "reads", expr, seen, value, self._scope)
        has_getters = self._evaluator.members.has_getters
        for symbol in seen:
            if symbol.kind is VARIABLE and not types:
                continue
            if symbol.kind in MODULES or (passed and symbol.kind in CALLABLES and type(value) is Function):
                continue
            for target in self._evaluator.definitions.reached(symbol, self._unit):
                is_run = has_getters and target.kind is FUNCTION and type(value) is not Function
                if (is_run or target.flags & Flag.PROPERTY) and not types:
                    self._link_getter(expr, target)
                else:
                    self._edge(target, "references", score)
        return value

    def _is_handed_out(self, expr: Expr) -> bool:
        """Whether it is written here, or taken from an anonymous object such as a hook returns."""
        if type(expr) is facts.Func:
            return True
        base = self._evaluator.evaluate(expr.base, self._scope) if type(expr) is Member else None
        return any(type(option) is Shape for option in options(base))

    def _write(self, expr: Expr) -> Value:
        seen: list[Symbol] = []
        value = self._evaluator.named(expr, self._scope, seen=seen)
        self._found.accesses = accesses.found(self._evaluator, "writes", expr, seen, value, self._scope)
        for symbol in filter(self._evaluator.members.runs_setter, seen):
            self._link_getter(expr, symbol)
        return value

    def _link_getter(self, expr: Expr, getter: Symbol) -> None:
        receiver = None
        if type(expr) is Member:
            receiver = concrete(self._evaluator.evaluate(expr.base, self._scope))
        elif self._evaluator.scopes.implicit_receiver:
            receiver = self._object_with(getter)
        if self._evaluator.scopes.implicit_receiver and (
            getter.flags & Flag.STATIC or type(receiver) is SuperOf or not getter.is_member
        ):
            self._edge(getter, "calls", Score.SURE, "direct")
        elif type(receiver) is Instance:
            score = Score.INFERRED if receiver.inferred else Score.SURE
            self._edge(getter, "calls", score, "direct", receiver.cls)
        elif type(receiver) in (Union, Shape) or self._evaluator.members.has_getters:
            self._edge(getter, "calls", Score.INFERRED, "direct")
        else:
            self._edge(getter, "references", Score.SURE)

    def _object_with(self, member: Symbol) -> Value:
        """That of the nearest class around which has it."""
        scopes, classes = self._evaluator.scopes, self._evaluator.classes
        owner = scopes.owner(member)
        for cls in (scopes.whole(each) for each in scopes.enclosing(self._scope) if each.kind in CLASSES):
            if owner is not None and classes.distance(cls, owner) is not None:
                return Instance(cls)
        return concrete(self._evaluator.receiver(self._scope))

    def _link_callback(self, function: Function) -> None:
        reached = self._evaluator.definitions.reached
        targets = list(dict.fromkeys(t for symbol in function.symbols for t in reached(symbol, self._unit)))
        sure = len(targets) == 1 or self._are_variants(targets)
        for target in targets:
            if target.kind is Kind.MACRO:
                self._edge(target, "references", Score.SURE)
            else:
                score = Score.CALLBACK if sure else guess_score(len(targets))
                receiver = self._dispatch.receiver_class(function)
                self._edge(target, "calls", score, "callback", receiver)
                if target.definition.accessor_of:
                    self._found.accesses += accesses.of_accessor(self._evaluator, target, score)

    def _import(self, expr: Expr) -> Value:
        """`module.name` imports the module, unless the name is itself one. In a package, the name's file."""
        scopes, program = self._evaluator.scopes, self._evaluator.program
        types = scopes.separate_types  # then a module is no value
        found = list(scopes.denote(expr, self._scope, types))
        if self._unit.package is None:
            found = [symbol for symbol in found if symbol.kind is Kind.FILE]
            if not found and type(expr) is Member:
                found = list(scopes.denote(expr.base, self._scope, types))
        for symbol in found:
            is_package = self._unit.package is not None and symbol.kind is Kind.FILE and symbol.unit.external
            for unit in program.package_units(symbol) if is_package else [symbol.unit] * symbol.can_be_entity:
                if unit is not self._unit:
                    self._found.edges.append((unit.path, "imports", None, None, Score.SURE))
        return None

    def _mention(self, expr: Expr) -> Value:
        assert type(expr) is facts.Op
        text, wording = facts.last_name(expr.operands[0]), facts.Wording(expr.key or 0)
        targets, score = mentioned(self._evaluator, self._unit, text, wording)
        for target in targets:
            self._edge(target, "mentions", score)
        return None


_HANDLERS: Final[dict[Role, Callable[[Sites, Expr], Value]]] = {
    Role.VALUE: lambda sites, expr: sites._evaluator.evaluate(expr, sites._scope),
    Role.CALL: Sites._call,
    Role.USE: lambda sites, expr: sites._name(expr, passed=True),
    Role.TOUCH: Sites._name,
    Role.TYPE: lambda sites, expr: sites._name(expr, types=True),
    Role.WRITE: Sites._write,
    Role.IMPORT: Sites._import,
    Role.MENTION: Sites._mention,
}
