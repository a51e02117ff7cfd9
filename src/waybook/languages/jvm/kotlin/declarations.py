"""Kotlin files, classes and their members.

An extension takes its receiver as a first parameter, `this`, as Java sees it. The members of a plain
`companion object` are static members of its class. A property is a variable, unless reading it runs code.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Final, NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from waybook.languages.jvm import names
from waybook.languages.jvm.kotlin import parsing
from waybook.languages.jvm.kotlin.expressions import Expressions
from waybook.languages.jvm.kotlin.parsing import Annotation, File
from waybook.languages.jvm.kotlin.types import STRING, TYPES, UNIT
from waybook.languages.lowering import first_operand, has_token, line_of, operands
from waybook.languages.typed.declaring import Written
from waybook.languages.typed.names import COMPANION, EXTENSION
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
    Literal,
    Member,
    Name,
    Namespace,
    Op,
    Parameter,
    Passing,
    Role,
    Super,
    This,
    Visibility,
    as_written,
    last_name,
)

_MODIFIERS: Final = {
    "abstract": names.ABSTRACT,
    "sealed": names.ABSTRACT,
    "external": names.NATIVE,
    "override": Flag.OVERRIDE,
}
_VISIBILITIES: Final = {"private": Visibility.PRIVATE, "protected": Visibility.PROTECTED}
_BODIES: Final = ("class_body", "enum_class_body")
_DEFINING: Final = ("class_declaration", "object_declaration", "type_alias")


def lower(source: bytes, suffix: str) -> Facts:
    file = parsing.parse(source)
    lowering = _File(file)
    lowering.lower()
    return lowering.finished("kotlin", file.problem, package=lowering.package)


def _part(node: Node | None, *kinds: str) -> Node | None:
    return next((each for each in node.named_children if each.type in kinds), None) if node else None


class _Head(NamedTuple):
    words: frozenset[str]
    annotations: Sequence[Annotation]


class _File(Expressions):
    def __init__(self, file: File) -> None:
        super().__init__(file)
        self.package = ""
        self._starts = [each.start for each in file.annotations]
        self._is_static = False  # in a companion whose members are its class's
        self._initialiser = 0  # the constructor that `init` blocks belong to
        self._given: dict[str, Expr | None] = {}  # its parameters that are no properties

    def lower(self) -> None:
        nodes = self.file.root.named_children
        self.own_names |= {
            self.name_of(_part(each, "identifier")) for each in nodes if each.type in _DEFINING
        }
        self.visit_all(nodes)
        for annotation in (each for each in self.file.annotations if each.target == b"file"):
            call = self._annotation(annotation)
            if last_name(call.callee) == "JvmName" and call.args and type(name := call.args[0]) is Literal:
                keys = (names.facade_key(self.package, str(name.value)),)
                self.define(Def(Kind.ENTRY, "JvmName", 0, index_keys=keys), annotation.node)

    def _path(self, node: Node) -> list[str]:
        return [self.name_of(each) for each in operands(_part(node, "qualified_identifier"))]

    def on_package_header(self, node: Node) -> None:
        self.package = ".".join(self._path(node))

    def on_import(self, node: Node) -> None:
        path = self._path(node)
        if has_token(node, "*") and path:
            self.define(Def(Kind.OPEN, WILDCARD, 0, Flag.FILE_LOCAL, value=Import(".".join(path))), node)
        elif len(path) > 1:
            home, name = Import(".".join(path[:-1])), self.name_of(_part(node, "identifier")) or path[-1]
            self.own_names.add(name)
            self.define(Def(Kind.ALIAS, name, 0, Flag.FILE_LOCAL, value=Member(home, path[-1])), node)
            if not home.spec.startswith(("java.", "kotlin.", "kotlinx.", "android.", "androidx.")):
                for key in (path[-1], names.method(path[-1])):
                    self.emit(Role.IMPORT, Member(home, key), node)

    # What every declaration has.

    def _head(self, node: Node, name: Node | int | None) -> _Head:
        """Its annotations are those just before it, and any between its modifiers."""
        words = frozenset(self.text(each) for each in operands(_part(node, "modifiers")))
        first = last = bisect_left(self._starts, name if isinstance(name, int) else (name or node).start_byte)
        while first and not self.file.code[self._starts[first - 1] : node.start_byte].strip():
            first -= 1
        return _Head(words, [each for each in self.file.annotations[first:last] if each.target != b"file"])

    def _annotation(self, annotation: Annotation) -> Call:
        node = annotation.node
        head, *rest = operands(node) if node.type == "call_expression" else [node]
        named = self.type_named(self.text(head).split("."), (), head)
        self.is_in_annotation = True
        arguments = [(each.keyword, self.visit(each.node)) for each in self.arguments(rest)]
        self.is_in_annotation = False
        return self.annotation(named.operands[0] if type(named) is Op else None, arguments)

    def _annotate(self, index: int, annotations: Sequence[Annotation]) -> None:
        for each in annotations:
            text = self.source[each.start : each.node.end_byte].decode(errors="replace")
            self.annotate_at(index, self._annotation(each), line_of(each.node), text)

    @contextmanager
    def _declaring(
        self, definition: Def, node: Node, head: _Head, body: Node | None, hidden: Sequence[str] = ()
    ) -> Iterator[int]:
        for word in head.words:
            definition.flags |= _MODIFIERS.get(word, 0)
            definition.visibility = _VISIBILITIES.get(word, definition.visibility)
        if self.is_local():
            self.tell_apart(definition)
            definition.visibility = Visibility.PRIVATE
        if not self.owner and definition.visibility is Visibility.PRIVATE:
            definition.flags |= Flag.FILE_LOCAL
        row = min([node.start_point[0], *(each.node.start_point[0] for each in head.annotations)])
        index = self.declare(definition, Written(node, node, body, node), self.comment_above(node, row))
        self.spans[index].line_start = row + 1
        outer, self._is_static = self._is_static, False
        with self.within(index, hidden):
            self._annotate(index, head.annotations)
            self._type_parameters(node)
            yield index
        self._is_static = outer

    def _type_parameters(self, node: Node) -> None:
        listed = operands(_part(node, "type_parameters"))
        if listed:
            params = self.type_parameters([(self.name_of(_part(e, "identifier")), e) for e in listed])
            for each in (*listed, *operands(_part(node, "type_constraints"))):
                self.bound_by(params.get(self.name_of(_part(each, "identifier"))), self.type_in(each))

    def _member_flags(self, has_body: bool) -> int:
        is_interface = self.defs[self.owner].kind is Kind.INTERFACE and not self._is_static
        return (
            Flag.STATIC if self._is_static else (Flag.DEFAULT if has_body else names.ABSTRACT) * is_interface
        )

    def on_type_alias(self, node: Node) -> None:
        name = _part(node, "identifier")
        definition = Def(Kind.TYPE_ALIAS, self.name_of(name), self.owner)
        with self._declaring(definition, node, self._head(node, name), None):
            definition.type = self.type_in(node)

    # Classes.

    def on_class_declaration(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), _part(node, *_BODIES)
        head = self._head(node, name)
        kind = (
            Kind.INTERFACE
            if has_token(node, "interface")
            else Kind.ENUM
            if "enum" in head.words
            else Kind.CLASS
        )
        kind = kind if node.type == "class_declaration" else Kind.OBJECT
        definition = Def(kind, self.name_of(name) or "Companion", self.owner)
        definition.flags = 0 if "inner" in head.words or not self.owner else Flag.STATIC
        if node.type == "companion_object":
            definition.flags |= COMPANION
            self.defs[self.owner].index_keys += (names.companion_key(definition.name),)
        with self._declaring(definition, node, head, body, self._fields_in(node, body)):
            self._class(node, body, head.words)

    on_object_declaration = on_class_declaration

    def on_companion_object(self, node: Node) -> None:
        if node.child_by_field_name("name") or _part(node, "delegation_specifiers"):
            self.on_class_declaration(node)
            return
        outer = self._is_static, self._initialiser, self._given
        self._is_static, self._initialiser, self._given = True, self.owner, {}
        self.visit_all(operands(_part(node, "class_body")))
        self._is_static, self._initialiser, self._given = outer

    def _fields_in(self, node: Node, body: Node | None) -> list[str]:
        if not self.locals:
            return []
        fields = [_part(each, "variable_declaration") for each in operands(body)]
        fields += operands(_part(_part(node, "primary_constructor"), "class_parameters"))
        return [self.name_of(_part(each, "identifier")) for each in fields]

    def on_object_literal(self, node: Node) -> Expr:
        body, first = _part(node, "class_body"), first_operand(_part(node, "delegation_specifiers"))
        name = "object-" + self.text(first).partition("(")[0].partition("<")[0].rpartition(".")[2].strip()
        definition = Def(Kind.CLASS, name.rstrip("-"), self.owner, visibility=Visibility.PRIVATE)
        self.tell_apart(definition)
        outer, self._is_static = self._is_static, False
        with self.within(
            self.declare(definition, Written(node, node, body, node)), self._fields_in(node, body)
        ):
            self._class(node, body, frozenset())
        self._is_static = outer
        made = self.emit(
            Role.CALL, Call(Op("class", (names.named_type(Name(definition.key)),)), new=True), node
        )
        self.escape(made, node)  # it is written for others to call
        return made

    def _class(self, node: Node, body: Node | None, words: frozenset[str]) -> None:
        cls, outer = self.defs[self.owner], (self._initialiser, self._given)
        own = names.named_type(
            Name(cls.key), *(names.named_type(Name(each)) for each in self._own_type_variables())
        )
        self._initialiser, self._given = self.owner, {}
        specifiers = [first_operand(each) or each for each in operands(_part(node, "delegation_specifiers"))]
        specifiers.sort(key=lambda each: each.type != "constructor_invocation")
        bases = [self.type_of(each) if each.type in TYPES else self.type_in(each) for each in specifiers]
        implied = Builtin("Enum", (own,)) if cls.kind is Kind.ENUM else names.OBJECT
        cls.bases = tuple(base for base in (*bases, implied) if base is not None)
        params: tuple[Parameter, ...] = ()
        if primary := _part(node, "primary_constructor"):
            params = self._primary_constructor(primary)
        with self._initialising():
            for each in specifiers:
                if each.type == "constructor_invocation":
                    callee = Member(Op("class", (cls.bases[0],)), CONSTRUCTOR)
                    self.call(callee, self.arguments(operands(each)), each)
                elif each.type == "explicit_delegation":
                    self.run(operands(each)[1:])
        self.visit_all(operands(body))
        self._generate(node, own, params, words)
        self._initialiser, self._given = outer

    def _own_type_variables(self) -> list[str]:
        later = self.defs[self.owner :]
        return [each.name for each in later if each.kind is Kind.TYPE_PARAM and each.parent == self.owner]

    def _generate(self, node: Node, own: Expr, params: Sequence[Parameter], words: frozenset[str]) -> None:
        owner = self.owner
        if "enum" in words:
            self.define(
                names.generated_method(owner, "values", names.array_of(own, 1), flags=Flag.STATIC), node
            )
            self.define(names.generated_method(owner, "valueOf", own, STRING, flags=Flag.STATIC), node)
            self.define(
                Def(Kind.VARIABLE, "entries", owner, Flag.STATIC | Flag.ASSIGNED, Builtin("List", (own,))),
                node,
            )
        if "data" in words and params:
            copy = names.generated_method(owner, "copy", own)
            copy.params = tuple(Parameter(each.name, each.type, Passing.OPTIONAL) for each in params)
            self.define(copy, node)

    @contextmanager
    def _initialising(self) -> Iterator[None]:
        with self.inside(self._initialiser, self.locals), self.block(self._given):
            yield

    def _primary_constructor(self, node: Node) -> tuple[Parameter, ...]:
        owner, listed = self.owner, _part(node, "class_parameters")
        definition = Def(Kind.FUNCTION, self.defs[owner].name, owner, Flag.CONSTRUCTOR)
        nodes = [each for each in operands(listed) if each.type == "class_parameter"]
        head = self._head(node, self.file.code.find(b"(", node.start_byte))
        with self._declaring(definition, node, head, None) as self._initialiser:
            span = self.spans[self.owner]
            span.signature = f"{definition.name}({self.heading(listed or node).partition('(')[2]}"
            definition.params = tuple([self._parameter(each, each, self._default_in(each)) for each in nodes])
            bound = self.locals
        for param, each in zip(definition.params, nodes, strict=True):
            if has_token(each, "val") or has_token(each, "var"):
                # Spring and Hilt take a final field for the constructor's parameter of its name.
                field = Def(
                    Kind.VARIABLE, param.name, owner, names.FINAL * has_token(each, "val"), param.type
                )
                with self._declaring(field, each, self._head(each, _part(each, "identifier")), None):
                    pass
            else:
                self._given[param.name] = bound[param.name]
        return definition.params

    @staticmethod
    def _default_in(node: Node) -> Node | None:
        return operands(node)[-1] if has_token(node, "=") else None

    def on_anonymous_initializer(self, node: Node) -> None:
        with self._initialising():
            self.visit_children(node)

    def on_secondary_constructor(self, node: Node) -> None:
        definition = Def(Kind.FUNCTION, self.defs[self.owner].name, self.owner, Flag.CONSTRUCTOR)
        listed, body = _part(node, "function_value_parameters"), _part(node, "block")
        with self._declaring(definition, node, self._head(node, listed), body):
            definition.params = self._parameters(listed)
            if other := _part(node, "constructor_delegation_call"):
                cls = Op("class", (This() if has_token(other, "this") else Super(),))
                self.call(Member(cls, CONSTRUCTOR), self.arguments(operands(other)), other)
            self.visit(body)

    def on_enum_entry(self, node: Node) -> None:
        enum, body = names.named_type(Name(self.defs[self.owner].key)), _part(node, "class_body")
        name = _part(node, "identifier")
        definition = Def(Kind.VARIABLE, self.name_of(name), self.owner, Flag.STATIC, enum)
        if body is not None:
            definition.kind, definition.bases = Kind.OBJECT, (enum,)
        with self._declaring(definition, node, self._head(node, name), body):
            self.call(Member(Op("class", (enum,)), CONSTRUCTOR), self.arguments(operands(node)), name or node)
            self.visit_all(operands(body))

    # Functions.

    def _parameters(self, listed: Node | None) -> tuple[Parameter, ...]:
        """Modifiers stand before a parameter, and its default after."""
        parts, found = operands(listed), []
        for position, part in enumerate(parts):
            if part.type == "parameter":
                before, after = parts[position - 1] if position else part, part.next_sibling
                default = (
                    parts[position + 1] if after and after.type == "=" and parts[position + 1 :] else None
                )
                found.append(
                    self._parameter(part, before if before.type == "parameter_modifiers" else part, default)
                )
        return tuple(found)

    def _parameter(self, node: Node, first: Node, default: Node | None) -> Parameter:
        name, written = _part(node, "identifier"), _part(node, *TYPES)
        declared, spelling = self.type_of(written), self.spelling(written)
        passing = Passing.OPTIONAL if default else Passing.REQUIRED
        if name and b"vararg" in self.source[first.start_byte : name.start_byte]:
            declared, spelling, passing = names.array_of(declared, 1), f"{spelling}...", Passing.REST
        marks = tuple(
            [self.annotation_of(self._annotation(each)) for each in self._head(first, name).annotations]
        )
        value = self.typed(default, declared)
        param = Parameter(self.name_of(name), declared, passing, spelling, annotations=marks)
        self.bind_parameter(param, node)
        return replace(param, default=self.default(value)) if declared is STRING else param

    def _receiver(self, definition: Def, node: Node, name: Node | None) -> tuple[Parameter, ...]:
        written = _part(node, *TYPES)
        if written is None or name is None or written.start_byte > name.start_byte:
            return ()
        definition.flags |= EXTENSION
        declared = self.type_of(written)
        self.locals[f"this@{definition.name}"] = held = self.bind("this", declared, node)
        self.receivers = (held, *self.receivers)
        return (Parameter("this", declared, spelling=self.spelling(written)),)

    def on_function_declaration(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), _part(node, "function_body")
        head = self._head(node, name)
        flags = self._member_flags(body is not None) | Flag.PROTOTYPE * (
            "expect" in head.words and not self.owner
        )
        definition = Def(Kind.FUNCTION, self.name_of(name), self.owner, flags, namespace=Namespace.METHOD)
        with self._declaring(definition, node, head, body):
            receiver = self._receiver(definition, node, name)
            definition.params = (*receiver, *self._parameters(_part(node, "function_value_parameters")))
            definition.type = self._result_type(node)
            self._body(definition, body)

    def _result_type(self, node: Node) -> Expr | None:
        listed = _part(node, "function_value_parameters")
        after = (each for each in operands(node) if listed and each.start_byte >= listed.end_byte)
        return self.type_of(next((each for each in after if each.type in TYPES), None))

    def _body(self, definition: Def, body: Node | None) -> None:
        inner = first_operand(body)
        self.return_type = definition.type
        if body is None or inner is None or not has_token(body, "="):
            definition.type = definition.type or UNIT
            self.visit(inner)
            return
        value = self.typed(inner, definition.type)
        self.gives(definition, value, body)
        if inner.type == "string_literal" and value is not None:
            self.emit(Role.ESCAPE, value, body)

    def on_anonymous_function(self, node: Node) -> Expr | None:
        with self.closure(node, self.target_of(node)) as closure:
            closure.params += (
                each.type for each in self._parameters(_part(node, "function_value_parameters"))
            )
            value = self.visit(first_operand(_part(node, "function_body")))
            closure.result = self._result_type(node) or value
        return closure.value

    # Properties.

    def on_property_declaration(self, node: Node) -> None:
        variable = _part(node, "variable_declaration", "multi_variable_declaration")
        delegate = first_operand(_part(node, "property_delegate"))
        sign = next((each for each in node.children if each.type == "="), None)
        given = next((each for each in operands(node) if sign and each.start_byte > sign.start_byte), None)
        is_fixed = has_token(node, "val")
        if variable is None:
            return
        if (
            node.parent is not None
            and node.parent.type in (*_BODIES, "source_file")
            and variable.type[0] == "v"
        ):
            self._property(node, variable, given, delegate)
        elif variable.type == "variable_declaration":
            declared = self.type_in(variable)
            value = self.delegated(delegate) if delegate else self.typed(given, declared)
            self.bind_variable(self.name_of(first_operand(variable)), declared, value, node, is_fixed)
        else:
            self.unpack(variable, self.visit(given))

    def _property(self, node: Node, variable: Node, given: Node | None, delegate: Node | None) -> None:
        name, owner = first_operand(variable), self.owner
        head, getter = self._head(node, name), _part(_part(node, "getter"), "function_body")
        is_lazy = delegate is not None and self.source.startswith(b"lazy", delegate.start_byte)
        flags = self._member_flags(getter is not None) | names.FINAL * has_token(node, "val")
        is_open = flags & names.ABSTRACT or "abstract" in head.words or _part(node, *TYPES)
        definition = Def(Kind.VARIABLE, self.name_of(name), owner, flags)
        if getter or is_lazy or is_open:
            definition.kind, definition.flags = Kind.FUNCTION, flags | Flag.PROPERTY
        accessor = _part(node, "getter", "setter")
        with self._declaring(definition, node, head, delegate.parent if is_lazy and delegate else accessor):
            definition.params = self._receiver(definition, node, variable)
            definition.type = self.type_in(variable)
            with self.block(self._given):
                if delegate is not None:
                    self.gives(definition, self.delegated(delegate), delegate)
                elif given is not None:
                    self.initialise(definition, given, has_token(node, "val"))
            if getter is not None:
                self.bind("field", definition.type, node)
                self._body(definition, getter)
        if body := _part(setter := _part(node, "setter"), "function_body"):
            self._setter(definition, node, setter or node, body)

    def _setter(self, field: Def, declaration: Node, node: Node, body: Node) -> None:
        name = f"set{as_written(field.name)[:1].upper()}{field.name[1:]}"
        definition = Def(Kind.FUNCTION, name, field.parent, field.flags & (Flag.STATIC | Flag.OVERRIDE), UNIT)
        definition.namespace, definition.visibility = Namespace.METHOD, field.visibility
        known = field.type or field.value
        with self._declaring(definition, node, self._head(node, body), body):
            self._type_parameters(declaration)
            param = Parameter(self.name_of(_part(node, "identifier")), known)
            definition.params = (
                *self._receiver(definition, declaration, _part(declaration, "variable_declaration")),
                param,
            )
            self.bind(param.name, known, node)
            self.bind("field", known, node)
            self.visit_children(body)
