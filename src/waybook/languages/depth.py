"""Keeping facts shallow, however deeply their source is nested, so that no reader needs a deep stack."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, Final, TypeVar

from msgspec import Raw, Struct, msgpack
from msgspec.structs import replace

S = TypeVar("S", bound=Struct)

_GROUP: Final = 15  # the longest list whose MessagePack header is one byte
_LARGE_BYTES: Final = 1500  # a smaller group cannot be more than a few hundred levels deep
_KEPT_DEPTH: Final = 120


def encoded(records: list[S]) -> Raw:
    """Definitions or steps in MessagePack. In a very deep expression, the innermost levels become unknown."""
    parts = [b"\xdd", len(records).to_bytes(4)]
    for start in range(0, len(records), _GROUP):
        group = records[start : start + _GROUP]
        try:
            data = msgpack.encode(group)
        except RecursionError:
            data = None
        if data is None or len(data) > _LARGE_BYTES:
            data = msgpack.encode([_limited(record) for record in group])
        parts.append(data[1:])
    return Raw(b"".join(parts))


def _limited(record: S) -> S:
    with suppress(RecursionError):
        if len(msgpack.encode(record)) <= _LARGE_BYTES:
            return record
    cut: S = _cut(record, 0)
    return cut


def _cut(part: Any, depth: int, is_needed: bool = False) -> Any:
    if type(part) is tuple:
        return tuple([_cut(item, depth) for item in part])
    if not isinstance(part, Struct):
        return part
    if depth > _KEPT_DEPTH and not is_needed:
        return None
    fields = ((name, getattr(part, name)) for name in part.__struct_fields__)
    return replace(part, **{name: _cut(value, depth + 1, name == "call") for name, value in fields if value})
