"""Swift."""

from __future__ import annotations

from typing import Final

from waybook.conventions import TestNames
from waybook.languages.language import (
    Branching,
    Formatting,
    Grammar,
    Language,
    Meaning,
    Privacy,
    Publishing,
    Reflection,
    Unwritten,
)

SWIFT: Final = Language(
    name="swift",
    suffixes=(".swift",),
    interpreters=("swift",),
    lowering=f"{__name__}.declarations",
    rules=f"{__name__}.rules",
    grammar=Grammar("tree_sitter_swift"),
    constructors=("init",),
    formatting=Formatting(has_optional_semicolons=True),
    tests=TestNames(files=r"[^/]*(?:Tests?|Spec)\.swift", setup=r"(?:^|/)\w+Tests/.*\.swift"),
    privacy=Privacy(named_in=r"\.(?:storyboard|xib)$"),
    unwritten=Unwritten(
        names=r"main|deinit|description|hash|encode|next|makeIterator|subscript|callAsFunction|wrappedValue"
        r"|projectedValue|build[A-Z]\w+|\W+",
        inert_annotations="discardableResult inlinable inline usableFromInline available MainActor Sendable "
        "ViewBuilder frozen preconcurrency State Binding Published Environment",
        inert_bases="Sendable Error AnyObject String Int CaseIterable",
    ),
    reflection=Reflection(calls_by_name=r"\.perform\(|\bNSSelectorFromString\("),
    meaning=Meaning(
        functions="function_declaration init_declaration",
        classes="class_body enum_class_body",
        blocks="statements class_body",
        names="simple_identifier type_identifier",
        members="navigation_suffix.suffix",
        annotations="attribute",
        inert=r"@(?:discardableResult|inlinable|available)\b",
        strings="line_string_literal",
    ),
    branching=Branching(
        around_method=(("class A {\n", "\n}"),),
        short_circuits=("conjunction_expression", "disjunction_expression"),
        switches=("switch_statement",),
        cases=("switch_entry",),
        handlers=("catch_block",),
        raises={"control_transfer_statement": "throw"},
        exits=("control_transfer_statement",),
        sequences=("statements",),
    ),
    publishing=Publishing(
        manifests={r"Package\.swift": lambda text: ".library(" in text}, in_source=("Package.swift",)
    ),
)
LANGUAGES: Final = (SWIFT,)
