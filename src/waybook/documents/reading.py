"""A whole document: decoded, cleaned, read by its format, and hashed."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Final, NamedTuple

from waybook.documents import markup, prose, records, tables
from waybook.documents.encoding import Decoded, decode
from waybook.documents.kinds import MAX_BYTES, Format, format_of
from waybook.documents.passages import Block, pack
from waybook.errors import Invalid, TooLarge
from waybook.text import marked_encoding

MAX_PASSAGES: Final = 100_000
_READERS: Final[dict[Format, Callable[[str], Iterable[Block]]]] = {
    "text": prose.of_text,
    "markdown": prose.of_markdown,
    "log": prose.of_log,
    "html": markup.of_html,
    "json": records.of_json,
    "yaml": records.of_yaml,
    "csv": tables.of_csv,
}
_SIGNATURES: Final = (b"%PDF-", b"PK\x03\x04", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff", b"\xd0\xcf\x11\xe0")
_COLOURS: Final = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_LINE_ENDS: Final = re.compile(r"\r+\n|[\r\f]")
_UNPRINTED: Final = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ufeff\u200b\xad\ud800-\udfff]")
_IS_HTML: Final = re.compile(r"\s*<(?:!doctype html|html)\b", re.IGNORECASE)


class Document(NamedTuple):
    """`sha256` is of its passages, so it is the same however the file was saved."""

    name: str
    format: Format
    passages: list[str]
    sha256: str
    guessed_encoding: str


def read(
    name: str, content: bytes | str, form: Format | None = None, encoding: str | None = None
) -> Document:
    form = form or format_of(name)
    try:
        text, guess = _decoded(content, encoding, form in ("html", None))
        form = form or ("html" if _IS_HTML.match(text) else "text")
        passages = _passages(text, form)
    except (Invalid, TooLarge) as error:
        raise type(error)(f"Cannot ingest {name}: {error.message}.") from error
    digest = hashlib.sha256("\0".join(passages).encode()).hexdigest()
    return Document(name, form, passages, digest, guess)


def _decoded(content: bytes | str, encoding: str | None, may_be_html: bool) -> Decoded:
    if len(content) > MAX_BYTES:
        raise TooLarge(f"it is over {MAX_BYTES >> 20} MB; split it")
    if isinstance(content, bytes) and not encoding and _is_binary(content):
        raise Invalid("it is not text; save it as text, Markdown, HTML or CSV first")
    text, guess = decode(content, encoding, may_be_html) if isinstance(content, bytes) else (content, "")
    lines = _clean(_COLOURS.sub("", text)).split("\n")
    return Decoded("\n".join(line.rstrip(" ") if line.strip() else "" for line in lines), guess)


def _is_binary(data: bytes) -> bool:
    """A log that was cut short may have runs of NUL, so those do not count."""
    head = data[:8192].replace(b"\0", b"")
    odd = len(re.findall(rb"[\x01-\x06\x0e-\x19]", head))
    return data.startswith(_SIGNATURES) or (not marked_encoding(data) and odd > 2 + len(head) / 50)


def _clean(text: str) -> str:
    return unicodedata.normalize("NFC", _UNPRINTED.sub("", _LINE_ENDS.sub("\n", text)).replace("\xa0", " "))


def _passages(text: str, form: Format) -> list[str]:
    found: list[str] = []
    try:
        for passage in pack(_READERS[form](text)):
            if cleaned := _clean(passage).strip():  # again, for what was written as an escape
                found.append(cleaned)
            if len(found) > MAX_PASSAGES:
                raise TooLarge(f"it has over {MAX_PASSAGES:,} passages; split it")
    except Invalid as error:
        raise Invalid(f"{error.message}. Correct it, or give the format `text`") from error
    return found
