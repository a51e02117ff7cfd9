"""`waybook mcp`."""

from __future__ import annotations

import click


@click.command("mcp")
@click.option("--tools", type=click.Choice(["core", "all"]), default="core", show_default=True)
@click.pass_obj
def command(folder: str, tools: str) -> None:
    """Serve the operations to a coding agent, over MCP on standard input and output."""
    from waybook.surfaces.mcp import serve  # the SDK takes a second to import

    serve(folder, every_tool=tools == "all")
