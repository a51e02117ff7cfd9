"""Finding entities by what their names and texts hold: by scanning at first, and then from memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final, Literal, NamedTuple

from waybook.store.database import Repo
from waybook.store.tables import Tables

if TYPE_CHECKING:
    from waybook.store.texts import Texts

Where = Literal["name", "description", "summary", "text"]

_SEARCHED: Final[dict[Where, str]] = {
    "name": "folded",
    "description": "description",
    "summary": "qualified_name || ' ' || description",
    "text": "coalesce(qualified_name || ' ' || nullif(words, ''), '')",
}
_SCANS: Final = 20  # about five searches: by then, loading every text would have cost no more


class Match(NamedTuple):
    folded: str
    type: str
    key: int


class Finder:
    def __init__(self, tables: Tables, repo: Repo) -> None:
        self._select = tables.select
        self._repo = repo.id
        self._scans = 0
        self._loaded: tuple[list[Match], dict[Where, Texts]] | None = None

    def with_name_part(self, parts: Sequence[str], lengths: range | None = None) -> list[Match]:
        """The entities whose folded name holds any of `parts`."""
        if loaded := self._in_memory():
            numbers = set().union(*(loaded[1]["name"].having([part], lengths) for part in parts))
            return [loaded[0][number] for number in sorted(numbers)]
        anywhere = " OR ".join(["instr(folded, ?) > 0"] * len(parts))
        fits = f"AND length(folded) BETWEEN {lengths[0]} AND {lengths[-1]}" if lengths else ""
        in_index = f"SELECT key FROM entities WHERE repo = ? {fits} AND ({anywhere})"
        query = f"SELECT folded, type, key FROM entities WHERE key IN ({in_index})"
        return list(map(Match._make, self._select(query, (self._repo, *parts))))

    def with_words(self, words: Sequence[str], where: Where) -> list[Match]:
        """The entities that have all the folded `words`."""
        if loaded := self._in_memory():
            return [loaded[0][number] for number in loaded[1][where].having(words)]
        # SQL folds only ASCII, so any other text is fetched to be folded here.
        texts = f"SELECT folded, type, key, {_SEARCHED[where]} AS searched FROM entities WHERE +repo = ?"
        every = " AND ".join(["instr(lower(searched), ?) > 0"] * len(words))
        query = f"SELECT * FROM ({texts}) texts WHERE {every} OR length(searched) != octet_length(searched)"
        rows = ((row[:3], row[3].casefold()) for row in self._select(query, (self._repo, *words)))
        return [Match(*match) for match, text in rows if all(word in text for word in words)]

    def _in_memory(self) -> tuple[list[Match], dict[Where, Texts]] | None:
        self._scans += 1
        if self._loaded is None and self._scans > _SCANS:
            from waybook.store.texts import Texts  # numpy is slow to import

            query = f"SELECT folded, type, key, {', '.join(_SEARCHED.values())} FROM entities WHERE +repo = ?"
            rows = sorted(self._select(query, (self._repo,)))
            texts = {
                where: Texts([row[n].casefold() for row in rows]) for n, where in enumerate(_SEARCHED, 3)
            }
            self._loaded = [Match(*row[:3]) for row in rows], texts
        return self._loaded
