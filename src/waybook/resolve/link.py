"""One file's facts to its rows: its entities and their structure here, its steps in `steps.py`."""

from __future__ import annotations

from contextlib import suppress

from waybook.model import Head, Relation, Score
from waybook.resolve import heads
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.extension import Extension, WatchedCall
from waybook.resolve.facts import Body, Flag, Kind, Span, as_written
from waybook.resolve.memo import TooDeep
from waybook.resolve.rows import EntityRow, Linked
from waybook.resolve.steps import StepLinker
from waybook.resolve.symbols import CLASSES, FUNCTION, MODULES, NAMESPACE, Symbol, Unit
from waybook.resolve.values import Instance, concrete, options


def link(evaluator: Evaluator, unit: Unit, body: Body) -> Linked:
    linked = Linked()
    structure = _StructureLinker(evaluator, linked)
    for symbol, span in zip(unit.symbols, body.spans, strict=True):
        if symbol.can_be_entity:
            structure.link(symbol, span)
    evaluator.spans = body.spans
    watched = StepLinker(evaluator, unit, linked).link(body.steps)
    if evaluator.extensions:
        _extend(evaluator, unit, body, watched, linked)
    if evaluator.scopes.surest < Score.SURE:
        linked.limit_scores(evaluator.scopes.surest)
    linked.reads = evaluator.memo.take_reads()
    return linked


def _extend(
    evaluator: Evaluator, unit: Unit, body: Body, watched: dict[tuple[int, str], Symbol], linked: Linked
) -> None:
    ids, listed = {entity.id for entity in linked.entities}, unit.ids()
    entities = [
        (s, span)
        for s, span in zip(unit.symbols, body.spans, strict=True)
        if listed[s.index] in ids and s.can_be_entity
    ]
    marked = [pair for pair in entities if pair[0].definition.annotations or pair[0].definition.bases]
    calls = []
    for (index, name), source in watched.items():
        step = body.steps[index]
        is_annotation = any(line == step.line for line, _ in body.spans[step.owner].annotations)
        is_annotation = is_annotation and name in heads.annotation_names(evaluator, unit.symbols[step.owner])
        calls.append(WatchedCall(name, unit, index, source, is_annotation))
    for extension in evaluator.extensions:
        with suppress(TooDeep):
            if type(extension).link_definition is not Extension.link_definition:
                for symbol, span in entities if extension.links_unmarked else marked:
                    extension.link_definition(symbol, span, linked)
            extension.link_calls(unit, [call for call in calls if call.name in extension.watched], linked)


def plain_entities(unit: Unit, body: Body) -> list[EntityRow]:
    """A file's entities as far as the file alone tells them: with every prototype, and with no edges."""
    pairs = (pair for pair in zip(unit.symbols, body.spans, strict=True) if pair[0].can_be_entity)
    return [
        _entity(
            symbol, _type_of(symbol, symbol.parent), span, span.doc, symbol.id, heads.as_written(symbol, span)
        )
        for symbol, span in pairs
    ]


def _type_of(symbol: Symbol, holder: Symbol | None) -> str:
    is_method = symbol.kind is FUNCTION and symbol.is_member and not symbol.flags & Flag.ANONYMOUS
    return (
        "method"
        if is_method and holder and holder.kind is not NAMESPACE
        else symbol.unit.rules.naming.entity_type(symbol)
    )


def _entity(
    symbol: Symbol, kind: str, span: Span, doc: str, family: str, head: Head | None = None
) -> EntityRow:
    path = symbol.unit.path
    name, qualified_name = as_written(symbol.name), symbol.qualified_name()
    if symbol.parent is None:
        name, qualified_name = path.rpartition("/")[2], path
    return EntityRow(
        symbol.id,
        name,
        qualified_name,
        kind,
        span.line_start,
        span.line_end,
        span.signature,
        doc,
        span.words,
        family,
        head,
    )


class _StructureLinker:
    def __init__(self, evaluator: Evaluator, linked: Linked) -> None:
        self._evaluator = evaluator
        self._definitions = evaluator.definitions
        self._dispatch = evaluator.dispatch
        self._linked = linked

    def link(self, symbol: Symbol, span: Span) -> None:
        if symbol.parent is None:
            self._linked.entities.append(_entity(symbol, "file", span, span.doc, symbol.id))
            return
        if symbol.flags & (Flag.INTRODUCES | Flag.ANONYMOUS):
            self._link_undeclared(symbol, symbol.parent, span)
            return
        holder, doc, is_entity = symbol.parent, span.doc, True
        with suppress(TooDeep):
            is_entity = symbol in self._definitions.of(symbol)
            holder = self._evaluator.scopes.owner(symbol) or holder
            if symbol.unit.rules.has_headers and symbol.kind is FUNCTION and is_entity:
                prototype = self._definitions.prototype(symbol)
                doc = (prototype.definition.doc if prototype else "") or doc
            if (symbol.kind in CLASSES or symbol.definition.bases) and self._evaluator.scopes.whole(
                symbol
            ) is symbol:
                self._link_class(symbol, span.line_start)
            if symbol.kind is FUNCTION and symbol.is_member and holder.kind not in MODULES:
                self._link_overrides(symbol, holder, span.line_start)
            self._link_implied(symbol, span.line_start)
            if symbol.definition.implements is not None:
                self._link_implemented(symbol, span.line_start)
        if is_entity:
            self._add_entity(symbol, holder, span, doc)

    def _link_undeclared(self, symbol: Symbol, holder: Symbol, span: Span) -> None:
        """An anonymous function, or a field that is only assigned: a base may have that one already."""
        with suppress(TooDeep):
            if symbol.flags & Flag.INTRODUCES:
                if self._definitions.variable(symbol) is not symbol:
                    return
                holder = self._evaluator.classes.enclosing(symbol)[0] or symbol.unit.root
            holder = self._definitions.of(holder)[0]
            if symbol.definition.implements is not None:
                self._link_implemented(symbol, span.line_start)
        self._add_entity(symbol, holder, span, span.doc)

    def _add_entity(self, symbol: Symbol, holder: Symbol, span: Span, doc: str) -> None:
        kind = _type_of(symbol, holder)
        if holder.kind is Kind.FILE or not holder.can_be_entity:
            holder = symbol.unit.root
        family = (
            f"{holder.id} {as_written(symbol.name) if holder.kind in CLASSES else symbol.qualified_name()}"
        )
        spans_files = symbol.kind is FUNCTION and not symbol.flags & Flag.FILE_LOCAL
        is_free_overload = spans_files and holder.kind is Kind.FILE and self._evaluator.overloads.by_signature
        if is_free_overload and self._has_one_definition(symbol):
            family = symbol.qualified_name()
        if symbol.parts is not None:
            family = self._evaluator.scopes.whole(symbol).id
        family = (
            symbol.id if symbol.flags & Flag.ANONYMOUS else symbol.unit.rules.naming.family(symbol) or family
        )
        head = heads.resolved(self._evaluator, symbol, span)
        self._linked.entities.append(_entity(symbol, kind, span, doc, family, head))
        self._edge(holder, symbol, "contains", span.line_start)

    def _has_one_definition(self, function: Symbol) -> bool:
        """False for a `main`: namesakes in several programs are rivals, not overloads."""
        with suppress(TooDeep):
            prototype = self._definitions.prototype(function)
            return prototype is not None and len(self._definitions.of(prototype)) == 1
        return False

    def _link_class(self, cls: Symbol, line: int) -> None:
        classes = self._evaluator.classes
        for base in map(concrete, classes.bases(cls)):
            if type(base) is Instance and base.cls.can_be_entity:
                self._edge(cls, base.cls, "inherits", line)
        for ancestor in classes.lineage(cls).ancestors[1:]:
            if ancestor.cls.can_be_entity:
                self._linked.ancestry.add((cls.id, ancestor.cls.id))
        for method, base_method in self._dispatch.supplied_by_mixins(cls):
            self._take_over(method, base_method, cls)
        for interface in self._dispatch.conforms_to(cls):
            self._edge(cls, interface, "inherits", line, Score.INFERRED)

    def _link_implied(self, symbol: Symbol, line: int) -> None:
        for method, base, receiver, score in self._dispatch.implied_overrides(symbol):
            if receiver is not None:
                self._linked.overriders.add((base.id, method.id, receiver.id))
            if symbol in (method, self._evaluator.scopes.owner(method)):
                self._edge(method, base, "overrides", line, score)

    def _link_overrides(self, method: Symbol, cls: Symbol, line: int) -> None:
        rules = method.unit.rules
        if rules.keeps_defaults and self._evaluator.program.functions(rules, method.name) == [method]:
            return  # nothing else has its name, as with most tests
        if method not in self._evaluator.classes.declared(cls, method.name):
            return  # its prototype in the class speaks for it
        overridden = self._dispatch.overridden(method, cls)
        for base in overridden:
            self._take_over(method, base, cls)
        owner = self._evaluator.scopes.owner
        hidden = {far for near in overridden for far in self._dispatch.overridden(near, owner(near) or cls)}
        for base in overridden:
            if base not in hidden and base.can_be_entity:
                for source in self._definitions.of(method):
                    for target in self._definitions.of(base):
                        self._edge(source, target, "overrides", line)

    def _link_implemented(self, function: Symbol, line: int) -> None:
        name = as_written(function.name).strip("<>")
        for wanted in options(concrete(self._evaluator.evaluate(function.definition.implements, function))):
            if type(wanted) is not Instance:
                continue
            for _, declared in self._evaluator.classes.holders(wanted.cls, name):
                for base in self._definitions.of(declared[0]) if declared[0].kind is FUNCTION else ():
                    if base.can_be_entity and wanted.cls.can_be_entity:
                        self._linked.overriders.add((base.id, function.id, wanted.cls.id))
                        self._edge(function, base, "overrides", line)

    def _take_over(self, method: Symbol, base: Symbol, cls: Symbol) -> None:
        if base.can_be_entity and cls.can_be_entity and self._dispatch.has_code(method, cls):
            for source in self._definitions.of(method):
                for target in self._definitions.of(base):
                    self._linked.overriders.add((target.id, source.id, cls.id))

    def _edge(
        self, source: Symbol, target: Symbol, relation: Relation, line: int, score: float = Score.SURE
    ) -> None:
        if source.can_be_entity and target.can_be_entity:
            self._linked.add_edge((source.id, target.id, relation, None, None), score, [(line, 0)])
