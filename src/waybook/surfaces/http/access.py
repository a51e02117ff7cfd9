"""Who may ask: the tokens, and the checks that keep web sites away from a local server."""

from __future__ import annotations

import hashlib
import hmac
import ipaddress
import os
import re
from typing import Final

from starlette.datastructures import Headers

from waybook.errors import Invalid
from waybook.surfaces.http.replies import Unauthorized
from waybook.surfaces.remote import Forbidden

_HOST: Final = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9.-]+))(?::[0-9]+)?")


def is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return False


class Access:
    """`host` is the name that the server was asked to listen on."""

    def __init__(self, host: str) -> None:
        self._host = host.lower()
        self._full = _token("WAYBOOK_TOKEN")
        self._reading = _token("WAYBOOK_READ_TOKEN")
        if self._reading and self._full in (b"", self._reading):
            raise Invalid("WAYBOOK_READ_TOKEN needs a different WAYBOOK_TOKEN beside it. Set both.")

    @property
    def needs_token(self) -> bool:
        return bool(self._full)

    def check_host(self, headers: Headers) -> None:
        """A site can point its own name at 127.0.0.1. It cannot know a token, so then any name will do."""
        if self.needs_token:
            return
        match = _HOST.fullmatch(headers.get("host", "").lower())
        name = (match[1] or match[2]) if match else ""
        if not (name in ("localhost", self._host) or is_loopback(name)):
            raise Forbidden(
                "With no WAYBOOK_TOKEN, this server answers only to localhost. Use that name, or set a token."
            )

    def check_origin(self, headers: Headers) -> None:
        """Browsers say which site a request comes from; other clients send neither header."""
        site, origin = headers.get("sec-fetch-site"), headers.get("origin")
        if site is not None:
            is_own = site in ("same-origin", "none")
        else:
            own = [headers.get("host", "")]
            if self.needs_token:
                own += headers.get("x-forwarded-host", "").split(",")
            origins = {f"{scheme}://{name.strip().lower()}" for scheme in ("http", "https") for name in own}
            is_own = origin is None or origin.lower() in origins
        if not is_own:
            raise Forbidden("Other web sites may not ask. A proxy must pass on Host or set X-Forwarded-Host.")

    def is_read_only(self, headers: Headers) -> bool:
        if not self.needs_token:
            return False
        scheme, _, token = headers.get("authorization", "").partition(" ")
        given = _digest(token.strip().encode("latin-1"))
        is_full, is_reading = (hmac.compare_digest(given, known) for known in (self._full, self._reading))
        if scheme.lower() != "bearer" or not (is_full or is_reading):
            raise Unauthorized(
                "The token is missing or wrong. Send the header `Authorization: Bearer TOKEN`."
            )
        return not is_full


def _token(variable: str) -> bytes:
    token = os.environ.get(variable, "").strip()
    if not (token.isascii() and token.isprintable()):
        raise Invalid(f"{variable} must be printable ASCII, since it is sent in a header.")
    return _digest(token.encode()) if token else b""


def _digest(token: bytes) -> bytes:
    """Digests are all one length, so comparing them does not tell a token's length either."""
    return hashlib.sha256(token).digest()
