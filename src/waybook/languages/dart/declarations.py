"""Dart files, classes and their members. The grammar puts annotations, a signature and its body side by side.

A named constructor is a static method that gives an object of its class. A setter is called `name=`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Final

from msgspec.structs import replace
from tree_sitter import Node

from waybook.languages.dart import parsing
from waybook.languages.dart.expressions import Expressions, after
from waybook.languages.lowering import first_operand, has_token, operands
from waybook.languages.typed.declaring import Written
from waybook.languages.typed.names import ABSTRACT, EXTENSION, NEVER, method
from waybook.resolve.facts import (
    CONSTRUCTOR,
    WILDCARD,
    Builtin,
    Call,
    Def,
    Expr,
    Facts,
    Flag,
    Import,
    Kind,
    Listed,
    Member,
    Name,
    Namespace,
    Op,
    Parameter,
    Role,
    Super,
    This,
    Typed,
    Visibility,
    last_name,
)

_FIELD_LISTS: Final = ("static_final_declaration_list", "initialized_identifier_list")
_CLASSES: Final = {
    "class_definition": Kind.CLASS,
    "mixin_declaration": Kind.INTERFACE,
    "enum_declaration": Kind.ENUM,
    "extension_declaration": Kind.CLASS,
    "extension_type_declaration": Kind.CLASS,
}
_BODIES: Final = ("class_body", "enum_body", "extension_body")
_ALONE: Final = frozenset(
    {
        *_CLASSES,
        "type_alias",
        "enum_constant",
        "import_or_export",
        "part_directive",
        "part_of_directive",
        "library_name",
    }
)


def lower(source: bytes, suffix: str) -> Facts:
    parsed, hidden = parsing.parse(source)
    file = _File(parsed.source)
    file.hidden_type_arguments = hidden
    file.members(parsed.root)
    return file.finished("dart", parsed.problem, file.parts, file.part_of)


def _part(node: Node | None, *kinds: str) -> Node | None:
    return next((each for each in node.named_children if each.type in kinds), None) if node else None


class _File(Expressions):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.parts: list[str] = []
        self.part_of = ""

    def members(self, holder: Node | None) -> None:
        parts: list[Node] = []
        for node in holder.children if holder else ():
            if node.is_extra or (not parts and node.type in ("{", "}", ",", ";")):
                continue
            parts.append(node)
            if node.type in _ALONE:
                self.visit(node)
            elif node.type in (";", "function_body"):
                self._member(parts)
            else:
                continue
            parts = []

    def _member(self, parts: list[Node]) -> None:
        marks = [each for each in parts if each.type == "annotation"]
        written = [each for each in parts if each.type != "annotation"]
        flat = [
            p for e in written for p in (e.children if e.type in ("declaration", "method_signature") else [e])
        ]
        place = Written(
            parts[0], written[0], parts[-1] if parts[-1].type == "function_body" else None, parts[-1]
        )
        flags = Flag.STATIC * any(each.type == "static" for each in flat)
        if signature := next((each for each in flat if each.type.endswith("_signature")), None):
            self._function(signature, flat, place, marks, flags)
        for listed in (each for each in flat if each.type in _FIELD_LISTS):
            is_fixed = any(each.type in ("final_builtin", "const_builtin") for each in flat)
            for each in operands(listed):
                with self._declaring(
                    Def(Kind.VARIABLE, self.text(first_operand(each)), self.owner, flags), place, marks
                ) as field:
                    field.type = next(iter(self.types_in(flat)), None)
                    given = after(each, "=")
                    self.keep(field, self.value(given, field.type), given[0] if given else None, is_fixed)

    @contextmanager
    def _declaring(self, definition: Def, place: Written, marks: Sequence[Node]) -> Iterator[Def]:
        if definition.name.startswith("_"):
            definition.visibility = Visibility.PRIVATE
        if self.is_local():
            self.tell_apart(definition)
        with self.within(index := self.declare(definition, place)):
            for mark in marks:
                call = self._annotation(mark)
                definition.flags |= Flag.OVERRIDE * (last_name(call.callee) == "override")
                self.annotate(index, call, mark)
            yield definition

    def _annotation(self, node: Node) -> Call:
        name = self.class_name(self.field_text(node, "name").split("."))
        arguments = [
            (each.keyword, self.visit(each.node)) for each in self.arguments(_part(node, "arguments"))
        ]
        return replace(self.annotation(None, arguments), callee=name)

    # Imports.

    def _uri(self, node: Node | None) -> str:
        return self.text(_part(_part(node, "configurable_uri") or node, "uri")).strip("'\"")

    def on_library_name(self, node: Node) -> None:
        """Its name is no variable."""

    def on_part_directive(self, node: Node) -> None:
        self.parts.append(self._uri(node))
        self.emit(Role.IMPORT, Import(self._uri(node)), node)

    def on_part_of_directive(self, node: Node) -> None:
        self.part_of = self._uri(node) or "?"

    def on_import_or_export(self, node: Node) -> None:
        """Its `bases` are the names that it shows, and then those that it hides."""
        inner = first_operand(node) or node
        inner = _part(inner, "import_specification") or inner
        if not (uri := self._uri(inner)):
            return
        flags = Flag.EXPORT_ONLY if inner.type == "library_export" else Flag.NOT_EXPORTED
        filters = [each for each in inner.named_children if each.type == "combinator"]
        lists = (
            Listed(
                None, tuple(Name(self.text(n)) for e in filters if has_token(e, word) for n in operands(e))
            )
            for word in ("show", "hide")
        )
        prefix = self.text(_part(inner, "identifier"))
        self.define(
            Def(Kind.OPEN, WILDCARD, 0, flags, value=Import(uri), bases=tuple(lists), doc=prefix), node
        )
        self.emit(Role.IMPORT, Import(uri), node)

    # Types.

    def _whole(self, node: Node, body: Node | None) -> tuple[Written, list[Node]]:
        marks = [each for each in node.named_children if each.type == "annotation"]
        return Written(node, (marks[-1].next_sibling or node) if marks else node, body, node), marks

    def on_type_alias(self, node: Node) -> None:
        listed = _part(node, "formal_parameter_list")
        names = [each for each in node.named_children if each.type == "type_identifier"]
        name = names[-1 if listed else 0] if names else None
        with self._declaring(
            Def(Kind.TYPE_ALIAS, self.text(name), self.owner), *self._whole(node, None)
        ) as alias:
            self.generic(node)
            given = [each for each in node.children if each != name] if listed else after(node, "=")
            alias.type = next(iter(self.types_in(given)), None)
            if listed is not None:
                alias.type = self.function_type(listed, alias.type)

    def on_class_definition(self, node: Node) -> None:
        body, head = _part(node, *_BODIES), _part(node, "mixin_application_class") or node
        is_extension = node.type == "extension_declaration"
        name = self.text(_part(head, "identifier")) or "on-" + self.field_text(node, "class")
        flags = EXTENSION * is_extension | ABSTRACT * bool(_part(node, "abstract", "sealed"))
        with self._declaring(
            Def(_CLASSES[node.type], name, self.owner, flags), *self._whole(node, body)
        ) as cls:
            self.generic(head)
            if is_extension:
                cls.value = next(iter(self.types_in(after(node, "on"))), None)
                self.receivers = (self.bind("this", cls.value, node),)
            else:
                cls.bases = self._bases(head, cls)
            if given := _part(node, "representation_declaration"):
                field = Def(
                    Kind.VARIABLE, self.field_text(given, "name"), self.owner, type=self.type_in(given)
                )
                self.declare(field, Written(given, given, None, given))
            if cls.kind is Kind.ENUM:
                values = Builtin("List", (Typed(Name(cls.key)),))
                self.define(
                    Def(Kind.VARIABLE, "values", self.owner, Flag.STATIC | Flag.ASSIGNED, values), node
                )
            self.members(body)

    on_mixin_declaration = on_enum_declaration = on_class_definition
    on_extension_declaration = on_extension_type_declaration = on_class_definition

    def _bases(self, head: Node, cls: Def) -> tuple[Expr, ...]:
        """As members are sought: the last mixin first, then the superclass, which is also the `value`."""
        extended = _part(head, "superclass", "mixin_application")
        own = self.types_in(extended.children if extended else after(head, "on"))
        mixins, interfaces = (
            self.types_in(each.children) if (each := _part(extended, kind) or _part(head, kind)) else []
            for kind in ("mixins", "interfaces")
        )
        cls.value = own[0] if own else None
        implied = Builtin("Enum" if cls.kind is Kind.ENUM else "Object")
        return tuple(filter(None, (*reversed(mixins), *own, *interfaces, implied)))

    def on_enum_constant(self, node: Node) -> None:
        enum, names = (
            Name(self.defs[self.owner].key),
            [e for e in node.named_children if e.type == "identifier"],
        )
        constant = Def(
            Kind.VARIABLE, self.text(names[0] if names else None), self.owner, Flag.STATIC, Typed(enum)
        )
        with self._declaring(constant, *self._whole(node, None)):
            if listed := _part(_part(node, "argument_part") or node, "arguments"):
                key = method(self.text(names[1])) if names[1:] else CONSTRUCTOR
                self.call(Member(enum, key), self.arguments(listed), node)

    # Functions.

    def on_lambda_expression(self, node: Node) -> None:
        signature, body = node.child_by_field_name("parameters"), node.child_by_field_name("body")
        if signature is not None:
            self._function(signature, node.children, Written(node, node, body, node), (), 0)

    def _function(
        self, signature: Node, parts: list[Node], place: Written, marks: Sequence[Node], flags: int
    ) -> None:
        holder, listed = self.defs[self.owner], _part(signature, "formal_parameter_list")
        head = [each for each in signature.children if listed is None or each.start_byte < listed.start_byte]
        names = [self.text(each) for each in head if each.type in ("identifier", "new")]
        is_constructor = "constructor" in signature.type
        is_bare = len(head) == 1 and not operands(listed) and self.text(place.body) == "{}"
        if holder.kind is Kind.FUNCTION and is_bare:
            return  # what the repair made of a call with a mistake in it
        definition = Def(
            Kind.FUNCTION, names[-1] if names else "", self.owner, flags, namespace=Namespace.METHOD
        )
        if is_constructor and (len(names) < 2 or names[-1] == "new"):
            definition = Def(Kind.FUNCTION, holder.name, self.owner, Flag.CONSTRUCTOR)
        elif is_constructor:
            definition.flags |= Flag.STATIC
        elif signature.type == "getter_signature":
            definition.flags, definition.namespace = flags | Flag.PROPERTY, Namespace.ORDINARY
        elif signature.type == "setter_signature":
            definition.name += "="
        elif signature.type == "operator_signature":
            definition.name = "".join(
                self.text(each) for each in after(signature, "operator") if each != listed
            )
        if self.owner and not is_constructor:
            definition.flags |= Flag.DEFAULT if place.body else ABSTRACT
        with self._declaring(definition, place, marks):
            self.generic(signature)
            definition.params = self._parameters(listed)
            definition.type = (
                self._own_type(holder) if is_constructor else next(iter(self.types_in(head)), None)
            )
            if is_constructor:
                self._initialisers(signature, parts, definition)
            self.return_type = definition.type
            value = self.value(operands(place.body), definition.type)
            if place.body is not None:
                self.gives(definition, value if has_token(place.body, "=>") else NEVER, place.body)

    def _own_type(self, cls: Def) -> Expr:
        index = self.defs[self.owner].parent
        own = (each for each in self.defs[index:] if each.kind is Kind.TYPE_PARAM and each.parent == index)
        return Typed(Name(cls.key), tuple(Typed(Name(each.name)) for each in own))

    def _parameters(self, listed: Node | None) -> tuple[Parameter, ...]:
        params = []
        for node, passing, default in self.parameter_nodes(listed):
            param = self.parameter(node, passing)
            self.value(default, param.type)
            if _part(node, "constructor_param"):
                self.write(Member(This(), param.name), node)
            if _part(node, "constructor_param", "super_formal_parameter"):
                param = replace(param, type=param.type or Member(Op("this", (This(),)), param.name))
            self.bind_parameter(param, node)
            params.append(param)
        return tuple(params)

    def _initialisers(self, signature: Node, parts: list[Node], constructor: Def) -> None:
        entries = operands(next((each for each in parts if each.type == "initializers"), None))
        entries += (each for each in parts if each.type == "redirection")
        for entry in entries:
            if field := _part(entry, "field_initializer"):
                name = _part(field, "identifier") or field
                place = self.assign(Member(This(), self.text(name)), name)
                self.escape(self.value(after(field, "="), place), field)
            elif listed := _part(entry, "arguments"):
                named = _part(entry, "identifier")
                cls = (
                    Op("class of", (self.this(entry),))
                    if _part(entry, "this")
                    else Op("superclass", (Super(),))
                )
                key = method(self.text(named)) if named else CONSTRUCTOR
                self.call(Member(cls, key), self.arguments(listed), named or entry)
            else:
                self.visit(entry)
        path = [each for each in after(signature, "=") if each.type in ("type_identifier", "identifier")]
        if path:  # `factory Cart() = FullCart;`
            *home, last = map(self.text, path)
            callee = Member(self.class_name(home), method(last)) if home else Name(method(last))
            self.emit(Role.CALL, Call(callee, spread=True), path[-1])
