"""A Ruby file as a whole, and the files that it requires."""

from __future__ import annotations

import posixpath
import re
from typing import Final

from tree_sitter import Node

from waybook.languages.ruby import parsing
from waybook.languages.ruby.calls import Site
from waybook.languages.ruby.dsls import Dsls
from waybook.resolve.facts import Expr, Facts, Import, Role

_REQUIRES: Final = frozenset({"require", "require_relative", "require_dependency", "load", "autoload"})
_QUOTED: Final = re.compile(r"""["']([^"']*)["']""")
_OWN_FOLDER: Final = re.compile(r"__dir__|dirname\(? ?__FILE__")


def lower(source: bytes, suffix: str) -> Facts:
    source, root, problem = parsing.parse(source)
    file = _File(source)
    file.visit_children(root)
    for span in file.spans:  # the parser may have been given further `end`s
        span.line_end = min(span.line_end, file.spans[0].line_end)
    return file.facts("ruby", problem)


class _File(Dsls):
    def expand(self, site: Site) -> Expr | None:
        if site.name in _REQUIRES and site.arguments and self.text(site.written_receiver) in ("", "Kernel"):
            if spec := self._required(site.arguments[-1], site.name == "require_relative"):
                self.emit(Role.IMPORT, Import(spec), site.node)
        return super().expand(site)

    def _required(self, argument: Node, is_relative: bool) -> str:
        """The feature's name; it starts with `./` if it is relative to this file."""
        if argument.type == "string" and (word := self.word(argument)):
            return f"./{word}" if is_relative else word
        text = self.text(argument)
        path = "/".join(_QUOTED.findall(text))
        path = re.sub(r"#\{[^}]*__(?:dir|FILE)__[^}]*\}", "", path)
        if not path or "#{" in path:
            return ""
        if _OWN_FOLDER.search(text):
            return f"./{posixpath.normpath(f'./{path}')}"
        return f"./../{path}" if "__FILE__" in text else ""
