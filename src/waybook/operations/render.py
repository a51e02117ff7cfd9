"""Each result as text. Facts come first, guesses apart from them, and every row cites a `file:line`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Final

from waybook.model import Edge, Entity
from waybook.operations import results
from waybook.operations.page import Cell, Page, Text

_ROWS_A_GROUP: Final = 8  # in an entity's summary; a walk lists them all
_MAX_OTHER_LINES: Final = 4
_SHORT_TEXT: Final = 80
_PROBLEMS_AFTER_INDEX: Final = 5
_CANDIDATES: Final = 3
_CYCLES: Final = 5
_FILES_A_CYCLE: Final = 4
_ID: Final = re.compile(
    r"\A(.*?\.[\w+]+:)?(.+?)(?:(?<!operator)(?<=[^.:])\([^.]*(?:\.\.\.)?\)(?: const)?)?\Z", re.DOTALL
)
_GROUP_ORDER: Final = ("overrides", "inherits", "calls", "instantiates", "imports", "contains", "references")
_LEAVING: Final = {"inherits": "inherits from", "references": "refers to", "instantiates": "builds"}
_ARRIVING: Final = {
    "calls": "called by",
    "contains": "in",
    "imports": "imported by",
    "inherits": "subclasses",
    "instantiates": "built by",
    "overrides": "overridden by",
    "references": "used by",
}


def _count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _short(text: str) -> str:
    return text if len(text) <= _SHORT_TEXT else text[: _SHORT_TEXT - 1] + "…"


def _name(entity: Entity) -> Text:
    return _name_in(entity.id)


def _name_in(entity_id: str) -> Text:
    """The name as an id has it: without its file or a list of parameters. A file's is its path."""
    return Text(_ID.sub(r"\2", entity_id), "name")


def _place(entity: Entity) -> Text:
    return Text("" if entity.type == "file" else f"{entity.file_path}:{entity.line_start}", "place")


def _site(edge: Edge) -> Text:
    more = "".join(f",{line}" for line in edge.other_lines[:_MAX_OTHER_LINES])
    return Text(
        f"{edge.file_path}:{edge.line}{more}{',…' * bool(edge.other_lines[_MAX_OTHER_LINES:])}", "place"
    )


def _trust(edge: Edge) -> Text:
    """Nothing for a plain, sure edge; otherwise what it rests on."""
    via = edge.via if edge.via not in (None, "direct") else ""
    if edge.confidence_tier == "AMBIGUOUS":
        return Text(f"[{f'{via} guess'.strip()} {edge.confidence_score:g}]", "caution")
    if edge.confidence_tier == "INFERRED":
        return Text(f"[{via or 'inferred'} {edge.confidence_score:g}]", "faint")
    return Text("")


def _more(page: Page, left_out: int, advice: str = "raise `limit`") -> None:
    if left_out:
        page.line(Text(f"… {left_out:,} more; {advice}", "faint"))


def entities(result: results.Entities, page: Page) -> None:
    if not result.entities:
        page.line("Nothing matches. Try a shorter part of the name.")
    page.table(
        (_name(entity), Text(entity.type, "faint"), _place(entity), _short(entity.description))
        for entity in result.entities
    )
    _more(page, result.truncated)


def entity(result: results.EntityDetail, page: Page) -> None:
    for each in (result, *result.overloads):
        lines = Text(f"{each.file_path}:{each.line_start}-{each.line_end}", "place")
        page.line(Text(each.type, "faint"), Text(each.qualified_name, "name"), lines)
        if each.signature:
            page.line(each.signature)
    if result.description:
        page.line(Text(result.description, "faint"))
    groups: dict[str, list[Sequence[Cell]]] = {}
    sided = [*((edge, True) for edge in result.out_edges), *((edge, False) for edge in result.in_edges)]
    order = {relation: number for number, relation in enumerate(_GROUP_ORDER)}
    sided.sort(
        key=lambda side: (side[0].confidence_tier == "AMBIGUOUS", order.get(side[0].relation, len(order)))
    )
    for edge, is_out in sided:
        title = (_LEAVING if is_out else _ARRIVING).get(edge.relation, edge.relation)
        title = f"{title}, by a guess" if edge.confidence_tier == "AMBIGUOUS" else title
        groups.setdefault(title, []).append(
            (_name_in(edge.to if is_out else edge.from_), _site(edge), _trust(edge))
        )
    groups.pop(_ARRIVING["contains"], None)
    for title, rows in groups.items():
        page.heading(f"{title} ({len(rows)})")
        page.table(rows[:_ROWS_A_GROUP])
        _more(page, len(rows[_ROWS_A_GROUP:]), "walk its neighbors for all")
    _more(page, result.truncated)
    if result.type in ("function", "method") and (result.unresolved or _ARRIVING["calls"] not in groups):
        opening = "" if _ARRIVING["calls"] in groups else "No callers found. "
        page.caution(f"{opening}{_count(result.unresolved, 'unresolved call')} named {result.name}.")


def _walk(
    result: results.Walk, page: Page, title: str, nothing: str, with_relations: bool, incoming: bool = False
) -> None:
    start = result.start[0]
    subject = _name(start).text + (f" ({len(result.start)} overloads)" if result.start[1:] else "")
    known: dict[str, Entity] = {each.id: each for each in (*result.start, *result.nodes)}
    depths = {node.id: node.depth for node in result.nodes}
    facts: list[Sequence[Cell]] = []
    guesses: list[Sequence[Cell]] = []
    by_node: dict[str, list[Edge]] = {}
    for edge in result.edges:  # each node's row cites the edges that lead to it from nearer the start
        near, far = sorted(
            (edge.to, edge.from_) if incoming else (edge.from_, edge.to), key=lambda end: depths.get(end, 0)
        )
        if depths.get(near, 0) < depths.get(far, 0) or far not in depths:
            by_node.setdefault(far, []).append(edge)
    for each in known.values():
        edges = by_node.get(each.id, [])
        for edge in edges if with_relations else edges[:1]:
            is_out = edge.to == each.id
            other = known[edge.from_ if is_out else edge.to]
            relation = (_LEAVING if is_out else _ARRIVING).get(edge.relation, edge.relation)
            is_elsewhere = each.type != "file" and each.file_path != edge.file_path
            row = (
                Text(relation if with_relations else "", "faint"),
                _name(each),
                _site(edge),
                Text(f"(defined {_place(each).text})" if is_elsewhere else "", "faint"),
                Text(f"via {_name(other).text}" if other.id in depths else "", "faint"),
                _trust(edge),
            )
            (guesses if edge.confidence_tier == "AMBIGUOUS" else facts).append(row)
    page.line(Text((title if facts else nothing).format(subject), "heading"), _place(start))
    page.table(facts)
    if guesses:
        page.heading("Guesses by name; check them in the source")
        page.table(guesses)
    _more(page, result.truncated)


def _unresolved(result: results.Calls, page: Page, text: str) -> None:
    sites = dict.fromkeys(f"{site.file_path}:{site.line}" for site in result.unresolved_sites)
    listed = ", ".join(sites) + ", …" * (result.unresolved > len(result.unresolved_sites))
    summary = f"{_count(result.unresolved, 'unresolved call')}{text}{': ' if sites else '.'}{listed}"
    page.line(Text(summary, "caution" if sites else "faint"))


def neighbors(result: results.Calls, page: Page) -> None:
    _walk(result, page, "Around {}", "No such edges found at {}", with_relations=True)
    if result.unresolved or not result.nodes:
        _unresolved(result, page, " may be missing here")


def callers(result: results.Calls, page: Page) -> None:
    _walk(result, page, "Callers of {}", "No callers found for {}", with_relations=False, incoming=True)
    _unresolved(result, page, f" named {result.start[0].name}")


def callees(result: results.Calls, page: Page) -> None:
    _walk(result, page, "Callees of {}", "No calls into the repository found in {}", with_relations=False)
    _unresolved(result, page, " in it")


def dependencies(result: results.Walk, page: Page) -> None:
    _walk(
        result, page, "Dependencies of {}", "No imports, references or bases found in {}", with_relations=True
    )


def dependents(result: results.Walk, page: Page) -> None:
    nothing = "Nothing found that imports, refers to or inherits from {}; calls are listed under callers"
    _walk(result, page, "Dependents of {}", nothing, with_relations=True)


def path(result: results.Path, page: Page) -> None:
    if not result.path:
        _no_path(result, page)
        return
    first, last = result.path[0], result.path[-1]
    page.heading(f"{_name(first).text} reaches {_name(last).text} in {_count(len(result.hops), 'hop')}")
    rows: list[Sequence[Cell]] = [("", _name(first), "", _place(first), "")]
    for hop, reached in zip(result.hops, result.path[1:], strict=True):
        verb = "called at" if hop.relation == "calls" else f"({hop.relation}) at"
        site = Text(f"{hop.file_path}:{hop.line}", "place")
        rows.append(("→", _name(reached), Text(verb, "faint"), site, _trust(hop)))
    page.table([*rows, ("", "", Text("defined at", "faint"), _place(last), "")] if result.hops else rows)
    if guessed := sum(hop.confidence_tier == "AMBIGUOUS" for hop in result.hops):
        page.caution(f"{_count(guessed, 'hop is', 'hops are')} only a guess by name; check the source there.")


def _no_path(result: results.Path, page: Page) -> None:
    page.caution(f"No chain found. {result.note}".strip())
    if result.breaks:
        page.heading("It may break at these unresolved calls")
    for gap in result.breaks:
        page.line(
            Text(f"{gap.file_path}:{gap.line}", "place"),
            "in",
            _name_in(gap.from_),
        )
        page.table(
            [
                (Text("source", "faint"), gap.source),
                (Text("may call", "faint"), ", ".join(gap.candidates[:_CANDIDATES])),
            ]
        )
    if not result.breaks and not result.note:
        page.line("No unresolved call that the start reaches could close the gap.")
    if result.related:
        page.heading("Related, but not as a chain of calls")
        _edges(result.related, page)


def _edges(edges: Sequence[Edge], page: Page) -> None:
    page.table((_name_in(e.from_), e.relation, _name_in(e.to), _site(e), _trust(e)) for e in edges)


def guesses(result: results.Edges, page: Page) -> None:
    if not result.edges:
        page.line("No edge is a guess.")
    _edges(result.edges, page)
    _more(page, result.truncated)


def ranking(result: results.Ranking, page: Page) -> None:
    if not result.entities:
        page.line("No entity has an edge.")
    page.table((f"{e.degree:,}", _name(e), Text(e.type, "faint"), _place(e)) for e in result.entities)
    _more(page, result.truncated)


def source(result: results.Source, page: Page) -> None:
    page.line(Text(f"{result.file_path}:{result.line_start}-{result.line_end}", "place"))
    width = len(str(result.line_end)) if page.aligned else 0
    for number, text in enumerate(result.text.split("\n"), start=result.line_start):
        page.line(Text(f"{number:>{width}}", "faint"), text)
    _more(page, result.truncated, "give `line_start` and `line_end`")


def _tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items()) or "none"


def stats(result: results.Stats, page: Page) -> None:
    page.table(
        [
            ("entities", Text(f"{result.entities:,}", "name"), _tally(result.entities_by_type)),
            ("edges", Text(f"{result.edges:,}", "name"), _tally(result.edges_by_relation)),
            ("by tier", "", _tally(result.edges_by_tier)),
            ("isolated entities", Text(f"{result.isolated_entities:,}", "name"), ""),
            ("unresolved calls", Text(f"{result.unresolved_calls:,}", "name"), ""),
            ("import cycles", Text(f"{len(result.import_cycles):,}", "name"), ""),
        ]
    )
    for cycle in result.import_cycles[:_CYCLES]:
        files = ", ".join(cycle[:_FILES_A_CYCLE]) + ", …" * bool(cycle[_FILES_A_CYCLE:])
        page.line(f"Cycle of {len(cycle)} files:", Text(files, "place"))
    _more(page, len(result.import_cycles[_CYCLES:]), "the JSON result has them all")


def _problems(result: results.Status, page: Page, most: int | None, advice: str) -> None:
    if result.unsupported_files:
        page.line(
            Text(f"Not indexed, in languages without support: {_tally(result.unsupported_files)}", "faint")
        )
    if result.problems:
        total = len(result.problems) + result.truncated
        page.heading(f"{_count(total, 'file')} skipped or only partly read")
        shown = result.problems[:most]
        page.table((Text(problem.file_path, "place"), problem.problem) for problem in shown)
        _more(page, total - len(shown), advice)


def status(result: results.Status, page: Page) -> None:
    page.table(
        [
            ("repository", f"{result.repo} ({result.root})"),
            ("graph", f"{result.data_dir}, updated {result.indexed_at}"),
            ("files", f"{result.files:,}: {_tally(result.files_by_language)}"),
            ("entities", f"{result.entities:,}"),
            ("unresolved calls", f"{result.unresolved_calls:,}"),
        ]
    )
    _problems(result, page, None, "raise `limit`")


def indexed(result: results.Indexed, page: Page) -> None:
    size = (
        f"{_count(result.files, 'file')} ({_tally(result.files_by_language)})" if result.files else "0 files"
    )
    page.line(
        "Indexed",
        Text(result.repo, "name"),
        f"in {result.seconds:.1f} s:",
        f"{size},",
        _count(result.entities, "entity", "entities"),
    )
    page.line(
        Text(f"{result.parsed:,} parsed, {result.linked:,} linked, {result.removed:,} removed", "faint")
    )
    _problems(result, page, _PROBLEMS_AFTER_INDEX, "`waybook status` lists them")
