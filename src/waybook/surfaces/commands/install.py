"""`waybook install`."""

from __future__ import annotations

from waybook.surfaces.clients.catalogue import Client
from waybook.surfaces.clients.console import carry_out, client_command, project_root


@client_command("install")
def command(client: Client, user: bool, dry_run: bool) -> None:
    """Add waybook's MCP server and skill to a coding agent, for this project."""
    from waybook.surfaces.clients.plans import installing

    carry_out(
        installing(client, None if user else project_root()),
        dry_run,
        done=f"waybook is set up in {client.title}. {client.next_step}",
        needless=f"Nothing to change: waybook is already set up in {client.title}.",
    )
