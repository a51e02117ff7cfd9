"""Fitting ranked entities into a budget: the best as source, the rest as signatures with their neighbours."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Final, NamedTuple

from waybook.conventions import is_test_code
from waybook.graph.links import Graph
from waybook.model import Entity, Score

_BYTES_A_TOKEN: Final = 4
_NEIGHBOURS: Final = 3
_MAX_SIGNATURE: Final = 160
_LESSONS_SHARE: Final = 1 / 3
_BRIEFS_SHARE: Final = 1 / 2  # until the best have had their chance to be shown whole
_GAP: Final = "\n\n"


class Packed(NamedTuple):
    """`shown` has, for each entity that fitted, whether its source is there. So did the `notes`."""

    text: str
    shown: dict[int, bool]
    notes: list[int]


def tokens(text: str) -> int:
    return -(-len(text.encode()) // _BYTES_A_TOKEN)


def _cost(block: str) -> int:
    return len(block.encode()) + len(_GAP)


def pack(
    graph: Graph, keys: Sequence[int], notes: Sequence[str], budget: int, lines_of: Callable[[str], list[str]]
) -> Packed:
    room = whole = budget * _BYTES_A_TOKEN + len(_GAP)
    kept = []
    for number, note in enumerate(notes):
        if _cost(note) <= room - whole * (1 - _LESSONS_SHARE) * bool(keys):
            kept.append(number)
            room -= _cost(note)
    blocks: dict[int, str] = {}
    full: list[int] = []

    def add_briefs(spare: float) -> None:
        nonlocal room
        for key in (key for key in keys if key not in blocks):
            brief = _brief(graph, key)
            brief = brief if blocks or _cost(brief) <= room else _heading(graph.entity(key))
            if _cost(brief) > room - (spare if blocks else 0):
                return
            blocks[key], room = brief, room - _cost(brief)

    add_briefs(room * (1 - _BRIEFS_SHARE))
    for key in blocks:
        entity = graph.entity(key)
        if not any(_overlap(entity, graph.entity(other)) for other in full):
            source = _source(entity, lines_of(entity.file_path))
            if (more := _cost(source) - _cost(blocks[key])) <= room:
                blocks[key], room = source, room - more
                full.append(key)
    add_briefs(0)
    text = _GAP.join([*(notes[number] for number in kept), *blocks.values()])
    return Packed(text, {key: key in full for key in blocks}, kept)


def _overlap(first: Entity, second: Entity) -> bool:
    return (
        first.file_path == second.file_path
        and first.line_start <= second.line_end
        and second.line_start <= first.line_end
    )


def _heading(entity: Entity) -> str:
    return f"## {entity.qualified_name} {entity.file_path}:{entity.line_start}-{entity.line_end}"


def _source(entity: Entity, lines: list[str]) -> str:
    code = "\n".join(lines[entity.line_start - 1 : entity.line_end])
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])  # so that code cannot end it
    return f"{_heading(entity)}\n{fence}\n{code}\n{fence}"


def _brief(graph: Graph, key: int) -> str:
    entity = graph.entity(key)
    lines = [_heading(entity), (entity.signature or entity.description)[:_MAX_SIGNATURE]]
    for title, links in zip(("calls", "called by"), graph.reader.near(key, 50), strict=True):
        sure = sorted(
            (-score, far) for far, relation, score in links if relation == "calls" and score > Score.GUESS
        )
        ends = list(dict.fromkeys(far for _, far in sure))
        graph.load(ends)
        ends.sort(key=lambda far: (is_test_code(graph.entity(far).file_path), graph.entity(far).id))
        names = ", ".join(graph.entity(far).qualified_name for far in ends[:_NEIGHBOURS])
        lines.append(f"{title}: {names}{', …' * (len(ends) > _NEIGHBOURS)}" * bool(ends))
    return "\n".join(filter(None, lines))
