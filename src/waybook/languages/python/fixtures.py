"""pytest's fixtures: a test's parameter is what the fixture of that name gives."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from typing import Final

from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Flag, Name, Op, as_written, block_scoped
from waybook.resolve.symbols import Symbol, Unit
from waybook.resolve.values import Function, Instance, Value, store

FIXTURE: Final = Flag.OWN
_YIELDING: Final = frozenset({"Iterator", "Iterable", "Generator", "AsyncIterator", "AsyncGenerator"})


def request_for(parameter: str) -> Name:
    """A name that no scope has, so that looking it up comes to `requested`."""
    return Name(block_scoped(parameter, FIXTURE))


def requested(evaluator: Evaluator, name: str, viewer: Unit) -> Sequence[Symbol]:
    """The fixture in the file itself, or else in the nearest `conftest.py` around it."""
    if name != request_for(as_written(name)).name:
        return ()
    unit: Unit | None = viewer
    folder = viewer.path
    while True:
        named = evaluator.scopes.exported(unit.root, as_written(name), unit, False) if unit else ()
        if fixtures := [symbol for symbol in named if symbol.flags & FIXTURE]:
            return fixtures
        if not folder:
            return ()
        folder = posixpath.dirname(folder)
        unit = evaluator.program.unit(posixpath.join(folder, "conftest.py"))


def provided(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """What the first of the operands that is a fixture returns or yields."""
    for operand in op.operands:
        function = evaluator.evaluate(operand, scope)
        if type(function) is Function and function.symbols[0].flags & FIXTURE:
            value = evaluator.declared_value(function.symbols[0])
            if type(value) is Instance and value.cls.unit.external and value.cls.name in _YIELDING:
                value = value.args[0] if value.args else None
            return store(value)
    return None
