"""A language is one record, and nothing else needs to know which languages there are."""

import ast
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import waybook
from waybook.languages import LANGUAGES, family_of, is_source, language_named, tokens
from waybook.model import DOCUMENT_LANGUAGES

PACKAGE = Path(waybook.__file__).parent
CODE = [each for each in LANGUAGES if not each.is_document]
CODE = [each for each in CODE if each.name != "sql"]  # memory keeps procedures in it, under that name
NAMES = {each.name for each in CODE if not each.claims}
SUFFIXES = "|".join(re.escape(suffix[1:]) for each in CODE if not each.claims for suffix in each.suffixes)
# `.py`, `{}/mod.rs` or `\.(?:java|cs)$`, but no sentence that ends in a file's name.
WITH_SUFFIX = re.compile(rf"\A\S*\.(?:{SUFFIXES})\Z|\\\.(?:\(\?:(?:\w+\|)*)?(?:{SUFFIXES})(?![\w(\[])")
ALLOWED = {
    "store/graph/database.py",  # lists waybook's own modules
    "surfaces/cli.py",  # finds waybook's own commands
    "surfaces/http/app.py",  # serves the web page's scripts
}


def texts_in(path):
    """Its strings, but for the modes of `open` and the like."""
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    calls = [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("open")]
    modes = {argument for call in calls for argument in call.args}
    return [n for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str) and n not in modes]


def test_no_module_outside_names_a_language_or_its_suffix():
    paths = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("*.py")}
    found = [
        f"{name}:{text.lineno}: {text.value}"
        for name, path in paths.items()
        if not name.startswith(("languages/", "frameworks/"))
        for text in texts_in(path)
        if text.value in NAMES or (name not in ALLOWED and WITH_SUFFIX.search(text.value))
    ]
    assert found == []


def test_the_records_load_no_parser_and_no_resolver():
    code = "import sys, waybook.languages; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert re.findall(r"tree_sitter\S*|waybook\.resolve\S*", loaded) == []


def test_no_two_records_claim_a_name_a_suffix_or_an_interpreter():
    claims = [("name", each.name) for each in LANGUAGES]
    claims += [
        claim for each in LANGUAGES if not each.claims for claim in (*each.suffixes, *each.interpreters)
    ]
    claims += {suffix for each in LANGUAGES if each.claims for suffix in each.suffixes}
    assert len(claims) == len(set(claims))


def test_no_manifest_and_no_file_of_secrets_is_offered_for_a_claim():
    assert list(filter(is_source, ["a/Orders.xml", "a/pom.xml", "a/secrets.xml"])) == ["a/Orders.xml"]


def test_the_store_knows_which_languages_are_documents():
    assert set(DOCUMENT_LANGUAGES) == {each.name for each in LANGUAGES if each.is_document}


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda each: each.name)
def test_what_a_record_names_can_be_loaded(language):
    if not language.is_installed():
        pytest.skip(f"needs the extra `{language.extra.name}`")
    for suffix in language.suffixes:
        found = language.lower(b"\n", suffix).interface.language
        assert family_of(found) == family_of(language.name)
        assert language_named(found).load_rules() is language.load_rules()
        assert (tokens.grammar_for(suffix) is None) == (language.is_document or language.is_partly_read)


TOY = {
    "__init__.py": """
        from waybook.conventions import TestNames
        from waybook.languages.language import Language, Modules, Unwritten

        LANGUAGES = (
            Language(
                name="toy",
                suffixes=(".nim",),
                interpreters=("toy",),
                lowering=f"{__name__}.lines",
                rules=f"{__name__}.lines",
                tests=TestNames(files=r"check_.*[.]nim"),
                modules=Modules(files=("{}.nim",)),
                unwritten=Unwritten(names="boot"),
            ),
        )
    """,
    "lines.py": '''
        """Each line is a function: its name, and then those that it calls."""

        from waybook.resolve.facts import Body, Call, Def, Facts, Interface, Kind, Name, Role, Span, Step
        from waybook.resolve.library import Library
        from waybook.resolve.rules import Rules
        from waybook.resolve.scopes import Scopes


        class NoImports(Scopes):
            def find_module(self, importer, spec):
                return None


        RULES = Rules(library=Library(lambda: Interface("", [Def(Kind.FILE, "", 0)], [])), scopes=NoImports)


        def lower(source, suffix):
            lines = source.decode().splitlines()
            defs, body = [Def(Kind.FILE, "", 0)], Body([Span(1, len(lines))], [])
            for number, (name, *callees) in enumerate(map(str.split, lines), 1):
                if not name.startswith("#"):
                    body.steps += [
                        Step(role=Role.CALL, expr=Call(Name(each)), owner=len(defs), line=number)
                        for each in callees
                    ]
                    defs.append(Def(Kind.FUNCTION, name, 0))
                    body.spans.append(Span(number, number))
            return Facts(Interface("toy", defs, []), body)
    ''',
}


def test_a_language_is_one_package_and_one_line(project, make_project, monkeypatch):
    # In a copy of waybook, since worker processes would not see a record that was added to this one.
    copy = make_project("copy")
    shutil.copytree(PACKAGE, copy.root / "waybook")
    copy.write({f"waybook/languages/toy/{name}": text for name, text in TOY.items()})
    listing = copy.root / "waybook/languages/__init__.py"
    listing.write_text(listing.read_text().replace('    "rust",\n', '    "rust",\n    "toy",\n'))
    project.write(
        {
            "shop/cart.nim": "total\nboot total\n",
            "check_cart.nim": "sample\nadds sample\n",
            "bin/run": "#!/usr/bin/env toy\nstart\n",
        }
    )

    def ask(*args):
        done = project.run(*args, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    assert ask("status")["unsupported_files"] == {"Nim": 2}
    monkeypatch.setenv("PYTHONPATH", str(copy.root))
    status = ask("status")
    assert (status["files_by_language"], status.get("unsupported_files", {})) == ({"toy": 3}, {})
    assert "boot" in project.run("callers", "total").stdout
    assert "boot is called by the language" in project.run("callers", "boot").stdout
    assert ask("impact", "sample")["test_files"] == ["check_cart.nim"]
    assert "shop/cart.nim" in project.run("explain", "shop.cart").stdout
