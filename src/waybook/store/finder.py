"""Finding entities by what their names and texts hold: by scanning at first, and then from memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final, Literal, NamedTuple

from waybook.store.database import Database, Repo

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
    def __init__(self, database: Database, repo: Repo) -> None:
        self._connection = database.connection
        self._repo = repo.id
        self._scans = 0
        self._loaded: tuple[list[Match], dict[Where, Texts]] | None = None

    def with_name_part(self, parts: Sequence[str], lengths: range | None = None) -> list[Match]:
        """The entities whose folded name holds any of `parts`."""
        if loaded := self._in_memory():
            numbers = set().union(*(loaded[1]["name"].having([part], lengths) for part in parts))
            return [loaded[0][number] for number in sorted(numbers)]
        anywhere = " OR ".join(["instr(folded, ?)"] * len(parts))
        fits = f"AND length(folded) BETWEEN {lengths[0]} AND {lengths[-1]}" if lengths else ""
        return self._scan(f"key IN (SELECT key FROM entities WHERE repo = ? {fits} AND ({anywhere}))", parts)

    def with_words(self, words: Sequence[str], where: Where) -> list[Match]:
        """The entities that have all the folded `words`."""
        if loaded := self._in_memory():
            return [loaded[0][number] for number in loaded[1][where].having(words)]
        self._connection.create_function("casefold", 1, str.casefold, deterministic=True)
        text = _SEARCHED[where]
        folded = f"iif(length({text}) = length(CAST({text} AS BLOB)), lower({text}), casefold({text}))"
        return self._scan(f"+repo = ? AND {' AND '.join([f'instr({folded}, ?)'] * len(words))}", words)

    def _scan(self, condition: str, parts: Sequence[str]) -> list[Match]:
        query = f"SELECT folded, type, key FROM entities WHERE {condition}"
        return list(map(Match._make, self._connection.execute(query, (self._repo, *parts))))

    def _in_memory(self) -> tuple[list[Match], dict[Where, Texts]] | None:
        self._scans += 1
        if self._loaded is None and self._scans > _SCANS:
            from waybook.store.texts import Texts  # numpy is slow to import

            query = f"SELECT folded, type, key, {', '.join(_SEARCHED.values())} FROM entities WHERE +repo = ?"
            rows = sorted(self._connection.execute(query, (self._repo,)))
            texts = {
                where: Texts([row[n].casefold() for row in rows]) for n, where in enumerate(_SEARCHED, 3)
            }
            self._loaded = [Match(*row[:3]) for row in rows], texts
        return self._loaded
