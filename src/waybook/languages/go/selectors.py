"""What `x.name` selects: a type's own field or method, or else the shallowest embedded one."""

from __future__ import annotations

from typing import NamedTuple

from waybook.resolve import reads
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Kind
from waybook.resolve.scopes import Symbols
from waybook.resolve.symbols import Symbol
from waybook.resolve.values import Instance, concrete, substitute


class Selection(NamedTuple):
    """`symbols` are build twins, if several. `interface` is the static type that a method is called on."""

    symbols: Symbols
    holder: Instance
    interface: Symbol | None = None
    depth: int = 0
    is_ambiguous: bool = False


def select(evaluator: Evaluator, cls: Symbol, name: str) -> Selection | None:
    """The holder is in terms of the type parameters of `cls`."""
    return evaluator.memo.get(_select, evaluator, cls, name)


def _select(evaluator: Evaluator, cls: Symbol, name: str) -> Selection | None:
    evaluator.memo.note(name)
    written = evaluator.program.attached(cls).get(name, ())
    if methods := tuple(method for method in written if _is_beside(method, cls)):
        return Selection(methods, evaluator.classes.generic_instance(cls))
    shape = structure(evaluator, cls)
    found = _in_structure(evaluator, shape.cls, name)
    return found if shape.cls is cls else _seen_from(evaluator, shape, found)


def _is_beside(method: Symbol, cls: Symbol) -> bool:
    """By package rather than by owner, so that each build's twin of a type has the methods they share."""
    return (
        method.parent is not None and cls.parent is not None and method.parent.members is cls.parent.members
    )


def _in_structure(evaluator: Evaluator, cls: Symbol, name: str) -> Selection | None:
    interface = cls if cls.kind is Kind.INTERFACE else None
    if own := [symbol for symbol in cls.members.get(name, ()) if symbol.kind is not Kind.TYPE_PARAM]:
        return Selection((own[0],), evaluator.classes.generic_instance(cls), interface)
    inner = (_seen_from(evaluator, e, select(evaluator, e.cls, name)) for e in embedded(evaluator, cls))
    found = [selection for selection in inner if selection is not None]
    if not found:
        return None
    if interface is not None:
        return found[0]._replace(interface=interface)
    best, *others = sorted(found, key=lambda selection: selection.depth)
    is_tied = bool(others) and others[0].depth == best.depth
    return best._replace(depth=best.depth + 1, is_ambiguous=best.is_ambiguous or is_tied)


def _seen_from(evaluator: Evaluator, outer: Instance, selection: Selection | None) -> Selection | None:
    if selection is None or not selection.holder.args:
        return selection
    return selection._replace(holder=evaluator.classes.holder_for(outer, selection.holder))


def embedded(evaluator: Evaluator, cls: Symbol) -> list[Instance]:
    bases = evaluator.classes.bases(cls) if cls.definition.type is None else ()
    return [base for base in bases if type(base) is Instance]


def structure(evaluator: Evaluator, cls: Symbol) -> Instance:
    """The type that lists the fields of `cls`: itself, unless it is defined as another named type."""
    found = evaluator.memo.get(_structure, evaluator, cls) if cls.definition.type is not None else None
    return found or Instance(cls)


def _structure(evaluator: Evaluator, cls: Symbol) -> Instance | None:
    source = concrete(evaluator.declared_value(cls))
    if type(source) is not Instance:
        return None
    if source.cls.definition.type is None:
        return source
    further = substitute(structure(evaluator, source.cls), evaluator.classes.bindings(source))
    return further if type(further) is Instance else None


def is_interface(evaluator: Evaluator, cls: Symbol) -> bool:
    return structure(evaluator, cls).cls.kind is Kind.INTERFACE


def method_names(evaluator: Evaluator, cls: Symbol) -> frozenset[str]:
    """Those of `cls` and of all that it embeds, hidden or not."""
    return evaluator.memo.get(_method_names, evaluator, cls) or frozenset()


def _method_names(evaluator: Evaluator, cls: Symbol) -> frozenset[str]:
    shape = structure(evaluator, cls).cls
    evaluator.memo.note(reads.members(cls.name))
    evaluator.memo.note(reads.members(shape.name))
    written = evaluator.program.attached(cls).items()
    found = {name for name, methods in written if any(_is_beside(method, cls) for method in methods)}
    found.update(name for name, members in shape.members.items() if members[0].kind is Kind.FUNCTION)
    return frozenset(found.union(*(method_names(evaluator, e.cls) for e in embedded(evaluator, shape))))
