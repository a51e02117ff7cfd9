"""`waybook uninstall`."""

from __future__ import annotations

from waybook.surfaces.clients.catalogue import Client
from waybook.surfaces.clients.console import carry_out, client_command, project_root


@client_command("uninstall")
def command(client: Client, user: bool, dry_run: bool) -> None:
    """Take out of a coding agent what `install` added. The graph and the memory stay."""
    from waybook.surfaces.clients.plans import uninstalling

    where = "your own" if user else "this project's"
    carry_out(
        uninstalling(client, None if user else project_root()),
        dry_run,
        done=f"waybook is removed from {client.title}.",
        needless=f"Nothing to change: waybook is not in {where} configuration of {client.title}.",
    )
