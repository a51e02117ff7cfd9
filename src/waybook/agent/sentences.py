"""The calls that one line claims, with arrows or in words."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import Final, NamedTuple

from waybook.agent.mentions import Mention


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_VERBS: Final = _words("calls invokes")
_VERBS_WITH_TO: Final = _words("delegates dispatches forwards")
_PARTICIPLES: Final = _words("called invoked")
_FILLERS: Final = _words(
    "the then also first next finally directly only just simply in turn into itself both method function"
)
_RELATIVES: Final = _words("which that who")
_PRONOUNS: Final = _words("it this")
_JOINERS: Final = _words("and or but while whereas then also")
_PREPOSITIONS: Final = _words("at in on with to for from via through before after when if and or which that")
_NO_NAMES: Final = _words("a an it them this these those nothing none no one each all itself back out")
_TYPES: Final = _words(
    "None Any Self Option Result Optional Iterator Vec String bool bytes dict float int list object set str "
    "tuple void usize i32 i64 u32 u64"
)
_GRAMMAR: Final = _VERBS | _FILLERS | _RELATIVES | _PRONOUNS | _JOINERS | _PREPOSITIONS


class Claim(NamedTuple):
    caller: Mention
    callee: Mention

    @property
    def end(self) -> int:
        return max(self.caller.end, self.callee.end)


def target_in(stretch: list[Mention]) -> Mention | None:
    """What an arrow before `stretch` points at."""
    sentence = list(takewhile(lambda each: each.role not in ("stop", "arrow", "back"), stretch))
    found = [each for each in sentence if each.role in ("name", "word")]
    found = [each for each in found if not _is(each, _GRAMMAR)] or found
    if len(found) > 1 and sentence[sentence.index(found[0]) + 1].role != "pause":
        return next((each for each in found if each.role == "name"), found[0])
    return found[0] if found else None


def by_arrows(mentions: list[Mention]) -> Iterator[Claim]:
    cuts = [number for number, each in enumerate(mentions) if each.role in ("arrow", "back")]
    stretches = [mentions[start + 1 : end] for start, end in pairwise([-1, *cuts, len(mentions)])]
    reached: Mention | None = None
    for cut, (before, after) in zip(cuts, pairwise(stretches), strict=True):
        left, reached = _source_in(before, reached), target_in(after)
        if left is None or reached is None or left.text.isdigit() or reached.text[0].isdigit():
            continue
        if mentions[cut].role == "back":
            if left.kind == "function" or mentions[cut].text == "←":  # else an assignment in R
                yield Claim(reached, left)
        elif not (mentions[cut].text == "->" and _is_return_type(left, reached, is_alone=len(cuts) == 1)):
            yield Claim(left, reached)


def by_verbs(mentions: list[Mention], earlier: Mention | None) -> Iterator[Claim]:
    """`earlier` is what "it" means, if the line does not say."""
    subject: Mention | None = None
    last: Mention | None = None
    gap: list[Mention] = []
    for number, mention in enumerate(mentions):
        following = mentions[number + 1 :]
        is_active = _is(mention, _VERBS) or (_is(mention, _VERBS_WITH_TO) and _starts(following, "to"))
        is_passive = _is(mention, _PARTICIPLES) and _starts(following, "by", "from")
        if is_active or is_passive:
            if is_passive and gap and gap[-1].text in ("is", "are", "gets"):
                gap.pop()
            if actor := _actor(gap, last, subject, earlier):
                subject = actor
                for other in _objects(following[not _is(mention, _VERBS) :]):
                    yield Claim(other, actor) if is_passive else Claim(actor, other)
            gap.append(mention)
        elif mention.role == "stop":
            earlier, subject, last, gap = last or earlier, None, None, []
        elif mention.role == "name" and not _is(mention, _GRAMMAR):
            # "defined in `Store`" names a place, and not the one who calls.
            if last and _starts(gap[-1:], "in", "of") and mention.kind != "function":
                gap.pop()
            else:
                is_first = subject is None or (subject.kind == "other" and mention.kind == "function")
                subject, last, gap = mention if is_first else subject, mention, []
        else:
            if _is(mention, _RELATIVES) and all(each.role == "pause" for each in gap):
                subject = last
            gap.append(mention)


def _is(mention: Mention, words: frozenset[str]) -> bool:
    """Code may have a function `next` or `first`; unless it is written as code, the word is meant."""
    return mention.text.lower() in words and not mention.is_code


def _starts(mentions: list[Mention], *words: str) -> bool:
    return bool(mentions) and _is(mentions[0], frozenset(words))


def _source_in(stretch: list[Mention], reached: Mention | None) -> Mention | None:
    """What an arrow after `stretch` leaves from. An arrow before it `reached` a name in it."""
    found = [each for each in stretch if each.role in ("name", "word")]
    if not found:
        return None
    last = found[-1]
    if reached is not None:
        between = stretch[stretch.index(reached) + 1 : stretch.index(last)]
        is_called = any(_is(each, _VERBS) for each in between) and last.role == "name"
        is_new = (
            between and (between[-1].role == "pause" or _is(between[-1], _JOINERS)) and last.role == "name"
        )
        if not (is_called or is_new or any(each.role == "stop" for each in between)):
            return reached
    sentence = list(takewhile(lambda each: each.role != "stop", stretch[stretch.index(last) :: -1]))
    places = {after for before, after in pairwise(stretch) if _starts([before], "in", "of", "at")}
    names = [
        each for each in sentence if each.role == "name" and (each.kind == "function" or each not in places)
    ]
    is_label = len(sentence) > 1 and sentence[1].text == ":"
    return names[0] if names and not is_label else last


def _is_return_type(left: Mention, right: Mention, is_alone: bool) -> bool:
    if not left.has_arguments or right.has_arguments or right.kind == "function":
        return False
    return right.text.partition("<")[0] in _TYPES or (is_alone and right.kind == "other")


def _actor(
    gap: list[Mention], last: Mention | None, subject: Mention | None, earlier: Mention | None
) -> Mention | None:
    """Whose verb comes after `gap`. With any other word before it, it is denied, or is a noun."""
    words = [each.text.lower() for each in gap if each.role in ("word", "name") or each.text == ","]
    while words and words[-1] in _FILLERS - {"the", "then"}:
        words.pop()
    if words[-1:] == ["then"] and words[-2:-1] != ["which"] and any(word != "then" for word in words):
        return subject or earlier
    words = [word for word in words if word != "then"]
    if not words:
        return last or earlier
    if words[-1] in _RELATIVES and words[:2] not in (["is", "a"], ["is", "the"]):
        return (last or earlier) if set(words[:-1]) <= {",", "and"} else None
    return (subject or earlier) if words[-1] in {*_RELATIVES, *_PRONOUNS, "and", ","} else None


def _objects(following: list[Mention]) -> Iterator[Mention]:
    """The names after a verb: `B`, or `B`, `C` and `D`."""
    rest = [each for each in following if not _is(each, _FILLERS)]
    is_first = True
    while rest:
        head, *rest = rest
        is_whole = not rest or rest[0].role in ("stop", "pause", "arrow") or _is(rest[0], _PREPOSITIONS)
        if _is(head, _GRAMMAR | _NO_NAMES) or head.text[0].isdigit():
            return
        is_bare = head.role == "word" and is_first and (not rest or rest[0].role in ("stop", "pause"))
        if not (is_bare or (head.role == "name" and (is_first or is_whole))):
            return
        yield head
        joiners = list(takewhile(lambda each: each.text in (",", "and", "or"), rest))
        rest, is_first = rest[len(joiners) :] if joiners else [], False
