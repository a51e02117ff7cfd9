"""The operators that Rust's lowering adds to the common ones, or gives another meaning."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Final

from msgspec.structs import replace

from waybook.languages.rust import impls, naming
from waybook.languages.rust.conventions import BORROWS_SELF, UNWRAPS, VARIANT, field_name
from waybook.languages.rust.methods import Finder
from waybook.languages.rust.shapes import (
    bare,
    is_abstract,
    is_of,
    is_only_named,
    merged,
    parts,
    references,
    standard_name,
)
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
        if type(callee := _overload(finder, bare(step), "index")) is Function:
            args = Arguments((key,), scope=finder.scope)
            return qualify(finder.evaluator.calls.apply(callee, args, finder.scope, Outcome()), -1)
        if is_abstract(step) and any(standard_name(bound) == "Index" for bound in finder.bounds(step)):
            return finder.project(step, "Output")
    return _lacking(value)


def _overload(finder: Finder, value: Value, name: str) -> Value:
    """The method of the standard trait that is named after it, as `Add` is after `add`."""
    for offer in impls.offers(finder.evaluator, value.cls, name) if type(value) is Instance else ():
        if offer.impl.trait and standard_name(offer.impl.trait).lower() == name.replace("_", ""):
            found = finder.associated(_qualified(finder, value, Instance(offer.impl.trait.cls)), name, None)
            return replace(found, receiver=value) if type(found) is Function else found
    return EXTERNAL


def _operator(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """The method that an operator runs, if the repository overloads it for these operands."""
    values = [evaluator.evaluate(operand, scope) for operand in op.operands[1:]]
    if all(type(value) is not Instance or standard_name(value) for value in values):
        return EXTERNAL
    return _overload(Finder(evaluator, scope), values[0], last_name(op.operands[0]))


def _arithmetic(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """What an overloaded operator gives; any other gives what its operands are."""
    result, *values = (bare(evaluator.evaluate(operand, scope)) for operand in op.operands)
    if type(result) is not Atom:
        return result
    return reduce(merged, values) if values[0] else None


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


def _unit_struct(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """To name a struct without fields is to build one."""
    value = evaluator.evaluate(op.operands[0], scope)
    built = bare(instance_of(value)) if type(value) is ClassOf else None
    return ClassOf(built) if type(built) is Instance and not built.cls.definition.params else EXTERNAL


def _qualified(finder: Finder, value: Value, trait: Instance) -> ClassOf:
    return ClassOf(Instance(finder.evaluator.prelude_class("Qualified", finder.scope), (value, trait)))


def _implementor(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """The `Trait` of `Trait::f(x)`, as `<X as Trait>`. Any other namespace stays what it is."""
    path, owner = op.operands[0], evaluator.evaluate(op.operands[0], scope)
    trait = owner.instance if type(owner) is ClassOf else None
    if type(trait) is not Instance or not (is_abstract(trait) or is_only_named(trait)):
        return owner
    if type(path) is Op and not trait.args:
        return owner  # `Self`, or `<dyn Trait>`
    finder, name = Finder(evaluator, scope), last_name(op.operands[1])
    wanted, first = (evaluator.evaluate(operand, scope) for operand in op.operands[2:])
    traits = (bound.cls for bound in finder.bounds(trait) if type(bound) is Instance)
    declared = [item for cls in traits for item in impls.items(evaluator, cls, name)]
    for value in (first, wanted, *parts(wanted)[:1]) if not declared else ():
        if type(value) is Instance:  # of an external trait, only its `impl`s show that it is one
            declared += (
                o.item for o in impls.offers(evaluator, value.cls, name) if is_of(o.impl.trait, trait.cls)
            )
    if not declared:
        return owner
    if not declared[0].flags & Flag.STATIC:
        return _qualified(finder, qualify(first, -1) if declared[0].flags & BORROWS_SELF else first, trait)
    return _qualified(finder, _self_in(evaluator, declared[0], wanted), trait)


def _self_in(evaluator: Evaluator, function: Symbol, wanted: Value) -> Value:
    """What `Self` is, if `function` gives it, perhaps wrapped, and `wanted` is asked of it."""
    holder, returns = impls.holder_of(function), evaluator.declared_value(function)
    own = evaluator.declared_value(holder) if holder and holder.kind is Kind.EXTENSION else Var(SELF)
    for result, value in ((returns, wanted), *zip(parts(returns)[:1], parts(wanted), strict=False)):
        if result == own:
            return None if type(value) is Instance and is_abstract(value) else value
    return None


def _conversion(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """The `From::from` that `.into()` runs, where both types are known."""
    wanted, source = (bare(evaluator.evaluate(operand, scope)) for operand in op.operands)
    if type(wanted) is not Instance or type(source) is not Instance or is_abstract(source):
        return EXTERNAL
    finder, trait = Finder(evaluator, scope), Instance(evaluator.prelude_class("From", scope))
    found = finder.associated(_qualified(finder, wanted, trait), "from", None)
    return weaken(found) if type(found) is Function and wanted.cls is not source.cls else EXTERNAL


def _parser(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """The `FromStr::from_str` that `text.parse()` runs."""
    text, wanted = (evaluator.evaluate(operand, scope) for operand in op.operands)
    if standard_name(text) not in ("str", "String") or type(wanted) is not Instance:
        return EXTERNAL
    offers = impls.offers(evaluator, wanted.cls, "from_str")
    found = tuple(offer.item for offer in offers if standard_name(offer.impl.trait) == "FromStr")
    return Function(found, inferred=True) if found else EXTERNAL


def _yielding(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """The result of a call such as `from_str::<T>(text)`: as its name suggests, if it is external."""
    result = evaluator.evaluate(op.operands[0], scope)
    return weaken(evaluator.evaluate(op.operands[1], scope)) if type(result) is Atom else result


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
    "unit struct": _unit_struct,
    "implementor": _implementor,
    "conversion": _conversion,
    "parser": _parser,
    "yielding": _yielding,
    "operator": _operator,
    "converted": _converted,
    "same": _same,
    "filled": _filled,
    "callable": _callable,
    "expansion": _expansion,
    "implemented": _implemented,
}
