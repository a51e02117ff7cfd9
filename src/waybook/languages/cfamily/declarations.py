"""C and C++ files: namespaces, classes, functions and variables."""

from __future__ import annotations

import re
from functools import cache
from typing import Final

import tree_sitter_c
import tree_sitter_cpp
from msgspec.structs import replace
from tree_sitter import Language, Node

from waybook.languages import language_named
from waybook.languages.cfamily.attributes import Attributes, Point
from waybook.languages.cfamily.bodies import Bodies
from waybook.languages.cfamily.directives import lower_directives
from waybook.languages.cfamily.macros import MACRO_FUNCTION, Tamed
from waybook.languages.cfamily.modules import ModuleUnit
from waybook.languages.cfamily.names import MODULE_LOCAL, NAMED
from waybook.languages.cfamily.original import Original
from waybook.languages.cfamily.parsing import Pieces, is_within, masked
from waybook.languages.cfamily.preprocess import Preprocessed
from waybook.languages.cfamily.types import RECORDS, TEMPLATED, Declarator, qualified
from waybook.languages.lowering import (
    comment_summary,
    either,
    first_operand,
    has_token,
    last_line_of,
    line_of,
)
from waybook.languages.reassignment import Reassignments
from waybook.languages.repair import errors, problem_at
from waybook.resolve.facts import (
    WILDCARD,
    Call,
    Def,
    Expr,
    Facts,
    Flag,
    Import,
    Kind,
    Member,
    Name,
    Param,
    Parameter,
    Role,
    Span,
    Step,
    Typed,
    Visibility,
    last_name,
)

_CPP_ONLY: Final = re.compile(
    rb"::|\b(?:class\s+\w|namespace\b|template\s*<|virtual\b|public\s*:|using\s+\w)"
)
_STRUCT_WITH_METHOD: Final = re.compile(rb"struct\s+\w+\s*\{[^}]*\w\s*\([^*]")  # the C grammar accepts it
_SPECIFIER_FLAGS: Final = {
    "static": Flag.STATIC,
    "virtual": Flag.VIRTUAL,
    "extern": Flag.PROTOTYPE,
    "explicit": Flag.EXPLICIT,
}
_ACCESS: Final = {"private": Visibility.PRIVATE, "protected": Visibility.PROTECTED}
_SOURCES: Final = frozenset({".c", ".cc", ".cpp", ".cxx", ".c++", ".cu"})
_OBJECTIVE_C: Final = re.compile(rb"\n@(?:interface|protocol) ")
_ANNOTATED: Final = frozenset({Kind.FUNCTION, Kind.VARIABLE, Kind.CLASS, Kind.ENUM, Kind.TYPE_ALIAS})
_SPECIFIER_NODES: Final = ("storage_class_specifier", "virtual", "explicit_function_specifier")


@cache
def _grammar(is_c: bool) -> Language:
    return Language(tree_sitter_c.language() if is_c else tree_sitter_cpp.language())


def lower(source: bytes, suffix: str) -> Facts:
    if suffix == ".h" and _OBJECTIVE_C.search(b"\n" + source) and b"__OBJC__" not in source:
        return language_named("objective-c").lower(source, ".m")
    preprocessed = Preprocessed(source)
    file = _File(source, preprocessed, is_header=suffix not in _SOURCES)
    includes = lower_directives(file, preprocessed)
    macros = {definition.name.encode() for definition in file.defs if definition.kind is Kind.MACRO}
    error: Node | None = None
    for number, variant in enumerate(preprocessed.variants()):
        file.unit = ModuleUnit(variant.source)
        tamed = Tamed(file.unit.source)
        if number == 0:
            includes += file.declare_module()
            file.is_c, pieces = _read_as_c(tamed.source, suffix)
        else:
            pieces = Pieces(_grammar(file.is_c), tamed.source)
        if pieces.whole.has_error and (text := masked(tamed.source)) != tamed.source:
            again = Pieces(_grammar(file.is_c), text)
            if _count(again.whole) <= _count(pieces.whole):
                pieces = again
        file.original.compare(file.unit.source, tamed.source)
        file.attributes, first = Attributes(file.unit.source, file.original), len(file.steps)
        for root in pieces:
            file.lower(root, tamed, variant.lines if number else None)
            if number == 0 and error is None:
                error = next(
                    (each for each in errors(root) if _loses_something(each, macros)), pieces.mended_error
                )
        file.original.restore_columns(file.steps[first:])
    file.source = source  # columns count its characters
    problem = problem_at(line_of(error), "a macro or syntax") if error else ""
    return file.facts("c" if file.is_c else "cpp", problem, includes, file.unit.module)


def _read_as_c(source: bytes, suffix: str) -> tuple[bool, Pieces]:
    """A `.h` file is C if it shows no sign of C++, and the C++ grammar does no better on it."""
    if suffix != ".c" and (suffix != ".h" or _CPP_ONLY.search(source)):
        return False, Pieces(_grammar(False), source)
    as_c = Pieces(_grammar(True), source)
    if suffix == ".h" and (as_c.whole.has_error or _STRUCT_WITH_METHOD.search(source)):
        as_cpp = Pieces(_grammar(False), source)
        if _count(as_cpp.whole) < max(1, _count(as_c.whole)):
            return False, as_cpp
    return True, as_c


def _count(root: Node) -> int:
    return sum(1 for _ in errors(root))


def _loses_something(error: Node, macros: set[bytes]) -> bool:
    """Types as a macro's arguments, and no semicolon after a macro, cost the graph nothing."""
    if error.is_missing and error.type == ";":
        function = error.prev_sibling and error.prev_sibling.child_by_field_name("function")
        name = (function.text if function else None) or b""
        if name.isupper() or name in macros:
            return False
        return not (
            error.parent
            and error.parent.next_sibling
            and error.parent.next_sibling.type == "compound_statement"
        )
    if error.is_missing and error.parent and error.parent.type == "delete_expression":
        return not is_within(error, "init_declarator")  # the grammar lacks `void f(int) = delete;`
    return not is_within(error, "argument_list") or last_line_of(error) > line_of(error)


class _File(Bodies):
    def __init__(self, source: bytes, preprocessed: Preprocessed, is_header: bool) -> None:
        super().__init__(source)
        self.original = Original(source)
        self.attributes = Attributes(b"", self.original)
        self.labelled = set()
        self._is_header = is_header
        self._access: dict[int, list[tuple[Point, Visibility]]] = {}  # by class, where each section starts
        self.reassignments = Reassignments(self)
        self.unit = ModuleUnit(b"")
        self._preprocessed = preprocessed
        self._macro_functions: dict[int, str] = {}
        self._only: list[tuple[int, int]] | None = None
        self._seen: dict[tuple[int, Kind, str, int], int] = {}
        self._template: Node | None = None
        self._file_local = 0

    def lower(self, root: Node, tamed: Tamed, only: list[tuple[int, int]] | None) -> None:
        """Lower a variant of the file; after the first, `only` those lines that it adds."""
        if self.source is not tamed.source:
            self.source = tamed.source
            self.reassignments = Reassignments(self)
        self._macro_functions, self._only = tamed.functions, only
        self.visit_children(root)

    def declare_module(self) -> list[str]:
        """Mark the file with the name that it is imported by, and give its own imports."""
        if self.unit.provides:
            self.defs.append(Def(Kind.ENTRY, "", 0, index_keys=(NAMED + self.unit.provides,)))
            self.spans.append(Span(1, 1))
        self.steps += (Step(0, line, Role.IMPORT, Import(spec)) for spec, line in self.unit.imports)
        return [spec for spec, _ in self.unit.imports]

    def _is_done(self, node: Node) -> bool:
        if self._only is None or self._in_function:
            return False
        return not any(start <= last_line_of(node) and line_of(node) <= end for start, end in self._only)

    @property
    def _in_function(self) -> bool:
        return self.defs[self.owner].kind is Kind.FUNCTION

    @property
    def _in_class(self) -> bool:
        return self.defs[self.owner].kind is Kind.CLASS

    def _add(self, definition: Def, node: Node, body: Node | None = None) -> int:
        """Define it, unless an earlier variant or piece of the file did."""
        is_forward = definition.kind is Kind.CLASS and bool(definition.flags & Flag.PROTOTYPE)
        key = (
            definition.parent,
            definition.kind,
            definition.name,
            last_line_of(node) * (-1 if is_forward else 1),
        )
        template, self._template = self._template, None
        if key in self._seen and (self._only is not None or definition.kind in (Kind.CLASS, Kind.NAMESPACE)):
            return self._seen[key]
        if self.defs[definition.parent].kind is not Kind.CLASS:
            definition.flags |= self._file_local
        whole = template or node
        if self.unit.is_local(line_of(whole)) and self._has_module_linkage(definition, node):
            definition.flags |= MODULE_LOCAL
        definition.flags |= Flag.OTHER_BUILD * self._preprocessed.is_unusual(line_of(node))
        doc = comment_summary(self._preprocessed.comment_above(line_of(whole)))
        self._seen[key] = index = self.define(definition, whole, self.heading(node, body), doc)
        if definition.kind in _ANNOTATED:
            definition.visibility = self._visibility(definition, node)
            if self.attributes.found:
                self._annotate(index, node, body)
        if definition.flags & Flag.PROTOTYPE and definition.kind is Kind.FUNCTION:
            definition.doc = doc
        listed = template.child_by_field_name("parameters") if template else None
        for param in listed.named_children if listed else ():
            self._add_type_param(param, index)
        return index

    def on_access_specifier(self, node: Node) -> None:
        visibility = _ACCESS.get(self.text(node), Visibility.PUBLIC)
        self._access.setdefault(self.owner, []).append((node.start_point, visibility))

    def _visibility(self, definition: Def, node: Node) -> Visibility:
        """What is `static` in a header can be named by every file that includes it."""
        if (sections := self._access.get(definition.parent)) and not definition.flags & Flag.FRIEND:
            start = node.start_point
            return max((each for each in sections if each[0] <= start), default=sections[0])[1]
        if definition.flags & Flag.FILE_LOCAL and not self._is_header:
            return Visibility.PRIVATE
        return Visibility.PACKAGE if definition.flags & MODULE_LOCAL else Visibility.PUBLIC

    def _annotate(self, index: int, node: Node, body: Node | None) -> None:
        definition, (row, column) = self.defs[index], node.start_point
        is_first = not self.source[node.start_byte - column : node.start_byte].strip()
        last = node.end_point[0], node.end_point[1] - 1
        found = self.attributes.between((row, 0 if is_first else column), body.start_point if body else last)
        if body is not None and definition.kind is not Kind.FUNCTION:
            brace = body.end_point[0], body.end_point[1] - 1
            found += self.attributes.between(brace, brace)
        function = self.declarator(node.child_by_field_name("declarator")).function if found else None
        listed = function.child_by_field_name("parameters") if function else None
        for attribute in found:
            if listed is None or not listed.start_point < attribute.anchor < listed.end_point:
                definition.annotations += (attribute.call,)
                self.spans[index].annotations += ((attribute.line, attribute.text),)
                continue
            position = sum(
                each.type == "," and each.start_point < attribute.anchor for each in listed.children
            )
            definition.params = tuple(
                replace(param, annotations=(*param.annotations, attribute.call)) if n == position else param
                for n, param in enumerate(definition.params)
            )

    def _has_module_linkage(self, definition: Def, node: Node) -> bool:
        is_free = definition.owner is None and self.defs[definition.parent].kind in (
            Kind.FILE,
            Kind.NAMESPACE,
        )
        return (
            is_free and definition.kind is not Kind.NAMESPACE and not is_within(node, "linkage_specification")
        )

    def _add_type_param(self, node: Node, parent: int) -> None:
        is_type = "type_parameter" in node.type
        named = (
            first_operand(node) if is_type else self.declarator(node.child_by_field_name("declarator")).name
        )
        default = self.base_type(node.child_by_field_name("default_type"))
        name = (
            self.text(named)
            if named and named.type.endswith("identifier")
            else f"({len(self.defs) - parent})"
        )
        self.define(Def(Kind.TYPE_PARAM, name, parent, value=default), node)

    def on_template_declaration(self, node: Node) -> None:
        for child in node.named_children[1:]:
            self._template = node
            self.visit(child)
        self._template = None

    def on_template_instantiation(self, node: Node) -> None:
        """It declares nothing new."""

    on_concept_definition = on_requires_clause = on_template_instantiation

    def on_namespace_definition(self, node: Node) -> None:
        name, outer = self.field_text(node, "name"), (self.owner, self._file_local)
        if not name:
            self._file_local = Flag.FILE_LOCAL
        elif not has_token(node, "inline"):
            for part in name.split("::"):
                self.owner = self._add(Def(Kind.NAMESPACE, part.strip(), self.owner), node, node)
        self.visit_field(node, "body")
        self.owner, self._file_local = outer

    def on_namespace_alias_definition(self, node: Node) -> None:
        target = self.path(node.named_children[-1])
        self._add(
            Def(Kind.ALIAS, self.field_text(node, "name"), self.owner, Flag.FILE_LOCAL, value=target), node
        )

    def on_using_declaration(self, node: Node) -> None:
        target = self.path(node.named_children[-1]) if node.named_child_count else None
        if has_token(node, "namespace"):
            self._add(Def(Kind.OPEN, WILDCARD, self.owner, Flag.FILE_LOCAL, value=target), node)
        elif target is not None:
            name = last_name(target)
            if type(target) is not Member or last_name(target.base) != name:  # not `using Base::Base`
                self._add(Def(Kind.ALIAS, name, self.owner, Flag.FILE_LOCAL, value=target), node)

    def on_alias_declaration(self, node: Node) -> None:
        self._add_alias(self.field_text(node, "name"), self.described(node.child_by_field_name("type")), node)

    def _add_alias(self, name: str, aliased: Expr | None, node: Node) -> None:
        if not self._is_done(node):
            with self.inside(self._add(Def(Kind.TYPE_ALIAS, name, self.owner, type=aliased), node), {}):
                self.mention_types(aliased, node)

    def on_type_definition(self, node: Node) -> None:
        base = self.specified(node)
        for part in node.children_by_field_name("declarator"):
            declarator = self.declarator(part)
            name = self.text(declarator.name)
            if base != Typed(Name(name)):
                self._add_alias(name, self.declared(base, declarator), node)
            elif (record := node.child_by_field_name("type")) and not record.child_by_field_name("body"):
                self._add(Def(Kind.CLASS, name, self.owner, Flag.PROTOTYPE), node)  # `typedef struct T T;`

    def on_class_specifier(self, node: Node) -> None:
        if node.child_by_field_name("body") is not None:
            self.record_type(node)
        elif (name := node.child_by_field_name("name")) and name.type == "type_identifier":
            self._add(Def(Kind.CLASS, self.text(name), self.owner, Flag.PROTOTYPE), node)

    on_struct_specifier = on_union_specifier = on_enum_specifier = on_class_specifier

    def record_type(self, node: Node) -> Expr | None:
        named, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if body is None:
            path = self.path(named) if named else None
            return path if type(path) is Typed else Typed(path)
        owner, last = self.split_name(named) if named else (None, None)
        name = self.identifier(last) or self._name_for_anonymous(node)
        if node.type == "enum_specifier":
            return self._enum(node, name, body)
        if not name:
            self.visit_children(body)  # its fields are those of the record around it
            return None
        definition = Def(Kind.CLASS, name, 0 if self.is_c and self._in_class else self.owner, owner=owner)
        if last is not None and last.type in TEMPLATED:
            definition.flags |= Flag.SPECIALISED
            definition.params = tuple(Parameter("", arg) for arg in self.type_args(last))
        clause = next((child for child in node.named_children if child.type == "base_class_clause"), None)
        bases = (self.base_type(base) for base in (clause.named_children if clause else ()))
        definition.bases = tuple(base for base in bases if base is not None)
        if not self._is_done(node):
            with self.inside(self._add(definition, node, body), {}):
                at_first = Visibility.PRIVATE if node.type == "class_specifier" else Visibility.PUBLIC
                self._access.setdefault(self.owner, [((0, 0), at_first)])
                self.visit_children(body)
        return Typed(Name(name))

    def _name_for_anonymous(self, node: Node) -> str:
        parent = node.parent
        declarator = self.declarator(parent.child_by_field_name("declarator")) if parent else Declarator()
        if parent is None or declarator.name is None:
            return ""
        is_its_name = parent.type == "type_definition" and not declarator.pointer
        return self.text(declarator.name) if is_its_name else f"(type of {self.text(declarator.name)})"

    def _enum(self, node: Node, name: str, body: Node) -> Expr | None:
        enum = Typed(Name(name)) if name else None
        if self._is_done(node):
            return enum
        index = self._add(Def(Kind.ENUM, name, self.owner), node, body) if name else self.owner
        is_scoped = has_token(node, "class") or has_token(node, "struct")
        for item in body.named_children:
            if item.type == "enumerator":
                parent = index if is_scoped else self.owner
                self._add(Def(Kind.VARIABLE, self.field_text(item, "name"), parent, Flag.STATIC, enum), item)
        return enum

    def on_friend_declaration(self, node: Node) -> None:
        """A friend defined in place belongs to the namespace, but sees the class."""
        for child in node.named_children:
            if child.type == "function_definition":
                self.on_function_definition(child)

    def _flags(self, node: Node) -> int:
        flags = 0
        for child in node.children:
            if child.type in _SPECIFIER_NODES:
                flags |= _SPECIFIER_FLAGS.get(self.text(child), 0)
        return flags | Flag.FILE_LOCAL if flags & Flag.STATIC and not self._in_class else flags

    def on_declaration(self, node: Node) -> None:
        if self._in_function:
            self.declare_locals(node)
            return
        if self._is_done(node):
            return
        parts = node.children_by_field_name("declarator")
        record = node.child_by_field_name("type")
        if not parts and record is not None and record.type in RECORDS:
            self.on_class_specifier(record)
            return
        template = self._template
        base = self.specified(node)
        self._template = template
        for part in parts:
            declarator = self.declarator(part)
            if declarator.name is None:
                continue
            if declarator.function is not None:
                self._function(node, base, declarator, None)
            else:
                self._variable(node, base, declarator, declarator.name)

    on_field_declaration = on_declaration

    def _variable(self, node: Node, base: Expr | None, declarator: Declarator, named: Node) -> None:
        owner, last = self.split_name(named)
        value = declarator.value or node.child_by_field_name("default_value")
        flags = self._flags(node) & ~(Flag.PROTOTYPE if value else 0) | (Flag.ASSIGNED if owner else 0)
        declared = self.declared(base, declarator)
        definition = Def(Kind.VARIABLE, self.identifier(last), self.owner, flags, declared, owner=owner)
        with self.inside(self._add(definition, node), {}):
            self.mention_types(declared, node)
            if value is not None and value.type == "argument_list":
                built = self.steps[self.call(Call(base, new=True), value, self.type_name(node)).index].expr
                is_text = last_name(base) in ("string", "string_view") and value.named_child_count == 1
                given = built.args[0] if is_text and type(built) is Call else None
            elif base is None:
                given = self.visit(value)
                definition.value = self.inline(self.varying(given))
            else:
                given = self.initialise(qualified(base, declarator.pointer), value)
            # Another file may change what is not `static`, and a constructor may give a field another value.
            if not self.constant_in(given) or (
                self.defs[definition.parent].kind is Kind.CLASS and not flags & Flag.STATIC
            ):
                return
            is_own = flags & Flag.FILE_LOCAL and not self._is_header
            if self.never_changes(node, declarator, given) if is_own else self.is_fixed(node, declarator):
                definition.value = self.inline(self.retyped(definition.value, given), constants=True)

    def on_function_definition(self, node: Node) -> None:
        body = node.child_by_field_name("body") or next(
            (c for c in node.children if c.type == "try_statement"), None
        )
        declarator = self.declarator(node.child_by_field_name("declarator"))
        if self._in_function or declarator.function is None or declarator.name is None:
            self.visit_children(node)  # a loop macro, or something misread
        elif self._is_done(node) or has_token(node, "delete_method_clause"):
            return
        elif self.text(declarator.name) == MACRO_FUNCTION:
            self._macro_function(node, body)
        else:
            self._function(node, self.specified(node), declarator, body)

    def _function(self, node: Node, base: Expr | None, declarator: Declarator, body: Node | None) -> None:
        assert declarator.name is not None and declarator.function is not None
        owner, last = self.split_name(declarator.name)
        name, function = self.identifier(last), declarator.function
        flags = self._flags(node) & ~Flag.PROTOTYPE
        if body is None and not has_token(node, "default_method_clause"):
            flags |= Flag.PROTOTYPE
        parent = self.owner
        if node.parent is not None and node.parent.type == "friend_declaration":
            flags |= Flag.STATIC | Flag.FRIEND
        if name == (last_name(owner) if owner else self.defs[parent].name if self._in_class else ""):
            flags |= Flag.CONSTRUCTOR
        is_typeless = not (node.child_by_field_name("type") or name.startswith(("~", "operator")))
        if is_typeless and not flags & Flag.CONSTRUCTOR and (body is None or self._in_class):
            return  # a macro, used like a declaration
        for child in function.named_children:
            if child.type == "virtual_specifier":
                flags |= Flag.OVERRIDE
            elif child.type == "type_qualifier" and self.text(child) == "const":
                flags |= Flag.CONST
        if last.type == "operator_cast":
            base = self.base_type(last.child_by_field_name("type"))
        returns = self.trailing_type(function) or qualified(base, declarator.pointer)
        params = self._with_old_style_types(node, self.parameters(function))
        definition = Def(Kind.FUNCTION, name, parent, flags, returns, params=params, owner=owner)
        initialisers = next((c for c in node.named_children if c.type == "field_initializer_list"), None)
        index = self._add(definition, node, initialisers or body)
        with self.inside(index, {param.name: Param(param.name) for param in params}):
            if body is not None or flags & Flag.VIRTUAL:
                for mentioned in (returns, *(param.type for param in params)):
                    self.mention_types(mentioned, node)
            self.visit(initialisers)
            self.visit(body)
            if returns is None and self.returns:
                definition.value = self.inline(either(self.returns))

    def _with_old_style_types(self, node: Node, params: tuple[Parameter, ...]) -> tuple[Parameter, ...]:
        """K&R C declares its parameters' types between the head and the body."""
        types: dict[str, Expr | None] = {}
        for child in node.named_children if self.is_c and params and params[0].type is None else ():
            for part in child.children_by_field_name("declarator") if child.type == "declaration" else ():
                declarator = self.declarator(part)
                types[self.text(declarator.name)] = self.declared(self.specified(child), declarator)
        return tuple(Parameter(param.name, types.get(param.name)) for param in params) if types else params

    def _macro_function(self, node: Node, body: Node | None) -> None:
        """`TEST_F(Fixture, Name) {...}` is a method of a fixture; any other such macro, a function."""
        head = " ".join(self._macro_functions.get(line_of(node), "").split())
        macro, _, rest = head.partition("(")
        args = [arg.strip(' ")') for arg in rest.split(",")]
        has_fixture = len(args) == 2 and all(arg.isidentifier() for arg in args) and "TEST" in macro
        name = args[1] if has_fixture else args[0] or macro
        owner = Name(args[0]) if has_fixture else None
        index = self._add(Def(Kind.FUNCTION, name, self.owner, Flag.SHADOWED, owner=owner), node, body)
        self.spans[index].signature = head
        with self.inside(index, {}):
            if owner is not None:
                self.mention(Role.TYPE, owner, node)
            self.visit(body)
