import random

import pytest

import waybook
from waybook.memory import matching

pytestmark = pytest.mark.usefixtures("each_store")
PENALTIES = (1, 0.8, 0.6)


@pytest.fixture
def book(project):
    return project.open()


def build(book, *relations):
    """Each entry's id is its one word."""
    for source, target, *scores in relations:
        for name in (source, target):
            book.remember(name, id=name)
        book.create_relation(source, target, "supports", *scores)


def outline(root):
    return [_below(child) for child in root["children"]]


def _below(node):
    if "_truncated" in node:
        return node["_truncated"]
    return (node["id"], [_below(child) for child in node["children"]]) if "children" in node else node["id"]


def test_three_hops_score_as_documented_in_either_direction(book):
    build(book, ("alpha", "b", 0.8, 1), ("c", "b", 0.8, 1), ("c", "d", 0.8, 1), ("d", "e", 0.8, 1))
    items = book.recall_memory("alpha").items
    assert [(i.id, i.depth, round(i.path_score, 3), i.seed_id, i.seed_score) for i in items] == [
        ("alpha", 0, 1, "alpha", 1),
        ("b", 1, 0.8, "alpha", 1),
        ("c", 2, 0.512, "alpha", 1),
        ("d", 3, 0.246, "alpha", 1),
    ]
    assert [i.id for i in book.recall_memory("alpha", min_relevance=0.512).items] == ["alpha", "b", "c"]
    assert [i.id for i in book.recall_memory("alpha", max_depth=0).items] == ["alpha"]


def best_paths(edges, start, depth=0, score=1.0):
    yield start, score
    for (a, b), weight in edges.items() if depth < len(PENALTIES) else ():
        if start in (a, b):
            yield from best_paths(edges, b if start == a else a, depth + 1, score * weight * PENALTIES[depth])


@pytest.mark.parametrize("seed", range(8))
def test_the_walk_finds_the_scores_that_listing_every_path_would(book, seed):
    rng = random.Random(seed)
    edges = {
        tuple(sorted(rng.sample([f"n{n}" for n in range(12)], 2))): rng.uniform(0.1, 1) for _ in range(20)
    }
    build(book, *((a, b, weight, 1) for (a, b), weight in edges.items()))
    start = next(iter(edges))[0]
    wanted = dict(sorted(best_paths(edges, start), key=lambda pair: pair[1]))
    items = book.recall_memory(start, limit=50, min_relevance=0).items
    assert {item.id: item.path_score for item in items} == pytest.approx(wanted, abs=1e-5)
    assert items[0].id == start


def test_what_only_one_match_leads_to_never_outranks_it(book):
    book.remember("The outage began at noon", id="match", type="thought", created_at="2001-01-01")
    book.remember("Restart the pool", id="near", created_at="2024-06-10")
    book.create_relation("near", "match", "supports", 1, 1)
    assert [item.id for item in book.recall_memory("the outage in June 2024").items] == ["match", "near"]


def test_a_dense_web_is_walked_without_listing_its_paths(book):
    names = [f"n{n}" for n in range(30)]
    build(book, *((a, b, 1, 1) for a in names for b in names if a < b))
    assert len(book.recall_memory("n0", max_depth=6, min_relevance=0, limit=100).items) == 30


def test_common_words_find_the_old_entry_that_has_them_all(book, monkeypatch):
    monkeypatch.setattr(matching, "_POOL", 10)
    book.remember("red green", id="both")
    book.remember("red rule", id="rule", type="rule")
    for n in range(60):
        book.remember(f"{('red', 'green')[n % 2]} {n}")
    assert book.recall_memory("red green", limit=1).items[0].id == "both"
    assert [item.id for item in book.recall_memory("red", types="rule", limit=1).items] == ["rule"]


def test_a_tree_shows_each_entry_once_below_its_best_path(book):
    build(
        book,
        ("root", "weak", 0.2, 1),
        ("root", "strong", 0.9, 1),
        ("weak", "strong", 0.9, 1),
        ("root", "mid", 0.5, 1),
    )
    tree = book.view_tree("root")
    assert outline(tree) == [("strong", ["weak"]), "mid"]
    assert tree["children"][0]["children"] == [
        {"fact": "weak", "id": "weak", "relation": "supports", "direction": "in", "score": 0.648}
    ]
    assert outline(book.view_tree("root", max_depth=1)) == ["strong", "mid", "weak"]
    assert outline(book.view_tree("root", min_path_score=0.6)) == [("strong", ["weak"])]


def test_top_k_counts_the_whole_tree_and_says_what_it_left_out(book):
    build(
        book,
        ("root", "a", 1, 1),
        ("a", "deep", 1, 1),
        ("a", "far", 0.1, 1),
        *(("root", f"n{n}", 0.3) for n in range(3)),
    )
    assert outline(book.view_tree("root", top_k=2)) == [("a", ["deep", "1 more"]), "3 more"]


def test_keywords_are_shown_only_if_asked_for_and_retired_wikis_never(book):
    book.remember("root", id="root", keywords=["tag"])
    book.remember("word", id="word", type="keyword")
    book.remember("First draft", id="old", type="wiki")
    book.remember("Long text", id="new", type="wiki", title="Orders", supersedes="old")
    for other in ("word", "old", "new"):
        book.create_relation("root", other, "refers_to")
    (wiki,) = book.view_tree("root")["children"]
    assert (wiki["wiki"], "children" in wiki) == ("Orders", False)
    shown = book.view_tree("root", include_keywords=True)["children"]
    assert sorted(child.get("keyword", "") for child in shown) == ["", "tag", "word"]
    with pytest.raises(waybook.NotFound, match="retired"):
        book.view_tree("old")


def test_code_can_be_the_root_or_a_leaf_even_after_a_rename(shop):
    book = shop.open()
    book.remember("Totals are in cents", id="cents", about="total")
    book.remember("Ask finance", id="ask")
    assert book.create_relation("ask", "total", "elaborates").to == "lib/orders.py:total"
    text = (shop.root / "lib/orders.py").read_text()
    shop.write({"lib/orders.py": text.replace("total", "amount")})
    tree = book.view_tree("amount")
    assert (tree["function"], sorted(outline(tree))) == ("amount", ["ask", "cents"])
    assert outline(book.view_tree("cents")) == [("lib/orders.py:amount", ["ask"])]
    assert book.view_tree("checkout")["children"] == []
