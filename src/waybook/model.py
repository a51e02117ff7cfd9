"""The graph as its users see it: entities, edges and how sure an edge is."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

Relation = Literal[
    "contains",
    "imports",
    "calls",
    "instantiates",
    "inherits",
    "overrides",
    "references",
    "reads",
    "writes",
    "mentions",
    "co_changes",
]
ACCESSES: tuple[Relation, ...] = ("reads", "writes")  # of variables and fields; one edge a site
Via = Literal[
    "direct",
    "dispatch",
    "callback",
    "handoff",
    "confirmed",
    "injection",
    "event",
    "framework",
    "route",
    "remote",
]
Tier = Literal["EXTRACTED", "INFERRED", "AMBIGUOUS"]
ENTITY_TYPES = (
    "file",
    "module",
    "class",
    "interface",
    "enum",
    "object",
    "type",
    "function",
    "method",
    "macro",
    "variable",
    "section",
    "route",
    "env",
    "table",
)
NAMED_BY_KEY = ("env", "table")  # the types of entity that stand for a key, such as `env:DATABASE_URL`
BETWEEN_SERVICES = ("grpc ", "graphql ", "trpc ", "native ", "message ")  # how such keys start
DOCUMENT_LANGUAGES = ("markdown", "restructuredtext")


class Score:
    """How sure an edge is, by what it rests on."""

    SURE = 1.0  # scope, an import or a declared type
    CONFIRMED = 0.95  # someone read the call in the source
    INFERRED = 0.9  # a type worked out from assignments or returns
    POSSIBLE = 0.7  # one of a few targets, each of which some run or build reaches
    CALLBACK = 0.6
    HANDOFF = 0.5
    WIDE_DISPATCH = 0.35  # the floor for dispatch: however wide, it is more than a guess
    GUESS = 0.3
    WRAPPED = 0.25  # only from a decorator's wrapper to what it wraps; see `Graph.wrapped`


def tier_of(score: float) -> Tier:
    if score >= Score.SURE:
        return "EXTRACTED"
    return "INFERRED" if score > Score.GUESS else "AMBIGUOUS"


def dispatch_score(call_score: float, overrides: int) -> float:
    """The score of each of a virtual call's `overrides`: 0.9 for one, 0.6 for five, 0.35 from 44 on."""
    spread: float = round(Score.INFERRED * overrides**-0.25, 2)
    return min(call_score, max(Score.WIDE_DISPATCH, spread))


def guess_score(candidates: int) -> float:
    return max(0.01, round(Score.GUESS / candidates, 2))


Constant = str | int | float | bool | list[str | int | float | bool]


class Annotation(Struct, kw_only=True, omit_defaults=True):
    """A decorator, an annotation or an attribute. `name` is qualified as far as it resolves.

    `arguments` has those that are constant, by keyword or position; `{}` is an unknown part of a text.
    """

    name: str
    text: str
    line: int
    arguments: dict[str, Constant] = {}
    external: bool = True


class Head(Struct, kw_only=True, omit_defaults=True):
    """What a definition says of itself beside its signature."""

    annotations: list[Annotation] = []
    visibility: Literal["public", "protected", "package", "private"] = "public"
    external_bases: list[str] = []  # of a class, or of the `impl` block that a method is in
    handlers: list[str] = []  # of a route; whatever else it calls is middleware
    frameworks: list[str] = []  # that a file uses
    is_static: bool = False
    says_override: bool = False
    is_assigned: bool = False  # a field that no declaration has: its lines are those of a method


class Entity(Struct, kw_only=True):
    """A file, or something that a file defines."""

    id: str
    repo: str
    name: str
    qualified_name: str
    type: str
    language: str
    file_path: str
    line_start: int
    line_end: int
    signature: str
    description: str


ConditionKind = Literal["always", "conditional", "error", "debug"]  # the most usual first


BreakReason = Literal["value", "reflection", "external", "name", "common_name", "unknown"]


class Condition(Struct, frozen=True):
    """Under what a call is made. `text` is the test or the handler at `line`, such as `if settings.DEBUG`.

    `error` is only after a failure, or on the way to raising one. `debug` is under a debug flag, or in an
    assertion.
    """

    kind: ConditionKind
    text: str
    line: int


class Edge(Struct, kw_only=True, omit_defaults=True, rename={"from_": "from"}):
    """A relation between two entities. `file_path:line` is where the source states it.

    `column` counts characters from 1, and is 0 where the edge is a whole definition's. `other_sites` has the
    line and the column of each further place that states it, and `other_lines` their other lines. Where a
    framework joins the two ends, `wired_at` is the `file:line` that offers the target to it. In a path,
    the hop from a route to its handler has the ids of its `middleware`, and a hop that is not always taken
    has its `condition`. If `to` is in another repository, that is `to_repo`, and `wired_at` is there too.
    """

    from_: str
    to: str
    repo: str
    relation: Relation
    via: Via | None
    confidence_score: float
    confidence_tier: Tier
    file_path: str
    line: int
    column: int
    other_lines: tuple[int, ...] = ()
    other_sites: tuple[tuple[int, int], ...] = ()
    wired_at: str = ""
    middleware: tuple[str, ...] = ()
    condition: Condition | None = None
    to_repo: str = ""


# How a language is read: with scopes and types, by names alone, or only where it holds or names code.
LanguageTier = Literal["resolved", "outline", "partial"]
Reason = Literal[
    "unresolved_calls",
    "unindexed_file",
    "decorator",
    "base_class",
    "implicit",
    "passed_as_value",
    "named_in_code",
    "reflection",
    "published",
    "other_repository",
    "skipped_file",
    "not_checked_out",
    "outline",
    "limit",
    "stale",
]


class Caveat(Struct, frozen=True, omit_defaults=True):
    """A way in which code may be reached that the graph has no edge for, and the place to check it.

    `repo` is that of the place, if the answer is not about that repository alone.
    """

    reason: Reason
    message: str
    file_path: str = ""
    line: int = 0
    repo: str = ""
