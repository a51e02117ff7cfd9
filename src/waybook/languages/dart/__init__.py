"""Dart."""

from __future__ import annotations

from typing import Final

from waybook.conventions import TestNames
from waybook.languages.language import (
    Branching,
    Formatting,
    Language,
    Meaning,
    Modules,
    Privacy,
    Publishing,
    Reflection,
    Unwritten,
    by_patterns,
    in_the_pack,
    needs_the_pack,
)

DART: Final = Language(
    name="dart",
    suffixes=(".dart",),
    manifests=("pubspec.yaml",),
    lowering=f"{__name__}.declarations",
    rules=f"{__name__}.rules",
    grammar=in_the_pack("dart"),
    extra=needs_the_pack("Dart"),
    formatting=Formatting(has_two_quotes=True),
    tests=TestNames(setup=r"(?:^|/)(?:integration_test|test_driver)/.*\.dart"),
    modules=Modules(files=("{}.dart",)),
    privacy=Privacy(reach="folder", named_in=r"\.dart$"),  # a library may have parts
    unwritten=Unwritten(
        names=r"main|toString|toJson|hashCode|noSuchMethod|call|iterator|moveNext|current|\W+",
        inert_annotations="override deprecated Deprecated protected immutable visibleForTesting "
        "mustCallSuper internal useResult",
        inert_bases="Enum Exception Error",
    ),
    reflection=Reflection(calls_value=r"\b(?P<name>[a-z_]\w*)[?!]?\.call\("),
    meaning=Meaning(
        classes="class_body",
        blocks="block class_body",
        parameter_lists="formal_parameter_list",
        names="identifier type_identifier",
        annotations="annotation",
        inert=r"@(?:override|protected|visibleForTesting)\b",
        strings="string_literal",
    ),
    branching=Branching(
        around_method=(("class A {", "}"),),
        switches=("switch_statement",),
        cases=("switch_statement_case", "switch_statement_default"),
        before_handler=r"\.(?:catchError|onError)\(",
        raises={"throw_expression": ""},
        assertions={"assert_statement": ""},
        sequences=("block",),
    ),
    publishing=Publishing(
        manifests={r"pubspec\.yaml": by_patterns(private=r"(?m)^publish_to: *['\"]?none")},
        inside_only=r"(?:^|/)(?:bin|tool|example)/",
    ),
)
LANGUAGES: Final = (DART,)
