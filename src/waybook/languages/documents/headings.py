"""Where a document's headings are."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Final, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FRONT_MATTER: Final = re.compile(r"\A(---|\+\+\+) *\n(?:.*\n){0,200}?\1 *$", re.MULTILINE)
_ADORNMENT: Final = re.compile(r"([!-/:-@\[-`{-~])\1+\s*")
_LONG_ADORNMENT: Final = 4  # from here on, one that is shorter than its title still makes a heading


class Heading(NamedTuple):
    """It takes the lines from `start` up to `end`, counted from 0."""

    level: int
    title: str
    start: int
    end: int


def without_front_matter(text: str) -> str:
    return _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)


@cache
def _markdown() -> MarkdownIt:
    from markdown_it import MarkdownIt  # linking needs this package too, but never the parser

    return MarkdownIt("commonmark").disable("inline")


def in_markdown(lines: list[str]) -> Iterator[Heading]:
    tokens = _markdown().parse("\n".join(lines))
    for token, following in pairwise(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            yield Heading(int(token.tag[1]), following.content, token.map[0], token.map[1])


def in_restructuredtext(lines: list[str]) -> Iterator[Heading]:
    """A heading's level is the order in which its style first appears."""
    styles: dict[tuple[str, bool], int] = {}
    free = 0  # the first line that no heading has taken
    for number, line in enumerate(lines):
        if number <= free or not _ADORNMENT.fullmatch(line):
            continue
        title, underline = lines[number - 1], line.rstrip()
        has_overline = number - 2 >= free and lines[number - 2].rstrip() == underline
        start = number - 1 - has_overline
        if not title.strip() or _ADORNMENT.fullmatch(title) or (title[0].isspace() and not has_overline):
            continue
        before = lines[start - 1] if start > free else ""
        is_apart = not before.strip() or before[0].isspace() or before.startswith("..")
        if is_apart and len(underline) >= min(len(title.strip()), _LONG_ADORNMENT):
            level = styles.setdefault((underline[0], has_overline), len(styles) + 1)
            free = number + 1
            yield Heading(level, title.strip(), start, free)
