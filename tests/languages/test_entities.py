import pytest


def test_an_entity_has_its_place_signature_and_description(shop):
    save = shop.open().code_entity("Store.save")
    assert (save.id, save.repo, save.name, save.type) == ("lib/store.py:Store.save", "shop", "save", "method")
    assert (save.language, save.file_path, save.line_start, save.line_end) == ("python", "lib/store.py", 7, 9)
    assert (save.signature, save.description) == ("def save(self, row)", "Persist one row.")


def test_a_cpp_entity_is_its_definition_with_the_comment_of_its_prototype(project):
    project.write(
        {
            "box.h": """
                namespace app {
                template <class T> struct Box {
                  // Takes the lid off.
                  T Open(int force) const;
                };
                }
            """,
            "box.cc": '#include "box.h"\ntemplate <class T>\nT app::Box<T>::Open(int force) const {\n}\n',
        }
    )
    (found,) = project.open().code_search("::open").entities
    assert (found.file_path, found.line_start, found.line_end) == ("box.cc", 2, 4)
    assert (found.qualified_name, found.description) == ("app::Box::Open", "Takes the lid off.")


def test_typescript_overload_signatures_are_one_entity(project):
    project.write({"a.ts": "function f(a: string): void;\nfunction f(a: number): void;\nfunction f(a) {}\n"})
    assert [(e.id, e.line_start) for e in project.open().code_search("f", type="function").entities] == [
        ("a.ts:f", 3)
    ]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.py", "def f(a): ...\n", "import os\ndef g(): ...\ndef f(a, b):\n    return 1\n"),
        ("a.ts", "function f(a) {}\n", "const g = 1;\nexport function f(a, b) { return 1; }\n"),
        (
            "a.cc",
            "void f(int a) {}\nvoid f(char a) {}\n",
            "void f(char);\nvoid f(char b) { }\nvoid f(int) {}\n",
        ),
    ],
)
def test_ids_survive_edits(project, name, before, after):
    book = project.write({name: before}).open()
    ids = {entity.id for entity in book.code_search("f", type="function").entities}
    project.write({name: after})
    assert ids and ids == {entity.id for entity in book.code_search("f", type="function").entities}


def test_tiers_say_what_an_edge_rests_on(project):
    source = """
        class Lamp:
            def light(self): ...
        def find():
            return Lamp()
        def declared(lamp: Lamp):
            lamp.light()
        def inferred():
            find().light()
        def guessed(lamp):
            lamp.light()
    """
    edges = project.write({"a.py": source}).open().code_callers("light").edges
    assert [(edge.from_, edge.confidence_tier, edge.confidence_score) for edge in edges] == [
        ("a.py:declared", "EXTRACTED", 1.0),
        ("a.py:inferred", "INFERRED", 0.9),
        ("a.py:guessed", "AMBIGUOUS", 0.3),
    ]


def test_a_guessed_site_is_not_listed_under_a_sure_edge(project):
    source = "class A:\n    def f(self): ...\ndef g(a: A, b):\n    b.f()\n    a.f()\n    a.f()\n"
    (edge,) = project.write({"a.py": source}).open().code_callers("f").edges
    assert (edge.line, edge.other_lines) == (5, (6,))


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", "class A:\n    def f(self): ...\nclass B(A):\n    def f(self): ...\ndef g(a: A): B()\n"),
        ("a.ts", "class A { f() {} }\nclass B extends A { f() {} }\nfunction g(a: A) { new B(); }\n"),
        ("a.cc", "struct A { virtual void f(); };\nstruct B : A { void f(); };\nvoid g(A a) { B(); }\n"),
    ],
)
def test_every_language_gives_the_structural_edges(project, name, source):
    edges = project.write({name: source}).open().code_neighbors(name, depth=3).edges
    found = {(e.from_.removeprefix(name), e.relation, e.to.removeprefix(name)) for e in edges}
    assert {tuple(part.replace("::", ".") for part in edge) for edge in found} == {
        ("", "contains", ":A"),
        ("", "contains", ":B"),
        ("", "contains", ":g"),
        (":A", "contains", ":A.f"),
        (":B", "contains", ":B.f"),
        (":B", "inherits", ":A"),
        (":B.f", "overrides", ":A.f"),
        (":g", "references", ":A"),
        (":g", "instantiates", ":B"),
    }
