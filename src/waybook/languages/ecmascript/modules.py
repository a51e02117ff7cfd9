"""Which file a module specifier means: relative paths, tsconfig aliases and workspace packages."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any, Final, NamedTuple

from waybook.resolve.program import Program, nearest
from waybook.resolve.symbols import Unit

_SUFFIXES: Final = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts")
_SOURCES_OF: Final = {
    ".js": (".ts", ".tsx", ".js", ".jsx", ".d.ts"),
    ".jsx": (".tsx", ".jsx"),
    ".mjs": (".mts", ".mjs", ".d.mts"),
    ".cjs": (".cts", ".cjs", ".d.cts"),
}
_BUILT: Final = re.compile(r"^(?:\./)?(?:dist|build|lib|out|esm|cjs)(?:/(?:esm|cjs|es|types|src|lib))?/")
_ENTRY_FIELDS: Final = ("source", "module", "main", "types", "typings")

Json = dict[str, Any]


class _Aliases(NamedTuple):
    """A tsconfig's `baseUrl` and `paths`, with the folder that declared the paths."""

    base_url: str | None = None
    paths: Json | None = None
    paths_home: str = ""


def find(program: Program, importer: Unit, spec: str) -> Unit | None:
    folder, spec = posixpath.dirname(importer.path), spec.partition("?")[0]
    if spec.startswith("."):
        return _at(program, _join(folder, spec), spec.endswith(("/", ".")))
    return program.memo.get(_bare, program, folder, spec)


def _bare(program: Program, folder: str, spec: str) -> Unit | None:
    aliased = (_at(program, path) for path in _aliased(program, folder, spec))
    return next(filter(None, aliased), None) or _in_package(program, folder, spec)


def _join(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined


def _upwards(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = posixpath.dirname(folder)
    yield ""


def _file(program: Program, path: str) -> Unit | None:
    stem, suffix = posixpath.splitext(path)
    candidates = [stem + source for source in _SOURCES_OF.get(suffix, ())]
    return next(filter(None, map(program.unit, [*candidates, path, *(path + s for s in _SUFFIXES)])), None)


def _at(program: Program, path: str, is_folder: bool = False) -> Unit | None:
    found = None if is_folder else _file(program, path)
    if found is None and program.exists(_join(path, "package.json")):
        found = _entry(program, path, "")
    return found or _file(program, _join(path, "index"))


def _manifest(program: Program, path: str) -> Json:
    return program.memo.get(_parse, program, path) or {}


def _parse(program: Program, path: str) -> Json:
    """A manifest that cannot be read gives no aliases; its files are indexed all the same."""
    text = program.manifest(path) or "{}"
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        import json5  # slow, and needed only for comments and trailing commas

        try:
            parsed = json5.loads(text)
        except (ValueError, RecursionError):
            return {}
    return parsed if isinstance(parsed, dict) else {}


def _table(manifest: Json, key: str) -> Json:
    value = manifest.get(key)
    return value if isinstance(value, dict) else {}


def _strings(value: object) -> Iterator[str]:
    """Every target in an `exports` entry, whatever its conditions."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _mapped(table: Json, spec: str) -> Iterator[str]:
    """The targets for `spec` in a table of patterns: an exact key first, then the longest prefix."""
    yield from _strings(table.get(spec))
    for pattern in sorted(table, key=lambda key: -len(key.partition("*")[0])):
        prefix, star, suffix = pattern.partition("*")
        if star and spec.startswith(prefix) and spec.endswith(suffix) and len(spec) >= len(pattern) - 1:
            matched = spec[len(prefix) : len(spec) - len(suffix)]
            yield from (target.replace("*", matched) for target in _strings(table[pattern]))


def _aliased(program: Program, folder: str, spec: str) -> Iterator[str]:
    candidates = (
        _join(home, name) for home in _upwards(folder) for name in ("tsconfig.json", "jsconfig.json")
    )
    config = next(filter(program.exists, candidates), None)
    if config is None:
        return
    # A config that only lists references leaves the aliases to them.
    listed = _strings(_manifest(program, config).get("references"))
    references = [_join(posixpath.dirname(config), path) for path in listed if path.endswith(".json")]
    for path in (config, *references):
        aliases = program.memo.get(_aliases_of, program, path) or _Aliases()
        home = aliases.paths_home if aliases.base_url is None else aliases.base_url
        yield from (_join(home, target) for target in _mapped(aliases.paths or {}, spec))
        if aliases.base_url is not None:
            yield _join(aliases.base_url, spec)


def _aliases_of(program: Program, path: str) -> _Aliases:
    config, home = _manifest(program, path), posixpath.dirname(path)
    aliases = _Aliases()
    for extended in _strings(config.get("extends")):
        base = _extended(program, home, extended)
        inherited = (program.memo.get(_aliases_of, program, base) if base else None) or _Aliases()
        if inherited.base_url is not None:
            aliases = aliases._replace(base_url=inherited.base_url)
        if inherited.paths is not None:
            aliases = aliases._replace(paths=inherited.paths, paths_home=inherited.paths_home)
    options = _table(config, "compilerOptions")
    if isinstance(options.get("baseUrl"), str):
        aliases = aliases._replace(base_url=_join(home, options["baseUrl"]))
    if "paths" in options:
        aliases = aliases._replace(paths=_table(options, "paths"), paths_home=home)
    return aliases


def _extended(program: Program, home: str, spec: str) -> str | None:
    if not spec.startswith("."):
        package, spec = _package_of(program, home, spec)
        if package is None:
            return None
        home = package
    path = _join(home, spec)
    return next(filter(program.exists, (path, f"{path}.json", _join(path, "tsconfig.json"))), None)


def _packages(program: Program) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in program.files_named("package.json"):
        if isinstance(name := _manifest(program, path).get("name"), str):
            found.setdefault(name, []).append(path)
    return found


def _package_of(program: Program, folder: str, spec: str) -> tuple[str | None, str]:
    """The folder of the repository's package that `spec` names, and the rest of `spec`."""
    parts = spec.split("/")
    count = 2 if spec.startswith("@") else 1
    manifests = (program.memo.get(_packages, program) or {}).get("/".join(parts[:count]), [])
    closest = nearest(f"{folder}/", manifests)
    return posixpath.dirname(closest[0]) if closest else None, "/".join(parts[count:])


def _in_package(program: Program, folder: str, spec: str) -> Unit | None:
    if spec.startswith("#"):
        home = next((h for h in _upwards(folder) if program.exists(_join(h, "package.json"))), "")
        table = _table(_manifest(program, _join(home, "package.json")), "imports")
        return _first_source(program, home, list(_mapped(table, spec)))
    package, rest = _package_of(program, folder, spec)
    return None if package is None else _entry(program, package, rest)


def _entry(program: Program, package: str, subpath: str) -> Unit | None:
    manifest = _manifest(program, _join(package, "package.json"))
    exports = manifest.get("exports")
    if not isinstance(exports, dict) or not any(key.startswith(".") for key in exports):
        exports = {".": exports}
    targets = list(_mapped(exports, f"./{subpath}" if subpath else "."))
    if not subpath:
        targets += [target for field in _ENTRY_FIELDS for target in _strings(manifest.get(field))]
    return _first_source(program, package, [*targets, subpath or "index", f"src/{subpath or 'index'}"])


def _first_source(program: Program, package: str, targets: list[str]) -> Unit | None:
    """A manifest mostly names built files, which are not in the repository; their sources are."""
    for target in sorted(targets, key=lambda target: ".d." in target):
        unbuilt = re.sub(r"(\.d)?\.[cm]?[jt]s$", "", _BUILT.sub("src/", target))
        for path in (unbuilt, target) if _BUILT.match(target) else (target,):
            path = _join(package, path)
            if unit := _file(program, path) or _file(program, _join(path, "index")):
                return unit
    return None
