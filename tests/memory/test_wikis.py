import io
import json
import subprocess
import sys

import msgspec
import pytest

from waybook.errors import Conflict, Invalid, NotFound

pytestmark = pytest.mark.usefixtures("each_store")

TEXT = "Invoices go out on Monday [[monday]], by mail [[mail]]."


@pytest.fixture
def book(shop):
    book = shop.open()
    book.remember("Invoices go out on Monday", id="monday")
    book.remember("Invoices are sent by mail", id="mail")
    book.remember("The cache expires hourly", id="cache")
    return book


def jobs(book):
    found = book.wiki_jobs().jobs
    return [(job.kind, [wiki.name for wiki in job.wikis], [each.id for each in job.entries]) for job in found]


def children(book, root):
    return sorted((child["relation"], child["id"]) for child in book.view_tree(root, max_depth=1)["children"])


def test_a_page_keeps_its_citations_as_relations_and_is_recalled(book):
    page = book.write_wiki("Billing", TEXT + " `[[ -f x ]]` `[[a]]`\n```\n[[question]]\n```", cites="cache")
    assert children(book, page.id) == [("summarises", each) for each in ("cache", "mail", "monday")]
    assert book.view_tree(page.id)["wiki"] == "Billing"
    assert [item.id for item in book.recall_memory("billing", types="wiki").items] == [page.id]


def test_citations_are_checked(book):
    book.remember("Invoices go out on Friday", supersedes="monday")
    book.remember("Elsewhere", id="far", namespace="other")
    for text, cause in (
        ("No source.", "must cite"),
        ("[[mail]] [[invented]]", "no entry has the id 'invented'"),
        ("[[far]]", "no entry has the id 'far'"),
        (TEXT, "monday is superseded"),
    ):
        with pytest.raises(Invalid, match=cause):
            book.write_wiki("Billing", text)
    assert book.list_wikis().wikis == []


def test_revisions_are_kept_and_a_write_against_an_old_one_is_refused(book):
    first = book.write_wiki("Billing rules", TEXT)
    book.create_relation("cache", first.id, "refers_to")
    second = book.write_wiki("billing_RULES", "By mail [[mail]].", 1)
    for base in (0, 1, 3):
        with pytest.raises(Conflict, match="is at revision 2"):
            book.write_wiki("billing-rules", "On Monday [[monday]].", base)
    assert book.write_wiki("Billing rules", "By mail [[mail]].", 1).created is False
    assert (
        children(book, first.id)
        == children(book, second.id)
        == [("refers_to", "cache"), ("summarises", "mail")]
    )
    third = book.write_wiki(first.id, TEXT, 2)
    page = book.read_wiki(first.id)
    assert (page.id, page.name, page.revision, page.text) == (third.id, "Billing rules", 3, TEXT)
    assert [each.id for each in page.revisions] == [first.id, second.id, third.id]
    assert [each.id for each in book.read_wiki("billing rules", revision=2).cites] == ["mail"]
    recalled = book.recall_memory("billing mail", types="wiki")
    assert ([item.id for item in recalled.items], recalled.set_aside) == ([third.id], [])
    with pytest.raises(NotFound, match="revisions 1 to 3"):
        book.read_wiki("billing rules", revision=4)


def test_a_retired_duplicate_redirects_and_leaves_the_tree_and_recall(book):
    kept, duplicate = book.write_wiki("Billing", TEXT), book.write_wiki("Postage", "Stamps [[mail]].")
    for _ in range(2):
        assert book.retire_wiki("postage", "billing").retired == ["Postage"]
    page = book.read_wiki("Postage")
    assert (page.id, page.redirected_from) == (kept.id, "Postage")
    assert book.read_wiki(duplicate.id, revision=1).text == "Stamps [[mail]]."
    assert duplicate.id not in str([book.view_tree("mail"), book.recall_memory("postage stamps mail")])
    listed = book.list_wikis()
    assert ([each.name for each in listed.wikis], listed.retired[0].leads_to) == (["Billing"], "Billing")
    with pytest.raises(Conflict, match="Write to 'Billing'"):
        book.write_wiki("Postage", "Again [[mail]].")
    with pytest.raises(Invalid, match="its own place"):
        book.retire_wiki("Billing", "Postage")


def test_a_merge_is_refused_if_the_duplicate_has_moved_on(book):
    book.write_wiki("Billing", TEXT)
    seen = book.write_wiki("Postage", "Stamps [[mail]].")
    newer = book.write_wiki("Postage", "Stamps [[mail]], cached [[cache]].", 1)
    with pytest.raises(Conflict, match="has been replaced"):
        book.write_wiki("Billing", TEXT + " Stamps.", 1, merges=seen.id)
    assert book.write_wiki("Billing", TEXT + " Stamps.", 1, merges=newer.id).retired == ["Postage"]


def test_the_jobs_follow_what_memory_holds(book):
    assert jobs(book) == [("cover", [], ["monday", "mail"]), ("cover", [], ["cache"])]
    first = book.write_wiki("Invoices", TEXT)
    book.write_wiki("Cache", "Hourly [[cache]].")
    assert jobs(book) == []
    book.remember("Invoices go out on Friday", id="friday", supersedes="monday")
    book.forget("cache")
    assert jobs(book) == [
        ("revise", ["Invoices"], ["friday"]),
        ("revise", ["Cache"], []),
        ("cover", ["Invoices"], ["friday"]),
    ]
    assert [each.set_aside for each in book.read_wiki("Invoices").cites] == ["superseded by friday", ""]
    second = book.write_wiki("The invoice", "On Friday [[friday]].")
    assert jobs(book)[0] == ("consolidate", ["Invoices", "The invoice"], [])
    book.create_relation(second.id, first.id, "differs_from")
    book.write_wiki("Invoices", "By mail [[mail]].", 1)
    assert jobs(book) == [("revise", ["Cache"], [])]


def test_a_remembered_wiki_is_a_page_too(book):
    book.remember("Plain text", id="plain", type="wiki", title="Billing")
    with pytest.raises(Conflict):
        book.write_wiki("billing", TEXT)
    assert book.write_wiki("billing", TEXT, 1).revision == book.read_wiki("plain").revision == 2


def test_forgetting_a_wiki_takes_all_its_revisions(book):
    first = book.write_wiki("Billing", TEXT)
    book.write_wiki("Billing", "[[mail]]", 1)
    assert book.forget(first.id).entries == 2
    assert book.write_wiki("Billing", TEXT).created


def test_pages_come_back_whole_from_an_export_and_two_of_one_name_are_a_job(book):
    for base, text in enumerate([TEXT, "[[mail]]", TEXT]):
        book.write_wiki("Billing", text, base)
    before = msgspec.to_builtins(book.read_wiki("Billing"))
    book.export_memory(out := io.StringIO())
    book.import_memory(out.getvalue().encode(), "copy")
    assert msgspec.to_builtins(book.read_wiki("Billing", namespace="copy")) == before
    book.remember("Theirs", id="theirs", namespace="merged")
    book.write_wiki("billing", "[[theirs]]", namespace="merged")
    book.import_memory(out.getvalue().encode(), "merged")
    assert book.wiki_jobs(namespace="merged").jobs[0].kind == "consolidate"


def test_racing_maintainers_leave_one_live_wiki_of_each_name(book, shop):
    command = [sys.executable, "-P", "-m", "waybook", "call", "-"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    racers = [subprocess.Popen(command, cwd=shop.root, **pipes) for _ in range(3)]
    for number in range(40):
        for who, racer in enumerate(racers):
            args = {
                "name": f"Page {number // 2}",
                "text": f"{number} {who} [[mail]]",
                "base_revision": number % 2,
            }
            print(json.dumps({"tool": "write_wiki", "args": args}), file=racer.stdin, flush=True)
        answers = [json.loads(racer.stdout.readline()) for racer in racers]
        assert sorted(each.get("error", {}).get("code", "") for each in answers) == [
            "",
            "conflict",
            "conflict",
        ]
    for racer in racers:
        racer.communicate()
    assert [wiki.revision for wiki in book.list_wikis().wikis] == [2] * 20


def test_the_commands_need_no_model(book, shop):
    assert "mail" in shop.run("wiki", "jobs").stdout
    assert "revision 1" in shop.run("wiki", "write", "Billing", "-", stdin=TEXT).stdout
    assert TEXT in shop.run("wiki", "read", "billing").stdout
    alone = shop.run("wiki")
    assert (alone.returncode, "WAYBOOK_MODEL" in alone.stderr, "wiki jobs" in alone.stderr) == (1, True, True)
    assert shop.run("wiki", "--namespace", "other", "list").returncode == 2
