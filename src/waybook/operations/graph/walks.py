"""The operations that follow edges."""

from __future__ import annotations

from typing import Annotated, Final

from msgspec import Meta
from msgspec.structs import asdict, replace

from waybook.graph import breaks, hops, paths
from waybook.graph.computed import statement
from waybook.graph.links import Direction, EdgeFilter, Graph
from waybook.graph.walks import nearest_first, prominent_first, walk, with_members
from waybook.model import ACCESSES, NAMED_BY_KEY, Relation
from waybook.operations.declaration import operation
from waybook.operations.graph import completeness, memory_notes
from waybook.operations.graph.render import walks as render
from waybook.operations.graph.results import Break, Callees, Calls, CallSite, ExternalCall, Node, Path, Walk
from waybook.operations.parameters import (
    Depth,
    Limit,
    MinConfidence,
    Name,
    Namespace,
    OnlyTier,
    Relations,
    Repo,
    Repos,
    listed,
    relations_in,
)
from waybook.operations.sessions import GraphSession, Topic
from waybook.store.graph.reader import Site

_CALLS: Final[tuple[Relation, ...]] = ("calls",)
_BESIDE_CALLS: Final[dict[str, tuple[Relation, ...]]] = {
    "class": ("instantiates",),
    **dict.fromkeys(("variable", *NAMED_BY_KEY), ACCESSES),
}
_DEPENDENCIES: Final[tuple[Relation, ...]] = ("imports", "references", *ACCESSES, "inherits")
# Sharing a file or a commit is no connection worth reporting.
_CONNECTIONS: Final[tuple[Relation, ...]] = ("calls", "instantiates", "overrides", *_DEPENDENCIES)
_USES: Final = frozenset({"calls", "instantiates", "imports", "references", *ACCESSES})
_MAX_RELATED_HOPS: Final = 6
_ANY_DEPTH: Final = 10_000
_MAX_SITES: Final = 5
_MAX_QUOTED: Final = 160
_UNUSUALLY: Final = {"error": "on an error", "debug": "in debugging"}


class WalkOperations(Topic):
    @operation("path", render.path, core=True)
    def code_path(
        self,
        from_: Name,
        to: Annotated[Name, Meta(description="Where the chain ends")],
        relations: Annotated[Relations, Meta(description="Follow these kinds of edge, not calls")] = None,
        through: Annotated[list[str] | str | None, Meta(description="Names to pass, in order")] = None,
        max_depth: Depth = 20,
        min_confidence: MinConfidence = 0,
        tier: OnlyTier = None,
        namespace: Namespace = "default",
        repo: Repos = None,
    ) -> Path:
        """How does A reach B? The usual call chain, through virtual calls and callbacks, with file:line and
        the condition of each hop; or where the chain breaks."""
        kinds = relations_in(relations)

        def ask(session: GraphSession) -> Path:
            graph = session.graph
            stops = [(name, session.keys(name)) for name in (from_, *listed(through), to)]
            ends = [
                dict.fromkeys(
                    keys if kinds or _is_markup(graph, name, keys[0]) else with_members(graph, keys)
                )
                for name, keys in stops
            ]
            wanted = EdgeFilter(kinds or _CALLS, min_confidence, tier)
            search = paths.Search(graph, ends, wanted, max_depth)
            search = (
                search._replace(cost=paths.length)
                if kinds
                else search._replace(conditions=session.conditions)
            )
            route = search.best() or (None if kinds else paths.ending_in_access(search))
            route = route or paths.from_wrapper(search)
            if route is None:
                return _no_path(session, search)
            route = route if kinds else paths.with_real_calls(search, route)
            keys = [route.start, *(link.target for link in route.links)]
            path = list(map(graph.entity, keys))
            taken = [hops.hop(session.conditions, link) for link in route.links]
            found = Path(mode="relations" if kinds else "calls", path=path, hops=taken, breaks=[], related=[])
            return found if kinds else _with_usual_way(session, search, found)

        return self.sessions.across(repo, ask, namespace, [from_, *listed(through), to])

    @operation("neighbors", render.neighbors, core=True)
    def code_neighbors(
        self,
        id: Name,
        relations: Relations = None,
        direction: Annotated[Direction, Meta(description="in with calls gives the callers")] = "out",
        depth: Depth = 1,
        limit: Limit = 50,
        min_confidence: MinConfidence = 0,
        tier: OnlyTier = None,
        namespace: Namespace = "default",
        repo: Repos = None,
    ) -> Calls:
        """Walk the graph from an entity: its callers, callees, overrides, subclasses, imports or members."""
        wanted = EdgeFilter(relations_in(relations) or None, min_confidence, tier)
        return self.sessions.across(
            repo,
            lambda session: _calls(session, session.keys(id), direction, wanted, depth, limit),
            namespace,
            [id],
        )

    @operation("callers", render.callers)
    def code_callers(
        self,
        id: Name,
        depth: Depth = 1,
        limit: Limit = 50,
        min_confidence: MinConfidence = 0,
        tier: OnlyTier = None,
        namespace: Namespace = "default",
        repo: Repos = None,
    ) -> Calls:
        """What calls a function, virtual calls included, builds a class or uses a field; whether that is
        complete, and if not, where else to look."""

        def ask(session: GraphSession) -> Calls:
            keys = session.keys(id)
            further = _BESIDE_CALLS.get(session.graph.entity(keys[0]).type, ())
            wanted = EdgeFilter((*_CALLS, *further), min_confidence, tier)
            return _calls(session, keys, "in", wanted, depth, limit)

        return self.sessions.across(repo, ask, namespace, [id])

    @operation("callees", render.callees)
    def code_callees(
        self,
        id: Name,
        depth: Depth = 1,
        limit: Limit = 50,
        min_confidence: MinConfidence = 0,
        tier: OnlyTier = None,
        namespace: Namespace = "default",
        repo: Repos = None,
    ) -> Callees:
        """What a function calls, virtual calls included; what it calls outside the repository; and how many
        of its calls could not be bound."""

        def ask(session: GraphSession) -> Callees:
            keys = session.keys(id)
            calls = _calls(session, keys, "out", EdgeFilter(_CALLS, min_confidence, tier), depth, limit)
            external = _external_calls(session.graph, keys)
            cut = replace(calls, truncated=calls.truncated + len(external[limit:]))
            return Callees(**asdict(cut), external=external[:limit])

        return self.sessions.across(repo, ask, namespace, [id])

    @operation("dependencies", render.dependencies)
    def code_dependencies(
        self,
        id: Name,
        depth: Depth = 1,
        limit: Limit = 50,
        min_confidence: MinConfidence = 0,
        tier: OnlyTier = None,
        repo: Repo = None,
    ) -> Walk:
        """What an entity imports, refers to and inherits from."""
        wanted = EdgeFilter(_DEPENDENCIES, min_confidence, tier)
        return self.sessions.in_graph(
            repo, lambda session: _walk(session, session.keys(id), "out", wanted, depth, limit)
        )

    @operation("dependents", render.dependents)
    def code_dependents(
        self,
        id: Name,
        depth: Depth = 1,
        limit: Limit = 50,
        min_confidence: MinConfidence = 0,
        tier: OnlyTier = None,
        repo: Repo = None,
    ) -> Walk:
        """What imports, refers to or inherits from an entity."""
        wanted = EdgeFilter(_DEPENDENCIES, min_confidence, tier)
        return self.sessions.in_graph(
            repo, lambda session: _walk(session, session.keys(id), "in", wanted, depth, limit)
        )


def _walk(
    session: GraphSession, keys: list[int], direction: Direction, wanted: EdgeFilter, depth: int, limit: int
) -> Walk:
    graph = session.graph
    reached = walk(graph, keys, direction, wanted, depth)
    found = (prominent_first if direction == "in" else nearest_first)(graph, reached)
    kept = {*keys, *found[:limit]}
    result = Walk(
        start=list(map(graph.entity, keys)),
        nodes=[Node(**asdict(graph.entity(key)), depth=reached.depths[key]) for key in found[:limit]],
        edges=graph.edges({link for link in reached.links if link.source in kept and link.target in kept}),
        truncated=len(found[limit:]),
    )
    if direction == "out" or (wanted.relations and _USES.isdisjoint(wanted.relations)):
        return result
    followed = [*keys, *(key for key in found if reached.depths[key] < depth)]
    return replace(
        result, **completeness.of(session, followed, completeness.left_out(session, followed, wanted))
    )


def _calls(
    session: GraphSession, keys: list[int], direction: Direction, wanted: EdgeFilter, depth: int, limit: int
) -> Calls:
    """A walk, with the calls that it may have missed."""
    graph, sites = session.graph, []
    if wanted.relations is None or "calls" in wanted.relations:
        first = graph.entity(keys[0])
        is_out = direction == "out"
        sites = graph.reader.unresolved_in(keys) if is_out else graph.unresolved_like(first)
    sites = sorted(sites, key=lambda site: (graph.path_of(site.file), site.line, site.name))
    return Calls(
        **asdict(_walk(session, keys, direction, wanted, depth, limit)),
        unresolved=len(sites),
        unresolved_sites=[_call_site(graph, site) for site in sites[: max(_MAX_SITES, limit // 10)]],
    )


def _external_calls(graph: Graph, keys: list[int]) -> list[ExternalCall]:
    found = []
    for key, caller in zip(keys, map(graph.entity, keys), strict=True):
        for name, sites in (
            graph.reader.external_calls(graph.reader.key(caller.file_path)).get(key, {}).items()
        ):
            found += [
                ExternalCall(from_=caller.id, name=name, file_path=caller.file_path, line=line, column=column)
                for line, column in dict.fromkeys(sites)
            ]
    return sorted(found, key=lambda call: (call.file_path, call.line, call.column, call.name))


def _call_site(graph: Graph, site: Site) -> CallSite:
    caller = graph.entity(site.source).id
    return CallSite(from_=caller, name=site.name, file_path=graph.path_of(site.file), line=site.line)


def _is_markup(graph: Graph, name: str, key: int) -> bool:
    """A line of a component's markup stands for the markup, and not for the functions beside it."""
    return name.rpartition(":")[2].isdecimal() and graph.reader.is_partly_read(graph.entity(key).file_path)


def _with_usual_way(session: GraphSession, search: paths.Search, found: Path) -> Path:
    """A chain through an error or debugging says so, and where a usual one may break."""
    kinds = {hop.condition.kind for hop in found.hops if hop.condition}
    when = " and ".join(words for kind, words in _UNUSUALLY.items() if kind in kinds)
    if not when:
        return found
    note = f"This chain is only taken {when}; no likely chain without that was found."
    return replace(found, note=note, breaks=_breaks(session, search, only_usual=True))


def _breaks(session: GraphSession, search: paths.Search, only_usual: bool = False) -> list[Break]:
    graph = session.graph
    return [
        Break(
            **asdict(_call_site(graph, gap.site)),
            source=_quoted(session, gap.site),
            candidates=[graph.entity(key).id for key in gap.candidates],
            reason=gap.reason,
            condition=None if condition.kind == "always" else condition,
        )
        for gap, condition in breaks.gaps(search, session.conditions, only_usual)
    ]


def _quoted(session: GraphSession, site: Site) -> str:
    return statement(session.conditions.lines(session.graph.path_of(site.file)), site.line)[:_MAX_QUOTED]


def _no_path(session: GraphSession, search: paths.Search) -> Path:
    graph, starts, ends = session.graph, search.stops[0], search.stops[-1]
    follows_calls = "calls" in (search.wanted.relations or ())
    gaps = _breaks(session, search) if follows_calls else []
    connecting = search.wanted._replace(relations=_CONNECTIONS)
    depth = min(search.max_depth, _MAX_RELATED_HOPS)
    related = paths.Search(graph, [starts, ends], connecting, depth, paths.length, "both").best()
    edges = list(map(graph.edge, related.links)) if related else []
    mode: Final = "related" if edges else "none"
    near = graph.nearby("out", search.wanted).depths(starts, search.max_depth) if session.hops else {}
    aside = memory_notes.stale_hops(session, lambda hop: graph.reader.key(hop.source) in near)
    return Path(
        mode=mode,
        path=[],
        hops=[],
        breaks=gaps,
        related=edges,
        note=_why_not(search._replace(conditions=None)),
        set_aside=aside,
    )


def _why_not(search: paths.Search) -> str:
    """Which of the question's own limits stood in the way, if one did."""
    if longer := search._replace(max_depth=_ANY_DEPTH).best():
        return f"There is a chain of {len(longer.links)} hops; raise `max_depth` to see it."
    unfiltered = EdgeFilter(search.wanted.relations)
    if search.wanted != unfiltered and search._replace(wanted=unfiltered).best():
        return "There is a chain over other edges; drop `min_confidence` and `tier` to see it."
    if len(search.stops) > 2 and search._replace(stops=[search.stops[0], search.stops[-1]]).best():
        return "There is a chain that does not pass there; drop `through` to see it."
    return ""
