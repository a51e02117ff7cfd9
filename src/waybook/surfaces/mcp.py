"""The MCP server on standard input and output. Each tool is an operation, and answers in compact text."""

from __future__ import annotations

from typing import Any, Final

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from waybook import __version__
from waybook.errors import Invalid, WaybookError
from waybook.indexing.follower import Follower
from waybook.operations.api import Waybook
from waybook.operations.declaration import OPERATIONS, REQUIRED, Operation, find
from waybook.operations.memories import Removed
from waybook.operations.page import Page

_PATIENCE_SECONDS: Final = 10  # how long a call waits for the first index: well inside clients' time-outs
_SELF_EVIDENT: Final = frozenset(
    {"repo", "namespace", "limit", "idempotency_key", "title", "include_keywords"}
)
_INSTRUCTIONS: Final = (
    "A map of this repository that follows edits by itself, and a memory of earlier tasks. Start a task "
    "by asking for its context and recalling what is known. While you work, use the map before reading "
    "files: to find code, see what calls it, trace how one function reaches another, and see what a change "
    "affects. An edge with no mark is certain; check a guess in the source. At the end, save what you "
    "learned, and record which code the task needed, so that the next one starts better."
)


def tool(operation: Operation) -> types.Tool:
    schema: dict[str, Any] = {
        "type": "object",
        "properties": {
            parameter.name: parameter.schema for parameter in operation.parameters if not parameter.is_local
        },
        "required": [parameter.name for parameter in operation.parameters if parameter.default is REQUIRED],
    }
    # The server checks bounds, and its errors state them; a list of tools is paid for in every request.
    for name, described in schema["properties"].items():
        for detail in ("minimum", "maximum", "minLength", "maxLength", "additionalProperties"):
            described.pop(detail, None)
        if name in _SELF_EVIDENT:
            schema["properties"][name] = {"type": described["type"]}
    hints = types.ToolAnnotations(read_only_hint=True)
    if operation.writes:
        hints = types.ToolAnnotations(destructive_hint=operation.result_type is Removed)
    return types.Tool(name=operation.name, description=operation.help, input_schema=schema, annotations=hints)


def serve(folder: str, every_tool: bool) -> None:
    book = Waybook(folder)
    with Follower(book.workspace.root) as follower:
        anyio.run(_run, _server(book, follower, every_tool))


def _server(book: Waybook, follower: Follower, every_tool: bool) -> Server[Any]:
    def answer(name: str, arguments: dict[str, Any]) -> str:
        for parameter in find(name).parameters:
            if parameter.is_local and parameter.name in arguments:
                raise Invalid(
                    f"`{parameter.name}` names a file, so only the command line and Python take it."
                )
        follower.wait(_PATIENCE_SECONDS)
        return book.describe(name, arguments, Page())

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[tool(each) for each in OPERATIONS.values() if every_tool or each.core]
        )

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            text = await anyio.to_thread.run_sync(
                answer, params.name, params.arguments or {}, abandon_on_cancel=True
            )
        except WaybookError as error:
            return types.CallToolResult(
                content=[types.TextContent(text=f"{error.code}: {error}")], is_error=True
            )
        return types.CallToolResult(content=[types.TextContent(text=text)])

    return Server(
        "waybook",
        version=__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def _run(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
