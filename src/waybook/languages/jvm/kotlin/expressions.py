"""Kotlin's expressions and statements."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from waybook.languages import labels, literals
from waybook.languages.jvm import names
from waybook.languages.jvm.kotlin.parsing import File
from waybook.languages.jvm.kotlin.types import BOOLEAN, UNIT, Types
from waybook.languages.lowering import USE, Locals, first_operand, operands
from waybook.languages.typed.lowering import Argument, Closure
from waybook.languages.typed.names import NEVER, OPERATOR, TRAILING, standard
from waybook.resolve.facts import (
    NULL,
    Builtin,
    Call,
    Expr,
    Func,
    Listed,
    Literal,
    Member,
    Name,
    Op,
    Role,
    Slot,
    Super,
    type_of,
)

_CONSTANTS: Final[dict[str, Expr]] = {
    "true": Literal(BOOLEAN, True),
    "false": Literal(BOOLEAN, False),
    "null": NULL,
    "Unit": UNIT,
    "break": NEVER,
    "continue": NEVER,
}
_METHODS: Final = {"+": "plus", "-": "minus", "*": "times", "/": "div", "%": "rem"}
_UNARY: Final = {"-": "unaryMinus", "+": "unaryPlus"}
_CHAINS: Final = frozenset({"navigation_expression", "call_expression", "index_expression"})
_NEVER_RETURN: Final = frozenset({"error", "TODO", "fail"})
_VARIABLES: Final = ("variable_declaration", "multi_variable_declaration")
_NAME_IN_TEXT: Final = re.compile(r"(?<!\\)\$([^\W\d]\w*)")
_USES_IT: Final = re.compile(rb"it\b")
_VERBS: Final = frozenset("get post put patch delete head options handle".split())


class Expressions(Types):
    def __init__(self, file: File) -> None:
        super().__init__(file)
        self.is_in_annotation = False
        self._serves_routes = b"io.ktor" in file.source
        self._lambda_names: dict[int, str] = {}  # of the calls that they are given to, for `this@apply`

    # Names and members.

    def on_identifier(self, node: Node) -> Expr | None:
        name = self.name_of(node)
        return _CONSTANTS.get(name) or self.read_name(name, node)

    def on_this_expression(self, node: Node) -> Expr | None:
        label = self.name_of(first_operand(node))
        if not label:
            return self.this(node)
        return self.locals.get(f"this@{label}", Op("this", (Name(label),)))

    def on_super_expression(self, node: Node) -> Expr:
        chosen = self.type_in(node)
        return Op("class", (chosen,)) if chosen else Super()

    def on_navigation_expression(self, node: Node) -> Expr | None:
        parts = operands(node)
        if len(parts) < 2:
            return self.visit(first_operand(node))
        name = self.name_of(parts[-1])
        base = self.visit(parts[0])
        if name == "class":
            return self._class_of(Op("this", (base,)))
        return self.read_member(base, name, parts[-1], node)

    def _class_of(self, value: Expr | None) -> Expr:
        """In an annotation it is Java's, which is how frameworks read it."""
        return Builtin("Class", (value,)) if self.is_in_annotation else standard("KClass", value)

    def on_callable_reference(self, node: Node) -> Expr | None:
        parts = operands(node)
        if not parts or self.text(node).endswith("::class"):
            return self._class_of(self.type_in(node))
        name = self.name_of(parts[-1])
        if len(parts) > 1:
            return self.read_member(Op("class", (self.type_in(node),)), name, parts[-1])
        return self.mention(USE, self.unqualified(self.renamed.get(name, name)), parts[-1])

    def on_index_expression(self, node: Node) -> Expr | None:
        base, *keys = [self.visit(each) for each in operands(node)] or [None]
        return self.item_at(base, "get", keys, node)

    # Calls and lambdas.

    def on_call_expression(self, node: Node) -> Expr | None:
        target, (head, *suffixes) = self.target_of(node), operands(node)
        is_trailing = bool(suffixes) and suffixes[0].type == "annotated_lambda"
        if is_trailing and head.type == "call_expression" and operands(head)[-1].type == "value_arguments":
            head, *earlier = operands(head)
            suffixes = [*earlier, *suffixes]
        site, parts = head, operands(head)
        if head.type == "identifier":
            callee = self.callee_named(self.name_of(head))
        elif head.type == "navigation_expression" and len(parts) > 1:
            callee = self.callee_on(self.visit(parts[0]), self.name_of(site := parts[-1]))
        else:
            callee = self.visit(head)
        listed = next((each for each in suffixes if each.type == "type_arguments"), None)
        arguments, name = self.arguments(suffixes), self.name_of(site) if site.type == "identifier" else ""
        for each, _ in arguments:
            if each.type == "lambda_literal":
                self._lambda_names[each.id] = name
        result = self.call(callee, arguments, site, self.type_arguments(listed, site), target)
        return NEVER if site is head and name in _NEVER_RETURN else self._with_constant_of(name, result, node)

    def _with_constant_of(self, name: str, result: Slot, node: Node) -> Expr | None:
        """What a literal is in other languages, a call is here."""
        call = self.steps[result.index].expr
        if type(call) is not Call or not name.endswith("Of"):
            return result
        if name.endswith(("mapOf", "MapOf")):
            pairs = (self.steps[each.index].expr for each in call.args if type(each) is Slot)
            rows = [
                (each.callee.base, each.args[0], None)
                for each in pairs
                if type(each) is Call
                and type(each.callee) is Member
                and each.callee.name == names.method("to")
                and each.args
            ]
            self.tables.literal(node, rows)
            return result
        self.tables.literal(node, [(None, each, None) for each in call.args])
        return literals.listed(result, call.args)

    def arguments(self, suffixes: list[Node]) -> list[Argument]:
        found: list[Argument] = []
        for suffix in suffixes:
            if suffix.type == "annotated_lambda":
                found += (Argument(each, TRAILING) for each in operands(suffix)[-1:])
            for parts in map(operands, operands(suffix) if suffix.type == "value_arguments" else ()):
                if len(parts) > 1:
                    found.append(Argument(parts[-1], self.name_of(parts[0])))
                elif parts:  # any named ones before it are in their own places
                    found = [*(Argument(each.node) for each in found), Argument(parts[0])]
        return found

    def on_spread_expression(self, node: Node) -> Expr | None:
        return Op("item", (self.visit(first_operand(node)),))

    def on_infix_expression(self, node: Node) -> Expr | None:
        parts = operands(node)
        if len(parts) != 3:
            return self.run(parts)
        left, name = self.visit(parts[0]), self.name_of(parts[1])
        callee = Member(left, names.method(name)) if name == "to" else self.callee_on(left, name)
        return self.call(callee, [Argument(parts[2])], parts[1])

    def outline(self, node: Node) -> Expr | None:
        if node.type != "lambda_literal":
            return NEVER
        listed = first_operand(node)
        return Func((None,) * len(operands(listed)) if listed and listed.type == "lambda_parameters" else ())

    def label_for(self, callee: str, before: Sequence[Expr | None]) -> str:
        is_route = self._serves_routes and callee in _VERBS
        return labels.registered(callee, before) or (callee if is_route else "")

    def on_lambda_literal(self, node: Node) -> Expr | None:
        statements = operands(node)
        listed = statements.pop(0) if statements and statements[0].type == "lambda_parameters" else None
        with self.closure(node, self.target_of(node)) as closure:
            for position, param in enumerate(operands(listed)):
                closure.params.append(self.unpack(param, closure.parameter(position)))
            self._bind_unnamed(closure, node, has_it=listed is None)
            closure.result = self.run(statements, self.return_type)
        return closure.value

    def _bind_unnamed(self, closure: Closure, node: Node, has_it: bool) -> None:
        signature, (start, end) = closure.signature, node.byte_range
        if has_it and _USES_IT.search(self.source, start, end):
            outer = self.locals.get("it")
            self.bind("it", Op("unnamed", (signature, outer), 0) if outer else closure.parameter(0), node)
        if signature is None:
            return
        receiver = self.emit(Role.VALUE, Op("lambda receiver", (signature,)), node)
        if self.source.find(b"this", start, end) >= 0:
            self.bind("this", Op("unnamed", (signature, self.this(node)), 1), node)
            self.locals[f"this@{self._lambda_names.pop(node.id, '')}"] = receiver
        self.receivers = (receiver, *self.receivers)

    def unpack(self, node: Node, value: Expr | None, is_fixed: bool = True) -> Expr | None:
        """Declare a variable, or several from the parts of `value`."""
        if node.type == "multi_variable_declaration":
            value = self.hold(value, node)
            for position, part in enumerate(operands(node)):
                self.unpack(part, Op("position", (value,), position))
            return value
        name = self.name_of(first_operand(node))
        self.bind_variable(name, self.type_in(node), value, node, is_fixed)
        return self.locals[name]

    def on_return_expression(self, node: Node) -> Expr:
        label = node.child_by_field_name("label")
        given = next((each for each in operands(node) if each != label), None)
        if given is None:
            return NEVER
        self.label(given, labels.RETURNED)
        value = self.typed(given, self.return_type)
        if given.type == "string_literal" and value is not None:
            self.emit(Role.ESCAPE, value, node)  # it may name something, as a controller's does a view
        if label is None and self.receivers:  # it may leave the function from inside a lambda
            self.escape(value, node)
            return NEVER
        return self.returning(value, node)

    def on_throw_expression(self, node: Node) -> Expr:
        self.visit_children(node)
        return NEVER

    # Operators.

    def on_parenthesized_expression(self, node: Node) -> Expr | None:
        return self.run(operands(node), self.target_of(node))

    on_labeled_expression = on_annotated_expression = on_parenthesized_expression

    def on_unary_expression(self, node: Node) -> Expr | None:
        operator, argument = self.field_text(node, "operator"), node.child_by_field_name("argument")
        if operator in ("++", "--"):
            return self._assign(argument, is_read=True)
        value, parent = self.visit(argument), node.parent
        # The grammar reads `!a.b()` as `(!a).b()`.
        if operator == "!!" or (parent and parent.type in _CHAINS and parent.start_byte == node.start_byte):
            return value
        if operator == "!":
            return self.negated(value)
        if operator == "-" and type(value) is Literal and not isinstance(value.value, str):
            return Literal(value.type, -value.value)
        return self.operator(value, _UNARY.get(operator, operator), (), node)

    def on_binary_expression(self, node: Node) -> Expr | None:
        """Walks down the left side in a loop: a concatenation can have thousands of terms."""
        target, chain = self.target_of(node), []
        left: Node | None = node
        while left is not None and left.type == "binary_expression":
            chain.append(left)
            left = left.child_by_field_name("left")
        value = self.visit(left)
        for link in reversed(chain):
            value = self._binary(value, link, target)
        return value

    def _binary(self, left: Expr | None, node: Node, target: Expr | None) -> Expr | None:
        site, right = node.child_by_field_name("operator") or node, node.child_by_field_name("right")
        operator = site.type
        if operator == "&&":
            return self.both(left, lambda: self.visit(right))
        if operator == "||":
            return self.either(left, lambda: self.visit(right), node)
        if operator == "?:":
            other = self.typed(right, target or type_of(left))
            return self.hold(self.any_of((left, other), node), node)
        value = self.visit(right)
        if operator == "+":
            return self.sum_of(left, "plus", value, site)
        return self.operator(left, _METHODS[operator], (value,), site) if operator in _METHODS else BOOLEAN

    def on_range_expression(self, node: Node) -> Expr | None:
        first, *others = [self.visit(each) for each in operands(node)] or [None]
        return self.operator(first, "rangeTo", others, node)

    def on_in_expression(self, node: Node) -> Expr:
        item = self.visit_field(node, "left")
        self.operator(self.visit_field(node, "right"), "contains", (item,), node)
        return BOOLEAN

    def on_is_expression(self, node: Node) -> Expr:
        left = node.child_by_field_name("left")
        known = self.narrowed(
            self.text(left), self.visit(left), self.type_of(node.child_by_field_name("right")), node
        )
        return (
            self.showing({}, known)
            if any(each.type == "!is" for each in node.children)
            else self.showing(known, {})
        )

    def on_as_expression(self, node: Node) -> Expr | None:
        left, cast = node.child_by_field_name("left"), self.type_of(node.child_by_field_name("right"))
        value = self.typed(left, cast)
        if any(each.type == "as" for each in node.children) and self.text(left) in self.locals:
            self.learn(self.narrowed(self.text(left), value, cast, node))
        return cast

    def on_assignment(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        operator = self.field_text(node, "operator")
        if left is not None and left.type == "index_expression" and operator == "=":
            base, *keys = [self.visit(each) for each in operands(left)] or [None]
            self.label(right, labels.stored(self.text(left)))
            self.put_at(base, "set", keys, self.visit(right), left)
            return UNIT
        place = self._assign(left, is_read=operator != "=")
        if left is not None and self.text(left) not in self.locals:
            self.label(right, labels.stored(self.text(left).rpartition(".")[2]))
        value = self.typed(right, place)
        if operator[:1] in _METHODS:
            for name in (f"{_METHODS[operator[0]]}Assign", _METHODS[operator[0]]):
                self.operator(place, name, (value,), node)
        self.store(place, value, node, right, "set{1}")
        return UNIT

    def _assign(self, node: Node | None, is_read: bool) -> Expr | None:
        parts = operands(node)
        if node is not None and node.type == "identifier":
            return self.assign_name(self.name_of(node), node, is_read)
        if node is not None and node.type == "navigation_expression" and len(parts) > 1:
            self.locals.pop(self.text(node), None)
            return self.assign(
                Member(type_of(self.visit(parts[0])), self.name_of(parts[-1])), parts[-1], is_read
            )
        return self.visit(node)

    def delegated(self, delegate: Node | None) -> Expr | None:
        """The value of a property that is declared `by` something."""
        value = self.visit(delegate)
        call = self.steps[value.index].expr if type(value) is Slot else None
        if type(call) is Call and len(call.type_args) == 1 and not call.args:
            return call.type_args[0]  # `by inject<Cart>()`
        callee = Op(OPERATOR, (Member(type_of(value), names.method("getValue")),))
        return delegate and self.emit(Role.CALL, Call(callee, (NULL, NULL)), delegate)

    # Control flow.

    def on_block(self, node: Node) -> Expr | None:
        with self.block():
            return self.run(operands(node), self.target_of(node))

    def on_if_expression(self, node: Node) -> Expr | None:
        target, condition = self.target_of(node), node.child_by_field_name("condition")
        word = next((each.start_byte for each in node.children if each.type == "else"), node.end_byte)
        sides = [each for each in operands(node) if each != condition]
        then, otherwise = (
            [e for e in sides if (e.start_byte > word) == is_else] for is_else in (False, True)
        )
        return self.branches(
            self.visit(condition), lambda: self.run(then, target), lambda: self.run(otherwise, target), node
        )

    def on_when_expression(self, node: Node) -> Expr | None:
        target, entries, values = self.target_of(node), operands(node), []
        with self.block():
            name, subject = "", None
            if entries and entries[0].type == "when_subject" and (parts := operands(entries.pop(0))):
                name, subject = self.text(parts[-1]), self.hold(self.visit(parts[-1]), node)
                if len(parts) > 1:
                    name, subject = self.name_of(first_operand(parts[0])), self.unpack(parts[0], subject)
            for entry in entries:
                conditions = entry.children_by_field_name("condition")
                outcomes = [self._case(each, name, subject) for each in conditions if each.is_named]
                with self.block(
                    self.shown_by_any([held for held, _ in outcomes], entry) if outcomes else None
                ):
                    values.append(self.run([e for e in operands(entry) if e not in conditions], target))
                for _, failed in outcomes:
                    self.learn(failed)
        result = self.any_of(values, node)
        return None if result is NEVER and not self.source.count(b"else", *node.byte_range) else result

    def _case(self, condition: Node, name: str, subject: Expr | None) -> tuple[Locals, Locals]:
        if condition.type != "type_test":
            return self.shown_by(self.visit(condition))
        known = self.narrowed(name, subject, self.type_in(condition), condition)
        return ({}, known) if self.text(condition).startswith("!") else (known, {})

    def on_for_statement(self, node: Node) -> None:
        parts = [each for each in operands(node) if each.type != "label"]
        with self.block():
            if len(parts) > 1 and parts[0].type in _VARIABLES:
                items = self.visit(parts[1])
                self.unpack(parts[0], Op("item", (items,)))
                parts = parts[2:]
            self.run(parts)

    def on_while_statement(self, node: Node) -> None:
        condition = node.child_by_field_name("condition")
        with self.block(self.shown_by(self.visit(condition))[0]):
            self.run([each for each in operands(node) if each != condition])

    def on_do_while_statement(self, node: Node) -> None:
        with self.block():  # the condition sees the body's variables
            for part in operands(node):
                self.run(operands(part) if part.type == "block" else [part])

    def on_try_expression(self, node: Node) -> Expr | None:
        target, values = self.target_of(node), []
        for part in operands(node):
            with self.block():
                inner = operands(part) if part.type == "catch_block" else [part]
                if len(inner) > 2:
                    self.bind(self.name_of(inner[0]), self.type_in(part), part)
                value = self.run(inner[-1:], target)
            values += [] if part.type == "finally_block" else [value]
        return self.any_of(values, node)

    def on_user_type(self, node: Node) -> Expr | None:
        return self.type_of(node)

    # Literals.

    def on_string_literal(self, node: Node) -> Expr | None:
        quotes = 3 if node.type == "multiline_string_literal" else 1
        parts: list[str | Expr | None] = []
        start = node.start_byte + quotes
        for child in (*(each for each in node.named_children if each.type == "interpolation"), None):
            text = self.source[start : child.start_byte if child else node.end_byte - quotes].decode(
                errors="replace"
            )
            for number, piece in enumerate(_NAME_IN_TEXT.split(text) if "$" in text else (text,)):
                if piece:
                    parts.append(self.read_name(piece, node) if number % 2 and piece != "this" else piece)
            if child is not None:
                parts.append(self.visit(first_operand(child)))
                start = child.end_byte
        return self.template(parts)

    on_multiline_string_literal = on_string_literal

    def on_character_literal(self, node: Node) -> Expr | None:
        return literals.text(Builtin("char"), self.text(node)[1:-1])

    def on_number_literal(self, node: Node) -> Expr | None:
        written = self.text(node)
        return literals.number(
            Builtin("long" if written.endswith("L") else "int"), written.rstrip("L").replace("_", "")
        )

    def on_float_literal(self, node: Node) -> Expr | None:
        written = self.text(node)
        return literals.number(Builtin("float" if written[-1:] in "fF" else "double"), written.rstrip("fF"))

    def on_collection_literal(self, node: Node) -> Expr:
        return Listed(None, tuple([self.visit(item) for item in operands(node)]))
