"""R's class systems, all of which are written as calls: R6, Reference Classes, S4, S7 and ggproto."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from waybook.languages.lowering import MAX_SIGNATURE, Locals, operands, shorten
from waybook.languages.r import standard, syntax
from waybook.languages.r.assignments import Assignments
from waybook.languages.r.calls import Site, form
from waybook.languages.r.encoding import DATA, GENERIC, S4_METHOD, USE_METHOD, as_class, as_method
from waybook.languages.r.environments import Frame
from waybook.languages.r.functions import function_in
from waybook.languages.r.syntax import Argument
from waybook.resolve.facts import (
    EXTRA_BASES,
    Call,
    Def,
    Expr,
    Facts,
    Flag,
    Kind,
    Member,
    Name,
    Op,
    Parameter,
    Role,
    Super,
    This,
    Typed,
    as_written,
)

_DEFINERS: Final = frozenset({"R6Class", "setRefClass", "setClass", "ggproto", "new_class", "new_generic"})
_R6_NAMES: Final[Locals] = {"self": This(), "private": This(), "super": Super()}
_R6_SECTIONS: Final = ("public", "private", "active")


def lower(source: bytes, suffix: str) -> Facts:
    statements, problem = syntax.statements(source)
    file = _File(source)
    for statement in statements:
        file.look(statement)
    return file.facts("r", problem, list(dict.fromkeys(file.includes)))


class _File(Assignments):
    def defines(self, site: Site) -> bool:
        if site.name in _DEFINERS:
            return True
        if not self.frame.is_global or site.assigned in self.globals:
            return False
        has_functions = any(name and value.type == "function_definition" for name, value in site.args)
        return site.name in ("new.env", "new_environment") or (site.name == "list" and has_functions)

    def lower_site(self, site: Site) -> Expr | None:
        if site.assigned and site.name not in _DEFINERS:
            return self._object(site, site.args if site.name == "list" else [])
        if site.function.type == "extract_operator" and not self.quoted and self._extends_class(site):
            return None
        return super().lower_site(site)

    def _define_class(self, site: Site, definition: Def, bases: Sequence[Expr | None]) -> int:
        self.note_call(site)
        definition.bases = tuple(Typed(base) for base in bases)
        shown = [
            arg for n, arg in enumerate(site.args) if not n or arg.name in ("inherit", "contains", "parent")
        ]
        texts = (f"{name} = " * bool(name) + self.text(value).partition("\n")[0] for name, value in shown)
        signature = f"{site.assigned} <- " * bool(site.assigned) + f"{site.name}({', '.join(texts)})"
        if definition.kind is Kind.OBJECT:
            signature = f"{as_written(definition.name)} <- {site.name}(...)"
        doc = syntax.description(self.source, site.statement)
        return self.define(definition, site.statement, shorten(signature, MAX_SIGNATURE), doc)

    def _named(self, kind: Kind, site: Site, label: Node | None) -> Def:
        """A class goes by its variable; one that is only returned or used, by its label."""
        if site.assigned:
            return self.declare(kind, site.assigned, self.frame)
        return self.local_definition(kind, self.local_name(syntax.string_of(label) or site.name))

    def _reference(self, node: Node | None) -> Expr | None:
        """The class or the function that `node` names."""
        if node is not None and node.type == "string":
            return Name(as_class(syntax.string_of(node)))
        if node is not None and node.type in ("identifier", "namespace_operator"):
            return self.callee(node)
        return self.look(node)

    def _class_frame(self, names: Locals, has_members: bool = False) -> Frame:
        frame = Frame(None if self.frame.is_global else self.frame, dict(names))
        frame.has_members = has_members
        return frame

    def _in_frame(self, frame: Frame, members: Sequence[tuple[Def, Argument]]) -> None:
        """Lower members. Their bodies wait for the function around, whose later variables they can see."""
        waiting = self.frame.waiting if frame.outer else []
        with self.entering(frame):
            for definition, member in members:
                self._member(definition, member)
            waiting += frame.waiting
            if frame.outer:
                frame.waiting.clear()

    def _member(self, definition: Def, member: Argument) -> None:
        statement = member.value.parent or member.value
        if definition.kind is Kind.FUNCTION and function_in(member.value):
            is_proto = self.defs[definition.parent].kind is Kind.OBJECT and "self" in self.frame.variables
            self.define_function(definition, member.value, statement, {"self": This()} if is_proto else None)
            return
        doc = syntax.description(self.source, statement)
        index = self.define(definition, statement, self.heading(statement), doc)
        if definition.kind is Kind.FUNCTION:
            self._delegate(index, member.value)
        elif definition.type is None:
            with self.inside(definition.parent, self.locals):
                definition.value = self.visit(member.value)

    def _delegate(self, index: int, function: Node) -> None:
        """A method that is given as another function's name runs that function."""
        with self.inside(index, self.locals):
            self.defs[index].value = self.run(Call(self.callee(function), spread=True), function)

    def _members(
        self, given: Sequence[Argument], parent: int, flags: int = 0, owner: Expr | None = None
    ) -> list[tuple[Def, Argument]]:
        members = []
        for member in given:
            if not member.name:
                self.look(member.value)
            elif function_in(member.value) or flags:
                extra = Flag.CONSTRUCTOR if member.name == "initialize" else 0
                members.append((Def(Kind.FUNCTION, member.name, parent, flags | extra, owner=owner), member))
            else:
                members.append((Def(Kind.VARIABLE, member.name, parent, owner=owner), member))
        return members

    @form("R6Class")
    def _r6_class(self, site: Site) -> Expr | None:
        label, *sections, base = site.matched("classname", *_R6_SECTIONS, "inherit")
        bases = [self._reference(base)] if base and base.type != "null" else []
        index = self._define_class(site, self._named(Kind.CLASS, site, label), bases)
        members = []
        for name, section in zip(_R6_SECTIONS, sections, strict=True):
            members += self._members(syntax.items(section), index, Flag.PROPERTY if name == "active" else 0)
        names = dict(_R6_NAMES)
        is_portable = self.text(dict(site.args).get("portable")) not in ("FALSE", "F")
        frame = self._class_frame(names, has_members=bool(bases) and not is_portable)
        if not is_portable:
            _bind_members(frame, members)
        self._in_frame(frame, members)
        return Name(self.defs[index].name)

    @form("setRefClass")
    def _reference_class(self, site: Site) -> Expr | None:
        label, fields, contains, methods = site.matched("Class", "fields", "contains", "methods")
        name = as_class(syntax.string_of(label))
        definition = self._named(Kind.CLASS, site, label) if site.assigned else self._formal_class(label)
        index = self._define_class(site, definition, self._bases(syntax.items(contains)))
        if site.assigned and self.frame.is_global:
            self.define(
                Def(Kind.ALIAS, name, 0, Flag.EXPORT_ONLY, value=Name(definition.name)), site.statement
            )
        members = self._slots(syntax.items(fields), index) + self._members(syntax.items(methods), index)
        frame = self._class_frame({".self": This()}, has_members=True)
        _bind_members(frame, members)
        self._in_frame(frame, members)
        return Name(definition.name)

    def _extends_class(self, site: Site) -> bool:
        """Lower `Class$set("public", ...)` or `Class$methods(...)`, if the call is that."""
        subject, _, verb = syntax.sides(site.function)
        if subject is None or subject.type != "identifier":
            return False
        if syntax.name_of(verb) == "methods":
            given = [item for arg in site.args for item in ([arg] if arg.name else syntax.items(arg.value))]
            if not any(member.name and function_in(member.value) for member in given):
                return False
            flags, frame = 0, self._class_frame({".self": This()}, has_members=True)
        elif syntax.name_of(verb) == "set":
            section, name, value = site.matched("which", "name", "value")
            if syntax.string_of(section) not in _R6_SECTIONS or not syntax.string_of(name) or value is None:
                return False
            given = [Argument(syntax.string_of(name), value)]
            flags = Flag.PROPERTY if syntax.string_of(section) == "active" else 0
            frame = self._class_frame(_R6_NAMES)
        else:
            return False
        owner = self._reference(subject)
        if type(owner) is Name:
            parent = self.local_definition(Kind.FUNCTION, "").parent
            self._in_frame(frame, self._members(given, parent, flags, owner))
        return type(owner) is Name

    @form("callSuper")
    def _call_super(self, site: Site) -> Expr | None:
        return self.finish(site, Member(Super(), self.defs[self.owner].name), self.values(site))

    @form("ggproto")
    def _ggproto(self, site: Site) -> Expr | None:
        label, base = site.matched("_class", "_inherit")
        bases = [self._reference(base)] if base and base.type != "null" else []
        index = self._define_class(site, self._named(Kind.OBJECT, site, label), bases)
        given = [arg for arg in site.args if arg.value is not label and arg.value is not base]
        self._in_frame(self._class_frame({"self": This()}), self._members(given, index))
        return Name(self.defs[index].name)

    @form("ggproto_parent")
    def _ggproto_parent(self, site: Site) -> Expr | None:
        self.plain_call(site)
        return Super()

    def _object(self, site: Site, given: Sequence[Argument]) -> Expr:
        """A top-level environment, or a list of functions."""
        definition = self.globals[site.assigned] = self.declare(Kind.OBJECT, site.assigned, self.frame)
        index = self._define_class(site, definition, [])
        self._in_frame(self._class_frame({}), self._members(given, index))
        return Name(definition.name)

    def _formal_class(self, label: Node | None) -> Def:
        return self.declare(Kind.CLASS, as_class(syntax.string_of(label)), None)

    def _bases(self, given: Sequence[Argument]) -> list[Expr | None]:
        named = (arg.value for arg in given if not arg.name)
        return [self._reference(base) for base in named if syntax.string_of(base) != "VIRTUAL"]

    def _slots(self, given: Sequence[Argument], parent: int) -> list[tuple[Def, Argument]]:
        slots = []
        for slot in given:
            cls = syntax.string_of(slot.value)
            if slot.name and function_in(slot.value):
                slots += self._members([slot], parent, Flag.PROPERTY)
            elif slot.name or cls:
                definition = Def(Kind.VARIABLE, slot.name or cls, parent)
                if slot.name and cls in standard.BASIC_CLASSES - {"function", "list", "environment"}:
                    definition.type = DATA
                elif slot.name and cls not in ("ANY", *standard.BASIC_CLASSES) and slot.value.type != "call":
                    definition.type = Typed(self._reference(slot.value))
                    with self.inside(parent, self.locals):
                        self.mention_types(definition.type, slot.value)
                slots.append((definition, slot))
        return slots

    @form("setClass")
    def _s4_class(self, site: Site) -> Expr | None:
        label, representation = site.matched("Class", "representation")
        if not syntax.string_of(label):
            return self._unnamed(site)
        named, listed = dict(site.args), syntax.items(representation)
        definition = self._formal_class(label)
        bases = self._bases([*syntax.items(named.get("contains")), *listed])
        index = self._define_class(site, definition, bases)
        slots = [*(slot for slot in listed if slot.name), *syntax.items(named.get("slots"))]
        self._in_frame(self._class_frame({}), self._slots(slots, index))
        self._lower_rest(site, index, [label, representation, named.get("contains"), named.get("slots")])
        if site.assigned and self.frame.is_global:
            generator = self.declare(Kind.ALIAS, site.assigned, self.frame)
            generator.value = Name(definition.name)
            self.define(generator, site.statement)
        elif site.assigned:
            self.frame.variables[site.assigned] = Name(definition.name)
        return Name(definition.name)

    def _unnamed(self, site: Site) -> Expr | None:
        """A definition whose name is computed is only a call."""
        value = self.plain_call(site)
        if site.assigned:
            self.frame.variables[site.assigned] = value
        return value

    def _lower_rest(self, site: Site, index: int, done: Sequence[Node | None]) -> None:
        with self.inside(index, self.locals):
            for arg in site.args:
                if arg.value not in done:
                    self.visit(arg.value)

    @form("setClassUnion")
    def _class_union(self, site: Site) -> Expr | None:
        label, members = site.matched("name", "members")
        if not syntax.string_of(label):
            return self.plain_call(site)
        definition = self._formal_class(label)
        self._define_class(site, definition, [])
        for member in syntax.strings(members):
            bases, owner = (Typed(Name(definition.name)),), Name(as_class(member))
            self.define(Def(Kind.EXTENSION, EXTRA_BASES, 0, bases=bases, owner=owner), site.statement)
        return None

    @form("new")
    def _new(self, site: Site) -> Expr | None:
        cls = site.matched("Class")[0]
        if cls is None or cls.type != "string":
            return self.plain_call(site)
        self.note_call(site)
        rest = site._replace(args=[arg for arg in site.args if arg.value is not cls])
        return self.finish(rest, self._reference(cls), self.values(rest))

    @form("setGeneric", "new_generic")
    def _generic(self, site: Site) -> Expr | None:
        is_s4 = site.name == "setGeneric"
        label, *_, function = site.matched("name", "def") if is_s4 else site.matched("name", "", "fun")
        name = syntax.string_of(label) if is_s4 else site.assigned
        if not name or (not is_s4 and not syntax.string_of(label)):
            return self._unnamed(site)
        self.note_call(site)
        definition = self.declare(Kind.FUNCTION, name, None if is_s4 else self.frame)
        definition.flags |= GENERIC
        index = self._function_or_name(definition, function, site)
        self._lower_rest(site, index, [label, function])
        if not any(word in self.text(function) for word in ("standardGeneric", "S7_dispatch")):
            with self.inside(index, self.locals):
                self.dispatch(USE_METHOD, name, site.function)
        return Name(definition.name)

    def _function_or_name(self, definition: Def, function: Node | None, site: Site) -> int:
        if function is not None and function_in(function):
            return self.define_function(definition, function, site.statement)
        doc = syntax.description(self.source, site.statement)
        index = self.define(definition, site.statement, self.heading(site.statement), doc)
        if function is not None:
            self._delegate(index, function)
        return index

    @form("setMethod", "setReplaceMethod")
    def _s4_method(self, site: Site) -> Expr | None:
        label, signature, function = site.matched("f", "signature", "definition")
        generic = (
            syntax.name_of(label) if label and self.holder(syntax.name_of(label), self.frame) is None else ""
        )
        generic = syntax.string_of(label) or generic
        classes = [(arg.name, syntax.string_of(arg.value)) for arg in syntax.items(signature)] or [
            ("", "ANY")
        ]
        if not generic or function is None or not all(cls for _, cls in classes):
            return self.plain_call(site)
        self.note_call(site)
        generic += "<-" * (site.name == "setReplaceMethod")
        self._define_method(generic, [(name, Name(as_class(cls))) for name, cls in classes], function, site)
        return None

    def _define_method(
        self, generic: str, classes: Sequence[tuple[str, Name]], function: Node, site: Site
    ) -> None:
        """`classes` is the signature: each class with its parameter's name, if that is given."""
        listed = operands((function_in(function) or function).child_by_field_name("parameters"))
        names = [syntax.name_of(p.child_by_field_name("name")) for p in listed if p.type == "parameter"]
        free = iter([name for name in names if name not in dict(classes)])
        by_param = {name or next(free, "") or f"..{n}": cls for n, (name, cls) in enumerate(classes)}
        flags = S4_METHOD | (Flag.CONSTRUCTOR if generic == "initialize" else 0)
        owner = by_param.get(names[0] if names else "") or classes[0][1]
        definition = Def(Kind.FUNCTION, as_method(generic), 0, flags, owner=owner)
        definition.params = tuple(
            Parameter(name, spelling=as_written(cls.name), default=Op("of class", (cls,)))
            for name, cls in by_param.items()
        )
        index = self._function_or_name(definition, function, site)
        with self.inside(index, self.locals):
            for cls in by_param.values():
                self.mention(Role.TYPE, cls, site.function)

    @form("new_class")
    def _s7_class(self, site: Site) -> Expr | None:
        label, parent = site.matched("name", "parent")
        if not syntax.string_of(label):
            return self._unnamed(site)
        bases = [self._reference(parent)] if parent else []
        index = self._define_class(site, self._named(Kind.CLASS, site, label), bases)
        properties = dict(site.args).get("properties")
        self._in_frame(self._class_frame({}), self._slots(syntax.items(properties), index))
        self._lower_rest(site, index, [label, parent, properties])
        return Name(self.defs[index].name)

    def assign_method(self, target: Node, value: Node, statement: Node) -> bool:
        if syntax.called_name(target) != "method" or not function_in(value):
            return False
        generic, signature = syntax.matched(syntax.arguments(target), "generic", "signature")
        classes = [("", Name(syntax.function_name(arg.value) or "ANY")) for arg in syntax.items(signature)]
        if classes and (name := syntax.function_name(generic)):
            self._define_method(name, classes, value, Site(target, "method", [], statement))
            return True
        return False


def _bind_members(frame: Frame, members: Sequence[tuple[Def, Argument]]) -> None:
    """Make a class's members bare names in its methods."""
    for definition, member in members:
        frame.variables[definition.name] = Member(This(), definition.name)
        if definition.type is DATA or (
            definition.type is None and member.value.type in ("float", "true", "false")
        ):
            frame.data.add(definition.name)
