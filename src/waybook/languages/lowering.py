"""What every language's lowering builds on: collecting definitions and steps, and binding locals."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, Final

from msgspec import msgpack
from msgspec.structs import replace
from tree_sitter import Node

from waybook.languages import columns
from waybook.languages.addresses import Addresses, has_address
from waybook.languages.tables import Tables
from waybook.resolve.facts import (
    Body,
    Builtin,
    Call,
    Def,
    Either,
    Expected,
    Expr,
    Facts,
    Flag,
    Func,
    Interface,
    Joined,
    Kind,
    Listed,
    Literal,
    Member,
    Name,
    Op,
    Param,
    Record,
    Role,
    Slot,
    Span,
    Step,
    Super,
    This,
    Typed,
    type_of,
)

Locals = dict[str, Expr | None]
Handler = Callable[[Any, Node], Expr | None]

# For the hottest paths: before Python 3.12, reading an enum's member costs as much as a call.
CALL: Final = Role.CALL
TOUCH: Final = Role.TOUCH
USE: Final = Role.USE

COMMENTS: Final = frozenset(
    {"comment", "line_comment", "block_comment", "multiline_comment", "documentation_comment"}
)
MAX_SIGNATURE: Final = 240
MAX_DESCRIPTION: Final = 240
MAX_SAMPLED_ITEMS: Final = 6  # of a list literal, to find its element type
_INLINE_BUDGET: Final = 80  # nodes of one inferred type in an interface
_CONSTANT_BUDGET: Final = 40  # and further ones for the parts of its constants
_MAX_ANNOTATION: Final = 160
_CONSTANTS: Final = (Literal, Joined, Listed)
_ENCODED_SLOT: Final = msgpack.encode(Slot(0))[:-1]
_PADDED_OPENING: Final = re.compile(r"\(\s+")
_PADDED_CLOSING: Final = re.compile(r"\n[ \t]*+\)")
_COMMENT_MARKS: Final = re.compile(
    r"^[ \t]*+(?:/\*+!?|/{2,}[!<]?|#++'?(?=\s)|\*(?!/))|\*{1,200}+/[ \t]*+$", re.MULTILINE
)


def either(options: Iterable[Expr | None]) -> Expr | None:
    """One of several values is no constant, so then only their types count; but a few URLs are all kept."""
    given = tuple(options)
    if given and given.count(given[0]) == len(given):
        return given[0]
    distinct = tuple(dict.fromkeys(map(type_of, given)))
    known = None if not distinct else distinct[0] if len(distinct) == 1 else Either(distinct)
    return Joined(known, (Either(given),)) if len(given) == 2 and any(map(has_address, given)) else known


def shorten(text: str, limit: int) -> str:
    text = " ".join(text[: limit * 8].split())
    return text if len(text) <= limit else text[: limit - 1] + "…"


def summary(doc: str) -> str:
    """A documentation text's first paragraph, on one line."""
    return shorten(re.split(r"\n\s*\n|\n\s*@", doc.strip(), maxsplit=1)[0], MAX_DESCRIPTION)


def comment_summary(comment: str) -> str:
    return summary(_COMMENT_MARKS.sub("", comment[: 8 * MAX_DESCRIPTION])) if comment else ""


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def last_line_of(node: Node) -> int:
    row, column = node.end_point
    return row + 1 if column or row == node.start_point[0] else row


def operands(node: Node | None) -> list[Node]:
    """A node's named children, without comments."""
    children = node.named_children if node else []
    for child in children:
        if child.is_extra:  # far cheaper to ask than its type
            return [child for child in children if child.type not in COMMENTS]
    return children[:]


def first_operand(node: Node | None) -> Node | None:
    return next(iter(operands(node)), None)


def has_token(node: Node, token: str) -> bool:
    return any(child.type == token for child in node.children)


class Lowering:
    """Subclasses handle a kind of node in a method `on_<kind>`; other nodes are searched for those."""

    _handlers: ClassVar[dict[str, Handler]]

    def __init_subclass__(cls) -> None:
        cls._handlers = {name[3:]: getattr(cls, name) for name in dir(cls) if name.startswith("on_")}

    def __init__(self, source: bytes) -> None:
        self.source = source
        self.defs = [Def(Kind.FILE, "", 0)]
        self.spans = [Span(1, max(1, source.count(b"\n") + (not source.endswith(b"\n"))))]
        self.steps: list[Step] = []
        self.owner = 0
        self.locals: Locals = {}
        self.returns: list[Expr | None] = []
        self.tables = Tables(self)
        self.addresses = Addresses(self)
        self._budget = self._constant_budget = 0
        self._in_entity = 0
        self._mentioned: dict[tuple[int, Role, Expr], Slot] = {}

    def facts(self, language: str, problem: str, includes: Sequence[str] = (), package: str = "") -> Facts:
        self.tables.define()
        self.addresses.define()
        for definition in self.defs if _ENCODED_SLOT in msgpack.encode(self.defs) else ():
            if _ENCODED_SLOT in msgpack.encode(definition):  # far cheaper than walking every expression
                self._detach(definition)
        _introduce_each_field_once(self.defs)
        for definition in self.defs:
            if type(definition.value) in _CONSTANTS and definition.kind is Kind.FUNCTION:
                definition.value = type_of(definition.value)  # or editing a message would relink the callers
        columns.count_in_characters(self.steps, self.source)
        interface = Interface(language, self.defs, list(includes), package)
        return Facts(interface, Body(self.spans, self.steps), problem)

    def _detach(self, definition: Def) -> None:
        """Other files read a definition without this file's steps, so it may refer to none."""
        inline = self.inline
        definition.type = inline(definition.type)
        definition.value = inline(definition.value, constants=definition.kind is not Kind.FUNCTION)
        definition.owner, definition.implements = inline(definition.owner), inline(definition.implements)
        definition.bases = tuple(inline(base) or Typed(None) for base in definition.bases)
        definition.params = tuple(
            replace(param, type=inline(param.type), default=self.default(param.default))
            for param in definition.params
        )

    def visit(self, node: Node | None) -> Expr | None:
        """Lower a statement or an expression, and give its value."""
        if node is None:
            return None
        handler = self._handlers.get(node.type)
        if handler is not None:
            return handler(self, node)
        self.visit_children(node)
        return None

    def visit_children(self, node: Node) -> None:
        self.visit_all(node.named_children)

    def visit_all(self, nodes: list[Node]) -> None:
        handlers, pending = self._handlers, nodes[::-1]
        while pending:
            child = pending.pop()
            handler = handlers.get(child.type)
            if handler is not None:
                handler(self, child)
            elif child.named_child_count:
                pending += child.named_children[::-1]

    def visit_field(self, node: Node, field: str) -> Expr | None:
        return self.visit(node.child_by_field_name(field))

    def text(self, node: Node | None) -> str:
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace") if node else ""

    def field_text(self, node: Node, field: str) -> str:
        child = node.child_by_field_name(field)
        return self.source[child.start_byte : child.end_byte].decode("utf-8", "replace") if child else ""

    def heading(self, node: Node, body: Node | None = None) -> str:
        """A definition's text up to its body, on one line."""
        end = min(body.start_byte if body else node.end_byte, node.start_byte + 8 * MAX_SIGNATURE)
        text = self.source[node.start_byte : end].decode(errors="replace")
        if "\n" in text or "( " in text or "\t" in text:
            text = _PADDED_CLOSING.sub("\n)", _PADDED_OPENING.sub("(", text))
            text = text.replace(",\n)", ")").replace("\n)", ")")
        return shorten(text, MAX_SIGNATURE).rstrip(" :;{")

    def comment_above(self, node: Node, row: int | None = None) -> str:
        """The comments that end on the line before `node`, or before the `row` where it really starts."""
        parts: list[str] = []
        row, previous = node.start_point[0] if row is None else row, node.prev_sibling
        while previous is not None and previous.type in COMMENTS and previous.end_point[0] >= row - 1:
            start = previous.start_byte
            if self.source[self.source.rfind(b"\n", 0, start) + 1 : start].strip():
                break  # it trails the code before it
            parts.append(self.text(previous))
            row, previous = previous.start_point[0], previous.prev_sibling
        return "\n".join(reversed(parts))

    def define(self, definition: Def, node: Node, signature: str = "", doc: str = "") -> int:
        self.defs.append(definition)
        self.spans.append(Span(line_of(node), last_line_of(node), signature, doc))
        return len(self.defs) - 1

    def annotation_of(self, call: Call) -> Call:
        """A decorator or an attribute as an interface holds it. One with no arguments is a call too."""
        args = tuple([self.inline(arg, constants=True) for arg in call.args])
        return Call(self.inline(call.callee), args, call.keywords, spread=call.spread)

    def annotate(self, index: int, call: Call, node: Node) -> None:
        self.annotate_at(index, call, line_of(node), self.text(node))

    def annotate_at(self, index: int, call: Call, line: int, text: str) -> None:
        """For one that is no node of its own, such as a tag in a comment."""
        self.defs[index].annotations += (self.annotation_of(call),)
        self.spans[index].annotations += ((line, shorten(text, _MAX_ANNOTATION)),)

    @contextmanager
    def as_entity(self, label: str, node: Node) -> Iterator[int]:
        """Make the function that is lowered meanwhile an entity, if it has a label; see `labels.py`.

        Its names are still those of the definition around. It gives the index for `Func.definition`.
        """
        if not label:
            yield 0
            return
        outer = self._in_entity, self._mentioned
        parent = self._in_entity if self._in_entity > self.owner else self.owner
        definition = Def(Kind.FUNCTION, f"<{label}>", parent, Flag.ANONYMOUS | Flag.SHADOWED)
        index = self.define(definition, node, self.heading(node, node.child_by_field_name("body")))
        self.emit(USE, Func(definition=index), node)
        start, self._in_entity, self._mentioned = len(self.steps), index, {}
        try:
            yield index
        finally:
            self._in_entity, self._mentioned = outer
            for step in self.steps[start:]:
                if not step.function and step.owner < index:  # a named function inside keeps its own
                    step.function = index

    @contextmanager
    def inside(self, owner: int, variables: Locals) -> Iterator[None]:
        """Lower the code of another definition, with its own locals and returns."""
        saved = self.owner, self.locals, self.returns
        self.owner, self.locals, self.returns = owner, variables, []
        try:
            yield
        finally:
            self.owner, self.locals, self.returns = saved

    def emit(self, role: Role, expr: Expr, node: Node) -> Slot:
        """The step's site is where `node` starts: give the name that is called or used."""
        row, column = node.start_point
        self.steps.append(Step(self.owner, row + 1, role, expr, column + 1))
        return Slot(len(self.steps) - 1)

    def mention(self, role: Role, expr: Expr, node: Node) -> Slot:
        """As `emit`, but one step serves all the sites in a definition."""
        key = (self.owner, role, expr)
        slot = self._mentioned.get(key)
        if slot is None:
            slot = self._mentioned[key] = self.emit(role, expr, node)
        else:
            step, (row, column) = self.steps[slot.index], node.start_point
            if step.repeats is None:
                step.repeats = []
            step.repeats.append((row + 1, column + 1))
        return slot

    def write(self, target: Expr | None, node: Node) -> None:
        """Note an assignment to a variable or a field that is no local."""
        if type(target) is Name or type(target) is Member:
            self.mention(Role.WRITE, target, node)
            self.addresses.written.append((target, node.start_byte))

    def mention_types(self, expr: Expr | None, node: Node) -> None:
        """Record a reference to each type that `expr` names."""
        if type(expr) is Typed and type(expr.target) in (Name, Member):
            assert expr.target is not None
            self.mention(Role.TYPE, expr.target, node)
            if not expr.args:
                return
        for part in _parts(expr):
            if type(part) not in (Name, Member):
                self.mention_types(part, node)

    def hold(self, expr: Expr | None, node: Node) -> Expr | None:
        """`expr` in a form that costs nothing to use many times."""
        if (
            expr is None
            or type(expr) in (Slot, Param, This, Name)
            or (type(expr) is Op and not expr.operands)
        ):
            return expr
        return self.emit(Role.VALUE, expr, node)

    def constant_in(self, expr: Expr | None) -> Literal | Joined | Listed | None:
        """The constant that `expr` is, or holds."""
        expr = self.steps[expr.index].expr if type(expr) is Slot else expr
        return expr if type(expr) is Literal or type(expr) is Joined or type(expr) is Listed else None

    def retyped(self, known: Expr | None, expr: Expr | None) -> Expr | None:
        """A value of the type `known`, with the constant of `expr` if that has one."""
        constant = self.constant_in(expr)
        return known if constant is None else replace(constant, type=type_of(known))

    def varying(self, expr: Expr | None) -> Expr | None:
        """A value of the type of `expr` that never folds, even where `expr` names a constant."""
        expr = type_of(expr)
        source = self.steps[expr.index].expr if type(expr) is Slot else None
        return Either((expr,)) if type(source) in (Name, Member, *_CONSTANTS) else expr

    def escape(self, expr: Expr | None, node: Node) -> None:
        """Note that a value is returned or stored, if it may be an object that was built here."""
        self.addresses.escapes(expr, node)
        expr = type_of(expr)
        if type(expr) is Slot:
            if self.steps[expr.index].role in (Role.CALL, Role.VALUE):
                self.emit(Role.ESCAPE, expr, node)
        elif type(expr) in (Op, Builtin, Either, Record) and any(_parts(expr)):
            assert expr is not None
            self.emit(Role.ESCAPE, expr, node)

    def expected(self, call: Call, position: int, node: Node) -> Slot:
        return self.emit(Role.VALUE, Expected(call, position), node)

    def inline(self, expr: Expr | None, constants: bool = False) -> Expr | None:
        """`expr` with no reference to a step, as an interface needs it; what is over budget is unknown.

        Ask for its `constants` only where they can be folded: an edit of one relinks the files that read it.
        """
        self._budget, self._constant_budget = _INLINE_BUDGET, _CONSTANT_BUDGET if constants else 0
        return expr and self._expanded(expr)

    def default(self, value: Expr | None) -> Expr | None:
        """A parameter's, as an interface holds it."""
        return self.inline(value, constants=has_address(value))

    def _with_constant(self, expr: Literal | Joined | Listed) -> Expr | None:
        known = self._expanded(expr.type)
        cost = 1 if isinstance(expr, Literal) else len(expr.parts)
        if cost > self._constant_budget:
            return known
        self._constant_budget -= cost
        if isinstance(expr, Literal):
            return Literal(known, expr.value)
        left, self._budget = self._budget, _INLINE_BUDGET
        parts = tuple([self._expanded(part) for part in expr.parts])
        self._budget = left
        return type(expr)(known, parts)

    def _expanded(self, expr: Expr | None) -> Expr | None:
        while type(expr) is Slot:
            expr = self.steps[expr.index].expr
        if type(expr) is Literal or type(expr) is Joined or type(expr) is Listed:
            return self._with_constant(expr)
        self._budget -= 1
        if expr is None or self._budget < 0:
            return None
        fields = _SUBEXPRESSIONS.get(type(expr))
        if not fields or (type(expr) is Builtin and not expr.args):
            return expr
        changes: dict[str, Any] = {}
        for field in fields:
            if part := getattr(expr, field):
                changes[field] = (
                    tuple([self._expanded(p) for p in part]) if type(part) is tuple else self._expanded(part)
                )
            elif part is None:
                self._budget -= 1
        return None if type(expr) is Expected and changes["call"] is None else replace(expr, **changes)


def _introduce_each_field_once(defs: list[Def]) -> None:
    """Of the assignments to an undeclared field, a constructor's is its entity, or else the first."""
    assignments = [each for each in defs if each.flags & Flag.INTRODUCES]
    if not assignments:
        return

    def field(definition: Def) -> tuple[object, ...]:
        home, owner = definition.parent, definition.owner
        while owner is None and defs[home].kind is Kind.FUNCTION and not defs[home].flags & Flag.BUILDS:
            home, owner = defs[home].parent, defs[home].owner
        return owner or home, definition.key

    names = {each.name for each in assignments}
    taken = {field(each) for each in defs if each.name in names and not each.flags & Flag.ASSIGNED}
    for each in sorted(assignments, key=lambda each: not defs[each.parent].flags & Flag.CONSTRUCTOR):
        if field(each) in taken:
            each.flags &= ~Flag.INTRODUCES
        taken.add(field(each))


_SUBEXPRESSIONS: Final[dict[type, tuple[str, ...]]] = {
    Member: ("base",),
    Call: ("callee", "type_args", "args"),
    Typed: ("target", "args"),
    Builtin: ("args",),
    Either: ("options",),
    Func: ("returns", "params", "receiver"),
    Record: ("values",),
    Expected: ("call",),
    Super: ("after",),
    Op: ("operands",),
}


def _parts(expr: Expr | None) -> Iterator[Expr | None]:
    for field in _SUBEXPRESSIONS.get(type(expr), ()):
        part = getattr(expr, field)
        yield from part if type(part) is tuple else (part,)
