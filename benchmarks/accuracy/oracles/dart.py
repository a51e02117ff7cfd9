"""Prints what each function under a folder calls, as Dart's analysis server resolves it.

    dart.py FOLDER

The folder's packages may use each other. A name that needs any other package is unjudged.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Place = tuple[str, int]  # a file, and the offset of a name in it
FUNCTIONS = ("FUNCTION", "METHOD", "GETTER", "SETTER", "CONSTRUCTOR")
IS_CALLED = re.compile(r"\s*(?:<[^()]*>)?\(")


class Server:
    def __init__(self) -> None:
        command = ["dart", "language-server", "--protocol=analyzer", "--suppress-analytics"]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        self.events: dict[str, dict[str, Json]] = defaultdict(dict)

    def _read(self) -> Json:
        message = json.loads(self._process.stdout.readline())
        if "file" in message.get("params", {}):
            self.events[message["event"]][message["params"]["file"]] = message["params"]
        return message

    def ask(self, method: str, **params: Any) -> Json:
        print(
            json.dumps({"id": "1", "method": method, "params": params}), file=self._process.stdin, flush=True
        )
        while "id" not in (message := self._read()):
            pass
        return message.get("result", {})

    def wait_for(self, event: str, files: list[str]) -> dict[str, Json]:
        while len(self.events[event]) < len(files):
            self._read()
        return self.events[event]


def describe_packages(root: Path) -> None:
    """What `dart pub get` would write."""
    packages = []
    for manifest in root.rglob("pubspec.yaml"):
        text = manifest.read_text(encoding="utf-8")
        name, sdk = re.search(r"(?m)^name: *(\w+)", text), re.search(r"sdk: *\D*(\d+\.\d+)", text)
        if name and sdk:
            uri = f"{manifest.parent.as_uri()}/"
            packages.append(
                {"name": name[1], "rootUri": uri, "packageUri": "lib/", "languageVersion": sdk[1]}
            )
    (root / ".dart_tool").mkdir(exist_ok=True)
    (root / ".dart_tool/package_config.json").write_text(
        json.dumps({"configVersion": 2, "packages": packages})
    )


class Class:
    def __init__(self, name: str) -> None:
        self.name = name
        self.bases: dict[str, list[Place]] = defaultdict(list)  # by their keyword
        self.members: dict[str, tuple[int, bool]] = {}  # each one's number, and whether it has a body


class Truth:
    def __init__(self, root: Path) -> None:
        self.root, self.server = root, Server()
        self.files = sorted(map(str, root.rglob("*.dart")))
        # The server counts in UTF-16.
        self.texts = {
            file: re.sub("[\U00010000-\U0010ffff]", "??", Path(file).read_bytes().decode())
            for file in self.files
        }
        self.functions: list[Json] = []
        self.numbers: dict[Place, int] = {}
        self.ranges: dict[str, list[tuple[int, int, int, str]]] = defaultdict(list)
        self.pairs: dict[str, set[tuple[int, int | str]]] = defaultdict(set)
        self.classes: dict[Place, Class] = {}
        self.homes: dict[Place, Class] = {}

    def read(self) -> Json:
        self.server.ask("analysis.setAnalysisRoots", included=[str(self.root)], excluded=[])
        self.server.ask("analysis.setSubscriptions", subscriptions={"OUTLINE": self.files})
        for file, found in sorted(self.server.wait_for("analysis.outline", self.files).items()):
            self._list(file, found["outline"], Class(""))
        ask = self.server.ask
        targets = {
            file: ask("analysis.getNavigation", file=file, offset=0, length=len(self.texts[file]))
            for file in self.files
        }
        for step in (self._read_bases, self._read_calls):
            for file, found in targets.items():
                step(file, found)
        ask("server.shutdown")
        kinds = ("calls", "dispatch", "tolerated", "unjudged")
        return {"functions": self.functions, **{kind: sorted(self.pairs[kind]) for kind in kinds}}

    def _list(self, file: str, outline: Json, cls: Class) -> None:
        for child in outline.get("children", ()):
            element, text = child["element"], self.texts[file]
            place, owner = (file, element.get("location", {}).get("offset", 0)), cls.name
            if element["kind"] in ("CLASS", "CLASS_TYPE_ALIAS", "MIXIN", "ENUM"):
                self.classes[place] = Class(element["name"])
            self.homes[place] = cls
            if element["kind"] not in FUNCTIONS:
                self._list(file, child, self.classes.get(place, Class("")))
                continue
            start, end = child["offset"], child["offset"] + child["length"]
            start += len(re.match(r"(?:\s*///.*\n)*\s*", text[start:end])[0])
            span = [
                str(Path(file).relative_to(self.root)),
                *(text.count("\n", 0, at) + 1 for at in (start, end)),
            ]
            name = element["name"].rpartition(".")[2]
            name = name.rstrip("=") + "=" if element["kind"] == "SETTER" else name
            self.numbers[place] = len(self.functions)
            cls.members[name] = len(self.functions), not element["flags"] & 1
            self.ranges[file].append((start, end, len(self.functions), owner))
            is_constructor = element["kind"] == "CONSTRUCTOR"
            self.functions.append(
                {"name": name, "qual": f"{owner}.{name}", "ctor": is_constructor, "spans": [span]}
            )

    def _read_calls(self, file: str, found: Json) -> None:
        text = self.texts[file]
        regions = {each["offset"]: each for each in found.get("regions", ())}
        for start, end, caller, owner in self.ranges[file]:
            for word in re.compile(r"\w[\w$]*|[-+*/%~|&^<>=\[]+").finditer(text, start, end):
                region = regions.get(word.start())
                if region is None:
                    self.pairs["unjudged"].add((caller, "[]" if word[0] == "[" else word[0]))
                    self.pairs["unjudged"] |= {(caller, "[]=")} if word[0] == "[" else set()
                    continue
                target = found["targets"][region["targets"][0]]
                place = found["files"][target["fileIndex"]], target["offset"]
                if place != (file, word.start()) and target["kind"] in (*FUNCTIONS, "FIELD"):
                    is_call = target["kind"] in ("FUNCTION", "METHOD") and word[0].isidentifier()
                    is_written = is_call and bool(IS_CALLED.match(text, word.end()))
                    receiver = self._receiver(file, word.start(), owner) if is_written else ""
                    for name in {word[0], f"{word[0]}="} if word[0] != "[" else {"[]", "[]="}:
                        self._note(caller, place, name, is_written and name == word[0], receiver)

    def _receiver(self, file: str, offset: int, owner: str) -> str:
        """The name of its static class; empty where that is not found, and `super` for that."""
        before = re.search(
            r"(?<![\w$])([\w$]*)(!?\s*\??\.\.?)?\s*\Z", self.texts[file][max(0, offset - 100) : offset]
        )
        if not before[2] or before[1] == "this":
            return owner
        if before[1] in ("", "super") or ".." in before[2]:
            return before[1] if before[1] == "super" else ""
        hovers = self.server.ask("analysis.getHover", file=file, offset=offset - len(before[0])).get("hovers")
        return re.match(r"[\w$]*", hovers[0].get("staticType", ""))[0] if hovers else ""

    def _note(self, caller: int, place: Place, name: str, is_written: bool, receiver: str) -> None:
        if place in self.numbers:
            self.pairs["calls" if is_written else "tolerated"].add((caller, self.numbers[place]))
        home = self.homes.get(place)
        below = (
            [each for each in self.classes.values() if name in self._names(each)]
            if receiver != "super"
            else []
        )
        static = next(
            (c for c in self.classes.values() if c.name == receiver and home in self._above(c)), None
        )
        for cls in below:
            if (
                static is not None
                and static in self._above(cls)
                and (runs := self._runs(cls, name)) is not None
            ):
                self.pairs["dispatch" if is_written else "tolerated"].add((caller, runs))
            elif static is None and (home is None or home in self._above(cls)):
                others = (each.members.get(name) for each in self._above(cls))
                self.pairs["tolerated"] |= {(caller, each[0]) for each in others if each}
        for cls in self._above(static or home) if home else ():  # the declarations that it overrides
            self.pairs["tolerated"] |= {(caller, cls.members[name][0])} if name in cls.members else set()

    @cache  # noqa: B019  there is one of these
    def _above(self, cls: Class) -> frozenset[Class]:
        bases = (
            self.classes[place] for some in cls.bases.values() for place in some if place in self.classes
        )
        return frozenset({cls}).union(*map(self._above, bases))

    @cache  # noqa: B019
    def _names(self, cls: Class) -> frozenset[str]:
        return frozenset(name for each in self._above(cls) for name in each.members)

    def _runs(self, cls: Class, name: str) -> int | None:
        if name in cls.members and cls.members[name][1]:
            return cls.members[name][0]
        bases = (self.classes.get(place) for place in (*reversed(cls.bases["with"]), *cls.bases["extends"]))
        return next((found for each in bases if each and (found := self._runs(each, name)) is not None), None)

    def _read_bases(self, file: str, found: Json) -> None:
        regions = {each["offset"]: found["targets"][each["targets"][0]] for each in found.get("regions", ())}
        for (_, offset), cls in (pair for pair in self.classes.items() if pair[0][0] == file):
            depth, keyword = 0, ""
            for word in re.compile(r"[\w$]+|[<>{;=]").finditer(self.texts[file], offset):
                depth += (word[0] == "<") - (word[0] == ">")
                if word[0] in "{;":
                    break
                if not depth and word[0] in ("extends", "=", "with", "implements", "on"):
                    keyword = "extends" if word[0] == "=" else word[0]
                elif keyword and not depth and (target := regions.get(word.start())):
                    cls.bases[keyword].append((found["files"][target["fileIndex"]], target["offset"]))


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    describe_packages(folder)
    print(json.dumps(Truth(folder).read()))
