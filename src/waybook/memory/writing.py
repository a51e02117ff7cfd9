"""Adding to memory and taking from it, such that saying a thing twice stores it once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from waybook.errors import Conflict, Invalid
from waybook.memory import terms
from waybook.store.records import (
    CODE,
    DEFAULT_RELEVANCE,
    EDGE,
    PART_OF,
    REVISION,
    SUPERSEDES,
    Anchor,
    Entry,
    Relation,
    Subjects,
)
from waybook.store.shelf import Shelf


class Stored(NamedTuple):
    key: int
    id: str
    created: bool


def _hash(*parts: object) -> str:
    return blake2b(msgspec.json.encode(parts, order="sorted"), digest_size=12).hexdigest()


def digest(entry: Entry) -> str:
    """Equal among entries that say the same, whatever code they are about."""
    if entry.type == "lesson":
        return _hash(entry.type, entry.content.strip(), entry.kind, entry.scope, entry.sql.strip())
    if entry.type in (CODE, EDGE):
        return _hash(entry.type, [states[0].id for states in entry.about], entry.metadata)
    text = entry.content.strip()
    if entry.type == "wiki" and REVISION in entry.metadata:  # a page may return to an earlier text
        page = [entry.metadata.get(field) for field in ("canonical_name", "first_revision", REVISION)]
        return _hash(entry.type, text, page)
    return _hash(entry.type, " ".join(text.casefold().split()) if entry.type == "keyword" else text)


def _has_same_code(first: Subjects, second: Subjects) -> bool:
    def shares_a_state(one: Sequence[Anchor], other: Sequence[Anchor]) -> bool:
        return any((a.repo, a.id, a.prints) == (b.repo, b.id, b.prints) for a in one for b in other)

    return len(first) == len(second) and all(any(shares_a_state(a, b) for b in second) for a in first)


def _says_the_same(first: Entry, second: Entry) -> bool:
    return digest(first) == digest(second) and (
        first.type == CODE or _has_same_code(first.about, second.about)
    )


def add(shelf: Shelf, entry: Entry) -> Stored:
    """With no id, the entry gets one from what it says, so that two people's exports merge."""
    shelf.create(terms.analyser())
    claims = [(f"The id {entry.id!r}", shelf.key_of(entry.id))] if entry.id else []
    claims += [(f"The idempotency key {name!r}", shelf.key_for_request(name)) for name in entry.keys]
    for claim, key in claims:
        if key is not None and not _says_the_same(holder := shelf.entry(key), entry):
            raise Conflict(
                f"{claim} belongs to the {holder.type} {holder.id}, which says something else. "
                "To replace that entry, save a new one that `supersedes` it."
            )
    own = digest(entry)
    claimed = [key for _, key in claims if key is not None]
    for key in claimed or shelf.with_digest(own):
        known = shelf.entry(key)
        if _says_the_same(known, entry):
            merged = replace(
                known, keys=sorted({*known.keys, *entry.keys}), about=_merged(known.about, entry)
            )
            if merged != known:
                shelf.amend(key, merged)
            return Stored(key, known.id, created=False)
    if not entry.id:
        state = _hash(own, sorted((states[0].id, states[0].prints) for states in entry.about))
        entry = replace(entry, id=f"{entry.type}-{state[:12]}")
        if shelf.key_of(entry.id) is not None:  # someone chose that very id for another entry
            entry = replace(entry, id=f"{entry.type}-{state}")
    return Stored(shelf.add(entry, own, terms.of_entry(entry)), entry.id, created=True)


def _merged(known: Subjects, entry: Entry) -> Subjects:
    """The known subjects, with the further states that `entry` has for each."""
    merged = []
    for states in known:
        theirs = next((s for s in entry.about if entry.type == CODE or _has_same_code([s], [states])), [])
        seen = {(anchor.id, anchor.prints) for anchor in states}
        merged.append([*states, *(anchor for anchor in theirs if (anchor.id, anchor.prints) not in seen)])
    return merged


def add_code(shelf: Shelf, anchor: Anchor, created_at: str) -> Stored:
    """The entry that stands for an entity. It goes by the entity's id, and is found by its name."""
    name = anchor.id.partition(":")[2] or anchor.name
    entry = Entry(
        namespace=shelf.namespace,
        id=anchor.id,
        type=CODE,
        content=name,
        created_at=created_at,
        about=[[anchor]],
    )
    return add(shelf, entry)


def relate(shelf: Shelf, source: Stored, target: Stored, relation: Relation) -> bool:
    if source.key == target.key:
        raise Invalid(f"A relation needs two different ends, and both are {source.id}.")
    if relation.relation_type == SUPERSEDES and target.key in _successors(shelf, source.key):
        raise Conflict(
            f"{target.id} already supersedes {source.id}. Forget one of them, or save a new entry."
        )
    return shelf.relate(source.key, target.key, relation)


def _successors(shelf: Shelf, key: int) -> set[int]:
    found, level = set[int](), {key}
    while level:
        level = {source for source, kind, _ in shelf.objections(level) if kind == SUPERSEDES} - found
        found |= level
    return found


def attach(shelf: Shelf, source: Stored, relation_type: str, targets: Iterable[Stored]) -> None:
    """Relate with the default scores, where there is no such relation yet."""
    known = {
        tie.far
        for tie in ([] if source.created else shelf.ties(source.key))
        if tie[2:] == (relation_type, True)
    }
    for target in targets:
        if target.key != source.key and target.key not in known:
            relation = Relation(
                namespace=shelf.namespace,
                from_=source.id,
                to=target.id,
                relation_type=relation_type,
                relevance_score=DEFAULT_RELEVANCE,
                importance_score=None,
            )
            relate(shelf, source, target, relation)


def forget(shelf: Shelf, key: int) -> tuple[int, int]:
    """Remove an entry, with the keywords, code and passages that were only its; how many entries and
    relations that makes.
    """
    is_document = shelf.entry(key).type == "datasource"
    parts = shelf.cards(shelf.linked(key, PART_OF, is_out=False) if is_document else [])
    neighbours = shelf.entries({tie.far for tie in shelf.ties(key)} - parts.keys())
    entries, relations = 1, shelf.remove(key)
    for other, card in parts.items():
        if card.type == "source" and not shelf.linked(other, PART_OF, is_out=True):
            entries, relations = entries + 1, relations + shelf.remove(other)
    for other, entry in neighbours.items():
        is_made = entry.type == CODE or (entry.type == "keyword" and entry.id.startswith("keyword-"))
        if is_made and not shelf.ties(other, 1):
            shelf.remove(other)
    return entries, relations
