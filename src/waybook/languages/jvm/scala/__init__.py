"""Scala 2 and 3. It shares Java's rules, so the two call each other."""

from __future__ import annotations

from typing import Final

from waybook.conventions import TestNames
from waybook.languages import jvm
from waybook.languages.language import (
    Branching,
    Formatting,
    Grammar,
    Language,
    Meaning,
    Privacy,
    Reflection,
    Unwritten,
)

SCALA: Final = Language(
    name="scala",
    family="java",
    suffixes=(".scala", ".sc"),
    manifests=jvm.MANIFESTS,
    lowering=f"{__name__}.declarations",
    rules=jvm.RULES_MODULE,
    grammar=Grammar("tree_sitter_scala"),
    formatting=Formatting(has_optional_semicolons=True, has_indented_blocks=True),
    tests=TestNames(files=r"[^/]*(?:Tests?|Spec|Suite)\.scala", packages=jvm.PACKAGE_FOLDERS),
    privacy=Privacy(named_in=r"\.conf$"),
    unwritten=Unwritten(
        names=r"main|toString|equals|hashCode|canEqual|apply|update|unapply(?:Seq)?|map|flatMap|foreach"
        r"|withFilter|\w+Dynamic\w*|given-\w*",
        inert_annotations="tailrec inline deprecated nowarn unused throws targetName SuppressWarnings",
        inert_bases="AnyVal AnyRef Product Serializable Exception RuntimeException",
        marks_implicit=r"(?:\w+(?:\[\w+\])? )*(?:implicit|given)\b",
    ),
    reflection=Reflection(
        calls_by_name=r"\.(?:invoke|newInstance)\(", methods=r"\.get(?:Declared)?Methods?\((?!\")"
    ),
    meaning=Meaning(
        functions="function_definition",
        classes="template_body",
        blocks="block indented_block template_body",
        parameter_lists="parameters",
        names="identifier type_identifier",
        members="field_expression.field",
        annotations="annotation",
        inert=r"@(?:tailrec|inline|nowarn)\b",
        strings="string",
    ),
    branching=Branching(
        ifs=("if_expression",),
        short_circuits=("infix_expression",),
        switches=("match_expression",),
        cases=("case_clause",),
        before_handler=r"\.recover(?:With)?\s*",
        raises={"throw_expression": ""},
        exits=("return_expression",),
        sequences=("block", "indented_block"),
    ),
    publishing=jvm.PUBLISHING,
)
LANGUAGES: Final = (SCALA,)
