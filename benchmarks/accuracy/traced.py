"""How many of the calls that a Ruby project's tests really make, within its lib/, have an edge.

A call is a pair of methods. It is found by a call edge that is no guess, by dispatch too.
"""

from __future__ import annotations

import io
import json
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import report

import waybook

TRACER = Path(__file__).parent / "oracles/trace.rb"
RUN = 'Dir["test/**/{test_*,*_test}.rb"].sort.each { |file| require "./#{file}" }'


def traced(root: Path) -> list[list]:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "trace.json")
        command = ["ruby", "-Ilib", "-Itest", f"-r{TRACER}", "-e", RUN]
        environment = os.environ | {"TRACE": str(out)}
        subprocess.run(command, cwd=root, env=environment, capture_output=True, check=False)
        return json.loads(out.read_text(encoding="utf-8"))


def figures(root: Path, calls: list[list], show: int) -> list[str]:
    with waybook.open(root) as book:
        book.export(text := io.StringIO())
    rows = [json.loads(line) for line in text.getvalue().splitlines()]
    entities = [row["entity"] for row in rows if "entity" in row]
    named = [each for each in entities if not each["name"].startswith("<") and each["type"] != "variable"]

    def around(path: str, line: int) -> str:
        inside = (e for e in named if e["file_path"] == path and e["line_start"] <= line <= e["line_end"])
        return min(inside, key=lambda each: each["line_end"] - each["line_start"])["id"]

    tiers: dict[tuple[str, str], set[str]] = {}
    for edge in (row["edge"] for row in rows if row.get("edge", {}).get("relation") == "calls"):
        caller = around(edge["file_path"], edge["line"])
        tiers.setdefault((caller, edge["to"]), set()).add(edge["confidence_tier"])
    pairs = {}
    for path, line, target, start, name in calls:
        site = os.path.relpath(path, root), line
        pairs[around(*site), around(os.path.relpath(target, root), start)] = site, name
    if not pairs:
        raise SystemExit(f"The tests of {root} made no call. Do they run?")
    missed = [pair for pair in pairs if not tiers.get(pair, set()) - {"AMBIGUOUS"}]
    names = Counter(pairs[pair][1] for pair in missed)
    for name, count in names.most_common(show):
        (path, line), _ = pairs[pair := next(pair for pair in missed if pairs[pair][1] == name)]
        code = (root / path).read_text(encoding="utf-8").split("\n")[line - 1].strip()
        print(f"  missed {count}: {name} at {path}:{line}{' (guessed)' * (pair in tiers)}: {code}")
    guessed = sum(pair in tiers for pair in missed)
    shares = (len(pairs) - len(missed), len(pairs) - len(missed) + guessed)
    return [f"{len(pairs):,}", *(f"{each / len(pairs):.3f}" for each in shares)]


def main() -> None:
    parser = report.command_line(__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="list the N names most missed")
    args = parser.parse_args()

    def measure(folder: str) -> list[str]:
        root = Path(folder).resolve()
        return [root.name, *figures(root, traced(root), args.show)]

    report.print_table(["Folder", "Calls", "Recall", "With guesses"], list(map(str, args.folders)), measure)


if __name__ == "__main__":
    main()
