"""One file's facts and rows in the form that the database takes, which a worker can prepare."""

from __future__ import annotations

from array import array
from typing import Any, Final, NamedTuple

from waybook.resolve.rows import Linked
from waybook.store.database import RELATIONS, SCORE_SCALE, VIAS, hashes, key_of

_RELATION_CODES: Final = {relation: code for code, relation in enumerate(RELATIONS)}
_VIA_CODES: Final = {via: code for code, via in enumerate(VIAS)}

Rows = list[tuple[Any, ...]]


class Parsed(NamedTuple):
    """A file's facts, encoded. With no `interface`, `problem` says why there are none."""

    language: str
    problem: str
    interface: bytes = b""
    body: bytes = b""


class FileRows(NamedTuple):
    """A field for each table that linking fills, by the table's name."""

    entities: Rows
    edges: Rows
    overriders: Rows
    ancestry: Rows
    unresolved: Rows
    reads: Rows


class Keys(dict[str, int]):
    """Ids to keys, in one repository."""

    def __init__(self, repo: int) -> None:
        self.repo = repo

    def __missing__(self, entity_id: str) -> int:
        self[entity_id] = key = key_of(self.repo, entity_id)
        return key


def encode(keys: Keys, path: str, linked: Linked) -> FileRows:
    repo, file, prefix = keys.repo, keys[path], len(path) + 1
    return FileRows(
        entities=[
            (
                keys[e.id],
                repo,
                file,
                e.id[prefix:],
                e.name,
                e.name.casefold(),
                *e[2:-2],
                e.words and f"{path} {e.words}",
                key_of(repo, e.family),
            )
            for e in linked.entities
        ],
        edges=[
            (
                repo,
                file,
                keys[source],
                keys[target],
                _RELATION_CODES[relation],
                _VIA_CODES[via],
                keys[receiver] if receiver else None,
                round(score * SCORE_SCALE),
                lines[0],
                " ".join(map(str, lines[1:])) if len(lines) > 1 else None,
            )
            for (source, target, relation, via, receiver), (score, lines) in linked.edges.items()
        ],
        overriders=[(repo, file, keys[a], keys[b], keys[c]) for a, b, c in linked.overriders],
        ancestry=[(repo, file, keys[cls], keys[ancestor]) for cls, ancestor in linked.ancestry],
        unresolved=[(repo, file, keys[source], name, line) for source, name, line in linked.unresolved],
        reads=[(file, repo, array("I", hashes(linked.reads)).tobytes())],
    )
