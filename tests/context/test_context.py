import random

import pytest

import waybook
from waybook.context import corpus
from waybook.context.ranking import WEIGHTS
from waybook.indexing import progress

pytestmark = pytest.mark.usefixtures("each_store")
FILES = {
    "billing/invoices.py": '''
        from billing.money import to_cents


        def send_invoice(customer, amount):
            """Mail the customer what is owed."""
            return deliver(customer, to_cents(amount))


        def deliver(to, body):
            return to, body


        def void_invoice(number):
            return None
    ''',
    "billing/money.py": 'def to_cents(x):\n    return f"€{x}: ```数```"\n',
    "shipping/labels.py": "class Label:\n    def render(self):\n        return 'barcode'\n",
    "tests/test_invoices.py": "def test_send_invoice():\n    assert 'send invoice to customer'\n",
    "README.md": "# Shop\n\n## Deploying\n\nUse Kubernetes.\n",
}


@pytest.fixture
def book(project):
    return project.write(FILES).open()


def names(book, task, **options):
    return [node.name for node in book.query_context(task, **options).nodes]


def scores(book, task):
    return {node.name: node.score for node in book.query_context(task).nodes}


def test_the_best_match_comes_first_as_source_and_says_why(book):
    found = book.query_context("Sending invoices to a customer fails")
    first = found.nodes[0]
    assert (first.name, first.has_source, first.signals["text"]) == ("send_invoice", True, 1)
    assert first.score == pytest.approx(
        sum(WEIGHTS[name] * value for name, value in first.signals.items()), abs=1e-3
    )
    assert "return deliver(customer, to_cents(amount))" in found.context_string
    by_name = {node.name: node for node in found.nodes}
    assert (by_name["to_cents"].signals["text"], by_name["to_cents"].signals["graph"] > 0) == (0, True)
    assert "render" not in by_name and by_name["test_send_invoice"].score < first.score - 0.5


def test_what_does_not_fit_whole_is_a_signature_with_its_neighbours(book):
    found = book.query_context("send invoice", budget_tokens=40, max_nodes=1)
    assert found.context_string.splitlines() == [
        "## send_invoice billing/invoices.py:4-6",
        "def send_invoice(customer, amount)",
        "calls: deliver, to_cents",
    ]


def test_types_choose_and_an_unrelated_task_gets_nothing(book):
    assert names(book, "barcode label", types=["class"]) == ["Label"]
    assert names(book, "run on kubernetes") == ["Deploying"]
    assert book.query_context("zebra").context_string == ""
    with pytest.raises(waybook.Invalid, match="method"):
        book.query_context("x", types="func")


def test_an_empty_repository_has_no_context(project):
    assert project.open().query_context("anything").nodes == []


def test_the_budget_always_holds(book):
    book.save_lesson("Invoices go out in céntimos " * 5, about="send_invoice")
    rng, used = random.Random(0), set()
    words = "send invoice cents label barcode deploying customer shop".split()
    for _ in range(150):
        budget = rng.choice([rng.randint(1, 40), rng.randint(1, 400)])
        found = book.query_context(" ".join(rng.sample(words, 3)), budget, rng.randint(1, 20))
        assert len(found.context_string.encode()) / 4 <= found.tokens_used <= budget
        assert all(f"## {node.qualified_name} " in found.context_string for node in found.nodes)
        assert [node.score for node in found.nodes] == sorted((n.score for n in found.nodes), reverse=True)
        used.add(len(found.nodes))
    assert {0, 1, 5} <= used


def test_only_lessons_that_apply_come_along(book, project):
    book.save_lesson("Amounts are floats", id="about", about="send_invoice")
    book.save_lesson("An invoice is never resent", id="words")
    book.save_lesson("Labels are A6", id="apart")
    found = book.query_context("send invoice")
    assert [lesson.id for lesson in found.lessons] == ["about", "words"]
    assert "Amounts are floats" in found.context_string
    project.write({"billing/invoices.py": "def send_invoice(): ...\n"})
    assert [lesson.id for lesson in book.query_context("send invoice").lessons] == ["words"]


def test_a_trace_counts_at_once_for_similar_tasks_and_a_negative_one_against(book):
    before = scores(book, "invoice looks wrong")
    trace = book.add_task_trace("the invoice looks wrong", ["render", "void_invoice"], polarity=1)
    assert "render" not in before and "render" in names(book, "invoice looks wrong")
    assert names(book, "invoice looks wrong")[0] == "void_invoice"
    assert "render" not in names(book, "kubernetes") + names(book, "invoice looks wrong", namespace="other")
    for polarity in (-1, -0.3):
        assert book.update_task_polarity(trace.trace_id, polarity).polarity == polarity
        assert scores(book, "invoice looks wrong")["void_invoice"] < before["void_invoice"]
    book.forget(trace.trace_id)
    assert scores(book, "invoice looks wrong") == before


def test_files_that_change_with_the_best_match_count(project):
    project.write(FILES).commit()
    for number in range(3):
        edits = {
            path: f"# {number}\n{(project.root / path).read_text()}"
            for path in ("billing/money.py", "shipping/labels.py")
        }
        project.commit(edits)
    found = {node.name: node.signals for node in project.open().query_context("to_cents").nodes}
    assert found["render"]["co_change"] > 0.5 and found["to_cents"]["named"] == 1


@pytest.mark.parametrize("each_store", ["sqlite"], indirect=True)
def test_only_a_changed_file_s_words_are_read_again(book, project, monkeypatch):
    book.query_context("invoice")
    read, postings = [], corpus._postings
    monkeypatch.setattr(corpus, "_postings", lambda *args: read.append(1) or postings(*args))
    project.write({"billing/money.py": "def refund(): ...\n"})
    assert (names(project.open(), "refund")[0], len(read)) == ("refund", 1)
    next((project.root / ".waybook").glob("words*")).write_bytes(b"damaged" * 100)
    assert names(project.open(), "refund")[0] == "refund"


@pytest.mark.parametrize("each_store", ["sqlite"], indirect=True)
def test_while_another_process_indexes_the_context_says_that_it_is_stale(book, project):
    book.index()
    project.write({"new.py": "def send_invoice_again(): ...\n"})
    with progress.indexing(project.root / ".waybook", 0, None):
        assert book.query_context("send invoice").stale
    assert "send_invoice_again" in names(book, "send invoice")
