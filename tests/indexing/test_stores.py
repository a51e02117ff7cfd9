"""Many repositories in one store: a shared data folder, or PostgreSQL."""

import io
import shutil
import threading

import pytest

import waybook
from waybook.operations.api import Waybook
from waybook.store.graph import texts

QUESTIONS = [
    ("code_search", {"q": "sav"}),
    ("code_search", {"q": "persist row"}),
    ("code_search", {"q": "GRÖSSE"}),
    ("code_search", {"q": "chekout"}),
    ("code_entity", {"id": "Store.save"}),
    ("code_explain", {"id": "lib/store.py:17"}),
    ("code_neighbors", {"id": "Store", "direction": "both", "depth": 2}),
    ("code_callers", {"id": "flush", "depth": 4}),
    ("code_callees", {"id": "main", "depth": 4}),
    ("code_dependencies", {"id": "app.py"}),
    ("code_dependents", {"id": "lib/store.py"}),
    ("code_path", {"from": "main", "to": "flush"}),
    ("code_path", {"from": "replay", "to": "total"}),
    ("code_impact", {"ids": ["flush"]}),
    *(("code_important", {"by": by}) for by in ("degree", "pagerank", "betweenness")),
    ("code_stats", {}),
    ("code_ambiguous_edges", {}),
    ("code_overview", {}),
    ("read_source", {"id": "checkout"}),
    ("query_context", {"query": "persist an order"}),
]


@pytest.fixture
def on_postgres(request, monkeypatch):
    url = request.getfixturevalue("store_url")
    monkeypatch.setenv("WAYBOOK_STORE", url)
    return url


@pytest.fixture(params=["folder", "postgres"])
def store(request, monkeypatch, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("on_postgres")
    monkeypatch.setenv("WAYBOOK_DATA_DIR", str(tmp_path / "data"))
    return None


@pytest.fixture
def server(store, make_project):
    """A process that has no checkout."""
    with Waybook(make_project("elsewhere").root, serving=True) as book:
        yield book


def exported(book):
    book.export(text := io.StringIO())
    return text.getvalue()


def answers(book):
    found = [book.call(name, arguments) for name, arguments in QUESTIONS]
    return [{k: v for k, v in each.items() if k not in ("commit", "warning")} for each in found]


def test_a_store_gives_the_same_answers_as_the_files(shop, request, monkeypatch, make_project):
    shop.commit({"README.md": "# Größe\n\nSee `checkout`.\n", "odd.py": 'def f():\n    """a\tb \\\\N"""\n'})
    for number in range(2):
        shop.commit({name: (shop.root / name).read_text() + f"# {number}\n" for name in ("app.py", "odd.py")})
    local = shop.open()
    wanted, graph = answers(local), exported(local)
    request.getfixturevalue("on_postgres")
    shop.open().index()
    commit = shop.git("rev-parse", "HEAD").strip()
    shutil.rmtree(shop.root)
    remote = make_project("elsewhere").open()
    assert (answers(remote), exported(remote)) == (wanted, graph)
    assert answers(remote) == wanted  # by now, searches are answered from memory
    assert remote.code_callers("flush").commit == commit


def test_only_an_index_publishes_and_it_sends_only_what_changed(shop, on_postgres, monkeypatch):
    book = shop.commit().open()
    with pytest.raises(waybook.NotFound, match="waybook index"):
        book.code_search("save")
    assert [book.index().published for _ in range(2)] == [4, 0]
    shop.write({"lib/orders.py": "def checkout(store): ...\n", "new.py": "def fresh(): ...\n"})
    assert [each.name for each in book.code_impact(diff="HEAD").changed if each.change == "added"][
        -1
    ] == "fresh"
    assert book.code_search("fresh").entities == []
    assert book.index().published == 2
    (shop.root / "app.py").unlink()
    assert book.index().published == 0
    published = exported(book)
    monkeypatch.delenv("WAYBOOK_STORE")
    assert published == exported(shop.open())


def test_another_machine_sends_only_what_differs(shop, on_postgres, make_project):
    shop.open().index()
    other = make_project("other/shop")
    shutil.copytree(shop.root, other.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".waybook"))
    assert other.write({"new.py": ""}).open().index().published == 1


def test_a_reader_never_sees_half_a_publication(project, on_postgres, make_project):
    def version(number):
        return project.write({f"m{n}.py": f"def v{number}_{n}(): ...\n" for n in range(20)})

    writer, reader, seen = version(0).open(), make_project("elsewhere").open(), []
    writer.index()
    thread = threading.Thread(target=lambda: [version(n) and writer.index() for n in range(1, 6)])
    thread.start()
    while thread.is_alive() or not seen:
        seen.append(
            [each.name.partition("_")[0] for each in reader.code_search("v", "function", 99).entities]
        )
    assert {(len(names), len(set(names))) for names in seen} == {(20, 1)}


def test_a_failed_publication_changes_nothing(shop, on_postgres, monkeypatch):
    book = shop.open()
    book.index()
    before = exported(book)
    shop.write({"app.py": "def other(): ...\n"})
    monkeypatch.setattr("waybook.indexing.published.content_digest", lambda path, data: b"edited meanwhile")
    with pytest.raises(waybook.Unavailable, match=r"app\.py changed while"):
        book.index()
    assert exported(book) == before


def test_many_machines_publish_at_once(on_postgres, make_project):
    books = [make_project(f"r{n}").write({"a.py": f"def f{n}(): ...\n"}).open() for n in range(4)]
    names = ["r0", "r1", "same", "same"]
    threads = [
        threading.Thread(target=book.index, args=(name,)) for book, name in zip(books, names, strict=True)
    ]
    for each in threads:
        each.start()
    for each in threads:
        each.join()
    assert [(each.name, each.entities) for each in books[0].list_repos().repos] == [(n, 2) for n in names[:3]]


def test_a_graph_in_an_older_layout_is_published_anew(shop, on_postgres, monkeypatch):
    from waybook.store.postgres import graph_catalog, graph_publishing

    book = shop.open()
    book.index()
    for module in (graph_catalog, graph_publishing):
        monkeypatch.setattr(module, "LAYOUT", graph_publishing.LAYOUT + 1)
    with pytest.raises(waybook.Unavailable, match="Run `waybook index`"):
        book.code_search("save")
    assert book.index().published == 4


def test_repositories_are_listed_searched_together_and_removed(shop, server, make_project):
    shop.commit().open().index()
    make_project("x").write({"a.py": "def save(): ...\ndef saved(): ...\n"}).open().index("billing")
    assert [(each.name, each.files) for each in server.list_repos().repos] == [("billing", 1), ("shop", 4)]
    found = server.code_search("save", limit=2)
    assert ({(e.repo, e.name) for e in found.entities}, found.truncated) == (
        {("billing", "save"), ("shop", "save")},
        1,
    )
    with pytest.raises(waybook.Invalid, match="several repositories") as error:
        server.code_callers("save")
    assert error.value.candidates == ["billing", "shop"]
    assert shop.open().code_entity("save").repo == "shop"
    server.remove_repo("billing")
    assert server.code_entity("save").repo == "shop"
    with pytest.raises(waybook.NotFound):
        server.remove_repo("billing")


def test_wiring_is_read_from_the_store_and_follows_edits(project, server):
    def requested():
        files = server.sessions.in_graph("shop", lambda session: session.graph.reader.wiring())
        return {path: [each.url for each in wiring.requests] for path, wiring in files.items()}

    project.write({"a.js": 'fetch("/a")', "b.js": 'fetch("/b")', "c.js": ""}).open().index()
    assert requested() == {"a.js": ["/a"], "b.js": ["/b"]}
    project.write({"a.js": "", "b.js": 'fetch("/c")'}).open().index()
    assert requested() == {"b.js": ["/c"]}


def test_source_is_read_with_no_checkout(shop, server):
    shop.commit({"logo.png": "", "run.fish": ""}).open().index()
    shutil.rmtree(shop.root)
    source = server.read_source("total")
    assert (source.text, len(source.commit)) == ("def total():\n    return 3", 40)
    assert server.status().unsupported_files == {"fish": 1}
    with pytest.raises(waybook.Invalid, match="Ask in its checkout"):
        server.code_impact(diff="HEAD")


def test_a_name_with_a_ref_stays_at_that_commit(shop, server):
    shop.commit().git("tag", "v1")
    book = shop.commit({"lib/orders.py": "def total():\n    return 4\n"}).open()
    for name in ("shop@v1", "shop@main", "shop@nightly"):
        book.index(name)
    shop.write({"lib/orders.py": ""})
    texts = [server.read_source("total", repo=f"shop@{ref}").text[-1] for ref in ("v1", "main", "nightly")]
    assert texts == ["3", "4", "4"]
    assert server.status(repo="shop@v1").commit == shop.git("rev-parse", "v1").strip()


def test_a_lesson_is_judged_in_its_own_repository(shop, server, make_project):
    book = shop.open()
    book.index()
    make_project("billing").write({"a.py": ""}).open().index()
    book.save_lesson("Totals are in cents", kind="code", about=["total"])
    assert [each.text for each in server.recall_lessons("totals").lessons] == ["Totals are in cents"]
    shop.write({"lib/orders.py": "def total():\n    return 4\n"}).open().index()
    assert [each.text for each in server.recall_lessons("totals").set_aside] == ["Totals are in cents"]


def test_an_interrupted_query_is_unavailable_and_the_next_one_is_not(shop, store, monkeypatch):
    book = shop.open()
    book.index()
    with monkeypatch.context() as patch:
        patch.setattr(book.sessions, "add_confirmed", lambda *args: book.interrupt())
        with pytest.raises(waybook.Unavailable, match="too long"):
            book.code_callers("flush")
    assert book.code_callers("flush").nodes


def test_texts_in_memory_follow_edits_without_being_loaded_again(store, server, shop, monkeypatch):
    def search(text):
        return [entity.id for entity in server.code_search(text).entities]

    book = shop.write({f"part{number}.py": f"def piece{number}(): ..." for number in range(40)}).open()
    book.index()
    for _ in range(10):
        assert search("unused") == ["app.py:unused"]
    loaded, load = [], texts.Texts.__init__
    monkeypatch.setattr(
        texts.Texts, "__init__", lambda own, some: loaded.append(len(some)) or load(own, some)
    )
    original = (shop.root / "app.py").read_text()
    shop.write(
        {"app.py": original.replace("unused", "spare"), "new.py": 'def more():\n    """Unused too."""'}
    )
    (shop.root / "part7.py").unlink()
    book.index()
    assert (search("unused"), search("spare")) == (["new.py:more"], ["app.py:spare"])
    assert "part7.py:piece7" not in search("piece7")
    shop.write({"app.py": original}).open().index()
    assert (search("unused"), search("spare")) == (["app.py:unused", "new.py:more"], [])
    assert 0 < max(loaded) < 10
