"""Compare PostgreSQL with SQLite on one repository: WAYBOOK_STORE=URL team_store.py REPOSITORY [COPIES]

First every graph operation is asked of both, about the same seeded entities, and the answers are compared.
Then queries are timed with that repository alone in the store, and again among 50 copies of it, each time in
a new Waybook, with nothing cached. Give an empty database. The exit status is 1 if any answer differs.
"""

from __future__ import annotations

import gc
import io
import json
import os
import random
import sys
import tempfile
import time
from collections import Counter
from statistics import median
from typing import Any

import waybook
from waybook.operations.api import Waybook

SAMPLES = 30
ROUNDS = 3
NAME = "subject"

Question = tuple[str, dict[str, Any]]


def exported(book: Waybook) -> str:
    book.export(text := io.StringIO(), repo=NAME)
    return text.getvalue()


def questions(graph: str) -> list[Question]:
    rng, records = random.Random(0), [json.loads(line) for line in graph.split("\n")[:-1]]
    calls = [each["edge"] for each in records if each.get("edge", {}).get("relation") == "calls"]
    described = [each["entity"] for each in records if each.get("entity", {}).get("description")]
    found: list[Question] = [("code_important", {"by": by}) for by in ("degree", "pagerank", "betweenness")]
    found += [(name, {}) for name in ("code_stats", "code_ambiguous_edges", "code_overview")]
    for number in range(SAMPLES):
        edge, other, entity = rng.choice(calls), rng.choice(calls), rng.choice(described)
        found += [(name, {"id": edge["to"]}) for name in ("code_entity", "code_explain", "read_source")]
        found += [(name, {"id": edge["to"], "depth": 2}) for name in ("code_callers", "code_dependents")]
        found += [(name, {"id": edge["from"], "depth": 2}) for name in ("code_callees", "code_dependencies")]
        found += [
            ("code_neighbors", {"id": edge["from"], "direction": "both"}),
            ("code_path", {"from": edge["from"], "to": (edge if number % 2 else other)["to"]}),
            ("code_search", {"q": entity["name"][:8] if number % 2 else entity["description"][:20]}),
        ]
        if number % 6 == 0:
            found += [
                ("code_impact", {"ids": [edge["from"]]}),
                ("query_context", {"query": entity["description"]}),
            ]
    return found


def answer(book: Waybook, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    result = book.call(name, {**arguments, "repo": NAME})
    result.pop("commit", None)  # only a published graph names it
    return result


def milliseconds(root: str, name: str, arguments: dict[str, Any]) -> float:
    with waybook.open(root) as book:
        start = time.perf_counter()
        answer(book, name, arguments)
        return (time.perf_counter() - start) * 1000


def timings(root: str, asked: list[Question]) -> dict[str, float]:
    times: dict[str, list[float]] = {name: [] for name in ("code_search", "code_callers", "code_path")}
    for name, arguments in [each for each in asked if each[0] in times] * ROUNDS:
        gc.collect()  # a process shares its search texts for as long as any Waybook holds them
        times[name].append(milliseconds(root, name, arguments))
    return {name: median(each) for name, each in times.items()}


def differences(root: str) -> tuple[list[Question], int]:
    """Publish the repository. Returns the questions, and how many answers differ."""
    url = os.environ.pop("WAYBOOK_STORE")
    with waybook.open(root) as local:
        local.index(NAME)
        asked = questions(graph := exported(local))
        wanted = [answer(local, *question) for question in asked]
    os.environ["WAYBOOK_STORE"] = url
    with waybook.open(root) as book:
        print(f"first publication {book.index(NAME).seconds} s")
        pairs = zip(asked, wanted, strict=True)
        different = Counter(question[0] for question, right in pairs if answer(book, *question) != right)
        different["export"] += exported(book) != graph
    print(f"{len(asked) + 1} answers, {different.total()} different {dict(+different)}", flush=True)
    return asked, different.total()


def main(root: str, copies: int) -> int:
    asked, different = differences(root)
    if copies > 1:
        alone = timings(root, asked)
        with waybook.open(root) as book:
            for number in range(1, copies):
                book.index(f"copy@{number}.0")
        for name, among in timings(root, asked).items():
            ratio = among / alone[name]
            print(f"{name:13} {alone[name]:6.1f} ms alone, {among:.1f} among {copies}: {ratio:.2f} times")
    return int(different > 0)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3) or "WAYBOOK_STORE" not in os.environ:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as data:
        os.environ.setdefault("WAYBOOK_DATA_DIR", data)
        sys.exit(main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 50))
