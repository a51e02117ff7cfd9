"""Results and errors as HTTP responses."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Final

from msgspec import Struct
from starlette.responses import Response

from waybook.errors import WaybookError

JSON: Final = "application/json"
STATUSES: Final = {
    "invalid": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "ambiguous": 409,
    "conflict": 409,
    "too_large": 413,
    "internal": 500,
    "unavailable": 503,
}
_HEADERS: Final = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "2"}}


class Health(Struct):
    status: str
    version: str


class Unauthorized(WaybookError):
    """The token is missing or wrong."""

    code = "unauthorized"


class Internal(WaybookError):
    """A fault of waybook's own."""

    code = "internal"


def failure(error: WaybookError, status: int = 0, headers: Mapping[str, str] | None = None) -> Response:
    status = status or STATUSES[error.code]
    # A message may quote half of a surrogate pair, which only an escape can carry.
    return Response(json.dumps(error.to_json()), status, headers or _HEADERS.get(status), JSON)
