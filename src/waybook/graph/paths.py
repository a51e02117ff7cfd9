"""The most trustworthy chain between two entities, and where it breaks if there is none."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Final, NamedTuple

from waybook.graph.links import Direction, EdgeFilter, Graph
from waybook.graph.walks import walk
from waybook.model import Score
from waybook.store.reader import Link, Site

MAX_BREAKS: Final = 5
_MAX_CANDIDATES: Final = 5
_DOMINANT: Final = 10**9  # more than any sum of the other costs


class Route(NamedTuple):
    start: int
    links: list[Link]


@cache
def distrust(score: float) -> int:
    """Adding these multiplies scores. A guess costs more than any number of edges that are not one."""
    return round(-1000 * math.log(score)) + _DOMINANT * (score <= Score.GUESS)


def length(score: float) -> int:
    """Fewest hops first, and the most trustworthy among those."""
    return _DOMINANT * 1000 + distrust(score)


class Search(NamedTuple):
    """A route starts in the first set of `stops`, and passes one of each later set in turn."""

    graph: Graph
    stops: Sequence[Collection[int]]
    wanted: EdgeFilter
    max_depth: int
    cost: Callable[[float], int] = distrust
    direction: Direction = "out"

    def best(self) -> Route | None:
        # Visiting each entity once is exact unless the depth limit cut a route short.
        route, was_cut = self._dijkstra(revisit=False)
        return self._dijkstra(revisit=True)[0] if was_cut else route

    def _dijkstra(self, revisit: bool) -> tuple[Route | None, bool]:
        """With `revisit`, a dearer way to an entity is followed too, if it has fewer hops."""
        trail: list[tuple[int, Link | None]] = [(-1, None)] * len(self.stops[0])
        queue = [(0, 0, number, key, 1) for number, key in enumerate(self.stops[0])]
        fewest: dict[tuple[int, int], int] = {}
        was_cut = False
        while queue:
            cost, depth, number, key, stage = heapq.heappop(queue)
            while stage < len(self.stops) and key in self.stops[stage]:
                stage += 1
            if stage == len(self.stops):
                return self._route(trail, number), was_cut
            if fewest.get((key, stage), math.inf) <= (depth if revisit else self.max_depth):
                continue
            fewest[key, stage] = depth
            if depth == self.max_depth:
                was_cut = True
                continue
            for link, far in self.graph.steps(key, self.direction, self.wanted):
                if revisit or (far, stage) not in fewest:
                    heapq.heappush(queue, (cost + self.cost(link.score), depth + 1, len(trail), far, stage))
                    trail.append((number, link))
        return None, was_cut

    def _route(self, trail: list[tuple[int, Link | None]], number: int) -> Route:
        links = []
        while (link := trail[number][1]) is not None:
            links.append(link)
            number = trail[number][0]
        return Route(list(self.stops[0])[number], links[::-1])


class Gap(NamedTuple):
    site: Site
    candidates: list[int]


def gaps(
    graph: Graph, starts: Collection[int], ends: Collection[int], wanted: EdgeFilter, depth: int
) -> list[Gap]:
    """The unbound calls that the start reaches, those first that name something which reaches the end."""
    ahead = walk(graph, starts, "out", wanted, depth).depths
    behind = walk(graph, ends, "in", wanted, depth).depths
    graph.load(behind)
    closest_first = sorted(behind, key=lambda key: (behind[key], graph.entity(key).id))
    by_name: dict[str, list[int]] = {}
    for key in closest_first:
        by_name.setdefault(graph.entity(key).name, []).append(key)
    sites = graph.reader.unresolved_in(ahead)
    sites.sort(key=lambda site: (ahead[site.source], graph.path_of(site.file), site.line, site.name))
    named = [
        Gap(site, by_name[site.name][:_MAX_CANDIDATES])
        for site in dict.fromkeys(sites)
        if site.name in by_name
    ]
    if named:
        return sorted(named, key=lambda gap: ahead[gap.site.source] + behind[gap.candidates[0]])[:MAX_BREAKS]
    # A call through a value has no name to go by. It could be to anything that nothing calls outright.
    uncalled = [key for key in closest_first if graph.entity(key).type != "file" and _is_uncalled(graph, key)]
    found: list[Gap] = []
    for site in dict.fromkeys(sites):
        if len(found) < MAX_BREAKS and not _names_a_function(graph, site.name):
            found.append(Gap(site, (uncalled or closest_first)[:_MAX_CANDIDATES]))
    return found


def _is_uncalled(graph: Graph, key: int) -> bool:
    return not any(
        link.via in ("direct", "dispatch") and link.score > Score.GUESS for link in graph.incoming(key)
    )


def _names_a_function(graph: Graph, name: str) -> bool:
    named = (stored.entity for stored in graph.reader.named(name))
    return any(entity.name == name and entity.type in ("function", "method") for entity in named)
