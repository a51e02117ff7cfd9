"""What frameworks call, provide and write, beyond what their languages show. Each is one module.

A framework is recognised by what a name resolves to, such as `pytest.fixture`, and never by its spelling.
`rows.py` has the general rules, of which most frameworks need only a table.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Final

from waybook.frameworks.detection import Detection
from waybook.frameworks.linking import GeneralRows
from waybook.frameworks.routing import Routing
from waybook.frameworks.rows import Framework, Returns
from waybook.frameworks.wrappers import Wrappers
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.extension import Extension
from waybook.resolve.wiring import Wrapper

# By the name of their language's family. Each module has a `FRAMEWORK`.
_MODULES: Final = {
    "csharp": ("injection.aspnet", "razor", "dotnet.aspnet", "dotnet.entity_framework", "dotnet.mediatr"),
    "dart": ("widgets:FLUTTER",),
    "go": ("go.chi", "go.echo", "go.gin", "go.gorilla", "go.gorm", "go.net_http"),
    "java": (
        *("jvm.jpa", "jvm.mybatis"),
        *("injection.spring", "injection.dagger", "injection.koin"),
        "jvm.ktor",
        *("jvm.jaxrs", "jvm.rest_assured", "jvm.spring_events", "jvm.spring_web", "jvm.validation"),
        "lombok",
        "views.spring",
    ),
    "javascript": (
        *("injection.angular", "injection.nestjs"),
        "angular_templates",
        *("frontend.pinia", "frontend.react", "frontend.redux", "frontend.zustand"),
        *("node.events", "node.express", "node.fastify", "node.file_routes", "node.hono", "node.nest"),
        *("node.prisma", "node.supertest", "node.typeorm"),
        "trpc",
    ),
    "php": ("injection.laravel", "laravel", "laravel.eloquent", "symfony", "symfony.doctrine", "views.php"),
    "python": (
        *(f"django{part}" for part in ("", ".forms", ".models", ".queries", ".rest", ".settings", ".views")),
        *("celery", "fastapi", "flask", "pydantic", "pytest", "reflection", "sqlalchemy"),
        "views.python",
    ),
    "ruby": ("rails", "rails.records", "views.rails"),
    "rust": ("rust.actix", "rust.axum"),
    "swift": ("widgets:SWIFT_UI",),
}
# What crosses to another service or language, by package and family. A module that has both sides of a
# bridge names each one's record after a colon.
_CROSSINGS: Final = {
    "http": {family: family for family in "csharp go java javascript php python ruby rust".split()},
    "grpc": {"c": "cpp"} | {family: family for family in "csharp go java javascript python rust".split()},
    "messages": {family: family for family in "csharp go java javascript python".split()},
    "bridges": {
        "c": "cgo:C cpython jni:C napi r:C",
        "go": "cgo:GO",
        "java": "jni:JAVA",
        "javascript": "node tauri:JAVASCRIPT",
        "python": "python",
        "r": "r:R",
        "rust": "napi_rs pyo3 tauri:RUST",
    },
    "graphql": {
        "csharp": "documents hot_chocolate",
        "go": "documents gqlgen",
        "graphql": "documents",
        "java": "documents spring",
        "javascript": "documents decorators generated resolver_maps",
        "php": "documents lighthouse",
        "python": "documents ariadne graphene strawberry",
        "ruby": "documents ruby",
    },
}
_IN_EVERY_LANGUAGE: Final = ("environment", "sql", "http.generated", "http.forms")


@cache
def frameworks_of(family: str) -> tuple[Framework, ...]:
    crossings = (
        f"{package}.{name}" for package, by in _CROSSINGS.items() for name in by.get(family, "").split()
    )
    parts = (name.partition(":") for name in (*_MODULES.get(family, ()), *crossings, *_IN_EVERY_LANGUAGE))
    return tuple(
        getattr(import_module(f"{__name__}.{name}"), record or "FRAMEWORK") for name, _, record in parts
    )


def extensions(
    family: str, evaluator: Evaluator, own: Framework, wrappers: Iterable[Wrapper] = ()
) -> list[Extension]:
    """`own` has the repository's own rows."""
    frameworks = (*frameworks_of(family), *([own] if own.rows else ()))
    general = GeneralRows(evaluator, [row for each in frameworks for row in each.rows])
    general.watches_entities = bool(own.rows)
    found = [
        general,
        Routing(evaluator, [row for each in frameworks if not each.routing for row in each.rows]),
    ]
    owners: dict[str, str] = {}
    for each in frameworks:
        coded = [each.extension(evaluator)] if each.extension else []
        coded += [each.routing(evaluator, each.rows)] if each.routing else []
        owners |= {
            name: each.name for row in each.rows for name in row.names() if not isinstance(row, Returns)
        }
        owners |= {name: each.name for extension in coded for name in extension.watched}
        found += coded
    return [*found, Detection(evaluator, owners), Wrappers(evaluator, wrappers)]
