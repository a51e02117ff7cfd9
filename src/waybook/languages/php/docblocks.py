"""The tags of a documentation comment."""

from __future__ import annotations

import re
from typing import Final

Tags = dict[str, list[str]]

_MARGIN: Final = re.compile(r"\n[ \t]*\*?")
_TAG: Final = re.compile(
    r"(?:^/\*+|\n|[ \t](?=@(?:param|return|var|template)\b))[ \t]*@(?:(phpstan|psalm)-)?([\w-]+)"
)
_SYNONYMS: Final = {
    "property-read": "property",
    "property-write": "property",
    "template-covariant": "template",
    "template-contravariant": "template",
    "template-extends": "extends",
    "template-implements": "extends",
    "template-use": "extends",
    "implements": "extends",
    "use": "extends",
}


def tags_of(comment: str) -> Tags:
    """Each tag's texts. An analyser's, such as `@phpstan-return`, are the more exact and come last."""
    tags: Tags = {}
    if "@" not in comment:
        return tags
    parts = _TAG.split(_MARGIN.sub("\n", comment.removesuffix("*/")))
    found = zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
    for tool, name, text in sorted(found, key=lambda tag: tag[0] is not None):
        if tool or name != "type":  # a plain `@type` describes an array's entry, and declares no alias
            tags.setdefault(_SYNONYMS.get(name, name), []).append(text.strip())
    return tags
