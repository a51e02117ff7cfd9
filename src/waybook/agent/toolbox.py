"""The operations as the model's tools, and a record of what one run was shown."""

from __future__ import annotations

import json
from typing import Any, Final, NamedTuple

from waybook.errors import Invalid, NotFound, WaybookError
from waybook.operations import results
from waybook.operations.api import Waybook, in_order
from waybook.operations.declaration import REQUIRED, Operation, Parameter
from waybook.operations.memories import Context
from waybook.operations.page import Page

MAX_RESULT: Final = 16_000  # characters: some 400 lines of code, and 30 results fit a hosted model's context
# These only add. Calls are confirmed and traces left by waybook itself, so a model cannot vouch for itself.
_WRITING: Final = frozenset({"remember", "save_lesson"})
_ADMINISTRATIVE: Final = frozenset({"status", "list_repos", "wiki_jobs"})
_PINNED: Final = ("repo", "namespace")
# With these, what a model writes would displace the user's own entries, or come with every recall.
_WITHHELD: Final = frozenset({*_PINNED, "supersedes", "always_on"})


class Reading(NamedTuple):
    """Lines of a file that were in a result, and all that the model got of that result."""

    file_path: str
    first: int
    last: int
    shown: str


class Outcome(NamedTuple):
    text: str
    failed: bool = False


class Toolbox:
    def __init__(self, book: Waybook, repo: str | None, namespace: str, read_only: bool) -> None:
        self._book = book
        self._pinned = dict(zip(_PINNED, (repo, namespace), strict=True))
        self.operations = {each.name: each for each in in_order() if _is_offered(each, read_only)}
        self.readings: list[Reading] = []
        self.studied: list[str] = []  # names of the code that the model went into
        self.best_matches: list[str] = []

    def run(self, name: str, arguments: object) -> Outcome:
        """An error is an outcome too: the model can put it right."""
        try:
            if name not in self.operations:
                raise NotFound(f"There is no tool {name!r}. These exist: {', '.join(self.operations)}.")
            operation = self.operations[name]
            given = _checked(operation, arguments)
            pinned = {p.name: self._pinned[p.name] for p in operation.parameters if p.name in _PINNED}
            result = self._book._run(name, given | pinned)
        except WaybookError as error:
            return Outcome(_bounded(f"{error.code}: {error}"), failed=True)
        operation.render(result, page := Page())
        if warning := getattr(result, "warning", ""):
            page.caution(warning)
        shown = _bounded(str(page) or "Nothing.")
        self._record(result, given, shown)
        return Outcome(shown)

    def _record(self, result: object, given: dict[str, Any], shown: str) -> None:
        match result:
            case results.Source(file_path=path, line_start=first):
                self.readings.append(Reading(path, first, result.line_end, shown))
                self.studied.append(given.get("id") or (f"{path}:{first}" if first > 1 else path))
            case Context():
                whole = (node for node in result.nodes if node.has_source)
                self.readings += (Reading(n.file_path, n.line_start, n.line_end, shown) for n in whole)
                self.best_matches += (node.id for node in result.nodes[:1])
            case results.Path():
                self.readings += (Reading(gap.file_path, gap.line, gap.line, shown) for gap in result.breaks)
                self.studied += [entity.id for entity in result.path] or [given["from"], given["to"]]
            case results.Walk():
                self.studied += (entity.id for entity in result.start)
            case results.EntityDetail():
                self.studied.append(result.id)
            case results.Entities():
                self.best_matches += (entity.id for entity in result.entities[:1])


def schema_of(operation: Operation) -> dict[str, Any]:
    parameters = _open_parameters(operation)
    return {
        "type": "object",
        "properties": {parameter.name: parameter.schema for parameter in parameters},
        "required": [parameter.name for parameter in parameters if parameter.default is REQUIRED],
    }


def _is_offered(operation: Operation, read_only: bool) -> bool:
    if operation.name in _ADMINISTRATIVE or any(parameter.is_local for parameter in operation.parameters):
        return False
    return not operation.writes or (operation.name in _WRITING and not read_only)


def _open_parameters(operation: Operation) -> list[Parameter]:
    return [parameter for parameter in operation.parameters if parameter.name not in _WITHHELD]


def _checked(operation: Operation, arguments: object) -> dict[str, Any]:
    try:
        given = json.loads(arguments) if isinstance(arguments, str) and arguments else arguments or {}
    except (ValueError, RecursionError) as error:
        raise Invalid(f"The arguments are not valid JSON: {error}. Call the tool again.") from error
    if not isinstance(given, dict):
        raise Invalid("The arguments must be one JSON object. Call the tool again.")
    names = [parameter.name for parameter in _open_parameters(operation)]
    for name in given:
        if name not in names:
            takes = ", ".join(names) or "none"
            raise Invalid(f"{operation.name} has no parameter {name!r}. It takes {takes}.")
    return given


def _bounded(text: str) -> str:
    """Whole lines only, so that neither JSON nor a line of code is cut midway."""
    if len(text) <= MAX_RESULT:
        return text
    kept = text[:MAX_RESULT].rpartition("\n")[0]
    return f"{kept}\n… {len(text) - len(kept):,} more characters are left out; ask for less.".lstrip("\n")
