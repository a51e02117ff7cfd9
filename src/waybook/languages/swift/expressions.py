"""Swift's expressions, statements and patterns.

The grammar reads `a + b.c()` as `(a + b.c)()`, and `!a.b` as `(!a).b`. So what follows such an operator's
expression is handed down to its last operand, as `_suffixes`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from waybook.languages import labels, literals
from waybook.languages.lowering import USE, first_operand, has_token, operands
from waybook.languages.swift.names import IMPLICIT_MEMBER, UNLABELLED
from waybook.languages.swift.types import BOOLEAN, VOID, Types, is_type, tuple_of
from waybook.languages.typed.lowering import Argument
from waybook.languages.typed.names import NEVER, OPERATOR, TRAILING, method
from waybook.resolve.facts import (
    CONSTRUCTOR,
    NULL,
    Builtin,
    Expr,
    Func,
    Literal,
    Member,
    Name,
    Op,
    Record,
    Super,
    This,
    type_of,
)

_CHAINS: Final = ("call_expression", "navigation_expression", "postfix_expression")
_TESTS: Final = "equality comparison conjunction disjunction".split()
_OPERATIONS: Final = "additive multiplicative infix range nil_coalescing ternary try await prefix".split()
_ENDS_IN_AN_OPERAND: Final = frozenset(
    {
        "bitwise_operation",
        "open_start_range_expression",
        *(f"{name}_expression" for name in _TESTS + _OPERATIONS),
    }
)
_NEVER_RETURN: Final = frozenset({"fatalError", "preconditionFailure"})
_IMPLICIT_MEMBER: Final = re.compile(rb"\.`?(\w+)")
_NUMBERED: Final = re.compile(rb"\$(\d)")


class Expressions(Types):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._suffixes: dict[int, list[Node]] = {}

    def visit(self, node: Node | None) -> Expr | None:
        if self._suffixes and node is not None and node.id in self._suffixes:
            return self.on_call_expression(node)
        return super().visit(node)

    # Names, members and calls.

    def on_simple_identifier(self, node: Node) -> Expr | None:
        name = self.name_of(node)
        if name == "self":
            return self.on_self_expression(node)
        if name == "Self":
            return Op("class of", (This(),))
        if name in self.fixed_types:
            return Op("class of", (self.fixed_types[name],))
        if name.startswith(("$", "_")) and name not in self.locals and not name[1:].isidentifier():
            return VOID if name == "()" else None
        if name.startswith("$") and name not in self.locals:  # a binding to it, of an external type
            self.read_name(name[1:], node)
            return Op("external")
        return self.read_name(name, node)

    def on_self_expression(self, node: Node) -> Expr | None:
        return self.locals.get("self") or This()

    def on_super_expression(self, node: Node) -> Expr:
        return Super()

    def on_user_type(self, node: Node) -> Expr:
        return Op("class of", (self.type_of(node),))

    on_array_type = on_dictionary_type = on_user_type

    def on_call_expression(self, node: Node) -> Expr | None:
        target, suffixes = self.target_of(node), self._suffixes.pop(node.id, [])
        while node.type in _CHAINS and len(parts := operands(node)) > (node.type != "postfix_expression"):
            suffixes, node = (
                [*(each for each in parts[1:] if each.type.endswith("_suffix")), *suffixes],
                parts[0],
            )
        is_implicit = node.type == "prefix_expression" and self.source.startswith(b".", node.start_byte)
        if node.type in _ENDS_IN_AN_OPERAND and not is_implicit and (parts := operands(node)):
            self._suffixes[parts[-1].id] = suffixes
            return self.typed(node, target)
        if is_implicit:  # `.shared`, of the type that the context wants
            return self._chain(
                Op("class of", (self.hold(target, node),)), operands(node)[-1], suffixes, target
            )
        if node.type == "simple_identifier":
            return self._chain(NEVER, node, suffixes, target)
        if node.type == "lambda_literal" and len(suffixes) == 1:  # it is run on the spot
            return self._chain(self.typed(node, Func((), target)), None, suffixes, target)
        if node.type == "key_path_expression":
            return self._key_path(node, suffixes, target)
        return self._chain(self._head(node, bool(suffixes)), None, suffixes, target)

    on_navigation_expression = on_postfix_expression = on_call_expression

    def _head(self, node: Node, has_suffixes: bool) -> Expr | None:
        """`[Item]()` starts with a type."""
        items = operands(node)
        if has_suffixes and node.type in ("array_literal", "dictionary_literal") and 0 < len(items) <= 2:
            names = [self.text(each) for each in items]
            if all(re.fullmatch(r"[A-Z][\w.]*", name) for name in names) and self.source[
                node.end_byte
            ] == ord("("):
                args = tuple(
                    self.type_named(n.split("."), (), each) for n, each in zip(names, items, strict=True)
                )
                return Op(
                    "class of", (Builtin("Array" if node.type == "array_literal" else "Dictionary", args),)
                )
        return super().visit(node) if node.type not in _CHAINS else None

    def _chain(
        self, value: Expr | None, name: Node | None, suffixes: list[Node], target: Expr | None
    ) -> Expr | None:
        """`name` is a member of `value`, or a bare name if that is `NEVER`."""
        position = 0
        while position < len(suffixes):
            suffix, position = suffixes[position], position + 1
            if suffix.type == "navigation_suffix":
                value, name = self._read(value, name), suffix.child_by_field_name("suffix")
                continue
            group = [suffix]
            if position < len(suffixes) and self.source.startswith(b"{", suffixes[position].start_byte):
                group, position = [suffix, suffixes[position]], position + 1
            value, name = self._apply(value, name, group, target if position == len(suffixes) else None), None
            if value is NEVER:
                return value
        return self._read(value, name)

    def _read(self, base: Expr | None, name: Node | None) -> Expr | None:
        text = self.name_of(name)
        if name is None or text == "self":
            return base
        if base is NEVER:
            return self.on_simple_identifier(name)
        return self.read_member(base, CONSTRUCTOR if text == "init" else text.removeprefix("$"), name)

    def _apply(
        self, base: Expr | None, name: Node | None, group: list[Node], target: Expr | None
    ) -> Expr | None:
        text, arguments = self.name_of(name), self.arguments(group)
        if self.source.startswith(b"[", group[0].start_byte):
            base, site = self._read(base, name), group[0]
            result = self.call(Op(OPERATOR, (Member(type_of(base), method("subscript")),)), arguments, site)
            return Op("declared", (result, Op("index", (base, *self.arguments_of(result)[:1]))))
        if group[0].named_child_count and self._only_labels(group[0].named_children[0]):
            return self._read(base, name)  # `show(item:)` names a function
        if name is None or (base is NEVER and text == "Self"):
            callee = self._read(base, name)
        elif text == "init":
            callee = Op("initialiser", (This() if base is NEVER else base,))
        elif base is NEVER and text == "defer":
            return self.run([each.node for each in arguments]) and None
        else:
            callee = self.callee_named(text) if base is NEVER else self.callee_on(base, text)
        result = self.call(callee, arguments, name or group[0], target=target)
        return NEVER if base is NEVER and text in _NEVER_RETURN else result

    @staticmethod
    def _only_labels(listed: Node) -> bool:
        first = first_operand(listed)
        return first is not None and first.child_by_field_name("reference_specifier") is not None

    def arguments(self, suffixes: Sequence[Node]) -> list[Argument]:
        found: list[Argument] = []
        label = TRAILING
        for part in (each for suffix in suffixes for each in operands(suffix)):
            if part.type == "simple_identifier":
                label = self.name_of(part)
            elif part.type == "lambda_literal":
                found.append(Argument(part, label))
            for each in operands(part) if part.type == "value_arguments" else ():
                if inner := operands(each):
                    name = each.child_by_field_name("name")
                    found.append(Argument(inner[-1], self.name_of(name) or UNLABELLED))
        return found

    def on_constructor_expression(self, node: Node) -> Expr | None:
        written, *suffixes = operands(node)
        return self.call(Op("class of", (self.type_of(written),)), self.arguments(suffixes), written)

    def on_macro_invocation(self, node: Node) -> None:
        self.run([each.node for each in self.arguments(operands(node)[1:])])

    def on_selector_expression(self, node: Node) -> Expr | None:
        self.run(operands(node))
        return None

    def on_key_path_expression(self, node: Node) -> Expr | None:
        return self._key_path(node, [], self.target_of(node))

    def _key_path(self, node: Node, suffixes: list[Node], target: Expr | None) -> Expr | None:
        """`\\.total` is the function that reads it."""
        with self.closure(node, target) as closure:
            root = next((each for each in operands(node) if each.type == "type_identifier"), None)
            value = self.type_named([self.name_of(root)], (), root) if root else closure.parameter(0)
            for name in (each for each in operands(node) if each.type == "simple_identifier"):
                value = self._read(value, name)
            closure.result = self._chain(value, None, suffixes, None)
        return closure.value

    def outline(self, node: Node) -> Expr | None:
        if node.type == "lambda_literal":
            return Func((None,) * len(self._lambda_parameters(node)))
        first = self.source[node.start_byte : node.start_byte + 2]
        if member := _IMPLICIT_MEMBER.match(self.source, node.start_byte):
            return Record((IMPLICIT_MEMBER, member[1].decode()), ())
        return Func() if first[:1] == b"\\" else None if first == b"[." else NEVER

    def _lambda_parameters(self, node: Node) -> list[Node]:
        listed = first_operand(node.child_by_field_name("type"))
        return (
            operands(listed)
            if listed is not None and listed.type == "lambda_function_type_parameters"
            else []
        )

    def on_lambda_literal(self, node: Node) -> Expr | None:
        params, captures = self._lambda_parameters(node), operands(node.child_by_field_name("captures"))
        with self.closure(node, self.target_of(node)) as closure:
            for each in captures:
                if given := each.child_by_field_name("value"):
                    self.bind(self.field_text(each, "name"), self.visit(given), each)
            for position, param in enumerate(params):
                known = self.type_in(param) or closure.parameter(position, len(params))
                closure.params.append(self.bind(self.field_text(param, "name"), known, param))
            numbers = set() if params else set(map(int, _NUMBERED.findall(self.source, *node.byte_range)))
            for number in sorted(numbers):
                self.bind(f"${number}", closure.parameter(number, max(numbers) + 1), node)
            self.return_type = (
                declared := self.type_in(node.child_by_field_name("type"))
            ) or self.return_type
            closure.result = self.body(node, self.return_type)
            if declared is not None:
                closure.result, self.returns = declared, []
        return closure.value

    def body(self, node: Node | None, target: Expr | None) -> Expr | None:
        """A single expression is the result."""
        statements = operands(next((each for each in operands(node) if each.type == "statements"), None))
        value = self.run(statements, target if len(statements) == 1 else None)
        return value if len(statements) == 1 else NEVER

    # Operators.

    def on_prefix_expression(self, node: Node) -> Expr | None:
        if self.source.startswith(b".", node.start_byte):
            return self.on_call_expression(node)
        value, sign = self.run(operands(node)[-1:], self.target_of(node)), self.text(node)[:1]
        if sign == "-" and type(value) is Literal and not isinstance(value.value, str):
            return Literal(value.type, -value.value)
        return BOOLEAN if sign == "!" else self.varying(value)

    def on_try_expression(self, node: Node) -> Expr | None:
        return self.run(operands(node)[-1:], self.target_of(node))

    on_await_expression = on_directly_assignable_expression = on_interpolated_expression = on_try_expression

    def on_additive_expression(self, node: Node) -> Expr | None:
        """What an operator gives is taken to be of its first operand's type."""
        parts = [each for each in operands(node) if each.type != "custom_operator"]
        first = self.typed(parts[0], self.target_of(node)) if parts else None
        others = [self.typed(each, type_of(first)) for each in parts[1:]]
        if node.type == "nil_coalescing_expression":
            return self.any_of([first, *others[:1]] if first is None else [first], node)
        if node.type.partition("_")[0] in _TESTS:
            return BOOLEAN
        if any(each.type == "custom_operator" for each in node.children):
            return None
        if node.type == "range_expression":
            return Builtin("Range", (type_of(first),))
        return literals.joined(first, [first, *others]) if has_token(node, "+") else self.varying(first)

    on_multiplicative_expression = on_bitwise_operation = on_infix_expression = on_additive_expression
    on_equality_expression = on_comparison_expression = on_range_expression = on_additive_expression
    on_conjunction_expression = on_disjunction_expression = on_nil_coalescing_expression = (
        on_additive_expression
    )

    def on_open_start_range_expression(self, node: Node) -> Expr:
        return Builtin("Range", (type_of(self.run(operands(node))),))

    on_open_end_range_expression = on_open_start_range_expression

    def on_ternary_expression(self, node: Node) -> Expr | None:
        target, parts = self.target_of(node), operands(node)
        self.run(parts[:1])
        return self.any_of([self.typed(each, target) for each in parts[1:]], node)

    def on_as_expression(self, node: Node) -> Expr | None:
        cast = self.type_of(next(filter(is_type, operands(node)[1:]), None))
        self.typed(first_operand(node), cast)
        return cast if node.type == "as_expression" else BOOLEAN

    on_check_expression = on_as_expression

    def on_tuple_expression(self, node: Node) -> Expr | None:
        values = node.children_by_field_name("value")
        if len(values) == 1:
            return self.typed(values[0], self.target_of(node))
        names = {each.next_named_sibling: self.name_of(each) for each in node.children_by_field_name("name")}
        return tuple_of(
            [(names.get(each, ""), type_of(self.visit(each))) for each in values if each.is_named]
        )

    def on_assignment(self, node: Node) -> Expr:
        left, right = first_operand(first_operand(node)), operands(node)[-1]
        is_read, parts = self.field_text(node, "operator") != "=", operands(left)
        name = (
            parts[-1].child_by_field_name("suffix") if left and left.type == "navigation_expression" else None
        )
        if name is not None:
            place: Expr | None = self.assign(
                Member(type_of(self.visit(parts[0])), self.name_of(name)), name, is_read
            )
        elif left is not None and left.type == "simple_identifier" and self.text(left) != "_":
            place = self.assign_name(self.name_of(left), left, is_read)
        else:
            place = self.visit(left)
        if self.text(left) not in self.locals:
            self.label(right, labels.stored(self.text(name or left)))
        value = self.typed(right, place)
        if type(place) is Op and place.name == "declared":
            self.tables.put(place.operands[-1], value, node)
        self.store(place, value, node, right, "{0}=")
        return VOID

    # Statements and patterns.

    def on_statements(self, node: Node) -> Expr | None:
        with self.block():
            return self.run(operands(node), self.target_of(node))

    def on_control_transfer_statement(self, node: Node) -> Expr:
        given = operands(node)[-1:]
        if not self.source.startswith(b"return", node.start_byte) or not given:
            self.run(given if self.source.startswith(b"throw", node.start_byte) else ())
            return NEVER
        self.label(given[0], labels.RETURNED)
        return self.returning(self.typed(given[0], self.return_type), node)

    def on_if_statement(self, node: Node) -> Expr | None:
        target, children = self.target_of(node), node.children
        word = next((n for n, each in enumerate(children) if each.type == "else"), len(children))
        with self.block():
            self._conditions(node)
            values = [self.typed(each, target) for each in children[:word] if each.type == "statements"]
        values += [
            self.typed(each, target) for each in children[word + 1 :] if each.is_named and not each.is_extra
        ]
        return self.any_of(values, node) if len(values) > 1 else None

    on_while_statement = on_repeat_while_statement = on_if_statement

    def on_guard_statement(self, node: Node) -> None:
        self._conditions(node)
        self.visit(next((each for each in node.named_children if each.type == "statements"), None))

    def _conditions(self, node: Node) -> None:
        """The parts of all of them are side by side."""
        clause: list[Node] = []
        depth = 0
        for part in (*node.children[1:], None):
            kind = part.type if part else "{"
            depth += (kind == "(") - (kind == ")")
            if part is not None and (depth or kind not in (",", "{", "else")):
                clause += [] if part.is_extra or kind in ("statements", "}", "while") else [part]
            elif clause:
                self._condition(clause)
                clause = []
            if kind in ("{", "else") and node.type != "repeat_while_statement":
                break

    def _condition(self, parts: list[Node]) -> None:
        kinds = [each.type for each in parts]
        if "case" not in kinds and "value_binding_pattern" not in kinds:
            self.run([each for each in parts if each.is_named])
            return
        sign = kinds.index("=") if "=" in kinds else len(kinds)
        given = [each for each in parts[sign + 1 :] if each.is_named] or parts[-1:]
        declared = self.type_in(next((each for each in parts[:sign] if each.type == "type_annotation"), None))
        value = self.run(given, declared)
        self.pattern(parts[:sign], declared or self.hold(value, parts[0]), False)

    def pattern(self, parts: Sequence[Node], subject: Expr | None, binds: bool) -> None:
        """`parts` are a pattern's children. With `binds`, a bare name is a new variable."""
        parts = [each for each in parts if each.type not in ("case", "?") and not each.is_extra]
        if parts and parts[0].type == "value_binding_pattern":
            parts, binds = parts[1:], True
        kinds = [each.type for each in parts]
        if "as" in kinds or "is" in kinds:
            subject = self.type_of(parts[-1])
        inner = [each for each in parts if each.type in ("pattern", "switch_pattern")]
        names = [
            each
            for each in parts[: kinds.index("(") if "(" in kinds else None]
            if each.type == "simple_identifier"
        ]
        if names and ("." in kinds or "(" in kinds):
            owner = next(map(self.type_of, filter(is_type, parts[:1])), None) or subject
            name = self.name_of(names[-1])
            self.mention(USE, Member(Op("class of", (owner,)), name), names[-1])
            for position, each in enumerate(inner):
                held = Op("payload", (subject or owner, Name(name)), position if len(inner) > 1 else None)
                self.pattern(each.children, held, binds)
        elif inner:
            for position, each in enumerate(inner):
                self.pattern(
                    each.children, Op("position", (subject,), position) if len(inner) > 1 else subject, binds
                )
        elif names and binds:
            self.bind(self.name_of(names[0]), subject, names[0])
        elif parts and parts[0].type == "self_expression":
            return
        else:
            self.run([each for each in parts if each.is_named and not is_type(each)], subject)

    def on_switch_statement(self, node: Node) -> Expr | None:
        target, subject, values = self.target_of(node), self.hold(self.visit_field(node, "expr"), node), []
        for entry in (each for each in node.named_children if each.type == "switch_entry"):
            with self.block():
                for part in operands(entry):
                    if part.type == "switch_pattern":
                        self.pattern(part.children, subject, False)
                    elif part.type == "statements":
                        values.append(self.typed(part, target))
                    else:
                        self.visit(part)
        return self.any_of(values, node) if values else None

    def on_for_statement(self, node: Node) -> None:
        item, items = node.child_by_field_name("item"), node.child_by_field_name("collection")
        with self.block():
            value = self.hold(Op("item", (self.visit(items),)), node)
            self.pattern(
                item.children if item else (), value, item is not None and not has_token(item, "case")
            )
            self.run(
                [
                    each
                    for each in operands(node)
                    if each not in (item, items) and each.type != "type_annotation"
                ]
            )

    def on_catch_block(self, node: Node) -> None:
        with self.block():
            self.bind("error", None, node)
            caught = node.child_by_field_name("error")
            self.pattern(caught.children if caught else (), None, False)
            self.run([each for each in operands(node) if each != caught])

    def on_directive(self, node: Node) -> None:
        """Its names are no variables."""

    on_availability_condition = on_statement_label = on_diagnostic = on_directive

    # Literals.

    def on_line_string_literal(self, node: Node) -> Expr | None:
        parts: list[str | Expr | None] = [
            self.visit(each) if each.type == "interpolated_expression" else self.text(each)
            for each in operands(node)
        ]
        return self.template(parts)

    on_multi_line_string_literal = on_line_string_literal

    def on_raw_string_literal(self, node: Node) -> Expr:
        return self.string

    def on_array_literal(self, node: Node) -> Expr | None:
        target = self.hold(self.target_of(node), node)
        values = operands(node)
        keys: list[Expr | None] = []
        if node.type == "dictionary_literal":
            keys, values = [self.visit(each) or NULL for each in values[::2]], values[1::2]
        wanted = target and Op("literal item", (target,))
        rows = [(keys[n] if keys else None, self.typed(each, wanted), each) for n, each in enumerate(values)]
        value = self.collection("Array" if node.type == "array_literal" else "Dictionary", rows, node)
        return value if rows else target or value

    on_dictionary_literal = on_array_literal

    def on_integer_literal(self, node: Node) -> Expr | None:
        return literals.number(Builtin("Number"), self.text(node).replace("_", ""))

    on_real_literal = on_hex_literal = on_bin_literal = on_oct_literal = on_integer_literal

    def on_boolean_literal(self, node: Node) -> Expr:
        return Literal(BOOLEAN, self.text(node) == "true")

    def on_nil_literal(self, node: Node) -> Expr:
        return NULL
