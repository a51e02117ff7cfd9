"""What a definition itself says of callers outside the repository: its decorators, its bases and its name."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Final

from waybook.conventions import is_test_code
from waybook.graph.caveats.names import NameSearch
from waybook.graph.impact import FUNCTIONS, is_test
from waybook.graph.links import EdgeFilter, Graph
from waybook.graph.walks import walk
from waybook.languages import language_named
from waybook.model import Caveat, Entity, Head

CLASSES: Final = ("class", "interface", "enum", "object")
INHERITS: Final = EdgeFilter(relations=["inherits"])
MAX_RELATIVES: Final = 30  # of one class
# In any language, these call nothing. Each language's record has its own.
_INERT: Final = ("override", "Override", "deprecated", "Deprecated")
_INERT_BASES: Final = ("Object", "Exception", "Error")
_ANNOTATION: Final = re.compile(r"#\[([\w:]+)")


class Frameworks:
    def __init__(self, graph: Graph, names: NameSearch) -> None:
        self._graph = graph
        self._names = names
        self._head = cache(graph.reader.head)

    def head(self, entity: Entity) -> Head:
        return self._head(self._graph.reader.key(entity.id))

    def _holder(self, key: int, types: Sequence[str]) -> int | None:
        holders = (link.source for link in self._graph.incoming(key) if link.relation == "contains")
        return next((holder for holder in holders if self._graph.entity(holder).type in types), None)

    def owner(self, key: int) -> int | None:
        """The class that it is a member of."""
        return self._holder(key, CLASSES)

    def relatives(self, cls: int) -> list[int]:
        """The class, its bases, its subclasses, and theirs: any of them can give a method to a framework."""
        above = walk(self._graph, [cls], "out", INHERITS, MAX_RELATIVES).depths
        below = list(walk(self._graph, [cls], "in", INHERITS, MAX_RELATIVES).depths)[:MAX_RELATIVES]
        beside = walk(self._graph, below, "out", INHERITS, MAX_RELATIVES).depths
        return list(dict.fromkeys([*above, *below, *beside]))[: 2 * MAX_RELATIVES]

    def is_private(self, entity: Entity) -> bool:
        """Whether the language keeps other packages from naming it."""
        privacy, key = language_named(entity.language).privacy, self._graph.reader.key(entity.id)
        head = self._head(key)
        if privacy.by_name(entity):
            return True
        if head.visibility == privacy.level:
            return privacy.hides_members or self.owner(key) is None
        if (interface := self._holder(key, ["interface"])) is not None:
            return self.is_private(self._graph.entity(interface))
        is_member = entity.type == "method" or head.is_assigned  # a function can be their class
        return not is_member and self._holder(key, FUNCTIONS) is not None

    def is_public(self, entity: Entity) -> bool:
        """Whether another project can name it."""
        return self.head(entity).visibility != "package" and not self.is_private(entity)

    def _has(self, entity: Entity, pattern: str) -> bool:
        return bool(pattern and re.search(_naming(entity, pattern), self._names.text(entity.file_path)))

    def of(self, key: int) -> Iterator[Caveat]:
        entity = self._graph.entity(key)
        name, unwritten = entity.name, language_named(entity.language).unwritten
        yield from self.decorators(key, name)
        for link in self._graph.outgoing(key) if entity.type == "method" else ():
            if link.relation == "overrides":
                yield from self.decorators(link.target, name)
        if entity.type in FUNCTIONS and not self.is_private(entity):
            yield from self._found_by_others(entity)
        if re.match(unwritten.marks_implicit, entity.signature):
            yield Caveat("implicit", f"{name} is implicit, so the compiler may use it wherever its type fits")
        if entity.type in CLASSES:
            yield from self._of_classes(key, name, own_decorators=False)
        elif entity.type in FUNCTIONS:
            yield from self._of_member(key)
            if re.fullmatch(unwritten.names, name):
                yield Caveat(
                    "implicit", f"{name} is called by the language or a library, with no call written"
                )
            elif is_test_code(entity.file_path) and (
                is_test(entity) or re.match(r"(?i)set_?up|tear_?down", name)
            ):
                yield Caveat("implicit", f"{name} is called by a test runner")
        if unwritten.export_paths and entity.type != "method" and not self.is_private(entity):
            yield from self._loaded(entity)

    def decorators(self, key: int, name: str, whose: str = "has") -> Iterator[Caveat]:
        entity = self._graph.entity(key)
        for each in self._head(key).annotations:
            yield from _decorator(entity, each.name, each.line, f"{name} {whose}")

    def _found_by_others(self, entity: Entity) -> Iterator[Caveat]:
        unwritten = language_named(entity.language).unwritten
        if re.search(unwritten.paths, entity.file_path):
            yield Caveat("implicit", f"{entity.name} is in a file that a framework may load by its path")
        elif unwritten.export_marker and re.search(
            unwritten.export_marker, self._source(entity).partition("(")[0]
        ):
            yield Caveat("implicit", f"{entity.name} is exported for other programs")
        elif self._has(entity, unwritten.made_global):
            yield Caveat("implicit", f"{entity.name} is a global, which a browser or a library may call")

    def _source(self, entity: Entity) -> str:
        return "\n".join(self._names.lines(entity.file_path)[entity.line_start - 1 : entity.line_end])

    def _calls_its_base(self, method: Entity) -> bool:
        return method.name not in language_named(method.language).constructors and any(
            f"{base}.{method.name}(" in self._source(method) for base in ("super()", "super")
        )

    def _is_its_class_s_own(self, method: Entity) -> bool:
        privacy = language_named(method.language).privacy
        is_private = self.is_private(method) or bool(re.fullmatch(privacy.internal_names, method.name))
        return is_private and not re.fullmatch(privacy.hooks, method.name)

    def _not_injected(self, key: int, name: str) -> Iterator[Caveat]:
        """A call that is narrowed to an injected class has no receiver, and a stored `dispatch` beside it."""
        reader = self._graph.reader
        for call in (link for base in reader.overridden(key) for link in reader.links_to(base)):
            if call.via == "direct" and call.receiver is None:
                beside = (each for each in reader.links_from(call.source) if call.sites[0] in each.sites)
                if any(each.via == "dispatch" and each.target != key for each in beside):
                    message = f"{name} could be injected, as by a test, where another class is"
                    yield Caveat("implicit", message, self._graph.path_of(call.file), call.line)

    def _of_member(self, key: int) -> Iterator[Caveat]:
        entity, owner, head = self._graph.entity(key), self.owner(key), self._head(key)
        name, unwritten = entity.name, language_named(entity.language).unwritten
        if unwritten.in_object:
            yield from self._of_object(entity, owner, unwritten.in_object)
        if self._has(entity, unwritten.sets_prototype) and self._has(entity, r"\.prototype\.NAME\b"):
            yield _base(name, "its prototype's base", entity.file_path, entity.line_start)
        if entity.type != "method":
            return
        yield from islice(self._not_injected(key, name), 1)
        if unwritten.impl_block:
            yield from self._of_block(entity, unwritten.impl_block)
        if not head.external_bases and not any(e.relation == "overrides" for e in self._graph.outgoing(key)):
            is_marked = any(_last(each.name).lower() == "override" for each in head.annotations)
            if head.says_override or is_marked or self._calls_its_base(entity):
                yield _base(name, "the method that it overrides", entity.file_path, entity.line_start)
        if unwritten.has_implicit_interfaces:
            if not self.is_private(entity):
                yield Caveat("base_class", f"{name} may satisfy an interface from outside the repository")
        elif owner is not None and not unwritten.impl_block and not self._is_its_class_s_own(entity):
            yield from self._of_classes(owner, name, own_decorators=True)
            if unwritten.is_property(entity) and not head.is_static:
                yield Caveat("implicit", f"{name} is a property, which a serializer or a binding may use")

    def _of_object(self, function: Entity, owner: int | None, pattern: str) -> Iterator[Caveat]:
        """An object that has no name is no entity, and only the function's own line shows it."""
        message = f"{function.name} is a member of an object, and whatever is given that may call it"
        if owner is None:
            if re.search(_naming(function, pattern), self._source(function).partition("\n")[0]):
                yield Caveat("passed_as_value", message, function.file_path, function.line_start)
        elif (holder := self._graph.entity(owner)).type == "object":
            yield Caveat("passed_as_value", message, holder.file_path, holder.line_start)

    def _of_block(self, method: Entity, pattern: str) -> Iterator[Caveat]:
        """The annotations and the trait of the `impl` that it is in. That is no entity either."""
        if self._holder(self._graph.reader.key(method.id), ["interface"]) is not None:
            return
        lines = self._names.lines(method.file_path)[: method.line_start]
        text, indent, line = "\n".join(lines), len(lines[-1]) - len(lines[-1].lstrip()), method.line_start
        for block in reversed(list(re.finditer(pattern, text))):
            if len(block["indent"]) < indent or "\n" not in text[block.end() :]:
                line = text.count("\n", 0, block.end()) + 1
                for found in _ANNOTATION.finditer(text, *block.span("annotations")):
                    at = text.count("\n", 0, found.start()) + 1
                    yield from _decorator(method, found[1], at, f"{method.name} is in an `impl` that has")
                break
        yield from (
            _base(method.name, base, method.file_path, line) for base in self.head(method).external_bases
        )

    def _of_classes(self, cls: int, name: str, own_decorators: bool) -> Iterator[Caveat]:
        for key in self.relatives(cls):
            entity = self._graph.entity(key)
            if own_decorators or key != cls:
                yield from self.decorators(key, name, f"belongs with {entity.name}, which has")
            for base in self._external_bases(entity):
                yield _base(name, base, entity.file_path, self._line_of(entity, base))

    def _external_bases(self, cls: Entity) -> list[str]:
        """Those that may call its methods."""
        unwritten, named = language_named(cls.language).unwritten, self._graph.reader.named
        if unwritten.impl_block or unwritten.has_implicit_interfaces:
            return []  # there, each method answers for itself
        bases = list(self.head(cls).external_bases)
        if unwritten.reopens_classes and not named(cls.qualified_name.partition("::")[0]):
            bases.insert(0, cls.qualified_name)  # a library's class
        if unwritten.other_bases:
            written = re.findall(unwritten.other_bases, self._source(cls))
            bases += (base for base in written if not named(_last(base)))
        inert = (*_INERT_BASES, *unwritten.inert_bases.split())
        return [base for base in bases if _last(base) not in inert]

    def _line_of(self, entity: Entity, base: str) -> int:
        """Its first line that names the base. One that was imported under another name is on none."""
        source = self._source(entity)
        places = (re.search(rf"(?<!\w){re.escape(name)}(?!\w)", source) for name in (base, _last(base)))
        found = next(filter(None, places), None)
        return entity.line_start + source.count("\n", 0, found.start() if found else 0)

    def _loaded(self, entity: Entity) -> Iterator[Caveat]:
        file = self._graph.reader.key(entity.file_path)
        importers = (
            self._graph.entity(e.source) for e in self._graph.incoming(file) if e.relation == "imports"
        )
        if all(is_test_code(each.file_path) for each in importers) and (
            self.is_default_export(entity)
            or re.search(language_named(entity.language).unwritten.export_paths, entity.file_path)
        ):
            yield Caveat(
                "implicit", f"{entity.name} is exported from a file that a framework may load by its path"
            )

    def is_default_export(self, entity: Entity) -> bool:
        """Then whoever imports it chooses its name."""
        pattern = language_named(entity.language).unwritten.default_export
        return bool(pattern) and (entity.name == "default" or self._has(entity, pattern))


def _naming(entity: Entity, pattern: str) -> str:
    return pattern.replace("NAME", re.escape(entity.name))


def _decorator(entity: Entity, annotation: str, line: int, subject: str) -> Iterator[Caveat]:
    unwritten = language_named(entity.language).unwritten
    if {*_INERT, *unwritten.inert_annotations.split()}.isdisjoint((annotation, _last(annotation))):
        message = f"{subject} the {unwritten.annotation_word} {annotation}"
        yield Caveat("decorator", message, entity.file_path, line)


def _last(name: str) -> str:
    return re.split(r"[.:\\]", name)[-1]


def _base(name: str, base: str, path: str, line: int) -> Caveat:
    return Caveat(
        "base_class", f"{name} may be called through {base}, from outside the repository", path, line
    )
