"""The page's views of an application, and looking after memory from it; on SQLite and on PostgreSQL."""

import os
import re
import subprocess
import sys
import uuid

import pytest
from surfaces.browsing import (
    browser,
    click_node,
    drawn,
    driver,
    expect,
    labels,
    page,
    plain_settings,
    press,
    serving,
    visit,
    write,
)
from surfaces.firefox import FIREFOX, firefox

import waybook

__all__ = ["browser", "driver", "page", "plain_settings", "visit"]  # fixtures

FILES = {
    "waybook.toml": '[scope]\nregion = "eu"\n',
    "api/pyproject.toml": '[project]\nname = "api"\n',
    "api/app.py": """
        import os
        import sqlite3
        from flask import Flask

        app = Flask(__name__)


        @app.post("/orders")
        def create_order():
            return keep_order()


        def keep_order():
            sqlite3.connect(os.environ["ORDERS_DB"]).execute("INSERT INTO orders (id) VALUES (1)")


        def count_orders():
            return sqlite3.connect("a").execute("SELECT count(*) FROM orders")


        def tax():
            return 1
    """,
    "api/test_app.py": "from app import tax\ndef test_tax():\n    tax()\n",
    "web/package.json": '{"name": "web"}',
    "web/cart.js": 'export function buy() {\n  return fetch("/orders", { method: "POST" });\n}\n',
    "api/models.py": """
        class Order:
            def __init__(self):
                self.total = 0

            def save(self): ...


        class Invoice:
            def save(self): ...


        def both(order: Order, invoice: Invoice, save):
            return save and order.save() and invoice.save() and order.total


        def either(thing):
            return thing.save()
    """,
    "api/many.py": "def hub(): ...\n"
    + "".join(f"class Spoke{n}:\n    def turn(self):\n        hub()\n" for n in range(60))
    + "def unknown(a):\n"
    + "    a.turn()\n" * 9,
}


def git(root, *args):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "-C", root, *identity, *args], check=True, capture_output=True)


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def root(request, tmp_path_factory, plain_settings):
    root = write(tmp_path_factory.mktemp("application") / "shop", FILES)
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(root, *command)
    is_shared = request.param == "postgres"
    return root, {
        "WAYBOOK_STORE": request.getfixturevalue("postgres_server").new_store()
    } if is_shared else {}


@pytest.fixture(scope="module")
def server(root):
    folder, settings = root
    with pytest.MonkeyPatch.context() as patch:
        for name, value in settings.items():
            patch.setenv(name, value)
        with waybook.open(folder) as book:
            book.index()
            for name in ("keep", "mend", "drop", "look"):
                book.save_lesson(f"The tax is one, so {name} it", about=["tax"], namespace=name)
            book.save_lesson(
                "Orders are kept in the shop", about=["keep_order"], scope={"db": "shop"}, id="kept"
            )
            book.save_lesson(
                "Count them", sql="SELECT count(*) FROM orders", tables={"orders": ["id"]}, id="counting"
            )
            book.remember("Constructors set the total", id="__init__", keywords=["totals"])
            book.write_wiki("Totals", "## Totals\n\nThey start at **zero** [[__init__]].")
            for number in range(30):
                book.remember(f"Entry number {number}", namespace="burst", created_at="2026-01-01T00:00:00Z")
            write(folder, {"api/app.py": FILES["api/app.py"].replace("return 1", "return 2")})
            git(folder, "commit", "-am", "Raise the tax")
            book.index()
    with serving(folder, **settings) as address:
        yield address


def settle(page):
    page.wait_for_selector("main[aria-busy=false]")


def test_a_route_opens_its_flow_from_the_caller_to_the_table(visit):
    main = visit("routes")
    expect(main.locator("section h2")).to_contain_text(["api"])
    main.locator(".route", has_text="/orders").click()
    expect(main.locator(".flow .name")).to_have_text(["create_order", "keep_order", "orders"])
    expect(main.locator("section .row .own")).to_have_text(["buy"])
    main.locator(".flow").get_by_role("link", name="orders", exact=True).click()
    expect(main.locator("section", has_text="Written by")).to_contain_text("keep_order")
    expect(main.locator("section", has_text="Read by")).to_contain_text("count_orders")


def test_services_settings_and_fields(page, visit):
    expect(visit("services").locator(".tie")).to_have_text(["web→apihttp1 call"])
    assert set(drawn(page, "node", "each.id()")) == {"web", "api"}
    main = visit("data")
    expect(main.locator("section", has_text="Tables").locator(".row")).to_have_count(1)
    main.get_by_role("link", name=re.compile("ORDERS_DB")).click()
    expect(main.locator("section", has_text="Read by")).to_contain_text("keep_order")
    expect(visit("entity", id="Order.total").locator("section", has_text="Read by")).to_contain_text("both")


def test_a_question_gets_its_flow_and_a_diff_its_tests(page, visit):
    main = visit("ask")
    main.get_by_label("Question").fill("what happens when POST /orders is called")
    press(page, "Enter")
    expect(main.locator(".steps .name")).to_contain_text(["create_order", "keep_order"])
    expect(main.locator(".steps")).to_contain_text("INSERT INTO orders")
    main = visit("impact", diff="HEAD~1")
    expect(main.locator("section", has_text="Changed").first).to_contain_text("tax")
    expect(main.locator("section", has_text="Tests to run")).to_contain_text("api/test_app.py")
    expect(visit("impact", diff="nowhere").get_by_role("alert")).to_contain_text("nowhere")


def test_a_review_reaffirms_corrects_and_forgets_after_a_confirmation(page, visit):
    dialog = page.locator("dialog.editing")
    for namespace, button, word in (
        ("keep", "Reaffirm", "Reaffirm"),
        ("mend", "Correct", "Save"),
        ("drop", "Forget", "Forget"),
    ):
        main = visit("review", ns=namespace)
        expect(main.locator(".diff .added")).to_contain_text("return 2")
        main.get_by_role("button", name=button).click()
        dialog.get_by_role("button", name="Cancel").click()
        main.get_by_role("button", name=button).click()
        if button == "Correct":
            dialog.get_by_label("What holds now").fill("The tax is two")
        dialog.get_by_role("button", name=word).click()
        expect(main).to_contain_text("None waits")
    for namespace, texts in (
        ("keep", ["The tax is one, so keep it"]),
        ("mend", ["The tax is two"]),
        ("drop", []),
    ):
        expect(visit("lessons", ns=namespace).locator(".card:not(.aside) .text")).to_have_text(texts)


def test_a_token_that_only_reads_sees_no_buttons(page, root, server):
    folder, settings = root
    tokens = {name: uuid.uuid4().hex for name in ("WAYBOOK_TOKEN", "WAYBOOK_READ_TOKEN")}
    with serving(folder, **settings, **tokens) as address:
        page.goto(f"{address}/#/review?ns=look")
        page.get_by_label("Token", exact=True).fill(tokens["WAYBOOK_READ_TOKEN"])
        press(page, "Enter")
        expect(page.locator(".card.aside")).to_have_count(1)
        expect(page.locator(".edits")).to_have_count(0)


def test_a_call_links_to_its_own_target_and_a_guess_to_a_choice(page, visit):
    sites = visit("entity", id="both").locator(".source a.site", has_text="save")
    assert [each.get_attribute("title").partition(":")[2] for each in sites.all()] == [
        "Order.save",
        "Invoice.save",
    ]
    visit("entity", id="either").locator(".source a.site").click()
    expect(page.locator("dialog.editing .row")).to_have_count(2)
    page.locator("dialog.editing .row", has_text="Invoice").click()
    expect(page.locator("h1 .name")).to_have_text("Invoice.save")


def test_back_and_a_reload_return_to_the_same_list(page, visit):
    side = visit("entity", id="hub").locator(".arriving")
    side.get_by_role("button", name="Show 48 more").click()
    side.get_by_label("Filter").fill("-spoke1")
    side.locator(".row", has_text="Spoke59").click()
    expect(page.locator("h1 .name")).to_have_text("Spoke59.turn")
    for move in (page.go_back, page.reload):
        move()
        expect(side.locator(".row")).to_have_count(49)
        expect(side.get_by_label("Filter")).to_have_value("-spoke1")
        expect(side.locator(".row", has_text="Spoke59")).to_be_in_viewport()


def test_back_a_reload_and_no_guesses_return_to_the_same_node(page, visit):
    visit("graph", id="create_order")
    click_node(page, "keep_order")
    page.wait_for_url(re.compile("open="))
    press(page, "+")
    place = "[each.data('label'), each.cy().zoom().toFixed(2), each.renderedPosition().x.toFixed(0)]"
    before = drawn(page, "node.chosen", place)
    press(page, "s")
    expect(page.locator(".entity")).to_be_visible()
    for move in (page.go_back, page.reload, page.get_by_label("No guesses").check):
        page.evaluate("document.querySelector('main').removeAttribute('aria-busy')")
        move()
        settle(page)
        assert drawn(page, "node.chosen", place) == before
    assert "keep_order" in labels(page)


def test_every_cut_list_has_a_way_to_the_rest(page, visit):
    main = visit("entity", id="turn")
    main.get_by_role("link", name="Search for the rest").click()
    expect(main.locator(".row")).to_have_count(60)
    for view in ("entity", "graph"):
        unbound = visit(view, id="unknown").locator(".unresolved")
        unbound.locator("summary").click()
        if view == "entity":
            unbound.get_by_role("button", name="Show 4 more").click()
        expect(unbound.locator("a")).to_have_count(9)
    expect(
        visit("graph", id="Spoke3.turn").locator(".panel .caveats, .panel .unresolved").first
    ).to_be_visible()


def test_the_newest_come_first_within_a_second_and_page_on(visit):
    texts = visit("memory", ns="burst").locator(".card .text")
    expect(texts.first).to_have_text("Entry number 29")
    expect(visit("memory", ns="burst", skip=28).locator(".card .text")).to_have_text(
        ["Entry number 1", "Entry number 0"]
    )


def test_a_scope_is_read_as_people_write_it_and_goes_along(page, visit):
    main = visit("lessons", scope="shop")
    expect(main.get_by_role("alert")).to_contain_text("needs a field")
    expect(main.get_by_label("Scope")).to_have_attribute("placeholder", "region=eu (configured)")
    for scope in ("db:shop", "db=shop contract=v2"):
        main = visit("lessons", scope=scope)
        expect(main.locator(".card:not(.aside)", has_text="kept in the shop")).to_have_count(1)
    main.locator(".card", has_text="kept in the shop").get_by_role("link", name="Tree").click()
    expect(main.locator("h1")).to_have_text("Tree")
    expect(main.locator(".card footer")).to_contain_text("db=shop")
    expect(main.locator(".reason")).to_have_count(0)
    main.locator(".card").get_by_role("link", name="keep_order").click()
    expect(main.locator(".notes .card:not(.aside)")).to_contain_text("kept in the shop")


def test_an_open_entry_has_all_of_its_card_and_a_wiki_is_never_raw(visit):
    card = visit("tree", id="counting").locator(".card")
    expect(card.locator("pre")).to_contain_text("SELECT count(*)")
    expect(card.locator(".id")).to_have_text("counting")
    expect(visit("wiki", id="Totals").locator(".prose sup a")).to_have_text("[1]")
    expect(visit("memory", q="totals start at zero").locator(".card .prose strong")).to_have_text("zero")


def test_the_namespace_field_names_what_is_shown(page, visit):
    visit("memory")
    field = page.get_by_label("Namespace")
    assert "burst" in page.locator("#namespaces option").evaluate_all("all => all.map((each) => each.value)")
    field.fill("burst")
    press(page, "Enter")
    expect(page.locator("main")).to_contain_text("Entry number")
    page.go_back()
    expect(field).to_have_value("")
    field.fill("look")
    page.get_by_role("link", name="Review").click()
    expect(page.locator("main")).to_contain_text("so look it")


def test_a_group_opens_to_its_files_and_no_view_is_wider_than_a_phone(page, visit):
    group = visit("overview").locator(".community").first
    group.locator("summary").click()
    expect(group.locator("details a").first).to_contain_text(".")
    page.set_viewport_size({"width": 390, "height": 800})
    for view, values in (("routes", {}), ("services", {}), ("impact", {}), ("review", {"ns": "look"})):
        visit(view, **values)
        assert page.evaluate(
            "[document.body, document.querySelector('main')].every((each) => each.scrollWidth <= 390)"
        )


def test_a_lesson_leads_to_the_code_of_its_own_repository(page, tmp_path):
    settings = {"WAYBOOK_DATA_DIR": str(tmp_path / "data")}
    for name, commands in (
        ("east", [["index"]]),
        ("west", [["index"], ["lesson", "Start late", "--about", "start"]]),
    ):
        folder = write(tmp_path / name, {"app.py": f"def start():\n    return {name!r}\n"})
        for command in commands:
            command = [sys.executable, "-P", "-m", "waybook", "-C", str(folder), *command]
            subprocess.run(command, env=os.environ | settings, check=True, capture_output=True)
    with serving(write(tmp_path / "elsewhere", {}), **settings) as address:
        page.goto(f"{address}/#/lessons")
        page.locator(".card").get_by_role("link", name="start").click()
        expect(page.locator(".source")).to_contain_text("west")


@pytest.mark.skipif(FIREFOX is None, reason="Firefox is not on PATH")
@pytest.mark.parametrize("root", ["sqlite"], indirect=True)
def test_the_main_views_in_firefox(server, tmp_path):
    with firefox(tmp_path) as tab:
        tab.open(f"{server}/#/routes")
        tab.click(".route")
        assert "keep_order" in tab.text(".flow")
        for address, selector, text in (
            ("overview", ".figures", "entities"),
            ("entity?id=both", ".source a.site[title$='Order.save']", "save"),
            ("graph?id=create_order", ".panel:has(.row)", "keep_order"),
            ("path?from=buy&to=keep_order", ".chain", "create_order"),
            ("services", ".map:has(canvas) ~ section", "web"),
            ("ask?q=what happens when POST /orders is called", ".steps", "INSERT INTO"),
            ("impact?diff=HEAD~1", ".halves", "api/test_app.py"),
            ("review?ns=look", ".diff", "return 2"),
        ):
            tab.open(f"{server}/#/{address}")
            assert text in tab.text(selector)
        tab.click(".edits button:nth-child(2)")
        assert tab.text("dialog textarea") == "The tax is one, so look it"
