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


class EdgeKey(NamedTuple):
    """`receiver` is the static class of a virtual call: overrides are found from it when asked."""

    source: str
    target: str
    relation: Relation
    via: Via | None
    receiver: str | None


class EdgeSites(NamedTuple):
    """The best score, and the lines of the edge, the first with that score. No guess hides among facts."""

    score: float
    lines: list[int]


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
        if known is None or known.score <= Score.GUESS < score:
            self.edges[key] = EdgeSites(score, [line])
        elif score > known.score:
            self.edges[key] = EdgeSites(score, [line, *(other for other in known.lines if other != line)])
        elif line not in known.lines and not score <= Score.GUESS < known.score:
            known.lines.append(line)
