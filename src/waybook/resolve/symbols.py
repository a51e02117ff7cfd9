"""Definitions placed in their scopes, and the readable ids that they go by."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Final

from waybook.resolve.facts import Def, Flag, Interface, Kind, as_written, dotted
from waybook.resolve.library import Library

# For the hottest paths: before Python 3.12, reading an enum's member costs as much as a call.
ALIAS: Final = Kind.ALIAS
FUNCTION: Final = Kind.FUNCTION
NAMESPACE: Final = Kind.NAMESPACE
OBJECT: Final = Kind.OBJECT
TYPE_ALIAS: Final = Kind.TYPE_ALIAS
TYPE_PARAM: Final = Kind.TYPE_PARAM
VARIABLE: Final = Kind.VARIABLE

CLASSES: Final = frozenset({Kind.CLASS, Kind.INTERFACE, Kind.ENUM, Kind.OBJECT})
MODULES: Final = frozenset({Kind.FILE, Kind.NAMESPACE})
CALLABLES: Final = frozenset({Kind.FUNCTION, Kind.MACRO})
_ONLY_ASSIGNED: Final = Flag.ASSIGNED | Flag.INTRODUCES
_EXTENSION: Final = Kind.EXTENSION
_NEVER_ENTITIES: Final = frozenset(
    {Kind.TYPE_PARAM, Kind.ALIAS, Kind.OPEN, Kind.STORE, Kind.ENTRY, Kind.EXTENSION}
)

Table = dict[str, list["Symbol"]]
NO_MEMBERS: Final[Table] = {}


class Symbol:
    """A `Def` in its place. Equal only to itself.

    Where files share a scope's `members`, `own` has what only this block of it sees, such as its imports.
    `parts` lists the declarations of a partial class, the one that stands for them all first.
    `name` is its `key`.
    `like` is the file's first function in which every name means what it does in this one.
    """

    __slots__ = (
        "can_be_entity",
        "definition",
        "flags",
        "index",
        "is_generic",
        "is_member",
        "kind",
        "like",
        "members",
        "name",
        "own",
        "parent",
        "parts",
        "unit",
    )

    def __init__(self, definition: Def, unit: Unit, parent: Symbol | None, index: int) -> None:
        self.definition = definition
        self.kind = kind = definition.kind
        self.name = definition.key if definition.namespace or definition.variant else definition.name
        self.flags = flags = definition.flags
        self.unit = unit
        self.parent = parent
        self.index = index
        self.like = self
        self.is_generic = False
        if kind is TYPE_PARAM and parent is not None:
            parent.is_generic = True
        self.members = self.own = NO_MEMBERS
        self.parts: list[Symbol] | None = None
        self.is_member = definition.owner is not None or (parent is not None and parent.kind in CLASSES)
        self.can_be_entity = not (
            unit.external
            or kind in _NEVER_ENTITIES
            or flags & _ONLY_ASSIGNED == Flag.ASSIGNED
            or (unit.shares_namespaces and kind is NAMESPACE)
            or (flags & Flag.PROTOTYPE and kind in CLASSES)
            or (not definition.name and kind in (VARIABLE, FUNCTION))  # it would take its parent's id
        )

    def __repr__(self) -> str:
        return f"<{self.kind} {self.unit.path}:{self.qualified_name()}>"

    @property
    def id(self) -> str:
        return (self.unit.known_ids or self.unit.ids())[self.index]

    def qualified_name(self, namespaces: bool = True) -> str:
        naming, name, joint = self.unit.rules.naming, "", ""
        symbol, is_field = self, bool(self.flags & Flag.INTRODUCES)
        while symbol.parent is not None:
            if symbol.kind is not _EXTENSION and (namespaces or symbol.kind is not NAMESPACE):
                before, owner = naming.separator_before(symbol), symbol.definition.owner
                parts = (symbol.name,) if owner is None else (symbol.name, *reversed(dotted(owner)))
                if is_field and symbol.kind is FUNCTION and not symbol.flags & Flag.BUILDS:
                    parts = parts[1:]  # a field is its class's, whichever method assigns it
                for part in parts:
                    part = as_written(part) if "\0" in part else part
                    if part or symbol is self:  # an anonymous class has no name to show
                        name, joint, before = part + joint + name, before, naming.separator
                if is_field and symbol is self and owner is not None:
                    break  # it says whose it is, wherever it is assigned
            symbol = symbol.parent
        return name


class Naming:
    """How a language spells its definitions in names and ids. Memory holds ids, so they must not change."""

    separator = "."

    def separator_before(self, symbol: Symbol) -> str:
        """What joins the name of `symbol` to its owner's."""
        return self.separator

    def overload_suffix(self, symbol: Symbol) -> str:
        """What tells a definition from same-named ones in its id, such as `(int,String)`."""
        return ""

    def entity_type(self, symbol: Symbol) -> str:
        """Which of `ENTITY_TYPES` it is. A struct is a class, and a trait an interface."""
        return symbol.kind.value

    def external(self, symbol: Symbol) -> str:
        """The qualified name of something that the prelude declares."""
        return symbol.qualified_name()

    def external_member(self, owner: str, name: str) -> str:
        """The qualified name of a member of something external."""
        return f"{owner}{self.separator}{as_written(name)}"

    def imported(self, spec: str) -> str:
        """The qualified name of an external module."""
        return spec

    def undeclared(self, name: str) -> str:
        """The qualified name that a bare name has, if nothing declares it."""
        return as_written(name)

    def method_key(self, name: str) -> str:
        """The key of a method that is called so."""
        return name

    def module_files(self, name: str) -> list[str]:
        """How the path may end of a module that a document calls `shop.cart`."""
        return []

    def annotation(self, name: str) -> str:
        """What an annotation goes by, from the qualified name of its class or function."""
        return name

    def family(self, symbol: Symbol) -> str:
        """What is equal among definitions in several files that one name stands for, as in each build."""
        return ""


class FileRules:
    """The part of a language's `Rules` that needs no look-up. It also stands for the language, as a key.

    With `keeps_defaults`, the resolver knows all that a step depends on, and reuses more answers.
    """

    def __init__(
        self,
        library: Library,
        naming: Naming,
        package_of: Callable[[str, Interface], str | None],
        has_headers: bool,
        keeps_defaults: bool,
    ) -> None:
        self.library = library
        self.naming = naming
        self.package_of = package_of
        self.has_headers = has_headers
        self.keeps_defaults = keeps_defaults


class Unit:
    """One file's symbols. A prelude is `external`: it lends types, and is no part of the graph."""

    __slots__ = (
        "external",
        "interface",
        "known_ids",
        "openings_key",
        "package",
        "path",
        "rules",
        "shares_namespaces",
        "symbols",
    )

    def __init__(self, path: str, interface: Interface, rules: FileRules, external: bool = False) -> None:
        self.path = path
        self.openings_key = f"openings {path}"  # is read for the star imports that are this file's alone
        self.interface = interface
        self.rules = rules
        self.external = external
        self.package = None if external else rules.package_of(path, interface)
        self.shares_namespaces = rules.has_headers or self.package is not None
        self.symbols: list[Symbol] = []
        self.known_ids: list[str] | None = None
        for index, definition in enumerate(interface.defs):
            parent = self.symbols[definition.parent] if index else None
            self.symbols.append(Symbol(definition, self, parent, index))

    @property
    def root(self) -> Symbol:
        return self.symbols[0]

    def ids(self) -> list[str]:
        """Each symbol's id: the path, and a name as short as still tells it from the file's others."""
        if self.known_ids is None:
            self.known_ids = [f"{self.path}:{local}" if local else self.path for local in self._choose_ids()]
        return self.known_ids

    def _choose_ids(self) -> list[str]:
        # Definitions choose first, so that adding a prototype or assigning a field never renames one.
        listed = [s for s in self.symbols[1:] if s.can_be_entity and not s.flags & Flag.INTRODUCES]
        ids = [""] * len(self.symbols)
        names = {symbol: symbol.qualified_name(namespaces=not self.shares_namespaces) for symbol in listed}
        self._tell_classes_apart(names)
        counts = Counter(names.values())
        for symbol in listed:
            ids[symbol.index] = names[symbol]
        listed = [symbol for symbol in listed if counts[names[symbol]] > 1]
        suffixes: dict[str, set[str]] = defaultdict(set)
        taken = Counter(name for name, count in counts.items() if count == 1)
        for prototypes in (0, Flag.PROTOTYPE):
            group = [symbol for symbol in listed if symbol.flags & Flag.PROTOTYPE == prototypes]
            for symbol in group:
                suffixes[names[symbol]].add(self.rules.naming.overload_suffix(symbol))
            for symbol in group:
                name = names[symbol]
                name += self.rules.naming.overload_suffix(symbol) if len(suffixes[name]) > 1 else ""
                taken[name] += 1
                ids[symbol.index] = name if taken[name] == 1 else f"{name}#{taken[name]}"
        for symbol in (symbol for symbol in self.symbols if symbol.flags & Flag.INTRODUCES):
            name = symbol.qualified_name(namespaces=not self.shares_namespaces)
            counts[name] += 1
            ids[symbol.index] = name if counts[name] == 1 else f"{name}#field{counts[name]}"
        return ids

    def _tell_classes_apart(self, names: dict[Symbol, str]) -> None:
        """Where same-named classes have different suffixes, their members' ids take those in."""
        suffixes = {s: self.rules.naming.overload_suffix(s) for s in names if s.kind in CLASSES}
        bare = {names[cls] for cls, suffix in suffixes.items() if not suffix}
        marked = {
            cls: names[cls] + suffix for cls, suffix in suffixes.items() if suffix and names[cls] in bare
        }
        for symbol in names if marked else ():
            if symbol.parent in marked:
                names[symbol] = (
                    f"{marked[symbol.parent]}{self.rules.naming.separator}{as_written(symbol.name)}"
                )


def external_symbol(rules: FileRules, definition: Def) -> Symbol:
    """One that no file and no prelude has."""
    return Unit("", Interface("", [Def(Kind.FILE, "", 0), definition], []), rules, external=True).symbols[1]
