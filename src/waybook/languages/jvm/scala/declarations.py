"""Scala files, classes and their members.

A method has the parameters of its first list, and returns a function for each further list that is written
at its calls. Every import is a `Kind.OPEN` in its scope, with the name that it gives as its `doc`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Final

from tree_sitter import Node

from waybook.languages.jvm import names
from waybook.languages.jvm.scala import parsing
from waybook.languages.jvm.scala.expressions import Expressions
from waybook.languages.jvm.scala.types import UNIT
from waybook.languages.lowering import first_operand, has_token, operands
from waybook.languages.typed.declaring import Written
from waybook.languages.typed.names import CURRIED, EXTENSION, standard
from waybook.resolve.facts import (
    CONSTRUCTOR,
    WILDCARD,
    Call,
    Def,
    Expr,
    Facts,
    Flag,
    Func,
    Kind,
    Member,
    Name,
    Namespace,
    Op,
    Parameter,
    Passing,
    Role,
    This,
    Visibility,
    type_of,
)
from waybook.resolve.symbols import CLASSES

_KINDS: Final = {
    "class_definition": Kind.CLASS,
    "full_enum_case": Kind.CLASS,
    "trait_definition": Kind.INTERFACE,
    "enum_definition": Kind.ENUM,
}
_MODIFIERS: Final = {"abstract": names.ABSTRACT, "override": Flag.OVERRIDE, "implicit": names.IMPLICIT}
_FIELDS: Final = ("val_definition", "var_definition", "val_declaration", "var_declaration")
_METHODS: Final = ("function_definition", "function_declaration")


def lower(source: bytes, suffix: str) -> Facts:
    parsed = parsing.SYNTAX.parse(source)
    file = _File(parsed.source)
    file.visit_all(parsed.root.named_children)
    *outer, package = file.packages or [""]
    return file.finished("scala", parsed.problem, outer[::-1], package)


class _File(Expressions):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.packages: list[str] = []  # all that the file sees the members of, the outermost first
        self._extended: tuple[Node, list[Node]] | None = None  # an `extension`, and its lists of parameters

    def on_package_clause(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        if all(each.kind is Kind.OPEN for each in self.defs[1:]):
            self.packages.append(
                ".".join([*self.packages[-1:], self.field_text(node, "name").replace("`", "")])
            )
        self.visit_all(operands(body))

    def on_import_declaration(self, node: Node) -> None:
        path: list[str] = []
        for part in (*node.children, None):
            if part is None or part.type == ",":
                if len(path) > 1:
                    self._import(path[:-1], path[-1], path[-1], node)
                path = []
            elif part.type in ("identifier", "operator_identifier"):
                path.append(self.name_of(part))
            elif part.is_named and not part.is_extra and path:
                for each in operands(part) if part.type == "namespace_selectors" else [part]:
                    self._select(path, each)
                path = []

    def on_export_declaration(self, node: Node) -> None:
        self.on_import_declaration(node)

    def _select(self, path: list[str], node: Node) -> None:
        name, alias = node.child_by_field_name("name"), node.child_by_field_name("alias")
        if node.type == "namespace_wildcard":
            self._import(path, "", "", node)
        elif name is not None and self.text(alias) != "_":
            self._import(path, self.name_of(name), self.name_of(alias), node)
        elif name is None and "identifier" in node.type:
            self._import(path, self.name_of(node), self.name_of(node), node)

    def _import(self, path: list[str], name: str, alias: str, node: Node) -> None:
        home = (
            self.inline(self.locals[path[0]])
            if path[0] in self.locals
            else This()
            if path[0] == "this"
            else Name(path[0])
        )
        for part in path[1:]:
            home = Member(home, part)
        value = Member(home, name) if name else home
        index = self.define(
            Def(Kind.OPEN, WILDCARD, self.owner, Flag.FILE_LOCAL, value=value, doc=alias), node
        )
        if name and not self.owner and path[0] not in ("java", "scala"):
            self.emit(Role.IMPORT, Op("imported", (), index), node)

    # What every definition has.

    @contextmanager
    def _declaring(
        self, definition: Def, node: Node, body: Node | None, hidden: Sequence[str] = ()
    ) -> Iterator[int]:
        marks = [each for each in node.named_children if each.type == "annotation"]
        for modifier in next((each.children for each in node.named_children if each.type == "modifiers"), ()):
            definition.flags |= _MODIFIERS.get(modifier.type, 0)
            if self.text(modifier) in ("private", "private[this]"):
                definition.visibility = Visibility.PRIVATE
            elif self.text(modifier).startswith("protected"):
                definition.visibility = Visibility.PROTECTED
        if self.is_local():
            self.tell_apart(definition)
        start = (marks[-1].next_sibling or node) if marks else node
        index = self.declare(definition, Written(node, start, body, node))
        with self.within(index, hidden):
            for mark in marks:
                self.annotate(index, self._annotation(mark), mark)
            listed = [*(self._extended[0].named_children if self._extended else ()), *node.named_children]
            self._type_parameters([each for each in listed if each.type == "type_parameters"])
            yield index

    def _annotation(self, node: Node) -> Call:
        named = self.type_of(node.child_by_field_name("name"))
        arguments = self.arguments(node.child_by_field_name("arguments"))
        values = [(each.keyword, self.visit(each.node)) for each in arguments]
        return self.annotation(named.operands[0] if type(named) is Op and named.operands else None, values)

    def _type_parameters(self, lists: list[Node]) -> None:
        """Those with a variance are nodes of their own, and the parts of the others are side by side."""
        parts = [
            p for each in lists for e in operands(each) for p in (operands(e) if "variant" in e.type else [e])
        ]
        params = self.type_parameters(
            [(self.text(each), each) for each in parts if each.type == "identifier"]
        )
        current = None
        for part in parts:
            if part.type == "identifier":
                current = params.get(self.text(part))
            elif part.type == "upper_bound":
                self.bound_by(current, self.type_of(first_operand(part)))

    def on_type_definition(self, node: Node) -> None:
        definition = Def(Kind.TYPE_ALIAS, self.field_text(node, "name"), self.owner)
        with self._declaring(definition, node, None):
            bound = next(
                (first_operand(each) for each in node.named_children if each.type == "upper_bound"), None
            )
            if any(each.type == "opaque_modifier" for each in node.named_children):
                definition.kind, definition.bases = Kind.CLASS, (self.type_of(bound) or names.OBJECT,)
            else:
                definition.type = self.type_of(node.child_by_field_name("type") or bound)

    # Classes.

    def on_class_definition(self, node: Node) -> None:
        name, body = self.name_of(node.child_by_field_name("name")), node.child_by_field_name("body")
        kind = _KINDS.get(node.type, Kind.OBJECT)
        definition = Def(kind, name, self.owner, Flag.STATIC | names.MIXED_IN * (kind is Kind.INTERFACE))
        if node.type == "package_object":
            definition.namespace = Namespace.UNNAMED
            definition.index_keys = (names.package_object_key(".".join([*self.packages[-1:], name])),)
        enum = self.defs[self.owner] if "enum_case" in node.type else None
        with self._declaring(definition, node, body, self._members_of(body)):
            parents = node.child_by_field_name("extend")
            own = self._constructor(node, is_case=has_token(node, "case") or enum is not None)
            with self.inside(own, self.locals):
                definition.bases = self._parents(
                    operands(parents), names.named_type(Name(enum.key)) if enum else None
                )
            self._template(body)

    on_object_definition = on_trait_definition = on_enum_definition = on_class_definition
    on_package_object = on_full_enum_case = on_simple_enum_case = on_class_definition

    def _members_of(self, body: Node | None) -> list[str]:
        members = operands(body) if self.locals else []
        return [
            self.name_of(e.child_by_field_name("name") or e.child_by_field_name("pattern")) for e in members
        ]

    def _parents(self, parts: list[Node], implied: Expr | None = None) -> tuple[Expr, ...]:
        """Its bases, with a call of the first one's constructor."""
        while parts and parts[0].type in ("compound_type", "applied_constructor_type"):
            parts = [*operands(parts[0]), *parts[1:]]
        bases = [base for each in parts if each.type != "arguments" and (base := self.type_of(each))]
        lists = [each for each in parts if each.type == "arguments"]
        if bases and lists:
            self.call(Member(Op("class", (bases[0],)), CONSTRUCTOR), self.arguments(lists[0]), parts[0])
        self.run(lists[1:])
        return (*(bases or filter(None, [implied])), names.OBJECT)

    def _constructor(self, node: Node, is_case: bool) -> int:
        """Every parameter is a field. It gives the definition that the code in the heading belongs to."""
        owner, cls = self.owner, self.defs[self.owner]
        lists = [each for each in node.named_children if each.type == "class_parameters"]
        if not lists:
            return owner
        definition = Def(Kind.FUNCTION, cls.name, owner, Flag.CONSTRUCTOR)
        index = self.declare(
            definition, Written(lists[0], node.child_by_field_name("name") or node, None, lists[-1])
        )
        with self.within(index):
            fields = [(self._parameter(each), each) for listed in lists for each in operands(listed)]
        definition.params = (
            () if _is_implicit(lists[0]) else tuple(p for p, _ in fields[: len(operands(lists[0]))])
        )
        for param, each in fields:
            declared = (
                standard("Seq", Op("array", (param.type,), -1))
                if param.passing is Passing.REST
                else param.type
            )
            field = Def(
                Kind.VARIABLE, param.name, owner, names.FINAL * (not has_token(each, "var")), declared
            )
            if not (is_case or has_token(each, "val") or has_token(each, "var")):
                field.visibility = Visibility.PRIVATE
            self.declare(field, Written(each, each, None, each), " ")
            self.locals.pop(param.name, None)
        if is_case:
            cls.flags |= names.CASE
            own = (
                each for each in self.defs[owner:] if each.kind is Kind.TYPE_PARAM and each.parent == owner
            )
            result = names.named_type(Name(cls.key), *(names.named_type(Name(each.name)) for each in own))
            copy = names.generated_method(owner, "copy", result)
            copy.params = tuple(Parameter(each.name, None, Passing.OPTIONAL) for each in definition.params)
            self.define(copy, node)
        if cls.flags & names.IMPLICIT and definition.params:
            cls.flags, cls.value = cls.flags | EXTENSION, definition.params[0].type
        return index

    def _template(self, body: Node | None) -> None:
        members = operands(body)
        extended, self._extended = self._extended, None
        if members and members[0].type == "self_type":
            name, *required = operands(members.pop(0))
            cls = self.defs[self.owner]
            cls.implements = self.type_of(required[0]) if required else None
            own = Op("self", (This(),))
            for each in {self.text(name), "this"} if required else {self.text(name)} - {"this"}:
                self.bind(each, own, name)
        self.visit_all(members)
        self._extended = extended

    def on_instance_expression(self, node: Node) -> Expr | None:
        parts = operands(node)
        body = parts.pop() if parts and parts[-1].type == "template_body" else None
        if body is None and parts and parts[0].type != "compound_type":
            written = first_operand(parts[0]) if parts[0].type == "applied_constructor_type" else parts[0]
            listed = next((e for e in (*operands(parts[0]), *parts) if e.type == "arguments"), None)
            built = self.type_of(written)
            if type(built) is Op and len(built.operands) == 1 and built.name == "type":
                built = Op("diamond", built.operands)
            return self.call(Op("class", (built,)), self.arguments(listed), written or node, new=True)
        name = self.text(parts[0] if parts else None).partition("(")[0].partition("[")[0].partition(" ")[0]
        definition = Def(
            Kind.CLASS, f"new-{name.rpartition('.')[2]}", self.owner, Flag.STATIC, bases=self._parents(parts)
        )
        self.tell_apart(definition)
        with self.within(
            self.declare(definition, Written(node, node, body, node), " "), self._members_of(body)
        ):
            self._template(body)
        made = self.emit(
            Role.CALL, Call(Op("class", (names.named_type(Name(definition.key)),)), new=True), node
        )
        self.escape(made, node)  # it is written for others to call
        return made

    def on_given_definition(self, node: Node) -> None:
        written, body = node.child_by_field_name("return_type"), node.child_by_field_name("body")
        name = self.field_text(node, "name") or f"given-{self.spelling(written).rpartition('.')[2]}"
        is_object = body is not None and body.type in ("with_template_body", "template_body")
        definition = Def(Kind.OBJECT if is_object else Kind.FUNCTION, name, self.owner, names.IMPLICIT)
        definition.flags |= 0 if is_object else Flag.PROPERTY
        with self._declaring(definition, node, body):
            for listed in node.children_by_field_name("parameters"):
                self._parameters(listed)
            if is_object:
                definition.bases = self._parents([written] if written else [])
                self._template(body)
            else:
                definition.type = self.type_of(written)
                self.escape(self.typed(body, definition.type), node)

    # Methods.

    def statements(self, nodes: Sequence[Node], target: Expr | None) -> Expr | None:
        """A block's methods hide the locals around it from its start."""
        for each in nodes if self.locals else ():
            if each.type in _METHODS:
                self.locals.pop(self.field_text(each, "name"), None)
        return self.run(nodes, target)

    def on_extension_definition(self, node: Node) -> None:
        outer, self._extended = self._extended, (node, node.children_by_field_name("parameters"))
        self.visit_all([each for each in node.children_by_field_name("body") if each.is_named])
        self._extended = outer

    def _parameters(self, listed: Node | None) -> tuple[Parameter, ...]:
        return tuple([self._parameter(each) for each in operands(listed) if each.type == "parameter"])

    def _parameter(self, node: Node) -> Parameter:
        written, default = node.child_by_field_name("type"), node.child_by_field_name("default_value")
        name, declared = self.name_of(node.child_by_field_name("name")), self.type_of(written)
        marks = tuple(
            [self.annotation_of(self._annotation(e)) for e in node.named_children if e.type == "annotation"]
        )
        self.typed(default, declared)
        is_rest = written is not None and written.type == "repeated_parameter_type"
        passing = Passing.REST if is_rest else Passing.OPTIONAL if default else Passing.REQUIRED
        param = Parameter(
            name, names.array_of(declared, int(is_rest)), passing, self.spelling(written), annotations=marks
        )
        self.bind_parameter(param, node, standard("Seq", declared) if is_rest else None)
        return param

    def on_function_definition(self, node: Node) -> None:
        name, body = self.name_of(node.child_by_field_name("name")), node.child_by_field_name("body")
        if node.child_by_field_name("return_type") and not has_token(node, "="):
            body = None  # the braces refine its type
        holder = self.defs[self.owner]
        flags = names.ABSTRACT if body is None else Flag.DEFAULT * (holder.kind is Kind.INTERFACE)
        definition = Def(Kind.FUNCTION, name, self.owner, flags, namespace=Namespace.METHOD)
        if name == "this":
            definition = Def(Kind.FUNCTION, holder.name, self.owner, Flag.CONSTRUCTOR)
        with self._declaring(definition, node, body):
            extended, self._extended = self._extended, None
            receivers = [self._parameters(each) for each in (extended[1] if extended else ())]
            nodes = [each for each in node.named_children if each.type == "parameters"]
            lists = [(self._parameters(each), _is_implicit(each)) for each in nodes]
            first, *later = [params for params, is_implicit in lists if not is_implicit] or [()]
            definition.params = (*(receivers[0][:1] if receivers else ()), *first)
            definition.flags |= EXTENSION * bool(receivers) | CURRIED * bool(later)
            definition.flags |= names.HAS_IMPLICIT_LIST * any(is_implicit for _, is_implicit in lists)
            declared = self.type_of(node.child_by_field_name("return_type"))
            definition.type = declared or (None if has_token(node, "=") else UNIT)
            self.return_type = definition.type
            if body is not None:
                self.gives(definition, self.typed(body, declared), body)
            for params in reversed(later):
                shape = tuple(each.type for each in params)
                if definition.type is not None:
                    definition.type = Func(shape, definition.type, Op("null"))
                else:
                    definition.value = Func(shape, definition.value, Op("null"))
            if definition.flags & names.IMPLICIT and len(first) == 1:
                definition.index_keys += (names.CONVERSIONS,)
            self._extended = extended

    on_function_declaration = on_function_definition

    # Values.

    def on_val_definition(self, node: Node) -> None:
        pattern = node.child_by_field_name("pattern") or node.child_by_field_name("name")
        written, given = node.child_by_field_name("type"), node.child_by_field_name("value")
        is_fixed = node.type.startswith("val")
        is_member = node.parent is not None and node.parent.type not in (
            "block",
            "indented_block",
            "case_clause",
        )
        is_member = is_member and (not self.owner or self.defs[self.owner].kind in CLASSES)
        if pattern is None:
            return
        if is_member and pattern.type in ("identifier", "operator_identifier", "identifiers"):
            for name in operands(pattern) or [pattern]:
                self._field(self.name_of(name), node, is_fixed)
            return
        declared = self.type_of(written)
        value = self.typed(given, declared)
        if pattern.type == "identifier":
            self.bind_variable(self.name_of(pattern), declared, value, node, is_fixed)
        else:
            self.pattern(pattern, declared or type_of(value))

    on_var_definition = on_val_declaration = on_var_declaration = on_val_definition

    def _field(self, name: str, node: Node, is_fixed: bool) -> None:
        """Reading a lazy one runs its code, and so does calling one that is a function."""
        given, definition = (
            node.child_by_field_name("value"),
            Def(Kind.VARIABLE, name, self.owner, names.FINAL * is_fixed),
        )
        modifiers = next((each for each in node.named_children if each.type == "modifiers"), None)
        if modifiers is not None and has_token(modifiers, "lazy"):
            definition.kind, definition.flags = Kind.FUNCTION, Flag.PROPERTY
        elif given is not None and given.type in ("lambda_expression", "case_block"):
            definition.flags |= Flag.WRAPS
        with self._declaring(
            definition, node, given if definition.flags & (Flag.PROPERTY | Flag.WRAPS) else None
        ):
            definition.type = self.type_of(node.child_by_field_name("type"))
            self.initialise(definition, given, is_fixed)
        self.locals.pop(name, None)


def _is_implicit(listed: Node) -> bool:
    return has_token(listed, "implicit") or has_token(listed, "using")
