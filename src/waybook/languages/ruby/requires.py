"""The file that a `require` names. The load path is not known, so it is taken to be the usual folders."""

from __future__ import annotations

import posixpath
from typing import Final

from waybook.resolve.program import Program, nearest
from waybook.resolve.symbols import Symbol, Unit

_LOAD_FOLDERS: Final = frozenset({"", "lib", "test", "spec", "src"})


def find(program: Program, importer: Unit, spec: str) -> Symbol | None:
    name = spec if spec.endswith((".rb", ".rake")) else f"{spec}.rb"
    if name.startswith("."):
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(importer.path), name))
        unit = program.unit(beside) or program.unit(posixpath.normpath(name))
        return unit.root if unit else None
    namesakes = program.files_named(posixpath.basename(name))
    paths = [path for path in namesakes if path != importer.path and _is_loaded_as(path, name)]
    units = (program.unit(path) for path in nearest(importer.path, paths))
    return next((unit.root for unit in units if unit), None)


def _is_loaded_as(path: str, name: str) -> bool:
    """`lib/shop/json.rb` is not what `require "json"` loads."""
    if not f"/{path}".endswith(f"/{name}"):
        return False
    folders = ["", "", *path.removesuffix(name).split("/")[:-1]]
    return folders[-1] in _LOAD_FOLDERS or folders[-2] == "app" or ("/" in name and "lib" not in folders)
