"""The routes, and what answers each."""

from __future__ import annotations

import mimetypes
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, Final, TypeVar

import msgspec
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from waybook import __version__, settings
from waybook.errors import Invalid, NotFound, Unavailable, WaybookError
from waybook.operations.api import Waybook
from waybook.operations.declaration import find
from waybook.operations.layout import Page
from waybook.store.memory.entries import namespaces
from waybook.surfaces import mcp, remote
from waybook.surfaces.http import arguments, openapi, paths
from waybook.surfaces.http.model_routes import ModelRoutes
from waybook.surfaces.http.pool import WaybookPool
from waybook.surfaces.http.replies import JSON, Health, Internal, failure

T = TypeVar("T")

_WEB: Final = Path(__file__).parent.with_name("web")
_QUERY_POOL_SIZE: Final = 6
_BROWSER_PATIENCE_SECONDS: Final = 1  # the page shows the index's progress, and asks again by itself
_HEALTH_SECONDS: Final = 6  # a little over what the store's pool waits for a connection


class Service:
    """`wait` lets background indexing finish. Health has its own pool, so load is not taken for death."""

    def __init__(
        self, folder: str, every_tool: bool, seconds: float, max_body: int, wait: remote.Wait
    ) -> None:
        self._queries = WaybookPool(folder, _QUERY_POOL_SIZE, seconds)
        self._health = WaybookPool(folder, 1, _HEALTH_SECONDS)
        self._model_routes = ModelRoutes(folder)
        self._wait = wait
        self._patience = min(remote.PATIENCE_SECONDS, seconds / 2)
        self._sessions = {
            read_only: StreamableHTTPSessionManager(
                mcp.server(self._describe, every_tool, read_only),
                json_response=True,
                stateless=True,
                max_request_body_size=max_body,
            )
            for read_only in (False, True)
        }

    def app(self, needs_token: bool) -> Starlette:
        # Windows may say text/plain, and a browser then refuses to run a module.
        mimetypes.add_type("text/javascript", ".js")
        mimetypes.add_type("text/css", ".css")
        routes = [
            Route(f"{paths.TOOLS}/{{name}}", self._post, methods=["POST"]),
            *(
                Route(prefix + path.replace("{id}", "{id:path}"), partial(self._get, name))
                for path, name in paths.GET_ROUTES.items()
                for prefix in (paths.API, "")
            ),
            Route(paths.AGENT, partial(_as_json, self._model_routes.ask), methods=["POST"]),
            Route(paths.INGEST, partial(_as_json, self._model_routes.ingest), methods=["POST"]),
            Route(paths.VIEWER, partial(_as_json, self._viewer), methods=["POST"]),
            Route("/mcp", _Mcp(self._sessions), methods=["POST"]),
            Route("/healthz", self._healthz),
            Route("/openapi.json", lambda request: Response(_description(needs_token), media_type=JSON)),
            Route("/", _page),
            Mount("/static", StaticFiles(directory=_WEB, check_dir=False)),
        ]
        handlers = dict.fromkeys((WaybookError, HTTPException, Exception), _failed)
        app = Starlette(routes=routes, exception_handlers=handlers, lifespan=self._lifespan)
        app.router.redirect_slashes = False  # behind a proxy, it would name the wrong scheme or host
        return app

    @asynccontextmanager
    async def _lifespan(self, app: Starlette) -> AsyncIterator[None]:
        async with self._sessions[False].run(), self._sessions[True].run():
            yield
        for pool in (self._queries, self._health, self._model_routes.pool):
            pool.close()

    async def _post(self, request: Request) -> Response:
        name = find(request.path_params["name"]).name
        return await self._call(request, name, await arguments.in_body(request))

    async def _get(self, name: str, request: Request) -> Response:
        return await self._call(request, name, arguments.in_url(request, find(name)))

    async def _call(self, request: Request, name: str, given: dict[str, Any]) -> Response:
        operation = remote.admit(name, given, request.state.read_only)
        named = operation.python_arguments(given)
        is_browser = "sec-fetch-site" in request.headers
        body = await self._run(
            name, lambda book: msgspec.json.encode(getattr(book, name)(**named)), is_browser
        )
        return Response(body, media_type=JSON)

    async def _describe(self, name: str, given: dict[str, Any]) -> str:
        return await self._run(name, lambda book: book.describe(name, given, Page()))

    async def _run(self, name: str, work: Callable[[Waybook], T], is_browser: bool = False) -> T:
        def after_indexing(book: Waybook) -> T:
            self._wait(name, min(self._patience, _BROWSER_PATIENCE_SECONDS) if is_browser else self._patience)
            return work(book)

        return await self._queries.run(after_indexing, find(name).writes)

    async def _viewer(self, request: Request) -> dict[str, object]:
        return {"read_only": request.state.read_only, **await self._queries.run(_choices)}

    async def _healthz(self, request: Request) -> Response:
        try:
            await self._health.run(_touch_stores)
        except WaybookError as error:  # its message may name a host or a role, and this route needs no token
            raise Unavailable("The store cannot be used just now. Any query's error says why.") from error
        return Response(msgspec.json.encode(Health("ok", __version__)), media_type=JSON)


class _Mcp:
    """A class, since Starlette hands a plain function a request and not the raw connection."""

    def __init__(self, sessions: dict[bool, StreamableHTTPSessionManager]) -> None:
        self._sessions = sessions

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._sessions[Request(scope).state.read_only].handle_request(scope, receive, send)


@cache
def _description(needs_token: bool) -> bytes:
    return msgspec.json.encode(openapi.document(needs_token))


def _touch_stores(book: Waybook) -> None:
    book.workspace.names()
    with book.workspace.memory.reading():
        pass


def _choices(book: Waybook) -> dict[str, object]:
    """What the page offers. Memory that cannot be read must not keep it from showing code."""
    names: list[str] = []
    with suppress(Unavailable), book.workspace.memory.reading() as connection:
        names = namespaces(connection)
    return {"scope": dict(settings.load(book.workspace.root).scope), "namespaces": names}


async def _as_json(answer: Callable[[Request], Awaitable[object]], request: Request) -> Response:
    return Response(msgspec.json.encode(await answer(request)), media_type=JSON)


async def _page(request: Request) -> Response:
    return FileResponse(_WEB / "index.html")


async def _failed(request: Request, error: Exception) -> Response:
    if isinstance(error, WaybookError):
        return failure(error)
    if not isinstance(error, HTTPException):
        return failure(Internal("This is a fault in waybook. The server's log has the details."))
    path = request.scope["path"][:200]
    if error.status_code == 405:
        allowed = (error.headers or {}).get("Allow", "GET, HEAD")
        return failure(Invalid(f"{path} takes {allowed}, not {request.method}."), 405, {"Allow": allowed})
    return failure(NotFound(f"Nothing is at {path}. /openapi.json lists the routes."))
