"""The whole graph of a small project in each language, so that no change to it goes unseen.

`golden/NAME.txt` has the files, each after `--- path`. `golden/NAME.graph` has the entities, each with the
edges that leave it. After a change that is meant, renew the graphs and read their diff:

    RENEW_GOLDEN=1 scripts/test tests/languages/test_golden.py
"""

import io
import json
import os
import re
from collections import defaultdict
from pathlib import Path

import pytest

GOLDEN = Path(__file__).parent / "golden"
LANGUAGES = (
    "c cpp csharp dart go java javascript kotlin php python r ruby rust scala swift typescript".split()
)


def files_in(language):
    """One with no project of its own has its case `calls`."""
    own, case = GOLDEN / f"{language}.txt", GOLDEN.parent / "cases" / language / "calls.txt"
    _, *parts = re.split(r"(?m)^--- (.+)\n", (own if own.exists() else case).read_text(encoding="utf-8"))
    return dict(zip(parts[::2], parts[1::2], strict=True))


def entity_text(entity):
    place = f"{entity['type']}, lines {entity['line_start']}-{entity['line_end']}"
    details = [f"  {field}: {entity[field]}" for field in ("signature", "description") if entity[field]]
    return "\n".join([f"{entity['id']}  ({place})", *details])


def edge_text(edge):
    relation = edge["relation"] if edge["via"] in (None, "direct") else f"{edge['relation']} by {edge['via']}"
    lines = " ".join(str(line) for line in (edge["line"], *edge.get("other_lines", ())))
    doubt = "" if edge["confidence_score"] == 1 else f" {edge['confidence_score']}"
    return f"  {relation} {edge['to']}  ({edge['file_path']}:{lines}, {edge['confidence_tier']}{doubt})"


def graph_text(book):
    book.export(exported := io.StringIO())
    rows = [json.loads(line) for line in exported.getvalue().splitlines()]
    edges = defaultdict(list)
    for edge in (row["edge"] for row in rows if "edge" in row):
        edges[edge["from"]].append(edge_text(edge))
    entities = (row["entity"] for row in rows if "entity" in row)
    return "".join(f"{line}\n" for entity in entities for line in (entity_text(entity), *edges[entity["id"]]))


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_graph_is_the_golden_one(project, language):
    if language in ("dart", "r"):
        pytest.importorskip("tree_sitter_language_pack")
    graph = graph_text(project.write(files_in(language)).open())
    golden = GOLDEN / f"{language}.graph"
    if os.environ.get("RENEW_GOLDEN"):
        golden.write_text(graph, encoding="utf-8")
        pytest.skip(f"renewed {golden.name}")
    assert graph == golden.read_text(encoding="utf-8")


def test_an_install_with_no_extras_reads_every_language_outside_the_pack(project, tmp_path, monkeypatch):
    extras = "tree_sitter_language_pack psycopg pydantic_ai onnxruntime pypdfium2 docx".split()
    (tmp_path / "sitecustomize.py").write_text(f"import sys\nsys.modules.update(dict.fromkeys({extras}))\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    for language in LANGUAGES:
        project.write({f"{language}/{path}": text for path, text in files_in(language).items()})
    project.write(
        {"r/DESCRIPTION": "Package: fast\n", "r/src/fast.c": "int twice(int n) { return 2 * n; }\n"}
    )
    assert json.loads(project.run("status", "--json").stdout)["problems"] == []
    assert "r/src/fast.c" in project.run("search", "twice").stdout
