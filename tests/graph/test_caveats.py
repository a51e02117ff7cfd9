import pytest

import waybook
from waybook.operations.layout import Page

FROM_OUTSIDE = "from somewhere import app, Base\n"

# The files, the entity, and the reason with its place.
INCOMPLETE = {
    "a template": (
        {"a.py": "def total(): ...\n", "page.odd": "x\n<< total() >>\n"},
        "total",
        "unindexed_file page.odd:2",
    ),
    "a component": (
        {"cart.ts": "export function add() {}\n", "App.vue": '<a @click="add" />\n'},
        "add",
        "named_in_code App.vue:1",
    ),
    "a component's tag": (
        {"a.ts": "export function LineItem() {}\n", "App.vue": "<line-item />\n"},
        "LineItem",
        "named_in_code App.vue:1",
    ),
    "a default export under another name": (
        {
            "money.js": "export default function format() {}\n",
            "b.js": "import './money'\n",
            "App.vue": "import fmt from './money'\n",
        },
        "format",
        "named_in_code App.vue:1",
    ),
    "a getter in a template": (
        {"A.java": "class A { int getTotal() { return 1; } }\n", "a.html": "${a.total}\n"},
        "getTotal",
        "unindexed_file a.html:1",
    ),
    "a setting": (
        {"a.py": "def handle(): ...\n", "serverless.yml": "handler: a.handle\n"},
        "handle",
        "unindexed_file serverless.yml:1",
    ),
    "minified code": (
        {"a.js": "function hook() {}\n", "b.js": "hook();" * 9000},
        "hook",
        "unindexed_file b.js:1",
    ),
    "a PHP template's text": (
        {"a.php": "<?php function money() {}\n", "v.tpl.php": "<b>{{ money(1) }}</b>\n"},
        "money",
        "named_in_code v.tpl.php:1",
    ),
    "a decorator": ({"a.py": FROM_OUTSIDE + "@app.on_start\ndef warm(): ...\n"}, "warm", "decorator a.py:2"),
    "a method's decorator": (
        {"a.ts": "export class A {\n  @Get(':id')\n  // One.\n  find() {}\n}\n"},
        "find",
        "decorator a.ts:2",
    ),
    "a class's decorator": (
        {"a.ts": "@Component({})\nexport class A {\n  ngOnInit() {}\n}\n"},
        "ngOnInit",
        "decorator a.ts:1",
    ),
    "an annotation on a private method": (
        {"A.java": "class A {\n  @Scheduled(fixedRate = 5) private void tick() {}\n}\n"},
        "tick",
        "decorator A.java:2",
    ),
    "an interface's annotation": (
        {
            "A.java": 'interface Api {\n @GetMapping("/") void a(); }\n'
            "class A implements Api { public void a() {} }\n"
        },
        "A.a",
        "decorator A.java:2",
    ),
    "an attribute in C#": (
        {"A.cs": 'class A {\n  [Obsolete, HttpGet("a")]\n  public void Get() {}\n}\n'},
        "Get",
        "decorator A.cs:2",
    ),
    "an attribute in Rust": (
        {"a.rs": '#[get("/")]\n#[inline]\nfn index() {}\n'},
        "index",
        "decorator a.rs:1",
    ),
    "an attribute in PHP": (
        {"a.php": "<?php class A {\n#[Route('/')]\nfunction home() {} }\n"},
        "home",
        "decorator a.php:2",
    ),
    "an attribute in C": (
        {"a.c": "__attribute__((constructor)) static void early(void) {}\n"},
        "early",
        "decorator a.c:1",
    ),
    "a base's base": (
        {"a.py": FROM_OUTSIDE + "class Mid(Base[int]): ...\nclass Job(Mid):\n    def perform(self): ...\n"},
        "perform",
        "base_class a.py:2",
    ),
    "a mixin beside a base": (
        {"a.py": FROM_OUTSIDE + "class Mix:\n    def items(self): ...\nclass View(Mix, Base): ...\n"},
        "items",
        "base_class a.py:4",
    ),
    "a constructor under a base": (
        {"a.py": FROM_OUTSIDE + "class Job(Base):\n    def __init__(self): ...\n"},
        "Job.__init__",
        "base_class a.py:2",
    ),
    "an anonymous class": (
        {"a.js": "export default class extends Controller {\n  connect() {}\n}\n"},
        "connect",
        "base_class a.js:1",
    ),
    "a module in Ruby": (
        {"a.rb": "class Job\n  include Sidekiq::Job\n  def perform; end\nend\n"},
        "perform",
        "base_class a.rb:2",
    ),
    "a base in C++": (
        {"a.cpp": "class W : public QWidget {\n  void paintEvent() {}\n};\n"},
        "paintEvent",
        "base_class a.cpp:1",
    ),
    "a trait in Rust": (
        {"a.rs": "struct A;\nimpl Drop for A {\n  fn drop(&mut self) {}\n}\n"},
        "drop",
        "base_class a.rs:2",
    ),
    "an interface in Go": (
        {"a.go": "package main\ntype A struct{}\nfunc (a A) ServeHTTP() {}\n"},
        "ServeHTTP",
        "base_class",
    ),
    "a class named in settings": (
        {
            "m.py": "class Base:\n    def get_user(self): ...\nclass Mail(Base): ...\n",
            "s.py": "B = ['m.Mail']\n",
        },
        "get_user",
        "passed_as_value s.py:1",
    ),
    "a class that a container builds": (
        {"A.cs": "class Store { public Store() {} }\nclass P { void M(dynamic s) { s.Add<Store>(); } }\n"},
        "A.cs:Store.Store",
        "passed_as_value A.cs:2",
    ),
    "a callback": (
        {"a.py": FROM_OUTSIDE + "def view(): ...\napp.add(view)\n"},
        "view",
        "passed_as_value a.py:3",
    ),
    "an object's method": (
        {"a.js": "export default {\n  mounted() {},\n}\n"},
        "mounted",
        "passed_as_value a.js:1",
    ),
    "a string": (
        {"a.py": "def refund(): ...\n", "b.py": "x = 1\nACTIONS = ['a.refund']\n"},
        "refund",
        "named_in_code b.py:2",
    ),
    "a symbol": (
        {"a.rb": "def load_user; end\n", "b.rb": "hook :load_user\n"},
        "load_user",
        "named_in_code b.rb:1",
    ),
    "an import that is not followed": (
        {"a.js": "export function find() {}\nfind()\n", "b.js": "import { find } from 'app'\nfind()\n"},
        "find",
        "named_in_code b.js:2",
    ),
    "a property of an unknown object": (
        {"a.py": "class A:\n    @property\n    def due(self): ...\ndef f(x):\n    return x.due\n"},
        "due",
        "named_in_code a.py:5",
    ),
    "a computed name": (
        {
            "a.py": "class V:\n    def go(self, k, of):\n        getattr(of, 'on_' + k)()\n"
            "    def on_if(self): ...\n"
        },
        "on_if",
        "reflection a.py:3",
    ),
    "an unresolved call": (
        {"a.py": "class A:\n    def save(self): ...\ndef f(x):\n    x.save()\n"},
        "save",
        "unresolved_calls a.py:4",
    ),
    "a call in a string": (
        {"a.js": 'function drop() {}\nconst row = `<a onclick="drop(1)">`\n'},
        "drop",
        "named_in_code a.js:2",
    ),
    "a document that is a template": (
        {"c.tsx": "export function Chart() {}\n", "p.mdx": "A Chart.\n\n<Chart />\n"},
        "Chart",
        "unindexed_file p.mdx:3",
    ),
    "an export under another name": (
        {"a.ts": "export function first() {}\n", "b.ts": "export { first as nice } from './a'\n"},
        "first",
        "named_in_code b.ts:1",
    ),
    "a name from the command line": (
        {"a.py": "class C:\n    def go(self): ...\nc = C()\ngetattr(c, input())()\n"},
        "go",
        "reflection a.py:4",
    ),
    "a private hook": (
        {"P.cs": "class P : MonoBehaviour {\n  void Update() {}\n}\n"},
        "Update",
        "base_class P.cs:1",
    ),
    "an override of nothing in sight": (
        {"W.cs": "partial class W {\n  protected override void Draw() {}\n}\n"},
        "Draw",
        "base_class W.cs:2",
    ),
    "an attribute on an impl": (
        {"a.rs": "struct A;\n#[pymethods]\nimpl A { fn go(&self) {} }\n"},
        "go",
        "decorator a.rs:2",
    ),
    "a function of C's in Python": (
        {"a.c": "int add(void) { return 1; }\n", "a.py": "import ctypes\nctypes.CDLL('a').add()\n"},
        "add",
        "named_in_code a.py:2",
    ),
    "a metaclass": (
        {"a.py": FROM_OUTSIDE + "class Job(metaclass=Base):\n    def perform(self): ...\n"},
        "perform",
        "base_class a.py:2",
    ),
    "a computed base": (
        {"a.py": FROM_OUTSIDE + "class Job(app.base()):\n    def perform(self): ...\n"},
        "perform",
        "base_class a.py:2",
    ),
    "a module that extends a class": (
        {"a.rb": "class Job\n  extend Resque::Plugin\n  def self.perform; end\nend\n"},
        "perform",
        "base_class a.rb:2",
    ),
    "a method of what a module exports": (
        {"rule.js": "module.exports = {\n  create() {},\n}\n"},
        "create",
        "passed_as_value rule.js:2",
    ),
    "a field that is written on an unknown object": (
        {"a.py": "class A:\n    total = 0\nA.total\n", "b.py": "def f(x):\n    x.total = 1\n"},
        "A.total",
        "named_in_code b.py:2",
    ),
    "one of two fields, beside a use that is bound": (
        {
            "a.py": "class A:\n    total = 0\n    def add(self, x):\n        return self.total + x.total\n"
            "class B:\n    total = 0\n"
        },
        "A.total",
        "named_in_code a.py:4",
    ),
    "a field with too many namesakes for a guess": (
        {
            "a.php": "<?php\n" + "".join(f"class A{n} {{ public $total; }}\n" for n in range(12)),
            "b.php": "<?php function f($x) {\n  $x->total = 1;\n}\n",
        },
        "a.php:A0::$total",
        "named_in_code b.php:2",
    ),
    "a class that is given away": (
        {"a.rb": "class Job\n  def self.perform; end\nend\nResque.enqueue(Job)\n"},
        "perform",
        "passed_as_value a.rb:4",
    ),
    "a static method through an import that is not followed": (
        {
            "a.ts": "export class A { static of() {} }\nA.of()\n",
            "b.ts": "import { A } from 'app'\nArray.of()\nA.of()\n",
        },
        "of",
        "named_in_code b.ts:3",
    ),
    "a migration": ({"db/versions/a1.py": "def upgrade(): ...\n"}, "upgrade", "implicit"),
    "a package's file that is too large": (
        {"waybook.toml": "max_file_mb = 0.001\n", "a.go": "package a\nfunc f() {}\n", "b.go": "// x\n" * 999},
        "f",
        "skipped_file b.go:0",
    ),
    "a notebook": (
        {"a.py": "def fit(): ...\n", "n.ipynb": '{"source": "x = 1\\nfit()"}'},
        "fit",
        "unindexed_file n.ipynb:1",
    ),
    "a module's attribute by name": (
        {"cmds.py": "def start(): ...\n", "m.py": "import cmds\ngetattr(cmds, input())()\n"},
        "start",
        "reflection m.py:2",
    ),
    "a namespace's member by name": (
        {"h.js": "export function add() {}\n", "m.js": "import * as all from './h.js'\nall[name]()\n"},
        "add",
        "reflection m.js:2",
    ),
    "an operator": ({"a.py": "class A:\n    def __len__(self): ...\n"}, "__len__", "implicit"),
    "a program's start": ({"a.go": "package main\nfunc main() {}\n"}, "a.go:main", "implicit"),
    "a test": ({"test_a.py": "def test_it(): ...\n"}, "test_it", "implicit"),
    "a route by its place": ({"app/x/route.ts": "export function GET() {}\n"}, "GET", "implicit"),
    "a Python package": (
        {"pyproject.toml": "[project]\nname = 'a'\n", "src/a/b.py": "def api(): ...\n"},
        "api",
        "published pyproject.toml:0",
    ),
    "an npm package": (
        {"p/package.json": '{"name": "a"}', "p/a.js": "function api() {}\nexport { api }\n"},
        "api",
        "published p/package.json:0",
    ),
    "a private key that is not the package's": (
        {"package.json": '{"name": "a", "config": {"private": true}}', "a.js": "export function api() {}\n"},
        "api",
        "published package.json:0",
    ),
    "a setting that is commented out": (
        {
            "pom.xml": "<project><!-- <packaging>war</packaging> --></project>",
            "A.java": "public class A { public void api() {} }\n",
        },
        "api",
        "published pom.xml:0",
    ),
    "a crate's trait": (
        {"Cargo.toml": "[package]\nname = 'a'\n", "src/lib.rs": "pub trait T { fn api(&self) {} }\n"},
        "api",
        "published Cargo.toml:0",
    ),
    "a file that is too large": (
        {"waybook.toml": "max_file_mb = 0.001\n", "a.py": "def f(): ...\n", "big.py": "x = 1\n" * 999},
        "f",
        "skipped_file big.py:0",
    ),
}

COMPLETE = {
    "private in a package": {"pyproject.toml": "[project]\nname = 'a'\n", "a.py": "def _dead(): ...\n"},
    "public in an application": {
        "package.json": '{"name": "a", "private": true}',
        "a.ts": "export function dead() {}\n",
    },
    "public in a web project": {
        "a.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web"/>',
        "A.cs": "public class A { public void dead() {} }\n",
    },
    "public in a crate that is not published": {
        "Cargo.toml": "package = { name = 'a', publish = false }\n",
        "src/lib.rs": "pub fn dead() {}\n",
    },
    "only an author has a name": {
        "package.json": '{"author": {"name": "a"}}',
        "a.ts": "export function dead() {}\n",
    },
    "not exported": {"package.json": '{"name": "a"}', "a.ts": "function dead() {}\nexport const x = 1\n"},
    "private under a base": {"A.java": "@Service class A extends B { private void dead() {} }\n"},
    "decorators that call nothing": {
        "a.py": "import abc, functools\nclass A(abc.ABC):\n    @staticmethod\n"
        "    @functools.cache\n    def dead(): ...\n"
    },
    "an underscore under a base": {"a.py": FROM_OUTSIDE + "class A(Base):\n    def _dead(self): ...\n"},
    "private, and a word elsewhere": {"a.go": "package a\nfunc dead() {}\n", "Makefile": "dead:\n"},
    "not public in a library": {"pom.xml": "<project/>", "A.java": "public class A { void dead() {} }\n"},
    "an own base": {"a.py": "class A: ...\nclass B(A):\n    def dead(self): ...\nB()\n"},
    "static, with a prototype": {
        "a.c": "static void dead(void);\nstatic void dead(void) {}\n",
        "b.c": "int dead;\n",
    },
    "in Go": {"go.mod": "module a\n", "a.go": "package a\nfunc dead() {}\n"},
    "in Rust": {"Cargo.toml": "[package]\nname = 'a'\n", "src/lib.rs": "#[inline]\nfn dead() {}\n"},
    "prose, data, keys and longer names": {
        "a.py": "__all__ = ['dead']\ndef dead(): ...\n# dead\nX = {'dead': 1}\nX['dead']\n'is dead now'\n",
        "b.py": "def f():\n    dead = 1\n    return dead\n",
        "README.md": "`dead`\n",
        "a.css": ".dead {}\n",
        "page.html": "dead_end undead\n",
    },
    "files that are never read": {
        "a.py": "def dead(): ...\n",
        ".gitignore": "local.html\n",
        "waybook.toml": "exclude = ['gen/']\n",
        **dict.fromkeys(["local.html", "gen/a.html", ".env", "deploy/site.pem"], "dead\n"),
        "blob": b"\x7fELF\0\0\0 dead ",
    },
    "another family's call": {
        "a.py": "class A:\n    def dead(self): ...\n",
        "b.js": "function f(x) { x.dead() }\n",
    },
}


def reasons(result):
    return [f"{each.reason} {each.file_path}:{each.line}".removesuffix(" :0") for each in result.caveats]


@pytest.mark.parametrize("case", INCOMPLETE)
def test_a_way_in_that_has_no_edge_is_named(project, case):
    files, name, reason = INCOMPLETE[case]
    book = project.write(files).open()
    callers = book.code_callers(name)
    assert callers.complete is False and reason in reasons(callers)
    assert book.code_explain(name).caveats == callers.caveats


@pytest.mark.parametrize("case", COMPLETE)
def test_what_nothing_can_reach_is_a_complete_zero(project, case):
    book = project.write(COMPLETE[case]).open()
    name = next(each.id for each in book.code_search("dead").entities if each.type in ("function", "method"))
    for operation, arguments in (("code_callers", {"id": name}), ("code_impact", {"ids": name})):
        answer = book.call(operation, arguments)
        assert (answer["complete"], answer["caveats"], answer["unresolved"]) == (True, [], 0)


def test_impact_is_incomplete_if_anything_on_the_way_is(project):
    files = {
        "a.py": FROM_OUTSIDE + "def _total(): ...\n@app.get('/')\ndef view(): _total()\n",
        "test_a.py": "def test_it(client): client.get('/')\n",
    }
    book = project.write(files).open()
    assert book.code_callers("_total").complete
    assert (
        reasons(book.code_callers("_total", depth=2))
        == reasons(book.code_impact("_total"))
        == ["decorator a.py:3"]
    )
    text = book.describe("code_impact", {"ids": "_total"}, Page())
    assert (
        "Incomplete: view has the decorator somewhere.app.get (a.py:3).\n"
        "No test found that reaches it; one still may" in text
    )


def test_a_field_is_complete_if_each_use_of_its_name_is_bound(project):
    code = """
        class A:
            def __init__(self):
                self.total = 0
        class B:
            total = 0
        def f(a: A, b: B):
            '''Adds x.total.'''
            a.total += b.total  # not x.total
    """
    assert project.write({"a.py": code}).open().code_explain("A.total").complete


def test_an_anonymous_function_is_called_by_what_holds_it(project):
    files = {
        "package.json": '{"name": "a"}',
        "api/a.js": "import bus from 'bus'\nbus.get('/users', () => {})\n",
        "page.html": "get /users\n",
    }
    callers = project.write(files).open().code_callers("api/a.js:<get /users>")
    assert reasons(callers) == ["passed_as_value api/a.js:2"]


def test_annotations_and_bases_go_by_their_qualified_names_and_need_no_parser(project, monkeypatch):
    code = (
        "import org.quartz.Job;\nimport io.micrometer.Timed;\n"
        "class A implements Job { @Timed public void execute() {} void all() { execute(); } }\n"
    )
    book = project.write({"A.java": code}).open()
    monkeypatch.setattr("waybook.languages.name_uses.Uses", None)
    assert [each.message for each in book.code_callers("execute").caveats] == [
        "execute has the annotation io.micrometer.Timed",
        "execute may be called through org.quartz.Job, from outside the repository",
    ]


def test_a_deleted_function_s_name_is_still_looked_for(project):
    project.commit({"a.py": "def total(): ...\n", "page.html": "{{ total() }}\n"}).write({"a.py": "x = 1\n"})
    assert reasons(project.open().code_impact(diff="HEAD")) == ["unindexed_file page.html:1"]


def test_every_question_about_callers_says_it(project):
    book = project.write({"a.py": "def total(): ...\n", "page.html": "total\ntotal()\n"}).open()
    said = "Incomplete: total is named in a file that is not indexed (page.html:2,1)."
    for operation in ("code_callers", "code_explain", "code_entity", "code_dependents"):
        assert said in book.describe(operation, {"id": "total"}, Page())
    assert said in book.describe("code_neighbors", {"id": "total", "direction": "in"}, Page())
    assert book.code_callees("total").complete is None


def test_a_filter_that_hides_a_caller_makes_no_complete_zero(project):
    book = project.write({"a.py": "class A:\n    def _go(self): ...\ndef f():\n    A()._go()\n"}).open()
    assert reasons(book.code_callers("_go", tier="AMBIGUOUS")) == ["limit a.py:4"]


def test_caveats_follow_edits_to_other_files(project):
    book = project.commit({"a.py": "def total(): ...\n", "page.html": "\n"}).open()
    for text, is_complete in [("a", True), ("total", False), ("b", True)] * 3:
        project.write({"page.html": text})
        assert book.code_callers("total").complete is is_complete


def test_a_break_names_no_function_of_another_family(project):
    files = {"a.js": "function go(x) { x.save() }\n", "b.py": "class A:\n    def save(self): ...\n"}
    book = project.write(files | {"c.ts": "class C { save() {} }\n"}).open()
    assert book.code_path("go", "A.save").breaks == book.code_impact("A.save").affected[1:] == []
    assert book.code_callers("C.save").unresolved == 1


def test_a_sparse_checkout_says_what_is_missing(project):
    project.commit(
        {"x/a.c": "void a() {}\nstatic void _b() {}\n", "y/z/b.c": "", "y/c.vue": "", "img/a.png": ""}
    )
    project.git("sparse-checkout", "set", "x")
    book = project.open()
    assert (reasons(book.code_callers("a")), book.code_callers("_b").complete) == (
        ["not_checked_out y/:0"],
        True,
    )
    (problem,) = book.status().problems
    assert (problem.file_path, problem.problem) == (
        "y/",
        "skipped: not checked out (a sparse checkout): 2 files",
    )
    with pytest.raises(waybook.NotFound):
        book.read_source(file_path="y/c.vue")
