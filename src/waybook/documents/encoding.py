"""A document's bytes as text. Unlike source code, prose often comes in a country's own code page."""

from __future__ import annotations

import codecs
import re
from contextlib import suppress
from typing import Final, NamedTuple

from waybook import text
from waybook.errors import Invalid

_WESTERN: Final = "cp1252"
_DECLARED: Final = re.compile(rb"""<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w-]+)""", re.I)
_FEW: Final = 3  # accents that fit any code page, and then the Western one is by far the likeliest


class Decoded(NamedTuple):
    """`guess` names the encoding, if nothing in the file did."""

    text: str
    guess: str = ""


def decode(data: bytes, encoding: str | None, is_html: bool) -> Decoded:
    if encoding:
        try:
            return Decoded(data.decode(encoding))
        except LookupError:
            raise Invalid(f"there is no encoding {encoding!r}; give one such as cp1251 or cp932") from None
        except ValueError as error:
            raise Invalid(f"it is not {encoding} ({error})") from None
    if wide := text.marked_encoding(data):
        return Decoded(data.decode(wide, errors="replace"))
    lenient = data.decode(errors="surrogateescape")
    if not (faults := len(re.findall("[\udc80-\udcff]", lenient))):
        return Decoded(lenient)
    if len(lenient) - len(lenient.encode("ascii", "ignore")) >= 2 * faults:  # as in a log with two writers
        return Decoded(re.sub("[\udc80-\udcff]", lambda bad: _western(ord(bad[0]) & 0xFF), lenient))
    if is_html and (declared := _DECLARED.search(data[:4096])):
        with suppress(LookupError, ValueError):
            name = codecs.lookup(declared[1].decode()).name
            if not name.startswith("utf"):  # browsers take Latin-1 for Windows' superset of it
                return Decoded(data.decode(_WESTERN if name in ("iso8859-1", "ascii") else name))
    guess = _WESTERN if faults <= _FEW and not re.search(rb"[\x80-\xff]{3}", data) else _guess(data)
    return Decoded(data.decode(guess, errors="replace"), guess)


def _western(byte: int) -> str:
    return bytes([byte]).decode(_WESTERN, errors="replace")


def _guess(data: bytes) -> str:
    import chardet

    telling = b"\n".join(line for line in data.splitlines() if not line.isascii())
    era = chardet.EncodingEra.MODERN_WEB
    name = chardet.detect(telling, encoding_era=era, prefer_superset=True, compat_names=False)["encoding"]
    return name if name and not name.startswith(("utf", "ascii")) else _WESTERN
