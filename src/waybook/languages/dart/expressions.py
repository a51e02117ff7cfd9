"""Dart's expressions and statements.

The grammar has no node for `cart.add(1)`: it gives `cart`, `.add` and `(1)` side by side, among whatever else
their parent has. `terms` groups them again.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Final

from tree_sitter import Node

from waybook.languages import labels, literals
from waybook.languages.dart.types import BOOLEAN, PATTERNS, VOID, Types, record_of
from waybook.languages.lowering import Locals, first_operand, has_token, operands
from waybook.languages.typed.lowering import Argument
from waybook.languages.typed.names import NEVER
from waybook.resolve.facts import NULL, Builtin, Expr, Func, Literal, Member, Op, Super, type_of

Term = list[Node]
_MEMBERS: Final = frozenset(
    {"unconditional_assignable_selector", "conditional_assignable_selector", "cascade_selector"}
)
_SUFFIXES: Final = _MEMBERS | {"selector", "cascade_section", "argument_part"}
_NO_VALUES: Final = frozenset(
    "label type_identifier type_arguments const_builtin final_builtin inferred_type case_builtin annotation "
    "nullable_type function_type record_type void_type type_test type_cast".split()
)


def terms(nodes: Sequence[Node]) -> list[Term]:
    found: list[Term] = []
    for node in nodes:
        kind = node.type
        if kind in _SUFFIXES and found:
            found[-1].append(node)
        elif node.is_named and not (node.is_extra or kind in _NO_VALUES or kind.endswith("_operator")):
            found.append([node])
    return found


def after(node: Node, token: str, until: str = "") -> list[Node]:
    """Its children between two tokens."""
    kinds = [each.type for each in node.children]
    start = kinds.index(token) + 1 if token in kinds else len(kinds)
    return node.children[start : kinds.index(until, start) if until in kinds[start:] else None]


class Expressions(Types):
    def value(self, nodes: Sequence[Node], target: Expr | None = None) -> Expr | None:
        """That of the last expression among `nodes`."""
        found = terms(nodes)
        for each in found[:-1]:
            self.term(each)
        return self.term(found[-1], target) if found else None

    def visit_children(self, node: Node) -> None:
        self.value(node.named_children)

    def visit(self, node: Node | None) -> Expr | None:
        if node is None or node.type in self._handlers:
            return super().visit(node)
        return self.value(node.named_children, self.target_of(node))

    def term(self, parts: Term, target: Expr | None = None) -> Expr | None:
        if len(parts) == 1:
            return self.typed(parts[0], target)
        cascades = [each for each in parts if each.type == "cascade_section"]
        value = self._chain(None, parts[: len(parts) - len(cascades)], target)
        value = self.hold(value, parts[0]) if cascades else value
        for section in cascades:
            assigned = after(section, "=")
            steps = [each for each in operands(section) if each not in assigned]
            if assigned:
                self._assign(value, steps, "=", assigned, section)
            else:
                self._chain(value, steps, None)
        return value

    def _chain(self, value: Expr | None, parts: Term, target: Expr | None) -> Expr | None:
        """A name is read only once it is clear that no arguments follow it."""
        name: Node | None = None
        is_bare, type_args = False, tuple[Expr | None, ...]()
        for number, part in enumerate(parts):
            node = (first_operand(part) or part) if part.type == "selector" else part
            kind = node.type
            if kind == "argument_part":
                written = (
                    tuple(self.types_in(node.children[0].children)) if node.child_count > 1 else type_args
                )
                written = written or self.hidden_after(name)
                callee = value if name is None else self._callee(value, name, is_bare)
                arguments, is_last = self.arguments(node.children[-1]), number == len(parts) - 1
                value = self.call(callee, arguments, name or node, written, target if is_last else None)
                name, type_args = None, ()
            elif kind == "type_arguments":
                type_args = tuple(self.types_in(node.children))
            elif kind != "selector":  # that one is `!`
                value, inner = (
                    self._read(value, name, is_bare),
                    first_operand(node) if kind in _MEMBERS else node,
                )
                name, is_bare = inner if inner and inner.type == "identifier" else None, inner is node
                if inner is not None and inner.type == "index_selector":
                    value = self.item_at(value, "[]", [self.visit(inner)], inner)
                elif name is None:
                    value = self.typed(node, target if len(parts) == 1 else None)
        return self._read(value, name, is_bare)

    def _callee(self, base: Expr | None, name: Node, is_bare: bool) -> Expr | None:
        text = self.text(name)
        if text.startswith("."):  # a member of the type that the context wants
            return None
        return self.callee_named(text) if is_bare else self.callee_on(base, text)

    def _read(self, base: Expr | None, name: Node | None, is_bare: bool) -> Expr | None:
        if name is None:
            return base
        return self.on_identifier(name) if is_bare else self.read_member(base, self.text(name), name)

    def arguments(self, listed: Node | None) -> list[Argument]:
        found = [
            Argument(
                each, self.text(first_operand(first_operand(each))) if each.type == "named_argument" else ""
            )
            for each in operands(listed)
        ]
        return sorted(found, key=lambda each: bool(each.keyword))

    def outline(self, node: Node) -> Expr | None:
        last = node.named_children[-1] if node.named_child_count else node
        return Func() if last.type == "function_expression" else NEVER

    def on_argument(self, node: Node) -> Expr | None:
        self.hand_on_label(node, node.named_children[-1] if node.named_child_count else None)
        return self.value(node.named_children, self.target_of(node))

    def on_identifier(self, node: Node) -> Expr | None:
        name = self.text(node)
        return None if name.startswith(".") else self.read_name(name, node)

    on_identifier_dollar_escaped = on_identifier

    def on_this(self, node: Node) -> Expr | None:
        return self.this(node)

    def on_super(self, node: Node) -> Expr:
        return Super()

    def on_new_expression(self, node: Node) -> Expr | None:
        names = [each for each in node.named_children if each.type in ("type_identifier", "identifier")]
        listed = next((each for each in node.named_children if each.type == "type_arguments"), None)
        value = None
        for number, name in enumerate(names[:-1]):
            value = self._read(value, name, not number)
        if not names:
            return None
        type_args = tuple(self.types_in(listed.children)) if listed else ()
        callee = self._callee(value, names[-1], len(names) == 1)
        return self.call(
            callee, self.arguments(node.children[-1]), names[-1], type_args, self.target_of(node)
        )

    on_const_object_expression = on_constructor_invocation = on_new_expression

    def on_function_expression(self, node: Node) -> Expr | None:
        with self.closure(node, self.target_of(node)) as closure:
            for position, (each, passing, _) in enumerate(
                self.parameter_nodes(node.child_by_field_name("parameters"))
            ):
                param = self.parameter(each, passing)
                closure.params.append(self.bind(param.name, param.type or closure.parameter(position), each))
            body = node.child_by_field_name("body")
            value = self.value(operands(body), self.return_type)
            closure.result = value if body is not None and has_token(body, "=>") else NEVER
        return closure.value

    # Operators.

    def on_assignment_expression(self, node: Node) -> Expr | None:
        left, sign = node.child_by_field_name("left"), node.child_by_field_name("operator")
        right = [each for each in node.children if sign and each.start_byte >= sign.end_byte]
        return self._assign(None, operands(left), self.text(sign), right, node)

    on_assignment_expression_without_cascade = on_assignment_expression

    def _assign(
        self, base: Expr | None, parts: Term, sign: str, right: list[Node], node: Node
    ) -> Expr | None:
        last = (
            first_operand(parts[-1])
            if parts and parts[-1].type == "selector"
            else parts[-1]
            if parts
            else None
        )
        inner = first_operand(last) if last is not None and last.type in _MEMBERS else last
        base, given = self._chain(base, parts[:-1], None), right[0] if len(right) == 1 else None
        if inner is not None and inner.type == "index_selector":
            key = self.visit(inner)
            if sign != "=":
                self.operator(base, "[]", [key], inner)
            self.put_at(base, "[]=", [key], value := self.value(right), inner)
            return value
        if inner is None or inner.type != "identifier":
            return self.value(right)
        name = self.text(inner)
        if inner is last:
            place = self.assign_name(name, inner, sign != "=")
        else:
            place = self.assign(Member(type_of(base), name), inner, sign != "=")
        if inner is not last or name not in self.locals:
            self.label(given, labels.stored(name))
        value = self.value(right, place)
        self.store(place, value, node, given, "{0}=")
        return value if sign == "=" else place

    def on_assignable_expression(self, node: Node) -> Expr | None:
        """Of `++` or `--`."""
        return self._assign(None, operands(node), "+=", [], node)

    def on_unary_expression(self, node: Node) -> Expr | None:
        value, sign = self.value(node.named_children, self.target_of(node)), self.source[node.start_byte]
        return self.negated(value) if sign == ord("!") else self.varying(value)

    def on_await_expression(self, node: Node) -> Expr:
        return Op("awaited", (self.value(node.named_children),))

    def on_logical_and_expression(self, node: Node) -> Expr | None:
        first, *others = terms(node.children) or [[]]
        value = self.value(first)
        for each in others:
            if node.type == "logical_and_expression":
                value = self.both(value, partial(self.term, each))
            else:
                value = self.either(value, partial(self.term, each), node)
        return value

    on_logical_or_expression = on_logical_and_expression

    def on_additive_expression(self, node: Node) -> Expr | None:
        first, *others = terms(node.children) or [[]]
        value = self.value(first)
        for each in others:
            sign = each[0].prev_sibling or node
            name, right = self.text(sign), self.term(each)
            value = (
                self.sum_of(value, name, right, sign)
                if name == "+"
                else self.operator(value, name, (right,), sign)
            )
        return value

    on_multiplicative_expression = on_shift_expression = on_additive_expression
    on_bitwise_or_expression = on_bitwise_and_expression = on_bitwise_xor_expression = on_additive_expression

    def on_equality_expression(self, node: Node) -> Expr:
        self.visit_children(node)
        return BOOLEAN

    on_relational_expression = on_equality_expression

    def on_if_null_expression(self, node: Node) -> Expr | None:
        target = self.target_of(node)
        return self.any_of([self.term(each, target) for each in terms(node.children)], node)

    def on_conditional_expression(self, node: Node) -> Expr | None:
        target, parts = self.target_of(node), terms(node.children)
        condition, then, otherwise = (parts[n] if n < len(parts) else [] for n in range(3))
        return self.branches(
            self.value(condition),
            lambda: self.value(then, target),
            lambda: self.value(otherwise, target),
            node,
        )

    def on_type_test_expression(self, node: Node) -> Expr:
        *subject, test = node.named_children
        name = self.text(subject[0]) if len(subject) == 1 else ""
        known = self.narrowed(name, self.value(subject), self.type_in(test), node)
        return (
            self.showing({}, known)
            if self.text(first_operand(test)).endswith("!")
            else self.showing(known, {})
        )

    def on_type_cast_expression(self, node: Node) -> Expr | None:
        self.visit_children(node)
        return self.type_in(node.named_children[-1])

    def on_throw_expression(self, node: Node) -> Expr:
        self.visit_children(node)
        return NEVER

    on_throw_expression_without_cascade = on_rethrow_expression = on_throw_expression

    # Statements.

    def on_block(self, node: Node) -> Expr | None:
        with self.block():
            return NEVER if self.run(operands(node)) is NEVER else VOID

    def on_break_statement(self, node: Node) -> Expr:
        return NEVER

    on_continue_statement = on_break_statement

    def on_return_statement(self, node: Node) -> Expr:
        if not (parts := operands(node)):
            return NEVER
        self.label(parts[0], labels.RETURNED)
        return self.returning(self.value(parts, self.return_type), node)

    def on_initialized_variable_definition(self, node: Node) -> None:
        declared, is_fixed = self.type_in(node), self.text(node).startswith(("final", "const"))
        for each in (node, *(part for part in node.named_children if part.type == "initialized_identifier")):
            name = next((part for part in each.named_children if part.type == "identifier"), None)
            value = self.value(after(each, "=", ","), declared)
            self.bind_variable(self.text(name), declared, value, each, is_fixed)

    def on_pattern_variable_declaration(self, node: Node) -> None:
        value = self.value(after(node, "="))
        for each in (part for part in node.named_children if part.type in PATTERNS):
            self.pattern(each, value, declares=True)

    def on_if_statement(self, node: Node) -> Expr | None:
        head = after(node, "(", ")")
        then, otherwise = (node.children_by_field_name(field) for field in ("consequence", "alternative"))
        if has_token(node, "case"):
            subject = (
                head[: [each.type for each in head].index("case")]
                if any(e.type == "case" for e in head)
                else []
            )
            with self.block():
                self._case(head[len(subject) :], subject, self.hold(self.value(subject), node))
                first = self.value(then)
            return self.any_of([first, self.value(otherwise)], node)
        return self.branches(self.value(head), lambda: self.value(then), lambda: self.value(otherwise), node)

    on_if_element = on_if_statement

    def _case(self, parts: list[Node], subject: list[Node], value: Expr | None) -> Expr | None:
        """The patterns among `parts`, and then the rest."""
        known: list[Locals] = []
        for each in (part for part in parts if part.type in PATTERNS):
            name = self.text(subject[0]).strip("()") if len(subject) == 1 else ""
            known.append(self.narrowed(name, value, self.pattern(each, value), each))
        if known:
            self.learn(self.shown_by_any(known, parts[0]))
        return self.value([part for part in parts if part.type not in PATTERNS])

    def on_switch_statement(self, node: Node) -> Expr | None:
        condition = node.child_by_field_name("condition")
        value, results = self.hold(self.visit(condition), node), []
        bodies = node.children_by_field_name("body")
        for case in operands(bodies[0]) if len(bodies) == 1 else (each for each in bodies if each.is_named):
            with self.block():
                results.append(self._case(case.children, [condition] if condition else [], value))
        return self.any_of(results, node) if node.type == "switch_expression" and results else None

    on_switch_expression = on_switch_statement

    def on_for_statement(self, node: Node) -> Expr | None:
        head = next((each for each in node.named_children if each.type == "for_loop_parts"), None)
        with self.block():
            if head is not None and has_token(head, "in"):
                item = Op("item", (self.value(after(head, "in")),))
                if name := head.child_by_field_name("name"):
                    self.bind_variable(self.text(name), self.type_in(head), self.hold(item, head), head, True)
                for each in (part for part in head.named_children if part.type in PATTERNS):
                    self.pattern(each, item, declares=True)
            else:
                self.visit(head)
            value = self.value(node.children_by_field_name("body"))
        return value if node.type == "for_element" else None

    on_for_element = on_for_statement

    def on_while_statement(self, node: Node) -> None:
        with self.block(self.shown_by(self.visit_field(node, "condition"))[0]):
            self.visit_field(node, "body")

    def on_do_statement(self, node: Node) -> None:
        self.visit_children(node)

    def on_try_statement(self, node: Node) -> None:
        since: list[Node] = []
        for part in node.children:
            since.append(part)
            if part.type in ("block", "finally_clause"):
                with self.block():
                    caught = next(iter(self.types_in(since)), None)
                    clause = next((each for each in since if each.type == "catch_clause"), None)
                    for number, name in enumerate(operands(first_operand(clause))):
                        self.bind(self.text(name), None if number else caught, name)
                    self.visit(part)
                since = []

    # Literals.

    def on_string_literal(self, node: Node) -> Expr | None:
        parts: list[str | Expr | None] = []
        start = None
        for child in node.children:
            is_quote = child.type.endswith(("'", '"'))
            if start is not None and (is_quote or child.type == "template_substitution"):
                parts += filter(None, [self.source[start : child.start_byte].decode(errors="replace")])
                start = None if is_quote else child.end_byte
            elif is_quote:
                start = child.end_byte
            if child.type == "template_substitution":
                parts.append(self.value(child.named_children))
        return self.template(parts)

    def on_list_literal(self, node: Node) -> Expr | None:
        target, listed = (
            self.target_of(node),
            next((e for e in node.named_children if e.type == "type_arguments"), None),
        )
        declared = tuple(self.types_in(listed.children)) if listed else ()
        rows: list[tuple[Expr | None, Expr | None, Node]] = []
        for each in terms(node.children):
            if each[0].type == "pair":
                key = self.value(each[0].children_by_field_name("key"))
                rows.append((key or Op("null"), self.value(each[0].children_by_field_name("value")), each[0]))
            else:
                rows.append((None, self.term(each), each[0]))
        is_map = len(declared) == 2 or (not declared and (not rows or rows[0][0] is not None))
        name = "List" if node.type == "list_literal" else "Map" if is_map else "Set"
        value = self.collection(name, rows, node)
        return Builtin(name, declared) if declared else value if rows or target is None else target

    on_set_or_map_literal = on_list_literal

    def on_spread_element(self, node: Node) -> Expr:
        return Op("item", (self.value(node.named_children),))

    def on_record_literal(self, node: Node) -> Expr:
        fields = [each for each in operands(node) if each.type == "record_field"]
        named = [
            self.text(first_operand(e)).rstrip(":") if e.named_children[0].type == "label" else ""
            for e in fields
        ]
        return record_of(
            [(name, type_of(self.value(e.named_children))) for name, e in zip(named, fields, strict=True)]
        )

    def on_decimal_integer_literal(self, node: Node) -> Expr | None:
        return literals.number(Builtin("int"), self.text(node))

    on_hex_integer_literal = on_decimal_integer_literal

    def on_decimal_floating_point_literal(self, node: Node) -> Expr | None:
        return literals.number(Builtin("double"), self.text(node))

    def on_true(self, node: Node) -> Expr:
        return Literal(BOOLEAN, node.type == "true")

    on_false = on_true

    def on_null_literal(self, node: Node) -> Expr:
        return NULL

    def on_symbol_literal(self, node: Node) -> None:
        """Its name is no variable."""
