"""What the operations on the graph give back."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct, field

from waybook.graph.services import Request, ServiceCall
from waybook.model import Annotation, BreakReason, Caveat, Condition, Edge, Entity, LanguageTier, Tier
from waybook.operations.memory.results import Lesson, SetAside
from waybook.operations.result import Result


class Entities(Result, kw_only=True):
    """`repos` are those that were searched, if several were."""

    entities: list[Entity]
    repos: tuple[str, ...] = ()


class EntityDetail(Entity, kw_only=True, omit_defaults=True):
    """An entity with its edges. If the name has `overloads`, the edges are those of them all.

    It is `complete` if waybook knows of no other way that it can be reached; `caveats` say why not.
    """

    annotations: list[Annotation]
    out_edges: list[Edge]
    in_edges: list[Edge]
    unresolved: int
    complete: bool
    caveats: list[Caveat]
    overloads: tuple[Entity, ...] = ()
    truncated: int = 0
    stale: bool = False
    warning: str = ""


class Explanation(EntityDetail, kw_only=True):
    out_neighbors: list[Entity]
    in_neighbors: list[Entity]
    lessons: list[Lesson]
    set_aside: list[SetAside]


class Node(Entity, kw_only=True):
    depth: int


class Walk(Result, kw_only=True):
    """`start` is what the name was taken to mean; `nodes` leave it out.

    A walk to callers or dependents is `complete` if waybook knows of no other way in; `caveats` say why not.
    """

    start: list[Entity]
    nodes: list[Node]
    edges: list[Edge]
    complete: bool | None = None
    caveats: list[Caveat] | None = None
    repos: tuple[str, ...] = ()


class CallSite(Struct, kw_only=True, omit_defaults=True, rename={"from_": "from"}):
    """A call that could not be bound. `name` is empty if a value was called."""

    from_: str
    name: str
    file_path: str
    line: int
    repo: str = ""


class Calls(Walk, kw_only=True):
    """For callers, `unresolved` counts the unbound calls of that name; for callees, those in the start.

    `unresolved_sites` has five of them, or a tenth of `limit` if that is more.
    """

    unresolved: int
    unresolved_sites: list[CallSite]


class ExternalCall(CallSite, kw_only=True):
    """A call that leaves the repository. `name` is qualified as far as it is known."""

    column: int


class Callees(Calls, kw_only=True):
    """`external` has the start's calls that leave the repository, one a site."""

    external: list[ExternalCall]


class Break(CallSite, kw_only=True, omit_defaults=True):
    """`candidates` are the ids of possible targets that do reach the end.

    `reason` is what the call is: of a `value`, by `reflection`, `external` under the end's name, by a
    candidate's `name` or `common_name`, or by an `unknown` one.
    """

    source: str
    candidates: list[str]
    reason: BreakReason
    condition: Condition | None = None


class Path(Result, kw_only=True):
    """A chain that is only taken on an error or in debugging has a `note`, and `breaks` of the usual way."""

    mode: Literal["calls", "relations", "related", "none"]
    path: list[Entity]
    hops: list[Edge]
    breaks: list[Break]
    related: list[Edge]
    note: str = ""
    set_aside: list[SetAside] = field(default_factory=list)
    repos: tuple[str, ...] = ()


class Changed(Entity, kw_only=True):
    """A `deleted` one is described as it was. A renamed one is both `deleted` and `added`."""

    change: Literal["named", "edited", "added", "deleted"]


class Affected(Node, kw_only=True):
    """`confidence` is the product of the scores along the surest way to the change."""

    confidence: float


class Unserved(Struct, omit_defaults=True):
    """A request or a message at `file_path:line`, in `caller`. `served_by` is the id of what is gone."""

    caller: str
    file_path: str
    line: int
    served_by: str
    repo: str = ""


class Impact(Result, kw_only=True):
    """`test_files` is never cut. `other_files` changed too, but are not indexed. `unserved` are the
    requests and messages that the diff leaves with nothing to serve them.

    `unresolved` counts the unbound calls that have the name of a changed function. It is `complete` if
    waybook knows of no other way in to what is changed or affected; `caveats` say why not.

    `lessons` and `set_aside` are about that code, as it is today. `will_set_aside` are all the lessons that
    apply before a `diff` and not after it.
    """

    changed: list[Changed]
    affected: list[Affected]
    tests: list[Affected]
    test_files: list[str]
    other_files: list[str]
    unserved: list[Unserved]
    unresolved: int
    complete: bool
    caveats: list[Caveat]
    lessons: list[Lesson]
    set_aside: list[SetAside]
    will_set_aside: list[SetAside] = field(default_factory=list)
    repos: tuple[str, ...] = ()


class RouteCaller(Struct, omit_defaults=True):
    """`file_path:line` is the request."""

    id: str
    name: str
    file_path: str
    line: int
    confidence_score: float
    repo: str = ""


class Route(Struct, kw_only=True):
    """`file_path:line` declares it. `handler` is null if that is external, or could not be found.

    `callers` are the first ten outside tests that request it, of `caller_count`; `tests` counts the others.
    """

    id: str
    repo: str
    method: str
    path: str
    handler: Entity | None
    file_path: str
    line: int
    callers: list[RouteCaller] = []
    caller_count: int = 0
    tests: int = 0


class Routes(Result, kw_only=True):
    """`unmatched` are the requests outside tests that fit no route."""

    routes: list[Route]
    unmatched: list[Request]
    repos: tuple[str, ...] = ()


class Unused(Result, kw_only=True):
    """`doubtful` counts the further functions with no caller, which something may reach in another way."""

    entities: list[Entity]
    doubtful: int


class Community(Struct, kw_only=True):
    """Files that use each other more than the rest. `uses` are the `id`s of those that it leans on most."""

    id: int
    files: int
    file_paths: list[str]
    folders: list[str]
    entities: list[Entity]
    uses: list[int]


class Overview(Result, kw_only=True):
    """`routes` counts them by service: the nearest folder with a manifest. `jobs` are what events and queues
    run. `services` has the calls between services, and `mermaid` their diagram, if that was asked for."""

    files_by_language: dict[str, int]
    frameworks: list[str]
    routes: dict[str, int]
    services: list[ServiceCall]
    mermaid: str = ""
    jobs: list[Entity]
    tables: list[str]
    communities: list[Community]
    entry_points: list[Entity]
    import_cycles: list[list[str]]
    repos: tuple[str, ...] = ()


class Ranked(Entity, kw_only=True):
    degree: int
    score: float


class Ranking(Result, kw_only=True):
    by: str
    entities: list[Ranked]


class Stats(Result, kw_only=True):
    entities: int
    edges: int
    entities_by_type: dict[str, int]
    edges_by_relation: dict[str, int]
    edges_by_tier: dict[str, int]
    isolated_entities: int
    import_cycles: list[list[str]]
    unresolved_calls: int


class Edges(Result, kw_only=True):
    edges: list[Edge]


class Source(Result, kw_only=True):
    text: str
    repo: str
    file_path: str
    line_start: int
    line_end: int


class Problem(Struct, kw_only=True):
    """A file that was skipped, or that is `indexed` only in part."""

    file_path: str
    problem: str
    indexed: bool


class Status(Result, kw_only=True):
    """Not indexed are `unsupported_files` (code, by language) and `other_files` (the rest, by suffix)."""

    repo: str
    root: str
    data_dir: str
    indexed_at: str
    files: int
    files_by_language: dict[str, int]
    tiers: dict[str, LanguageTier]
    unsupported_files: dict[str, int]
    other_files: dict[str, int]
    notes: list[str]
    entities: int
    unresolved_calls: int
    problems: list[Problem]


class Indexed(Status, kw_only=True):
    """The status after an index, and how many files it had to parse, link, remove and send to a store."""

    parsed: int
    linked: int
    removed: int
    seconds: float
    published: int | None = None


class RepoSummary(Struct, kw_only=True):
    name: str
    commit: str
    files: int
    entities: int
    indexed_at: str


class Repos(Result, kw_only=True):
    repos: list[RepoSummary]


class RemovedRepo(Result, kw_only=True):
    removed: str


class Confirmed(Edge, kw_only=True, omit_defaults=True):
    """`forget` takes its `id`. `masked` names the fields in which a secret was masked."""

    id: str
    note: str
    masked: tuple[str, ...] = ()


class ConfirmedCall(Struct, kw_only=True, omit_defaults=True, rename={"from_": "from"}):
    """`set_aside` says why it does not count today; its ends are then the last known, and its `line` 0."""

    id: str
    from_: str
    to: str
    line: int
    note: str
    confidence_score: float
    confidence_tier: Tier
    set_aside: str = ""


class ConfirmedCalls(Result, kw_only=True):
    edges: list[ConfirmedCall]
