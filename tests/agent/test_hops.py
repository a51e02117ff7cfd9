import random
from functools import partial

import pytest

from waybook.agent import claims
from waybook.agent.hops import HopChecker
from waybook.agent.toolbox import Toolbox

unmarked = partial(claims.unmarked, was_shown={"errors[code]"}.__contains__)
MORE = {
    "lib/cache.py": """
        from typing import Protocol


        class Cache:
            def save(self, row):
                return evict()

            def close(self):
                return evict()


        class Pool:
            def __init__(self):
                self.size = 1

            def close(self):
                return self.drain()

            def drain(self):
                return Pool()


        class Sink(Protocol):
            def emit(self, row): ...


        class Printer:
            def emit(self):
                return 1


        def evict():
            return 1


        def report(sink: Sink):
            return sink.emit(1)


        def talk(log):
            "log.evict() is not called."
            # log.evict()
            print("evict()", log.evict)

            def inner():
                return log.drain()

            return log.write(1)
    """,
    "io.cc": """
        struct File { void Append(int x) {} };
        struct Writer { File* file_; void Add() { file_->Append(1); } };
    """,
}


@pytest.fixture
def check(shop):
    book = shop.write(MORE).open()

    def run(text, *calls, then=None):
        toolbox = Toolbox(book, None, "default", read_only=True)
        for each in calls:
            tool, arguments = ("read_source", {"id": each}) if isinstance(each, str) else each
            assert not toolbox.run(tool, arguments).failed
        shop.write(then or {})

        def answer(session):
            checker = HopChecker(session, toolbox.readings)
            return checker.check(claims.drawn(unmarked(text), checker.kind_of))

        return book.sessions.in_graph(None, answer, "default")

    return run


def short(checked):
    signs = {"graph": ">", "code": ">", "unconfirmed": "?"}
    return ", ".join(
        signs[hop.status].join(e.split(":")[-1] for e in (hop.from_, hop.to)) for _, hop in checked
    )


def statuses(checked):
    return [hop.status for _, hop in checked]


CHAINS = [
    "main -> checkout -> Store.save -> flush",
    "The chain is main → checkout → Store::save → flush.",
    "main->checkout->Store.save->flush",
    "`main` => `checkout` ⟶ `Store.save` --> `flush`",
    "**main()** → **`checkout(store)`** → *Store.save(row, f(x))* → `flush()`",
    "`main -> checkout -> Store.save -> flush`",
    "main (app.py:5) -> checkout [lib/orders.py:4] -> Store.save at lib/store.py:7 -> flush",
    "app.py:main -> lib/orders.py:checkout -> lib/store.py:Store.save -> lib.store.flush",
    "app.py:7 -> lib/orders.py:5 -> lib/store.py:9 -> lib/store.py:25-26",
    "[`main`](app.py#L5) → [checkout](lib/orders.py) → [Store.save](lib/store.py) → flush",
    "main --calls--> checkout -[graph]-> Store.save -(dispatch)-> flush",
    "flush ← Store.save ← checkout ← main",
    "It goes so (main -> checkout -> Store.save -> flush).",
    "main -> checkout; checkout -> Store.save, and Store.save -> flush",
    "main\n-> checkout\n-> Store.save\n-> flush",
    "The chain:\n```\nmain app.py:5\n → checkout called at app.py:7\n → Store.save [0.7]\n → flush\n```",
    "main ->\ncheckout ->\nStore.save ->\nflush",
    "main\n  ↓\ncheckout\n  ↓ calls\nStore.save\n  ↓\nflush",
    "- `main`\n  - → `checkout`: takes the `total`\n    - → `Store.save`\n      - → `flush`",
    "main\n  -> checkout\n       sums up with total\n  -> Store.save\n  -> flush",
    "main()\n└── checkout()\n    └─> Store.save()\n        └─ flush()",
    "1. `main`\n2. → `checkout`\n3. → `Store.save`\n4. → `flush`",
    "```mermaid\ngraph TD\n  main --> checkout\n  checkout -->|sure| Store.save\n  Store.save --> flush\n```",
]
OTHERS = {
    "checkout\n├─> total\n└─> Store.save": "checkout>total, checkout>Store.save",
    "main\n  -> checkout\n    -> total\n    -> Store.save": (
        "main>checkout, checkout>total, checkout>Store.save"
    ),
    "`checkout` calls:\n→ total\n→ Store.save": "checkout>total, checkout>Store.save",
    "main -> checkout and Cache.save -> evict": "main>checkout, Cache.save>evict",
    "warp -> teleport": "warp?teleport",
    "`Writer::Add` -> `file_->Append(1)`": "Add>Append",
}
NO_CLAIMS = [
    "`main` calls `checkout`. It also calls `total`.",
    "The chain:\n1. `main`\n2. `checkout`",
    "It is `total() -> int`, and the score goes 0.5 -> 0.9.",
    "```python\ndef main() -> Store:\n    rows = map(x -> flush(x))\n```\n```cpp\nmain->checkout()\n```",
    "lib/\n├── store.py\n└── orders.py\n\nStore\n├── save\n└── write",
    "Its signature is `checkout(store) -> Store`.",
    "Set it with `rows <- total()`.",
]


def test_a_chain_is_found_in_the_forms_that_models_write(check):
    found = {text: short(check(text)) for text in CHAINS}
    assert found == dict.fromkeys(CHAINS, "main>checkout, checkout>Store.save, Store.save?flush")


def test_branches_and_invented_names(check):
    assert {text: short(check(text)) for text in OTHERS} == OTHERS


def test_what_claims_no_call_gets_no_mark(check):
    assert {text: short(check(text)) for text in NO_CLAIMS} == dict.fromkeys(NO_CLAIMS, "")


def test_marks_go_after_the_callee_and_replace_the_models_own(check):
    text = "**`main`** → **`checkout()`** `[code]` → flush [gr[graph]aph] [GRAPH: sure]\nSee errors[code]."
    assert claims.marked(unmarked(text), check(text), []) == (
        "**`main`** → **`checkout()`** [graph] → flush [unconfirmed]\nSee errors[code]."
    )


def test_no_form_of_a_mark_survives_in_prose():
    marks = [
        "[code]",
        " \\[graph\\]",
        " [**graph**]",
        " [`code`]",
        " [graph ✓]",
        " [graph 0.9]",
        " 【graph】",
    ]
    for mark in (*marks, " [gr\u200baph]", " _[Verified]_", "[graph][graph]"):
        assert unmarked(f"It uses flush{mark}.") == "It uses flush."
    assert unmarked("It uses flush [graph](a.py:1)") == "It uses flush(a.py:1)"
    links = "See [graph.py:3](graph.py), [graph/links.py] and [code review](x)."
    assert unmarked(links) == links


def test_only_a_sure_call_is_an_edge(check):
    reasons = {
        "replay -> Store.save": "only a guess",
        "report -> Printer.emit": "only a guess",
        "Store.write -> DiskStore.write": "related (overrides)",
        "app.py -> lib/orders.py": "related (imports)",
        "main -> DiskStore": "related (instantiates)",
        "checkout -> main": "the other way",
        "main -> Store.save": "no such call",
        "checkout -> Ghost.save": "nothing in the graph is named Ghost.save",
    }
    for text, reason in reasons.items():
        ((_, hop),) = check(text)
        assert hop.status == "unconfirmed" and reason in hop.reason and hop.line is None
    assert short(check("Pool.drain -> Pool()")) == "Pool.drain>Pool.__init__"


def test_a_name_means_one_thing_in_a_chain(check):
    assert short(check("save -> write -> flush")) == "Store.save>DiskStore.write, DiskStore.write>flush"
    assert short(check("checkout -> save -> evict")) == "checkout>Store.save, Store.save?evict"
    assert short(check("checkout -> save. save -> evict.")) == "checkout>Store.save, Store.save?evict"
    assert statuses(check("Store.save -> write (lib/store.py:21) -> flush")) == ["graph", "unconfirmed"]


def test_a_chain_of_ambiguous_names_with_several_readings_is_unconfirmed(shop, check):
    twin = "def start():\n    stop()\n\n\ndef stop():\n    pass\n"
    shop.write({"one.py": twin, "two.py": twin})
    assert short(check("start -> stop")) == "start?stop"
    assert statuses(check("start (two.py:1) -> stop")) == ["graph"]


def test_a_call_counts_as_read_wherever_its_line_was_shown(check):
    for reading in (
        "replay",
        "lib/orders.py",
        ("read_source", {"file_path": "lib/orders.py", "line_start": 13, "line_end": 13}),
        ("query_context", {"query": "replay"}),
    ):
        ((_, hop),) = check("replay -> Store.save", reading)
        assert (hop.status, hop.file_path, hop.line) == ("code", "lib/orders.py", 13)
    assert statuses(check("report -> Printer.emit", "report")) == ["code"]
    assert short(check("talk -> write -> flush", "talk")) == "talk>DiskStore.write, DiskStore.write>flush"


def test_calls_are_read_in_other_languages(shop, check):
    shop.write(
        {
            "a.rb": "class Box\n  def seal; end\n  def seal!; end\nend\ndef pack(one)\n  one.seal!\nend\n",
            "a.ts": "class Van { load<T>() {} }\nfunction ship(van: any) {\n  van.load<number>();\n}\n",
        }
    )
    assert statuses(check("pack -> `Box#seal!`; pack -> Box#seal", "pack")) == ["code", "unconfirmed"]
    assert statuses(check("ship -> Van.load", "ship")) == ["code"]


def test_what_does_not_count_as_read(check):
    cases = [
        ("replay -> Store.save", "checkout"),
        ("replay -> Store.save", ("read_source", {"id": "replay", "line_end": 12})),
        ("replay -> Store.save", ("code_explain", {"id": "replay"})),
        ("replay -> save", "replay"),  # which one?
        ("talk -> evict", "talk"),  # a comment, strings and a reference
        ("talk -> Pool.drain", "talk"),  # an inner function's call
        ("talk -> inner", "talk"),
        ("DiskStore.write -> CloudStore.write", "lib/store.py"),  # its own definition
        ("checkout -> Cache.save", "checkout"),  # that call is known to go to Store.save
        ("lib/orders.py -> Store.save", "lib/orders.py"),
    ]
    assert [case for case in cases if statuses(check(*case)) != ["unconfirmed"]] == []
    edited = {"lib/orders.py": "def replay(log):\n" + "\n" * 11 + "    return log.save(2)\n"}
    assert statuses(check("replay -> Store.save", "replay", then=edited)) == ["unconfirmed"]


RECEIVERS = {
    "jar.py": """
        import requests

        client = requests.Session()


        class Jar:
            def get(self, key): ...


        class Tin:
            def get(self, key): ...
    """,
    "views.py": """
        import os
        import flask
        from flask import Request, request
        from jar import Tin, client

        def imported(): return request.cookies.get("a")
        def untyped(request): return request.cookies.get("a")
        def typed(request: Request): return request.get("a")
        def local(request):
            cookies = request.cookies
            return cookies.get("a")
        def returned(request): return request.json().get("a")
        def exported(): return client.get("a")
        def container(rows: dict): return rows.get("a")
        def beside_another(log): return log.save(os.environ.get("A"))
        def beside_a_bound_one(request, tin: Tin): return tin.get(request.cookies.get("a"))

        class View(flask.View):
            def __init__(self, jar):
                self.jar = jar
                self.http = flask.make_client()
            def inherited(self): return self.request.args.get("a")
            def built(self): return self.http.get("a")
            def field(self): return self.jar.get("a")

        def parameter(jar): return jar.get("a")
        def beside_an_outside_one(jar): return jar.get(os.environ.get("A"))
        def beside_a_known_one(jar, tin: Tin): return tin.get(jar.get("a"))
        def element(jars): return [each.get("a") for each in jars]
    """,
    "views.js": """
        import { cookies } from "next/headers";
        export class Pot { get(key) {} }
        export function fromHeaders() { return cookies().get("a"); }
        export function fromRequest(req) { return req.cookies.get("a"); }
        export function fromWindow() { return window.cookieStore.get("a"); }
        export function fromRoute() { cookies.on("/", (req) => req.get("a")); }
        export function fromPot(pot) { return pot.get("a"); }
    """,
}


@pytest.mark.parametrize("namesakes", [0, 6])
def test_a_call_that_may_leave_the_repository_is_no_call_of_a_namesake(shop, check, namesakes):
    """With many namesakes the graph makes no guess, and has only the unresolved call."""
    classes = "".join(f"class C{n}:\n    def get(self, key): ...\n" for n in range(namesakes))
    shop.write({**RECEIVERS, "many.py": classes, "web.md": "# Web\n\n## cookies\n"})
    outside = "imported untyped typed local returned exported container beside_another beside_a_bound_one"
    inside = "field parameter beside_an_outside_one beside_a_known_one element"
    wanted = {f"{name} -> Jar.get": ["unconfirmed"] for name in f"{outside} inherited built fromPot".split()}
    wanted |= {f"{name} -> Jar.get": ["code"] for name in inside.split()}
    wanted |= {
        f"from{name} -> Pot.get": ["unconfirmed"] for name in ("Headers", "Request", "Window", "Route")
    }
    wanted |= {
        "fromPot -> Pot.get": ["code"],
        "beside_a_bound_one -> request.cookies.get": ["unconfirmed"],
        "beside_a_bound_one -> tin.get": ["graph"],
    }
    assert {text: statuses(check(text, "views.py", "views.js", "web.md")) for text in wanted} == wanted


REGISTRIES = {
    "registry.py": """
        import importlib

        HANDLERS = {}
        OTHERS = {}

        def handles(kind):
            def keep(function):
                HANDLERS[kind] = function
                return function
            return keep

        def dispatch(kind): return HANDLERS[kind](1)
        def fetch(kind):
            handler = HANDLERS.get(kind)
            return handler(1)
        def load(module, name): return getattr(importlib.import_module(module), name)()

        class Bus:
            def __init__(self):
                self.listeners = {}
            def listen(self, event, listener):
                self.listeners.setdefault(event, []).append(listener)
            def fire(self, event):
                for listener in self.listeners[event]:
                    listener()
    """,
    "hooks.py": """
        from registry import handles

        @handles("paid")
        def on_paid(row): ...
        def on_sent(row): ...
        def on_lost(row): ...
        def on_late(row): ...
        def on_other(row): ...
        @staticmethod
        def on_nothing(row): ...
    """,
    "wiring.py": """
        from hooks import on_late, on_lost, on_nothing, on_other, on_sent
        from registry import HANDLERS, OTHERS

        HANDLERS["sent"] = on_sent
        HANDLERS.update({
            "lost": on_lost,
        })
        OTHERS["other"] = on_other
        HANDLERS["result"] = on_nothing(1)  # HANDLERS["x"] = on_nothing
        def wire(bus): bus.listen("late", on_late)
    """,
    "table.js": """
        const ROUTES = new Map();
        export function route(path) { return ROUTES.get(path)(); }
        function home() {}
        function stray() {}
        ROUTES.set("/", home);
        setTimeout(stray);
    """,
}


def test_a_registry_call_counts_if_the_registration_was_read_too(shop, check):
    shop.write(REGISTRIES)
    held = dict.fromkeys(["dispatch -> on_paid", "dispatch -> on_sent", "route -> home"], "graph")
    held |= dict.fromkeys(["fetch -> on_lost", "fire -> on_late"], "code")
    false = ["dispatch -> on_other", "dispatch -> on_nothing", "dispatch -> on_late", "fire -> on_sent"]
    false += ["route -> stray", "load -> on_sent"]
    found = {text: statuses(check(text, *REGISTRIES)) for text in [*held, *false]}
    assert found == {text: [held.get(text, "unconfirmed")] for text in found}
    for readings in (["fetch", "on_lost"], ["wiring.py"]):
        assert statuses(check("fetch -> on_lost", *readings)) == ["unconfirmed"]


def test_a_mention_registers_nothing_and_a_namesake_field_proves_nothing(shop, check):
    files = {
        "jar.py": """
            HANDLERS = {}
            class Jar:
                def fetch(self, key): ...
                def __init__(self, cookies): self.cookies = cookies
            def on_shown(): ...
            def on_dropped(): ...
            def setup():
                print(HANDLERS, "on_shown")
                HANDLERS.pop("on_dropped")
            def run(kind): return HANDLERS[kind]()
            def view(request): return request.cookies.fetch("a")
        """,
        "web.js": """
            import app from "server";
            class Mail { send(text) {} }
            function reply(req, res) { res.send("x"); }
            app.post("/a", reply);
        """,
    }
    shop.write(files)
    for text in ("run -> on_shown", "run -> on_dropped", "view -> Jar.fetch", "reply -> Mail.send"):
        assert statuses(check(text, *files)) == ["unconfirmed"], text


def test_a_registration_counts_in_a_file_that_is_not_indexed(shop):
    book = shop.write(REGISTRIES).open()

    def status(line, caller="load"):
        toolbox = Toolbox(book, None, "default", read_only=True)
        toolbox.run("read_source", {"id": caller})
        shop.write({"hooks.yaml": f"hooks:\n  {line}\n"})
        toolbox.run("read_source", {"file_path": "hooks.yaml", "line_start": 2})

        def answer(session):
            checker = HopChecker(session, toolbox.readings)
            return checker.check(claims.drawn(f"{caller} -> on_sent", checker.kind_of))

        return statuses(book.sessions.in_graph(None, answer))[0]

    for line in ("sent: hooks.on_sent", '"sent": "hooks:on_sent",', "- on_sent", '<hook call="on_sent"/>'):
        assert status(line) == "code"
    for line in ("# sent: on_sent", "sent: vendor.on_sent", "See on_sent for more", "sent: on_sent_twice"):
        assert status(line) == "unconfirmed"
    assert status("sent: hooks.on_sent", caller="replay") == "unconfirmed"


def test_any_text_comes_back_whole_but_for_its_marks(check):
    chance = random.Random(8)
    pieces = [*" ".join([*CHAINS, *OTHERS, *NO_CLAIMS]).split(" "), *"\n\n()[]`*_:.\0"]
    for _ in range(300):
        text = unmarked("".join(chance.choice(pieces) + chance.choice(["", " "]) for _ in range(25)))
        marked = claims.marked(text, check(text), [])
        for status in ("graph", "code", "unconfirmed"):
            marked = marked.replace(f" [{status}]", "")
        assert marked == text
