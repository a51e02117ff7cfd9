"""The operations on documents and wikis."""

from __future__ import annotations

from waybook.operations.base import Operations


class Documents(Operations):
    pass
