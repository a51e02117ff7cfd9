"""What the operations on entries and lessons give back."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from waybook.operations.result import Result


class Contradiction(Struct, kw_only=True):
    id: str
    content: str


class Lesson(Struct, kw_only=True, omit_defaults=True):
    """`about` has today's ids, in `repo`. `as_text` can be kept, and given to `save_lesson` again."""

    id: str
    kind: str
    text: str
    scope: dict[str, str]
    about: list[str]
    sql: str
    created_at: str
    as_text: str
    contradictions: list[Contradiction]
    repo: str = ""
    author: str = ""
    branch: str = ""
    commit: str = ""
    expires_at: str = ""
    personal: bool = False


class ChangedBy(Struct, kw_only=True):
    """`commit` and `date` are empty for edits that are not committed."""

    commit: str
    date: str
    subject: str


class SetAside(Struct, kw_only=True, omit_defaults=True):
    """A lesson, a superseded entry or a confirmed call that does not hold here and now.

    A lesson whose code has changed has `about`, with today's ids, and the `diff` since it last held.
    `changed_by` is the commit that ended it, where git knows. `note` says why either is missing.
    """

    id: str
    text: str
    reason: str
    repo: str = ""
    about: list[str] = []
    diff: str = ""
    changed_by: ChangedBy | None = None
    note: str = ""


class Reaffirmed(Lesson, kw_only=True, omit_defaults=True):
    """The first lesson that was named, and any `others`."""

    others: list[Lesson] = []


class Similar(Struct, kw_only=True, omit_defaults=True):
    id: str
    content: str
    personal: bool = False


class Saved(Result, kw_only=True):
    """Not `created` means that memory already held it, under this `id`.

    `masked` names the fields in which a secret was masked. `revived_from` had superseded it until now.
    It nearly repeats the entries in `similar`, and so may contradict them.
    """

    id: str
    created: bool
    masked: tuple[str, ...] = ()
    revived_from: tuple[str, ...] = ()
    similar: tuple[Similar, ...] = ()
    expires_at: str = ""
    personal: bool = False


class Related(Result, kw_only=True, rename={"from_": "from"}):
    from_: str
    to: str
    relation_type: str
    relevance_score: float
    importance_score: float | None
    description: str
    masked: tuple[str, ...] = ()


class Item(Struct, kw_only=True, omit_defaults=True):
    """An entry. `importance` and `about` are as saved. `kind`, `scope` and `sql` are a lesson's.

    `outdated` says what a wiki cites that is forgotten or superseded, or which ingested file has changed.
    `gone` is the code in `about` that can no longer be found. `author`, `branch` and `commit` are
    those of its first saving, where git could tell. A `personal` one is the user's own.
    """

    id: str
    type: str
    title: str
    content: str
    importance: float
    certainty: float | None
    metadata: dict[str, Any]
    created_at: str
    keywords: list[str]
    about: list[str]
    always_on: bool = False
    kind: str | None = None
    scope: dict[str, str] = {}
    sql: str = ""
    contradictions: list[Contradiction] = []
    outdated: str = ""
    gone: list[str] = []
    repo: str = ""
    author: str = ""
    branch: str = ""
    commit: str = ""
    expires_at: str = ""
    personal: bool = False


class RecalledItem(Item, kw_only=True):
    """It was reached in `depth` hops from the match `seed_id`. `effective_importance` has faded with age."""

    final_rank: float
    seed_id: str
    seed_score: float
    path_score: float
    depth: int
    effective_importance: float


class WholeEntry(Item, kw_only=True):
    """`set_aside` says why it does not apply. `content` is whole: only the text form starts at `offset`.

    `diff`, `changed_by` and `note` are as in `SetAside`, but the diff may be longer.
    """

    set_aside: str = ""
    diff: str = ""
    changed_by: ChangedBy | None = None
    note: str = ""
    offset: int = 0


class Recall(Result, kw_only=True):
    """`always_on_rules` are those that fit 4,000 bytes; one that was cut ends in "…"."""

    items: list[RecalledItem]
    always_on_rules: list[Item]
    set_aside: list[SetAside]
    rules_left_out: int = 0


class Items(Result, kw_only=True):
    items: list[Item]


class Rows(Result, kw_only=True):
    """After a second of counting the rows left out, `truncated` is as many as were counted."""

    columns: list[str]
    rows: list[list[Any]]


class Removed(Result, kw_only=True):
    """`id` is the entry's, if one was forgotten."""

    namespace: str
    entries: int
    relations: int
    id: str = ""


class Lessons(Result, kw_only=True):
    lessons: list[Lesson]
    set_aside: list[SetAside]


class Imported(Result, kw_only=True):
    """How many entries were new, relations and traces were new or changed, and lines changed nothing.

    `forgotten` entries and traces went, as the file's markers asked. `clashes` say how each was settled.
    """

    entries: int
    relations: int
    traces: int
    unchanged: int
    forgotten: int = 0
    clashes: tuple[str, ...] = ()


class Exported(Result, kw_only=True):
    """`clashes` are those with what the file had, and say how each was settled."""

    clashes: tuple[str, ...] = ()


class ImportedRules(Result, kw_only=True):
    """`ids` are of the rules that `files` have. One is `updated` if it has another wording, heading or file.

    `removed` ones are in no file any more, and are set aside. `forgotten` ones were not brought back.
    `masked` ones held a secret. `skipped` says which files could not be read, and why.
    """

    files: list[str]
    ids: list[str]
    added: int
    updated: int
    removed: int
    unchanged: int
    forgotten: int = 0
    masked: int = 0
    skipped: tuple[str, ...] = ()


class Shared(Result, kw_only=True):
    """How many `files` were written to `folder`, and how many `entries` it has now.

    `missing` are entries that this clone wrote, and whose files are not checked out.
    """

    folder: str
    files: int
    entries: int
    missing: int = 0
