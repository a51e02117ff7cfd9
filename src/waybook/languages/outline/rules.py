"""Matching names in outline, with no types: the nearest definition, or the one that a qualifier points at."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from typing import Final

from waybook.conventions import is_test_code
from waybook.languages import manifests
from waybook.languages.outline.reader import QUALIFIER, index_key
from waybook.languages.outline.tables import TABLES
from waybook.model import Score
from waybook.resolve.dispatch import FEW, Dispatch
from waybook.resolve.evaluator import Evaluator
from waybook.resolve.facts import (
    WILDCARD,
    Call,
    Def,
    Expr,
    Flag,
    Import,
    Interface,
    Kind,
    Member,
    Name,
    Op,
    last_name,
)
from waybook.resolve.library import Library
from waybook.resolve.members import Members, Seen
from waybook.resolve.overloads import Arguments, Overloads
from waybook.resolve.program import nearest
from waybook.resolve.rules import Rules
from waybook.resolve.scopes import Found, Scopes, Symbols
from waybook.resolve.symbols import FUNCTION, Symbol, Unit
from waybook.resolve.values import Atom, Bindings, Function, Value, external

_OWN: Final = frozenset({"self", "this", "$self", "$this", "$class", "__package__", "__module__", "?module"})
_OWNERS: Final = {"var": "variable", "local": "locals"}  # as Terraform uses them, and as it declares them


def _words(name: str) -> list[str]:
    """`Shop.Cart`, `shop/cart` and `shop::cart` are the same."""
    return re.findall(r"[^\W_]+", name.casefold())


def _path_of(symbol: Symbol) -> list[list[str]]:
    """The ways to name what holds it: by its owner or its modules, and by its file."""
    names, holder = [last_name(symbol.definition.owner)], symbol.parent
    while holder is not None and holder.parent is not None:
        names.append(holder.name if holder.kind is not FUNCTION else "")
        holder = holder.parent
    file = _words(re.sub(r"(?:/init)?\.\w+$", "", symbol.unit.path))
    return [_words(" ".join(reversed(names))), *([] if any(names[1:]) else [file])]


def _is_in(symbol: Symbol, qualifier: str) -> bool:
    words = _words(_OWNERS.get(qualifier, qualifier))
    return bool(words) and any(path[-len(words) :] == words for path in _path_of(symbol))


class OutlineScopes(Scopes):
    surest = Score.INFERRED

    def find_module(self, importer: Unit, spec: str) -> Symbol | None:
        """The file at that path, or else the nearest whose path or module's name ends so."""
        folder, suffix = posixpath.dirname(importer.path), posixpath.splitext(importer.path)[1]
        path = re.sub(r"^.*[$)}][\w]*[\"']?/|\\", lambda found: "/" * (found[0] == "\\"), spec)
        dotted = re.sub(r"\.|::", "/", path)
        beside = (path, path.removesuffix(".h") + suffix, f"{path}/default{suffix}", f"{path}/main{suffix}")
        paths = [each for name in beside if self.program.exists(each := manifests.join(folder, name))]
        endings = (
            path.lstrip("./"),
            path.removesuffix(".h") + suffix,
            dotted + suffix,
            f"{dotted}/init{suffix}",
        )
        for ending in (*endings, dotted.lower() + suffix, dotted.replace("-", "_") + suffix):
            paths = paths or nearest(importer.path, self.program.files_ending(ending))
        named = self.program.indexed(self.rules, index_key(spec))
        paths = paths or [each.unit.path for each in named if each.kind is Kind.NAMESPACE]
        units = (unit for each in paths if (unit := self.program.unit(each)) and unit is not importer)
        return next(
            (unit.root for unit in units if unit.interface.language == importer.interface.language), None
        )

    def search(self, name: str, start: Symbol, types: bool) -> Found:
        return self.meant(name, "", start), None

    def meant(self, name: str, qualifier: str, scope: Symbol) -> Symbols:
        unit, table = scope.unit, TABLES[scope.unit.interface.language]
        named = [
            each
            for each in self.program.indexed(self.rules, index_key(name))
            if each.unit.interface.language == unit.interface.language
            and (table.ignores_case or each.name == name)
            and (table.reach != "folder" or posixpath.dirname(each.unit.path) == posixpath.dirname(unit.path))
        ]
        own = self._nearest([each for each in named if each.unit is unit], scope)
        others = [each for each in named if each.unit is not unit and self._is_shared(each, unit)]
        if qualifier.casefold() in _OWN:
            return tuple(own)
        if qualifier:
            return tuple(
                self._qualified([*(each for each in named if each.unit is unit), *others], qualifier, unit)
            )
        has_self = table.separator != "[.:]" and table.reach != "folder"  # else an owner is always written
        own = [each for each in own if has_self or not each.definition.owner]
        others = [each for each in others if not each.is_member or (has_self and table.reach == "imports")]
        return tuple(own or self._imported(others, unit) or (others if table.reach != "imports" else ()))

    def _nearest(self, own: list[Symbol], start: Symbol) -> list[Symbol]:
        for scope in self.enclosing(start):
            inside = [each for each in own if each.parent is scope]
            beside = [each for each in inside if each.definition.owner == start.definition.owner]
            if inside:
                return beside or inside
        return [each for each in own if each.parent is not None and each.parent.kind is not FUNCTION]

    @staticmethod
    def _is_shared(symbol: Symbol, viewer: Unit) -> bool:
        is_local = symbol.flags & Flag.NOT_EXPORTED or (symbol.parent and symbol.parent.kind is FUNCTION)
        return not is_local and (is_test_code(viewer.path) or not is_test_code(symbol.unit.path))

    def _imports(self, unit: Unit) -> list[tuple[str, str]]:
        """Each with its alias."""
        self.memo.note(unit.openings_key)
        openings = (each.definition for each in unit.root.members.get(WILDCARD, ()))
        return [(each.value.spec, each.doc) for each in openings if type(each.value) is Import]

    def _imported(self, symbols: list[Symbol], unit: Unit) -> list[Symbol]:
        specs = [spec for spec, alias in self._imports(unit) if not alias] if symbols else []
        files = {module.unit for spec in specs if (module := self.module(spec, unit))}
        return [each for each in symbols if each.unit in files or any(_is_in(each, spec) for spec in specs)]

    def _qualified(self, symbols: list[Symbol], qualifier: str, unit: Unit) -> list[Symbol]:
        required = re.fullmatch(r"require\W+([\w./-]+)\W+", qualifier)
        specs = (
            [required[1]] if required else [spec for spec, alias in self._imports(unit) if alias == qualifier]
        )
        for spec in specs[:1]:
            module = self.module(spec, unit)
            found = [each for each in symbols if (module and each.unit is module.unit) or _is_in(each, spec)]
            return [each for each in found if each.parent is each.unit.root] or found
        found = [each for each in symbols if _is_in(each, qualifier)]
        # Each of Lua's files may call its own table `M`.
        return [each for each in found if each.unit is unit] or (found if len(qualifier) > 1 else [])

    def is_alias(self, qualifier: str, unit: Unit) -> bool:
        head = re.split(r"\W", qualifier, maxsplit=1)[0]
        return head == "require" or any(alias == head for _, alias in self._imports(unit) if alias)

    def denote(self, expr: Expr | None, scope: Symbol, types: bool) -> Symbols:
        return super().denote(expr, scope, types) if type(expr) is Import else ()


def _qualifier(expr: Expr | None) -> str:
    return last_name(expr.operands[0]) if type(expr) is Op else ""


def _scopes(evaluator: Evaluator) -> OutlineScopes:
    assert type(evaluator.scopes) is OutlineScopes
    return evaluator.scopes


class OutlineMembers(Members):
    def written(self, base: Value, name: str, scope: Symbol, types: bool, seen: Seen) -> Value:
        qualifier = base.name if type(base) is Atom else ""
        found = self.evaluator.memo.get(_scopes(self.evaluator).meant, name, qualifier, scope) or ()
        if seen is not None and qualifier:
            seen += found[:FEW]
        return base


class OutlineOverloads(Overloads):
    by_signature = True

    def callee(self, call: Call, args: Arguments, scope: Symbol) -> tuple[Value, Arguments]:
        expr, scopes = call.callee, _scopes(self.evaluator)
        assert type(expr) is Name or type(expr) is Member
        qualifier = _qualifier(expr.base) if type(expr) is Member else ""
        found = self.evaluator.memo.get(scopes.meant, expr.name, qualifier, scope) or ()
        functions = tuple(each for each in found if each.kind is FUNCTION)
        if 0 < len(functions) <= FEW:
            return Function(functions, inferred=True), args
        is_object = TABLES[scope.unit.interface.language].has_objects and not scopes.is_alias(
            qualifier, scope.unit
        )
        if functions or (qualifier and is_object):
            return None, args
        return external(f"{qualifier}.{expr.name}" if qualifier else expr.name), args

    def choose(self, function: Function, args: Arguments, bindings: Bindings) -> Sequence[Symbol]:
        return function.symbols

    def same_signature(self, first: Symbol, second: Symbol) -> bool:
        """Those of one scope may be clauses or overloads of one function. Others are rivals."""
        return first.parent is second.parent and first.definition.owner == second.definition.owner


class OutlineDispatch(Dispatch):
    has_free_methods = True

    def may_be_meant(self, call: Call, function: Symbol, scope: Symbol) -> bool:
        return function.unit.interface.language == scope.unit.interface.language


RULES: Final = Rules(
    library=Library(lambda: Interface("", [Def(Kind.FILE, "", 0)], [])),
    scopes=OutlineScopes,
    members=OutlineMembers,
    overloads=OutlineOverloads,
    dispatch=OutlineDispatch,
    operators={QUALIFIER: lambda evaluator, op, scope: external(_qualifier(op))},
)
