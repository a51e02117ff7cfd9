"""What linking one file gives: the rows that the store keeps for it. Entities are named by id."""

from __future__ import annotations

from typing import NamedTuple

from waybook.model import Relation, Score, Via


class EntityRow(NamedTuple):
    """`family` is equal among the overloads of one name."""

    id: str
    name: str
    qualified_name: str
    type: str
    line_start: int
    line_end: int
    signature: str
    description: str
    words: str
    family: str


# The source, the target, the relation, how, and the static class of a virtual call's receiver, from which
# overrides are found when asked. Plain tuples, since there are millions.
EdgeKey = tuple[str, str, Relation, Via | None, str | None]
# The best score, and the lines of the edge, the first with that score. No guess hides among facts.
# A line may repeat: looking for it each time would be quadratic in a table of ten thousand calls.
EdgeSites = tuple[float, list[int]]


class Linked:
    def __init__(self) -> None:
        self.entities: list[EntityRow] = []
        self.edges: dict[EdgeKey, EdgeSites] = {}
        self.overriders: set[tuple[str, str, str]] = set()  # (method, override, class where it takes over)
        self.ancestry: set[tuple[str, str]] = set()  # (class, ancestor)
        self.unresolved: list[tuple[str, str, int]] = []  # (caller, name called, line)
        self.reads: set[str] = set()

    def add_edge(self, key: EdgeKey, score: float, line: int) -> None:
        known = self.edges.get(key)
        if known is None:
            self.edges[key] = score, [line]
            return
        best, lines = known
        if best <= Score.GUESS < score:
            self.edges[key] = score, [line]
        elif score > best:
            self.edges[key] = score, [line, *(other for other in lines if other != line)]
        elif line != lines[-1] and not score <= Score.GUESS < best:
            lines.append(line)
