"""`waybook call`: operations by name, with JSON in and out."""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import msgspec

from waybook.errors import Invalid, WaybookError
from waybook.operations.api import Waybook

T = TypeVar("T")


class _Request(msgspec.Struct, forbid_unknown_fields=True):
    tool: str
    args: dict[str, Any] | None = None


def _decode(text: bytes, form: type[T], example: str) -> T:
    try:
        return msgspec.json.decode(text.removeprefix(codecs.BOM_UTF8), type=form)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Invalid(f"Bad JSON: {error}. Give an object such as {example}.") from error


def arguments_in(text: bytes) -> dict[str, Any]:
    return _decode(text, dict[str, Any], '{"q": "save"}')


def answers(book: Waybook, lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """A result or an error for each line that is not blank."""
    for line in lines:
        if line.strip():
            try:
                request = _decode(line, _Request, '{"tool": "code_search", "args": {"q": "save"}}')
                yield book.call(request.tool, request.args)
            except WaybookError as error:
                yield error.to_json()
