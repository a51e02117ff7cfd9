"""Score waybook's call edges against what a compiler or type checker resolves, on seven pinned corpora.

Precision  right direct calls / (those + wrong edges); right dispatch edges count for neither
Recall     the share of the statically bound calls that have an edge
Dispatch   the share of the (caller, override) pairs that have one

AMBIGUOUS edges are guesses that say so, and are left out of every figure.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import compilers
import product
import report
import truth
from corpora import CACHE, Source, debian_binary, debian_source, npm, pypi_sdist
from truth import Pair, Truth


@dataclass(frozen=True)
class Corpus:
    language: str
    source: Source
    compiler: str
    oracle: Callable[[Path], str]


FIGURES = ["Calls", "Precision", "Recall", "Dispatch", "Precision of `EXTRACTED`"]
CORPORA = {
    "werkzeug": Corpus(
        "Python",
        Source(pypi_sdist, "werkzeug", "3.0.4", "src"),
        "pyright 1.1.390",
        partial(
            compilers.pyright,
            package="werkzeug",
            dependencies=["markupsafe==2.1.5", "watchdog==4.0.2", "cryptography==43.0.0"],
        ),
    ),
    "rxjs": Corpus(
        "TypeScript",
        Source(npm, "rxjs", "7.8.1", "src"),
        "TypeScript 5.6.3",
        partial(compilers.typescript, dependencies=["tslib@2.8.1"]),
    ),
    "leveldb": Corpus(
        "C++",
        Source(debian_source, "leveldb", "1.23-4"),
        "libclang 16",
        partial(
            compilers.libclang,
            units="**/*.c*",
            skip=["env_windows.cc", "env_windows_test.cc"],
            flags=["-DLEVELDB_PLATFORM_POSIX=1", "-DHAVE_FDATASYNC=1", "-DHAVE_O_CLOEXEC=1"],
            headers=[
                "libgtest-dev=1.12.1*",
                "libgmock-dev=1.12.1*",
                "libbenchmark-dev=1.7.1*",
                "libsqlite3-dev=3.40.1*",
                "libkyotocabinet-dev=1.2.79*",
            ],
        ),
    ),
    "lua": Corpus(
        "C",
        Source(debian_source, "lua5.4", "5.4.4-3+deb12u1"),
        "libclang 16",
        partial(compilers.libclang, units="src/*.c", flags=["-DLUA_COMPAT_5_3", "-DLUA_USE_LINUX"]),
    ),
    "commons-io": Corpus(
        "Java", Source(debian_source, "commons-io", "2.11.0-2", "src/main/java"), "javac 17", compilers.javac
    ),
    "goldmark": Corpus(
        "Go",
        Source(
            debian_binary,
            "golang-github-yuin-goldmark-dev",
            "1.5.4-1",
            "usr/share/gocode/src/github.com/yuin/goldmark",
        ),
        "go/types 1.19",
        partial(compilers.go_types, import_path="github.com/yuin/goldmark"),
    ),
    "regex-syntax": Corpus(
        "Rust",
        Source(
            debian_binary,
            "librust-regex-syntax-dev",
            "0.6.27-1",
            "usr/share/cargo/registry/regex-syntax-0.6.27",
        ),
        "rustc 1.96",
        compilers.rustc,
    ),
}


def found_pairs(root: Path, known: Truth) -> tuple[set[Pair], set[Pair]]:
    """waybook's calls between listed functions: all that are not guesses, and the EXTRACTED alone."""
    with product.workspace(root) as workspace:
        entities, edges = workspace.graph()
    tiers: dict[str, set[Pair]] = {"EXTRACTED": set(), "INFERRED": set(), "AMBIGUOUS": set()}
    for edge in edges:
        if edge["relation"] != "calls" or edge["via"] not in ("direct", "dispatch"):
            continue
        caller, callee = known.caller(entities[edge["from"]]), known.named(entities[edge["to"]])
        if caller is not None and callee is not None and not known.functions[callee].get("ctor"):
            tiers[edge["confidence_tier"]].add((caller, callee))
    return tiers["EXTRACTED"] | tiers["INFERRED"], tiers["EXTRACTED"]


def precision(pairs: set[Pair], known: Truth) -> str:
    right = len(pairs & known.calls)
    return report.share(right, right + len(known.wrong(pairs)))


def show_faults(found: set[Pair], known: Truth, most: int) -> None:
    faults = {
        "wrong": known.wrong(found),
        "missed": known.calls - found,
        "missed dispatch": known.dispatch - found,
    }
    for label, pairs in faults.items():
        for pair in sorted(pairs)[:most]:
            print(f"  {label}: {known.describe(pair)}", file=sys.stderr)


def measure(name: str, args: argparse.Namespace) -> list[str]:
    corpus = CORPORA[name]
    root, path = corpus.source.folder(), args.truth / f"{name}.json.gz"
    if args.renew or not path.exists():
        truth.save(corpus.oracle(root), path)
    known = Truth(path, has_accessors=corpus.language in ("Python", "TypeScript"))
    title = f"{name} {corpus.source.version.partition('-')[0]} ({corpus.language})"
    return [title, corpus.compiler, *figures(root, known, args.show)]


def figures(root: Path, known: Truth, shown: int) -> list[str]:
    found, extracted = found_pairs(root, known)
    show_faults(found, known, shown)
    return [
        f"{len(known.calls):,}",
        precision(found, known),
        report.share(len(found & known.calls), len(known.calls)),
        report.share(len(found & known.dispatch), len(known.dispatch)),
        precision(extracted, known),
    ]


def main() -> None:
    parser = report.command_line(__doc__)
    report.add_names(parser, CORPORA)
    parser.add_argument(
        "--truth",
        type=Path,
        default=CACHE / "truth",
        metavar="FOLDER",
        help="where NAME.json.gz is read from, and written if it is missing (default: the cache)",
    )
    parser.add_argument("--renew", action="store_true", help="make the truth again, even if it is there")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="list N faults of each kind")
    args = parser.parse_args()
    report.print_table(["Corpus", "Truth from", *FIGURES], args.names, lambda name: measure(name, args))


if __name__ == "__main__":
    main()
