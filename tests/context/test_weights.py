import json
import random
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

import waybook

pytestmark = pytest.mark.usefixtures("each_store")
NOW = datetime(2025, 3, 1, tzinfo=UTC)
TOTAL, FLUSH, MAIN = "lib/orders.py:total", "lib/store.py:flush", "app.py:main"


def ago(days):
    return (NOW - timedelta(days)).isoformat()


def weights(book, **options):
    return book.update_task_weights(as_of=NOW.isoformat(), **options).weights


def trace_file(project, *lines):
    (project.root / ".waybook").mkdir(exist_ok=True)
    with (project.root / ".waybook/task_trace.jsonl").open("a") as file:
        file.writelines(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)


def test_weights_halve_in_thirty_days_and_follow_polarity(shop):
    book = shop.open()
    book.add_task_trace("a", ["total"], 1, timestamp=ago(0))
    book.add_task_trace("b", ["total", "flush"], 0, timestamp=ago(30))
    book.add_task_trace("c", ["main"], -1, timestamp=ago(0))
    assert weights(book) == pytest.approx({TOTAL: 1, FLUSH: 0.5 / 2.5})
    assert book.search_sql("SELECT count(*), sum(polarity) FROM task_traces").rows == [[3, 0]]


def test_with_every_entity_touched_the_least_is_zero(project):
    book = project.write({"a.py": "def f(): ...\n"}).open()
    book.add_task_trace("a", ["f", "a.py"], timestamp=ago(0))
    book.add_task_trace("b", ["f"], timestamp=ago(0))
    assert weights(book) == {"a.py:f": 1}


def test_with_no_traces_a_stored_moving_average_stands_in(shop):
    first = shop.open().update_task_weights(["total", "flush"])
    assert (first.source, first.weights) == ("ema", {TOTAL: 0.3, FLUSH: 0.3})
    book = shop.open()
    assert weights(book, useful_nodes="total") == pytest.approx({TOTAL: 0.51, FLUSH: 0.297})
    assert book.query_context("total").nodes[0].signals["task_trace_weight"] == 0.51
    book.add_task_trace("a", ["main"])
    assert weights(book, useful_nodes="total") == {MAIN: 1}


def test_a_trace_in_two_sources_counts_once_and_two_of_one_second_twice(shop):
    book = shop.open()
    book.add_task_trace("a", ["total"], timestamp=ago(0))
    same = {"timestamp": NOW.timestamp() * 1000, "query": "a", "nodes": ["lib::total"], "polarity": 0}
    trace_file(shop, same, *({"timestamp": ago(0), "query": query, "nodes": ["flush"]} for query in "bc"))
    assert weights(book) == {FLUSH: 1, TOTAL: 0.5}
    assert weights(book, trace_file=False) == {TOTAL: 1}
    trace_file(shop, {"timestamp": int(NOW.timestamp()), "query": "zebra", "nodes": ["elsewhere::main"]})
    assert [node.id for node in book.query_context("zebra").nodes][:1] == [MAIN]


def test_a_bad_line_is_reported_and_costs_only_itself(shop):
    good = {"timestamp": ago(0), "query": "a", "nodes": ["total", "nowhere"]}
    trace_file(shop, "{oops", good | {"timestamp": "soon"}, "", good | {"polarity": 5}, "[]", good)
    found = shop.open().update_task_weights()
    assert found.weights == {TOTAL: 1}
    places = [line.partition(":")[0].removeprefix("task_trace.jsonl ") for line in found.skipped]
    assert places == ["line 1", "line 2", "line 4", "line 5", "the node 'nowhere'"]
    assert "line 1" in shop.open().query_context("total").warning


def test_a_foreign_database_is_read_and_its_weights_reach_ranking(shop, tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other, other:
        other.execute(
            "CREATE TABLE task_traces (trace_id, query, nodes_json, polarity, session_id, created_at)"
        )
        rows = [(1, "a", '["pkg::total"]', 1, None, "2025-03-01 00:00:00"), (2, "b", "oops", 0, "s", ago(0))]
        rows.append((3, "c", '["flush"]', None, "s", str(int(NOW.timestamp()))))
        other.executemany("INSERT INTO task_traces VALUES (?, ?, ?, ?, ?, ?)", rows)
    book = shop.open()
    found = book.update_task_weights(sqlite_path=str(tmp_path / "other.db"))
    assert (found.weights, len(found.skipped)) == ({TOTAL: 1, FLUSH: 0.5}, 1)
    assert book.query_context("total").nodes[0].signals["task_trace_weight"] == 1
    for missing in ({"sqlite_path": "none.db"}, {"trace_file": "none.jsonl"}):
        with pytest.raises(waybook.Invalid, match="none"):
            book.update_task_weights(**missing)


@pytest.mark.parametrize("seed", range(5))
def test_weights_stay_in_range_and_the_order_of_traces_does_not_matter(shop, seed):
    rng, book = random.Random(seed), shop.open()
    nodes, words = ["total", "flush", "main", "checkout", "Store.save"], ["save", "row", "sum", "slow"]
    traces = [
        (
            " ".join(rng.sample(words, 2)),
            rng.sample(nodes, 2),
            rng.uniform(-1, 1),
            None,
            ago(rng.choice([0, 3, 90_000, -5])),
        )
        for _ in range(25)
    ]
    answers = []
    for namespace in "ab":
        for trace in rng.sample(traces, len(traces)):
            book.add_task_trace(*trace, namespace=namespace)
        context = book.query_context("save row", as_of=ago(0), namespace=namespace)
        answers.append((weights(book, namespace=namespace), context))
    assert answers[0] == answers[1]
    assert all(0 < weight <= 1 for weight in answers[0][0].values()) and max(answers[0][0].values()) == 1


@pytest.mark.parametrize(
    ("path", "code", "wanted"),
    [
        ("lib/new.py", "def total():\n    return 3\n", "lib/new.py:total"),
        ("lib/new.py", "def total():\n    return 4\n", "lib/new.py:total"),
        ("lib/orders.py", "def amount():\n    return 3\n", "lib/orders.py:amount"),
        ("lib/new.py", "def amount():\n    return 3\n", "lib/new.py:amount"),
        ("lib/new.py", "def amount():\n    return 4\n", None),
    ],
)
def test_a_trace_follows_a_move_or_a_rename(shop, path, code, wanted):
    book = shop.open()
    book.add_task_trace("a", ["total"])
    shop.write({"lib/orders.py": ""}).write({path: code})
    assert list(weights(book)) == [wanted] * bool(wanted)


def test_repositories_in_one_data_folder_keep_their_traces_apart(make_project, monkeypatch, tmp_path):
    monkeypatch.setenv("WAYBOOK_DATA_DIR", str(tmp_path / "data"))
    first, second = (make_project(name).write({"a.py": "def f(): ...\n"}).open() for name in ("one", "two"))
    first.update_task_weights("f")
    first.add_task_trace("a", "f")
    assert (weights(first), weights(second), weights(second, repo="one")) == (
        {"a.py:f": 1},
        {},
        {"a.py:f": 1},
    )
