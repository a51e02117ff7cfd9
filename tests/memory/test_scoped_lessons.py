import sqlite3
from contextlib import closing

import pytest

import waybook
from waybook.memory import matching
from waybook.memory.procedures import missing
from waybook.memory.schemas import from_columns

pytestmark = pytest.mark.usefixtures("each_store")
TABLES = """
    CREATE TABLE customers (id integer PRIMARY KEY, name text);
    CREATE TABLE orders (id integer PRIMARY KEY, customer integer, total integer);
"""


@pytest.fixture(params=["sqlite", "postgres"])
def migrate(request, monkeypatch, tmp_path):
    """Runs SQL on a real database, which waybook knows as `shop`."""
    if request.param == "sqlite":
        monkeypatch.setenv("WAYBOOK_DATABASE_SHOP", f"sqlite:///{tmp_path}/my shop.db")
        with closing(sqlite3.connect(tmp_path / "my shop.db")) as database:
            database.executescript(TABLES)
            yield database.executescript
        return
    url = request.getfixturevalue("postgres")
    monkeypatch.setenv("WAYBOOK_DATABASE_SHOP", url)
    import psycopg

    with psycopg.connect(url, autocommit=True) as database:
        database.execute(f"DROP SCHEMA public CASCADE; CREATE SCHEMA public; {TABLES}")
        yield database.execute


def verdicts(book, **current):
    found = book.recall_lessons("orders", **current)
    return {lesson.id: "applies" for lesson in found.lessons} | {
        each.id: each.reason for each in found.set_aside
    }


def test_lessons_follow_a_migration_there_and_back(project, make_project, migrate):
    book = project.commit({"a.py": ""}).open()
    book.save_lesson("Orders are in cents", id="semantic", database="shop")
    book.save_lesson("Orders have no date", id="schema", kind="schema", database="shop")
    book.save_lesson("Sum orders so", id="procedure", sql="SELECT sum(total) FROM orders", database="shop")
    migrate("INSERT INTO customers VALUES (1, 'a')")
    assert set(verdicts(book, database="shop").values()) == {"applies"}

    migrate("ALTER TABLE orders ADD COLUMN placed date")
    now = verdicts(book, database="shop")
    assert now["schema"].endswith("column orders.placed is new") and now["procedure"] == "applies"
    assert book.save_lesson("Orders have no date", kind="schema", database="shop", namespace="b").created
    migrate("ALTER TABLE orders RENAME COLUMN total TO cents")
    now = verdicts(book, database="shop")
    assert (now["semantic"], now["procedure"]) == ("applies", "column orders.total is gone")
    assert [item.id for item in book.recall_memory("orders", database="shop").items] == ["semantic"]

    migrate("ALTER TABLE orders RENAME COLUMN cents TO total; ALTER TABLE orders DROP COLUMN placed")
    second = make_project("second")
    project.git("worktree", "add", "-q", "--detach", str(second.root))
    project.git("clean", "-xfdq")
    for each in (book, second.open()):
        assert list(verdicts(each, database="shop").values()) == ["applies"] * 3


@pytest.mark.parametrize(
    ("columns", "named"),
    [
        ("id integer PRIMARY KEY, customer integer, total text", "orders.total was integer and is text"),
        (
            "id integer PRIMARY KEY, customer integer UNIQUE, total integer",
            "UNIQUE (customer) of orders is new",
        ),
        ("id integer PRIMARY KEY, customer integer REFERENCES customers (id), total integer", "FOREIGN KEY"),
        ("id integer, customer integer, total integer", "PRIMARY KEY (id) of orders is gone"),
        ("total integer, id integer PRIMARY KEY, customer integer", "applies"),
    ],
)
def test_the_hash_covers_types_and_keys_but_not_order(project, migrate, columns, named):
    book = project.open()
    book.save_lesson("Orders", id="a", kind="schema", database="shop")
    migrate(f"DROP TABLE orders; CREATE TABLE orders ({columns})")
    assert named in verdicts(book, database="shop")["a"]
    assert book.save_lesson("Orders", kind="schema", database="shop").created == (named != "applies")


def test_a_database_that_cannot_be_read_is_not_made_and_its_password_is_not_shown(
    project, monkeypatch, postgres
):
    urls = [
        "sqlite:///none.db",
        "postgresql://a:secret@[oops/b",
        postgres.replace("waybook@", "nobody:secret@"),
    ]
    for url in urls:
        monkeypatch.setenv("WAYBOOK_DATABASE_SHOP", url)
        with pytest.raises(waybook.Unavailable, match="WAYBOOK_DATABASE_SHOP") as raised:
            project.open().recall_lessons("orders", database="shop")
        assert "secret" not in str(raised.value)
    assert not (project.root / "none.db").exists()


def test_a_scope_field_comes_from_the_caller_or_the_default_or_is_said_to_be_missing(project, monkeypatch):
    book = project.open()
    book.save_lesson("Orders ship daily", id="a", scope={"db": "shop", "contract": "v1"})
    assert "the current contract is not known" in verdicts(book, scope={"db": "shop"})["a"]
    project.write({"waybook.toml": '[scope]\ncontract = "v1"\ndb = "test"\n'})
    assert verdicts(book) == {"a": "db was 'shop' and is now 'test'"}
    assert verdicts(book, scope={"db": "shop", "more": "x"}) == {"a": "applies"}
    monkeypatch.setenv("WAYBOOK_SCOPE", "db=shop")
    assert verdicts(book) == {"a": "applies"}


def test_tables_stand_in_for_a_database(project):
    book, tables = project.open(), {"orders": ["id", "total"]}
    book.save_lesson("Orders", id="schema", kind="schema", tables=tables)
    book.save_lesson("Orders", id="procedure", sql="SELECT total FROM orders")
    assert set(verdicts(book, tables={"orders": ["total", "id"]}).values()) == {"applies"}
    assert all("table orders is gone" in reason for reason in verdicts(book, tables={}).values())
    assert all("not known" in reason for reason in verdicts(book).values())


def test_stale_lessons_cannot_crowd_out_a_valid_one(project, monkeypatch):
    monkeypatch.setattr(matching, "_POOL", 10)
    book = project.open()
    book.save_lesson("Mind the orders, among many other things that matter", id="valid")
    for n in range(120):
        book.save_lesson("Orders orders", scope={"contract": str(n)})
    assert [lesson.id for lesson in book.recall_lessons("orders", limit=1).lessons] == ["valid"]
    assert [item.id for item in book.recall_memory("orders", limit=1).items] == ["valid"]


def test_a_lesson_written_as_text_keeps_its_own_scope(project):
    book = project.write({"waybook.toml": '[scope]\ndb = "here"\n'}).open()
    book.save_lesson('[waybook lesson] {"kind": "semantic", "db": "there", "id": "a"}\r\nOrders ship daily')
    (lesson,) = book.recall_lessons(scope={"db": "there"}).lessons
    assert (lesson.text, lesson.scope) == ("Orders ship daily", {"db": "there"})
    assert book.save_lesson(lesson.as_text).created is False


SCHEMA = from_columns(
    {"Orders": ["id", "customer", "Total"], "customers": ["id", "name"], "audit.log": ["at"]}
)


@pytest.mark.parametrize(
    ("sql", "gone"),
    [
        ("SELECT o.total, name FROM orders o JOIN public.customers c ON c.id = o.customer", []),
        ("WITH big AS (SELECT total AS t FROM orders) SELECT t FROM big ORDER BY t", []),
        ("WITH orders AS (SELECT * FROM orders) SELECT total, paid FROM orders", ["column orders.paid"]),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n", []),
        (
            "SELECT sum(total) AS paid, count(*) FROM orders GROUP BY customer HAVING paid > 0 ORDER BY paid",
            [],
        ),
        ("SELECT paid AS paid FROM orders", ["column orders.paid"]),
        ("SELECT c.total FROM orders, customers c", ["column customers.total"]),
        ("SELECT 1 FROM customers WHERE EXISTS (SELECT 1 FROM orders WHERE total > 0 AND name = 'paid')", []),
        ("SELECT total FROM customers WHERE id IN (SELECT customer FROM orders)", ["column customers.total"]),
        ("SELECT x.t, x.paid FROM (SELECT *, total AS t FROM orders) x", ["column orders.paid"]),
        ("SELECT total AS t FROM orders UNION SELECT id FROM customers ORDER BY t", []),
        ("SELECT 1 FROM orders JOIN customers USING (customer)", ["column customers.customer"]),
        ("SELECT at FROM log; SELECT x FROM refunds", ["table refunds"]),
        ("INSERT INTO orders (id, paid) SELECT id, name FROM customers", ["column orders.paid"]),
        ("UPDATE orders SET paid = 1 WHERE id = :id", ["column orders.paid"]),
        ("DELETE FROM orders WHERE paid = ? AND rowid > 1", ["column orders.paid"]),
        ("CREATE TEMP TABLE t AS SELECT total FROM orders; SELECT total FROM t", []),
        ("SELECT `total`, value FROM `orders`, json_each('[]')", []),
        ("SELECT total::text FROM orders WHERE id = %s", []),
    ],
)
def test_a_procedure_needs_the_tables_and_columns_that_it_really_names(sql, gone):
    assert missing(sql, SCHEMA) == [f"{each} is gone" for each in gone]
