import anyio
import pytest
from conftest import SHOP, Project
from surfaces.http_server import served

from waybook.errors import Invalid
from waybook.operations.api import in_order
from waybook.surfaces.http.access import Access

FULL, READING = "full-secret", "reading-secret"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    shop = Project(tmp_path_factory.mktemp("guarded") / "shop").write(SHOP)
    with served(shop.root, token=FULL, read_token=READING) as running:
        yield running


@pytest.mark.parametrize("token", [None, "", "wrong", FULL[:-1], FULL + "x", "é"])
def test_a_missing_or_wrong_token_is_refused(server, token):
    for method, path in [
        ("POST", "/api/v1/tools/code_stats"),
        ("GET", "/code-graph/stats"),
        ("POST", "/mcp"),
    ]:
        reply = server.send(method, path, token=token)
        assert reply.failure == (401, "unauthorized") and reply.headers["www-authenticate"] == "Bearer"


def test_what_needs_no_token_has_no_data(server):
    assert [server.get(path).status for path in ("/", "/static/index.html", "/healthz")] == [200] * 3
    assert server.get("/openapi.json").json["security"] == [{"token": []}]
    assert server.get("/static/../code-graph/stats").status == 404
    assert server.get("/code-graph/stats", Authorization=f"Basic {FULL}").status == 401


def test_a_server_with_a_token_works_behind_a_proxy(server):
    public = {"token": FULL, "Origin": "https://waybook.invalid"}
    assert server.call("code_stats", Host="waybook.invalid", **public).status == 200
    assert server.call("code_stats", X_Forwarded_Host="waybook.invalid", **public).status == 200
    assert server.call("code_stats", Sec_Fetch_Site="same-origin", **public).status == 200
    assert server.call("code_stats", Host="other.invalid", **public).failure == (403, "forbidden")


def test_the_read_token_only_reads(server):
    assert server.call("remember", {"content": "Totals are in cents"}, token=FULL).json["created"]
    assert len(server.call("recall_memory", {"query": "cents"}, token=READING).json["items"]) == 1
    for operation in in_order():
        assert (server.call(operation.name, token=READING).status == 403) == operation.writes
    assert server.call("search_sql", {"sql": "DELETE FROM entries"}, token=READING).status == 400


def test_the_read_token_only_reads_over_mcp(server):
    async def talk(token):
        async with server.mcp(token) as session:
            saved = await session.call_tool("remember", {"content": "Over MCP", "namespace": "mcp"})
            return saved, {tool.name for tool in (await session.list_tools()).tools}

    def kept():
        return server.call("recall_memory", {"query": "MCP", "namespace": "mcp"}, token=FULL).json["items"]

    saved, tools = anyio.run(talk, READING)
    assert saved.content[0].text.startswith("forbidden") and not kept()
    assert tools == {each.name for each in in_order() if each.core and not each.writes}
    saved, tools = anyio.run(talk, FULL)
    assert not saved.is_error and kept() and "remember" in tools


@pytest.mark.parametrize(("full", "reading"), [("", "a"), ("a", "a"), ("é", "")])
def test_tokens_that_would_not_protect_are_refused(monkeypatch, full, reading):
    monkeypatch.setenv("WAYBOOK_TOKEN", full)
    monkeypatch.setenv("WAYBOOK_READ_TOKEN", reading)
    with pytest.raises(Invalid, match="WAYBOOK_TOKEN"):
        Access("127.0.0.1")
