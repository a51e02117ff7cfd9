"""Kotlin's calls with no written receiver, as in `routing { get("/") { } }`.

The receivers of such blocks are external and have no known types. So a name is a library's if its file
imports it, and nothing in the repository answers to it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Call, Def, Expr, Import, Kind, Member, Name, Op, Role, as_written


def imports_from(defs: Sequence[Def], package: str) -> bool:
    """By name or with a wildcard."""
    values = (each.value for each in defs if each.kind is Kind.ALIAS or each.kind is Kind.OPEN)
    homes = (each.base if type(each) is Member else each for each in values)
    return any(type(each) is Import and each.spec.startswith(package) for each in homes)


def bare(expr: Expr | None) -> Expr | None:
    """A name as it is written, without the receivers that it may be a member of."""
    around = expr.base if type(expr) is Member else None
    return around.operands[0] if type(around) is Op and around.name == "around" else expr


def bare_name(expr: Expr | None) -> str:
    return as_written(name.name) if type(name := bare(expr)) is Name else ""


def bare_calls(evaluator: Evaluator) -> Iterator[tuple[int, Call]]:
    """Each with its step."""
    for index, step in enumerate(evaluator.steps):
        if step.role is Role.CALL and type(step.expr) is Call and bare_name(step.expr.callee):
            yield index, step.expr
