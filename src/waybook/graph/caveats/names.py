"""Where an entity's name is written with no edge to show for it: in a template, in a string, in a setting."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import filterfalse, islice
from typing import TYPE_CHECKING, Final, NamedTuple

from waybook.conventions import Holds, holds, is_test_code
from waybook.graph.links import Graph
from waybook.languages import (
    family_at,
    family_of,
    is_document,
    is_source,
    language_for,
    language_named,
    suffix_for,
    suffix_of,
)
from waybook.languages.language import Reflection
from waybook.model import Caveat, Entity, Score
from waybook.store.graph.other_files import template_lines
from waybook.text import decode

if TYPE_CHECKING:
    from waybook.languages.embedded.excerpts import Excerpt
    from waybook.languages.name_uses import Use, Uses

_MAX_PLACES: Final = 20
_MAX_INDEXED_PLACES: Final = 5
_NEAR: Final = 10  # files
_MAX_PARSED: Final = 40
_KEPT_TREES: Final = 64
_KEPT_FILES: Final = 512
_QUOTE: Final = "[\"'`]"
_COMMENT: Final = re.compile(r"\s*(?:#(?![\[{])|//|/?\*)")
_IMPORT: Final = re.compile(
    r"\s*(?:import|from|use|using|#\s*include|export .*\bfrom)\b|.*\brequire(?:_relative)?\b"
)
# A string that is an index or a key names no code.
_AS_KEY: Final = re.compile(r"\s*(?::|=>)")
_AS_INDEX: Final = re.compile(r"(?:[\w\]]\[|\.get\(|[=!]=\s*)\Z")


class Place(NamedTuple):
    path: str
    line: int
    before: str
    found: re.Match[str]

    @property
    def column(self) -> int:
        return self.found.start() - self.found.string.rfind("\n", 0, self.found.start())

    @property
    def after(self) -> str:
        return self.found.string[self.found.end() : self.found.end() + 40]


class NameSearch:
    """It caches what it reads, so it is good for one generation of one repository."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._reader = graph.reader
        self._with_word = cache(graph.reader.with_word)
        self._explained = lru_cache(_KEPT_TREES)(self._lines_with_edges)
        self._reflects = cache(self._first_line)
        self._uses = lru_cache(_KEPT_TREES)(self._parse)
        self._excerpt = lru_cache(_KEPT_FILES)(self._embedded_code)
        self.text = lru_cache(_KEPT_FILES)(self._text)
        self.lines = lru_cache(_KEPT_TREES)(lambda path: self.text(path).split("\n"))

    def _text(self, path: str) -> str:
        try:
            text = decode(self._reader.bytes_to_search(path))
            return template_lines(text) if is_document(path) else text
        except OSError:
            return ""  # deleted since the graph was checked; the next query sees that

    def _parse(self, path: str, language: str) -> Uses:
        from waybook.languages.name_uses import Uses  # most queries need no parser

        if excerpt := self._excerpt(path):
            return Uses(excerpt.code, excerpt.suffix)
        return Uses(self.text(path), suffix_for(path, language))

    def _uses_on(self, path: str, language: str, name: str, line: int) -> dict[int, Use]:
        uses, excerpt = self._uses(path, language), self._excerpt(path)
        if excerpt is None:
            return uses.at(name, line)
        return {
            excerpt.site(own, column)[1]: use
            for own in excerpt.lines_from.get(line, ())
            for column, use in uses.at(name, own).items()
        }

    def _embedded_code(self, path: str) -> Excerpt | None:
        language = language_named(self._reader.partly_read.get(path, ""))
        return language.excerpt(self.text(path), suffix_of(path)) if language.has_excerpt else None

    def _is_plain_code(self, place: Place) -> bool:
        """In a component's script, say. That is checked like any source file, and not word by word."""
        excerpt = self._excerpt(place.path)
        return excerpt is not None and excerpt.is_whole(place.found.start())

    def _places(self, path: str, part: str, pattern: str) -> Iterator[Place]:
        """The pattern is tried only on lines that have `part`, which is far faster."""
        text, line, end, compiled = self.text(path), 1, 0, re.compile(pattern)
        while (at := text.find(part, end + bool(end))) >= 0:
            start = text.rfind("\n", 0, at) + 1
            line += text.count("\n", end, start)
            end = text.find("\n", at) % (len(text) + 1)  # or the text's end
            for found in compiled.finditer(text, start, end):
                yield Place(path, line, text[max(start, found.start() - 200) : found.start()], found)

    def _first_line(self, path: str, pattern: str) -> int:
        found = re.search(pattern, text := self.text(path))
        return text.count("\n", 0, found.start()) + 1 if found else 0

    def _is_other(self, path: str) -> bool:
        return self._reader.key(path) in self._reader.other_files

    def _may_call(self, path: str, family: str) -> bool:
        """A source file that was skipped stays within its family of languages."""
        is_of_any = not (is_source(path) and family_at(path)) or language_for(suffix_of(path)).is_partly_read
        return self._is_other(path) and (is_of_any or family_at(path) == family)

    def in_other_languages(self, entity: Entity) -> Iterator[Caveat]:
        """As any language can load a function of C's by its name."""
        loading, family = language_named(entity.language).reflection.loaded_by, family_of(entity.language)
        for path in self._with_word(entity.name) if loading else ():
            if family_at(path) not in ("", family) and re.search(loading, self.text(path)):
                for place in islice(self._places(path, entity.name, rf"\b{re.escape(entity.name)}\b"), 1):
                    yield Caveat(
                        "named_in_code", f"{entity.name} is named in another language", path, place.line
                    )

    def in_other_files(self, entity: Entity, name: str) -> Iterator[Caveat]:
        """Templates and code before settings; in each file, the lines that look most like a use."""
        family, partly_read = family_of(entity.language), self._reader.partly_read
        places: dict[tuple[str, int], tuple[int, ...]] = {}
        for spelling in _spellings(entity, name):
            paths = [
                path
                for path in self._with_word(_word_in(spelling))
                if path != entity.file_path or (path in partly_read and entity.type != "file")
                if is_document(path) or self._may_call(path, family)
            ]
            paths.sort(key=lambda path: (holds(path) is not Holds.CODE, -_nearness(path, entity.file_path)))
            for number, path in enumerate(paths):
                if len({path for path, _ in places}) > _MAX_PLACES:
                    break
                pattern = rf"(?:(?<![\w$])|(?<=\\[nt])){re.escape(spelling)}(?![\w$])"
                found = self._places(path, spelling, pattern)
                if path in partly_read:
                    found = (e for e in found if (e.path, e.line) not in self._explained(entity.id, name))
                    found = filterfalse(self._is_plain_code, found)
                for place in islice(found, _MAX_PLACES):
                    is_call = place.after.startswith("(")
                    places.setdefault((path, place.line), (spelling != name, not is_call, number, place.line))
        for path, line in sorted(places, key=places.__getitem__)[:_MAX_PLACES]:
            if path in partly_read:
                yield Caveat("named_in_code", f"{name} is named where the graph has no edge", path, line)
            else:
                yield Caveat("unindexed_file", f"{name} is named in a file that is not indexed", path, line)

    def in_strings(self, entity: Entity, name: str, only_near: bool = False) -> Iterator[Caveat]:
        """As in `actions = ["refund"]`, `"shop.views.index"` and `before_action :load`."""
        escaped, reflection = re.escape(name), language_named(entity.language).reflection
        pattern = rf"{_QUOTE}(?:[\w.:#@\\-]{{0,200}}[.:#@\\])?{escaped}(?:\(\))?{_QUOTE}"
        pattern += rf"|(?<![:\w]):{escaped}(?![\w?!])" if reflection.has_symbols else ""
        found = (
            next(
                (
                    place
                    for place in self._unexplained(path, entity.id, name, pattern)
                    if _names_code(place, reflection)
                ),
                None,
            )
            for path in self._of_family(self._with_word(_word_in(name)), entity)[
                : _NEAR if only_near else None
            ]
            if reflection.has_symbols or self._first_line(path, rf"{escaped}(?:\(\))?{_QUOTE}")
        )
        for place in islice(filter(None, found), _MAX_INDEXED_PLACES):
            yield Caveat("named_in_code", f"{name} is named in a string", place.path, place.line)

    def in_code(self, entity: Entity, counts: Callable[[str, int, Use], bool]) -> Iterator[Caveat]:
        """Uses that were bound to nothing here: through an import that was not followed, say."""
        name, parsed, found = entity.name, 0, 0
        pattern = rf"(?<![\w$]){re.escape(name)}(?![\w$])"
        for path in self._of_family(self._with_word(_word_in(name)), entity):
            lines = dict.fromkeys(place.line for place in self._unexplained(path, entity.id, name, pattern))
            if lines and (parsed := parsed + 1) > _MAX_PARSED:
                yield _too_many(name, path, min(lines))
                return
            first = {line: _first_read(self._uses_on(path, entity.language, name, line)) for line in lines}
            uses = {line: use for line, use in first.items() if use}
            # Elsewhere, a bare name is some variable, unless it was imported.
            is_ours = path == entity.file_path or not {"import", "renamed"}.isdisjoint(uses.values())
            line = next(
                (n for n, use in uses.items() if counts(path, n, use) and (is_ours or use != "value")), 0
            )
            if line:
                yield Caveat("named_in_code", f"{name} is used where the graph has no edge", path, line)
                if (found := found + 1) == _MAX_INDEXED_PLACES:
                    return

    def on_objects(self, field: Entity, only_own_file: bool) -> Iterator[Caveat]:
        """As in `row.total`, where nothing says what `row` is. One line can have a bound use beside it."""
        name, parsed = field.name.removeprefix("$"), 0
        pattern, bound = rf"(?<=[.>$]){re.escape(name)}(?![\w$])", self._bound_sites({name, field.name})
        paths = (
            [field.file_path] if only_own_file else self._of_family(self._with_word(_word_in(name)), field)
        )
        for path in paths:
            places = self._places(path, name, pattern)
            unbound = [each for each in places if (path, each.line, each.column) not in bound]
            if unbound and (parsed := parsed + 1) > _MAX_PARSED:
                yield _too_many(name, path, unbound[0].line)
                return
            for place in unbound:
                use = self._uses_on(path, field.language, name, place.line).get(place.column)
                if use in ("member", "member write"):
                    yield on_unknown_object(field, path, place.line)
                    break

    def _bound_sites(self, names: set[str]) -> set[tuple[str, int, int]]:
        """The lines and columns where the graph knows what one of these names means."""
        namesakes = (stored.key for name in names for stored in self._reader.named(name))
        links = (link for key in namesakes for link in self._reader.links_to(key) if link.score > Score.GUESS)
        return {(self._graph.path_of(link.file), *site) for link in links for site in link.sites}

    def _unexplained(self, path: str, own_id: str, name: str, pattern: str) -> Iterator[Place]:
        for place in self._places(path, name, pattern):
            if path in self._reader.partly_read and not self._is_plain_code(place):
                continue  # `in_other_files` has it
            if not _COMMENT.match(place.before) and (path, place.line) not in self._explained(own_id, name):
                yield place

    def by_computed_name(self, entity: Entity, homes: list[str], anywhere: bool) -> Iterator[Caveat]:
        """As in `getattr(self, "visit_" + kind)`. `homes` are the files of its class and of the bases."""
        message = f"{entity.name} may be called by a computed name"
        reflection = language_named(entity.language).reflection
        pattern = reflection.methods if entity.type == "method" else reflection.functions
        for path in homes if pattern else ():
            if line := self._reflects(path, pattern):
                yield Caveat("reflection", message, path, line)
        starts = (
            found.start() for found in re.finditer(r"(?<=[^\W_]_)(?=.)|(?<=[a-z])(?=[A-Z])", entity.name)
        )
        for prefix in (entity.name[:start] for start in starts):
            paths = (
                self._of_family(self._with_word(prefix), entity)
                if anywhere and prefix.endswith("_")
                else homes
            )
            for path in paths:
                pattern = rf"{_QUOTE}{re.escape(prefix)}(?:[%{{]|[#$]\{{|{_QUOTE}\s*[+.]\s*[\w$])"
                pattern += rf"|\b{re.escape(prefix)}{reflection.pasting}"
                for place in islice(self._places(path, prefix, pattern), 1):
                    if path in homes or re.search(r"getattr|send|method|\[\Z", place.before):
                        yield Caveat("reflection", message, path, place.line)

    def through_its_module(self, entity: Entity, module: str) -> Iterator[Caveat]:
        """As in `getattr(commands, name)`, in a file that imports `commands`."""
        graph, reflection = self._graph, language_named(entity.language).reflection
        alias = reflection.module_alias.replace("MODULE", re.escape(module))
        imports = (
            link for link in graph.incoming(self._reader.key(entity.file_path)) if link.relation == "imports"
        )
        for path in sorted(graph.path_of(link.file) for link in imports) if reflection.in_module else ():
            names = re.findall(alias, self.text(path)) if alias else [module]
            patterns = (reflection.in_module.replace("MODULE", re.escape(name)) for name in names)
            if line := next(filter(None, (self._reflects(path, each) for each in patterns)), 0):
                yield Caveat("reflection", f"{entity.name} may be called by a computed name", path, line)

    def _of_family(self, paths: list[str], entity: Entity) -> list[str]:
        """The indexed files among them that could call it: the nearest first, and tests last."""
        family = family_of(entity.language)
        embedding = {p for p in paths if language_named(self._reader.partly_read.get(p, "")).has_excerpt}
        own = [path for path in paths if family_at(path) in (family, "") and not self._is_other(path)]
        own += sorted(path for path in embedding if family_of(self._reader.partly_read[path]) == family)
        return sorted(own, key=lambda path: (is_test_code(path), -_nearness(path, entity.file_path)))

    def _lines_with_edges(self, own_id: str, name: str) -> set[tuple[str, int]]:
        """The lines where the graph knows what the name means."""
        graph, lines = self._graph, set[tuple[str, int]]()
        named = [*self._reader.named(name), *self._reader.entities([self._reader.key(own_id)])]
        for stored in {each.key: each for each in named}.values():
            for link in self._reader.links_to(stored.key):
                if link.via == "direct" and link.score < Score.INFERRED and stored.entity.id != own_id:
                    continue  # it is only one of several that the call may mean
                path = graph.path_of(link.file)
                lines.update((path, line) for line in link.lines)
            lines.add((stored.entity.file_path, stored.entity.line_start))
        return lines


def on_unknown_object(field: Entity, path: str, line: int) -> Caveat:
    return Caveat(
        "named_in_code", f"{field.name} may be used on an object whose type is not known", path, line
    )


def _first_read(uses: dict[int, Use]) -> Use | None:
    return next((use for use in uses.values() if use != "member write"), None)


def _too_many(name: str, path: str, line: int) -> Caveat:
    return Caveat("limit", f"{name} is written in too many files to check them all", path, line)


def _spellings(entity: Entity, name: str) -> list[str]:
    other = language_named(entity.language).reflection.in_templates(entity) if name == entity.name else ""
    return [name.rstrip("="), other] if other else [name.rstrip("=")]


def _word_in(name: str) -> str:
    return max(re.findall(r"\w+", name), key=len, default="")


def _nearness(path: str, other: str) -> int:
    parts = zip(path.split("/"), other.split("/"), strict=False)
    return next((number for number, (a, b) in enumerate(parts) if a != b), path.count("/") + 1)


def _names_code(string: Place, reflection: Reflection) -> bool:
    text, start = string.found.string, string.found.start()
    is_index = _AS_INDEX.search(string.before) and not string.after.startswith("](")
    is_listed = _IMPORT.match(string.before) or re.search(
        reflection.export_list, text[max(0, start - 5000) : start]
    )
    return not (is_index or is_listed or _AS_KEY.match(string.after))
