"""Views of the whole repository."""

from __future__ import annotations

from itertools import groupby
from typing import Final

from waybook.operations.cells import (
    count,
    edge_table,
    more,
    name_of,
    place,
    tally,
)
from waybook.operations.graph import results
from waybook.operations.graph.render.across import placed
from waybook.operations.layout import Page, Text

_PROBLEMS_AFTER_INDEX: Final = 5
_CYCLES: Final = 5
_CYCLES_IN_OVERVIEW: Final = 2
_FILES_A_CYCLE: Final = 3
_TIERS: Final = {"resolved": "resolved", "outline": "in outline", "partial": "read in part"}
_SUFFIXES: Final = 6


def guesses(result: results.Edges, page: Page) -> None:
    if not result.edges:
        page.line("No edge is a guess.")
    edge_table(result.edges, page)
    more(page, result.truncated)


def ranking(result: results.Ranking, page: Page) -> None:
    if not result.entities:
        page.line("No entity has an edge.")
    form = ",.0f" if result.by == "degree" else ".3g"
    page.table((format(e.score, form), name_of(e), Text(e.type, "faint"), place(e)) for e in result.entities)
    more(page, result.truncated)


def stats(result: results.Stats, page: Page) -> None:
    page.table(
        [
            ("entities", Text(f"{result.entities:,}", "name"), tally(result.entities_by_type)),
            ("edges", Text(f"{result.edges:,}", "name"), tally(result.edges_by_relation)),
            ("by tier", "", tally(result.edges_by_tier)),
            ("isolated entities", Text(f"{result.isolated_entities:,}", "name"), ""),
            ("unresolved calls", Text(f"{result.unresolved_calls:,}", "name"), ""),
            ("import cycles", Text(f"{len(result.import_cycles):,}", "name"), ""),
        ]
    )
    _cycles(result.import_cycles, page, _CYCLES)


def _cycles(cycles: list[list[str]], page: Page, most: int) -> None:
    for cycle in cycles[:most]:
        files = ", ".join(cycle[:_FILES_A_CYCLE]) + ", …" * bool(cycle[_FILES_A_CYCLE:])
        page.line(f"Cycle of {len(cycle)} files:", Text(files, "place"))
    more(page, len(cycles[most:]), "the JSON result has them all")


def overview(result: results.Overview, page: Page) -> None:
    if result.mermaid:
        for line in result.mermaid.split("\n"):
            page.line(line)
        return
    result = placed(result)
    page.line("Files:", tally(result.files_by_language))
    if result.frameworks:
        page.line("Frameworks:", ", ".join(result.frameworks))
    if result.routes:
        page.line("Routes:", ", ".join(f"{number:,} in {folder}" for folder, number in result.routes.items()))
    if result.tables:
        page.line("Most used tables:", ", ".join(name.removeprefix("table:") for name in result.tables))
    if result.services:
        page.heading("Services, and those that they call")
        page.table(
            (
                Text(source, "place"),
                "→ " + ", ".join(f"{each.target} ({each.kind} {each.calls})" for each in calls),
            )
            for source, calls in groupby(result.services, lambda each: each.source)
        )
    if result.jobs:
        page.heading("Most used jobs and event handlers")
        page.table((name_of(entity), place(entity)) for entity in result.jobs)
    if result.repos:
        return
    page.heading("Communities, without tests and examples" if result.communities else "No code is indexed.")
    for community in result.communities:
        uses = f"; uses {', '.join(map(str, community.uses))}" * bool(community.uses)
        folders = Text(", ".join(community.folders), "place")
        page.line(f"{community.id}.", folders, Text(f"({count(community.files, 'file')}{uses})", "faint"))
        page.table((name_of(entity), place(entity)) for entity in community.entities)
    more(page, result.truncated)
    if result.entry_points:
        page.heading("Entry points")
        page.table((name_of(entity), place(entity)) for entity in result.entry_points)
    page.heading(f"Import cycles ({len(result.import_cycles)})")
    _cycles(result.import_cycles, page, _CYCLES_IN_OVERVIEW)


def _problems(result: results.Status, page: Page, most: int | None, advice: str) -> None:
    if result.unsupported_files:
        page.line(
            Text(f"Not indexed, in languages without support: {tally(result.unsupported_files)}", "faint")
        )
    for note in result.notes:
        page.caution(note)
    if result.problems:
        total = len(result.problems) + result.truncated
        page.heading(f"{count(total, 'file')} skipped or only partly read")
        shown = result.problems[:most]
        page.table((Text(problem.file_path, "place"), problem.problem) for problem in shown)
        more(page, total - len(shown), advice)


def status(result: results.Status, page: Page) -> None:
    others = tally(dict(list(result.other_files.items())[:_SUFFIXES]))
    others += ", …" * (len(result.other_files) > _SUFFIXES)
    tiers = {tier: [name for name, its in result.tiers.items() if its == tier] for tier in _TIERS}
    page.table(
        [
            ("repository", result.repo + f" ({result.root})" * bool(result.root)),
            ("graph", f"{result.data_dir}, updated {result.indexed_at}"),
            ("files", f"{result.files:,}: {tally(result.files_by_language)}"),
            *((_TIERS[tier], ", ".join(names)) for tier, names in tiers.items() if names),
            ("other files", f"{sum(result.other_files.values()):,}: {others}"),
            ("entities", f"{result.entities:,}"),
            ("unresolved calls", f"{result.unresolved_calls:,}"),
        ]
    )
    _problems(result, page, None, "raise `limit`")


def indexed(result: results.Indexed, page: Page) -> None:
    size = f"{count(result.files, 'file')} ({tally(result.files_by_language)})" if result.files else "0 files"
    page.line(
        "Indexed",
        Text(result.repo, "name"),
        f"in {result.seconds:.1f} s:",
        f"{size},",
        count(result.entities, "entity", "entities"),
    )
    work = f"{result.parsed:,} parsed, {result.linked:,} linked, {result.removed:,} removed"
    page.line(Text(work if result.published is None else f"{work}, {result.published:,} published", "faint"))
    _problems(result, page, _PROBLEMS_AFTER_INDEX, "`waybook status` lists them")


def repos(result: results.Repos, page: Page) -> None:
    if not result.repos:
        page.line("No repository is indexed. Run `waybook index PATH`.")
    page.table(
        (
            Text(each.name, "name"),
            each.commit[:12],
            count(each.files, "file"),
            count(each.entities, "entity", "entities"),
            Text(each.indexed_at, "faint"),
        )
        for each in result.repos
    )


def removed_repo(result: results.RemovedRepo, page: Page) -> None:
    page.line("Removed the graph of", Text(result.removed, "name"))
