"""The operators that Rust's lowering adds to the common ones, or gives another meaning."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Final

from msgspec.structs import replace

from waybook.languages.rust import impls, naming
from waybook.languages.rust.conventions import BORROWS_SELF, UNWRAPS, VARIANT, field_name
from waybook.languages.rust.methods import Finder
from waybook.languages.rust.shapes import bare, is_abstract, is_of, merged, parts, references, standard_name
from waybook.resolve.calls import Outcome
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import Expr, Flag, Kind, Member, Op, Record, last_name
from waybook.resolve.operators import instance_of
from waybook.resolve.overloads import Arguments
from waybook.resolve.rules import Operator
from waybook.resolve.symbols import Symbol
from waybook.resolve.values import (
    EXTERNAL,
    FOREIGN,
    SELF,
    Atom,
    ClassOf,
    Function,
    Instance,
    Signature,
    Union,
    Value,
    Var,
    qualify,
    store,
    weaken,
)

_WRAPPERS: Final = frozenset({"Option", "Result", "Poll"})


def _unary(rule: Callable[[Finder, Value, Op], Value]) -> Operator:
    """What comes out of something unknown or external is so too."""

    def operator(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
        value = evaluator.evaluate(op.operands[0], scope)
        if value is None or type(value) is Atom:
            return value and FOREIGN
        result = rule(Finder(evaluator, scope), value, op)
        return weaken(result) if type(value) is Instance and value.inferred else result

    return operator


def _lacking(value: Value) -> Value:
    """The answer when the type does not have what was asked of it."""
    return FOREIGN if standard_name(value) else None


def _through(holder: Value, part: Value) -> Value:
    """Matching on a reference binds references."""
    return _referred(part, type(holder) is not Instance or holder.const) if references(holder) else part


def _referred(value: Value, shared: bool) -> Value:
    if type(value) is Instance or type(value) is Var:
        return replace(value, pointer=value.pointer + 1, const=shared)
    return value


def _borrowed(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    return _referred(evaluator.evaluate(op.operands[0], scope), bool(op.key))


def _deref(finder: Finder, value: Value, op: Op) -> Value:
    if references(value):
        return qualify(value, -1)
    return parts(value)[0] if standard_name(value) == "pointer" else finder.deref(value)


def _wrapped(finder: Finder, value: Value, op: Op) -> Value:
    """What `Some`, `Ok` or `Err` holds, and so what `?` gives."""
    value, position = finder.settle(value), op.key or 0
    if standard_name(value) not in _WRAPPERS:
        return _lacking(value)
    return _through(value, store(parts(value)[position])) if position < len(parts(value)) else None


def _part(finder: Finder, value: Value, op: Op) -> Value:
    value, position = finder.settle(value), op.key or 0
    if standard_name(value) == "tuple" and -len(parts(value)) <= position < len(parts(value)):
        return _through(value, store(parts(value)[position]))
    return _lacking(value)


def _associated(finder: Finder, value: Value, name: str) -> Value:
    for step in finder.derefs(value):
        if step is None or type(step) is Atom:
            return step
        found = finder.project(step, name)
        if found is not None:
            return store(found)
        if type(step) is Instance and impls.offers(finder.evaluator, step.cls, name):
            return None
    return _lacking(value)


def _awaited(finder: Finder, value: Value, op: Op) -> Value:
    """Other crates' locks and channels are declared once, as if they did not wait."""
    is_ready = standard_name(value) in ("Guard", "Option", "Result")
    return value if is_ready else _associated(finder, value, "Output")


def _index(finder: Finder, value: Value, op: Op) -> Value:
    key = finder.evaluator.evaluate(op.operands[1], finder.scope)
    for step in finder.derefs(value):
        if standard_name(step) in ("slice", "str") and standard_name(key).startswith("Range"):
            return bare(step)
        if type(step) is Instance and impls.offers(finder.evaluator, step.cls, "index"):
            return qualify(_invoked(finder, step, "index", key), -1)
        if is_abstract(step) and any(standard_name(bound) == "Index" for bound in finder.bounds(step)):
            return finder.project(step, "Output")
    return _lacking(value)


def _invoked(finder: Finder, receiver: Value, method: str, argument: Value) -> Value:
    callee = finder.method(receiver, method)
    return finder.evaluator.calls.apply(
        callee, Arguments((argument,), scope=finder.scope), finder.scope, Outcome()
    )


def _arithmetic(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    left, right = (evaluator.evaluate(operand, scope) for operand in op.operands[:2])
    method, head = last_name(op.operands[2]), bare(left)
    if type(head) is Instance and impls.offers(evaluator, head.cls, method):
        if not standard_name(head) or (type(bare(right)) is Instance and not standard_name(right)):
            return _invoked(Finder(evaluator, scope), left, method, right)
    return merged(head, bare(right)) if head else None


def _constructor_at(evaluator: Evaluator, path: Expr | None, scope: Symbol) -> tuple[Value, Symbol | None]:
    """The type that the path builds and the struct or variant that lists its fields; or just its value."""
    seen: list[Symbol] = []
    value = evaluator.named(path, scope, False, seen)
    if seen and seen[0].flags & VARIANT and seen[0].parent is not None:
        base = instance_of(evaluator.evaluate(path.base, scope)) if type(path) is Member else None
        return base if is_of(base, seen[0].parent) else Instance(seen[0].parent), seen[0]
    if type(path) is Member and type(value) is Atom:  # as in `Self::Output { .. }`
        value = evaluator.named(path, scope, True) or value
    built = bare(instance_of(value))
    if type(built) is not Instance:
        return value, None
    if seen and seen[0].kind is Kind.TYPE_ALIAS:
        finder = Finder(evaluator, scope)
        return finder.apply(built, finder.blanks(seen[0]), seen[0]), built.cls
    return built, built.cls


def _field_type(finder: Finder, constructor: Symbol, name: str, built: Instance) -> Value:
    if constructor.flags & VARIANT or constructor.definition.params:
        return (finder.positional(constructor, name, finder.bindings(built)) or (None,))[0]
    return finder.field(built, field_name(name), None)


def _constructor(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """What a struct literal or a capitalised call builds, with the type arguments that its fields give."""
    built, constructor = _constructor_at(evaluator, op.operands[0], scope)
    if type(built) is not Instance or constructor is None:
        return built
    finder, fields = Finder(evaluator, scope), op.operands[1]
    bindings, generic = finder.bindings(built), evaluator.classes.generic_instance(built.cls)
    if bindings and type(fields) is Record:
        for name, value in zip(fields.names, fields.values, strict=True):
            wanted = _field_type(finder, constructor, name, generic)
            finder.fit(wanted, evaluator.evaluate(value, scope), bindings, coerce=True)
        built = replace(built, args=tuple(bindings.values()))
    return ClassOf(built)


def _matched(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """A field of the struct or variant in a pattern. What is matched gives only the type arguments."""
    built, constructor = _constructor_at(evaluator, op.operands[1], scope)
    if type(built) is not Instance or constructor is None:
        return FOREIGN if type(built) is Atom else None
    finder = Finder(evaluator, scope)
    subject = finder.settle(evaluator.evaluate(op.operands[0], scope))
    holder = merged(bare(subject), built) if is_of(subject, built.cls) else built
    assert type(holder) is Instance
    return _through(subject, _field_type(finder, constructor, last_name(op.operands[2]), holder))


def _variant(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """As a value, a variant with fields is a function."""
    assert scope.parent is not None
    if not scope.definition.params:
        return Instance(scope.parent)
    return Signature((), Instance(scope.parent))


def _unit(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """A capitalised name as a value: a constant, a unit struct, or a tuple struct's constructor."""
    value = evaluator.evaluate(op.operands[0], scope)
    built = bare(instance_of(value)) if type(value) in (ClassOf, Union) else None
    if type(built) is not Instance:
        return value
    return Signature((), built) if built.cls.definition.params else built


def _implementor(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """The `Trait` of `Trait::f(x)`, as `<X as Trait>`. Any other namespace stays what it is."""
    owner = evaluator.evaluate(op.operands[0], scope)
    trait, name = owner.instance if type(owner) is ClassOf else None, last_name(op.operands[1])
    if type(trait) is not Instance or (trait.cls.kind is not Kind.INTERFACE and trait.cls.index):
        return owner
    finder = Finder(evaluator, scope)
    if type(op.operands[0]) is Op and op.operands[0].name == "class of" and not trait.args:
        return owner  # `Self`, `<dyn Trait>` or `<T as Trait>`
    if standard_name(trait) == "Qualified":
        return owner
    first = evaluator.evaluate(op.operands[3], scope) if op.operands[3:] else None
    declared = [
        s for b in finder.bounds(trait) if type(b) is Instance for s in impls.items(evaluator, b.cls, name)
    ]
    if not declared:
        steps = [step for step in finder.derefs(first) if type(step) is Instance]
        is_trait = any(
            is_of(o.impl.trait, trait.cls) for s in steps[:1] for o in impls.offers(evaluator, s.cls, name)
        )
        if not is_trait:
            return owner
    elif declared[0].flags & Flag.STATIC:
        first = evaluator.evaluate(op.operands[2], scope)
        first = first if evaluator.declared_value(declared[0]) == Var(SELF) else None
    elif declared[0].flags & BORROWS_SELF:
        first = qualify(first, -1)
    return ClassOf(Instance(evaluator.prelude_class("Qualified", scope), (first, trait)))


def _conversion(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """The `From::from` that `.into()` runs, where both types are known."""
    wanted, source = (bare(evaluator.evaluate(operand, scope)) for operand in op.operands)
    if type(wanted) is not Instance or type(source) is not Instance or is_abstract(source):
        return EXTERNAL
    trait = Instance(evaluator.prelude_class("From", scope))
    qualified = Instance(evaluator.prelude_class("Qualified", scope), (wanted, trait))
    found = Finder(evaluator, scope).associated(ClassOf(qualified), "from", None)
    return found if type(found) is Function and wanted.cls is not source.cls else EXTERNAL


def _converted(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """The result of `.into()`: the type wanted, unless that is only a bound."""
    wanted = evaluator.evaluate(op.operands[0], scope)
    return None if type(wanted) is Instance and is_abstract(wanted) else wanted


def _same(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    return reduce(merged, (evaluator.evaluate(operand, scope) for operand in op.operands))


def _filled(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """A standard container that began empty, once something is put in it."""
    container = evaluator.evaluate(op.operands[0], scope)
    name = standard_name(container)
    if type(container) is not Instance or not name or (container.args and None not in container.args[:2]):
        return container
    items = [evaluator.evaluate(operand, scope) for operand in op.operands[1:]]
    if op.key and items:
        items = [_associated(Finder(evaluator, scope), items[0], "Item")]
        items = list(parts(items[0])) if name.endswith("Map") else items
    items = items if name.endswith("Map") else items[-1:]
    is_generic = bool(evaluator.classes.type_params(container.cls))
    return merged(container, replace(container, args=tuple(map(weaken, items)))) if is_generic else container


def _callable(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    value = evaluator.evaluate(op.operands[0], scope)
    if type(value) in (Function, Atom):
        return value
    return Finder(evaluator, scope).signature(value)


def _expansion(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    macro = evaluator.evaluate(op.operands[0], scope)
    if type(macro) is Function and macro.symbols[0].flags & UNWRAPS:
        return evaluator.evaluate(Op("wrapped", op.operands[1:]), scope)
    return None


def _implemented(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    return impls.heading(evaluator, scope.parent).trait if scope.parent else None


OPERATORS: Final[dict[str, Operator]] = {
    "type": naming.type_at,
    "namespace": lambda evaluator, op, scope: naming.namespace_at(evaluator, op.operands[0], scope),
    "Self": naming.self_type,
    "macro": naming.macro_at,
    "borrowed": _borrowed,
    "deref": _unary(_deref),
    "wrapped": _unary(_wrapped),
    "part": _unary(_part),
    "iterated": _unary(lambda finder, value, op: _associated(finder, value, "Item")),
    "await": _unary(_awaited),
    "index": _unary(_index),
    "arithmetic": _arithmetic,
    "constructor": _constructor,
    "matched": _matched,
    "variant": _variant,
    "unit": _unit,
    "implementor": _implementor,
    "conversion": _conversion,
    "converted": _converted,
    "same": _same,
    "filled": _filled,
    "callable": _callable,
    "expansion": _expansion,
    "implemented": _implemented,
}
