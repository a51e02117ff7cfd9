"""Parsing so that a syntax error costs only the statement or the definition that it is in.

Left alone, tree-sitter lets one unclosed bracket swallow the rest of a file:

    class Door {
        void open(@Nonnull ... keys) {     1. valid, but the grammar lacks it
            if (locked) {                  2. never closed
                unlock(keys[0], ;          3. not a statement
        }
        void close() { open(); }
    }

A file that parses is parsed once. Any other goes through these steps, until it does:

1. The language's *mask* hides valid syntax that the grammar lacks: here, `@Nonnull`. That is no problem.
2. `blocks.py` splits the file by indentation, and mends each smallest block that does not parse. Line 4
   is blanked and the `if` gets its brace, so `close` is still a method of `Door`. The problem names line 4.
3. `resuming.py` parses again from the next top-level definition after each error that is left.

No step moves a line, or the column of anything that is kept. A language supplies a `Syntax`, in its
`parsing.py`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Language, Node

from waybook.languages.repair.blocks import LONG_STRING, STRING, Layout, applied, mend
from waybook.languages.repair.resuming import statements
from waybook.languages.repair.trees import blanked, errors, hidden, parse_spans, problem_at, tree

__all__ = [
    "LONG_STRING",
    "STRING",
    "Layout",
    "Parsed",
    "Syntax",
    "blanked",
    "errors",
    "hidden",
    "mend",
    "parse_spans",
    "problem_at",
    "tree",
]


class Parsed(NamedTuple):
    """Names are read from `source`, which is not masked. `nodes` are the top-level statements."""

    source: bytes
    root: Node
    nodes: list[Node]
    problem: str = ""
    is_masked: bool = False


class Syntax(NamedTuple):
    """`mask` moves no byte. `definition` finds where a top-level one starts; without it, `nodes` are
    always the children of `root`."""

    grammar: Language
    layout: Layout
    mask: Callable[[bytes], bytes] | None = None
    definition: re.Pattern[bytes] | None = None

    def parse(self, source: bytes, text: bytes | None = None) -> Parsed:
        """`text` is `source` without what the grammar must never see."""
        text = source if text is None else text
        root = tree(self.grammar, text)
        if root.has_error and self.mask and (masked := self.mask(text)) != text:
            text, root = masked, tree(self.grammar, masked)
        return self.repaired(source, text, root)

    def repaired(self, source: bytes, text: bytes, root: Node) -> Parsed:
        """The steps after masking: `text` is `source` masked, and `root` is its tree."""
        if not root.has_error:
            return Parsed(source, root, root.children, is_masked=text != source)
        edits, position = mend(self.grammar, self.layout, text, root)
        problem = problem_at(text.count(b"\n", 0, position) + 1)
        if edits:
            source, text = applied(source, edits), applied(text, edits)
            root = tree(self.grammar, text)
        nodes = statements(self.grammar, self.definition, text, root) if self.definition else root.children
        return Parsed(source, root, nodes, problem, is_masked=text != source)
