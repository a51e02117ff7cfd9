"""Putting a file's bindings in its interface, where other files find them by the name of their token.

Only the file is seen here, so this goes by spelling. `bindings.py` checks what each name resolves to.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Final

from msgspec.structs import replace

from waybook.frameworks.injection.rows import Binds, BindsInFields, Container
from waybook.frameworks.jvm.blocks import bare
from waybook.resolve.facts import (
    Builtin,
    Call,
    Def,
    Either,
    Expr,
    Facts,
    Func,
    Import,
    Joined,
    Kind,
    Listed,
    Literal,
    Member,
    Name,
    Op,
    Record,
    Role,
    Slot,
    Span,
    Step,
    This,
    Typed,
    as_written,
    last_name,
)

PROVIDER: Final = "provide"
ALIAS: Final = "useExisting"
_TARGETS: Final = ("useClass", "useFactory", "useValue")
_MAX_DEPTH: Final = 8


def spelling(expr: Expr | None) -> str:
    """A text, or the last word of a name."""
    while type(expr) is Op and expr.operands:
        expr = expr.operands[0]
    return str(expr.value) if type(expr) is Literal else last_word(last_name(expr))


def last_word(name: str) -> str:
    word = as_written(name).removesuffix("()")
    return word[max(map(word.rfind, ".:\\")) + 1 :]


def imports(defs: Sequence[Def], start: str) -> bool:
    homes = (each.value.base for each in defs if each.kind is Kind.ALIAS and type(each.value) is Member)
    return any(type(home) is Import and home.spec.startswith(start) for home in homes)


def add_entry(facts: Facts, name: str, parent: int, keys: Sequence[str], value: Expr | None = None) -> None:
    around = facts.body.spans[parent]
    facts.interface.defs.append(Def(Kind.ENTRY, name, parent, value=value, index_keys=tuple(keys)))
    facts.body.spans.append(Span(around.line_start, around.line_end))


def inlined(expr: Expr | None, steps: Sequence[Step], depth: int = 0) -> Expr | None:
    """As much as tells which class or token it is, with no reference to a step."""

    def inner(part: Expr | None) -> Expr | None:
        return inlined(part, steps, depth + 1) if depth < _MAX_DEPTH else None

    expr = bare(expr)
    if type(expr) is Slot:
        return inner(steps[expr.index].expr)
    if type(expr) is Joined and len(expr.parts) == 1:  # `typeof(T)`
        return inner(expr.parts[0])
    if type(expr) is Member:
        return Member(inner(expr.base), expr.name)
    if type(expr) is Call:
        return Call(inner(expr.callee), new=expr.new)
    if type(expr) is Typed:
        return replace(expr, target=inner(expr.target), args=tuple(map(inner, expr.args)))
    if type(expr) is Op:
        return replace(expr, operands=tuple(map(inner, expr.operands)))
    if type(expr) is Either:
        return Either(tuple(map(inner, expr.options)))
    if type(expr) is Func:
        return Func(returns=inner(expr.returns), definition=expr.definition)
    is_plain = isinstance(expr, (Name, Literal, This, Import)) or (type(expr) is Builtin and not expr.args)
    return expr if is_plain else None


def file_bindings(container: Container, facts: Facts) -> None:
    """Each entry's value is a call of what binds, with the token, the target and the qualifier."""
    steps, binders = facts.body.steps, _binders(container)
    if container.providers:
        _file_providers(container, facts)
    for fields in (each.fields for each in container.rows if isinstance(each, BindsInFields)):
        _file_fields(container, facts, fields)
    built: set[str] = set()
    for step in steps if binders or container.builds_any_class else ():
        if step.role is Role.CALL and type(call := step.expr) is Call:
            if call.new and any(type(arg) is not Literal for arg in call.args):
                built.add(spelling(call.callee))
            elif type(call.callee) is Member and (row := binders.get(as_written(call.callee.name))):
                _add(
                    container, facts, step.owner, last_word(call.callee.name), call.callee, *_parts(row, call)
                )
    if built and container.builds_any_class:
        add_entry(facts, "built", 0, sorted(map(container.built_key, built)))


@cache
def _binders(container: Container) -> dict[str, Binds]:
    return {last_word(name): row for row in container.rows if isinstance(row, Binds) for name in row.names()}


def _parts(row: Binds, call: Call) -> tuple[Expr | None, Expr | None, Expr | None]:
    qualifier, args = (call.args[0], call.args[1:]) if row.is_keyed and call.args else (None, call.args)
    given = (*call.type_args, *args) or (None,)
    return given[0], given[:2][-1] if row.is_plain else None, qualifier


def _add(container: Container, facts: Facts, owner: int, name: str, *parts: Expr | None) -> None:
    callee, token, *rest = (inlined(part, facts.body.steps) for part in parts)
    if word := spelling(token):
        add_entry(facts, name, owner, [container.key(word)], Call(callee, (token, *rest)))


def _file_fields(container: Container, facts: Facts, fields: Sequence[str]) -> None:
    defs = facts.interface.defs
    owners = {index for index, each in enumerate(defs) if each.name in fields}
    for step in facts.body.steps if owners else ():
        if step.owner in owners and type(step.expr) is Listed:
            cls = defs[defs[step.owner].parent]
            pairs = [each.parts for each in step.expr.parts if type(each) is Listed and len(each.parts) == 2]
            for pair in pairs if cls.bases else ():
                _add(container, facts, step.owner, "field", cls.bases[0], *pair, None)


def _file_providers(container: Container, facts: Facts) -> None:
    defs = facts.interface.defs
    if imports(defs, container.providers):
        places = [(step.owner, step.expr) for step in facts.body.steps]
    else:  # a list of providers needs no import
        places = [
            (0, each.value) for each in defs if not each.parent and each.kind is Kind.VARIABLE and each.value
        ]
    for owner, record in dict.fromkeys((owner, each) for owner, expr in places for each in _providers(expr)):
        given = dict(zip(record.names, record.values, strict=True))
        target = next((given[name] for name in (ALIAS, *_TARGETS) if name in given), None)
        name = ALIAS if ALIAS in given else PROVIDER
        _add(container, facts, owner, name, None, given[PROVIDER], None if "multi" in given else target, None)


def _providers(expr: Expr | None, depth: int = 0) -> Iterator[Record]:
    inner: Sequence[Expr | None] = ()
    if type(expr) is Record:
        if PROVIDER in expr.names:
            yield expr
        inner = expr.values
    elif type(expr) is Call or type(expr) is Builtin:
        inner = expr.args
    elif type(expr) is Listed:
        inner = expr.parts
    elif type(expr) is Either:
        inner = expr.options
    elif type(expr) is Op:
        inner = expr.operands
    for part in inner if depth < _MAX_DEPTH else ():
        if type(part) is not Literal:
            yield from _providers(part, depth + 1)
