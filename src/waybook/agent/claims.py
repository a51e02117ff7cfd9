"""The calls that a model's answer claims, in the forms that models write them, and the marks put on them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Final, NamedTuple

from waybook.agent.answers import Status
from waybook.agent.mentions import Kind, Mention, read
from waybook.agent.sentences import Claim, by_arrows, by_verbs, target_in
from waybook.graph.search import name_parts

_MARK: Final = (
    r"\[\s*(?:graph|code|unconfirmed|confirmed|verified)\b(?:\s*[:,;\u2013—][^\[\]\n]{0,80})?\s*\](?!\()"
)
_LOOSE_MARK: Final = re.compile(rf"[ \t]?(?<!\w)(\*\*|[`*_]?){_MARK}\1", re.IGNORECASE)
_ANY_MARK: Final = re.compile(_MARK, re.IGNORECASE)
_CLAIMING: Final = re.compile(r"\s->\s|→|\bcalls\b")
_OPENING: Final = re.compile(
    r"[\s│|]*(?:>\s)*(?:(?P<branch>[├└╰](?:[-─]+(?![-─>▶►]))?)|[-*+•]\s|#+\s)?\s*"
    r"(?P<number>\**(?:(?:Step|Hop)\s+\d+[.:)]?|\d{1,3}[.)](?=[\s*]))\**\s*)?"
)
_FENCE: Final = re.compile(r"\s*(?:```+|~~~+)\s*([\w+#-]*)\s*$")
_PLAIN_FENCES: Final = frozenset({"", "text", "txt", "plain", "plaintext", "markdown", "md", "mermaid"})
_SOURCE: Final = re.compile(r"[;{]\s*$|\s=\s|^\s*(?:\d+\s+)?(?:(?:async|pub)\s+)?(?:def|fn|func|return)\s")
_OF_A_CHAIN: Final = re.compile(r"\b(?:chain|path|trace|flow|reach|route|sequence|stack|hop)", re.IGNORECASE)
_OF_A_SET: Final = re.compile(r"\b(?:callers|callees|called (?:by|from)|implementations|overrides)\b", re.I)
_COLUMNS: Final = (("caller", "callee"), ("caller", "calls"), ("function", "calls"), ("from", "to"))
_FANS_OUT: Final = re.compile(
    r"\b(?:calls|invokes)(?: these| the following)?(?: functions| methods)?[*:]+\s*$"
)


class Chain(NamedTuple):
    """Each claim starts where the one before it ends. A `doubtful` one may be a mere list."""

    claims: list[Claim]
    doubtful: bool


class _Line(NamedTuple):
    text: str
    indent: int
    mentions: list[Mention]
    remarks: list[list[Mention]]
    is_item: bool
    is_numbered: bool
    is_branch: bool
    has_arrow: bool  # at its start, or at the end of the line before


def unmarked(text: str) -> str:
    """Without the marks that the model gave itself. `errors[code]` in a line of source stays."""
    lines = []
    for line in text.split("\n"):
        before = None
        while line != before:
            before, line = line, _LOOSE_MARK.sub("", line)
            line = _ANY_MARK.sub("", line) if _CLAIMING.search(line) else line
        lines.append(line)
    return "\n".join(lines)


def marked(text: str, verdicts: Iterable[tuple[Claim, Status]]) -> str:
    pieces, position = [], 0
    for end, status in sorted((claim.end, status) for claim, status in verdicts):
        own = _ANY_MARK.match(text, end)
        pieces += [text[position:end], f" [{status}]"]
        position = own.end() if own else end
    return "".join([*pieces, text[position:]])


def chains_in(text: str, question: str, kind_of: Callable[[str], Kind]) -> list[Chain]:
    lines = list(_lines(text, kind_of))
    claims: list[Claim] = []
    stated: list[list[Claim]] = []
    tail: Mention | None = None
    for line in lines:
        own = [*by_arrows(line.mentions), *by_verbs(line.mentions, tail)]
        stated.append(own)
        claims += [
            *own,
            *(c for remark in line.remarks for c in (*by_arrows(remark), *by_verbs(remark, None))),
        ]
        tail = _tail(line, own) or tail
    claims += [*_down_the_page(lines, stated), *_fanning_out(lines), *_in_tables(lines)]
    doubtful = []
    for steps, is_chain in _numbered(lines, stated, question):
        if is_chain:
            claims += steps
        else:
            doubtful += _joined(steps, doubtful=True)
    return [*_joined(claims, doubtful=False), *doubtful]


def _lines(text: str, kind_of: Callable[[str], Kind]) -> Iterator[_Line]:
    language: str | None = None
    is_pending = False
    for found in re.finditer(r"[^\n]+", text):
        line = found[0]
        if fence := _FENCE.match(line):
            language = fence[1].lower() if language is None else None
            continue
        if language is not None and (_SOURCE.search(line) or not _may_be_chain(line, language)):
            continue
        opening = _OPENING.match(line)
        assert opening  # every part of it is optional
        mentions, asides = read(text, found.start() + opening.end(), found.end(), kind_of)
        remarks = [read(text, aside.start, aside.stop, kind_of)[0] for aside in asides]
        has_arrow = is_pending
        while mentions and mentions[0].role == "arrow":
            has_arrow, mentions = True, mentions[1:]
        if has_arrow and not any(each.role == "name" for each in mentions) and "↓" in line:
            mentions = []  # the arrow's label
        is_pending = mentions[-1].role == "arrow" if mentions else has_arrow
        if mentions or remarks:
            indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip(" │|"))
            flags = opening[0].strip(), opening["number"], opening["branch"], has_arrow and mentions
            yield _Line(line, indent, mentions, remarks, *map(bool, flags))


def _may_be_chain(line: str, language: str) -> bool:
    return language in _PLAIN_FENCES or bool(re.search(r"(?:^|\s)->\s|→", line))


def _head(line: _Line) -> Mention | None:
    """The name that a line is about: its first, if that comes at once."""
    return next((each for each in line.mentions[:3] if each.role == "name"), None)


def _tail(line: _Line, own: list[Claim]) -> Mention | None:
    """The name from which the next line goes on."""
    names = [each for each in line.mentions if each.role == "name"]
    if own:
        return own[-1].callee
    if line.has_arrow:
        return target_in(line.mentions)
    words = [each for each in line.mentions if each.role == "word"]
    return _head(line) or (names[-1] if names else words[0] if len(words) == 1 else None)


def _down_the_page(lines: list[_Line], stated: list[list[Claim]]) -> Iterator[Claim]:
    """A line that starts with an arrow goes on from the line before; in a tree, from the one it is under."""
    blocks: list[list[tuple[_Line, Mention | None]]] = []
    for line, own in zip(lines, stated, strict=True):
        if blocks and (line.has_arrow or line.is_branch):
            blocks[-1].append((line, _tail(line, own) if own else target_in(line.mentions)))
        elif not (blocks and blocks[-1][1:] and line.indent > blocks[-1][-1][0].indent):  # else a remark
            blocks.append([(line, _tail(line, own))])
    for block in blocks:
        root, *steps = (line for line, _ in block)
        is_tree = _FANS_OUT.search(root.text) or any(step.is_branch for step in steps)
        is_tree = is_tree or len({step.indent for step in steps}) > 1
        for number, step in enumerate(steps, start=1):
            above = (n for n in range(number - 1, 0, -1) if not is_tree or block[n][0].indent < step.indent)
            caller, callee = block[next(above, 0)][1], target_in(step.mentions)
            # A tree with no arrowheads may as well be one of folders or of members.
            if caller and callee and (step.has_arrow or caller.kind == "function"):
                yield Claim(caller, callee)


def _fanning_out(lines: list[_Line]) -> Iterator[Claim]:
    """A list under "`checkout` calls:"."""
    caller: Mention | None = None
    indent = 0
    for line in lines:
        if _FANS_OUT.search(line.text):
            subjects = [one for one, verb in pairwise(line.mentions) if verb.text in ("calls", "invokes")]
            caller = subjects[-1] if subjects and subjects[-1].role == "name" else None
            indent = line.indent + line.is_item
        elif not line.is_item or line.indent < indent:
            caller = None
        elif caller and not (line.has_arrow or line.is_branch) and (callee := _head(line)):
            yield Claim(caller, callee)


def _in_tables(lines: list[_Line]) -> Iterator[Claim]:
    """The rows of a table that has a column of callers and one of callees."""
    columns: list[int] = []
    for line in lines:
        if not line.text.lstrip().startswith("|"):
            columns = []
            continue
        cells: list[list[Mention]] = [[]]  # a cell may have no mention, and still takes its place
        for mention in line.mentions:
            if mention.text == "|":
                cells.append([])
            else:
                cells[-1].append(mention)
        titles = [cell[0].text.lower() if cell else "" for cell in cells]
        if not columns:
            pairs = (pair for pair in _COLUMNS if set(pair) <= set(titles))
            columns = [titles.index(title) for title in next(pairs, ())]
        elif max(columns) < len(cells):
            caller, callee = (target_in(cells[column]) for column in columns)
            if caller and callee:
                yield Claim(caller, callee)


def _numbered(
    lines: list[_Line], stated: list[list[Claim]], question: str
) -> Iterator[tuple[list[Claim], bool]]:
    """Each numbered list's steps from item to item, and whether the words around it call it a chain."""
    lists: list[tuple[str, list[int]]] = []
    for number, line in enumerate(lines):
        if line.is_numbered and (not lists or re.match(r"\D*1\b", line.text)):
            lists.append((lines[number - 1].text if number else "", []))
        if line.is_numbered and line.indent == lines[(lists[-1][1] or [number])[0]].indent:
            lists[-1][1].append(number)
    for intro, items in lists:
        steps = []
        for above, below in pairwise(items):
            caller, callee = _head(lines[above]), _head(lines[below])
            if not (caller and callee) or lines[below].has_arrow or (stated[above] and stated[below]):
                continue
            said = {name_parts(claim.callee.text)[-1] for claim in (*stated[above], *stated[below])}
            if name_parts(callee.text)[-1] not in said and "other" not in (caller.kind, callee.kind):
                steps.append(Claim(caller, callee))
        if steps and not (_OF_A_SET.search(intro) or _FANS_OUT.search(intro)):
            is_asked = _OF_A_CHAIN.search(question) and steps[0].caller.text in question
            yield steps, bool(_OF_A_CHAIN.search(intro) or is_asked)


def _joined(claims: list[Claim], doubtful: bool) -> list[Chain]:
    """A name that ends one claim and starts the next must mean the same code in both."""
    chains: list[Chain] = []
    for claim in sorted(dict.fromkeys(claims), key=lambda claim: claim.end):
        if chains and chains[-1].claims[-1].callee.text == claim.caller.text:
            chains[-1].claims.append(claim)
        elif chains and chains[-1].claims[0].caller is claim.callee:
            chains[-1].claims.insert(0, claim)
        else:
            chains.append(Chain([claim], doubtful))
    return chains
