"""The order in which Ruby seeks a method, and the classes that a module is mixed into."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from waybook.languages.ruby import constants
from waybook.languages.ruby.vocabulary import MODULE, PASSED_ON, TWO_SIDED, Mixing
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Flag, Kind
from waybook.resolve.symbols import Symbol
from waybook.resolve.values import ClassOf, Instance, concrete


class Stop(NamedTuple):
    """One table of methods: the instance methods of `holder`, or else those with a flag of `singleton`."""

    holder: Instance
    singleton: int = 0


class Side(NamedTuple):
    """A class's objects, or the class itself, as a receiver."""

    cls: Symbol
    on_class: bool


OWN_SINGLETON: Final = Flag.CLASS_BOUND | TWO_SIDED


def linearise(lineages: Sequence[Sequence[Instance]]) -> list[Instance]:
    """The superclass comes last, and each `include` goes before the earlier ones, unless it is there already."""
    order: list[Instance] = []
    for lineage in sorted(
        lineages, key=lambda each: is_module(each[0].cls) and not each[0].cls.unit.external
    ):
        known = {ancestor.cls for ancestor in order}
        order[:0] = (ancestor for ancestor in lineage if ancestor.cls not in known)
    return order


def is_module(cls: Symbol) -> bool:
    return bool(cls.flags & MODULE)


def _mixed(evaluator: Evaluator, cls: Symbol, how: Mixing) -> Iterator[Instance]:
    """The modules that `cls` mixes in that way, and their ancestors: the last one first."""
    for record in reversed(evaluator.classes.declared(cls, how.of(cls.name))):
        module = concrete(evaluator.declared_value(record))
        if type(module) is Instance:
            yield from for_objects(evaluator, module.cls)


def for_objects(evaluator: Evaluator, cls: Symbol) -> Sequence[Instance]:
    return evaluator.memo.get(_for_objects, evaluator, cls) or evaluator.classes.lineage(cls).ancestors


def _for_objects(evaluator: Evaluator, cls: Symbol) -> Sequence[Instance]:
    order: dict[Symbol, Instance] = {}
    for ancestor in evaluator.classes.lineage(cls).ancestors:
        for each in (*_mixed(evaluator, ancestor.cls, Mixing.PREPENDS), ancestor):
            order.setdefault(each.cls, each)
    return tuple(order.values())


def stops(evaluator: Evaluator, side: Side, root: Symbol) -> Sequence[Stop]:
    """Every table that a method is sought in. `root` is any file's, for the top-level constants."""
    return evaluator.memo.get(_stops, evaluator, side, _any_root(evaluator, root)) or ()


def _any_root(evaluator: Evaluator, root: Symbol) -> Symbol:
    """The one module that stands for the top level of every file."""
    return evaluator.program.package(root.unit.rules, "") or root


def _stops(evaluator: Evaluator, side: Side, root: Symbol) -> Sequence[Stop]:
    found = list(_singleton_stops(evaluator, side.cls)) if side.on_class else []
    prelude = evaluator.program.preludes[root.unit.rules].root
    names = ("Module", "Object", "Kernel") if side.on_class else ("Object", "Kernel")
    names = ("Class", *names) if side.on_class and not is_module(side.cls) else names
    own = () if side.on_class else for_objects(evaluator, side.cls)
    for ancestor in (*own, *(Instance(prelude.members[name][0]) for name in names)):
        reopened = (
            constants.counterpart(evaluator, ancestor.cls, root) if ancestor.cls.unit.external else None
        )
        additions = for_objects(evaluator, reopened) if reopened else ()
        found += (Stop(each) for each in additions if not each.cls.unit.external)
        found.append(Stop(ancestor))
    return tuple({(stop.holder.cls, stop.singleton): stop for stop in found}.values())


def _singleton_stops(evaluator: Evaluator, cls: Symbol) -> Iterator[Stop]:
    for ancestor in evaluator.classes.lineage(cls).ancestors:
        holder = ancestor.cls
        if holder is cls or not is_module(holder):
            yield Stop(ancestor, OWN_SINGLETON)
            yield from map(Stop, _mixed(evaluator, holder, Mixing.EXTENDS))
        if is_module(holder):
            yield Stop(ancestor, PASSED_ON)
            yield from map(Stop, _mixed(evaluator, holder, Mixing.GIVES))


def methods_at(evaluator: Evaluator, stop: Stop, name: str) -> list[Symbol]:
    declared = evaluator.classes.declared(stop.holder.cls, name)
    methods = [symbol for symbol in declared if symbol.kind is Kind.FUNCTION]
    if stop.singleton:
        return [method for method in methods if method.flags & stop.singleton]
    return [method for method in methods if not method.flags & Flag.CLASS_BOUND]


def hosts(evaluator: Evaluator, side: Side) -> Sequence[Side]:
    """What `self` can really be in a module's code: whatever mixes it in, directly or not."""
    return evaluator.memo.get(_hosts, evaluator, side) or ()


def _hosts(evaluator: Evaluator, start: Side) -> Sequence[Side]:
    found, pending = {start: None}, [start]
    while pending:
        side = pending.pop()
        for host in (
            evaluator.memo.get(_direct_hosts, evaluator, side.cls) or () if is_module(side.cls) else ()
        ):
            if side.on_class and host.on_class:
                continue  # extending a module does not pass on its class methods
            host = Side(host.cls, host.on_class or side.on_class)
            if host not in found:
                found[host] = None
                pending.append(host)
    return tuple(found)[1:]


def _direct_hosts(evaluator: Evaluator, module: Symbol) -> Sequence[Side]:
    found = []
    for store in evaluator.program.stores(module.unit.rules, Mixing.HOSTS.of(module.name)):
        mixed = concrete(evaluator.evaluate(store.definition.value, store))
        if type(mixed) is Instance and mixed.cls is module:
            host = evaluator.evaluate(store.definition.type, store)
            instance = concrete(host.instance if type(host) is ClassOf else host)
            found += [Side(instance.cls, type(host) is ClassOf)] if type(instance) is Instance else []
    return found
