"""What a call on `self` can run beyond its own class's ancestors: in subclasses, and in a module's hosts."""

from __future__ import annotations

from collections.abc import Sequence

from waybook.languages.ruby import ancestors
from waybook.languages.ruby.ancestors import Side, seek
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Flag, Kind
from waybook.resolve.scopes import Symbols
from waybook.resolve.symbols import Symbol
from waybook.resolve.values import SuperOf, Value


def targets(evaluator: Evaluator, receiver: Value, name: str) -> Symbols:
    """All but the call's static target, and the overrides that the graph spells out from that."""
    is_super = type(receiver) is SuperOf
    receiver = receiver.receiver if type(receiver) is SuperOf else receiver
    side = ancestors.side_of(receiver)
    if side is None or not ancestors.is_self(receiver):
        return ()
    return evaluator.memo.get(_targets, evaluator, side, name, side if is_super else None) or ()


def _targets(evaluator: Evaluator, side: Side, name: str, after: Side | None) -> Symbols:
    found = seek(evaluator, side, name, after)
    reached = in_hosts(evaluator, side, name, after)
    if side.on_class and after is None and found and not found.stop.singleton:
        reached += below(evaluator, [side], name)  # `def self.x` takes the place of an extension's `x`
    if side.on_class and name == "new" and after is None:
        reached += below(evaluator, [Side(side.cls, False)], "initialize")
    return tuple(target for target in reached if not found or target not in found.methods)


def below(evaluator: Evaluator, sides: Sequence[Side], name: str) -> Symbols:
    """The methods of that name in the subclasses of `sides`."""
    wanted, found = set(sides), []
    for symbol in evaluator.program.functions(sides[0].cls.unit.rules, name):
        owner = evaluator.scopes.owner(symbol)
        if owner is not None and owner.kind is Kind.CLASS and symbol.can_be_entity:
            on_class = bool(symbol.flags & Flag.CLASS_BOUND)
            if any((a.cls, on_class) in wanted for a in evaluator.classes.lineage(owner).ancestors[1:]):
                found.append(symbol)
    return tuple(found)


def in_hosts(evaluator: Evaluator, side: Side, name: str, after: Side | None = None) -> Symbols:
    """What a call on `self` in a module runs in each class that mixes it in."""
    if not ancestors.is_module(side.cls):
        return ()
    return evaluator.memo.get(_in_hosts, evaluator, side, name, after) or ()


def _in_hosts(evaluator: Evaluator, side: Side, name: str, after: Side | None) -> Symbols:
    if name != "new" and not evaluator.program.functions(side.cls.unit.rules, name):
        return ()
    hosts = ancestors.descendants(evaluator, side)
    reached: list[Symbol] = []
    for host in hosts:
        found = seek(evaluator, host, name, after)
        if found is None and name == "new" and host.on_class:
            found = seek(evaluator, Side(host.cls, False), "initialize")
        reached += found.methods if found and not found.is_standard else ()
    reached += below(evaluator, hosts, name) if hosts and after is None else ()
    return tuple(dict.fromkeys(reached))
