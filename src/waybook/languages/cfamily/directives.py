"""`#include` and `#define` to facts."""

from __future__ import annotations

import re
from typing import Final

from waybook.languages.cfamily.preprocess import Directive, Preprocessed
from waybook.languages.lowering import MAX_SIGNATURE, Lowering, comment_summary, shorten
from waybook.resolve.facts import (
    WILDCARD,
    Call,
    Def,
    Expr,
    Flag,
    Import,
    Kind,
    Member,
    Name,
    Role,
    Span,
    Step,
)
from waybook.resolve.scopes import GLOBAL_SCOPE

_INCLUDED: Final = re.compile(r'#\s*(?:include\w*|import)\s*(["<][^">\n]+)[">]')
_DEFINED: Final = re.compile(r"\s*(\w+)(\([^)]*\))?(.*)", re.DOTALL)
_CALLED: Final = re.compile(r'"(?:[^"\\\n]|\\.)*"|(?<![\w.>#:])(?:::)?([A-Za-z_][\w:]*)\s*\(')
_OPENED_NAMESPACE: Final = re.compile(r"namespace\s+(\w+)\s*\{")
_NOT_CALLED: Final = frozenset(
    "if for while switch return sizeof defined alignof decltype typeof catch void int char noexcept".split()
)


def lower_directives(lowering: Lowering, preprocessed: Preprocessed) -> list[str]:
    """Define each macro, and give the includes, each with its opening `"` or `<`."""
    includes = []
    for directive in preprocessed.directives:
        if directive.name == b"define":
            _define(lowering, directive, preprocessed)
        elif directive.name[:1] == b"i" and (found := _INCLUDED.search(preprocessed.original(directive))):
            includes.append(found[1])
            lowering.steps.append(Step(0, directive.line, Role.IMPORT, Import(found[1])))
    return includes


def _define(lowering: Lowering, directive: Directive, preprocessed: Preprocessed) -> None:
    found = _DEFINED.match(directive.argument.decode(errors="replace").replace("\\\n", " \n"))
    if found is None or not (found[2] or found[3].strip()):
        return  # a guard or a switch
    name, params, body = found[1], found[2] or "", found[3]
    signature = shorten(preprocessed.original(directive).replace("\\\n", " "), MAX_SIGNATURE)
    doc = comment_summary(preprocessed.comment_above(directive.line))
    span = Span(directive.line, directive.line + body.count("\n") + params.count("\n"), signature, doc)

    def define(definition: Def) -> None:
        definition.flags |= Flag.OTHER_BUILD * preprocessed.is_unusual(directive.line)
        lowering.defs.append(definition)
        lowering.spans.append(span)

    if not params and body.strip().isidentifier() and not body.strip().isupper():
        define(Def(Kind.ALIAS, name, 0, Flag.FILE_LOCAL, value=Name(body.strip())))
        return
    if not params and body.strip().startswith(("namespace", "inline namespace")):
        # Where such a macro is used it is dropped. So each namespace that it opens is read as the global one.
        path: Expr = GLOBAL_SCOPE
        for namespace in _OPENED_NAMESPACE.findall(body):
            define(Def(Kind.ALIAS, namespace, 0, Flag.FILE_LOCAL, value=GLOBAL_SCOPE))
            path = Member(path, namespace)
            define(Def(Kind.OPEN, WILDCARD, 0, Flag.FILE_LOCAL, value=path))
    define(Def(Kind.MACRO, name, 0, Flag.FILE_LOCAL))
    hidden = _NOT_CALLED | {name, *re.findall(r"\w+", params)}
    for call in _CALLED.finditer(body):
        parts = (call[1] or "").split("::")
        if all(parts) and hidden.isdisjoint(parts):
            callee: Expr = Name(parts[0])
            for part in parts[1:]:
                callee = Member(callee, part)
            line = directive.line + params.count("\n") + body.count("\n", 0, call.start())
            lowering.steps.append(Step(len(lowering.defs) - 1, line, Role.CALL, Call(callee, spread=True)))
