import random

import pytest

from waybook.indexing import jobs

GUIDE = """\
---
title: not a heading
---
[![badge](x.svg)](https://example.invalid/flush_all)

# Shop guide

Sells **things**, see [the store](../lib/store.py).

## Deploying v1.2 with `docker`

Build the image, then put it on Kubernetes.

```sh
# not a heading either
```

Writing
-------
`Store.save()` ends in `flush`; a DiskStore does so in `lib/orders.py`.
But `write` has three owners, `os.path.total` is not ours, and checkout is a plain word.

# Appendix
"""

MANUAL = """\
.. _top:

=====
Shop
=====

Orders
======

Call :func:`~lib.orders.checkout` or :meth:`saving <Store.save>`; see :ref:`total`.

::

    Not a heading
    -------------

Stores
------
.. autoclass:: lib.store.CloudStore

.. automodule:: lib.orders

----

Limits
======
"""


def sections(book, path):
    found = book.code_neighbors(path, relations="contains", depth=9).nodes
    return sorted((each.line_start, each.line_end, each.qualified_name) for each in found)


def mentions(book, name):
    edges = book.code_neighbors(name, relations="mentions").edges
    return {edge.to: (edge.line, edge.confidence_score) for edge in edges}


@pytest.fixture
def book(shop):
    return shop.write({"docs/guide.md": GUIDE, "docs/manual.rst": MANUAL}).open()


def test_markdown_headings_nest(book):
    assert sections(book, "docs/guide.md") == [
        (6, 21, "Shop guide"),
        (10, 16, "Shop guide > Deploying v1.2 with docker"),
        (18, 21, "Shop guide > Writing"),
        (23, 23, "Appendix"),
    ]
    section = book.code_entity("Shop guide")
    assert (section.type, section.description) == ("section", "Sells things, see the store.")


def test_restructuredtext_levels_go_by_first_use(book):
    assert sections(book, "docs/manual.rst") == [
        (3, 26, "Shop"),
        (7, 23, "Shop > Orders"),
        (17, 23, "Shop > Orders > Stores"),
        (25, 26, "Shop > Limits"),
    ]


def test_a_section_mentions_only_what_it_plainly_names(book):
    assert mentions(book, "Shop guide") == {"lib/store.py": (8, 1.0)}
    assert mentions(book, "Writing") == {
        "lib/orders.py": (20, 1.0),
        "lib/store.py:Store.save": (20, 0.9),
        "lib/store.py:DiskStore": (20, 0.7),
        "lib/store.py:flush": (20, 0.7),
    }
    assert set(mentions(book, "Orders")) == {"lib/orders.py:checkout", "lib/store.py:Store.save"}
    assert set(mentions(book, "Stores")) == {"lib/store.py:CloudStore", "lib/orders.py"}


@pytest.mark.parametrize("question", ["docker", "kubernetes", "How do I deploy on Kubernetes?", "deployment"])
def test_a_section_is_found_by_any_of_its_words(book, question):
    assert book.code_search(question, type="section").entities[0].line_start == 10


def test_a_heading_is_a_name_but_code_comes_first(book, shop):
    assert book.read_source("Deploying v1.2 with docker").text.endswith("```")
    assert book.code_entity("docs/guide.md:12").name.startswith("Deploying")
    shop.write({"README.md": "# Store\n"})
    assert book.code_entity("Store").type == book.code_search("Store").entities[0].type == "class"


def test_mentions_follow_the_code(book, shop):
    shop.write({"other.py": "def flush(): ...\n"})
    assert "lib/store.py:flush" not in mentions(book, "Writing")
    (shop.root / "other.py").unlink()
    assert "lib/store.py:flush" in mentions(book, "Writing")


def test_text_files_are_documents_only_in_a_docs_folder(project):
    project.write({"docs/howto/a.txt": MANUAL, "notes.txt": MANUAL, "docs/requirements.txt": "sphinx"})
    status = project.open().status()
    assert (status.files_by_language, status.other_files) == ({"restructuredtext": 1}, {".txt": 2})


@pytest.mark.parametrize(("suffix", "text"), [(".md", GUIDE), (".rst", MANUAL)])
def test_damaged_documents_are_still_read(suffix, text):
    rng = random.Random(suffix)
    for _ in range(200):
        pieces = [text[(start := rng.randrange(len(text))) : start + rng.randrange(40)] for _ in range(20)]
        damaged = "".join(pieces[: rng.randrange(20)])
        assert jobs.parse(jobs.Parse(suffix, damaged.encode())).problem == "", damaged


def test_a_long_run_of_blank_lines_is_read(project):
    book = project.write({"a.md": "# Top\n" + "\n" * 300_000 + "- no prose\n"}).open()
    assert book.code_entity("Top").line_end == 300_002


def test_words_in_any_script_find_a_section(shop):
    book = shop.write({"a.md": "# Setup\n\nFirst.\n\n- Сервер.\n"}).open()
    assert [each.name for each in book.code_search("сервер").entities] == ["Setup"]
