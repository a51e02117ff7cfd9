"""Bytes as people save them, to text: contents with LF line ends, and file names."""

from __future__ import annotations

import codecs
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Final

_MARKS: Final = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT: Final = re.compile("[\ud800-\udfff]")
_CODING_LINE: Final = re.compile(rb"(?:.*\n)?[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)")


def decode(data: bytes) -> str:
    return _to_text(data).replace("\r\n", "\n").replace("\r", "\n")


def marked_encoding(data: bytes) -> str | None:
    """The one that a byte-order mark names, or UTF-16 where every other byte is zero."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:200]
    for encoding, high, low in (("utf-16-le", head[1::2], head[::2]), ("utf-16-be", head[::2], head[1::2])):
        if high.count(0) > len(high) * 0.6 and 0 not in low and len(data) % 2 == 0:
            return encoding
    return None


def _to_text(data: bytes) -> str:
    if marked := marked_encoding(data):
        return data.decode(marked, errors="replace")
    declared = _CODING_LINE.match(data[:1000])
    for encoding in (*([declared[1].decode()] if declared else []), "utf-8"):
        with suppress(UnicodeError, LookupError):
            return data.decode(encoding)
    return data.decode("cp1252", errors="replace")


def name_as_text(path: str) -> str:
    """A name read as UTF-8, whatever the locale. Bytes at fault are written as in a URL: `caf%E9.py`."""
    if path.isascii():
        return path
    data = os.fsencode(path)
    with suppress(UnicodeError):
        return data.decode()
    text = data.replace(b"%", b"%25").decode(errors="surrogateescape")
    return _NOT_TEXT.sub(lambda found: f"%{ord(found[0]) & 0xFF:02X}", text)


def on_disk(root: Path, path: str) -> Path:
    """The file that a name from `name_as_text` stands for."""
    plain = root / os.fsdecode(path.encode())
    if "%" not in path or os.path.lexists(plain):
        return plain
    name = os.fsdecode(re.sub(rb"%([0-9A-F]{2})", lambda code: bytes([int(code[1], 16)]), path.encode()))
    return root / name if name_as_text(name) == path else plain
