"""What a name means in Swift: modules, argument labels, and what extensions add to any type."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from typing import Final

from msgspec.structs import replace

from waybook.languages.swift.declarations import lower
from waybook.languages.swift.names import GENERATED, IMPLICIT_MEMBER, REEXPORTED, UNLABELLED, label_of
from waybook.languages.typed import rules
from waybook.languages.typed.fitting import Fit, Fitting
from waybook.languages.typed.lookup import Candidate, Lookup, class_of, giving, is_unknown
from waybook.languages.typed.names import ABSTRACT, TRAILING, is_method, method
from waybook.languages.typed.operators import OPERATORS, with_lookup
from waybook.model import Score
from waybook.resolve import reads
from waybook.resolve.classes import Classes
from waybook.resolve.dispatch import Override
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import CONSTRUCTOR, Call, Def, Flag, Interface, Kind, Op, Passing, last_name
from waybook.resolve.library import Library
from waybook.resolve.members import Seen
from waybook.resolve.overloads import Arguments
from waybook.resolve.program import Program
from waybook.resolve.rules import Rules
from waybook.resolve.scopes import Found, Symbols
from waybook.resolve.shared_scopes import own_or_nearest
from waybook.resolve.symbols import CLASSES, FUNCTION, Symbol, Unit
from waybook.resolve.values import (
    FROM_EXTERNAL,
    Atom,
    Bindings,
    ClassOf,
    Function,
    Instance,
    Shape,
    Signature,
    Value,
    Var,
    concrete,
    instance_of,
    substitute,
    weaken,
)

_TARGET: Final = re.compile(r"(?:(.*)/)?(?:Sources|Tests|Plugins)/([^/]+)(?:/|$)")
_MARKERS: Final = frozenset({"Sendable", "Any", "Equatable", "Error", "Identifiable"})  # these add no methods
_NUMBERS: Final = re.compile(r"U?Int\d*|Double|C?G?Float\d*|TimeInterval|Decimal|NSNumber")


def _prelude() -> Interface:
    return lower(files(__package__).joinpath("prelude.swift").read_bytes(), ".swift").interface


def _module_in(program: Program, folder: str) -> str:
    """The target of a Swift package that the folder is in. Empty for one of Xcode's, which is not read."""
    found = _TARGET.match(folder)
    manifest = found and program.manifest(posixpath.join(found[1] or "", "Package.swift"))
    return (
        found[2]
        if found and manifest and re.search(rf'[tT]arget\(\s*name:\s*"{re.escape(found[2])}"', manifest)
        else ""
    )


class SwiftScopes(rules.TypedScopes):
    @staticmethod
    def package_of(path: str, interface: Interface) -> str:
        return ""

    def find_module(self, importer: Unit, spec: str) -> Symbol | None:
        return None

    def missing_export(self, module: Symbol, name: str) -> Sequence[Symbol]:
        """`Models.Status`, or `SwiftUI.List`."""
        home = self.program.package(self.rules, "")
        named = home.members.get(name, ()) if home else ()
        own = [each for each in named if self._module(each.unit) == module.name]
        standard = self.program.preludes[self.rules].root.members.get(name)
        return own or standard or (rules.outside(self.evaluator, name),)

    def _module(self, unit: Unit) -> str:
        return self.memo.get(_module_in, self.program, posixpath.dirname(unit.path)) or ""

    def _imports(self, viewer: Unit) -> set[str]:
        self.memo.note(reads.includes(viewer.path))
        exported = (each.name for each in self.program.indexed(self.rules, REEXPORTED))
        return {*viewer.interface.includes, *exported}

    def visible(self, symbols: Sequence[Symbol], viewer: Unit) -> Sequence[Symbol]:
        """Those of the file's own module, and of those that it imports."""
        own, imported = self._module(viewer), self.memo.get(self._imports, viewer) or ()
        near = [each for each in symbols if self._module(each.unit) == own]
        far = [each for each in symbols if each not in near and self._module(each.unit) in ("", *imported)]
        if symbols and symbols[0].kind is FUNCTION:
            return near + far
        return own_or_nearest(near or far, viewer)


class SwiftClasses(Classes):
    extensible = True

    def linearise(self, lineages: Sequence[Sequence[Instance]]) -> list[Instance]:
        """Classes, and then each protocol before those that it refines."""
        ancestors: dict[Symbol, Instance] = {}
        for ancestor in (each for lineage in lineages for each in lineage):
            ancestors[ancestor.cls] = ancestors.pop(ancestor.cls, ancestor)
        return sorted(
            ancestors.values(), key=lambda each: each.cls.kind is Kind.INTERFACE or not each.cls.index
        )


class SwiftFitting(Fitting):
    def positions(self, symbol: Symbol, args: Arguments) -> list[int] | None:
        """Arguments come in their parameters' order, each with its label."""
        params, taken = symbol.definition.params, list[int]()
        keywords = (*[UNLABELLED] * (len(args.values) - len(args.keywords)), *args.keywords)
        for keyword in keywords:
            position = taken[-1] if taken else -1
            if not (taken and params[position].passing is Passing.REST and keyword == UNLABELLED):
                position = next(
                    (n for n in range(position + 1, len(params)) if self._stops_at(symbol, n, keyword)), -1
                )
                if position < 0 or keyword not in (TRAILING, label_of(params[position])):
                    return None
            taken.append(position)
        is_whole = all(n in taken for n, each in enumerate(params) if each.passing is Passing.REQUIRED)
        return taken if is_whole or args.spread else None

    def _stops_at(self, symbol: Symbol, position: int, keyword: str) -> bool:
        """A trailing closure goes to the first parameter that can take one, unless a later one needs it."""
        params = symbol.definition.params
        if params[position].passing is Passing.REQUIRED or keyword != TRAILING:
            return params[position].passing is Passing.REQUIRED or label_of(params[position]) == keyword
        is_needed_later = any(each.passing is Passing.REQUIRED for each in params[position + 1 :])
        return not is_needed_later and type(concrete(self.parameter(symbol, position))) is Signature

    def fit(self, given: Value, wanted: Value, depth: int = 0) -> Fit:
        if type(given) is not Shape or given.names[:1] != (IMPLICIT_MEMBER,):
            return super().fit(given, wanted, depth)
        cls, name, holders = class_of(wanted), given.names[1], self.evaluator.classes.holders
        if cls is not None and (name == "init" or holders(cls, name) or holders(cls, method(name))):
            return Fit.YES
        if cls is None or self.is_undescribed(cls):
            return Fit.NO if type(wanted) is Signature else Fit.MAYBE
        return Fit.UNLIKELY if name in ("none", "some") or cls.unit.external else Fit.NO

    def match(self, param: Value, arg: Value, found: Bindings, depth: int = 0) -> None:
        if type(arg) is not Shape or arg.values:
            super().match(param, arg, found, depth)

    def subtype(self, given: Instance, wanted: Instance) -> Fit:
        if given.cls.name == "Number" and given.cls.unit.external:
            return Fit.YES if _NUMBERS.fullmatch(wanted.cls.name) or self.is_top(wanted) else Fit.UNLIKELY
        fit = super().subtype(given, wanted)
        is_literal = given.cls.unit.external and given.cls.name in ("String", "Array", "Dictionary")
        return Fit.UNLIKELY if is_literal and not fit else fit

    def may_have_any_member(self, instance: Instance) -> bool:
        ancestors = self.evaluator.classes.lineage(instance.cls).ancestors
        return any(each.cls.unit.external and each.cls.name not in _MARKERS for each in ancestors)


class SwiftLookup(Lookup):
    call_method = "callAsFunction"

    def in_file(self, key: str, unit: Unit, types: bool) -> Iterator[Found]:
        yield tuple(unit.root.own.get(key, ())), None
        yield tuple(self.evaluator.scopes.visible(unit.root.members.get(key, ()), unit)), None
        prelude = self.program.preludes[unit.rules]
        yield tuple(prelude.root.members.get(key, ())), None
        self.memo.note(reads.includes(unit.path))
        if key == "Swift" or key in unit.interface.includes:
            yield (Symbol(Def(Kind.NAMESPACE, key, 0), prelude, prelude.root, 0),), None

    def undeclared(self, key: str, unit: Unit) -> Found:
        return (rules.outside(self.evaluator, key),), None

    def among_equals(self, function: Function, symbols: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
        """A protocol's requirement, for a value of that protocol; for a type that conforms, its default."""
        is_protocol = function.virtual is not None and function.virtual.kind is Kind.INTERFACE
        wanted = tuple([each for each in symbols if bool(each.flags & ABSTRACT) == is_protocol]) or symbols
        return super().among_equals(function, wanted)

    def trying(self, function: Function, args: Arguments, is_last_resort: bool = False) -> Candidate:
        """Labels are part of a name. An external type may itself have one that fits better."""
        found = super().trying(function, args, is_last_resort)
        if type(callee := found.callee) is not Function:
            return found
        symbol = callee.symbols[0]
        if self.fitting.positions(symbol, args) is None and not symbol.flags & GENERATED:
            return Candidate(None, args, Fit.NO)
        home = self.evaluator.scopes.owner(symbol) if symbol.definition.owner else None
        if home is not None and home.unit.external and found.fit is Fit.UNLIKELY:
            return Candidate(None, args, Fit.NO)
        return (
            found._replace(callee=replace(callee, inferred=True))
            if home and home.unit.external and found.fit is Fit.MAYBE
            else found
        )

    def choose(self, function: Function, args: Arguments, bindings: Bindings) -> Sequence[Symbol]:
        if function.symbols[0].flags & Flag.CONSTRUCTOR:
            found = self.trying(function, args._replace(type_args=()))
            is_meant = found.fit or not (
                function.holder and self.fitting.may_have_any_member(function.holder)
            )
            return found.callee.symbols if type(found.callee) is Function and is_meant else ()
        return super().choose(function, args, bindings)

    def added_to(self, base: Value, key: str, args: Arguments, scope: Symbol) -> Iterator[Candidate]:
        """The extensions of external types, where the receiver is not known to be of one or not to be."""
        known = concrete(base)
        if type(known) is Instance or is_unknown(known):
            optional = Instance(self.standard_class("Optional"), (known,))
            if type(known) is Instance and self.declares(optional, key) and not self.declares(known, key):
                found = self.members.of(optional, key, scope)
                yield from (
                    [self.trying(found, args)._replace(is_last_resort=False)]
                    if type(found) is Function
                    else ()
                )
        named = args.values[0] if args.values and key.startswith("decode") else None
        if type(named) is ClassOf and (
            is_unknown(known) or (type(known) is Instance and known.cls.unit.external)
        ):
            yield Candidate(giving(weaken(named.instance)), args, Fit.UNLIKELY)  # any of the decoders
        if type(known) is ClassOf:
            is_open = is_unknown(known.instance)
        else:
            is_open = is_unknown(known) or (type(known) is Instance and self._is_partly_known(known))
        added = self.memo.get(self._added, key) if is_open else None
        if added and (type(known) is Instance or self.is_only_an_extension(key)):
            sided = [each for each in added if bool(each.flags & Flag.STATIC) == (type(known) is ClassOf)]
            candidate = self.trying(Function(tuple(sided), inferred=True), args)
            if type(candidate.callee) is Function and (args.values or len(candidate.callee.symbols) == 1):
                yield candidate._replace(fit=min(candidate.fit, Fit.MAYBE))

    def _is_partly_known(self, instance: Instance) -> bool:
        ancestors = self.evaluator.classes.lineage(instance.cls).ancestors
        return any(
            self.fitting.is_undescribed(each.cls) and each.cls.name not in _MARKERS for each in ancestors
        )

    def is_added(self, member: Symbol) -> bool:
        home = self.evaluator.scopes.owner(member) if member.definition.owner else None
        return home is not None and home.unit.external

    def _added(self, key: str) -> list[Symbol]:
        """A name that the prelude has is far likelier the standard library's."""
        prelude = self.program.preludes[self.evaluator.rules]
        if any(key in cls.members for cls in prelude.symbols if cls.kind in CLASSES):
            return []
        return list(filter(self.is_added, self.program.functions(self.evaluator.rules, key)))


class SwiftMembers(rules.OwnMembers):
    def make_lookup(self) -> Lookup:
        return SwiftLookup(self.evaluator, self, SwiftFitting(self.evaluator))

    def declared(self, base: Value, name: str, scope: Symbol, types: bool, seen: Seen) -> Value:
        """`Cart.Item` may be declared in a type that `Cart` only stands for."""
        if types and type(base) is ClassOf and type(base.instance) is Var:
            return (
                self.of(ClassOf(concrete(base.instance)), name, scope, types, seen)
                if base.instance.bound
                else None
            )
        if (rivals := self._in_several_files(base, name)) and not types:
            # `extension Box where Held: A` and `where Held: B`. Only the file that is asking tells which.
            own = tuple([each for each in rivals if each.unit is scope.unit])
            if seen is not None:
                seen += own[:1]
            return super().declared(base, name, scope, types, None)
        found = super().declared(base, name, scope, types, seen)
        cls = class_of(base) if type(found) is Atom and type(base) is ClassOf and name[:1].isupper() else None
        if cls is not None and cls.unit.external and not is_method(name):  # `Notification.Name`
            return self.evaluator.value_of((self.outside(name),))
        return found

    def _in_several_files(self, base: Value, name: str) -> Symbols:
        """The properties of that name, if extensions in several files declare one."""
        if type(base) is not Instance or is_method(name):
            return ()
        holders = self.evaluator.classes.holders(base.cls, name)
        found = holders[0][1] if holders else ()
        return found if len({each.unit for each in found if each.definition.owner}) > 1 else ()


class SwiftOverloads(rules.TypedOverloads):
    by_signature = True
    are_inherited = True

    def same_signature(self, first: Symbol, second: Symbol) -> bool:
        own, other = first.definition.params, second.definition.params
        if (
            list(map(label_of, own)) != list(map(label_of, other))
            or (first.flags ^ second.flags) & Flag.STATIC
        ):
            return False
        types = zip(*map(self.evaluator.parameter_types, (first, second)), strict=False)
        return all(a.cls is b.cls for a, b in types if type(a) is Instance and type(b) is Instance)

    def visible(self, cls: Symbol, name: str, after: Symbol | None) -> Symbols:
        """A protocol's default is not hidden by another protocol's requirement."""
        return self.evaluator.memo.get(self._with_defaults, cls, name, after) or ()

    def _with_defaults(self, cls: Symbol, name: str, after: Symbol | None) -> Symbols:
        found = super().visible(cls, name, after)
        if not any(each.flags & ABSTRACT for each in found):
            return found
        defaults = [
            s for _, some in self.evaluator.classes.holders(cls, name) for s in some if s.flags & Flag.DEFAULT
        ]
        for required in (each for each in found if each.flags & ABSTRACT):
            found += tuple([each for each in defaults if self.same(each, required)][:1])
        return tuple(dict.fromkeys(found))


class SwiftDispatch(rules.TypedDispatch):
    def can_be_overridden(self, method: Symbol) -> bool:
        """What only a protocol's extension declares is called as it is."""
        home = self.evaluator.scopes.owner(method)
        is_in_protocol = home is not None and home.kind is Kind.INTERFACE
        return bool(method.flags & ABSTRACT) if is_in_protocol else not method.flags & Flag.CONSTRUCTOR

    def may_be_meant(self, call: Call, function: Symbol, scope: Symbol) -> bool:
        args = Arguments((None,) * len(call.args), call.keywords)
        return rules.lookup_of(self.evaluator).fitting.positions(function, args) is not None

    def implied_overrides(self, symbol: Symbol) -> Iterable[Override]:
        """Of a protocol's requirements: by its own defaults, and by the members of external types."""
        evaluator = self.evaluator
        home = evaluator.scopes.owner(symbol) if symbol.kind is FUNCTION and symbol.definition.owner else None
        if home is None or not (home.unit.external or home.kind is Kind.INTERFACE):
            return
        for holder, members in evaluator.classes.holders(home, symbol.name):
            if home.unit.external or holder.cls is home:
                for required in members:
                    if (
                        required.flags & ABSTRACT
                        and required.can_be_entity
                        and evaluator.overloads.same(symbol, required)
                    ):
                        yield Override(symbol, required, holder.cls, Score.SURE)

    def is_hook(self, method: Symbol) -> bool:
        return super().is_hook(method) and bool(
            method.flags & Flag.OVERRIDE or self.overridden(method, method.parent or method)
        )


class SwiftNaming(rules.TypedNaming):
    def overload_suffix(self, symbol: Symbol) -> str:
        if symbol.kind is not FUNCTION or symbol.flags & Flag.PROPERTY:
            return "" if symbol.kind in CLASSES else "#property"
        return f"({','.join(param.spelling for param in symbol.definition.params)})"


def _initialiser(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """`Cart.init`, `self.init` or `super.init`."""
    value = concrete(evaluator.evaluate(op.operands[0], scope))
    if type(value) is ClassOf:
        return value
    found = evaluator.members.of(value, CONSTRUCTOR, scope)
    return replace(found, virtual=None) if type(found) is Function else FROM_EXTERNAL


def _class_of(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    value = evaluator.evaluate(op.operands[0], scope)
    return value if type(value) is ClassOf else ClassOf(value, open=type(value) is Var)


def _item(lookup: Lookup, op: Op, scope: Symbol) -> Value:
    known = concrete(lookup.evaluator.evaluate(op.operands[0], scope))
    if type(known) is not Instance:
        return None
    if op.name == "literal item" and (
        not known.cls.unit.external or known.cls.name == "Dictionary" or not known.args
    ):
        return known.args[-1] if known.cls.unit.external and known.args else known  # a set of options
    view = lookup.evaluator.classes.view(known, lookup.standard_class("Sequence"))
    if view is not None and view.args and view.args[0] is not None:
        return view.args[0]
    return (
        weaken(known.args[0]) if lookup.fitting.is_undescribed(known.cls) and len(known.args) == 1 else None
    )


def _payload(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """What an enum's case carries. `op.key` is the position, unless that is one value."""
    subject, name = concrete(evaluator.evaluate(op.operands[0], scope)), last_name(op.operands[1])
    if name == "some" or type(subject) is not Instance:
        return subject if name == "some" else None
    for holder, (case, *_) in evaluator.classes.holders(subject.cls, name)[:1]:
        bindings = evaluator.classes.bindings(evaluator.classes.holder_for(subject, holder))
        value = substitute(evaluator.evaluate(case.definition.value, case), bindings)
        if op.key is None:
            return value
        return value.values[op.key] if type(value) is Shape and op.key < len(value.values) else None
    return None


def _constrained(lookup: Lookup, op: Op, scope: Symbol) -> Value:
    """An extended type, with the type arguments that the extension's `where` gives it."""
    own, fixed = (lookup.evaluator.evaluate(each, scope) for each in op.operands)
    if type(own) is not Instance or type(fixed) is not Shape:
        return own
    given = dict(zip(fixed.names, fixed.values, strict=True))
    params = lookup.fitting.variables_of(own.cls)
    return Instance(own.cls, tuple(given.get(getattr(each.key, "name", ""), each) for each in params))


def _wrapped_by(evaluator: Evaluator, op: Op, scope: Symbol) -> Value:
    """`@Environment(Theme.self) var theme` has the type that it names."""
    attribute = op.operands[0]
    given = attribute.args[0] if type(attribute) is Call and len(attribute.args) == 1 else None
    return instance_of(evaluator.evaluate(given, scope))


RULES: Final = Rules(
    library=Library(_prelude),
    scopes=SwiftScopes,
    classes=SwiftClasses,
    members=SwiftMembers,
    overloads=SwiftOverloads,
    dispatch=SwiftDispatch,
    naming=SwiftNaming,
    operators={
        **OPERATORS,
        "initialiser": _initialiser,
        "class of": _class_of,
        "item": with_lookup(_item),
        "literal item": with_lookup(_item),
        "payload": _payload,
        "constrained": with_lookup(_constrained),
        "wrapped by": _wrapped_by,
    },
)
