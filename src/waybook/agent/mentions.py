"""One line of a model's answer, as names, arrows and words, without its Markdown."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Final, Literal

Kind = Literal["function", "other", "unknown"]
Role = Literal["name", "word", "place", "arrow", "back", "pause", "stop"]

_PART: Final = r"(?:operator(?:\(\)|\[\]|[-+*/<>=!]+)|(?:~|new-)?[\w$]+(?:<[\w:,*& ]{1,80}>)?)"
_FILE: Final = r"(?:[\w.@-]{1,80}/){0,20}[\w.-]{1,80}\.[A-Za-z][\w+]{0,4}"
_PLACE: Final = re.compile(rf"(?<![\w./-])(?P<path>{_FILE})(?::|#L|,? lines? )(?P<line>\d{{1,9}})")
_ARROW: Final = r"(?:[-=─\u2013—]{1,40}[>▶►]|--?&gt;|[→⟶⇒⟹➜➔➡↳↪⮕↓⬇▼]\ufe0f?|\$\\(?:rightarrow|to)\$)"
_TOKEN: Final = re.compile(
    rf"""(?P<arrow>(?<![\w─-])[-─]++\ ?[\[(]?\w+[\])]?\ ?[-─]+[>→]|(?<![-=<]){_ARROW}(?:\|[^|]{{1,60}}\|)?)
    |(?P<back>←|<-+)
    |(?P<place>{_FILE}:\d{{1,9}}(?:[-,:\u2013]\d+)*(?!\w))
    |(?P<name>(?:{_FILE}::?|(?:[\w.-]{{1,80}}/){{1,20}})?(?:\(\*?\w+\)\.)?{_PART}(?:(?:\.|::|\\|\#(?!\d)){_PART})*
        (?:\#\d+|[?!](?=[`(])|['\u2019]\w+)?)
    |(?P<stop>[.!?;|](?![\w]))
    |(?P<pause>[,:—\u2013]|(?<=\s)-(?=\s))
    |(?P<aside>[(\[])""",
    re.VERBOSE,
)
_BRACKETS: Final = re.compile(r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\[[^\[\]]*\]")
_CLOSERS: Final = re.compile(r"[`*\"']*(?:\]\([^()\s]*\))?[`*]*")
_LOOKS_LIKE_CODE: Final = re.compile(r"\w(?:\.|::|#|\\)[^\W\d]\w|_|[a-z][A-Z]")
_RECEIVER_ARROW: Final = re.compile(rf"->({_PART})")


@dataclass(eq=False)
class Mention:
    """A `name` is written as code, or is some entity's; a `word` is neither. A mark would go at `end`."""

    role: Role
    text: str
    end: int
    kind: Kind = "unknown"
    is_code: bool = False
    has_arguments: bool = False
    place: tuple[str, int] | None = None


def read(
    text: str, start: int, end: int, kind_of: Callable[[str], Kind]
) -> tuple[list[Mention], list[slice]]:
    """What stands from `start` to `end`, and where its remarks in brackets are."""
    found: list[Mention] = []
    asides: list[slice] = []
    position = start
    while token := _TOKEN.search(text, position, end):
        position = token.end()
        if token["name"]:
            found.append(_name(text, token, start, end, kind_of))
            position = found[-1].end
        elif token["aside"]:
            whole = _BRACKETS.match(text, token.start(), end)
            if whole and not (token[0] == "[" and text.startswith("(", whole.end())):  # no link
                position = whole.end()
                asides.append(slice(token.end(), position - 1))
                if found and found[-1].place is None:
                    found[-1].place = _place_in(whole[0])
        elif token["place"]:
            position = _after_closers(text, position, end)
            found.append(Mention("place", re.sub(r"(:\d+)\D.*", r"\1", token[0]), position))
        else:
            role: Role = "arrow" if token["arrow"] else "back" if token["back"] else "stop"
            found.append(Mention("pause" if token["pause"] else role, token[0], position))
    return list(_with_places(found)), asides


def _name(text: str, token: re.Match[str], start: int, end: int, kind_of: Callable[[str], Kind]) -> Mention:
    name, position = token[0], token.end()
    # `file_->Append(x)` is one name, and `main->run` is two.
    while (member := _RECEIVER_ARROW.match(text, position, end)) and _is_receiver(
        text, name, member, kind_of
    ):
        name, position = name + member[0], member.end()
    is_code = bool(_LOOKS_LIKE_CODE.search(name)) or text.count("`", start, token.start()) % 2 == 1
    arguments = _BRACKETS.match(text, position, end) if text.startswith("(", position) else None
    if arguments:
        is_code, position = True, arguments.end()
    if name.startswith("_") and name.endswith("_") and kind_of(name) == "unknown":  # emphasis
        name = name.strip("_") if kind_of(name.strip("_") or name) != "unknown" else name
    kind = "unknown" if name.isdigit() else kind_of(name)
    role: Role = "name" if is_code or kind == "function" else "word"
    return Mention(role, name, _after_closers(text, position, end), kind, is_code, bool(arguments))


def _is_receiver(text: str, name: str, member: re.Match[str], kind_of: Callable[[str], Kind]) -> bool:
    return text.startswith("(", member.end()) and kind_of(name) != "function"


def _after_closers(text: str, position: int, end: int) -> int:
    closers = _CLOSERS.match(text, position, end)
    return closers.end() if closers else position


def _place_in(text: str) -> tuple[str, int] | None:
    place = _PLACE.search(text)
    return (place["path"], int(place["line"])) if place else None


def _with_places(mentions: list[Mention]) -> Iterator[Mention]:
    """A `file:line` belongs to the name that it stands by. Alone between arrows, it is a name itself."""
    for number, mention in enumerate(mentions):
        if mention.role != "place":
            yield mention
            continue
        before = [m for m in mentions[max(0, number - 3) : number] if m.role not in ("word", "pause")][-1:]
        after = [m for m in mentions[number + 1 : number + 3] if m.role != "pause"][:1]
        if owner := next((m for m in (*before, *after) if m.role == "name"), None):
            owner.place = owner.place or _place_in(mention.text)
        elif all(m.role in ("arrow", "back", "stop", "pause") for m in mentions[max(0, number - 1) : number]):
            yield Mention("name", mention.text, mention.end)
