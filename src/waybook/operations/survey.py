"""The operations that look at the whole repository."""

from __future__ import annotations

from collections import Counter
from typing import Annotated, Literal, get_args

from msgspec import Meta
from msgspec.structs import asdict

from waybook.graph import statistics
from waybook.graph.links import source_order
from waybook.model import Score, Tier, tier_of
from waybook.operations import render
from waybook.operations.base import Operations, Query
from waybook.operations.declaration import operation
from waybook.operations.parameters import Limit, MinConfidence, Repo
from waybook.operations.results import Edges, Problem, Ranked, Ranking, Stats, Status


class Survey(Operations):
    @operation("important", render.ranking)
    def code_important(
        self,
        by: Annotated[Literal["degree"], Meta(description="The measure to rank by")] = "degree",
        limit: Limit = 20,
        min_confidence: MinConfidence = 0,
        repo: Repo = None,
    ) -> Ranking:
        """The most connected entities."""

        def ask(query: Query) -> Ranking:
            degrees = statistics.degrees(query.graph, min_confidence)
            keys = statistics.highest(query.graph, degrees, limit)
            ranked = [
                Ranked(**asdict(query.graph.entity(k)), degree=degrees[k], score=degrees[k]) for k in keys
            ]
            return Ranking(entities=ranked, truncated=len(degrees) - len(keys))

        return self._answer(repo, ask)

    @operation("stats", render.stats)
    def code_stats(self, repo: Repo = None) -> Stats:
        """Counts of entities and edges, and the import cycles."""

        def ask(query: Query) -> Stats:
            reader = query.graph.reader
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
                isolated_entities=sum(by_type.values()) - len(statistics.degrees(query.graph)),
                import_cycles=statistics.import_cycles(query.graph),
                unresolved_calls=reader.count("unresolved"),
            )

        return self._answer(repo, ask)

    @operation("ambiguous", render.guesses)
    def code_ambiguous_edges(self, limit: Limit = 50, repo: Repo = None) -> Edges:
        """The edges that are only guesses by name, the least sure first."""

        def ask(query: Query) -> Edges:
            graph = query.graph
            sources = {link.source for link in graph.reader.links_up_to(Score.GUESS)}
            links = [link for key in sources for link in graph.outgoing(key) if link.score <= Score.GUESS]
            edges = sorted(graph.edges(links), key=lambda edge: (edge.confidence_score, source_order(edge)))
            return Edges(edges=edges[:limit], truncated=len(edges[limit:]))

        return self._answer(repo, ask)

    @operation("status", render.status)
    def status(self, limit: Limit = 200, repo: Repo = None) -> Status:
        """What is indexed, and each file that was skipped or only partly read."""

        def ask(query: Query) -> Status:
            reader, view = query.graph.reader, query.view
            files = reader.file_statuses()
            languages = Counter(file.language for file in files if file.indexed)
            problems = [
                Problem(file_path=f.path, problem=f.problem, indexed=bool(f.indexed))
                for f in files
                if f.problem
            ]
            problems.sort(key=lambda problem: problem.indexed)
            return Status(
                repo=view.repo.name,
                root=_printable(view.root),
                data_dir=_printable(self.workspace.data_dir),
                indexed_at=view.repo.indexed_at,
                files=languages.total(),
                files_by_language=dict(languages.most_common()),
                unsupported_files=dict((+view.listing.unsupported).most_common()),
                entities=reader.count("entities"),
                unresolved_calls=reader.count("unresolved"),
                problems=problems[:limit],
                truncated=len(problems[limit:]),
            )

        return self._answer(repo, ask)


def _printable(path: object) -> str:
    return str(path).encode(errors="replace").decode()
