"""What a person typed, to the entities that it means."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from waybook.errors import Ambiguous, Invalid, NotFound
from waybook.graph import search
from waybook.graph.links import Graph
from waybook.model import Entity
from waybook.store.reader import Stored

_MAX_CANDIDATES: Final = 20
_NEAR_NAMES: Final = 5
_IN_FILE: Final = re.compile(r"(?P<file>.*?[^:.]\.[\w+]+):(?!:)(?P<rest>.+)", re.DOTALL)
# In R a name may hold anything: `print.foo` is no `foo` of print.R. Only `pkg::` or `Class$` comes before it.
_R_NAME: Final = re.compile(r"(?:(?P<owner>[\w.]+)(?::::?|\$(?=[\w.`])))?`?(?P<name>[^`]+)`?")
_TYPE_ARGUMENTS: Final = re.compile(r"(?<=\w)(?<!operator)<(?:[^<>]|<[^<>]*>)*>")
_SCOPES: Final = frozenset(
    {"class", "interface", "enum", "object", "function", "method", "module", "macro", "section"}
)


def _is_r_owner(owner: str | None, entity: Entity) -> bool:
    """A package goes by the name of its folder, or of the repository."""
    if owner is None:
        return not entity.name.isidentifier()
    if entity.qualified_name != entity.name:
        return f"::{entity.qualified_name}".endswith(f"::{owner}::{entity.name}")
    folder = f"/{entity.file_path}".partition("/R/")[0] or entity.repo
    return owner.casefold() in folder.casefold()


class Names:
    """Paths are relative to the root; failing that, to the current folder; failing that, any ending."""

    def __init__(self, graph: Graph, root: Path) -> None:
        self._graph = graph
        self._reader = graph.reader
        self._root = root

    def find(self, text: str) -> list[Stored]:
        """One entity, or the overloads of one name."""
        text = text.strip()
        if not text:
            raise Invalid("The name is empty. Give a name such as `Store.save`, or a file.")
        found = self._reader.entities([self._reader.key(text)]) or self._one_set(text, self._matches(text))
        self._graph.remember(found)
        return found

    def file(self, path: str) -> Stored:
        found = self._files(path)
        if not found:
            raise self._no_file(path)
        return self._one_set(path, found)[0]

    def _matches(self, text: str) -> list[Stored]:
        if place := _IN_FILE.fullmatch(text):
            files = self._files(place["file"])
            if not files:
                raise self._no_file(place["file"])
            rest = place["rest"]
            if line := re.fullmatch(r"([0-9]{1,9})(?::[0-9]+)?", rest):
                return [self._at_line(self._one_set(place["file"], files)[0], int(line[1]))]
            exact = self._reader.entities(self._reader.key(f"{file.entity.id}:{rest}") for file in files)
            paths = {file.entity.file_path for file in files}
            return exact or self._named(rest, paths)
        found = self._files(text) if "." in text or "/" in text else []
        found = found or self._named(text, None) or self._overload(text) or self._in_package(text)
        if not found and "/" in text and "operator" not in text:
            raise self._no_file(text)
        return found or self._in_crate(text) or self._module(text)

    def _overload(self, text: str) -> list[Stored]:
        """`Store.save(int, String)`: the one whose id ends in those parameters."""
        name, bracket, rest = text.partition("(")
        named = self._named(name, None) if name and rest.endswith(")") else []
        listed = "".join((bracket + rest).split())
        exact = [stored for stored in named if stored.entity.id.replace(" ", "").endswith(listed)]
        return exact or [stored for stored in named if "(" not in stored.entity.id]

    def _in_package(self, text: str) -> list[Stored]:
        """`example.com/shop/cart.Total`: the path's end is the folder, or all of it is the root."""
        path, _, name = text.rpartition("/")
        package, _, member = name.partition(".")
        named = self._named(name, None) if path and member else []
        wanted = f"/{path}/{package}"
        placed = [(stored, f"/{posixpath.dirname(stored.entity.file_path)}") for stored in named]
        found = [stored for stored, folder in placed if wanted.endswith(folder) or folder.endswith(wanted)]
        return found or [stored for stored, folder in placed if folder == "/" and "." in path]

    def _in_crate(self, text: str) -> list[Stored]:
        """`crate::cart::total`, `shop::cart::total` or `total!`: no folder need have the crate's name."""
        if text.endswith("!"):
            return [stored for stored in self._named(text[:-1], None) if stored.entity.type == "macro"]
        crate, _, rest = text.partition("::")
        is_own = crate == "crate" or self._root.name.replace("-", "_").startswith(crate)
        named = self._named(rest, None) if crate.islower() and (is_own or "::" in rest) and rest else []
        return [stored for stored in named if stored.entity.language == "rust"]

    def _inside(self, path: str, base: Path) -> str | None:
        try:
            return (base / path).resolve().relative_to(self._root).as_posix()
        except (ValueError, OSError, RuntimeError):
            return None

    def _files(self, path: str) -> list[Stored]:
        path = path.replace("\\", "/")
        for relative in (self._inside(path, self._root), self._inside(path, Path())):
            found = self._reader.entities([self._reader.key(relative)]) if relative else []
            if found and found[0].entity.type == "file":
                return found
        named = self._reader.named(posixpath.basename(path))
        return [s for s in named if s.entity.type == "file" and s.entity.file_path.endswith(f"/{path}")]

    def _no_file(self, path: str) -> Invalid | NotFound:
        if self._inside(path, self._root) is None and self._inside(path, Path()) is None:
            return Invalid(f"{path} is outside the repository. Give a path inside {self._root}.")
        near = [
            entity.id
            for entity in search.search(self._graph, posixpath.basename(path), "file", _NEAR_NAMES)[0]
        ]
        return NotFound(f"No indexed file is named {path}. `status` lists the files that were skipped.", near)

    def _at_line(self, file: Stored, line: int) -> Stored:
        if not 1 <= line <= file.entity.line_end:
            raise Invalid(f"{file.entity.id} has lines 1 to {file.entity.line_end}; there is no line {line}.")
        around = [
            stored
            for stored in self._reader.in_file(file.key)
            if stored.entity.type in _SCOPES and stored.entity.line_start <= line <= stored.entity.line_end
        ]
        return max(
            around,
            key=lambda s: (s.entity.line_start - s.entity.line_end, len(s.entity.qualified_name)),
            default=file,
        )

    def _named(self, text: str, paths: set[str] | None) -> list[Stored]:
        def exactly(name: str) -> list[Stored]:
            named = (stored for stored in self._reader.named(name) if stored.entity.name == name)
            return [stored for stored in named if paths is None or stored.entity.file_path in paths]

        text = text if text.endswith("operator()") else text.removesuffix("()")
        if spelled := _R_NAME.fullmatch(text):
            owner, whole = spelled["owner"], exactly(spelled["name"])
            if whole := [s for s in whole if s.entity.language == "r" and _is_r_owner(owner, s.entity)]:
                return whole
        *qualifiers, name = search.name_parts(text)
        if "<" in text and not exactly(text):
            *qualifiers, name = search.name_parts(_TYPE_ARGUMENTS.sub("", text))
        named = exactly(name)
        found = [s for s in named if search.is_qualified_by(s.entity, qualifiers)]
        if found or not qualifiers:
            return found
        # A heading, or a function in R, can have a dot in its own name.
        return self._inherited(qualifiers, named) or exactly(re.split(r"::| > ", text)[-1] * ("." in text))

    def _inherited(self, qualifiers: list[str], named: list[Stored]) -> list[Stored]:
        """`Child.save`, where only a base class defines `save`."""
        owners = self._reader.named(qualifiers[-1])
        classes = [s.key for s in owners if search.is_qualified_by(s.entity, qualifiers[:-1])]
        for cls in classes:
            for link in self._graph.outgoing(cls):
                if link.relation == "inherits" and link.target not in classes:
                    classes.append(link.target)
            members = {link.target for link in self._graph.outgoing(cls) if link.relation == "contains"}
            if found := [stored for stored in named if stored.key in members]:
                return found
        return []

    def _module(self, text: str) -> list[Stored]:
        """`shop.cart`, for `shop/cart.py`; `shop::cart`, for `shop/cart.rs`."""
        if "::" in text:
            path = text.removeprefix("crate::").replace("::", "/")
            return self._files(f"{path}.rs") or self._files(f"{path}/mod.rs")
        path = text.replace(".", "/")
        return self._files(f"{path}.py") or self._files(f"{path}/__init__.py")

    def _one_set(self, text: str, found: Sequence[Stored]) -> list[Stored]:
        if not found:
            name = search.name_parts(text.rpartition(":")[2])[-1] or text
            near = [entity.id for entity in search.search(self._graph, name, None, _NEAR_NAMES)[0]]
            advice = (
                "Near names:" if near else "Search for a part of the name, or see `status` for skipped files."
            )
            raise NotFound(f"Nothing is named {text!r}. {advice}", near)
        # A class is meant rather than its constructors, a definition rather than a variable or a heading.
        owners = [s.entity for s in found if s.entity.type in ("class", "enum")]
        constructors = {f"{c.qualified_name}{dot}{c.name}" for c in owners for dot in ("::", ".")}
        found = [s for s in found if s.entity.qualified_name not in constructors]
        for minor in ("section", "variable"):
            found = [s for s in found if s.entity.type != minor] or found
        families = {stored.family: stored for stored in reversed(found)}
        if len(families) > 1:
            ids = sorted(stored.entity.id for stored in families.values())
            shown = (
                f"the first {_MAX_CANDIDATES} are listed" if len(ids) > _MAX_CANDIDATES else "use one of them"
            )
            raise Ambiguous(f"{text!r} has {len(ids)} owners; {shown}:", ids[:_MAX_CANDIDATES])
        return list(found)
