"""The formats that documents come in, and which one a name stands for."""

from __future__ import annotations

import re
from typing import Final, Literal

Format = Literal["text", "markdown", "html", "json", "yaml", "csv", "log"]

MAX_BYTES: Final = 16 * 2**20
_SUFFIXES: Final[dict[Format, str]] = {
    "text": "txt text rst adoc asciidoc org",
    "markdown": "md markdown mdx mdown",
    "html": "html htm xhtml",
    "json": "json jsonl ndjson jsonc json5",
    "yaml": "yaml yml",
    "csv": "csv tsv",
    "log": "log out",
}
_BY_SUFFIX: Final = {suffix: form for form, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_ROTATED: Final = re.compile(r"\.log[.-][\d._-]+\Z")
_PLAIN_NAMES: Final = frozenset({"readme", "changelog", "changes", "notes", "todo", "faq", "news"})


def format_of(name: str) -> Format | None:
    base = name.replace("\\", "/").rpartition("/")[2].lower()
    if _ROTATED.search(base):
        return "log"
    return "text" if base in _PLAIN_NAMES else _BY_SUFFIX.get(base.rpartition(".")[2] * ("." in base))
