"""What a name means in Kotlin: imports, extensions, companions, and Java's getters as properties."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from importlib.resources import files
from typing import Final

from waybook.languages.jvm import generated, names
from waybook.languages.jvm.kotlin.declarations import lower
from waybook.languages.jvm.lookup import JvmLookup, is_hidden_field
from waybook.languages.typed.fitting import Fit
from waybook.languages.typed.lookup import Candidate, class_of, is_generic_receiver, is_unknown
from waybook.languages.typed.names import EXTENSION, other_key
from waybook.resolve.facts import WILDCARD, Flag, Import, Interface, Kind, Member, as_written
from waybook.resolve.overloads import Arguments
from waybook.resolve.scopes import Found
from waybook.resolve.symbols import CLASSES, Symbol, Unit
from waybook.resolve.values import ClassOf, Function, Instance, Module, SuperOf, Value, concrete, weaken

_ARITHMETIC: Final = frozenset("plus minus times div rem unaryMinus unaryPlus".split())
_PROPERTIES: Final = frozenset({"name", "ordinal", "size", "length", "values"})  # the JDK has them as methods
_STANDARD: Final = (
    "kotlin",
    "androidx.compose.runtime",
    "androidx.lifecycle.compose",
)  # the packages that the prelude has parts of


class KotlinLookup(JvmLookup):
    call_method = "invoke"

    @staticmethod
    def load_prelude() -> Interface:
        return lower(files(__package__).joinpath("prelude.kt").read_bytes(), ".kt").interface

    def in_file(self, key: str, unit: Unit, types: bool) -> Iterator[Found]:
        scopes, root = self.evaluator.scopes, unit.root
        self.memo.note(as_written(key))
        self.memo.note(unit.openings_key)
        external: list[Symbol] = []
        for alias in root.own.get(as_written(key), ()):
            if alias.kind is Kind.ALIAS:
                yield from self._imported(alias, key, types, external)
        yield tuple([each for each in root.own.get(key, ()) if each.kind is not Kind.ALIAS]), None
        is_standard = key in self.prelude.root.members and all(map(_is_standard, external))
        if not is_standard:
            yield tuple(external), None
        yield tuple(scopes.visible(root.members.get(key, ()), unit)), None
        for opening in root.own.get(WILDCARD, ()):
            if type(path := opening.definition.value) is Import and (home := scopes.module(path.spec, unit)):
                yield from self._inside(home, key, unit, types)
        yield from self.in_preludes(key, unit)

    def _imported(self, alias: Symbol, key: str, types: bool, external: list[Symbol]) -> Iterator[Found]:
        path = alias.definition.value
        assert type(path) is Member and type(path.base) is Import
        home = self.evaluator.scopes.module(path.base.spec, alias.unit)
        wanted = names.method(path.name) if names.is_method(key) else path.name
        found = list(self._inside(home, wanted, alias.unit, types)) if home else []
        if found:
            yield from ((symbols, cls if path.name == alias.name else None) for symbols, cls in found)
        elif not (home and any(self._inside(home, other_key(wanted), alias.unit, types))):
            external.append(alias)

    def _inside(self, home: Symbol, key: str, viewer: Unit, types: bool) -> Iterator[Found]:
        self.memo.note(key)
        if home.kind in CLASSES:
            yield from self.in_scope(key, home, types)
        elif key in home.members:
            yield tuple(self.evaluator.scopes.visible(home.members[key], viewer)), None

    def in_scope(self, key: str, scope: Symbol, types: bool) -> Iterable[Found]:
        if scope.kind not in CLASSES or types:
            return super().in_scope(key, scope, types)
        classes, found = self.evaluator.classes, []
        for cls in self.memo.get(self._with_companions, scope) or (scope,):
            symbols = classes.inherited(cls, key, False)
            if not symbols and (getter := self._getter(cls, key)):
                symbols = classes.holders(cls, getter)[0][1]
            if symbols:
                found.append((symbols, cls))
        return found

    def _with_companions(self, cls: Symbol) -> tuple[Symbol, ...]:
        ancestors = self.evaluator.classes.lineage(cls).ancestors
        return (cls, *filter(None, (generated.companion_of(self.evaluator, each.cls) for each in ancestors)))

    def _getter(self, cls: Symbol, name: str) -> str:
        """The key of Java's `getTotal()`, for `total`."""
        if names.is_method(name):
            return ""
        key = names.method(
            name if name.startswith("is") and name[2:3].isupper() else f"get{name[:1].upper()}{name[1:]}"
        )
        if name in _PROPERTIES and any(
            h.cls.unit.external for h, _ in self.evaluator.classes.holders(cls, names.method(name))
        ):
            key = names.method(name)
        for _, symbols in self.evaluator.classes.holders(cls, key):
            if symbols[0].unit.interface.language == names.JAVA and any(
                not s.definition.params for s in symbols
            ):
                return key
        return ""

    def field(self, base: Value, name: str) -> str:
        cls = class_of(base)
        holders = self.evaluator.classes.holders(cls, name) if cls else ()
        if holders and holders[0][1][0].flags & EXTENSION:
            return ""
        if cls is not None and (not holders or is_hidden_field(holders[0][1][0])):
            return self._getter(cls, name) or super().field(base, name)
        return super().field(base, name)

    def built_in(self, base: Value, name: str, args: Arguments) -> Value:
        if name in _ARITHMETIC:
            return self.computed(base, args, name == "plus")
        return self.element_of(base) if name == "get" else None

    def added_to(self, base: Value, key: str, args: Arguments, scope: Symbol) -> Iterator[Candidate]:
        if type(base) is SuperOf or type(base) is Module:
            return
        base = base.instance if type(base) is ClassOf else base  # `fun Cart.Companion.empty()`
        is_known = not is_unknown(concrete(base))
        for symbols, cls in self.levels(key, scope):
            if symbols[0].unit.external:
                yield from self._standard(base, symbols, args)
            elif is_known or (key not in self.prelude.root.members and self.is_only_an_extension(key)):
                yield from self.extending(base, self._function(symbols, cls, scope), args)
        if is_known:
            # What has it may be the receiver of a lambda around, which is not passed here.
            for symbol in self.memo.get(self._member_extensions, key) or ():
                for each in self.extending(base, self._function((symbol,), symbol.parent, scope), args):
                    if each.fit is Fit.YES or (each.fit is Fit.MAYBE and self._takes(symbol, base)):
                        yield each._replace(callee=weaken(each.callee))

    def _takes(self, extension: Symbol, base: Value) -> bool:
        return self.fitting.fit(base, self.fitting.parameter(extension, 0)) is Fit.YES

    def _member_extensions(self, key: str) -> list[Symbol]:
        named = self.program.functions(self.evaluator.rules, key)
        found = [
            s
            for s in named
            if s.is_member and s.flags & (EXTENSION | Flag.OVERRIDE | Flag.STATIC) == EXTENSION
        ]
        return found if len({each.parent for each in found}) == 1 else []

    def _function(self, symbols: tuple[Symbol, ...], cls: Symbol | None, scope: Symbol) -> Function:
        if cls is None:
            return Function(symbols)
        classes = self.evaluator.classes
        own = classes.generic_instance(cls)
        if symbols[0].kind is Kind.FUNCTION and len(classes.holders(cls, symbols[0].name)) > 1:
            symbols = self.evaluator.overloads.visible(cls, symbols[0].name, None) or symbols
        return Function(symbols, own, own, cls)

    def _standard(self, base: Value, symbols: tuple[Symbol, ...], args: Arguments) -> Iterator[Candidate]:
        """The prelude gives arrays, and external containers of one type, the extensions of a list."""
        known = concrete(base)
        item = self.element_of(base)
        if type(known) is Instance and known.cls.name == names.OPAQUE and len(known.args) == 2:
            item = weaken(known.args[1])
        if is_unknown(known) or item is not None:
            general = tuple(
                [s for s in symbols if s.flags & EXTENSION and is_generic_receiver(self.evaluator, s)]
            )
            yield from self.extending(base, Function(general), args)
        if item is not None:
            yield from self.extending(self.types.builtin("List", item), Function(symbols), args)
        if not is_unknown(known):
            for each in self.extending(base, Function(symbols), args):
                is_sure = type(each.callee) is Function and self._takes(each.callee.symbols[0], base)
                yield each if is_sure else each._replace(fit=Fit.NO)


def _is_standard(alias: Symbol) -> bool:
    path = alias.definition.value
    return type(path) is Member and type(path.base) is Import and path.base.spec.startswith(_STANDARD)


LOOKUP: Final = KotlinLookup
