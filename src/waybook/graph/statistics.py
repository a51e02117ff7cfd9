"""Figures about the whole graph."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Mapping
from itertools import chain

from waybook.graph.links import Graph


def degrees(graph: Graph, min_confidence: float = 0) -> Counter[int]:
    return Counter(chain.from_iterable(graph.reader.edge_ends(min_confidence)))


def highest(graph: Graph, scores: Mapping[int, float], limit: int) -> list[int]:
    """The `limit` best keys; ties go by id."""
    floor = min(heapq.nlargest(limit, scores.values()), default=0)
    contenders = [key for key, score in scores.items() if score >= floor]
    graph.load(contenders)
    return sorted(contenders, key=lambda key: (-scores[key], graph.entity(key).id))[:limit]


def import_cycles(graph: Graph) -> list[list[str]]:
    """Each group of files that all import each other, directly or not; the largest first."""
    return graph.analyses.get("cycles", list[list[str]], lambda: _import_cycles(graph))


def _import_cycles(graph: Graph) -> list[list[str]]:
    import rustworkx  # slow to import, and seldom needed

    imports = graph.reader.imports()
    files: rustworkx.PyDiGraph[int, None] = rustworkx.PyDiGraph()
    nodes = {key: files.add_node(key) for key in set(chain.from_iterable(imports))}
    files.add_edges_from_no_data([(nodes[source], nodes[target]) for source, target in imports])
    groups = (group for group in rustworkx.strongly_connected_components(files) if len(group) > 1)
    cycles = [sorted(graph.path_of(files[node]) for node in group) for group in groups]
    return sorted(cycles, key=lambda cycle: (-len(cycle), cycle))
