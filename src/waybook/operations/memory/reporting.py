"""Stored entries as the results that callers see."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from waybook.memory import documents, lesson_text
from waybook.memory.applicability import Applicability, code_changes, locate, subjects
from waybook.memory.wikis.pages import Page, Pages
from waybook.operations.memory.results import Contradiction, Item, Lesson, SetAside
from waybook.operations.sessions import MemorySession
from waybook.store.memory.records import CODE, EDGE, SUPERSEDES, Entry

MAX_SET_ASIDE: Final = 10


def _contradictions(applicability: Applicability, key: int) -> list[Contradiction]:
    return [Contradiction(id=other.id, content=other.content) for other in applicability.contradictions(key)]


def _name_of(code: Entry, applicability: Applicability | None) -> str:
    anchor = code.about[0][0]
    return (
        f"{anchor.id} in {anchor.repo}" if applicability and applicability.is_elsewhere(code) else anchor.id
    )


def _repo_of(entry: Entry) -> str:
    """That of the code which it is about, where a store has several."""
    return entry.about[0][-1].repo if entry.about else ""


def _gone(
    memory: MemorySession, entry: Entry, code: Sequence[Entry], applicability: Applicability
) -> list[str]:
    """Code that only moved, or was only renamed, is not gone. A code lesson is set aside instead."""
    if not code or entry.kind == "code" or (memory.repo and memory.code.view.stale):
        return []
    here = (each.about[0] for each in code if not applicability.is_elsewhere(each))
    known = (states for states in here if memory.repo or all(anchor.repo for anchor in states))
    return [states[0].id for states in known if locate(applicability.code, states).entity is None]


def item(memory: MemorySession, key: int, entry: Entry, applicability: Applicability | None = None) -> Item:
    related = ("content", "keywords", "about", "contradictions", "outdated", "gone", "personal", "repo")
    code = memory.store.targets(key, "refers_to", CODE)
    return Item(
        **{name: getattr(entry, name) for name in Item.__struct_fields__ if name not in related},
        content=documents.shown(entry),
        personal=memory.is_personal,
        keywords=[word.content for word in memory.store.targets(key, "tagged_with", "keyword")],
        about=[_name_of(each, applicability) for each in code],
        repo=_repo_of(code[0] if code else entry),
        gone=_gone(memory, entry, code, applicability) if applicability else [],
        contradictions=_contradictions(applicability, key) if applicability else [],
        outdated=Pages(memory.store).lapsed(Page(key, entry), applicability)
        if applicability and entry.type == "wiki"
        else memory.file_change(key, entry),
    )


def lesson(applicability: Applicability, key: int, entry: Entry) -> Lesson:
    places = zip(subjects(applicability.code, entry), entry.about, strict=True)
    return Lesson(
        id=entry.id,
        kind=entry.kind or "",
        text=entry.content,
        scope=entry.scope,
        about=[entity.id if entity else states[-1].id for entity, states in places],
        repo=_repo_of(entry),
        sql=entry.sql,
        created_at=entry.created_at,
        as_text=lesson_text.write(entry),
        author=entry.author,
        branch=entry.branch,
        commit=entry.commit,
        expires_at=entry.expires_at,
        contradictions=_contradictions(applicability, key),
    )


def is_for_its_code(applicability: Applicability, key: int, entry: Entry) -> bool:
    """Whether a change in its code is what sets it aside here, rather than its scope."""
    change = next(code_changes(applicability.code, entry), "") if entry.kind == "code" else ""
    return bool(change) and change in applicability.reason(key, entry.type)


def successors(memory: MemorySession, key: int) -> list[int]:
    return memory.store.linked(key, SUPERSEDES, is_out=False)


def set_aside(
    memory: MemorySession, applicability: Applicability, keys: Sequence[int], is_alone: bool = False
) -> list[SetAside]:
    """A lesson that `is_alone` in its answer gets a longer diff, and a longer search of history."""
    entries, found, lapses = memory.store.entries(keys), [], None
    for key, entry in ((key, entries[key]) for key in keys if entries[key].type != EDGE):
        aside = SetAside(
            id=entry.id,
            text=documents.shown(entry),
            reason=applicability.reason(key, entry.type),
            repo=_repo_of(entry),
        )
        if not is_for_its_code(applicability, key, entry):
            pass
        elif later := successors(memory, key):
            aside.note = f"{memory.store.entry(max(later)).id} has taken its place."
        elif not memory.repo:
            aside.note = "For the diff, give `repo`."
        elif not memory.code.view.stale:  # else its lines are not those of the files
            from waybook.operations.memory.lapses import Lapses  # most answers need no parser and no git

            lapses = lapses or Lapses(memory.code, is_alone)
            aside = lapses.explained(aside, entry)
        found.append(aside)
    return found
