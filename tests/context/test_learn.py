import json

import pytest

import waybook

pytestmark = pytest.mark.usefixtures("each_store")
CODE = "def net(x):\n    return x / {}\n\n\ndef ship(box):\n    return box\n"


def commit(project, message, files, date="2024-05-01T12:00:00Z"):
    project.write(files).git("add", "-A")
    project.git("commit", "-q", "-m", message, "--date", date)


def traces(book):
    rows = book.search_sql("SELECT query, nodes_json, created_at FROM task_traces ORDER BY query").rows
    return [(query, json.loads(nodes), date) for query, nodes, date in rows]


def test_commits_become_traces_under_today_s_names_and_only_once(project):
    project.commit()
    commit(project, "Add prices", {"a.py": CODE.format(1)}, "2024-01-01T00:00:00Z")
    commit(project, "Fix the VAT\n\nIt was wrong: é.\n\nSigned-off-by: test", {"a.py": CODE.format(2)})
    commit(project, "Move and rename", {"a.py": "", "b.py": CODE.format(2).replace("net", "untaxed")})
    commit(project, "Write docs", {"README.md": "# Shop\n"})
    commit(project, "Sweep", {f"m{n}.py": "def f(): ...\n" for n in range(25)})
    book = project.open()
    assert (book.learn().traces, book.learn().commits) == (2, 0)
    assert traces(book) == [
        ("Add prices", ["b.py:ship", "b.py:untaxed"], "2024-01-01T00:00:00Z"),
        ("Fix the VAT\n\nIt was wrong: é.", ["b.py:untaxed"], "2024-05-01T12:00:00Z"),
    ]
    assert book.query_context("VAT is wrong again").nodes[0].name == "untaxed"
    commit(project, "Wrap boxes", {"b.py": "def ship(box):\n    return [box]\n"})
    assert project.run("learn").stdout == "Read 1 new commit, and made 1 trace.\n"


def test_learning_needs_git(shop):
    with pytest.raises(waybook.Invalid, match="no git history"):
        shop.open().learn()
