"""Kotlin. It shares Java's rules, so the two call each other."""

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

KOTLIN: Final = Language(
    name="kotlin",
    family="java",
    suffixes=(".kt", ".kts"),
    only_at={".kts": r"(?!.*\.gradle\.kts$).*"},  # those are manifests
    manifests=jvm.MANIFESTS,
    lowering=f"{__name__}.declarations",
    rules=jvm.RULES_MODULE,
    grammar=Grammar("tree_sitter_kotlin"),
    formatting=Formatting(has_optional_semicolons=True),
    tests=TestNames(
        files=r"(?:Test[A-Z][^/]*|[^/]*(?:Tests?|TestCase|IT))\.kt",
        setup=r"(?:^|/)src/\w+Test/.*\.(?:kt|java)",
        packages=jvm.PACKAGE_FOLDERS,
    ),
    privacy=Privacy(named_in=r"\.xml$"),
    unwritten=Unwritten(
        names=r"main|toString|equals|hashCode|close|compareTo|iterator|next|hasNext|component\d+"
        r"|[gs]etValue|provideDelegate|invoke|get|set|contains|inc|dec"
        r"|(?:plus|minus|times|div|rem)(?:Assign)?|unary\w+",
        inert_annotations="Suppress OptIn Deprecated JvmStatic JvmOverloads JvmField JvmName JvmInline "
        "Throws Composable Stable Immutable VisibleForTesting PublishedApi Synchronized Volatile",
        inert_bases="Enum Exception RuntimeException Serializable Cloneable",
    ),
    reflection=Reflection(
        calls_by_name=r"\.(?:call(?:By|Suspend)?|newInstance|createInstance)\(",
        calls_value=r"\b(?P<name>[a-z]\w*)\??\.invoke\(",
        methods=r"\.(?:(?:declaredM|m)emberFunctions|get(?:Declared)?Methods?\((?!\"))",
    ),
    meaning=Meaning(
        functions="function_declaration secondary_constructor",
        classes="class_body",
        blocks="block class_body lambda_literal",
        parameter_lists="function_value_parameters",
        annotations="annotation",
        inert=r"@(?:Suppress|OptIn|VisibleForTesting)\b",
        strings="string_literal",
        imports=(r"^import (?P<module>[\w.]+)\.(?P<names>\w+(?: as \w+)?)",),
    ),
    branching=Branching(
        ifs=("if_expression",),
        switches=("when_expression",),
        cases=("when_entry",),
        handlers=("catch_block",),
        before_handler=r"\.(?:onFailure|catch|getOrElse|recover)\s*",
        raises={"throw_expression": ""},
        exits=("return_expression",),
        sequences=("block",),
    ),
    publishing=jvm.PUBLISHING,
)
LANGUAGES: Final = (KOTLIN,)
