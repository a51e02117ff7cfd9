import pytest

import waybook


@pytest.mark.parametrize(
    "name",
    [
        "save",
        "Store.save",
        "Store::save",
        "save()",
        "DiskStore.save",
        "lib.store.Store.save",
        "lib/store.py:Store.save",
        "store.py:save",
        "./lib/store.py:8",
    ],
)
def test_a_name_works_wherever_an_id_does(shop, name):
    assert shop.open().code_entity(name).id == "lib/store.py:Store.save"


@pytest.mark.parametrize("name", ["lib/store.py", "store.py", "lib.store", "lib/store.py:2", "lib\\store.py"])
def test_a_file_can_be_named(shop, name):
    assert shop.open().code_entity(name).id == "lib/store.py"


def test_a_name_with_several_owners_lists_them(shop):
    with pytest.raises(waybook.Ambiguous) as raised:
        shop.open().code_entity("write")
    assert raised.value.candidates == [f"lib/store.py:{owner}Store.write" for owner in ("Cloud", "Disk", "")]


def test_an_unknown_name_gets_near_ones(shop):
    with pytest.raises(waybook.NotFound) as raised:
        shop.open().code_entity("chekcout")
    assert raised.value.candidates == ["lib/orders.py:checkout"]


@pytest.mark.parametrize("name", ["../secret.py", "/etc/passwd", "../x.py:3", "lib/store.py:999", " "])
def test_a_place_that_cannot_be_is_invalid(shop, name):
    with pytest.raises(waybook.Invalid):
        shop.open().code_entity(name)


def test_overloads_are_one_set_even_across_files_and_a_class_beats_its_constructor(project):
    book = project.write(
        {
            "db.h": "struct Db { Db(); void Put(int); void Put(char*); };\nvoid Log(int); void Log(char*);\n",
            "a.cc": '#include "db.h"\nDb::Db() {}\nvoid Db::Put(int) {}\nvoid Log(int) {}\nint main() {}\n',
            "b.cc": '#include "db.h"\nvoid Db::Put(char*) {}\nvoid Log(char*) {}\nint main() {}\n',
        }
    ).open()
    assert [entity.file_path for entity in book.code_callers("Db::Put").start] == ["a.cc", "b.cc"]
    assert [entity.file_path for entity in book.code_callers("Log").start] == ["a.cc", "b.cc"]
    assert book.code_entity("Db").type == "class"
    with pytest.raises(waybook.Ambiguous):
        book.code_entity("main")
