"""R."""

from __future__ import annotations

from typing import Final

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
from waybook.model import Entity


def _is_owner(owner: str | None, entity: Entity) -> bool:
    """A package goes by the name of its folder, or of the repository."""
    if owner is None:
        return not entity.name.isidentifier()
    if entity.qualified_name != entity.name:
        return f"::{entity.qualified_name}".endswith(f"::{owner}::{entity.name}")
    folder = f"/{entity.file_path}".partition("/R/")[0] or entity.repo
    return owner.casefold() in folder.casefold()


R: Final = Language(
    name="r",
    suffixes=(".r",),
    interpreters=("Rscript",),
    manifests=("DESCRIPTION", "NAMESPACE"),
    lowering=f"{__name__}.formal",
    rules=f"{__name__}.rules",
    grammar=in_the_pack("r"),
    extra=needs_the_pack("R"),
    constructors=("initialize",),
    formatting=Formatting(has_two_quotes=True),
    modules=Modules(
        # `print.foo` is no `foo` of print.R. Only `pkg::` or `Class$` comes before a name.
        whole_name=r"(?:(?P<owner>[\w.]+)(?::::?|\$(?=[\w.`])))?`?(?P<name>[^`]+)`?",
        is_owner=_is_owner,
        import_runs_code=True,
    ),
    privacy=Privacy(hides_members=False),
    unwritten=Unwritten(names=r"\.on[A-Z]\w+|[\w.]+\.\w+"),  # hooks, and S3 methods
    reflection=Reflection(
        calls_by_name=r"\b(?:get|match\.fun)\((?:paste|sprintf)",
        calls_value=r"\b(?:do\.call|exec)\((?![\"'])",
        functions=r"\b(?:do\.call|get|match\.fun)\((?:paste|sprintf)",
    ),
    meaning=Meaning(
        functions="function_definition",
        blocks="braced_expression",
        parameter_lists="parameters",
        members="argument.name extract_operator.rhs namespace_operator.rhs",
        locals="binary_operator.<- for_statement.variable",
        parameters="parameter.name",
        reads_locals=r"\b(?:get|eval|substitute|environment|data\.frame|tibble|cbind|rbind|glue)\(|~|%>%|\|>",
        strings="string",
    ),
    branching=Branching(
        ifs=("if_statement",),
        short_circuits=("binary_operator",),
        before_handler=r"\b(?:error|warning) *=",
        raises={"call": r"(?:\w+::)?(?:stop|abort|cli_abort)\("},
        assertions={"call": r"(?:stopifnot|assert_that)\("},
        exits=("return", "break", "next"),
        sequences=("braced_expression",),
        failed=r"inherits\(.*error[\"']\)",
    ),
    # Any other export is there by name.
    publishing=Publishing(manifests={"NAMESPACE": by_patterns("exportPattern")}),
)
LANGUAGES: Final = (R,)
