"""Swift files, types, extensions and their members.

An extension is no scope: each of its members names its `owner`. A computed property is a function, and what
runs when a property is assigned is one called `name=`.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from tree_sitter import Node

from waybook.languages.lowering import first_operand, has_token, operands
from waybook.languages.swift import parsing
from waybook.languages.swift.expressions import Expressions
from waybook.languages.swift.names import GENERATED, REEXPORTED, UNLABELLED
from waybook.languages.swift.types import VOID, is_type, tuple_of
from waybook.languages.typed.declaring import Written
from waybook.languages.typed.lowering import Argument
from waybook.languages.typed.names import ABSTRACT
from waybook.resolve.facts import (
    EXTRA_BASES,
    Builtin,
    Call,
    Def,
    Expr,
    Facts,
    Flag,
    Func,
    Kind,
    Name,
    Namespace,
    Op,
    Parameter,
    Passing,
    Record,
    This,
    Typed,
    Visibility,
)

_KINDS: Final = {"protocol": Kind.INTERFACE, "enum": Kind.ENUM}
_ON_CLASS: Final = Flag.STATIC | Flag.CLASS_BOUND
_MODIFIERS: Final = {"static": _ON_CLASS, "class": _ON_CLASS, "override": Flag.OVERRIDE}
_BODIES: Final = ("class_body", "enum_class_body", "protocol_body")
_PROPERTY_PARTS: Final = (
    ("type_annotation",),
    ("computed_property", "willset_didset_block", "protocol_property_requirements"),
)
_SETTERS: Final = ("computed_setter", "willset_clause", "didset_clause")


def lower(source: bytes, suffix: str) -> Facts:
    parsed = parsing.SYNTAX.parse(source)
    file = _File(parsed.source)
    file.run(operands(parsed.root))
    return file.finished("swift", parsed.problem, file.imports)


def _part(node: Node | None, *kinds: str) -> Node | None:
    return next((each for each in node.named_children if each.type in kinds), None) if node else None


class _File(Expressions):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.imports: list[str] = []
        self._extended: Expr | None = None  # the type whose extension's members are being lowered
        self._is_private = False  # that extension

    def on_import_declaration(self, node: Node) -> None:
        self.imports.append(self.text(first_operand(_part(node, "identifier"))))
        if self.text(node).startswith("@_exported"):
            self.define(Def(Kind.ENTRY, self.imports[-1], 0, index_keys=(REEXPORTED,)), node)

    @contextmanager
    def _declaring(self, definition: Def, node: Node, body: Node | None) -> Iterator[int]:
        modifiers = operands(_part(node, "modifiers"))
        marks = [each for each in (*modifiers, *node.named_children) if each.type == "attribute"]
        words = [self.text(each) for each in (*modifiers, *node.children[:2]) if each.type != "class_body"]
        for word in words if definition.kind in (Kind.FUNCTION, Kind.VARIABLE) else ():
            definition.flags |= _MODIFIERS.get(word, 0)
        is_private = self._is_private or "private" in words or "fileprivate" in words
        is_public = "public" in words or "open" in words or self.defs[self.owner].kind is Kind.INTERFACE
        definition.visibility = Visibility.PRIVATE if is_private else Visibility.PUBLIC
        if not (is_private or is_public or self.owner or self._extended):
            definition.visibility = Visibility.PACKAGE
        definition.owner = self._extended
        if self.is_local():
            self.tell_apart(definition)
        elif is_private and not self.owner and self._extended is None:
            definition.flags |= Flag.FILE_LOCAL
        plain = (each for each in (*modifiers, *node.children) if each.type not in ("attribute", "modifiers"))
        index = self.declare(definition, Written(node, next(plain, node), body, node))
        outer, self._extended, self._is_private = (self._extended, self._is_private), None, False
        with self.within(index):
            for mark in marks:
                self.annotate(index, self._attribute(mark), mark)
            self._type_parameters(node)
            yield index
        self._extended, self._is_private = outer

    def _attribute(self, node: Node) -> Call:
        """A capital marks a type, such as a property wrapper, which is built from the arguments."""
        name, *given = operands(node) or [node]
        if not self.text(name)[:1].isupper():
            return Call(Typed(Name(self.text(name))))
        named, arguments, label = self.type_of(name), [], UNLABELLED
        for each in given:
            if each.next_sibling is not None and each.next_sibling.type == ":":
                label = self.name_of(each)
            else:
                arguments.append(Argument(each, label))
                label = UNLABELLED
        values = self.arguments_of(self.call(Op("class of", (named,)), arguments, name)) if arguments else ()
        return Call(named, tuple([self.inline(each, constants=True) for each in values]))

    def _type_parameters(self, node: Node) -> None:
        listed = [each for each in operands(_part(node, "type_parameters")) if each.type == "type_parameter"]
        params = self.type_parameters([(self.name_of(_part(e, "type_identifier")), e) for e in listed])
        constraints = (first_operand(each) for each in operands(_part(node, "type_constraints")))
        for each in (*listed, *filter(None, constraints)):
            if param := params.get(self.name_of(_part(each, "type_identifier", "identifier"))):
                self.bound_by(param, self.type_in(each))

    # Types.

    def on_typealias_declaration(self, node: Node) -> None:
        definition = Def(Kind.TYPE_ALIAS, self.name_of(_part(node, "type_identifier")), self.owner)
        with self._declaring(definition, node, None):
            definition.type = self.type_in(node)

    on_associatedtype_declaration = on_typealias_declaration

    def _bases(self, node: Node) -> tuple[Expr, ...]:
        listed = (self.type_in(each) for each in node.named_children if each.type == "inheritance_specifier")
        return tuple(filter(None, listed))

    def _constraints(self, node: Node) -> list[tuple[str, Expr]]:
        """`where Self: View, Element == Item`"""
        listed = filter(None, map(first_operand, operands(_part(node, "type_constraints"))))
        return [(self.text(first_operand(each)), found) for each in listed if (found := self.type_in(each))]

    def _required_of_self(self, node: Node) -> list[Expr]:
        return [required for name, required in self._constraints(node) if name == "Self"]

    def on_class_declaration(self, node: Node) -> None:
        word, body = self.field_text(node, "declaration_kind"), _part(node, *_BODIES)
        if word == "extension":
            self._extension(node, body)
            return
        definition = Def(
            _KINDS.get(word, Kind.CLASS), self.name_of(_part(node, "type_identifier")), self.owner
        )
        with self._declaring(definition, node, body) as index:
            definition.bases = (*self._bases(node), *self._required_of_self(node))
            self.run(operands(body))
            if word == "struct":
                self._memberwise(index, node)
            elif word == "enum":
                cases = Builtin("Array", (Typed(Name(definition.key)),))
                self.define(Def(Kind.VARIABLE, "allCases", index, _ON_CLASS | Flag.ASSIGNED, cases), node)

    on_protocol_declaration = on_class_declaration

    def _memberwise(self, index: int, node: Node) -> None:
        members = [each for each in self.defs[index:] if each.parent == index]
        if not any(each.flags & Flag.CONSTRUCTOR for each in members):
            fields = (each for each in members if each.kind is Kind.VARIABLE and not each.flags & Flag.STATIC)
            params = tuple(
                Parameter(each.name, each.type, Passing.OPTIONAL, f"{each.name}:") for each in fields
            )
            self.define(
                Def(
                    Kind.FUNCTION, "init", index, Flag.CONSTRUCTOR | Flag.ASSIGNED | GENERATED, params=params
                ),
                node,
            )

    def _extension(self, node: Node, body: Node | None) -> None:
        written = next(filter(is_type, operands(node)), None)
        path = [self.name_of(each) for each in operands(written) if each.type == "type_identifier"]
        if written is None or written.type != "user_type" or not path:
            path = ["Dictionary" if written is not None and written.type == "dictionary_type" else "Array"]
        owner = self.class_name(path)
        if bases := self._bases(node):
            self.define(Def(Kind.EXTENSION, EXTRA_BASES, self.owner, bases=bases, owner=owner), node)
        outer = self._extended, self._is_private
        words = {self.text(each) for each in operands(_part(node, "modifiers"))}
        self._extended, self._is_private = owner, not words.isdisjoint({"private", "fileprivate"})
        fixed = {
            name: known for name, known in self._constraints(node) if name.isidentifier() and name != "Self"
        }
        with self.block():
            self.receivers = tuple(self._required_of_self(node))
            if written is not None and (written.type != "user_type" or "<" in self.text(written)):
                self.receivers += (self.bind("self", self.type_of(written), node),)
            elif fixed:
                own = Op("constrained", (Typed(owner), Record(tuple(fixed), tuple(fixed.values()))))
                self.receivers += (self.bind("self", own, node),)
            self.fixed_types = fixed
            self.run(operands(body))
            self.fixed_types = {}
        self._extended, self._is_private = outer

    def on_enum_entry(self, node: Node) -> None:
        """A case's `value` is what it carries."""
        enum, last = Typed(Name(self.defs[self.owner].key)), None
        for number, part in enumerate(node.children):
            if node.field_name_for_child(number) == "name":
                last = Def(Kind.VARIABLE, self.name_of(part), self.owner, _ON_CLASS, enum)
                self.declare(last, Written(node, node, None, node))
            elif part.type == "enum_type_parameters" and last is not None:
                carried = [self.type_of(each) for each in operands(part) if is_type(each)]
                last.type, last.value = (
                    Func(tuple(carried), enum, Op("null")),
                    tuple_of([("", each) for each in carried]),
                )

    # Functions.

    def _flags(self, has_body: bool) -> int:
        is_required = self.defs[self.owner].kind is Kind.INTERFACE
        return ABSTRACT if is_required else Flag.DEFAULT * has_body

    def _parameters(self, node: Node, has_labels: bool) -> tuple[Parameter, ...]:
        params, children = [], node.children
        for number, part in enumerate(children):
            if part.type != "parameter":
                continue
            names = [
                self.name_of(each) for each in part.named_children if each.type == "simple_identifier"
            ] or [""]
            written = next(filter(is_type, operands(part)), None)
            declared, following = self.type_of(written), children[number + 1 : number + 3]
            default = following[1] if len(following) > 1 and following[0].type == "=" else None
            self.typed(default, declared)
            is_rest = has_token(part, "...")
            if "@autoclosure" in self.text(part) and type(declared) is Func:
                known, declared = declared, declared.returns
            else:
                known = None
            label = names[0] if has_labels or len(names) > 1 else UNLABELLED
            passing = (
                Passing.REST
                if is_rest
                else Passing.OPTIONAL
                if default or label == "wrappedValue"
                else Passing.REQUIRED
            )
            params.append(Parameter(names[-1], declared, passing, f"{label}:{self.spelling(written)}"))
            self.bind_parameter(params[-1], part, Builtin("Array", (declared,)) if is_rest else known)
        return tuple(params)

    def on_function_declaration(self, node: Node) -> None:
        body = _part(node, "function_body", "computed_property")
        name = (
            self.name_of(node.child_by_field_name("name"))
            if "function" in node.type
            else node.type.partition("_")[0]
        )
        definition = Def(
            Kind.FUNCTION, name, self.owner, self._flags(body is not None), namespace=Namespace.METHOD
        )
        if node.type == "init_declaration":
            definition.flags, definition.namespace = definition.flags | Flag.CONSTRUCTOR, Namespace.ORDINARY
        with self._declaring(definition, node, body):
            is_named = name != "subscript" and (name[:1].isalpha() or name[:1] == "_")
            definition.params = self._parameters(node, has_labels=is_named)
            definition.type = self.type_in(node) or (This() if name == "init" else VOID)
            self._code(definition, body)
            for setter in (each for each in operands(body) if each.type in _SETTERS):
                self._assigning(setter, definition.type)

    on_init_declaration = on_deinit_declaration = on_subscript_declaration = on_function_declaration
    on_protocol_function_declaration = on_function_declaration

    def _code(self, definition: Def, body: Node | None) -> None:
        self.return_type = definition.type
        if body is not None:
            self.gives(definition, self.body(_part(body, "computed_getter") or body, definition.type), body)

    def _assigning(self, setter: Node, known: Expr | None) -> None:
        with self.block():
            for name in ("newValue", "oldValue", self.name_of(_part(setter, "simple_identifier"))):
                self.bind(name, known, setter)
            self.body(setter, None)

    # Properties.

    def on_property_declaration(self, node: Node) -> None:
        """The parts of `let a = 1, b = 2` are side by side."""
        groups: list[list[Node]] = []
        for number, part in enumerate(node.children):
            if part.type == "pattern" and node.field_name_for_child(number) == "name":
                groups.append([part])
            elif groups and part.is_named and not part.is_extra:
                groups[-1].append(part)
        is_fixed = self.text(_part(node, "value_binding_pattern")) == "let"
        is_member = node.parent is not None and node.parent.type in (*_BODIES, "source_file")
        for pattern, *rest in groups:
            name = _part(pattern, "simple_identifier")
            written, accessors = (
                next((e for e in rest if e.type in kinds), None) for kinds in _PROPERTY_PARTS
            )
            given = next((each for each in rest if each not in (written, accessors)), None)
            if is_member and name is not None:
                self._property(self.name_of(name), node, (written, given, accessors), is_fixed)
                continue
            declared = self.type_in(written)
            value = self.typed(given, declared) if given else self.body(accessors, declared)
            if name is None:
                self.pattern(pattern.children, declared or self.hold(value, node), True)
            else:
                self.bind_variable(self.name_of(name), declared, value, node, is_fixed)

    on_protocol_property_declaration = on_property_declaration

    def _property(
        self, name: str, node: Node, parts: tuple[Node | None, Node | None, Node | None], is_fixed: bool
    ) -> None:
        written, given, accessors = parts
        is_computed = accessors is not None and accessors.type != "willset_didset_block"
        is_lazy = "lazy" in self.text(_part(node, "modifiers")).split()
        definition = Def(Kind.VARIABLE, name, self.owner)
        if is_computed or is_lazy:
            definition.kind, definition.flags = Kind.FUNCTION, self._flags(True) | Flag.PROPERTY
        with self._declaring(definition, node, accessors or (given if is_lazy else None)):
            definition.type = self.type_in(written)
            if is_computed:
                self._code(definition, accessors)
            elif given is not None:
                self.initialise(definition, given, is_fixed)
            elif definition.type is None and definition.annotations:
                definition.value = Op("wrapped by", (definition.annotations[0],))
        setters = [each for each in operands(accessors) if each.type in _SETTERS]
        if setters:
            flags = definition.flags & (_ON_CLASS | Flag.OVERRIDE | Flag.DEFAULT)
            setter = Def(Kind.FUNCTION, f"{name}=", self.owner, flags, VOID, namespace=Namespace.METHOD)
            setter.owner, setter.visibility = definition.owner, definition.visibility
            setter.params = (Parameter("newValue", definition.type, spelling=f"{UNLABELLED}:"),)
            with self.within(
                self.declare(
                    setter, Written(setters[0], setters[0], _part(setters[0], "statements"), setters[-1])
                )
            ):
                for each in setters:
                    self._assigning(each, definition.type or definition.value)
