"""Why the callers that the graph has of an entity may not be all. With no reason, they are complete."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import islice
from typing import TYPE_CHECKING, Final

from waybook.conventions import is_test_code
from waybook.graph.caveats.frameworks import INHERITS, MAX_RELATIVES, Frameworks
from waybook.graph.caveats.names import NameSearch, on_unknown_object
from waybook.graph.caveats.packages import Packages
from waybook.graph.impact import FUNCTIONS
from waybook.graph.links import Graph
from waybook.graph.qualified_names import name_parts
from waybook.graph.walks import walk
from waybook.languages import family_at, family_of, is_source, language_named
from waybook.languages.language import NEVER
from waybook.model import ACCESSES, Caveat, Entity, Score
from waybook.store.graph import other_files

if TYPE_CHECKING:
    from waybook.languages.name_uses import Use

MAX_CAVEATS: Final = 30
_OF_ONE_KIND: Final = 3
# Reading an entity's file costs time. Once the answer is incomplete, only the nearest are worth that.
_NEAREST: Final = 20
_MAX_ENTITIES: Final = 1000
_FROM_OUTSIDE: Final = {
    "route": "may be requested by a link, a computed URL, or a client that is not indexed here",
    "table": "may be used by a query that is built at run time, or by another program",
    "env": "may be read under a computed name, or by a library",
}
_USES: Final = ("calls", "instantiates", "references", *ACCESSES)


class Reasons:
    """It caches what it reads, so it is good for one generation of one repository."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._names = NameSearch(graph)
        self._frameworks = Frameworks(graph, self._names)
        self._packages = Packages(graph.reader, self._names.text)
        self._of: Callable[[int], list[Caveat]] = cache(lambda key: list(dict.fromkeys(self._find(key))))

    def among(self, keys: Iterable[int]) -> list[Caveat]:
        """Those of entities that are given nearest first."""
        found: dict[Caveat, None] = {}
        for number, key in enumerate(keys):
            if found and (number >= _NEAREST or len(found) >= MAX_CAVEATS):
                break
            if number == _MAX_ENTITIES:
                return [Caveat("limit", f"only the nearest {_MAX_ENTITIES:,} entities were checked")]
            found |= dict.fromkeys(self._of(key))
        return list(found)[:MAX_CAVEATS]

    def of_deleted(self, entity: Entity) -> list[Caveat]:
        """Its name may still be written somewhere."""
        found = [*self._unresolved(entity), *self._names.in_other_files(entity, entity.name)]
        return [*found, *self._names.in_strings(entity, entity.name), *self._unread(entity)]

    def _find(self, key: int) -> Iterator[Caveat]:
        entity = self._graph.entity(key)
        language = language_named(entity.language)
        if language.is_outline:
            yield Caveat("outline", f"{language.name} is read in outline, so calls are matched only by name")
        if entity.language == other_files.LANGUAGE:
            yield Caveat(
                "unindexed_file", "what uses a file that is not indexed is not known", entity.file_path
            )
        elif entity.type == "file":
            yield from self._of_file(entity)
        elif entity.type in _FROM_OUTSIDE:
            yield Caveat("implicit", f"{entity.name} {_FROM_OUTSIDE[entity.type]}")
        elif entity.type == "function" and entity.name.startswith("<") and entity.name.endswith(">"):
            yield from self._of_anonymous(key, entity)
        elif not language.is_document:
            has_callers = any(link.relation in _USES for link in self._graph.incoming(key))
            found = list(self._of_definition(key, entity))
            yield from found
            # These read many files.
            if not (found and has_callers) and entity.name not in language.constructors:
                yield from self._without_edges(entity, has_callers)
                yield from islice(self._by_computed_name(key, entity, anywhere=not found), 1)

    def _of_file(self, file: Entity) -> Iterator[Caveat]:
        if not language_named(file.language).is_document:
            yield from self._names.in_other_files(file, _module_name(file))
            yield from self._names.in_strings(file, _module_name(file))
            yield from self._unread(file)
        reader = self._graph.reader
        if file.id in reader.partly_read and not any(
            link.relation == "calls" for link in self._graph.incoming(reader.key(file.id))
        ):
            yield Caveat("implicit", f"a framework may load {file.name} by its path", file.file_path)

    def _of_anonymous(self, key: int, function: Entity) -> Iterator[Caveat]:
        """No code can write its name, so only what holds it can call it."""
        yield from islice(self._frameworks.decorators(key, function.name), _OF_ONE_KIND)
        message = f"{function.name} is registered, returned or stored, and whatever holds it may call it"
        yield Caveat("passed_as_value", message, function.file_path, function.line_start)

    def _of_field(self, key: int, field: Entity) -> Iterator[Caveat]:
        graph = self._graph
        guessed = (e for e in graph.incoming(key) if e.relation in ACCESSES and e.score <= Score.GUESS)
        if places := sorted({(graph.path_of(link.file), link.line) for link in guessed}):
            return (on_unknown_object(field, *place) for place in places)
        return self._names.on_objects(field, self._stays_in_file(field))

    def _stays_in_file(self, entity: Entity) -> bool:
        return self._frameworks.is_private(entity) and language_named(entity.language).privacy.reach == "file"

    def _of_definition(self, key: int, entity: Entity) -> Iterator[Caveat]:
        frameworks, names, owner = self._frameworks, self._names, self._frameworks.owner(key)
        language = language_named(entity.language)
        yield from self._unresolved(entity)
        # Where a framework is known to reach it, the rest only adds places, and need not be thorough.
        by_framework = list(islice(frameworks.of(key), _OF_ONE_KIND))
        yield from by_framework
        if owner is not None and entity.name in (*language.constructors, self._graph.entity(owner).name):
            yield from self._of(owner)
            return
        outside = self._may_name(entity, is_member=owner is not None)
        named = [
            *names.in_other_files(entity, entity.name),
            *names.in_strings(entity, entity.name, bool(by_framework)),
        ]
        yield from (e for e in named if e.file_path == entity.file_path or re.search(outside, e.file_path))
        if owner is None and frameworks.is_default_export(entity):
            yield from names.in_other_files(entity, _module_name(entity))
        if entity.type == "function" and not frameworks.is_private(entity):
            yield from islice(names.in_other_languages(entity), _OF_ONE_KIND)
        if entity.type in FUNCTIONS:
            yield from islice(self._as_value(key, entity), _OF_ONE_KIND)
        elif entity.type == "variable" and (owner is not None or frameworks.head(entity).is_assigned):
            yield from islice(self._of_field(key, entity), _OF_ONE_KIND)
        is_of_class = entity.type == "class" or (owner is not None and not frameworks.is_private(entity))
        if is_of_class and not by_framework:
            yield from islice(self._built_elsewhere(key if owner is None else owner, entity), 1)
        if frameworks.is_public(entity):
            yield from self._published(entity)
        if not frameworks.is_private(entity) or language.privacy.reach == "anywhere":
            yield from self._unread(entity)
        elif language.privacy.reach in ("folder", "subfolders"):
            yield from self._unread(entity, posixpath.join(posixpath.dirname(entity.file_path), ""))

    def _may_name(self, entity: Entity, is_member: bool) -> str:
        """A pattern for the other files in which its name can mean it."""
        if not self._frameworks.is_private(entity):
            return ""
        privacy = language_named(entity.language).privacy
        return NEVER if privacy.has_closed_modules and not is_member else privacy.named_in

    def _by_computed_name(self, key: int, entity: Entity, anywhere: bool) -> Iterator[Caveat]:
        if entity.type in FUNCTIONS:
            owner = self._frameworks.owner(key)
            relatives = map(self._graph.entity, [] if owner is None else self._frameworks.relatives(owner))
            homes = dict.fromkeys([entity.file_path, *(each.file_path for each in relatives)])
            yield from self._names.by_computed_name(entity, list(homes), anywhere)
            if anywhere and owner is None and not self._frameworks.is_private(entity):
                yield from self._names.through_its_module(entity, _module_name(entity))

    def _without_edges(self, entity: Entity, has_callers: bool) -> Iterator[Caveat]:
        """Once a method has callers, a call of its name that the graph sends outside is taken to go there."""
        is_free = entity.type != "method" or self._frameworks.head(entity).is_static
        language, stays_in_file = language_named(entity.language), self._stays_in_file(entity)

        def counts(path: str, line: int, use: Use) -> bool:
            if use == "renamed":  # whoever uses it then writes another name
                ending = language.modules.reexported_in
                return path.endswith(ending) if ending else not has_callers
            if use == "import" or (stays_in_file and path != entity.file_path):
                return False
            if use == "member":
                return entity.type == "method" or not has_callers
            if use == "member call":
                return not has_callers or (is_free and self._is_on_its_class(entity, path, line))
            return (is_free or path == entity.file_path) and (use == "call" or not has_callers)

        return self._names.in_code(entity, counts)

    def _is_on_its_class(self, method: Entity, path: str, line: int) -> bool:
        """`Cart::new()` may mean it, through an import that was not followed. `Vec::new()` does not."""
        if method.type != "method":
            return False
        cls = "".join(name_parts(method.qualified_name)[-2:-1])
        return cls in re.findall(
            r"[\w$]+", self._names.lines(path)[line - 1]
        ) or f"{cls} as " in self._names.text(path)

    def _unresolved(self, entity: Entity) -> Iterator[Caveat]:
        graph, name = self._graph, entity.name
        if sites := graph.unresolved_named(name, entity.language):
            first = min((graph.path_of(site.file), site.line) for site in sites)
            calls = "call" if len(sites) == 1 else "calls"
            yield Caveat("unresolved_calls", f"{len(sites):,} unresolved {calls} named {name}", *first)

    def _as_value(self, key: int, entity: Entity) -> Iterator[Caveat]:
        """The graph has who passes a function on, and not who calls it in the end."""
        graph = self._graph
        places = sorted(
            (graph.path_of(link.file), link.line)
            for link in graph.incoming(key)
            if link.via == "callback" or link.relation == "references"
            if not (link.file == graph.reader.key(entity.file_path) and self._is_decorator(entity, link.line))
        )
        message = f"{entity.name} is passed or stored, and whatever is given it may call it"
        return (Caveat("passed_as_value", message, *place) for place in places)

    def _is_decorator(self, entity: Entity, line: int) -> bool:
        return any(each.line == line for each in self._frameworks.head(entity).annotations)

    def _built_elsewhere(self, owner: int, entity: Entity) -> Iterator[Caveat]:
        """A class that is named here and never built is built by something else, which then calls it."""
        graph, cls, head = self._graph, self._graph.entity(owner), self._frameworks.head(entity)
        if entity.type not in ("method", "class") or cls.type != "class":
            return
        if (
            entity.type == "method"
            and head.is_static
            and not language_named(cls.language).unwritten.passes_classes
        ):
            return
        incoming = [link for key in self._frameworks.relatives(owner) for link in graph.incoming(key)]
        if any(e.relation == "instantiates" and not is_test_code(graph.path_of(e.file)) for e in incoming):
            return
        for key in walk(graph, [owner], "in", INHERITS, MAX_RELATIVES).depths:
            built = graph.entity(key)
            named = [
                *self._names.in_other_files(built, built.name),
                *self._names.in_strings(built, built.name),
            ]
            places = [(each.file_path, each.line) for each in named]
            places += sorted(
                (graph.path_of(e.file), e.line) for e in graph.incoming(key) if e.relation == "references"
            )
            places.sort(key=lambda place: is_test_code(place[0]))
            message = f"{built.name} is built by something else, which may call {entity.name}"
            yield from (Caveat("passed_as_value", message, *place) for place in places)
            yield from (each for each in self._frameworks.of(key) if each.reason == "implicit")

    def _published(self, entity: Entity) -> Iterator[Caveat]:
        if is_test_code(posixpath.dirname(entity.file_path) + "/") or _is_internal(entity):
            return
        if manifest := self._packages.publishing(entity):
            yield Caveat("published", f"{entity.name} is exported from a published package", manifest)

    @cached_property
    def _skipped(self) -> list[tuple[str, str]]:
        """The files and folders of code whose text was not read at all, with the reason."""
        reader = self._graph.reader
        return [
            (file.path, file.problem.removeprefix("skipped: "))
            for file in reader.file_problems()
            if not file.indexed and reader.key(file.path) not in reader.other_files
            if not file.path.endswith(".json") or "checked out" in file.problem
            if not file.problem.endswith("not source code")
        ]

    def _unread(self, entity: Entity, folder: str | None = None) -> Iterator[Caveat]:
        family = family_of(entity.language)
        skipped = (each for each in self._skipped if family_at(each[0]) in (family, ""))
        if folder is not None:
            is_nested = language_named(entity.language).privacy.reach == "subfolders"
            skipped = (e for e in skipped if e[0].startswith(folder) and (is_nested or is_source(e[0])))
        for path, reason in islice(skipped, _OF_ONE_KIND):
            if reason.startswith("not checked out"):
                yield Caveat("not_checked_out", f"some files are {reason.partition(':')[0]}", path)
            else:
                yield Caveat("skipped_file", f"a file was skipped: {reason}", path)


def _module_name(entity: Entity) -> str:
    """What others call its file."""
    folder, name = posixpath.split(entity.file_path)
    stem = posixpath.splitext(name)[0]
    is_index = stem == language_named(entity.language).modules.index
    return posixpath.basename(folder) or stem if is_index else stem


def _is_internal(entity: Entity) -> bool:
    pattern = language_named(entity.language).privacy.internal_names
    return any(re.fullmatch(pattern, part) for part in name_parts(entity.qualified_name))
