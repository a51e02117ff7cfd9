"""Time search, callers and path in a warm process: query_speed.py REPOSITORY

No question is asked twice. Names are drawn evenly from the functions and methods. A search is for a name, a
part of one, or two words of a description. Half the paths lead to where a random walk along calls ended,
and half to any function, which most often has no path.
"""

from __future__ import annotations

import io
import json
import random
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from os import environ
from statistics import median, quantiles

import waybook

WARM_UP = 20
ROUNDS = 400


def report(name: str, questions: list[tuple[str, ...]], ask: Callable[..., object]) -> None:
    times = []
    for question in questions:
        start = time.perf_counter()
        ask(*question)
        times.append((time.perf_counter() - start) * 1000)
    times = times[WARM_UP:]
    print(f"{name:8} median {median(times):6.1f} ms   p95 {quantiles(times, n=20)[-1]:6.1f} ms", flush=True)


def questions_for(root: str) -> dict[str, list[tuple[str, ...]]]:
    with waybook.open(root) as book:
        book.export(text := io.StringIO())
    functions, callees = [], defaultdict(list)
    for record in map(json.loads, text.getvalue().split("\n")[:-1]):
        if (entity := record.get("entity")) and entity["type"] in ("function", "method"):
            functions.append(entity)
        elif (edge := record.get("edge")) and edge["relation"] == "calls":
            callees[edge["from"]].append(edge["to"])
    rng, count = random.Random(1), WARM_UP + ROUNDS
    described = [words for each in functions if len(words := each["description"].split()) > 3]

    def search(number: int) -> str:
        name = rng.choice(functions)["name"]
        return (name, name[: max(4, len(name) // 2)], " ".join(rng.choice(described)[1:3]))[number % 3]

    def ends(number: int) -> tuple[str, str]:
        start = end = rng.choice(callers)
        for _ in range(8):
            end = rng.choice(callees.get(end) or [end])
        return start, end if number % 2 else rng.choice(functions)["id"]

    callers = sorted(callees)
    return {
        "search": [(query,) for query in dict.fromkeys(map(search, range(2 * count)))][:count],
        "callers": [(each["id"],) for each in rng.sample(functions, count)],
        "path": [ends(number) for number in range(count)],
    }


def main(root: str) -> None:
    with tempfile.TemporaryDirectory() as data:
        environ.setdefault("WAYBOOK_DATA_DIR", data)
        questions = questions_for(root)
        with waybook.open(root) as book:
            report("search", questions["search"], book.code_search)
            report("callers", questions["callers"], book.code_callers)
            report("path", questions["path"], book.code_path)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
