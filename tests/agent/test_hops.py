import random

import pytest

from waybook.agent import claims
from waybook.agent.hops import HopChecker
from waybook.agent.toolbox import Toolbox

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

    def run(text, *calls, question="", then=None):
        toolbox = Toolbox(book, None, "default", read_only=True)
        for each in calls:
            tool, arguments = ("read_source", {"id": each}) if isinstance(each, str) else each
            assert not toolbox.run(tool, arguments).failed
        shop.write(then or {})

        def answer(query):
            checker = HopChecker(query, toolbox.readings)
            return checker.check(claims.chains_in(claims.unmarked(text), question, checker.kind_of))

        return book._answer(None, answer, "default")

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
    "main → checkout, which adds the total → save (see `unused`) → finally flush",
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
    "The call chain:\n\n1. `main` (app.py:5)\n2. **checkout** - sums up\n3. `Store.save()`\n4. `flush`",
    "1. main\n2. checkout\n3. Store.save\n4. flush",
    "1. `main`\n2. → `checkout`\n3. → `Store.save`\n4. → `flush`",
    "**Step 1:** main calls checkout\n**Step 2:** checkout calls Store.save\n**Step 3:** which calls flush",
    "1. `main` starts.\n2. It calls `checkout`.\n3. That calls `Store.save`.\n4. Store.save invokes flush.",
    "`main` calls `checkout`, which in turn calls `store.save()`, which then calls the function `flush`.",
    "main calls checkout. checkout (orders.py:4) adds `total` and calls Store.save. Store.save calls flush.",
    "`main` in `app.py` calls `checkout`; `checkout` delegates to `Store.save` -> `flush`",
    "In `app.py`, `main` builds a store, then calls `checkout`, which sums up and calls `Store.save` → flush",
    "`main` is a function that calls `checkout`. `checkout`, in orders, calls `Store.save` -> calls flush",
    "`flush` is called by `Store.save`, which is called from `checkout`, which is called by `main`.",
    "| # | Caller | Callee |\n|---|---|---|\n| 1 | main | `checkout` |\n"
    "| 2 | checkout | Store.save |\n| 3 | Store.save (lib/store.py:7) | flush |",
    "The flow:\n1. `main`: calls `checkout()`\n2. `lib.orders.checkout`\n3. `Store.save`\n4. `flush`",
    "```mermaid\ngraph TD\n  main --> checkout\n  checkout -->|sure| Store.save\n  Store.save --> flush\n```",
]
OTHERS = {
    "checkout\n├─> total\n└─> Store.save": "checkout>total, checkout>Store.save",
    "main\n  -> checkout\n    -> total\n    -> Store.save": (
        "main>checkout, checkout>total, checkout>Store.save"
    ),
    "`checkout` calls:\n- `total`\n- `flush`": "checkout>total, checkout?flush",
    "`checkout` calls:\n→ total\n→ Store.save": "checkout>total, checkout>Store.save",
    "`checkout` calls `total`, `Store.save` and `flush`.": (
        "checkout>total, checkout>Store.save, checkout?flush"
    ),
    "`checkout` calls `total`, then calls `Store.save`.": "checkout>total, checkout>Store.save",
    "`checkout` calls `total`, and `flush` returns True.": "checkout>total",
    "main -> checkout and Cache.save -> evict": "main>checkout, Cache.save>evict",
    "The path:\n1. `checkout`: calls `total`\n2. `flush`": "checkout>total, checkout?flush",
    "main calls teleport.": "main?teleport",
    "warp -> teleport": "warp?teleport",
    "The path:\n1. `main`\n2. `warp`\n3. `flush`": "main?warp, warp?flush",
    "`Writer::Add` calls `file_->Append(1)`": "Add>Append",
}
NO_CLAIMS = [
    "`main` does not call `flush`, and `unused` never calls `total`. Nothing calls `unused`.",
    "`main` calls nothing. There are 3 calls to `flush`. The calls `total` makes are few.",
    "`main` eventually calls `flush`.",
    "The callers:\n1. `main`\n2. `checkout`",
    "Things to read:\n1. `unused`\n2. `flush`",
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


def test_a_list_is_a_chain_if_one_was_asked_for(check):
    assert short(check("So:\n1. `main`\n2. `flush`", question="How does main reach flush?")) == "main?flush"


def test_marks_go_after_the_callee_and_replace_the_models_own(check):
    text = "**`main`** → **`checkout()`** `[code]` → flush [gr[graph]aph] [GRAPH: sure]\nSee errors[code]."
    verdicts = [(claim, hop.status) for claim, hop in check(text)]
    assert claims.marked(claims.unmarked(text), verdicts) == (
        "**`main`** → **`checkout()`** [graph] → flush [unconfirmed]\nSee errors[code]."
    )


def test_only_a_sure_call_is_an_edge(check):
    reasons = {
        "replay -> Store.save": "only a guess",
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
    assert short(check("checkout calls save. save calls evict.")) == "checkout>Store.save, Store.save?evict"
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
            "a.rb": "class Box\n  def seal; end\n  def seal!; end\nend\ndef pack(box)\n  box.seal!\nend\n",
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


def test_any_text_comes_back_whole_but_for_its_marks(check):
    chance = random.Random(8)
    pieces = [*" ".join([*CHAINS, *OTHERS, *NO_CLAIMS]).split(" "), *"\n\n()[]`*_:.\0"]
    for _ in range(300):
        text = claims.unmarked("".join(chance.choice(pieces) + chance.choice(["", " "]) for _ in range(25)))
        marked = claims.marked(text, [(claim, hop.status) for claim, hop in check(text)])
        for status in ("graph", "code", "unconfirmed"):
            marked = marked.replace(f" [{status}]", "")
        assert marked == text
