"""A newcomer's map: groups of files that work together, and where execution starts."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Final

from msgspec import Struct

from waybook.conventions import is_secondary_code, is_test_code
from waybook.graph import centrality
from waybook.graph.links import Graph
from waybook.languages import CONSTRUCTORS, LANGUAGES
from waybook.model import NAMED_BY_KEY
from waybook.store.graph.reader import Place

_SHOWN: Final = 3  # folders and entities of each community
_MAX_ENTRY_POINTS: Final = 8
_ENTRY_CANDIDATES: Final = 200
_ENTRY_DEPTH: Final = 4
_MAINS: Final = frozenset(name for each in LANGUAGES for name in each.entry_points)


class Group(Struct):
    """`entities` are the keys that others use most; `uses` are positions in the list of groups."""

    paths: list[str]
    folders: list[str]
    entities: list[int]
    uses: list[int]


class Map(Struct):
    groups: list[Group]
    entry_points: list[int]


def overview(graph: Graph) -> Map:
    return graph.analyses.get("overview", Map, lambda: _overview(graph))


def _overview(graph: Graph) -> Map:
    code = {place.key: place for place in graph.reader.code_places()}
    # Tests and examples use everything, so they would tie all the groups together.
    untested = {key: place for key, place in code.items() if not is_test_code(place.path)} or code
    places = {key: p for key, p in untested.items() if not is_secondary_code(p.path)} or untested
    flow = {
        ends: weight
        for ends, weight in centrality.flow(graph).items()
        if ends[0] in places and ends[1] in places
    }
    between: Counter[tuple[str, str]] = Counter()
    users: dict[int, set[str]] = defaultdict(set)
    for source, target in flow:
        users[target].add(places[source].path)
        if places[source].path != places[target].path:
            between[places[source].path, places[target].path] += 1
    communities = _communities({place.path for place in places.values()}, between)
    home = {path: number for number, paths in enumerate(communities) for path in paths}
    uses: dict[int, Counter[int]] = defaultdict(Counter)
    for (source_path, target_path), count in sorted(between.items()):
        if home[source_path] != home[target_path]:
            uses[home[source_path]][home[target_path]] += count
    members: dict[int, list[int]] = defaultdict(list)
    for place in sorted(places.values(), key=lambda p: (-len(users.get(p.key, ())), p.path, p.name, p.key)):
        if place.type not in ("file", "variable", "macro", "route", *NAMED_BY_KEY) and _is_public(place):
            members[home[place.path]].append(place.key)
    groups = [
        Group(
            sorted(paths), _main_folders(paths), members[n][:_SHOWN], [to for to, _ in uses[n].most_common(3)]
        )
        for n, paths in enumerate(communities)
    ]
    return Map(groups, _entry_points(places, flow))


def _is_public(place: Place) -> bool:
    return place.name[:1].isalpha() and place.name not in CONSTRUCTORS


def _communities(paths: set[str], between: Mapping[tuple[str, str], int]) -> list[list[str]]:
    """Louvain, seeded. A file that no edge joins to another goes with its folder. The largest first."""
    import networkx  # slow to import, and seldom needed

    network = networkx.Graph()
    for (first, second), count in sorted(between.items()):
        # The root keeps one pair of chatty files from outweighing many plain ties.
        known = network.get_edge_data(first, second, {"weight": 0})["weight"]
        network.add_edge(first, second, weight=known + count**0.5)
    names = sorted(network)
    numbered = networkx.convert_node_labels_to_integers(
        network, ordering="sorted"
    )  # sets of text have no fixed order
    parts = networkx.community.louvain_communities(numbered, seed=0) if names else []
    found = sorted(sorted(names[number] for number in part) for part in parts)
    by_folder: dict[str, Counter[int]] = defaultdict(Counter)
    for number, files in enumerate(found):
        for path in files:
            for folder in _folders_around(path):
                by_folder[folder][number] += 1
    for path in sorted(paths - set(names)):
        folder = next((each for each in _folders_around(path) if each in by_folder), posixpath.dirname(path))
        if folder not in by_folder:
            by_folder[folder][len(found)] = 1
            found.append([])
        found[by_folder[folder].most_common(1)[0][0]].append(path)
    return sorted(found, key=lambda files: (-len(files), files[0]))


def _folders_around(path: str) -> list[str]:
    """The nearest first. The root counts only for the files directly in it."""
    parts = path.split("/")[:-1]
    return ["/".join(parts[:size]) for size in range(len(parts), 0, -1)] or [""]


def _main_folders(paths: Iterable[str]) -> list[str]:
    """The folders with most of the files. Many small siblings count as the folder around them."""
    counts = Counter(posixpath.dirname(path) for path in sorted(paths))
    small = counts.total() / 20
    for depth in range(max(folder.count("/") for folder in counts), 1, -1):
        for folder in [f for f, count in counts.items() if f.count("/") == depth and count < small]:
            counts[posixpath.dirname(folder)] += counts.pop(folder)
    return [folder or "." for folder, _ in counts.most_common(_SHOWN)]


def _entry_points(places: Mapping[int, Place], flow: Iterable[tuple[int, int]]) -> list[int]:
    """Each `main`, and then the functions that nothing here calls; those that reach most come first."""
    following: dict[int, list[int]] = defaultdict(list)
    used = set()
    for source, target in flow:
        following[source].append(target)
        if places[source].type != "file":
            used.add(target)

    def is_main(place: Place) -> bool:
        return place.name in _MAINS and place.type in ("function", "method", "file")

    def reach(place: Place) -> int:
        seen = level = {place.key}
        for _ in range(_ENTRY_DEPTH):
            level = {target for key in level for target in following.get(key, ())} - seen
            seen = seen | level
        return len(seen)

    roots = [
        place
        for key, place in places.items()
        if is_main(place)
        or (
            place.type in ("function", "method")
            and key in following
            and key not in used
            and _is_public(place)
        )
    ]
    # An uncalled method is more often a hook than a way in, unless the language has only methods.
    roots = [place for place in roots if is_main(place) or place.type == "function"] or roots
    roots.sort(key=lambda p: (not is_main(p), -len(following.get(p.key, ())), p.path, p.name, p.key))
    ranked = sorted(roots[:_ENTRY_CANDIDATES], key=lambda place: (not is_main(place), -reach(place)))
    first_of_file = {place.path: place.key for place in reversed(ranked)}
    return [place.key for place in ranked if first_of_file[place.path] == place.key][:_MAX_ENTRY_POINTS]
