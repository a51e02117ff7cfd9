"""Which variable or field a value was taken out of, by the form of its expression alone.

In `HANDLERS["paid"]`, `self.handlers.get(name)` and `for each in list(self.handlers)`, the *place* is
`HANDLERS` or `self.handlers`. Lowering notes what is put in a place, and `held.py` leads calls there.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from waybook.resolve.facts import (
    Builtin,
    Call,
    Def,
    Either,
    Expected,
    Expr,
    Joined,
    Kind,
    Literal,
    Member,
    Name,
    Op,
    Slot,
    Step,
    as_written,
    last_name,
    type_of,
)

ANY_KEY: Final = "[]"
SOME_KEY: Final = "[?]"  # of a row that has one, which is not known
WHOLE: Final = "[=]"  # in place of a key: the field holds the value itself
BLOCK: Final = "&"  # in place of a parameter: the block that a call is given
INVOKED: Final = "invoked"  # an operator: its operand, if that is a function. See `Tables.invoked`
_MAX_STEPS: Final = 24
_INDEXES: Final = frozenset({"index", "subscript", "called subscript", "item"})
_ITEMS: Final = frozenset(
    {
        "element",
        "generated",
        "parameter",
        "range",
        "iterated",
        "values",
        "block parameter",
        "spread parameter",
    }
)
# The operators that leave a value where it was taken from, each with the operand that it is.
_SAME: Final = {
    **dict.fromkeys(
        (INVOKED, "callable", "borrowed", "wrapped", "part", "arrow", "deref", "copy", "signature"), 0
    ),
    **dict.fromkeys(("declared", "assigned field"), -1),
}
_IF_STEP: Final = frozenset({"class", "function"})  # as `_SAME`, unless the operand is a plain name
_UNWRAPS: Final = frozenset(
    {
        "unwrap",
        "expect",
        "lock",
        "borrow",
        "borrow_mut",
        "as_ref",
        "cloned",
        "copied",
        "or_default",
        "iter",
        "iter_mut",
        "stream",
        "dup",
    }
)
_BY_KEY: Final = frozenset(
    {
        "this[]",
        "get",
        "setdefault",
        "pop",
        "fetch",
        "getOrDefault",
        "computeIfAbsent",
        "[]",
        "at",
        "find",
        "get_mut",
        "entry",
    }
)
_OF_ALL: Final = frozenset({"values", "items", "entries", "copy", "slice", "shift", "popleft", "filter"})
_COPIES: Final = frozenset({"list", "tuple", "set", "sorted", "reversed", "from", "values", "entries"})
_VISITS: Final = frozenset(
    {"forEach", "foreach", "map", "each", "some", "every", "each_value", "each_pair", "reverse_each"}
)


class Taken(NamedTuple):
    place: Name | Member
    key: str


def key_of(expr: Expr | None) -> str:
    return f"[{expr.value!r}]" if type(expr) is Literal else ANY_KEY


def held_in(name: str) -> str:
    """The index key of the entries that put something in a place of that name."""
    return f"held in {as_written(name)}"


def keeps(parameter: str, method: str) -> str:
    """The index key of a function that keeps an argument, so that it is called later, or its `method` is."""
    return f"keeps {parameter} {method}"


def takes(function: Def, parameter: str) -> bool:
    if parameter == BLOCK:
        return function.kind is Kind.FUNCTION
    return any(each.name == parameter for each in function.params)


def taken_from(expr: Expr | None, steps: Sequence[Step], key: str = WHOLE) -> Iterator[Taken]:
    """The key is the one that is applied to the place itself."""
    for _ in range(_MAX_STEPS):
        if type(expr) is Slot:
            expr = steps[expr.index].expr
        elif type(expr) is Name or type(expr) is Member:
            yield Taken(expr, key)
            return
        elif type(expr) is Either:  # `table[name] ?? fallback`
            for option in expr.options:
                if type(option) is Op or (type(option) is Slot and type(steps[option.index].expr) is Call):
                    yield from taken_from(option, steps, key)
            return
        elif type(expr) is Op:
            expr, key = _operand_of(expr, key)
        elif type(expr) is Expected and type(callee := expr.call.callee) is Member:
            expr = callee.base if as_written(callee.name) in _VISITS else None
        elif (
            type(expr) is Call and key != WHOLE and len(expr.args) == 1 and last_name(expr.callee) in _COPIES
        ):
            expr = expr.args[0]
        elif type(expr) is Call and type(callee := expr.callee) is Member:
            name = as_written(callee.name)
            if name in _BY_KEY or name in _OF_ALL:
                key = key_of(expr.args[0]) if name in _BY_KEY and expr.args else ANY_KEY
            elif name not in _UNWRAPS:
                return
            expr = callee.base
        elif type(copy := type_of(expr)) is Builtin and len(copy.args) == 1 and type(copy.args[0]) is Op:
            expr = copy.args[0]  # `[...listeners]`
        elif type(expr) is Joined and len(expr.parts) == 1:  # a name that may be a constant's
            expr = expr.parts[0]
        else:
            return


def _operand_of(op: Op, key: str) -> tuple[Expr | None, str]:
    """What the result of `op` is taken from, and by which key."""
    first = op.operands[0] if op.operands else None
    if op.name in _INDEXES:
        index = op.operands[1] if op.operands[1:] else None
        is_written = op.name == "item" and type(index) is Name  # PHP's `$table['paid']`
        return first, f"[{last_name(index)!r}]" if is_written else key_of(index)
    if op.name in _ITEMS:
        return first, ANY_KEY
    if op.name == "wanted":  # as `Expected`
        return Expected(first, 0) if type(first) is Call else None, key
    if op.name in _SAME:
        return first and op.operands[_SAME[op.name]], key
    return first if op.name in _IF_STEP and type(first) is Slot else None, key
