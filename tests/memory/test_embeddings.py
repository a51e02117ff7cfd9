import pytest

import waybook

pytestmark = pytest.mark.usefixtures("each_store")
pytest.importorskip("onnxruntime", reason="embeddings need the extra `embed`")


def test_embeddings_find_other_words_for_the_same_thing_only_when_turned_on(project, monkeypatch):
    book = project.open()
    book.remember("The automobile broke down on the highway", id="car")
    book.remember("Invoices are sent monthly", id="bills")
    assert book.recall_memory("car trouble").items == []
    monkeypatch.setenv("WAYBOOK_EMBEDDINGS", "on")
    try:
        book.recall_memory("anything")
    except waybook.Unavailable as error:
        pytest.skip(f"the model cannot be downloaded: {error}")
    assert [item.id for item in book.recall_memory("car trouble").items] == ["car"]
    book.forget("car")
    book.remember("My vehicle has an engine fault", id="engine")
    assert [item.id for item in project.open().recall_memory("car trouble").items] == ["engine"]
    assert book.recall_memory("car trouble", namespace="other").items == []


def test_a_model_that_cannot_be_loaded_is_named(project, monkeypatch, tmp_path):
    monkeypatch.setenv("WAYBOOK_EMBEDDINGS", str(tmp_path))
    with pytest.raises(waybook.Unavailable, match="WAYBOOK_EMBEDDINGS"):
        project.open().recall_memory("anything")


def test_a_repository_cannot_turn_them_on(project):
    with pytest.raises(waybook.Invalid, match="embeddings"):
        project.write({"waybook.toml": "embeddings = true"}).open().recall_memory("anything")
