"""The question file: reading it, checking it, and choosing from it."""

from __future__ import annotations

import tomllib
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Final

import msgspec

from waybook.errors import Invalid, NotFound, TooLarge
from waybook.operations.api import in_order
from waybook.text import decode

BUNDLED: Final = Path(__file__).with_name("questions.toml")
MAX_BYTES: Final = 2**20
_ALIASES: Final = {
    "search_entities": "code_search",
    "neighbors": "code_neighbors",
    "path_between": "code_path",
}
_SHAPE: Final = (
    "A [[question]] has id, category and question, and may have expect_tools_any, expect_answer_any, "
    'max_tool_calls and expect_hops = [["caller", "callee"]].'
)

Words = Annotated[str, msgspec.Meta(pattern=r"\S")]


class Question(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    id: Words
    category: Words
    question: Words
    expect_tools_any: tuple[str, ...] = ()
    expect_answer_any: tuple[Words, ...] = ()
    max_tool_calls: Annotated[int, msgspec.Meta(ge=0)] = 20
    expect_hops: tuple[tuple[Words, Words], ...] = ()


def text_of(path: Path, limit: int) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > limit:
        raise TooLarge(f"{path} is over {limit // 2**20} MB. Split it.")
    return decode(data)


def load(path: Path) -> list[Question]:
    try:
        document = tomllib.loads(text_of(path, MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{path} is not TOML: {error}.") from error
    tables = document.pop("question", None)
    if document:
        raise Invalid(f"{path} has the unknown key `{next(iter(document))}`. {_SHAPE}")
    if not (tables and isinstance(tables, list)):
        raise Invalid(f"{path} has no [[question]]. {_SHAPE}")
    questions = [_question(table, number, path) for number, table in enumerate(tables, start=1)]
    repeated, count = Counter(question.id for question in questions).most_common(1)[0]
    if count > 1:
        raise Invalid(f"{path} has {count} questions with the id {repeated!r}. Give each its own.")
    return questions


def _question(table: Any, number: int, path: Path) -> Question:
    label = f"Bad question {number}"
    if isinstance(table, dict):
        label += f" ({table['id']!r})" if "id" in table else ""
        if isinstance(table.get("expect_hops"), list):
            table["expect_hops"] = [_pair(hop) for hop in table["expect_hops"]]
    try:
        question = msgspec.convert(table, Question)
    except msgspec.ValidationError as error:
        cause = str(error).replace(r"matching regex '\\S'", "that is not blank")
        raise Invalid(f"{label} in {path}: {cause}. {_SHAPE}") from error
    tools = tuple(_ALIASES.get(tool, tool) for tool in question.expect_tools_any)
    known = [operation.name for operation in in_order()]
    if unknown := [tool for tool in tools if tool not in known]:
        raise Invalid(
            f"{label} in {path}: no tool is named {unknown[0]!r}. The tools are {', '.join(known)}."
        )
    return msgspec.structs.replace(question, expect_tools_any=tools)


def _pair(hop: Any) -> Any:
    """A hop may also be a table."""
    for ends in (("caller", "callee"), ("from", "to")):
        if isinstance(hop, dict) and set(hop) == set(ends):
            return [hop[end] for end in ends]
    return hop


def choose(questions: list[Question], only: tuple[str, ...], limit: int | None) -> list[Question]:
    """`only` holds categories and ids; commas may part them."""
    names = list(dict.fromkeys([*(each.category for each in questions), *(each.id for each in questions)]))
    wanted = [part.strip() for text in only for part in ([text] if text in names else text.split(","))]
    for name in wanted:
        if name not in names:
            raise NotFound(f"No question has the category or id {name!r}. Use one of these:", names)
    return [each for each in questions if not wanted or each.category in wanted or each.id in wanted][:limit]
