"""Scala's expressions. An operator is a method like any other, and `_ + 1` a function."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from waybook.languages import labels, literals
from waybook.languages.jvm import names
from waybook.languages.jvm.scala.types import BOOLEAN, STRING, UNIT, Types, tuple_of
from waybook.languages.lowering import first_operand, has_token, operands
from waybook.languages.typed.lowering import Argument, Closure
from waybook.languages.typed.names import NEVER, OPERATOR
from waybook.resolve.facts import (
    CONSTRUCTOR,
    NULL,
    Builtin,
    Call,
    Expr,
    Func,
    Kind,
    Literal,
    Member,
    Name,
    Op,
    Role,
    Slot,
    Super,
    This,
    type_of,
)

_FUNCTIONS: Final = frozenset({"lambda_expression", "case_block", "indented_cases"})
_WRAPPERS: Final = frozenset({"block", "indented_block", "parenthesized_expression", "colon_argument"})
# A `_` anywhere in these makes a function of the whole.
_HOLD_PLACES: Final = frozenset(
    {"field_expression", "infix_expression", "prefix_expression", "postfix_expression", "call_expression"}
    | {
        "generic_function",
        "instance_expression",
        "tuple_expression",
        "assignment_expression",
        "match_expression",
    }
)
_PRECEDENCE: Final = {
    mark: level for level, marks in enumerate("| ^ & =! <> : +- */%".split(), 2) for mark in marks
}
_TYPE_OPERATORS: Final = ("asInstanceOf", "isInstanceOf", "classOf", "implicitly", "summon", "super")
_MAX_DEPTH: Final = 40


def _precedence(operator: str) -> int:
    if _assigns(operator):
        return 0
    return 1 if operator[:1].isalpha() else _PRECEDENCE.get(operator[:1], 10)


def _assigns(operator: str) -> bool:
    return (
        operator.endswith("=")
        and operator not in ("<=", ">=", "!=")
        and operator[0] != "="
        and not operator[0].isalpha()
    )


class Expressions(Types):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._filling: tuple[Closure, int] | None = None  # the function that the next `_` is a parameter of

    # Names and members.

    def on_identifier(self, node: Node) -> Expr | None:
        name = self.name_of(node)
        return (
            self.this(node) if name == "this" else Super() if name == "super" else self.read_name(name, node)
        )

    def on_operator_identifier(self, node: Node) -> Expr | None:
        return NEVER if self.text(node) == "???" else self.on_identifier(node)

    def on_field_expression(self, node: Node) -> Expr | None:
        value, field = node.child_by_field_name("value"), node.child_by_field_name("field") or node
        name = self.name_of(field)
        if name in ("this", "super"):
            return Op(name, (names.named_type(Name(self.name_of(value))),))
        return self.read_member(self.visit(value), name, field)

    def on_postfix_expression(self, node: Node) -> Expr | None:
        parts = operands(node)
        return self.read_member(self.visit(parts[0]), self.name_of(parts[-1]), parts[-1]) if parts else None

    def on_method_value(self, node: Node) -> Expr | None:
        return self.visit(first_operand(node))

    def on_vararg(self, node: Node) -> Expr | None:
        return Op("item", (self.visit(first_operand(node)),))

    def on_generic_function(self, node: Node) -> Expr | None:
        function = node.child_by_field_name("function")
        name = self.name_of(function and (function.child_by_field_name("field") or function))
        if name not in _TYPE_OPERATORS:
            return self._apply(node, None, node)
        given = (*self.type_arguments(node.child_by_field_name("type_arguments")), None)[0]
        self.visit(function and function.child_by_field_name("value"))
        if name == "super":
            return Op("class", (given,))
        return (
            BOOLEAN if name == "isInstanceOf" else Builtin("Class", (given,)) if name == "classOf" else given
        )

    # Calls.

    def on_call_expression(self, node: Node) -> Expr | None:
        return self._apply(node.child_by_field_name("function"), node.child_by_field_name("arguments"), node)

    def _apply(self, function: Node | None, listed: Node | None, node: Node) -> Expr | None:
        target, type_args = self.target_of(node), None
        is_generic = function is not None and function.type == "generic_function"
        if (
            is_generic
            and function
            and not (listed and self.field_text(function, "function").endswith(_TYPE_OPERATORS))
        ):
            type_args = function.child_by_field_name("type_arguments")
            function = function.child_by_field_name("function")
        if function is None:
            return None
        if listed is not None and has_token(listed, "using"):
            self.run(operands(listed))
            return self.visit(function)
        site = function.child_by_field_name("field") or function
        if function.type in ("identifier", "operator_identifier"):
            name = self.name_of(function)
            is_constructor = name == "this" and self.defs[self.owner].name == self._class_name()
            callee = (
                Member(Op("class", (This(),)), CONSTRUCTOR)
                if is_constructor
                else self._callee(name, function)
            )
        elif function.type == "field_expression" and self.text(site) != "this":
            callee = self.callee_on(self.visit_field(function, "value"), self.name_of(site))
        else:
            callee, site = self.visit(function), listed or function
        result = self.call(callee, self.arguments(listed), site, self.type_arguments(type_args), target)
        self._note_rows(self.text(site), result, node)
        return result

    def _callee(self, name: str, node: Node) -> Expr | None:
        return self.this(node) if name == "this" else self.callee_named(name)

    def _class_name(self) -> str:
        parent = self.defs[self.defs[self.owner].parent]
        return parent.name if parent.kind is Kind.CLASS else ""

    def _note_rows(self, callee: str, result: Slot, node: Node) -> None:
        """`Map("paid" -> ship)` is what a literal is in other languages."""
        call = self.steps[result.index].expr
        if type(call) is Call and callee in ("Map", "List", "Seq", "Vector", "Set"):
            given = [self.steps[each.index].expr if type(each) is Slot else each for each in call.args]
            pairs = [each.operands for each in given if type(each) is Op and each.name == "pair"]
            rows = [(key, value, None) for key, value in pairs or [(None, each) for each in call.args]]
            self.tables.literal(node, rows)

    def arguments(self, listed: Node | None) -> list[Argument]:
        if listed is None or listed.type != "arguments":
            return [Argument(listed)] if listed else []
        found: list[Argument] = []
        for each in operands(listed):
            left, right = each.child_by_field_name("left"), each.child_by_field_name("right")
            if each.type == "assignment_expression" and left and right and left.type == "identifier":
                found.append(Argument(right, self.name_of(left)))
            else:  # any named ones before it are in their own places
                found = [*(Argument(earlier.node) for earlier in found), Argument(each)]
        return found

    def on_infix_expression(self, node: Node) -> Expr | None:
        """The grammar gives all operators one precedence, so the terms are grouped here."""
        terms: list[Node] = []
        left: Node | None = node
        while left is not None and left.type == "infix_expression" and len(parts := operands(left)) == 3:
            terms += (parts[2], parts[1])
            left = parts[0]
        if left is node or left is None:
            return self.run(operands(node))
        return self._grouped([left, *reversed(terms)])

    def _grouped(self, terms: list[Node]) -> Expr | None:
        """Operands and operators alternate."""
        if len(terms) == 1:
            return self.visit(terms[0])
        levels = [_precedence(self.text(each)) for each in terms[1::2]]
        cuts = [2 * n + 1 for n, level in enumerate(levels) if level == min(levels)]
        groups = [terms[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(terms)], strict=True)]
        if self.text(terms[cuts[0]]).endswith(":"):  # the right side is the receiver
            values = [self._grouped(each) for each in groups]
            value = values.pop()
            for cut in reversed(cuts):
                value = self.operator(value, self.text(terms[cut]), (values.pop(),), terms[cut])
            return value
        value = self._grouped(groups[0])
        for cut, right in zip(cuts, groups[1:], strict=True):
            value = self._infix(value, terms[cut], right)
        return value

    def _infix(self, left: Expr | None, site: Node, right: list[Node]) -> Expr | None:
        name = self.name_of(site)
        if name in ("==", "!=", "eq", "ne"):
            self._grouped(right)
            return BOOLEAN
        if name in ("->", "→"):
            return self.emit(Role.VALUE, Op("pair", (left, self._grouped(right))), site)
        if name == "+" and type_of(left) is STRING:
            return self.sum_of(left, name, self._grouped(right), site)
        callee: Expr = self.callee_on(left, name)
        callee = callee if name[:1].isalpha() else Op(OPERATOR, (callee,))
        if _assigns(name):
            value = self._grouped(right)
            self.operator(left, name[:-1], (value,), site)
            if name == "+=" and len(right) == 1:
                self.note_added(Call(Member(left, "add"), (value,)), right[0])
            return self.operator(left, name, (value,), site)
        if len(right) > 1:
            return self.emit(Role.CALL, Call(callee, (self._grouped(right),)), site)
        nodes = operands(right[0]) if right[0].type in ("tuple_expression", "unit") else right
        if len(nodes) == 1 and nodes[0].type not in _WRAPPERS | _FUNCTIONS:  # a `_` in it is the whole's
            return self.emit(Role.CALL, Call(callee, (self.visit(nodes[0]),)), site)
        return self.call(callee, [Argument(each) for each in nodes], site)

    def on_prefix_expression(self, node: Node) -> Expr | None:
        value, sign = self.visit(first_operand(node)), self.text(node)[:1]
        if sign == "-" and type(value) is Literal and not isinstance(value.value, str):
            return Literal(value.type, -value.value)
        return self.operator(value, f"unary_{sign}", (), node)

    def on_assignment_expression(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or left.type == "call_expression":
            base = self.visit(left and left.child_by_field_name("function"))
            keys = [self.visit(each) for each in operands(left and left.child_by_field_name("arguments"))]
            self.put_at(base, "update", keys, self.typed(right, None), node)
            return UNIT
        field = left.child_by_field_name("field")
        if field is not None:
            place: Expr | None = self.assign(
                Member(type_of(self.visit_field(left, "value")), self.name_of(field)), field
            )
        else:
            place = (
                self.assign_name(self.name_of(left), left) if left.type == "identifier" else self.visit(left)
            )
        if self.text(left) not in self.locals:
            self.label(right, labels.stored(self.text(field or left)))
        value = self.visit(right) if self._filling else self.typed(right, place)
        self.store(place, value, node, right, "{0}_=")
        return UNIT

    # Functions.

    def _places(self, node: Node, depth: int = 0) -> int:
        """How many `_` stand for parameters of the function that `node` then is."""
        if (
            node.type not in _HOLD_PLACES
            or depth > _MAX_DEPTH
            or self.source.find(b"_", *node.byte_range) < 0
        ):
            return 0
        count = 0
        for part in node.named_children:
            if part.type in ("arguments", "parenthesized_expression"):
                count += sum(map(_is_place, part.named_children))
            else:
                count += _is_place(part) or self._places(part, depth + 1)
        return count

    def _function_in(self, node: Node) -> Node:
        while node.type in _WRAPPERS and len(parts := operands(node)) == 1:
            node = parts[0]
        return node

    def outline(self, node: Node) -> Expr | None:
        inner = self._function_in(node)
        if inner.type == "lambda_expression" or (inner.type == "colon_argument" and has_token(inner, "=>")):
            return Func((None,) * len(self._lambda_parameters(inner)))
        if inner.type in _FUNCTIONS:
            return Func()
        count = self._places(inner)
        return Func((None,) * count) if count else NEVER

    def typed(self, node: Node | None, target: Expr | None) -> Expr | None:
        count = self._places(node) if node else 0
        if node is None or not count:
            return super().typed(node, target)
        with self.closure(node, target) as closure:
            outer, self._filling = self._filling, (closure, count)
            closure.result = self.visit(node)
            self._filling = outer
        return closure.value

    def on_wildcard(self, node: Node) -> Expr | None:
        if self._filling is None:
            return None
        closure, count = self._filling
        closure.params.append(self.hold(closure.parameter(len(closure.params), count), node))
        return closure.params[-1]

    def _lambda_parameters(self, node: Node) -> list[Node]:
        field = "parameters" if node.type == "lambda_expression" else "lambda_start"
        listed = [each for each in node.children_by_field_name(field) if each.is_named]
        return operands(listed[0]) if listed and listed[0].type == "bindings" else listed[:1]

    def on_lambda_expression(self, node: Node) -> Expr | None:
        params = self._lambda_parameters(node)
        arrow = next((each.end_byte for each in node.children if each.type in ("=>", "?=>", "⇒")), 0)
        with self.closure(node, self.target_of(node)) as closure:
            for position, param in enumerate(params):
                known = self.type_of(param.child_by_field_name("type")) or closure.parameter(
                    position, len(params)
                )
                closure.params.append(
                    self.bind(self.name_of(param.child_by_field_name("name") or param), known, param)
                )
            closure.result = self.statements(
                [e for e in operands(node) if e.start_byte >= arrow], self.return_type
            )
        return closure.value

    def on_colon_argument(self, node: Node) -> Expr | None:
        return self.on_lambda_expression(node) if has_token(node, "=>") else self.on_block(node)

    def on_case_block(self, node: Node) -> Expr | None:
        with self.closure(node, self.target_of(node)) as closure:
            subject = closure.signature and self.hold(Op("all parameters", (closure.signature,)), node)
            closure.result = self._cases(node, subject, self.return_type)
        return closure.value

    on_indented_cases = on_case_block

    def _cases(self, node: Node | None, subject: Expr | None, target: Expr | None) -> Expr | None:
        values = []
        for clause in operands(node):
            with self.block():
                pattern = clause.child_by_field_name("pattern")
                self.pattern(pattern, subject)
                values.append(self.statements([each for each in operands(clause) if each != pattern], target))
        return self.any_of(values, node) if node and values else None

    # Control flow.

    def statements(self, nodes: Sequence[Node], target: Expr | None) -> Expr | None:
        return self.run(nodes, target)

    def on_block(self, node: Node) -> Expr | None:
        with self.block():
            return self.statements(operands(node), self.target_of(node)) or (
                None if node.named_child_count else UNIT
            )

    on_indented_block = on_block

    def on_parenthesized_expression(self, node: Node) -> Expr | None:
        return self.run(operands(node), self.target_of(node))

    def on_ascription_expression(self, node: Node) -> Expr | None:
        declared = self.type_of(node.child_by_field_name("type"))
        value = self.typed(first_operand(node), declared)
        return declared or value

    def on_tuple_expression(self, node: Node) -> Expr | None:
        return tuple_of([type_of(self.visit(each)) for each in operands(node)])

    def on_if_expression(self, node: Node) -> Expr | None:
        target = self.target_of(node)
        self.visit_field(node, "condition")
        sides = [node.child_by_field_name(field) for field in ("consequence", "alternative")]
        return self.any_of([self.typed(each, target) for each in sides], node)

    def on_match_expression(self, node: Node) -> Expr | None:
        target, subject = self.target_of(node), self.hold(self.visit_field(node, "value"), node)
        return self._cases(node.child_by_field_name("body"), subject, target)

    def on_try_expression(self, node: Node) -> Expr | None:
        target = self.target_of(node)
        values = [self.typed(node.child_by_field_name("body"), target)]
        for part in operands(node)[1:]:
            cases = first_operand(part)
            if part.type == "catch_clause" and cases is not None and cases.type in _FUNCTIONS:
                values.append(self._cases(cases, Builtin("Throwable"), target))
            else:
                self.visit_children(part)
        return self.any_of(values, node)

    def on_for_expression(self, node: Node) -> Expr | None:
        """Each generator is a call of `flatMap`, `map` or `foreach`, whose function takes its pattern."""
        listed = next((each for each in node.named_children if each.type == "enumerators"), None)
        yields, first = has_token(node, "yield"), None
        with self.block():
            steps = operands(listed)
            last = next(
                (each for each in reversed(steps) if has_token(each, "<-") or has_token(each, "←")), None
            )
            for step in steps:
                parts = operands(step)
                if len(parts) < 2 or parts[0].type == "guard":
                    self.run(parts)
                    continue
                value = self.hold(type_of(self.visit(parts[1])), step)
                if not has_token(step, "="):
                    name = ("map" if step == last else "flatMap") if yields else "foreach"
                    call = Call(Op(OPERATOR, (self.callee_on(value, name),)), (Func(),))
                    self.emit(Role.CALL, call, step)
                    first, value = first or value, Op("generated", (value, Op("wanted", (call, None), 0)))
                self.pattern(parts[0], value)
                self.run(parts[2:])
            result = self.typed(node.child_by_field_name("body"), None)
        if not yields:
            return UNIT
        return self.hold(
            Call(Op(OPERATOR, (self.callee_on(first, "map"),)), (Func((), type_of(result)),)), node
        )

    def on_return_expression(self, node: Node) -> Expr:
        self.escape(self.typed(first_operand(node), None), node)
        return NEVER

    def on_throw_expression(self, node: Node) -> Expr:
        self.visit_children(node)
        return NEVER

    # Literals.

    def on_string(self, node: Node) -> Expr | None:
        written = self.text(node)
        return (
            literals.text(STRING, written[3:-3], False)
            if written.startswith('"""')
            else self.template([written[1:-1]])
        )

    def on_interpolated_string_expression(self, node: Node) -> Expr | None:
        text, parts = operands(node)[-1], list[str | Expr | None]()
        quotes = 3 if self.source.startswith(b'"""', text.start_byte) else 1
        start = text.start_byte + quotes
        for child in (each for each in text.named_children if each.type == "interpolation"):
            parts += (
                self.source[start : child.start_byte].decode(errors="replace"),
                self.visit(first_operand(child)),
            )
            start = child.end_byte
        parts.append(self.source[start : text.end_byte - quotes].decode(errors="replace"))
        is_text = self.field_text(node, "interpolator") in ("s", "f", "raw")
        return self.template([each for each in parts if each != ""]) if is_text else None

    def on_integer_literal(self, node: Node) -> Expr | None:
        written = self.text(node)
        return literals.number(Builtin("long" if written[-1:] in "lL" else "int"), written.rstrip("lL"))

    def on_floating_point_literal(self, node: Node) -> Expr | None:
        written = self.text(node)
        return literals.number(Builtin("float" if written[-1:] in "fF" else "double"), written.rstrip("fFdD"))

    def on_character_literal(self, node: Node) -> Expr | None:
        return literals.text(Builtin("char"), self.text(node)[1:-1])

    def on_boolean_literal(self, node: Node) -> Expr:
        return Literal(BOOLEAN, self.text(node) == "true")

    def on_null_literal(self, node: Node) -> Expr:
        return NULL

    def on_unit(self, node: Node) -> Expr:
        return UNIT


def _is_place(node: Node) -> bool:
    first = first_operand(node) if node.type == "ascription_expression" else node
    return first is not None and first.type == "wildcard"
