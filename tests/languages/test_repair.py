"""In every language, a mistake in one function costs no other function, and none of their calls."""

import pytest

from waybook.languages import language_named

# What comes before three functions, how each is written, and what comes after. Where a language has
# classes, they are methods, which are the easiest to lose.
BRACES = "    {head} {{\n        {body};\n    }}\n"
LANGUAGES = {
    "a.py": ("class Box:\n", "    def {name}(self, a{torn}):\n        {body}\n", "", "self."),
    "a.js": ("class Box {\n", BRACES.replace("{head}", "{name}(a{torn})"), "}\n", "this."),
    "a.ts": ("class Box {\n", BRACES.replace("{head}", "{name}(a: number{torn}): void"), "}\n", "this."),
    "A.java": ("class Box {\n", BRACES.replace("{head}", "void {name}(int a{torn})"), "}\n", ""),
    "a.cs": ("class Box\n{\n", BRACES.replace("{head}", "void {name}(int a{torn})\n   "), "}\n", ""),
    "a.php": (
        "<?php\nclass Box {\n",
        BRACES.replace("{head}", "function {name}($a{torn})"),
        "}\n",
        "$this->",
    ),
    "a.rb": ("class Box\n", "  def {name}(a{torn})\n    {body}\n  end\n", "end\n", ""),
    "a.rs": (
        "struct Box;\nimpl Box {\n",
        BRACES.replace("{head}", "fn {name}(&self, a: u8{torn})"),
        "}\n",
        "self.",
    ),
    "a.kt": ("class Box {\n", BRACES.replace("{head}", "fun {name}(a: Int{torn})"), "}\n", ""),
    "a.scala": ("class Box {\n", BRACES.replace("{head}", "def {name}(a: Int{torn}): Unit ="), "}\n", ""),
    "a.swift": ("class Box {\n", BRACES.replace("{head}", "func {name}(_ a: Int{torn})"), "}\n", ""),
    "a.dart": ("class Box {\n", BRACES.replace("{head}", "void {name}(int a{torn})"), "}\n", ""),
    "a.cc": ("struct Box {\n", BRACES.replace("{head}", "void {name}(int a{torn})"), "};\n", ""),
    "a.c": ("", "void {name}(int a{torn}) {{\n    {body};\n}}\n", "", ""),
    "a.go": ("package a\n", "func {name}(a int{torn}) {{\n\t{body}\n}}\n", "", ""),
    "a.R": ("", "{name} <- function(a{torn}) {{\n  {body}\n}}\n", "", ""),
}
# What is added to the parameters, and the body.
FAULTS = {
    "an open call": ("", "first(1 +"),
    "an open list": ("", "x = [1,"),
    "an open brace": ("", "if (a) {"),
    "an open string": ("", 'first("never closed'),
    "a stray bracket": ("", "first(1))"),
    "a stray brace": ("", "first(1) }"),
    "no operand": ("", "x = = *"),
    "no meaning": ("", "@ ? !"),
    "an open heading": (", (", "first(1)"),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("path", LANGUAGES)
def test_a_broken_function_costs_no_other(project, path, fault):
    if path == "a.R" and not language_named("r").is_installed():
        pytest.skip("needs the extra `r`")
    before, function, after, receiver = LANGUAGES[path]
    torn, body = FAULTS[fault]
    functions = [
        function.format(name="first", torn="", body=f"{receiver}last(1)"),
        function.format(name="broken", torn=torn, body=body),
        function.format(name="last", torn="", body=f"{receiver}first(1)"),
    ]
    book = project.write({path: (before + "\n".join(functions) + after).encode()}).open()
    first, last = book.code_entity("first"), book.code_entity("last")
    assert last.id == first.id.replace("first", "last")
    assert ("Box" in first.id) == ("Box" in before)
    assert first.id in [edge.from_ for edge in book.code_callers(last.id).edges]
    assert last.id in [edge.from_ for edge in book.code_callers(first.id).edges]
    assert [(each.file_path, each.indexed) for each in book.status().problems] == [(path, True)]


def test_a_declaration_with_no_name_costs_its_file_no_edge(project):
    source = "extern void\nextern;\nvoid last(void) {}\nvoid first(void) { last(); }\n"
    book = project.write({"a.c": source}).open()
    assert [edge.from_ for edge in book.code_callers("last").edges] == ["a.c:first"]
