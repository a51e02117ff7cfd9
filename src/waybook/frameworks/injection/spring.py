"""Spring's beans. A point can get any bean of its type: the one that its qualifier names, else the primary
one, else the one that has the point's own name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Final, NamedTuple

from waybook.frameworks.injection import filing
from waybook.frameworks.injection.bindings import built_class, serves, type_identity
from waybook.frameworks.injection.narrowing import Injection
from waybook.frameworks.injection.points import Point
from waybook.frameworks.injection.rows import Component, Container, Injects, Qualifies
from waybook.frameworks.jvm import marks
from waybook.frameworks.rows import Framework
from waybook.frameworks.uses import Use, annotations_of
from waybook.languages.jvm.names import FINAL
from waybook.resolve import external_names
from waybook.resolve.constants import Written
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Either, Expr, Facts, Flag, Kind, Op, Role
from waybook.resolve.symbols import Symbol, Unit
from waybook.resolve.values import Instance, Value, concrete

_FACTORY: Final = "org.springframework.beans.factory.annotation"
_CONTEXT: Final = "org.springframework.context.annotation"
_NAMED: Final = "{jakarta,javax}.inject.Named"
_RESOURCE: Final = "{jakarta,javax}.annotation.Resource"
_CONTAINER: Final = Container(
    "Spring",
    rows=(
        Component("org.springframework.stereotype.{Component,Service,Repository,Controller}"),
        Component("org.springframework.web.bind.annotation.{RestController,{,Rest}ControllerAdvice}"),
        Component(f"{_CONTEXT}.Configuration"),
        Injects(f"{_FACTORY}.Autowired {{jakarta,javax}}.inject.Inject {_RESOURCE}"),
        Qualifies(f"{_FACTORY}.Qualifier {_NAMED} {_RESOURCE} {{jakarta,javax}}.inject.Qualifier"),
    ),
)
_BEAN: Final = f"{_CONTEXT}.Bean"
_PRIMARY: Final = f"{_CONTEXT}.Primary"
_FALLBACK: Final = f"{_CONTEXT}.Fallback"
_CONDITIONS: Final = marks.names(
    f"{_CONTEXT}.{{Profile,Conditional}} org.springframework.boot.autoconfigure.condition.ConditionalOn"
    "{Property,BooleanProperty,Bean,MissingBean,Class,MissingClass,Expression,Resource,WebApplication}"
)
_BY_NAME: Final = marks.names(_RESOURCE)
_REQUIRED_ARGS: Final = "lombok.RequiredArgsConstructor"
_ALL_ARGS: Final = "lombok.AllArgsConstructor"
_NAME: Final = (0, "value", "name")


class _Bean(NamedTuple):
    """`cls` is None where it is not known. `type` is what the bean is declared as."""

    cls: Symbol | None
    type: Value
    names: frozenset[str]
    qualifiers: frozenset[str]
    annotations: frozenset[str]
    unit: Unit


def _generate(facts: Facts) -> None:
    """A class is filed under its bases, and what a `@Bean` method returns under its type."""
    defs, steps = facts.interface.defs, facts.body.steps
    returned: dict[int, list[Expr | None]] = defaultdict(list)
    factories = [
        n for n, each in enumerate(defs) if any(filing.spelling(a.callee) == "Bean" for a in each.annotations)
    ]
    for step in steps if factories else ():
        if step.role is Role.ESCAPE and not step.function:
            returned[step.owner].append(filing.inlined(step.expr, steps))
    for index in factories:
        key = _CONTAINER.key(filing.spelling(defs[index].type))
        filing.add_entry(facts, "bean", index, [key], Either(tuple(returned[index])))
    for each in defs:
        each.index_keys += tuple(
            _CONTAINER.key(filing.spelling(base)) for base in each.bases if type(base) is Op
        )


class _Beans(Injection):
    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator, _CONTAINER)
        self.named = frozenset(
            {*self.bindings.rows, _BEAN, _PRIMARY, _FALLBACK, _REQUIRED_ARGS, _ALL_ARGS, *_CONDITIONS}
        )

    def is_used_in(self, unit: Unit) -> bool:
        return any(each.definition.annotations for each in unit.symbols if each.kind is not Kind.FUNCTION)

    def is_filled(self, point: Point) -> bool:
        if self.uses_of(point.annotations, Injects):
            return True
        on_class = self._annotations(point.holder)
        if not self.uses_of(on_class, Component):
            return False
        if point.function is not None:
            return bool(point.function.flags & Flag.CONSTRUCTOR)
        generated = {_ALL_ARGS, _REQUIRED_ARGS} if point.type.scope.flags & FINAL else {_ALL_ARGS}
        return marks.first(on_class, generated) is not None

    def choose(self, point: Point) -> Symbol | None:
        evaluator = self.evaluator
        wanted = concrete(evaluator.evaluate(*point.type))
        if type(wanted) is not Instance or not wanted.cls.can_be_entity or wanted.dimensions:
            return None
        qualifiers = qualifiers_in(self, point.annotations)
        beans = [
            bean
            for bean in evaluator.memo.get(self._beans_of, wanted.cls) or ()
            if serves(bean.unit, point.holder.unit)
            and bean.cls is not point.holder
            and qualifiers <= bean.names | bean.qualifiers
            and self._fits(bean.type, wanted)
        ]
        named = [bean for bean in beans if point.name in bean.names]
        preferences = (
            named if marks.first(point.annotations, _BY_NAME) else [],
            [bean for bean in beans if _PRIMARY in bean.annotations],
            regular
            if len(regular := [bean for bean in beans if _FALLBACK not in bean.annotations]) == 1
            else [],
            named,
        )
        preferred = next(filter(None, preferences), beans)
        if any(bean.annotations & _CONDITIONS for bean in preferred):
            preferred = beans  # under another profile, one of the others is injected
        classes = {bean.cls for bean in preferred}
        return classes.pop() if len(classes) == 1 else None

    def _fits(self, declared: Value, wanted: Instance) -> bool:
        """`Store<Order>` is not given a `Store<User>`."""
        evaluator = self.evaluator
        view = evaluator.classes.view(declared, wanted.cls) if type(declared) is Instance else None
        return view is not None and all(
            type_identity(evaluator, given) == type_identity(evaluator, asked)
            or evaluator.classes.distance(given.cls, asked.cls) is not None  # it may be a wildcard's bound
            for given, asked in zip(view.args, wanted.args, strict=False)
            if type(given) is Instance and type(asked) is Instance
        )

    def _beans_of(self, cls: Symbol) -> list[_Bean]:
        evaluator, below = self.evaluator, [cls]
        beans: list[_Bean] = []
        for each in below:  # it grows by each one's subclasses
            beans += self._component(each)
            for found in evaluator.program.indexed(evaluator.rules, _CONTAINER.key(each.definition.name)):
                if found.kind is Kind.ENTRY:
                    beans += self._factory(found)
                elif found not in below and evaluator.classes.distance(found, each):
                    below.append(found)
        return beans

    def _component(self, cls: Symbol) -> Iterator[_Bean]:
        uses, name = self._annotations(cls), cls.definition.name
        own = name if name[:2].isupper() else name[:1].lower() + name[1:]
        components = self.uses_of(uses, Component)
        given = [text for use in components for text in use.texts(marks.VALUE)]
        declared = self.evaluator.classes.generic_instance(cls)
        if marks.is_concrete(cls) and components:
            yield self._bean(cls, declared, given or [own], uses, cls.unit)
        elif marks.is_concrete(cls) and any(
            use.name.partition(".")[0] not in ("java", "lombok") for use in uses
        ):
            yield self._bean(
                None, declared, [own], uses, cls.unit
            )  # another container's, or a library's kind
        elif cls.kind is Kind.INTERFACE and self._may_be_proxied(cls, uses):
            yield self._bean(None, declared, given or [own], uses, cls.unit)

    def _may_be_proxied(self, interface: Symbol, uses: list[Use]) -> bool:
        """As Spring Data's repositories, MyBatis's mappers and Feign's clients are."""
        ancestors = self.evaluator.classes.lineage(interface).ancestors
        names = (external_names.of_value(self.evaluator, each) for each in ancestors)
        return any(name.startswith("org.springframework.data.") for name in names) or any(
            use.name.endswith(("Mapper", "Client", "Repository")) for use in uses
        )

    def _factory(self, entry: Symbol) -> Iterator[_Bean]:
        evaluator, method = self.evaluator, entry.parent or entry
        uses = self._annotations(method)
        if bean := marks.first(uses, {_BEAN}):
            cls = built_class(evaluator, Written(entry.definition.value, method))
            uses += (use for use in self._annotations(method.parent or method) if use.name in _CONDITIONS)
            names = bean.texts(_NAME) or [method.definition.name]
            yield self._bean(cls, concrete(evaluator.declared_value(method)), names, uses, method.unit)

    def _bean(
        self, cls: Symbol | None, declared: Value, names: list[str], uses: list[Use], unit: Unit
    ) -> _Bean:
        annotations = frozenset(use.name for use in uses)
        return _Bean(cls, declared, frozenset(names), qualifiers_in(self, uses), annotations, unit)

    def _annotations(self, symbol: Symbol) -> list[Use]:
        return list(marks.with_composed(annotations_of(self.evaluator, symbol)))


def qualifiers_in(container: Injection, uses: list[Use]) -> frozenset[str]:
    """Their names, and the ids of the repository's own annotations that are qualifiers."""
    found = {text for use in container.uses_of(uses, Qualifies) for text in use.texts(_NAME)}
    for use in uses:
        own = marks.declaration_of(use)
        if own and container.uses_of(
            list(marks.with_composed(annotations_of(use.evaluator, own))), Qualifies
        ):
            found.add(f"{own.id} {use.texts(marks.VALUE)}")
    return frozenset(found)


FRAMEWORK: Final = Framework("Spring", extension=_Beans, generate=_generate)
