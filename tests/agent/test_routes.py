"""The server's routes for questions and uploads."""

import json

import pytest
from agent.scripted import call, refusal, reply
from surfaces.http_server import served

ASK, INGEST = "/api/v1/agent/query", "/api/v1/ingest"
COUNT = {"sql": "SELECT count(*) FROM task_traces"}


@pytest.fixture
def server(shop, scripted_openai):
    with served(
        shop.root, model="openai:scripted", token="full", read_token="reading", max_tool_calls=1
    ) as server:
        yield server


def test_a_question_is_answered_checked_and_held_to_the_server_s_ceiling(server, scripted_openai):
    scripted_openai.play(
        then=lambda r: reply(call("code_stats") if r.may_call else "main -> checkout -> unused")
    )
    question = {"question": "How does main reach unused?", "max_tool_calls": 99}
    for token, traces in (("reading", 0), ("full", 1)):
        answer = server.send("POST", ASK, question, token).json
        assert (answer["answer"], answer["tools"]) == (
            "main -> checkout [graph] -> unused [unconfirmed]",
            ["code_stats"],
        )
        assert server.call("search_sql", COUNT, token="full").json["rows"] == [[traces]]
    assert server.send("POST", ASK, question).status == 401
    for bad in ({}, {"question": " "}, {"question": "Why?", "model": "other"}, {"question": "\ud800"}):
        assert server.send("POST", ASK, bad, "full").failure == (400, "invalid")
    scripted_openai.play(refusal(401))
    assert server.send("POST", ASK, {"query": "Why?"}, "full").failure == (503, "unavailable")
    assert ASK in server.get("/openapi.json").json["paths"]


def test_an_upload_is_read_by_the_model_whose_failure_is_only_a_warning(server, scripted_openai):
    scores = {"relevance_score": 0.9, "importance_score": 0.2}
    replies = {"facts": [{"text": "It is hot.", **scores}]}, {"thought": "Tea.", **scores}
    scripted_openai.play(refusal(401), *(reply(json.dumps(each)) for each in replies))
    first, second = (
        server.send("POST", f"{INGEST}?name=a.txt", b"The tea is hot.", "full").json for _ in "12"
    )
    assert (first["created"], "send it again" in first["warning"]) == (True, True)
    assert (second["created"], second["facts"], "warning" in second) == (False, 1, False)
    assert server.send("POST", f"{INGEST}?name=b.txt&extract=false", b"More.", "full").json["created"]
    assert server.send("POST", f"{INGEST}?name=a.txt", b"Tea.", "reading").failure == (403, "forbidden")


def test_uploads_need_no_model_and_never_name_a_file_of_the_server(shop):
    shop.write({"private.txt": "The code is swordfish."})
    with served(shop.root) as server:
        sent = [
            server.send("POST", f"{INGEST}?name=a.csv", "item;price\r\ncafé;3".encode("utf-16")),
            server.send("POST", INGEST, {"name": "a.csv", "content": "item,price\ncafé,3"}),
            server.call("ingest", {"content": "item,price\ncafé,3", "format": "csv"}),
        ]
        assert [(each.json["id"], each.json["created"]) for each in sent[1:]] == [
            (sent[0].json["id"], False)
        ] * 2
        for reply_ in (
            server.send("POST", INGEST, {"path": "private.txt"}),
            server.send("POST", f"{INGEST}?path=private.txt", b""),
            server.call("ingest", {"path": "private.txt", "content": ""}),
            server.send(
                "POST", f"{INGEST}?name=a.txt", b"--x", Content_Type="multipart/form-data; boundary=x"
            ),
        ):
            assert reply_.failure == (400, "invalid")
        assert server.send("POST", f"{INGEST}?name=private.txt", b"").json["passages"] == 0
        assert server.call("recall_memory", {"query": "swordfish"}).json["items"] == []
        refused = server.send("POST", ASK, {"question": "Why?"})
        assert (refused.status, "Set WAYBOOK_MODEL" in refused.message) == (503, True)
