"""Where things are: the one table that the routes and their OpenAPI description share."""

from __future__ import annotations

from typing import Final

API: Final = "/api/v1"
TOOLS: Final = f"{API}/tools"
VIEWER: Final = f"{API}/viewer"  # for the web page alone, and so not in the description
AGENT: Final = f"{API}/agent/query"
INGEST: Final = f"{API}/ingest"

# Each is under API, and at the root as well.
GET_ROUTES: Final = {
    "/code/entities": "code_search",
    "/code/entity": "code_entity",
    "/code/neighbors": "code_neighbors",
    "/code/callers": "code_callers",
    "/code/callees": "code_callees",
    "/code/dependencies": "code_dependencies",
    "/code/dependents": "code_dependents",
    "/code-graph/explain": "code_explain",
    "/code-graph/path": "code_path",
    "/code-graph/impact": "code_impact",
    "/code-graph/important": "code_important",
    "/code-graph/stats": "code_stats",
    "/code-graph/ambiguous": "code_ambiguous_edges",
    "/code-graph/overview": "code_overview",
    "/memory/tree/{id}": "view_tree",
}
