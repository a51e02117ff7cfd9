import json

import pytest
from agent.scripted import reply

from waybook.agent.maintainer import maintain


@pytest.fixture
def book(shop):
    book = shop.open()
    book.remember("Invoices go out on Monday", id="monday")
    book.remember("Invoices are sent by mail", id="mail")
    return book


def page(name, text):
    return reply(json.dumps({"name": name, "text": text}))


def actions(result):
    return [(done.action, done.name, done.revision) for done in result.jobs]


def test_it_creates_extends_and_revises_a_wiki(book, scripted):
    scripted.play(page("Invoices", "Monday [[monday]], by mail [[mail]]."))
    assert actions(maintain(book)) == [("created", "Invoices", 1)]
    book.remember("Invoices are in euros", id="euros")
    scripted.play(page("invoices", "Monday [[monday]], by mail [[mail]], in euros [[euros]]."))
    assert actions(maintain(book)) == [("extended", "Invoices", 2)]
    assert (
        "by mail [[mail]]" in scripted.requests[1].prompt and "[[euros]] Inv" in scripted.requests[1].prompt
    )
    book.remember("Invoices go out on Friday", id="friday", supersedes="monday")
    scripted.play(page("", "Friday [[friday]], by mail [[mail]], in euros [[euros]]."))
    result = maintain(book)
    assert (actions(result), result.uncovered) == ([("revised", "Invoices", 3)], 0)
    assert (maintain(book).jobs, len(scripted.requests)) == ([], 3)


def test_an_invented_or_a_lost_citation_goes_back_to_the_model(book, scripted_openai):
    book.write_wiki("Invoices", "Monday [[monday]].")
    texts = ["[[monday]] [[mail]] [[invented]]", "[[mail]]", "[[monday]] [[mail]]"]
    scripted_openai.play(*(page("Invoices", text) for text in texts))
    assert actions(maintain(book)) == [("extended", "Invoices", 2)]
    _, second, third = scripted_openai.requests
    assert "no entry has the id 'invented'" in second.prompt and "lost what the wiki" in third.prompt


def test_duplicates_are_consolidated_or_kept_apart_for_good(book, scripted_openai):
    book.write_wiki("Invoices", "Monday [[monday]].")
    book.write_wiki("The invoice", "Mail [[mail]].")
    scripted_openai.play(page("The invoice", "Monday [[monday]], mail [[mail]]."))
    assert actions(maintain(book)) == [("consolidated", "The invoice", 2)]
    assert book.read_wiki("Invoices").name == "The invoice"
    book.write_wiki("Office hours", "[[monday]] [[mail]]")
    scripted_openai.play(page("", ""))
    assert [done.action for done in maintain(book).jobs + maintain(book).jobs] == ["kept apart"]


@pytest.mark.parametrize(
    ("theirs", "done"), [("[[monday]]", [("extended", "Invoices", 2)]), ("[[monday]] [[mail]]", [])]
)
def test_a_maintainer_that_loses_a_race_goes_on_from_the_winner_s_page(
    book, shop, scripted_openai, theirs, done
):
    rival, mine = shop.open(), page("Invoices", "Monday [[monday]], mail [[mail]].")
    scripted_openai.play(lambda request: rival.write_wiki("Invoices", theirs) and mine, mine)
    assert actions(maintain(book)) == done
    assert len(book.list_wikis().wikis) == 1


def test_a_job_that_fails_costs_only_itself(book, shop, scripted_openai):
    book.remember("The cache expires hourly", id="cache")
    scripted_openai.play(then=page("Cache", "Hourly [[cache]]."))
    done = shop.run("wiki")
    failed, created, left = done.stdout.splitlines()
    assert failed.startswith("Failed monday") and "cites none of the new entries" in failed
    assert (created, left, done.returncode) == (
        "Created Cache (revision 1)",
        "2 entries are in no wiki yet.",
        1,
    )
