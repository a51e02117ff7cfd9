"""Ktor's routes. A function that extends `Route` is mounted where it is called."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from waybook.frameworks.detection import note_use
from waybook.frameworks.jvm import blocks, controllers
from waybook.frameworks.linking import call_at, use_of
from waybook.frameworks.routers import Routers, given_to
from waybook.frameworks.routes import Request
from waybook.frameworks.routing import ids, methods_in
from waybook.frameworks.rows import Framework
from waybook.frameworks.uses import Use
from waybook.resolve.extension import WatchedCall
from waybook.resolve.facts import last_name
from waybook.resolve.rows import Linked
from waybook.resolve.symbols import Symbol, Unit
from waybook.resolve.wiring import Declared, Mounted

_VERBS: Final = ("get", "post", "put", "patch", "delete", "head", "options")
_SOCKETS: Final = ("webSocket", "sse")
_BLOCK: Final = ("{}", "body", "build")
_PATH: Final = (0, "path")


class _Routes(controllers.Requests):
    def link_calls(self, unit: Unit, calls: Sequence[WatchedCall], linked: Linked) -> None:
        super().link_calls(unit, calls, linked)
        evaluator, defs = self.evaluator, unit.interface.defs
        if not any(blocks.imports_from(defs, f"io.ktor.{part}") for part in ("server.", "routing")):
            return
        note_use(linked, "Ktor")
        uses = {
            n: use_of(evaluator, call_at(evaluator, unit, n, "")) for n, _ in blocks.bare_calls(evaluator)
        }
        groups = [n for n, use in uses.items() if blocks.bare_name(use.call.callee) in ("route", "routing")]
        routers = Routers(evaluator, unit, groups, groups)
        for index, use in uses.items():
            name, line = blocks.bare_name(use.call.callee), use.site[0]
            parent = routers.group_around(index) or given_to(use.scope)
            if own := self._extensions_called(use, linked):
                linked.wiring.mounts += (
                    Mounted(parent, given_to(each), "", line, is_same=True) for each in own
                )
            elif index in groups:
                above = parent if name == "route" else ""
                linked.wiring.mounts.append(Mounted(above, routers.made_at(index), use.text(_PATH), line))
            elif name in (*_VERBS, *_SOCKETS) and (handlers := ids(use.functions(_BLOCK))):
                # `get<Articles> { }` has its path in an annotation of that class, which is not read.
                is_at_parent = not (use.arguments(_PATH) or (use.call.type_args and name != "post"))
                method = "GET" if name in _SOCKETS else methods_in([name])[0]
                linked.wiring.routes += (
                    Declared(parent, method, path, line, handlers, (), "")
                    for path in ([""] if is_at_parent else use.texts(_PATH))
                )

    def _extensions_called(self, use: Use, linked: Linked) -> list[Symbol]:
        """The repository's own functions on `Route` that this call reaches."""
        evaluator = self.evaluator
        named = evaluator.program.functions(evaluator.rules, last_name(use.call.callee))
        on_routes = {
            each.id: each
            for each in named
            if any(p.name == "this" and p.spelling in ("Route", "Routing") for p in each.definition.params)
        }
        return [
            on_routes[key[1]]
            for key, (_, sites) in (linked.edges.items() if on_routes else ())
            if key[1] in on_routes and key[2] == "calls" and use.site in sites
        ]


FRAMEWORK: Final = Framework(
    "Ktor",
    rows=(
        Request(f"io.ktor.client.HttpClient.{{{','.join(_VERBS)}}}", (0, "urlString"), may_have_base=True),
    ),
    routing=_Routes,
)
