"""What every request passes before it is routed: the checks of access, and the limits on its body."""

from __future__ import annotations

import asyncio
from typing import Final

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from waybook.errors import Invalid, TooLarge, WaybookError
from waybook.surfaces.http.access import Access
from waybook.surfaces.http.replies import failure

_PUBLIC: Final = ("/", "/healthz", "/openapi.json", "/favicon.ico")
_BODY_SECONDS: Final = 60
_HEADERS: Final = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        b"base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
]


class Gate:
    """It leaves `read_only` in the request's state."""

    def __init__(self, app: ASGIApp, access: Access, max_body: int) -> None:
        self._app = app
        self._access = access
        self._max_body = max_body

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = Request(scope, receive)
        is_public = scope["path"] in _PUBLIC or scope["path"].startswith("/static/")
        caching = (b"cache-control", b"no-cache" if is_public else b"no-store")

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS, caching]
            await send(message)

        try:
            self._access.check_host(request.headers)
            if not is_public:
                self._access.check_origin(request.headers)
                request.state.read_only = self._access.is_read_only(request.headers)
            body = b"" if is_public else await self._body(request)
        except ClientDisconnect:
            return
        except WaybookError as error:
            await failure(error)(scope, receive, send_guarded)
            return
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, replay, send_guarded)

    async def _body(self, request: Request) -> bytes:
        too_large = TooLarge(f"The body is over {self._max_body // 2**20} MB, the server's --max-body-mb.")
        if int(request.headers.get("content-length", 0)) > self._max_body:
            raise too_large
        body = bytearray()
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > self._max_body:
                        raise too_large
        except TimeoutError:
            raise Invalid(f"The body did not arrive within {_BODY_SECONDS} s. Send it again.") from None
        return bytes(body)
