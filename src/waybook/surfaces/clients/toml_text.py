"""Editing one table of a TOML text, and no other character."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import tomlkit

from waybook.surfaces.clients.files import line_end_of


def load(text: str) -> dict[str, Any]:
    return tomllib.loads(text)


def put(text: str, path: Sequence[str], value: object) -> str:
    line_end = line_end_of(text)
    if isinstance(value, dict):
        table = f"[{'.'.join(path)}]\n{tomlkit.dumps(value)}"
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        appended = text + (gap + table).replace("\n", line_end)
        with suppress(tomllib.TOMLDecodeError):  # its parent is an inline table, which no header may extend
            load(appended)
            return appended
        value, fields = tomlkit.inline_table(), value
        value.update(fields)
    document = _editable(text)
    _parent(document, path)[path[-1]] = value
    edited = tomlkit.dumps(document)
    return edited if line_end == "\n" else re.sub(r"(?<!\r)\n", line_end, edited)


def drop(text: str, path: Sequence[str]) -> str:
    """By statements, since tomlkit would also take the comments that stand above the next table."""
    kept: list[str] = []
    header: list[str] = []
    for statement, data in _statements(text):
        is_header = statement.lstrip().startswith("[")
        keys = _keys(data) if is_header else header + _keys(data)
        header = keys if is_header else header
        if data and keys[: len(path)] == list(path):
            if is_header and kept and not kept[-1].strip():
                kept.pop()
        elif not is_header and not header and path[-1] in data.get(path[0], ()):
            document = _editable(statement)  # one inline table holds all the servers
            del _parent(document, path)[path[-1]]
            kept.append(tomlkit.dumps(document))
        else:
            kept.append(statement)
    return "".join(kept)


def _editable(text: str) -> tomlkit.TOMLDocument:
    document = tomlkit.parse(text)
    if tomlkit.dumps(document) != text:
        raise ValueError("its tables are in an order that an edit would change")
    return document


def _parent(table: Any, path: Sequence[str]) -> Any:
    for key in path[:-1]:
        table = table[key]
    return table


def _statements(text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each header, pair, comment or blank line: the fewest lines that are TOML by themselves."""
    statement = ""
    for line in re.findall(r"[^\n]*\n|[^\n]+", text):
        statement += line
        try:
            data = load(statement)
        except tomllib.TOMLDecodeError:
            continue
        yield statement, data
        statement = ""


def _keys(data: object) -> list[str]:
    """The keys that lead to all of a statement's content."""
    keys = []
    while isinstance(data, dict) and len(data) == 1:
        ((key, data),) = data.items()
        keys.append(key)
    return keys
