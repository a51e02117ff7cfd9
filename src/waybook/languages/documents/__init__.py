"""Markdown and reStructuredText: sections, and the code that they name."""

from __future__ import annotations

from waybook.languages.documents.sections import lower
from waybook.resolve.facts import Def, Interface, Kind
from waybook.resolve.program import Program
from waybook.resolve.rules import Rules
from waybook.resolve.symbols import Symbol, Unit


class DocumentRules(Rules):
    separator = " > "
    is_plain = True

    def prelude(self) -> Interface:
        return Interface("", [Def(Kind.FILE, "", 0)], [])

    def find_module(self, program: Program, importer: Unit, spec: str) -> Symbol | None:
        return None


RULES = DocumentRules()

__all__ = ["RULES", "lower"]
