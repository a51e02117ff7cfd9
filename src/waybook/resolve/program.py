"""All the interfaces of a repository, indexed. Every look-up here is noted as a read."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from waybook.resolve import reads
from waybook.resolve.facts import CONSTRUCTOR, Def, Flag, Interface, Kind, last_name
from waybook.resolve.memo import Memo
from waybook.resolve.rules import Rules
from waybook.resolve.symbols import NO_MEMBERS, Symbol, Table, Unit


class Program:
    """`paths` lists the source files and the manifests; `read_text` gives a manifest's text."""

    def __init__(self, folder_name: str, paths: Iterable[str], read_text: Callable[[str], str]) -> None:
        self.folder_name = folder_name
        self.memo = Memo()
        self.units: dict[str, Unit] = {}
        self.preludes: dict[Rules, Unit] = {}
        self._read_text = read_text
        self._paths = set(paths)
        self._folders = reads.folders_of(self._paths)
        self._by_file_name: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self._paths):
            self._by_file_name[posixpath.basename(path)].append(path)
        self._functions: dict[tuple[Rules, str], list[Symbol]] = defaultdict(list)
        self._attached: dict[tuple[Rules, str], Table] = defaultdict(dict)
        self._stores: dict[tuple[Rules, str], list[Symbol]] = defaultdict(list)
        self._folder_modules: dict[tuple[Rules, str], Symbol] = {}

    def add(self, path: str, interface: Interface, rules: Rules) -> None:
        """Add a file. Files must come in sorted order, since ties go to the first."""
        if rules not in self.preludes:
            self.preludes[rules] = Unit("", rules.prelude(), rules, external=True)
            self._declare(self.preludes[rules])
        self.units[path] = unit = Unit(path, interface, rules)
        self._declare(unit)

    def _declare(self, unit: Unit) -> None:
        rules = unit.rules
        prelude = self.preludes[rules]
        unit.root.members = prelude.root.members if rules.shared_scope and unit is not prelude else {}
        for symbol in unit.symbols:
            parent, name, owner = symbol.parent, symbol.name, symbol.definition.owner
            if parent is None or symbol.flags & Flag.SHADOWED:
                continue
            if symbol.kind is Kind.STORE:
                self._stores[rules, name].append(symbol)
                continue
            if symbol.kind is Kind.FUNCTION and not unit.external:
                self._functions[rules, name].append(symbol)
            if owner is not None:
                table = self._attached[rules, last_name(owner)]
            else:
                while symbol.flags & Flag.ASSIGNED and parent.kind is Kind.FUNCTION and parent.parent:
                    parent = parent.parent  # `self.x = ...` declares a field of the class around
                if parent.members is NO_MEMBERS:
                    parent.members = {}
                table = parent.members
            if symbol.kind is Kind.NAMESPACE:
                # Every block of one namespace shares a table, and the first stands for them all.
                first = next((other for other in table.get(name, ()) if other.kind is Kind.NAMESPACE), None)
                symbol.members = first.members if first else {}
                if first:
                    continue
            if symbol.flags & Flag.CONSTRUCTOR:
                table.setdefault(CONSTRUCTOR, []).append(symbol)
                if name == (parent.name if owner is None else last_name(owner)):
                    continue  # that name means the class
            table.setdefault(name, []).append(symbol)

    def unit(self, path: str) -> Unit | None:
        self.memo.note(reads.file(path))
        return self.units.get(path)

    def exists(self, path: str) -> bool:
        self.memo.note(reads.file(path))
        return path in self._paths

    def manifest(self, path: str) -> str | None:
        return self._read_text(path) if self.exists(path) else None

    def files_named(self, name: str) -> Sequence[str]:
        self.memo.note(reads.file_name(name))
        return self._by_file_name.get(name, ())

    def has_folder(self, path: str) -> bool:
        self.memo.note(reads.folder(path))
        return path in self._folders

    def folder_module(self, path: str, rules: Rules) -> Symbol:
        """An empty module that stands for a folder. Its unit's path ends in a slash."""
        if (rules, path) not in self._folder_modules:
            interface = Interface("", [Def(Kind.FILE, "", 0)], [])
            self._folder_modules[rules, path] = Unit(f"{path}/", interface, rules, external=True).root
        return self._folder_modules[rules, path]

    def functions(self, rules: Rules, name: str) -> Sequence[Symbol]:
        """Every function and method of that name, prototypes included."""
        self.memo.note(name)
        return self._functions.get((rules, name), ())

    def attached(self, owner: Symbol) -> Table:
        """The members written outside a class or namespace of the same name as `owner`."""
        return self._attached.get((owner.unit.rules, owner.name), NO_MEMBERS)

    def stores(self, rules: Rules, name: str) -> Sequence[Symbol]:
        self.memo.note(name)
        return self._stores.get((rules, name), ())


def nearest(path: str, others: Sequence[str]) -> list[str]:
    """Those of `others` that share the most leading folders with `path`."""
    folders = path.split("/")[:-1]

    def shared(other: str) -> int:
        pairs = zip(folders, other.split("/")[:-1], strict=False)
        return next((n for n, (a, b) in enumerate(pairs) if a != b), min(len(folders), other.count("/")))

    best = max(map(shared, others), default=0)
    return [other for other in others if shared(other) == best]
