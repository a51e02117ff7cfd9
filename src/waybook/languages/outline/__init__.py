"""The languages that are read in outline: definitions, plain imports, and calls by name.

`tables.py` says how each is written, `reader.py` makes facts of that, and `rules.py` matches the names.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final

from waybook.conventions import TestNames
from waybook.languages.language import Language, Modules, needs_the_pack


def _outline(
    name: str,
    suffixes: str,
    title: str = "",
    interpreters: str = "",
    tests: str = "",
    claims: Callable[[bytes], bool] | None = None,
) -> Language:
    """One with a `title` has its grammar in the pack. `tests` is a pattern for the names of test files."""
    return Language(
        name=name,
        suffixes=tuple(suffixes.split()),
        claims=claims,
        interpreters=tuple(interpreters.split()),
        lowering=f"{__name__}.reader",
        rules=f"{__name__}.rules",
        extra=needs_the_pack(title) if title else None,
        is_outline=True,
        is_partly_read=True,
        tests=TestNames(files=tests),
        modules=Modules(import_runs_code=True),
    )


def _has(pattern: bytes) -> Callable[[bytes], bool]:
    return lambda source: bool(re.search(pattern, source))


LANGUAGES: Final = (
    _outline("clojure", ".clj .cljs .cljc", "Clojure", "bb"),
    _outline("elixir", ".ex .exs", interpreters="elixir"),
    _outline("erlang", ".erl .hrl", "Erlang", "escript", r"[^/]*_SUITE\.erl"),
    _outline("fortran", ".f90 .f95 .f03 .f08 .f", "Fortran"),
    # Shaders and Forth have this suffix too.
    _outline("fsharp", ".fs .fsx", "F#", claims=_has(rb"(?m)^\s*(?:module|namespace|open|let|type) ")),
    _outline("groovy", ".groovy", interpreters="groovy", tests=r"[^/]*(?:Tests?|Spec)\.groovy"),
    _outline("haskell", ".hs", "Haskell", "runhaskell", r"[^/]*Spec\.hs"),
    _outline("julia", ".jl", "Julia", "julia"),
    _outline("lua", ".lua", interpreters="lua luajit", tests=r"[^/]*_spec\.lua"),
    _outline("nix", ".nix", "Nix"),
    # So has MATLAB.
    _outline("objective-c", ".m .mm", tests=r"[^/]*Tests?\.mm?", claims=_has(rb"(?m)^\s*(?:#i[mn]|@i[mn])")),
    _outline("ocaml", ".ml", "OCaml", "ocaml"),
    _outline("pascal", ".pas .dpr .lpr", "Pascal"),
    _outline("perl", ".pl .pm .t", "Perl", "perl", r"[^/]*\.t"),
    _outline("powershell", ".ps1 .psm1", "PowerShell", "pwsh", r"[^/]*\.Tests\.ps1"),
    _outline("shell", ".sh .bash .zsh", interpreters="sh bash dash ksh zsh"),
    _outline("solidity", ".sol", "Solidity", tests=r"[^/]*\.t\.sol"),
    _outline("sql", ".sql"),
    _outline("terraform", ".tf", "Terraform"),
    _outline("zig", ".zig"),
)
