"""Locals, type tests, calls and lambdas, in any grammar.

A local has one static type, which no assignment changes. A condition's value says what it has shown of the
locals, and `NEVER` that a branch jumps away, so neither needs a second walk of the tree.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar, Final, NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from waybook.languages import labels, literals
from waybook.languages.addresses import has_address
from waybook.languages.lowering import CALL, USE, Locals, Lowering
from waybook.languages.tables import ADDING
from waybook.languages.typed import names
from waybook.languages.typed.names import NEVER
from waybook.resolve.facts import (
    Builtin,
    Call,
    Either,
    Expr,
    Func,
    Member,
    Name,
    Op,
    Param,
    Role,
    Slot,
    This,
    as_written,
    last_name,
    type_of,
)

Lower = Callable[[], Expr | None]
_MAX_TYPED_ARGUMENTS: Final = 24  # each one repeats the whole call
_MAX_RECEIVERS: Final = 8  # lambdas around a name, of which the innermost count
_MAX_BRANCHES: Final = 8  # that decide an expression's type
_ADDS: Final = ADDING | {"addListener", "put"}


class Argument(NamedTuple):
    node: Node
    keyword: str = ""


class Closure:
    """A lambda that is being lowered. Its `value` is there once that is done."""

    def __init__(self, signature: Expr | None) -> None:
        self.signature = signature
        self.params: list[Expr | None] = []
        self.result: Expr | None = None
        self.value: Expr | None = None

    def parameter(self, position: int, count: int = 1) -> Expr | None:
        return self.signature and Op(
            "spread parameter" if count > 1 else "parameter", (self.signature,), position
        )


class TypedLowering(Lowering):
    boolean: ClassVar[Expr]
    string: ClassVar[Expr]
    locals_hide_functions: ClassVar[bool] = True  # even those that cannot be called

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.receivers: tuple[Expr | None, ...] = ()  # other than the classes around, the innermost first
        self.return_type: Expr | None = None
        self.renamed: dict[str, str] = {}  # the keys of local definitions that are not the first of a name
        self._declared: Locals = {}  # what each narrowed local was
        self._targets: dict[int, Expr] = {}
        self._labels: dict[int, str] = {}
        self._shown: tuple[Expr | None, Locals, Locals] = self.boolean, {}, {}

    # What a language says.

    def outline(self, node: Node) -> Expr | None:
        """For an argument that its parameter types, what is known before that. For any other, `NEVER`."""
        return NEVER

    # Locals.

    @contextmanager
    def block(self, known: Locals | None = None) -> Iterator[None]:
        saved = self.locals, self.receivers, self.renamed
        self.locals = dict(self.locals)
        if known:
            self.learn(known)
        yield
        self.locals, self.receivers, self.renamed = saved

    def learn(self, known: Locals) -> None:
        self.locals |= known
        if "this" in known:
            self.receivers = (known["this"], *self.receivers)

    def bind(self, name: str, value: Expr | None, node: Node) -> Expr | None:
        held = value if value is None or type(value) is Slot else self.mention(Role.VALUE, value, node)
        self.locals[name] = held
        self._declared.pop(name, None)
        return held

    def bind_variable(
        self, name: str, declared: Expr | None, value: Expr | None, node: Node, is_fixed: bool
    ) -> None:
        value = None if value is NEVER else value if is_fixed else self.varying(value)
        if declared is not None and self.constant_in(value) is not None:
            value = self.retyped(declared, value)
        elif declared is not None:
            value = Op("declared", (declared, value)) if type(value) is Slot else declared
        self.bind(name, value, node)

    def run(self, statements: Sequence[Node], target: Expr | None = None) -> Expr | None:
        """It gives the last one's value."""
        for statement in statements[:-1]:
            self.visit(statement)
        return self.typed(statements[-1], target) if statements else None

    def typed(self, node: Node | None, target: Expr | None) -> Expr | None:
        """Lower an expression whose context wants the type `target`."""
        if node is not None and target is not None:
            self._targets[node.id] = target
        return self.visit(node)

    def target_of(self, node: Node) -> Expr | None:
        return self._targets.pop(node.id, None) if self._targets else None

    def any_of(self, values: Iterable[Expr | None], node: Node) -> Expr | None:
        given = [each for each in values if each is not NEVER]
        if len(given) <= 1:
            return given[0] if given else NEVER
        distinct = tuple(dict.fromkeys(map(type_of, given)))[:_MAX_BRANCHES]
        return self.varying(distinct[0]) if len(distinct) == 1 else Op("common", distinct)

    def returning(self, value: Expr | None, node: Node) -> Expr:
        self.returns.append(type_of(value))
        self.escape(value, node)
        return NEVER

    # Type tests.

    def showing(self, held: Locals, failed: Locals) -> Expr:
        """The value of a condition that shows the one if it holds, and the other if it fails."""
        if not (held or failed):
            return self.boolean
        self._shown = (value := Either((self.boolean,))), held, failed
        return value

    def shown_by(self, condition: Expr | None) -> tuple[Locals, Locals]:
        return self._shown[1:] if condition is self._shown[0] else ({}, {})

    def narrowed(self, name: str, value: Expr | None, tested: Expr | None, node: Node) -> Locals:
        """`name` is the subject as written. Only a plain or a dotted name is narrowed."""
        if tested is None or not name.replace(".", "").isidentifier():
            return {}
        if name in self.locals:
            self._declared.setdefault(name, self.locals[name])
        return {name: self.emit(Role.VALUE, Op("tested", (type_of(value), tested)), node)}

    def negated(self, condition: Expr | None) -> Expr:
        held, failed = self.shown_by(condition)
        return self.showing(failed, held)

    def both(self, left: Expr | None, right: Lower) -> Expr:
        held, _ = self.shown_by(left)
        if not held:
            return self.showing(self.shown_by(right())[0], {})
        with self.block(held):
            return self.showing(held | self.shown_by(right())[0], {})

    def either(self, left: Expr | None, right: Lower, node: Node) -> Expr:
        held, failed = self.shown_by(left)
        with self.block(failed):
            more, also_failed = self.shown_by(right())
        return self.showing(self.shown_by_any([held, more], node), failed | also_failed)

    def shown_by_any(self, outcomes: Sequence[Locals], node: Node) -> Locals:
        if len(outcomes) == 1:
            return outcomes[0]
        shared = [name for name in outcomes[0] if all(name in other for other in outcomes)]
        return {
            name: self.emit(Role.VALUE, Op("one of", tuple(each[name] for each in outcomes)), node)
            for name in shared
        }

    def branches(self, condition: Expr | None, then: Lower, otherwise: Lower, node: Node) -> Expr | None:
        """Lower the two sides of a condition that has just been lowered."""
        held, failed = self.shown_by(condition)
        with self.block(held):
            first = then()
        with self.block(failed):
            second = otherwise()
        if first is NEVER or second is NEVER:
            self.learn(failed if first is NEVER else held)
        return self.any_of((first, second), node)

    # Names and members.

    def unqualified(self, key: str) -> Name | Member:
        if not self.receivers:
            return Name(key)
        return Member(Op(names.AROUND, (Name(key), *self.receivers[:_MAX_RECEIVERS])), key)

    def read_name(self, name: str, node: Node) -> Expr | None:
        if name in self.locals:
            return self.locals[name]
        if name in self.renamed:
            return self.mention(USE, Name(self.renamed[name]), node)
        return self.mention(USE, self.unqualified(name), node)

    def read_member(self, base: Expr | None, name: str, node: Node, whole: Node | None = None) -> Expr | None:
        """`whole` is the expression, which a test may have narrowed."""
        value = self.mention(USE, Member(type_of(base), name), node)
        if whole is not None and whole.end_byte - whole.start_byte < 80:
            return self.locals.get(self.text(whole), value)
        return value

    def this(self, node: Node) -> Expr | None:
        if "this" in self.locals:
            return self.locals["this"]
        return self.mention(Role.VALUE, Op("this", (This(),)), node)

    def callee_named(self, name: str) -> Expr | None:
        if name in self.locals and self.locals_hide_functions:
            return self.locals[name]
        if name in self.locals:
            return Op(names.LOCAL, (self.locals[name], self.unqualified(names.method(name))))
        if name in self.renamed:
            return Either((Name(self.renamed[name]),))
        return self.unqualified(names.method(name))

    def callee_on(self, base: Expr | None, name: str) -> Member:
        return Member(base if has_address(base) else type_of(base), names.method(name))

    def assign_name(self, name: str, node: Node, is_read: bool = False) -> Expr | None:
        """Note that a variable is assigned, and give its type."""
        if name in self._declared:
            self.locals[name] = self._declared[name]
        if name in self.locals and (
            type(local := self.locals[name]) is not Slot or not self._is_field(local)
        ):
            return local
        self.locals.pop(name, None)
        return self.assign(self.unqualified(name), node, is_read)

    def _is_field(self, value: Slot) -> bool:
        """A field is among the locals while it is narrowed."""
        expr = self.steps[value.index].expr
        before = expr.operands[0] if type(expr) is Op and expr.name == "tested" else None
        return type(before) is Slot and self.steps[before.index].role is USE

    def assign(self, target: Name | Member, node: Node, is_read: bool = False) -> Slot:
        if is_read:
            self.mention(USE, target, node)
        return self.mention(Role.WRITE, target, node)

    def store(
        self, place: Expr | None, value: Expr | None, node: Node, given: Node | None, setter: str
    ) -> None:
        """After `place = value`. `setter` is the method that this may run, with `{}` for the field's name."""
        step = self.steps[place.index] if type(place) is Slot else None
        if step is not None and step.role is Role.WRITE:
            name = last_name(step.expr)
            key = names.method(setter.format(name, name[:1].upper() + name[1:]))
            base = step.expr.base if type(step.expr) is Member else None
            is_bare = type(step.expr) is Name or (type(base) is Op and base.name == names.AROUND)
            callee = self.unqualified(key) if is_bare else Member(base, key)
            call = self.emit(CALL, Call(Op(names.OPERATOR, (callee,)), (type_of(value),)), node)
            made = self.steps[call.index]
            made.line, made.column = step.repeats[-1] if step.repeats else (step.line, step.column)
            self.addresses.assigned(place, value, node)
            self.tables.assigned(step.expr, given)
        self.escape(value, node)

    # Calls.

    def call(
        self,
        callee: Expr | None,
        arguments: Sequence[Argument],
        site: Node,
        type_args: tuple[Expr | None, ...] = (),
        target: Expr | None = None,
        new: bool = False,
    ) -> Slot:
        """Arguments that need no context are lowered first; the others are then typed from left to right."""
        values: list[Expr | None] = []
        waiting: list[int] = []
        for node, _ in arguments:
            outline = self.outline(node) if len(waiting) < _MAX_TYPED_ARGUMENTS else NEVER
            if outline is not NEVER:
                waiting.append(len(values))
            values.append(self.visit(node) if outline is NEVER else outline)
        call = Call(callee, tuple(values), tuple([each for _, each in arguments if each]), type_args, new=new)
        for position in waiting:
            node, name = arguments[position].node, as_written(last_name(callee))
            if name[:1].islower() and (label := self.label_for(name, values[:position])):
                self._labels[node.id] = label
            values[position] = self.typed(node, Op("wanted", (call, target), position))
            call = replace(call, args=tuple(values))
        if type(callee) is Member and as_written(callee.name) in _ADDS and 0 < len(values) <= 2:
            self.note_added(call, arguments[-1].node)
        return self.emit(CALL, call, site)

    def arguments_of(self, result: Slot) -> tuple[Expr | None, ...]:
        call = self.steps[result.index].expr
        return call.args if type(call) is Call else ()

    def label_for(self, callee: str, before: Sequence[Expr | None]) -> str:
        return labels.registered(callee, before)

    def note_added(self, call: Call, node: Node) -> None:
        name = self.text(node)
        is_parameter = any(each.name == name for each in self.defs[self.owner].params)
        self.tables.added(Call(call.callee, (*call.args[:-1], Param(name))) if is_parameter else call, node)

    def operator(self, base: Expr | None, name: str, args: Sequence[Expr | None], site: Node) -> Slot:
        callee = Op(names.OPERATOR, (Member(type_of(base), names.method(name)),))
        return self.emit(CALL, Call(callee, tuple(map(type_of, args))), site)

    def item_at(self, base: Expr | None, name: str, keys: Sequence[Expr | None], site: Node) -> Expr:
        """`base[key]`, which still says what it was taken out of."""
        return Op("declared", (self.operator(base, name, keys, site), Op("index", (base, *keys[:1]))))

    def put_at(
        self, base: Expr | None, name: str, keys: Sequence[Expr | None], value: Expr | None, site: Node
    ) -> None:
        self.operator(base, name, (*keys, value), site)
        self.tables.put(Op("index", (base, *keys[:1])), value, site)
        self.escape(value, site)

    def sum_of(self, left: Expr | None, name: str, right: Expr | None, site: Node) -> Expr | None:
        """`left + right`."""
        if type_of(left) is self.string:
            return literals.joined(self.string, (left, right))
        result = self.operator(left, name, (right,), site)
        return literals.joined(result, (left, right)) if type_of(right) is self.string else result

    def template(self, parts: Sequence[str | Expr | None]) -> Expr | None:
        """A string, from its texts as written and the values between them."""
        if len(parts) <= 1 and all(type(each) is str for each in parts):
            return literals.text(self.string, "".join(map(str, parts)))
        return literals.joined(
            self.string, [literals.text(None, p) if isinstance(p, str) else p for p in parts]
        )

    def collection(
        self, name: str, rows: Sequence[tuple[Expr | None, Expr | None, Node]], node: Node
    ) -> Expr | None:
        """A list, or a map if its rows have keys."""
        self.tables.literal(node, rows)
        values = [value for _, value, _ in rows]
        for _, value, item in rows:
            self.escape(value, item)
        item_type = self.any_of(values[:_MAX_BRANCHES], node) if rows else None
        if rows and rows[0][0] is not None:
            return Builtin(name, (type_of(rows[0][0]), type_of(item_type)))
        return literals.listed(Builtin(name, (type_of(item_type),)), values)

    def label(self, node: Node | None, label: str) -> None:
        """Make an entity of `node`, if it is a lambda."""
        if node is not None:
            self._labels[node.id] = label

    def hand_on_label(self, node: Node, inner: Node | None) -> None:
        """To what an argument's own node is around."""
        if self._labels and node.id in self._labels:
            self.label(inner, self._labels.pop(node.id))

    @contextmanager
    def closure(self, node: Node, target: Expr | None) -> Iterator[Closure]:
        closure = Closure(target and self.emit(Role.VALUE, Op("signature", (target,)), node))
        outer = self.return_type, self.returns
        self.return_type, self.returns = closure.signature and Op("returned", (closure.signature,)), []
        with self.block(), self.as_entity(self._labels.pop(node.id, ""), node) as definition:
            yield closure
            if closure.result is not NEVER:
                self.returning(closure.result, node)
            result = self.any_of(self.returns, node) if self.returns else None
        self.return_type, self.returns = outer
        function = Func(tuple(closure.params), type_of(result), definition=definition)
        closure.value = self.emit(Role.VALUE, function, node)
