"""Which entities the rest rests on, and which lie between the others."""

from __future__ import annotations

from collections import defaultdict
from typing import Final

from waybook.graph.links import Graph
from waybook.model import Score

_EXACT_NODES: Final = 5000  # exact betweenness takes nodes times edges
_SAMPLED_SOURCES: Final = 200


def flow(graph: Graph) -> dict[tuple[int, int], float]:
    """From what uses to what is used, weighted by score. A method leads on to its overrides.

    Guesses are left out: a common name would otherwise make its one owner look central.
    """
    weights: dict[tuple[int, int], float] = defaultdict(float)
    for source, target, relation, score in graph.reader.counted_edges():
        if score > Score.GUESS and source != target and relation != "mentions":
            weights[(target, source) if relation == "overrides" else (source, target)] += score
    return dict(sorted(weights.items()))


def pagerank(graph: Graph) -> dict[int, float]:
    return graph.analyses.get("pagerank", dict[int, float], lambda: _rank(graph, by_paths=False))


def betweenness(graph: Graph) -> dict[int, float]:
    return graph.analyses.get("betweenness", dict[int, float], lambda: _rank(graph, by_paths=True))


def _rank(graph: Graph, by_paths: bool) -> dict[int, float]:
    import rustworkx  # slow to import, and seldom needed

    weights = flow(graph)
    keys = sorted({key for ends in weights for key in ends})
    nodes = {key: number for number, key in enumerate(keys)}
    edges = [(nodes[source], nodes[target], weight) for (source, target), weight in weights.items()]
    network: rustworkx.PyDiGraph[int, float] = rustworkx.PyDiGraph()
    network.add_nodes_from(keys)
    network.add_edges_from(edges)
    if not by_paths:
        scores = dict(rustworkx.pagerank(network, weight_fn=float, tol=1e-10, max_iter=1000))
    elif len(keys) <= _EXACT_NODES:
        scores = dict(rustworkx.digraph_betweenness_centrality(network))
    else:
        import networkx  # rustworkx cannot sample

        sampled = networkx.DiGraph(edge[:2] for edge in edges)
        scores = networkx.betweenness_centrality(sampled, k=_SAMPLED_SOURCES, seed=0)
    # Rounded, so that the order of adding up does not decide a tie.
    return {keys[node]: float(f"{score:.6g}") for node, score in scores.items()}
