"""waybook: a map of a code base, and a memory for the coding agents that work in it."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from waybook.errors import Ambiguous, Conflict, Invalid, NotFound, TooLarge, Unavailable, WaybookError

if TYPE_CHECKING:
    from waybook.operations.api import Waybook

__version__ = "0.1.0"
__all__ = ["Ambiguous", "Conflict", "Invalid", "NotFound", "TooLarge", "Unavailable", "WaybookError", "open"]


def open(path: str | os.PathLike[str] = ".") -> Waybook:
    """Open the repository that holds `path`. Its first query indexes it."""
    from waybook.operations.api import Waybook  # kept out of the workers' start-up

    return Waybook(path)
