"""The operations that look at the whole repository."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Final, Literal, get_args

from msgspec import Meta, json
from msgspec.structs import asdict

from waybook.graph import centrality, overview, services, statistics
from waybook.graph.application import application
from waybook.graph.links import source_order
from waybook.indexing.view import View
from waybook.indexing.workspace import Workspace
from waybook.languages import language_named, unsupported
from waybook.model import Score, Tier, tier_of
from waybook.operations.declaration import operation
from waybook.operations.graph.render import survey as render
from waybook.operations.graph.results import (
    Community,
    Edges,
    Overview,
    Problem,
    Ranked,
    Ranking,
    Stats,
    Status,
)
from waybook.operations.parameters import Limit, MinConfidence, Repo, Repos
from waybook.operations.sessions import GraphSession, Topic
from waybook.store.graph.database import Unindexed
from waybook.store.graph.reader import Reader

STATUS_LIMIT: Final = 200
_MAX_JOBS: Final = 8
_MAX_TABLES: Final = 30


class SurveyOperations(Topic):
    @operation("important", render.ranking)
    def code_important(
        self,
        by: Annotated[
            Literal["degree", "pagerank", "betweenness"], Meta(description="The measure to rank by")
        ] = "degree",
        limit: Limit = 20,
        min_confidence: Annotated[
            MinConfidence, Meta(description="Least score of an edge that counts towards a degree")
        ] = 0,
        repo: Repo = None,
    ) -> Ranking:
        """The most connected entities (degree), those that the rest rests on (pagerank), or those that most
        chains pass through (betweenness)."""

        def ask(session: GraphSession) -> Ranking:
            graph = session.graph
            degrees = statistics.degrees(graph, min_confidence)
            measures = {"pagerank": centrality.pagerank, "betweenness": centrality.betweenness}
            scores: Mapping[int, float] = degrees if by == "degree" else measures[by](graph)
            keys = statistics.highest(graph, scores, limit)
            ranked = [Ranked(**asdict(graph.entity(k)), degree=degrees[k], score=scores[k]) for k in keys]
            return Ranking(by=by, entities=ranked, truncated=len(scores) - len(keys))

        return self.sessions.in_graph(repo, ask)

    @operation("overview", render.overview, core=True)
    def code_overview(
        self,
        limit: Annotated[Limit, Meta(description="At most this many communities")] = 8,
        mermaid: Annotated[bool, Meta(description="Draw the services")] = False,
        repo: Repos = None,
    ) -> Overview:
        """A newcomer's map: frameworks, services, routes, jobs and tables; groups of files that work
        together; entry points and import cycles."""

        def ask(session: GraphSession) -> Overview:
            graph = session.graph
            found = overview.Map([], []) if graph.parts else overview.overview(graph)
            communities = [
                Community(
                    id=number,
                    files=len(group.paths),
                    file_paths=group.paths,
                    folders=group.folders,
                    entities=list(map(graph.entity, group.entities)),
                    uses=[other + 1 for other in group.uses],
                )
                for number, group in enumerate(found.groups[:limit], start=1)
            ]
            files = (file for part in session.parts for file in part.graph.reader.file_statuses())
            languages = Counter(file.language for file in files if file.indexed)
            offered, between = application(graph), services.calls_between(graph)
            return Overview(
                files_by_language=dict(languages.most_common()),
                frameworks=offered.frameworks,
                routes=offered.routes,
                services=between,
                mermaid="\n".join(services.mermaid(between)) if mermaid else "",
                jobs=list(map(graph.entity, offered.jobs[:_MAX_JOBS])),
                tables=[graph.entity(key).name for key in offered.tables[:_MAX_TABLES]],
                communities=communities,
                entry_points=list(map(graph.entity, found.entry_points)),
                import_cycles=[] if graph.parts else statistics.import_cycles(graph),
                truncated=len(found.groups[limit:]),
            )

        return self.sessions.across(repo, ask)

    @operation("stats", render.stats)
    def code_stats(self, repo: Repo = None) -> Stats:
        """Counts of entities and edges, and the import cycles."""

        def ask(session: GraphSession) -> Stats:
            reader = session.graph.reader
            by_type = reader.entity_counts()
            by_relation: Counter[str] = Counter()
            by_tier = dict.fromkeys(get_args(Tier), 0)
            for relation, score, count in reader.edge_counts():
                by_relation[relation] += count
                by_tier[tier_of(score)] += count
            return Stats(
                entities=sum(by_type.values()),
                edges=by_relation.total(),
                entities_by_type=by_type,
                edges_by_relation=dict(by_relation.most_common()),
                edges_by_tier=by_tier,
                isolated_entities=sum(by_type.values()) - len(statistics.degrees(session.graph)),
                import_cycles=statistics.import_cycles(session.graph),
                unresolved_calls=reader.count("unresolved"),
            )

        return self.sessions.in_graph(repo, ask)

    @operation("ambiguous", render.guesses)
    def code_ambiguous_edges(self, limit: Limit = 50, repo: Repo = None) -> Edges:
        """The edges that are only guesses by name, the least sure first."""

        def ask(session: GraphSession) -> Edges:
            graph = session.graph
            sources = {link.source for link in graph.reader.links_up_to(Score.GUESS)}
            links = [link for key in sources for link in graph.outgoing(key) if link.score <= Score.GUESS]
            edges = sorted(graph.edges(links), key=lambda edge: (edge.confidence_score, source_order(edge)))
            return Edges(edges=edges[:limit], truncated=len(edges[limit:]))

        return self.sessions.in_graph(repo, ask)

    @operation("status", render.status)
    def status(self, limit: Limit = STATUS_LIMIT, repo: Repo = None) -> Status:
        """What is indexed, and each file that was skipped or only partly read."""
        return self.sessions.in_graph(repo, lambda session: status_of(self.workspace, session.view, limit))


def status_of(workspace: Workspace, view: View, limit: int) -> Status:
    reader = Reader(view.tables, view.repo)
    files = reader.file_statuses()
    languages = Counter(file.language for file in files if file.indexed)
    problems = [
        Problem(file_path=f.path, problem=f.problem, indexed=bool(f.indexed)) for f in files if f.problem
    ]
    problems.sort(key=lambda problem: problem.indexed)
    unindexed = json.decode(view.repo.others, type=Unindexed)
    notes = unsupported.advice(unindexed.code)
    if unindexed.history:
        notes.append(f"There are no `co_changes` edges, since history cannot be read: {unindexed.history}")
    return Status(
        repo=view.repo.name,
        commit=view.repo.head,
        root=_printable(view.root) if view.root.is_dir() else "",
        data_dir="PostgreSQL" if workspace.has_store else _printable(workspace.data_dir),
        indexed_at=view.repo.indexed_at,
        files=languages.total(),
        files_by_language=dict(languages.most_common()),
        tiers={name: language_named(name).tier for name, _ in languages.most_common()},
        unsupported_files=unindexed.code,
        other_files=unindexed.others,
        notes=notes,
        entities=reader.count("entities"),
        unresolved_calls=reader.count("unresolved"),
        problems=problems[:limit],
        truncated=len(problems[limit:]),
    )


def _printable(path: object) -> str:
    return str(path).encode(errors="replace").decode()
