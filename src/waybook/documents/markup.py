"""HTML, as the text that a browser would show."""

from __future__ import annotations

import re
from html.parser import HTMLParser
from typing import Final

from waybook.documents.passages import Block, Outline
from waybook.errors import Invalid

_UNSEEN: Final = frozenset({"script", "style", "template", "svg", "noscript"})
_LINES: Final = frozenset({"li", "tr", "dt", "dd", "option"})
_BLOCKS: Final = _LINES | frozenset(
    """address article aside blockquote body caption details div dl fieldset figcaption figure footer form
    header hr main nav ol p pre section summary table ul""".split()
)
_LEVELS: Final = {"title": 0, **{f"h{level}": level for level in range(1, 7)}}
_SPACE: Final = re.compile(r"\s+")


def of_html(text: str) -> list[Block]:
    reader = _Reader()
    # The parser takes quadratic time over openings that nothing closes.
    closed, bracket, rest = text.rpartition(">")
    try:
        reader.feed(closed + bracket + rest.replace("<", "&lt;"))
        reader.close()
    except AssertionError as error:  # its way of refusing a marked section, such as <![x[
        raise Invalid(f"it is not HTML ({error})") from error
    reader.flush()
    return reader.outline.blocks()


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.outline = Outline()
        self._parts: list[str] = []
        self._opened = ""
        self._unseen = 0
        self._verbatim = 0
        self._cells = 0
        self._title = ""

    def flush(self, opened: str = "") -> None:
        text = "".join(self._parts)
        text = text if self._verbatim else "\n".join(" ".join(line.split()) for line in text.split("\n"))
        if self._opened == "title":
            self._title = text
        if self._opened not in _LEVELS:
            self.outline.add(text, "\n" if self._opened in _LINES else "\n\n")
        elif self._opened == "title" or text != self._title:
            self.outline.heading(_LEVELS[self._opened], text)
        self._parts, self._opened, self._cells = [], opened, 0

    def _parts_text(self, tag: str) -> bool:
        """Word and Confluence wrap each cell's text in a paragraph, which must not break up the row."""
        return tag in _LEVELS or (tag in _BLOCKS and not (self._cells and tag not in ("tr", "table")))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._unseen += tag in _UNSEEN
        if self._unseen:
            return
        if self._parts_text(tag):
            self.flush(tag)
            self._verbatim += tag == "pre"
        elif tag in ("td", "th"):
            self._parts.append(" | " * bool(self._cells))
            self._cells += 1
        elif tag == "br" or tag in _BLOCKS:
            self._parts.append(" " if self._cells else "\n")
        elif tag == "img":
            self._parts.append(f" {dict(attrs).get('alt') or ''} ")

    def handle_endtag(self, tag: str) -> None:
        if self._unseen:
            self._unseen -= tag in _UNSEEN
        elif self._parts_text(tag):
            self.flush()
            self._verbatim = max(0, self._verbatim - (tag == "pre"))

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self._parts.append(data if self._verbatim else _SPACE.sub(" ", data))
