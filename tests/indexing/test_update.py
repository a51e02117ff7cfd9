import io
import os
import shutil

import pytest

import waybook
from waybook.indexing import local, progress, update
from waybook.store.graph import database, writer


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(local, "PATIENCE_SECONDS", 0)


def exported(book):
    book.export(text := io.StringIO())
    return text.getvalue()


def work(result):
    return result.parsed, result.linked, result.removed


def callers(book, name):
    return [node.name for node in book.code_callers(name).nodes]


def test_only_what_changed_is_parsed_and_only_its_readers_are_linked(shop):
    book = shop.open()
    assert work(book.index()) == (4, 4, 0)
    assert work(book.index()) == (0, 0, 0)
    store = shop.root / "lib/store.py"
    store.touch()
    assert work(book.index()) == (0, 0, 0)
    store.write_text("# moved down\n" + store.read_text().replace("raise NotImplementedError", "print(row)"))
    assert work(book.index()) == (1, 1, 0)
    store.write_text(store.read_text().replace("def save(self, row)", "def save(self, row, now)"))
    assert work(book.index()) == (1, 3, 0)  # `main` reads what `checkout` returns, which `save` does
    (shop.root / "app.py").rename(shop.root / "cli.py")
    assert work(book.index()) == (0, 1, 1)


def test_a_query_sees_an_edit_of_the_same_size_and_time(project):
    path = project.write({"a.py": "def f(): ...\ndef g(): ...\ndef h(): f()\n"}).root / "a.py"
    book, before = project.open(), path.stat()
    assert callers(book, "f") == ["h"]
    path.write_text(path.read_text().replace(": f()", ": g()"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (callers(book, "f"), callers(book, "g")) == ([], ["h"])


def test_a_new_file_or_a_changed_manifest_rebinds_calls_that_did_not_change(project):
    book = project.write({"main.ts": 'import { f } from "@x";\nfunction g() { f(); }\n'}).open()
    assert book.code_callees("g").nodes == []
    project.write({"a.ts": "export function f() {}", "b.ts": "export function f() {}"})
    for name in "ab":
        project.write({"tsconfig.json": f'{{"compilerOptions": {{"paths": {{"@x": ["./{name}"]}}}}}}'})
        assert [node.id for node in book.code_callees("g").nodes] == [f"{name}.ts:f"]


def many_files(project):
    module = "from m{0} import C{0}\nclass C{1}(C{0}):\n    def run(self):\n        return self.go().run()\n"
    filler = "# filler\n" * 100
    return project.write({f"m{n}.py": module.format(n // 2, n) + filler for n in range(200)})


def test_any_number_of_workers_gives_the_same_graph(make_project):
    books = [many_files(make_project(f"{workers}/shop")).open() for workers in (1, 3)]
    assert [book.index(workers=workers).files for book, workers in zip(books, (1, 3), strict=True)] == [
        200,
        200,
    ]
    assert exported(books[0]) == exported(books[1])


def test_an_interrupted_update_leaves_the_last_whole_graph(shop, monkeypatch):
    book = shop.open()
    before = exported(book)
    original = (shop.root / "lib/store.py").read_text()
    shop.write({"lib/store.py": "def other(): ...\n"})
    with monkeypatch.context() as patch:
        patch.setattr(update.Writer, "put_rows", lambda *args: (_ for _ in ()).throw(KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            book.index()
    with progress.indexing(shop.root / ".waybook", 0, None):
        assert exported(book) == before
    shop.write({"lib/store.py": original})
    assert exported(book) == before


def test_while_another_indexes_answers_are_stale_or_unavailable(shop):
    book, folder = shop.open(), shop.root / ".waybook"
    folder.mkdir()
    with progress.indexing(folder, 0, None) as report:
        report("parsing", 1, 4)
        with pytest.raises(waybook.Unavailable, match="parsing 1 of 4 files"):
            book.code_search("save")
    book.index()
    book.index()  # files written a moment ago are looked at twice
    shop.write({"new.py": "def fresh(): ...\n"})
    with progress.indexing(folder, 0, None):
        assert book.call("code_search", {"q": "fresh"}) == {"entities": [], "stale": True}
        assert "Stale" in shop.run("callers", "total").stdout
    assert "stale" not in book.call("code_search", {"q": "fresh"})


@pytest.mark.parametrize("harm", ["garbage", "cut short", "altered text", "deleted", "another format"])
def test_the_graph_is_a_cache_that_rebuilds_itself(shop, monkeypatch, harm):
    with shop.open() as book:
        before = exported(book)
    path = shop.root / ".waybook" / database.GRAPH_FILE
    if harm == "deleted":
        shutil.rmtree(path.parent)
    elif harm == "another format":
        monkeypatch.setattr(database, "graph_format", lambda: 7)
    elif harm == "altered text":  # SQLite sees nothing wrong with this
        path.write_bytes(path.read_bytes().replace(b"Persist one row", b"Discard one row"))
    else:
        path.write_bytes(b"nonsense" * 999 if harm == "garbage" else path.read_bytes()[:40_000])
    assert work(book.index()) == (4, 4, 0)
    assert exported(book) == before


def test_a_moved_repository_keeps_its_graph(shop):
    with shop.open() as book:
        book.index()
    moved = shop.root.rename(shop.root.with_name("moved"))
    with waybook.open(moved / "lib") as book:
        assert (book.index().parsed, callers(book, "total")) == (0, ["checkout"])


def test_one_data_folder_holds_several_repositories_and_leaves_them_untouched(
    make_project, monkeypatch, tmp_path
):
    monkeypatch.setenv("WAYBOOK_DATA_DIR", str(tmp_path / "data"))
    first = make_project("one/app").write({"a.py": "def f(): ...\n"})
    second = make_project("two/app").write({"a.py": "import os\ndef f(): ...\n"})
    assert [each.open().index().repo for each in (first, second)] == ["app", "app-2"]
    assert [first.open().code_entity("f", repo=repo).line_start for repo in (None, "app-2")] == [1, 2]
    assert second.open().index(repo="beta").repo == "beta"
    with pytest.raises(waybook.Invalid, match="belongs to"):
        first.open().index(repo="beta")
    assert os.listdir(first.root) == ["a.py"]


def test_a_data_folder_that_cannot_be_made_is_explained(shop, monkeypatch):
    monkeypatch.setenv("WAYBOOK_DATA_DIR", str(shop.root / "app.py" / "data"))
    with pytest.raises(waybook.Unavailable, match="WAYBOOK_DATA_DIR"):
        shop.open().status()


def test_a_switch_back_to_a_branch_parses_nothing(shop):
    book = shop.commit().open()
    on_main = exported(book)
    shop.git("switch", "-qc", "other")
    shop.commit({"lib/store.py": "class Store: ...\n", "new.py": "def fresh(): ...\n"})
    assert book.index().parsed == 2
    shop.git("switch", "-q", "main")
    assert book.index().parsed == 0
    assert exported(book) == on_main


def test_facts_that_no_file_has_are_kept_only_up_to_a_limit(shop, monkeypatch):
    monkeypatch.setattr(writer, "_RETIRED_BYTES", 400)
    book = shop.open()
    parsed = []
    for number in [*range(12), 10, 0]:
        shop.write({"new.py": f"def version{number}(): ...\n"})
        parsed.append(book.index().parsed)
    assert parsed[-2:] == [0, 1]


def test_a_new_worktree_starts_from_the_graph_of_another(shop, make_project):
    shop.commit().open().index()
    other = make_project("other/shop")
    shop.git("worktree", "add", "-q", str(other.root))
    other.write({"new.py": "from lib.orders import total\ndef fresh(): total()\n"})
    assert other.open().index().parsed == 1
    updated = exported(other.open())
    other.close()
    shop.close()
    for each in (shop, other):
        shutil.rmtree(each.root / ".waybook")
    assert updated == exported(other.open())


def test_renaming_a_root_that_is_a_package_rebinds_its_imports(project):
    files = {"__init__.py": "", "a.py": "def f(): ...\n", "b.py": "from shop.a import f\ndef g(): f()\n"}
    with project.write(files).open() as book:
        assert callers(book, "f") == ["g"]
    with waybook.open(project.root.rename(project.root.with_name("market"))) as book:
        assert callers(book, "f") == []


def test_a_file_s_own_star_imports_relink_no_other(project):
    files = {f"C{n}.cs": f"using System;\nclass C{n} {{ void M() {{ Go(); }} }}\n" for n in range(5)}
    book = project.write(files).open()
    book.index()
    project.write({"C0.cs": "using System.Text;\n" + files["C0.cs"]})
    assert work(book.index()) == (1, 1, 0)


def test_a_type_parameter_relinks_only_the_users_of_what_declares_it(project):
    generic = "class C{0}<T> {{ <U> U pick{0}(T first, U second) {{ return second; }} }}\n"
    files = {f"C{n}.java": generic.format(n) for n in range(5)}
    files["User.java"] = 'class User { void run(C0<String> c) { c.pick0("a", new User()).run(c); } }\n'
    book = project.write(files).open()
    book.index()
    project.write({"C0.java": files["C0.java"].replace("<U>", "<U extends User>")})
    assert work(book.index()) == (1, 2, 0)
    project.write({"C1.java": files["C1.java"].replace("} }", "} void added() {} }")})
    assert work(book.index()) == (1, 1, 0)
