"""An operation's arguments, from a JSON body or from a query string."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cache
from typing import Any, Final, NoReturn
from urllib.parse import parse_qsl

import msgspec
from starlette.requests import Request

from waybook.errors import Invalid
from waybook.operations.declaration import Operation

_TYPES: Final = {"integer": int, "number": float, "boolean": bool}


async def in_body(request: Request) -> dict[str, Any]:
    """Whatever its Content-Type says: it is Origin that keeps other sites' forms out."""
    if request.scope["query_string"]:
        raise Invalid("This route takes its parameters in a JSON body, and none in the URL.")
    try:
        body = await request.body()
        found = json.loads(body.strip() or b"{}", object_pairs_hook=once_each, parse_constant=_no_constant)
    except (ValueError, RecursionError) as error:
        raise Invalid(f"The body is not JSON: {error}. Send an object of parameters.") from error
    if not isinstance(found, dict):
        raise Invalid('The body must be a JSON object of parameters, such as {"id": "Store.save"}.')
    return found


def pairs_in_url(request: Request) -> list[tuple[str, str]]:
    try:
        query = request.scope["query_string"].decode()
        return [*request.path_params.items(), *parse_qsl(query, keep_blank_values=True, errors="strict")]
    except UnicodeDecodeError as error:
        raise Invalid(
            "The query string is not UTF-8. Percent-encode the UTF-8 bytes of each value."
        ) from error


def in_url(request: Request, operation: Operation) -> dict[str, Any]:
    """A list is its parameter repeated. Commas part a list's choices too."""
    schemas = _schemas(operation)
    lists: dict[str, list[str]] = {}
    scalars: list[tuple[str, object]] = []
    for name, text in pairs_in_url(request):
        schema = schemas.get(name, {})  # the operation refuses an unknown one, and names those that it takes
        if schema.get("type") == "array":
            lists.setdefault(name, []).extend(text.split(",") if "enum" in schema["items"] else [text])
            continue
        try:
            scalars.append(
                (name, msgspec.convert(text, _TYPES.get(schema.get("type", ""), str), strict=False))
            )
        except msgspec.ValidationError as error:
            raise Invalid(f"Bad `{name}`: {text[:40]!r} is no {schema['type']}.") from error
    return once_each(scalars) | lists


def once_each(pairs: Sequence[tuple[str, Any]]) -> dict[str, Any]:
    found = {}
    for name, value in pairs:
        if name in found:
            raise Invalid(f"`{name}` is given twice. Give it once.")
        found[name] = value
    return found


@cache
def _schemas(operation: Operation) -> dict[str, dict[str, Any]]:
    return {parameter.name: parameter.schema for parameter in operation.parameters}


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is no JSON number")
