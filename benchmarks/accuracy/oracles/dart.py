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
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Place = tuple[str, int]  # a file, and the offset of a name in it
FUNCTIONS = ("FUNCTION", "METHOD", "GETTER", "SETTER", "CONSTRUCTOR")
IS_CALLED = re.compile(r"\s*(?:<[^()]*>)?\(")


class Server:
    def __init__(self) -> None:
        command = ["dart", "language-server", "--protocol=analyzer", "--suppress-analytics"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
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
        self.hierarchies: dict[Place, list[Json]] = {}

    def read(self) -> Json:
        self.server.ask("analysis.setAnalysisRoots", included=[str(self.root)], excluded=[])
        self.server.ask("analysis.setSubscriptions", subscriptions={"OUTLINE": self.files})
        for file, found in sorted(self.server.wait_for("analysis.outline", self.files).items()):
            self._list(file, found["outline"], "")
        for file in self.files:
            self._read_calls(file)
        kinds = ("calls", "dispatch", "tolerated", "unjudged")
        return {"functions": self.functions, **{kind: sorted(self.pairs[kind]) for kind in kinds}}

    def _list(self, file: str, outline: Json, owner: str) -> None:
        for child in outline.get("children", ()):
            element, text = child["element"], self.texts[file]
            if element["kind"] not in FUNCTIONS:
                self._list(file, child, element["name"])
                continue
            start, end = child["offset"], child["offset"] + child["length"]
            start += len(re.match(r"(?:\s*///.*\n)*\s*", text[start:end])[0])
            span = [
                str(Path(file).relative_to(self.root)),
                *(text.count("\n", 0, at) + 1 for at in (start, end)),
            ]
            name = element["name"].rpartition(".")[2].rstrip("=") + "=" * (element["kind"] == "SETTER")
            self.numbers[file, element["location"]["offset"]] = len(self.functions)
            self.ranges[file].append((start, end, len(self.functions), owner))
            is_constructor = element["kind"] == "CONSTRUCTOR"
            self.functions.append(
                {"name": name, "qual": f"{owner}.{name}", "ctor": is_constructor, "spans": [span]}
            )

    def _read_calls(self, file: str) -> None:
        text = self.texts[file]
        found = self.server.ask("analysis.getNavigation", file=file, offset=0, length=len(text))
        regions = {each["offset"]: each for each in found.get("regions", ())}
        for start, end, caller, owner in self.ranges[file]:
            for word in re.compile(r"[\w$]+|[-+*/%~|&^<>=\[]+").finditer(text, start, end):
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
                    self._note(
                        caller,
                        place,
                        is_written,
                        self._receiver(file, word.start(), owner) if is_written else "",
                    )

    def _receiver(self, file: str, offset: int, owner: str) -> str:
        """The name of its static class; empty where that is not found, and `super` for that."""
        before = re.search(r"([\w$]*)(!?\s*\??\.\.?)?\s*\Z", self.texts[file][max(0, offset - 200) : offset])
        if not before[2] or before[1] == "this":
            return owner
        if before[1] in ("", "super") or ".." in before[2]:
            return before[1] if before[1] == "super" else ""
        hovers = self.server.ask("analysis.getHover", file=file, offset=offset - len(before[0])).get("hovers")
        return re.match(r"[\w$]*", hovers[0].get("staticType", ""))[0] if hovers else ""

    def _note(self, caller: int, place: Place, is_written: bool, receiver: str) -> None:
        if place in self.numbers:
            self.pairs["calls" if is_written else "tolerated"].add((caller, self.numbers[place]))
        if place not in self.hierarchies:
            found = self.server.ask("search.getTypeHierarchy", file=place[0], offset=place[1])
            self.hierarchies[place] = found.get("hierarchyItems") or []
        items = self.hierarchies[place]
        below = self._below(items, 0) if items else set()
        named = [n for n in below if items[n]["classElement"]["name"] == receiver]
        reached = self._below(items, named[0]) if named and place in self.numbers else set()
        for number, item in enumerate(items):
            location = item.get("memberElement", {}).get("location", {})
            other = self.numbers.get((location.get("file"), location.get("offset")))
            if other is not None and (
                number in reached or number not in below or not (named or receiver == "super")
            ):
                has_body = not item["memberElement"]["flags"] & 1
                self.pairs["dispatch" if number in reached and has_body else "tolerated"].add((caller, other))

    def _below(self, items: list[Json], number: int) -> set[int]:
        return {number}.union(*(self._below(items, each) for each in items[number]["subclasses"]))


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    describe_packages(folder)
    print(json.dumps(Truth(folder).read()))
