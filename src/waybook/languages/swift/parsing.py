"""How Swift is laid out, and the valid syntax that its grammar lacks."""

from __future__ import annotations

import re
from typing import Final

import tree_sitter_swift
from tree_sitter import Language

from waybook.languages.repair import Layout, Syntax, hidden

_LAYOUT: Final = Layout(
    string=rb'"""[\s\S]*?"""|#"[^\n]*?"#|"(?:\\\((?:[^()\n]|\([^()\n]*+\))*+\)|\\.|[^"\\\n])*+"',
    opens=rb"(?:\{|\bin)\Z",
    continues=rb"[{:=.?]|&&|\|\||(?:else|catch|where|throws)\b",
    annotation=rb"@\w+(?:\(.*\))?\Z",
    end=b"",
)
# Group 1 of each is of no account to the graph.
_IGNORABLE: Final = (
    rb"(?m)^[ \t]*+(#(?:if|elseif|else|endif|error|warning)\b.*)",
    rb"\b(try[?!]?|await)(?= ++[\w(.\[])",
    rb"(@(?:Sendable|MainActor|unchecked|retroactive|preconcurrency)\b)",
    rb"\b(sending|borrowing|consuming|isolated|unsafe) ++(?=[\w(\[])",
    rb"\b(nonisolated\(\w+\))",
    rb"\bthrows(\([\w.]+\))",
)
_VOID: Final = re.compile(rb"(?:[(,:=]|\?\?) *+(\(\))(?= *+[),\n])")


def _masked(source: bytes) -> bytes:
    code = _LAYOUT.code_of(source)
    text = hidden(source, _IGNORABLE, code)
    for found in _VOID.finditer(code):
        text[found.start(1) : found.end(1)] = b"__"
    return bytes(text)


SYNTAX: Final = Syntax(Language(tree_sitter_swift.language()), _LAYOUT, _masked)
