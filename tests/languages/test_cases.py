"""Resolution cases are data: small trees with the expected targets marked beside each call.

`--- path` starts a file. A comment `=> A, dispatch B` lists every call edge whose site is that line; a
target is an id or the end of one, after its `via`, or `guess`, if it is no sure or inferred direct call.
`=> nothing` says that the line has none. `serves GET /users` is a route that the line declares, and
`reads table:users` an access to a table or an environment variable. Accesses to fields, as in
`writes User.name`, count only on a line that marks one.
"""

import io
import json
import random
import re
from collections import defaultdict
from pathlib import Path

import pytest

from waybook.indexing import jobs
from waybook.languages import is_source, language_for, needs_claim, suffix_of
from waybook.resolve.step_keys import StepKeys

CASES = sorted((Path(__file__).parent / "cases").glob("*/*.txt"))
MARK = re.compile(r"(?:[#%;!]|//|--|[@(]\*) => (.*?)(?: -->| --\}\}| #\}| %>| \*[@)])?$")
KINDS = "dispatch|callback|handoff|guess|injection|event|framework|route|remote|serves|reads|writes"
each_case = pytest.mark.parametrize("case", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")


def files_of(case):
    _, *parts = re.split(r"^--- (.+)\n", case.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def exported(book):
    book.export(text := io.StringIO())
    return text.getvalue()


def calls_by_site(book):
    found = defaultdict(list)
    for edge in (json.loads(line).get("edge") for line in exported(book).splitlines()):
        if edge and edge["relation"] == "calls":
            kind = "guess" if edge["confidence_tier"] == "AMBIGUOUS" else edge["via"]
            for line in (edge["line"], *edge.get("other_lines", ())):
                found[edge["file_path"], line].append((kind, edge["to"]))
        elif (
            edge and edge["relation"] == "contains" and re.search(r":[A-Z]+ /", edge["to"].partition("<")[0])
        ):
            found[edge["file_path"], edge["line"]].append(("serves", edge["to"]))
        elif edge and edge["relation"] in ("reads", "writes"):
            found[edge["file_path"], edge["line"]].append((edge["relation"], edge["to"]))
    return found


def expected_in(mark):
    targets = [] if mark == "nothing" else re.split(r", (?![^(]*\))", mark)
    return [
        re.fullmatch(
            rf"(?:({KINDS}) )?(.*)",
            each,
        ).groups("direct")
        for each in targets
    ]


def is_to_a_field(edge):
    return edge[0] in ("reads", "writes") and not re.search("(?:^|:)(?:env|table):", edge[1])


def as_marked(edge, wanted):
    """The edge in the mark's own spelling, if the mark has it."""
    kind, target = edge
    return next(
        ((k, name) for k, name in wanted if k == kind and f":{target}".endswith((f":{name}", f"/{name}"))),
        edge,
    )


@each_case
def test_calls_reach_the_marked_targets(case, project):
    files = files_of(case)
    book = project.write({path: text.encode() for path, text in files.items()}).open()
    found = calls_by_site(book)
    wanted, got = {}, {}
    for path, text in files.items():
        for number, line in enumerate(text.split("\n"), start=1):
            if mark := MARK.search(line):
                site = f"{path}:{number} {line[: mark.start()].strip()}"
                wanted[site] = sorted(expected_in(mark[1]))
                with_fields = any(map(is_to_a_field, wanted[site]))
                edges = (edge for edge in found[path, number] if with_fields or not is_to_a_field(edge))
                got[site] = sorted({as_marked(edge, wanted[site]) for edge in edges})
    assert wanted, "the case marks nothing"
    assert {site: edges for site, edges in got.items() if edges != wanted[site]} == {}
    broken = {path for path in files if "broken" in path}
    assert {problem.file_path for problem in book.status().problems} == broken


def mutated(text, rng):
    tokens = re.findall(r"\w+|\s+|.", text, flags=re.DOTALL)
    for _ in range(rng.randint(1, 6)):
        start = rng.randrange(len(tokens) + 1)
        source = rng.randrange(len(tokens) + 1)
        tokens[start : start + rng.randint(0, 4)] = tokens[source : source + rng.randint(0, 3)]
    return "".join(tokens)


@each_case
def test_damaged_source_never_breaks_the_lowering(case):
    rng = random.Random(case.name)
    for path, text in files_of(case).items():
        for damaged in (mutated(text, rng) for _ in range(12 * is_source(path))):
            parsed = jobs.parse(jobs.Parse(suffix_of(path), damaged.encode()))
            if needs_claim(suffix_of(path)) and not (parsed.interface or parsed.problem):
                continue
            assert parsed.interface, (parsed.problem, damaged)
            assert "Slot(" not in repr(jobs.interface_from(parsed.interface)), "an interface needs a body"


@each_case
def test_an_updated_graph_equals_a_rebuilt_one(case, make_project):
    rng = random.Random(case.name)
    original = files_of(case)
    files = dict(original)
    updated = make_project("updated/tree").write({path: text.encode() for path, text in files.items()})
    book = updated.open()
    book.index()
    for step in range(4):
        path = rng.choice(sorted(original))
        lines = original[path].split("\n")
        del lines[(start := rng.randrange(len(lines))) : start + rng.randint(1, 3)]
        edits = [None, original[path], "\n".join(lines), mutated(original[path], rng)]
        files[path] = rng.choice(edits)
        if files[path] is None:
            (updated.root / path).unlink(missing_ok=True)
        else:
            updated.write({path: files[path].encode()})
        if step % 2 == 0:  # a rebuild costs the most, and what an update gets wrong stays wrong
            book.index()
            continue
        rebuilt = make_project(f"rebuilt{step}/tree")
        rebuilt.write({path: text.encode() for path, text in files.items() if text is not None})
        assert exported(book) == exported(rebuilt.open()), f"after step {step}, on {path}"
        assert not [problem for problem in book.status().problems if "failed" in problem.problem]


@each_case
def test_reusing_findings_changes_no_edge(case, project, monkeypatch):
    def edges():
        return {path: (rows.edges, rows.unresolved) for path, rows in project.linked_here().items()}

    project.write({path: text.encode() for path, text in files_of(case).items()})
    reused = edges()
    monkeypatch.setattr(StepKeys, "of", lambda self, expr: object())
    assert edges() == reused


def test_more_findings_are_reused_only_where_a_language_keeps_the_default_strategies():
    suffixes = ".py .c .ts .md .java .cs .go .php .rb .rs".split()
    assert [each for each in suffixes if language_for(each).load_rules().keeps_defaults] == suffixes[:4]


@pytest.mark.parametrize("seed", range(3))
def test_any_history_of_edits_and_switches_ends_in_the_graph_of_a_rebuild(seed, make_project, monkeypatch):
    rng, project = random.Random(seed), make_project("tree")
    for language in sorted({case.parent.name for case in CASES}):
        case = rng.choice([case for case in CASES if case.parent.name == language])
        project.write({path: text.encode() for path, text in files_of(case).items()})
    book = project.commit().open()
    project.git("branch", "other")
    for step in range(9):
        paths = sorted(project.git("ls-files", "-z").split("\0")[:-1])
        for path in (project.root / each for each in rng.sample(paths, 3)):
            action = rng.choice(["edit", "edit", "rename", "move", "delete"])
            if action == "edit":
                path.write_text(mutated(path.read_text(encoding="utf-8"), rng), encoding="utf-8")
            elif action == "delete":
                path.unlink()
            else:
                near = (project.root / rng.choice(paths)).with_name(path.name)
                path.replace(near if action == "move" else path.with_stem(f"{path.stem}{step}"))
        book.index()
        project.commit()
        if step % 3 == 2:
            project.git("switch", "-q", "other" if step % 2 == 0 else "main")
        updated = exported(book)
        with monkeypatch.context() as patch:
            patch.setenv("WAYBOOK_DATA_DIR", str(make_project(f"rebuilt{step}").root))
            assert updated == exported(project.open()), f"after step {step}"
