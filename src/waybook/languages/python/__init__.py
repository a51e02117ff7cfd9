"""Python."""

from __future__ import annotations

from waybook.languages.python.definitions import lower
from waybook.languages.python.rules import PythonRules

RULES = PythonRules()

__all__ = ["RULES", "lower"]
