"""What linking one file gives: the rows that the store keeps for it. Entities are named by id."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from waybook.model import Head, Relation, Score, Via
from waybook.resolve.facts import Site
from waybook.resolve.wiring import Wiring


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
    head: Head | None = None


# The source, the target, the relation, how, and the static class of a virtual call's receiver, from which
# overrides are found when asked. Plain tuples, since there are millions.
EdgeKey = tuple[str, str, Relation, Via | None, str | None]
# The best score, and the sites of the edge, the first with that score. No guess hides among facts.
# A site may repeat: looking for it each time would be quadratic in a table of ten thousand calls.
EdgeSites = tuple[float, list[Site]]
Access = tuple[str, str, Relation, float]  # a read or a write: each site is an edge, with its own score


class Linked:
    def __init__(self) -> None:
        self.entities: list[EntityRow] = []
        self.edges: dict[EdgeKey, EdgeSites] = {}
        self.accesses: dict[Access, list[Site]] = defaultdict(list)
        self.external: dict[tuple[str, str], list[Site]] = defaultdict(list)  # by caller and qualified name
        self.overriders: set[tuple[str, str, str]] = set()  # (method, override, class where it takes over)
        self.ancestry: set[tuple[str, str]] = set()  # (class, ancestor)
        self.unresolved: list[tuple[str, str, int]] = []  # (caller, name called, line)
        self.wiring = Wiring()
        self.reads: set[str] = set()

    def add_edge(self, key: EdgeKey, score: float, sites: Sequence[Site]) -> None:
        known = self.edges.get(key)
        if known is None or known[0] <= Score.GUESS < score:
            self.edges[key] = score, [*sites]
        elif score > known[0]:
            self.edges[key] = score, [*sites, *known[1]]
        elif not score <= Score.GUESS < known[0]:
            known[1].extend(sites)

    def limit_scores(self, most: float) -> None:
        """What a file contains is sure in any language."""
        for key, (score, sites) in self.edges.items():
            self.edges[key] = score if key[2] == "contains" else min(score, most), sites
        accesses, self.accesses = self.accesses, defaultdict(list)
        for (source, target, relation, score), sites in accesses.items():
            self.accesses[source, target, relation, min(score, most)] += sites
