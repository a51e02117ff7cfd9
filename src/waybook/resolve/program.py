"""All the interfaces of a repository, indexed. Every look-up here is noted as a read."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Final

from waybook.resolve import reads
from waybook.resolve.facts import ANNOUNCES, CONSTRUCTOR, Def, Flag, Interface, Kind, as_written, last_name
from waybook.resolve.memo import Memo
from waybook.resolve.symbols import (
    FUNCTION,
    MODULES,
    NAMESPACE,
    NO_MEMBERS,
    TYPE_PARAM,
    VARIABLE,
    FileRules,
    Symbol,
    Table,
    Unit,
)

_UNNAMED: Final = Flag.CONSTRUCTOR | Flag.SHADOWED


class Program:
    """`paths` lists the source files and the manifests; `read_text` gives a manifest's text.

    `prelude_of` gives a language's prelude with its frameworks' types. The external modules that those
    describe are in `described`, by name.
    """

    def __init__(
        self,
        folder_name: str,
        paths: Iterable[str],
        read_text: Callable[[str], str],
        prelude_of: Callable[[FileRules], Interface],
    ) -> None:
        self._prelude_of = prelude_of
        self.described: dict[FileRules, dict[str, Symbol]] = {}
        self._folder_name = folder_name
        self.memo = Memo()
        self.units: dict[str, Unit] = {}
        self.preludes: dict[FileRules, Unit] = {}
        self._libraries: dict[Callable[[], Interface], Unit] = {}
        self._read_text = read_text
        self._paths = set(paths)
        self._folders = reads.folders_of(self._paths)
        self._by_file_name: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self._paths):
            self._by_file_name[posixpath.basename(path)].append(path)
            self._by_file_name[reads.any_with_suffix(path)].append(path)
            self._by_file_name[reads.any_with_stem(path)].append(path)
        self._by_folder: dict[str, dict[str, list[str]]] = {}  # of a file name, by the innermost folder
        self._functions: dict[tuple[FileRules, str], list[Symbol]] = defaultdict(list)
        self._attached: dict[tuple[FileRules, str], Table] = defaultdict(dict)
        self._fields: dict[tuple[FileRules, str], list[Symbol]] = defaultdict(list)
        self._indexed: dict[tuple[FileRules, str], list[Symbol]] = defaultdict(list)
        self._announced: dict[str, dict[str, list[str]]] = {}
        self._stores: dict[tuple[FileRules, str], list[Symbol]] = defaultdict(list)
        self._packages: dict[tuple[FileRules, str], tuple[Symbol, list[Unit]]] = {}
        self._member_names: set[str] = set()  # in a shared scope
        self._definitions: Table | None = None
        self._folder_modules: dict[tuple[FileRules, str], Symbol] = {}

    def add(self, path: str, interface: Interface, rules: FileRules) -> None:
        """Add a file. Files must come in sorted order, since ties go to the first."""
        if rules not in self.preludes:
            self.preludes[rules] = Unit("", self._prelude_of(rules), rules, external=True)
            self._declare(self.preludes[rules])
            symbols = self.preludes[rules].symbols
            self.described[rules] = {
                key: each for each in symbols if each.kind is NAMESPACE for key in each.definition.index_keys
            }
        self.units[path] = unit = Unit(path, interface, rules)
        self._declare(unit)
        self._announce(path, announcements(interface))

    def library(self, rules: FileRules, load: Callable[[], Interface]) -> Unit:
        """A further prelude, for one of the languages that share `rules`. It is loaded when asked for."""
        if load not in self._libraries:
            self._libraries[load] = Unit("", load(), rules, external=True)
            self._declare(self._libraries[load])
        return self._libraries[load]

    def _announce(self, path: str, announced: Iterable[str]) -> None:
        for key, _, name in (each.partition("\t") for each in announced):
            paths = self._announced.setdefault(key, {}).setdefault(name, [])
            if path not in paths:
                paths.append(path)

    def _declare(self, unit: Unit) -> None:
        rules = unit.rules
        unit.root.members = self._top_level(unit)
        store, entry = Kind.STORE, Kind.ENTRY
        for symbol in unit.symbols:
            name, owner = symbol.name, symbol.definition.owner
            for key in symbol.definition.index_keys:
                self._indexed[rules, key].append(symbol)
            if symbol.parent is None or symbol.flags & Flag.SHADOWED or symbol.kind is entry:
                continue
            if symbol.kind is store:
                self._stores[rules, name].append(symbol)
                continue
            if symbol.kind is FUNCTION and not unit.external:
                self._functions[rules, name].append(symbol)
            elif symbol.can_be_entity and is_field(symbol.definition, symbol.parent.definition):
                self._fields[rules, name].append(symbol)
            table = (
                _table_in(symbol.parent, symbol) if owner is None else self._attached[rules, last_name(owner)]
            )
            if (symbol.kind is NAMESPACE or symbol.flags & Flag.PARTIAL) and _joins(symbol, table):
                continue
            if symbol.kind is TYPE_PARAM and symbol.parent.parts and name in table:
                continue  # each part of a generic class lists them again
            if symbol.flags & Flag.CONSTRUCTOR:
                table.setdefault(CONSTRUCTOR, []).append(symbol)
                if name == (symbol.parent.name if owner is None else last_name(owner)):
                    continue  # that name means the class
            if rules.has_headers and (owner is not None or symbol.parent.kind not in MODULES):
                self._member_names.add(name)
            if name in table:
                table[name].append(symbol)
            else:
                table[name] = [symbol]
        if rules.keeps_defaults:
            _find_likes(unit)

    def _top_level(self, unit: Unit) -> Table:
        prelude = self.preludes[unit.rules]
        if unit.package is None:
            return prelude.root.members if unit.rules.has_headers and unit is not prelude else {}
        key = (unit.rules, unit.package)
        if key not in self._packages:
            self._packages[key] = _empty_module(unit.package, unit.rules), []
        module, units = self._packages[key]
        units.append(unit)
        return module.members

    def package(self, rules: FileRules, name: str) -> Symbol | None:
        """A module with the top-level names of all the files in that package, if there are any."""
        self.memo.note(reads.package(name))
        return self._packages.get((rules, name), (None,))[0]

    def package_units(self, module: Symbol) -> Sequence[Unit]:
        """The files of the package that `module` is."""
        name = module.unit.path.removesuffix("/")
        is_package = self.package(module.unit.rules, name) is module
        return self._packages[module.unit.rules, name][1] if is_package else ()

    @property
    def folder_name(self) -> str:
        self.memo.note(reads.ROOT_NAME)
        return self._folder_name

    def unit(self, path: str) -> Unit | None:
        self.memo.note(reads.file(path))
        return self.units.get(path)

    def exists(self, path: str) -> bool:
        self.memo.note(reads.file(path))
        return path in self._paths

    def manifest(self, path: str) -> str | None:
        """The text of a manifest, or of a source file that is read as one."""
        if not self.exists(path):
            return None
        self.memo.note(reads.text(path))
        return self._read_text(path)

    def files_named(self, name: str) -> Sequence[str]:
        """`name` is a file's whole name, or has a star for one end of it: `*.csproj`, `vite.*`."""
        self.memo.note(reads.file_name(name))
        return self._by_file_name.get(name, ())

    def files_ending(self, ending: str) -> Sequence[str]:
        """The files whose paths end in those folders and that name."""
        *folders, name = ending.rsplit("/", 2)
        paths = self.files_named(name)
        if folders and len(paths) > 1:
            if name not in self._by_folder:
                by_folder = self._by_folder[name] = defaultdict[str, list[str]](list)
                for path in paths:
                    by_folder[posixpath.basename(posixpath.dirname(path))].append(path)
            paths = self._by_folder[name].get(folders[-1], ())
        return [path for path in paths if f"/{path}".endswith(f"/{ending}")]

    def has_folder(self, path: str) -> bool:
        self.memo.note(reads.folder(path))
        return path in self._folders

    def folder_module(self, path: str, rules: FileRules) -> Symbol:
        """An empty module that stands for a folder. Its unit's path ends in a slash."""
        if (rules, path) not in self._folder_modules:
            self._folder_modules[rules, path] = _empty_module(path, rules)
        return self._folder_modules[rules, path]

    def functions(self, rules: FileRules, name: str) -> Sequence[Symbol]:
        """Every function and method of that name, prototypes included."""
        self.memo.note(name)
        return self._functions.get((rules, name), ())

    def fields(self, rules: FileRules, name: str) -> Sequence[Symbol]:
        """Every field of that name, declared or assigned."""
        self.memo.note(name)
        return self._fields.get((rules, name), ())

    def indexed(self, rules: FileRules, key: str) -> Sequence[Symbol]:
        """The definitions that have this among their `index_keys`."""
        self.memo.note(key)
        return self._indexed.get((rules, key), ())

    def announced(self, topic: str) -> Mapping[str, Sequence[str]]:
        """The names that files of any language announce, such as compiled modules, each with its files."""
        self.memo.note(ANNOUNCES + topic)
        return self._announced.get(ANNOUNCES + topic, {})

    def definitions(self, name: str) -> Sequence[Symbol]:
        """The entities of that name in every language, but for constructors and locals."""
        self.memo.note(name)
        if self._definitions is None:
            self._definitions = {}
            for symbol in (symbol for path in sorted(self.units) for symbol in self.units[path].symbols):
                is_listed = symbol.parent is not None and symbol.parent.kind is not FUNCTION
                is_code = symbol.can_be_entity and symbol.kind is not Kind.SECTION
                if is_listed and is_code and not symbol.flags & _UNNAMED:
                    self._definitions.setdefault(as_written(symbol.name), []).append(symbol)
        return self._definitions.get(name, ())

    def may_be_member(self, rules: FileRules, name: str) -> bool:
        """False only if no class at all has a member of that name. The caller notes the name."""
        return not rules.has_headers or name in self._member_names or name == CONSTRUCTOR

    def attached(self, owner: Symbol) -> Table:
        """The members written outside a class or namespace of the same name as `owner`."""
        return self._attached.get((owner.unit.rules, owner.name), NO_MEMBERS)

    def stores(self, rules: FileRules, name: str) -> Sequence[Symbol]:
        """The places that put something in a field of that name."""
        self.memo.note(name)
        return self._stores.get((rules, name), ())


def announcements(interface: Interface) -> list[str]:
    """Each is a key, a tab and a name."""
    keyed = (each for each in interface.defs if each.index_keys)
    return [
        f"{each.index_keys[0]}\t{each.name}" for each in keyed if each.index_keys[0].startswith(ANNOUNCES)
    ]


def is_field(definition: Def, parent: Def) -> bool:
    if definition.kind is not VARIABLE:
        return False
    return bool(definition.flags & Flag.INTRODUCES) or parent.kind is Kind.CLASS


def _find_likes(unit: Unit) -> None:
    """Functions in one place, which declare nothing themselves, see the same names and the same receiver."""
    first: dict[object, Symbol] = {}
    for symbol in unit.symbols:
        if symbol.kind is FUNCTION and symbol.members is NO_MEMBERS and not symbol.flags & Flag.BUILDS:
            symbol.like = first.setdefault((symbol.parent, symbol.definition.owner, symbol.flags), symbol)


def _empty_module(name: str, rules: FileRules) -> Symbol:
    module = Unit(f"{name}/", Interface("", [Def(Kind.FILE, "", 0)], []), rules, external=True).root
    module.members = {}
    return module


def _table_in(scope: Symbol, symbol: Symbol) -> Table:
    """The table that `symbol`, written in `scope`, is declared in."""
    while symbol.flags & Flag.ASSIGNED and scope.kind is Kind.FUNCTION and scope.parent:
        scope = scope.parent  # `self.x = ...` declares a field of the class around
    if symbol.flags & Flag.FILE_LOCAL and symbol.unit.package is not None and scope.kind in MODULES:
        if scope.own is NO_MEMBERS:
            scope.own = {}
        return scope.own
    if scope.members is NO_MEMBERS:
        scope.members = {}
    return scope.members


def _joins(symbol: Symbol, table: Table) -> bool:
    """Make a namespace's block, or a class's part, share the members of an earlier one, if there is one."""
    namesakes = table.get(symbol.name, [])
    is_block = symbol.kind is Kind.NAMESPACE
    first = next((s for s in namesakes if (s.kind is Kind.NAMESPACE if is_block else s.parts)), None)
    symbol.members = first.members if first else {}
    if not is_block:
        symbol.parts = first.parts if first and first.parts else []
        if first and symbol.can_be_entity and not first.can_be_entity:
            symbol.parts.insert(0, symbol)
            namesakes[namesakes.index(first)] = symbol
        else:
            symbol.parts.append(symbol)
    return first is not None


def nearest(path: str, others: Sequence[str]) -> list[str]:
    """Those of `others` that share the most leading folders with `path`."""
    folders = path.split("/")[:-1]

    def shared(other: str) -> int:
        pairs = zip(folders, other.split("/")[:-1], strict=False)
        return next((n for n, (a, b) in enumerate(pairs) if a != b), min(len(folders), other.count("/")))

    best = max(map(shared, others), default=0)
    return [other for other in others if shared(other) == best]
