import pytest

SCRIPTS = {
    "/usr/bin/env python3.12": "def first(): ...\ndef go(): first()\n",
    "/usr/bin/env -S uv run --script": "def first(): ...\ndef go(): first()\n",
    "/usr/bin/node": "function first() {}\nfunction go() { first() }\n",
    "/usr/bin/env -S npx tsx": "function first(): void {}\nfunction go() { first() }\n",
    "/usr/bin/ruby -w": "def first; end\ndef go; first; end\n",
    "/usr/bin/php": "<?php function first() {}\nfunction go() { first(); }\n",
    "/usr/bin/env Rscript": "first <- function() 1\ngo <- function() first()\n",
}


@pytest.mark.parametrize("interpreter", SCRIPTS)
def test_a_shebang_tells_a_script_s_language(project, interpreter):
    if "Rscript" in interpreter:
        pytest.importorskip("tree_sitter_language_pack")
    book = project.write({"bin/tool": f"#!{interpreter}\n{SCRIPTS[interpreter]}"}).open()
    assert [each.id for each in book.code_callers("first").nodes] == ["bin/tool:go"]
    assert book.code_entity("bin/tool:3").name == "go"


def test_a_script_is_followed_through_edits_and_diffs(project):
    script = "#!/usr/bin/python\nfrom lib import trim\ndef rotate():\n    trim()\n"
    book = project.commit(
        {"rotate": script, "lib.py": "def trim(): ...\n", "run": "#!/bin/fish\nrotate\n"}
    ).open()
    assert (book.status().files, book.code_entity("rotate").type) == (2, "function")
    project.write({"lib.py": ""})
    assert book.code_impact(diff="HEAD").affected[0].id == "rotate:rotate"
    project.write({"rotate": script.partition("\n")[2]})
    assert book.status().files == 1
