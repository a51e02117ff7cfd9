"""The web page, in Chromium, against real servers."""

import os
import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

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

import waybook

__all__ = ["browser", "driver", "page", "plain_settings", "visit"]  # fixtures

TOKEN = "a-long-secret-for-the-page"
MARKUP = "<img src=x onerror=alert(1)>"
HUB_CALLERS = 1200

FILES = {
    "store.py": '''
        class Store:
            def save(self, row):
                """Persist one row."""
                return self.write(row)  # write it

            def write(self, row):
                raise NotImplementedError


        class DiskStore(Store):
            def write(self, row):
                return flush()


        def flush():
            return True
    ''',
    "orders.py": """
        from store import Store


        def checkout(store: Store):
            return store.save(total())


        def total():
            return 3


        def replay(log):
            return log.save(1)


        def dispatch(table):
            return table["job"](None)


        def recover():
            try:
                pass
            except "<b>":
                total()


        def register(table):
            table["job"] = checkout
    """,
    "hub.py": "def hub():\n    pass\n"
    + "".join(f"def spoke{number}():\n    hub()\n" for number in range(HUB_CALLERS)),
    f"{MARKUP}&a=#%41.py": (
        f'def odd():\n    """{MARKUP}"""\n    return odder("{MARKUP}")\ndef odder(x): ...\n'
    ),
    "notes.md": f"# Odd \\{MARKUP}\n\nSee `odd`.\n",
    "empty.py": "",
    "cart.html": "<p>\n{{ replay() }}\n",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory, plain_settings):
    root = write(tmp_path_factory.mktemp("web") / "shop", FILES)
    with waybook.open(root) as book:
        book.save_lesson("Save inside a transaction", about=["Store.save"])
        book.save_lesson("The total is three", about=["total"])
        book.save_lesson("Revenue is net of refunds", scope={"db": "shop"})
        book.remember("Invoices go out on the first", id="it's", about=["checkout"])
        book.remember("Invoices are sent by mail", id="mail")
        book.create_relation("mail", "it's", "elaborates")
        book.write_wiki("Billing", "On the first [[it's]].")
        book.write_wiki("Billing", f"## When\n\nOn the **first** [[it's]], by mail [[mail]]. {MARKUP}", 1)
        book.write_wiki(MARKUP, "Stamps [[mail]].")
        book.retire_wiki(MARKUP, "Billing")
        book.remember("Only the other team knows this", namespace="other")
        book.save_lesson(MARKUP, about=["odd"], namespace="odd")
        book.save_lesson(MARKUP, scope={"db": MARKUP}, namespace="odd")
        book.remember(MARKUP, id=MARKUP, title=MARKUP, keywords=[MARKUP], about=["odd"], namespace="odd")
    write(root, {"orders.py": FILES["orders.py"].replace("return 3", "return 4")})
    with serving(root) as address:
        yield address


@pytest.fixture(scope="module")
def team_server(tmp_path_factory, plain_settings):
    """Two repositories, behind a token."""
    folder = tmp_path_factory.mktemp("team")
    settings = {"WAYBOOK_DATA_DIR": str(folder / "data")}
    for name in ("east", "west"):
        root = write(folder / name, {"app.py": f"def start():\n    {name}()\ndef {name}():\n    pass\n"})
        command = [sys.executable, "-P", "-m", "waybook", "index", str(root), "--repo", name]
        subprocess.run(command, env=os.environ | settings, check=True, capture_output=True)
    with serving(write(folder / "elsewhere", {}), WAYBOOK_TOKEN=TOKEN, **settings) as address:
        yield address


def test_search_as_you_type_by_keyboard_and_back(page, visit):
    main = visit("overview")
    press(page, "/")
    page.keyboard.type("write")
    expect(page.locator("[role=option] .label", has_text=".write")).to_have_count(2)
    press(page, "ArrowDown")
    second = page.locator("[role=option] .label").nth(1).text_content()
    press(page, "Enter")
    expect(main.locator("h1 .name")).to_have_text(second)
    page.go_back()
    expect(main.locator("h1")).to_have_text("shop")

    press(page, "/")
    page.keyboard.type("zzzz")
    expect(page.get_by_role("listbox")).to_have_text("Nothing matches.")
    press(page, "Escape")
    expect(page.get_by_role("listbox")).to_be_hidden()
    press(page, "Escape")
    expect(main).to_be_focused()


def test_enter_takes_the_match_of_the_newest_text(page, visit):
    main = visit("overview")
    page.fill("#search", "checkout")
    expect(page.get_by_role("option", name="checkout")).to_be_visible()
    page.fill("#search", "flush")
    press(page, "Enter")
    expect(main.locator("h1 .name")).to_have_text("flush")


def test_a_late_answer_does_not_overwrite_a_newer_one(page, visit, server):
    main = visit("overview")
    held = []
    is_slow = lambda route: "checkout" in route.request.post_data  # noqa: E731
    page.route("**/tools/*", lambda route: held.append(route) if is_slow(route) else route.continue_())
    with page.expect_request("**/code_explain"):
        page.goto(f"{server}/#/entity?id=checkout")
    visit("entity", id="flush")
    with page.expect_request("**/code_search"):
        page.fill("#search", "checkout")
    page.fill("#search", "total")
    expect(page.get_by_role("option").first).to_contain_text("total")

    assert len(held) == 2
    for route in held:
        route.fulfill(response=route.fetch())
    page.wait_for_timeout(300)
    expect(main.locator("h1 .name")).to_have_text("flush")
    expect(page.get_by_role("option").first).to_contain_text("total")


def test_a_cut_list_of_results_says_so(page, visit):
    main = visit("search", q="spoke", type="function")
    expect(main.locator("h1")).to_have_text("1,200 results for “spoke”")
    expect(main.locator(".left-out")).to_contain_text("1,100 more left out")
    press(page, "ArrowDown", "ArrowDown")
    expect(main.locator(".row").nth(1)).to_be_focused()
    main.get_by_role("link", name="Show more").click()
    expect(main.locator(".row")).to_have_count(500)
    assert main.evaluate("main => main.scrollTop") > 1000


def test_an_entity_has_its_source_callers_callees_and_lessons(page, visit):
    main = visit("entity", id="Store.save")
    expect(main.locator(".card")).to_contain_text("Save inside a transaction")
    assert main.locator(".line").evaluate_all("all => all.map((line) => line.dataset.line)") == list("234")
    expect(main.locator(".line.calls")).to_have_text("return self.write(row)  # write it")
    expect(main.locator(".site")).to_have_text(["write"])
    expect(main.locator(".arriving .row")).to_contain_text(["checkout", "replay"])
    expect(main.locator(".arriving .trust")).to_contain_text(["guess"])
    expect(main.locator(".leaving .row")).to_contain_text(["Store.write", "DiskStore.write"])
    expect(main.locator(".leaving .trust")).to_contain_text(["dispatch"])

    press(page, "ArrowLeft", "Enter")
    expect(main.locator(".line.marked")).to_have_text("return store.save(total())")
    main.locator(".site", has_text="total").click()
    expect(main.locator(".card.aside")).to_contain_text(
        re.compile(r"The total is three.*\+    return 4.*Set aside: .*total", re.DOTALL)
    )

    expect(visit("entity", id="dispatch")).to_contain_text("1 call in it could not be bound")
    expect(visit("entity", id="empty.py").locator("h1")).to_contain_text("empty.py")


def test_callers_say_whether_they_are_complete_and_a_caveat_leads_to_its_place(page, visit):
    expect(visit("entity", id="register").locator(".complete")).to_contain_text("Complete")
    expect(visit("graph", id="replay").locator(".caveats")).to_contain_text("cart.html:2")
    main = visit("entity", id="replay")
    main.locator(".caveats a").click()
    expect(main.locator(".line.marked")).to_have_text("{{ replay() }}")


def test_a_long_file_is_shown_a_part_at_a_time(visit):
    main = visit("entity", id="hub.py", line=2001)
    expect(main.locator(".line.marked")).to_have_text("def spoke999():")
    expect(main.locator(".line.marked")).to_be_in_viewport()
    main.get_by_role("link", name="1,900 earlier lines").click()
    expect(main.locator(".line").first).to_have_attribute("data-line", "401")


def test_ambiguous_and_unknown_names_offer_their_candidates(page, visit):
    main = visit("entity", id="write")
    expect(main.locator(".row")).to_have_count(2)
    main.get_by_role("link", name="DiskStore").click()
    expect(main.locator("h1 .name")).to_have_text("DiskStore.write")
    expect(visit("graph", id="chekout").get_by_role("alert")).to_contain_text(
        re.compile("Not found.*checkout")
    )
    expect(visit("constructor").get_by_role("alert")).to_contain_text("no view named")

    visit("path", **{"from": "checkout", "to": "write"}).get_by_role("link", name="DiskStore").click()
    expect(main.locator("h1")).to_have_text("checkout reaches DiskStore.write in 2 hops")


def test_the_graph_tells_tiers_apart_and_expands_on_a_click(page, visit):
    visit("graph", id="Store.save")
    ends = "[each.source().data('label') + ' ' + each.target().data('label'), each.style('line-style')]"
    assert dict(drawn(page, "edge", ends)) == {
        "checkout Store.save": "solid",
        "replay Store.save": "dotted",
        "Store.save Store.write": "solid",
        "Store.save DiskStore.write": "dashed",
    }
    click_node(page, "DiskStore.write")
    page.wait_for_url(re.compile("open="))
    assert "flush" in labels(page)
    page.reload()
    page.wait_for_selector("main[aria-busy=false]")
    assert "flush" in labels(page)

    page.evaluate("document.querySelector('main').removeAttribute('aria-busy')")
    page.get_by_label("No guesses").click()
    page.wait_for_selector("main[aria-busy=false]")
    assert labels(page) == {"checkout", "Store.save", "Store.write", "DiskStore.write", "flush"}


def test_the_graph_by_keyboard(page, visit):
    main = visit("graph", id="DiskStore.write")
    press(page, "ArrowLeft", "Enter")
    page.wait_for_url(re.compile("open="))
    assert {"checkout", "replay"} < labels(page)
    press(page, "Enter")
    page.wait_for_url(lambda url: "open=" not in url)
    assert labels(page) == {"Store.save", "DiskStore.write", "flush"}
    press(page, "ArrowRight", "ArrowRight", "s")
    expect(main.locator(".entity h1 .name")).to_have_text("flush")


def test_a_hub_is_drawn_a_dozen_neighbours_at_a_time(page, visit):
    main = visit("graph", id="hub")
    assert len(labels(page)) == 14
    click_node(page, "1,188 more")
    page.wait_for_url(re.compile("open="))
    assert "1,176 more" in labels(page)
    spans = sorted(drawn(page, "node[label != 'hub']", "[each.boundingBox().y1, each.boundingBox().y2]"))
    assert len(spans) == 25
    assert all(upper[1] <= lower[0] for upper, lower in pairwise(spans))
    main.get_by_label("Filter").fill("spoke119 -spoke1190")
    expect(main.locator(".panel .row")).to_have_count(8)
    expect(main.locator(".panel .more")).to_have_text("Show 2 more")


def test_a_path_hop_by_hop_and_where_one_breaks(page, visit):
    main = visit("path")
    page.keyboard.type("checko")
    expect(page.get_by_role("option")).to_have_count(1)
    press(page, "ArrowDown", "Enter")
    page.keyboard.type("flush")
    press(page, "Enter")
    expect(main.locator(".stop .name")).to_have_text(["checkout", "Store.save", "DiskStore.write", "flush"])
    expect(main.locator(".hop code")).to_contain_text(["store.save(total())", "self.write(row)", "flush()"])
    expect(main.locator(".hop").nth(1)).to_have_css("border-left-style", "dashed")

    expect(visit("path", **{"from": "replay", "to": "flush"})).to_contain_text("1 hop is only a guess")
    visit("path", **{"from": "dispatch", "to": "flush"})
    expect(main.locator("h1")).to_have_text("No chain of calls found")
    expect(main.locator(".card")).to_contain_text(re.compile(r'table\["job"\]\(None\).*may call checkout'))

    visit("path", **{"from": "recover", "to": "total"})
    expect(main.locator(".hop .when")).to_contain_text('Only on an error: except "<b>"')
    expect(main).to_contain_text("This chain is only taken on an error")


def test_the_overview(visit):
    main = visit("overview")
    expect(main.locator(".figures")).to_contain_text("6files")
    expect(main.locator(".community", has_text="Store")).to_have_count(1)
    expect(main.locator("section", has_text="Most connected").locator(".row").first).to_contain_text("1,200")


def test_recall_the_tree_and_namespaces(page, visit):
    main = visit("memory")
    expect(main.locator(".card")).to_have_count(2)
    main.get_by_label("Question").fill("when do invoices go out?")
    press(page, "Enter")
    expect(main).to_contain_text("Recalled")
    main.locator(".card", has_text="on the first").get_by_role("link", name="Tree").click()
    expect(main.locator(".tree ul .twig", has_text="elaborates")).to_contain_text("sent by mail")
    expect(main.locator(".card")).to_contain_text("Invoices go out on the first")
    main.get_by_role("link", name="Source").click()
    expect(main.locator("h1 .name")).to_have_text("checkout")

    page.get_by_label("Namespace").fill("other")
    press(page, "Enter")
    page.locator("#bar [href*='ns=other']", has_text="Memory").click()
    expect(main.locator(".card .text")).to_have_text(["Only the other team knows this"])


def test_what_is_set_aside_and_why(page, visit):
    main = visit("lessons")
    expect(main.locator(".card.aside")).to_contain_text(["needs db 'shop'", "The total is three"])
    main.get_by_label("Scope").fill("db=shop")
    press(page, "Enter")
    expect(main.locator(".card.aside")).to_have_count(1)
    expect(main.locator(".card:not(.aside)")).to_contain_text(["Revenue is net", "Save inside"])
    expect(visit("lessons", database="none").get_by_role("alert")).to_contain_text("WAYBOOK_DATABASE_NONE")


def test_markup_stays_text_in_every_view(page, visit):
    views = [
        ("search", {"q": "odd"}),
        ("search", {"q": MARKUP}),
        ("entity", {"id": "odd"}),
        ("entity", {"id": "notes.md"}),
        ("entity", {"id": MARKUP}),
        ("graph", {"id": "odd", "edges": "all"}),
        ("path", {"from": "odd", "to": "odder"}),
        ("memory", {}),
        ("memory", {"q": "img"}),
        ("lessons", {}),
        ("tree", {"id": MARKUP}),
    ]
    for view, values in views:
        expect(visit(view, ns="odd", **values)).to_contain_text(MARKUP)
        assert page.locator("img").count() == 1, view  # the logo
    page.fill("#search", "odder")
    page.get_by_role("option", name=MARKUP).first.click()
    expect(page.locator("h1 .name")).to_have_text("odder")


def test_no_module_writes_markup():
    modules = (Path(waybook.__file__).parent / "surfaces/web").rglob("*.js")
    own = "".join(path.read_text("utf-8") for path in modules if path.parent.name != "vendor")
    assert "createElement" in own
    assert not re.findall(r"\w*HTML\w*\s*[=(]|DOMParser|document\.write|createContextualFragment", own)


def test_a_first_index_is_waited_for_and_an_answer_keeps_its_cautions(page, visit):
    error = {"code": "unavailable", "message": "The first index is still running (3 of 9 files)."}
    cautions = {"stale": True, "warning": "Lessons are left out.", "commit": "0123456789abcdef"}
    page.route("**/code_explain", lambda route: route.fulfill(json=route.fetch().json() | cautions), times=1)
    page.route("**/code_explain", lambda route: route.fulfill(status=503, json={"error": error}), times=1)
    main = visit("entity", id="flush")
    expect(main).to_contain_text("3 of 9 files")
    expect(main.locator("h1 .name")).to_have_text("flush")
    expect(page.locator("#notices p")).to_contain_text(["being indexed", "left out", "commit 0123456789ab"])
    visit("entity", id="total")
    expect(page.locator("#notices")).to_be_empty()


def test_the_theme_follows_the_system_until_it_is_chosen(page, visit):
    visit("graph", id="flush")
    body, light, dark = page.locator("body"), "rgb(255, 255, 255)", "rgb(20, 23, 29)"
    expect(body).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", dark)
    assert drawn(page, "node[label != 'flush']", "each.style('background-color')") == [dark.replace(" ", "")]
    page.click("#theme")
    page.reload()
    expect(body).to_have_css("background-color", light)


def test_no_view_is_wider_than_a_phone(page, visit):
    page.set_viewport_size({"width": 360, "height": 700})
    for view in ("overview", "entity", "graph", "path", "lessons", "tree"):
        main = visit(view, id="Store.save", to="odder", **{"from": "odd"})
        assert main.evaluate("main => Math.max(main.scrollWidth, document.body.scrollWidth)") <= 360, view


def test_the_token_is_asked_for_and_a_repository_is_chosen(page, team_server):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(f"{team_server}/#/entity?id=start")
    main, token = page.locator("main"), page.get_by_label("Token", exact=True)
    expect(token).to_be_focused()
    press(page, "Escape")
    main.get_by_role("button", name="Enter the token").click()
    token.fill("wrong")
    press(page, "Enter")
    expect(page.get_by_role("dialog")).to_contain_text("refused")
    token.fill(TOKEN)
    press(page, "Enter")

    main.get_by_role("link", name="west").click()
    expect(main.locator(".site")).to_have_text("west")
    page.reload()
    page.get_by_label("Repository").select_option("east")
    expect(main.locator("h1")).to_have_text("east")
    page.get_by_label("Repository").select_option("All")
    expect(main.locator("h1")).to_have_text("Choose a repository")
    page.fill("#search", "start")
    expect(page.locator("[role=option] .place")).to_have_text(["east · app.py:1", "west · app.py:1"])
    page.get_by_role("option", name="east ·").click()
    expect(main.locator(".site")).to_have_text("east")
    assert not [address for address in (*addresses, page.url) if TOKEN in address]


def test_a_wiki_has_its_citations_revisions_and_redirects(visit, page):
    main = visit("wikis")
    main.get_by_role("link", name="leads to Billing").click()
    expect(main.locator("h1")).to_have_text("Billing")
    expect(main).to_contain_text(f"“{MARKUP}” is retired")
    expect(main.locator(".prose p")).to_have_text(f"On the first [1], by mail [2]. {MARKUP}")
    expect(main.locator(".citations li").last).to_contain_text("Invoices are sent by mail")
    main.get_by_role("link", name="1", exact=True).click()
    expect(main).to_contain_text("This is an earlier revision")
    main.locator("sup a").click()
    expect(main.locator(".card")).to_contain_text("Invoices go out on the first")
    assert page.locator("main img").count() == 0
