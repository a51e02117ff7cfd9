"""Time recall on generated memories of two sizes: `python benchmarks/recall_speed.py`.

Words follow Zipf's law, in entries and in questions, so some are in most entries. There are three relations
an entry, and a third of them end at one of twenty hubs. One entry in a hundred is a lesson.
"""

from __future__ import annotations

import itertools
import json
import random
import statistics
import string
import tempfile
import time
from collections.abc import Iterator

import waybook

SIZES = (10_000, 100_000)
QUESTIONS = 500
HUBS = 20
_RNG = random.Random(0)
WORDS = ["".join(_RNG.choices(string.ascii_lowercase, k=_RNG.randint(4, 9))) for _ in range(30_000)]
WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def words(rng: random.Random, least: int, most: int) -> str:
    return " ".join(rng.choices(WORDS, cum_weights=WEIGHTS, k=rng.randint(least, most)))


def lines(size: int) -> Iterator[dict[str, object]]:
    rng = random.Random(size)
    for number in range(size):
        kind = {"type": "fact"} if number % 100 else {"type": "lesson", "kind": "semantic"}
        text = {"content": words(rng, 10, 40), "created_at": f"2025-{rng.randint(1, 12):02}-01"}
        yield {"entry": {"namespace": "default", "id": str(number), **kind, **text}}
    pairs: set[tuple[int, int]] = set()
    while len(pairs) < 3 * size:
        source, target = rng.randrange(size), rng.randrange(HUBS if len(pairs) % 3 == 0 else size)
        if source != target and (source, target) not in pairs:
            pairs.add((source, target))
            ends = {"from": str(source), "to": str(target), "relation_type": "supports"}
            scores = {"relevance_score": rng.uniform(0.5, 1), "importance_score": rng.uniform(0.5, 1)}
            yield {"relation": {"namespace": "default", **ends, **scores}}


def measure(size: int) -> str:
    with tempfile.TemporaryDirectory() as folder, waybook.open(folder) as book:
        data = "\n".join(map(json.dumps, lines(size))).encode()
        start = time.perf_counter()
        book.import_memory(data)
        loaded = time.perf_counter() - start
        rng, times = random.Random(1), []
        for _ in range(QUESTIONS):
            question, start = words(rng, 1, 8), time.perf_counter()
            book.recall_memory(question)
            times.append(1000 * (time.perf_counter() - start))
    p50, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    return f"{size:>7,} entries: import {loaded:.1f} s; recall p50 {p50:.1f} ms, p95 {p95:.1f} ms"


if __name__ == "__main__":
    for each in SIZES:
        print(measure(each), flush=True)
