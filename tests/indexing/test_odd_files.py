"""Source files as people really have them, in every language."""

import codecs
import io
import os
import sys

import pytest

# A file, with BODY where statements go; a call as a statement; and an `if` around a block.
C_LIKE = "if (x) {\n", "}\n"
LANGUAGES = {
    "a.py": (
        "def first(x):\n    return x\ndef odd(x):\nBODY\ndef last():\n    first('é')\n",
        "    x = {}\n",
        None,
    ),
    "a.js": (
        "function first(x) {}\nfunction odd(x) {\nBODY}\nfunction last() { first('é'); }\n",
        "x = {};\n",
        C_LIKE,
    ),
    "a.ts": (
        "function first(x) {}\nfunction odd(x) {\nBODY}\nfunction last() { first('é'); }\n",
        "x = {};\n",
        C_LIKE,
    ),
    "a.c": (
        'int first(int x) {}\nvoid odd(int x) {\nBODY}\nvoid last() { first("é"); }\n',
        "x = {};\n",
        C_LIKE,
    ),
    "a.cc": (
        'int first(int x) {}\nvoid odd(int x) {\nBODY}\nvoid last() { first("é"); }\n',
        "x = {};\n",
        C_LIKE,
    ),
    "A.java": (
        'class A {\n  int first(T x) {}\n  void odd(int x) {\nBODY  }\n  void last() { first("é"); }\n}\n',
        "    x = {};\n",
        C_LIKE,
    ),
    "A.cs": (
        'class A {\n  int first(T x) {}\n  void odd(int x) {\nBODY  }\n  void last() { first("é"); }\n}\n',
        "    x = {};\n",
        C_LIKE,
    ),
    "a.go": (
        'package a\nfunc first(x any) {}\nfunc odd(x int) {\nBODY}\nfunc last() { first("é") }\n',
        "x = {}\n",
        ("if x {\n", "}\n"),
    ),
    "a.rs": (
        'fn first(x: u8) {}\nfn odd(x: u8) {\nBODY}\nfn last() { first("é"); }\n',
        "x = {};\n",
        ("if x {\n", "}\n"),
    ),
    "a.php": (
        "<?php\nfunction first($x) {}\nfunction odd($x) {\nBODY}\nfunction last() { first('é'); }\n",
        "$x = {};\n",
        C_LIKE,
    ),
    "a.rb": (
        "def first(x)\nend\ndef odd(x)\nBODY\nend\ndef last\n  first('é')\nend\n",
        "x = {}\n",
        ("if x\n", "end\n"),
    ),
}
DEPTH = 5000


def callers(book, path):
    return {node.name for node in book.code_callers(f"{path}:first").nodes}


def exported(book):
    book.export(text := io.StringIO())
    return text.getvalue()


def sources(body_of):
    return {
        path: frame.replace("BODY", body_of(statement, block))
        for path, (frame, statement, block) in LANGUAGES.items()
    }


def plain(statement, block):
    return statement.format("first(1)")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: text.encode("utf-16-le"),
        lambda text: text.encode("latin-1"),
        lambda text: text.removesuffix("\n").encode(),
    ],
    ids=["CRLF", "CR", "BOM", "UTF-16", "UTF-16 BE", "UTF-16 unmarked", "Latin-1", "no last line end"],
)
def test_however_a_file_is_saved_the_graph_is_the_same(make_project, save):
    files = sources(plain)
    clean = make_project("clean/shop").write({path: text.encode() for path, text in files.items()}).open()
    saved = make_project("saved/shop").write({path: save(text) for path, text in files.items()}).open()
    assert exported(saved) == exported(clean)
    assert all(callers(saved, path) == {"odd", "last"} for path in files)
    assert "é" in saved.read_source("a.go:last").text


@pytest.mark.parametrize(
    "nest",
    [
        lambda statement, block: statement.format("(" * DEPTH + "first(1)" + ")" * DEPTH),
        lambda statement, block: statement.format("first(" * DEPTH + "1" + ")" * DEPTH),
        lambda statement, block: statement.format("first(1)" + " + first(1)" * DEPTH),
        lambda statement, block: (
            block[0] * DEPTH + plain(statement, block) + block[1] * DEPTH
            if block
            else plain(statement, block)
        ),
    ],
    ids=["brackets", "calls", "sums", "blocks"],
)
def test_deep_nesting_costs_nothing(project, nest):
    book = project.write({path: text.encode() for path, text in sources(nest).items()}).open()
    assert book.status().problems == []
    assert {path: callers(book, path) for path in LANGUAGES} == {path: {"odd", "last"} for path in LANGUAGES}


@pytest.mark.parametrize("fault", ["first(1 +", "first(1))", "@ ? !", '"never closed'])
def test_functions_after_a_syntax_error_are_kept(project, fault):
    files = sources(lambda statement, block: statement.format(fault))
    book = project.write({path: text.encode() for path, text in files.items()}).open()
    assert {problem.file_path for problem in book.status().problems if problem.indexed} == set(files)
    assert [path for path in files if "last" not in callers(book, path)] == []


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("in_git", [True, False])
def test_a_name_in_any_script_or_none_is_indexed(project, in_git):
    names = ["данные/файл.py", "数据.py", "two\nlines.py", "50%25.py", os.fsdecode(b"caf\xe9/100%\xff.py")]
    project.write({"lib.py": "def shared(): ...\n"})
    project.write(dict.fromkeys(names, "from lib import shared\ndef user():\n    shared()\n"))
    book = (project.commit() if in_git else project).open()
    found = {node.file_path for node in book.code_callers("shared").nodes}
    assert found == {*names[:-1], "caf%E9/100%25%FF.py"}
    assert all("shared()" in book.read_source(f"{path}:user").text for path in found)
    assert book.index().parsed == 0


def test_names_are_utf_8_whatever_the_locale(project, monkeypatch):
    project.write({"größe.py": "def f(): ...\n", "maß.py": "", "waybook.toml": 'exclude = ["maß.py"]'})
    for name, value in (("LC_ALL", "C"), ("PYTHONUTF8", "0"), ("PYTHONCOERCECLOCALE", "0")):
        monkeypatch.setenv(name, value)
    assert project.run("source", "f").stdout.startswith("größe.py")
    assert '"files":1,' in project.run("status", "--json").stdout
