"""Rewrites the uses of macros that no grammar accepts, telling them by shape: their values are unknown.

A rewrite keeps every line where it was. One that misfires costs a type or a declaration, never the file.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property
from typing import Final, NamedTuple

from waybook.languages.repair import blanked

MACRO_FUNCTION: Final = "__macro_function"  # stands for `TEST(Suite, Name)` before a body

_LOOK_BACK: Final = 2000  # bytes searched for the parenthesis that opens a parameter list
# Each may use those after it.
_FRAGMENTS: Final = {
    "TYPE_THEN_NAME": r"""
        <SPECIFIERS> (?!(?:operator|const|volatile)\b) [\w:]++ (?:\s*<[^;{}()]*>(?:::\w+)*)? (?:\s+const\b)?+
        [\s*&]++ (?: [A-Za-z_~] | \(\s*\*?\w+\s*\)\s*\( )""",
    "KEYWORD": r"""(?:
        <SPECIFIER>|struct|class|union|enum|template|typename|namespace|using|return|else|new|delete|throw|
        case|goto|do|if|for|while|switch|signed|unsigned|long|short|int|char|void|float|double|bool|auto|
        operator|mutable|register|thread_local|consteval|constinit|concept|requires|export|import|module|
        co_\w+)\b""",
    "SPECIFIERS": r"(?:<SPECIFIER>\s+)*+",
    "SPECIFIER": r"(?:static|extern|inline|virtual|explicit|friend|constexpr|typedef|const|volatile)",
    "USE": r"<CAPS> (?:[ \t]*<ARGS>)?+",
    "CAPS": r"_*[A-Z][A-Z0-9_]{2,}+\b",
    "ARGS": r"\( (?:[^()]++ | \( (?:[^()]++ | \( (?:[^()]++ | \([^()]*+\) )*+ \) )*+ \) )*+ \)",
}

Match = re.Match[bytes]


def pattern_of(text: str) -> re.Pattern[bytes]:
    for name, fragment in _FRAGMENTS.items():
        text = text.replace(f"<{name}>", fragment)
    return re.compile(text.encode(), re.VERBOSE | re.DOTALL)


def _drop_macro(found: Match) -> bytes:
    start, end = (offset - found.start() for offset in found.span("macro"))
    return found[0][:start] + blanked(found["macro"]) + found[0][end:]


def _keeping_lines(template: bytes) -> Callable[[Match], bytes]:
    def rewrite(found: Match) -> bytes:
        text = found.expand(template)
        return text + b"\n" * (found[0].count(b"\n") - text.count(b"\n"))

    return rewrite


_WORD_AT_END: Final = pattern_of(r"\b(\w++|operator\W++)\s*+\Z")
_NOT_A_FUNCTION: Final = pattern_of(r"(?:if|for|while|switch|return|sizeof|case|else|<CAPS>)\Z")


def _drop_after_parameters(found: Match) -> bytes:
    """`if (x) FAIL(y);` and `(int) LIMIT;` keep their macros."""
    source, position, depth = found.string, found.start(), 1
    floor = max(0, position - _LOOK_BACK)
    while depth and position > floor:
        position = max(source.rfind(b"(", floor, position), source.rfind(b")", floor, position))
        depth += 1 if source[position : position + 1] == b")" else -1
    word = _WORD_AT_END.search(source[max(0, position - 80) : position]) if position > 0 else None
    return _drop_macro(found) if word and not _NOT_A_FUNCTION.match(word[1]) else found[0]


def _mocked_method(found: Match) -> bytes:
    const = b"const" if b"CONST_" in found[0][:11] or b"const" in found["rest"] else b""
    words = [*found["result"].split(), found["name"], *found["params"].split(), const, b"override {}"]
    return b" ".join(words) + b"\n" * found[0].count(b"\n")


class _Rewrite(NamedTuple):
    """`signs` are bytes of which the source must hold one, for the slower pattern to be tried."""

    pattern: re.Pattern[bytes]
    replacement: bytes | Callable[[Match], bytes]
    signs: list[bytes]


def _rule(
    text: str, replacement: bytes | Callable[[Match], bytes] = _drop_macro, signs: str = ""
) -> _Rewrite:
    return _Rewrite(pattern_of(text), replacement, [sign.encode() for sign in signs.split()] or [b""])


# API int f();   local int f();   static INLINE Node *f();
_BEFORE_TYPE: Final = _rule(
    r"""\n (?: [ \t]*+ (?:template\s*<[^;{}]*?>\s*)? <SPECIFIERS> (?=<CAPS>) | <SPECIFIERS> (?!<KEYWORD>) )
    (?P<macro> [A-Za-z_]\w++ \s++ )
    (?= <TYPE_THEN_NAME> | (?:explicit|virtual|static|inline|constexpr|template)\b | ~ )"""
)
_REWRITES: Final = (
    _rule(r"(?P<macro> _(?:_attribute__|_declspec|Pragma|_pragma) \s* <ARGS> )"),
    _rule(r"(?P<macro> alignas \s* <ARGS> )"),
    # CUDA: __global__ void add(float* out);   add<<<blocks, threads>>>(out);
    _rule(r"(?P<macro> __ (?:global|device|host|shared|constant|forceinline|launch_bounds) __"
          r"(?:\([^()]*+\))? )",
          signs="__global__ __device__ __host__"),
    _rule(r"(?P<macro> <<< [^;{}]{1,300}? >>> ) (?=\s*+\()", signs="<<<"),
    # int f OF((int x));
    _rule(r"\s (?:OF|Z_ARG|__P|_ANSI_ARGS_|PARAMS|PROTO) \s* \( (<ARGS>) \)", _keeping_lines(rb" \1"),
          "OF(( ARG(( __P(( ARGS_(( PARAMS PROTO"),
    # class API Widget {
    *(_rule(rf"""{word} \s+ (?P<macro> (?:<USE>\s+)+ )
            (?= (?!final\b) [\w:]+ \s* (?:<[^;{{}}]*>\s*)? (?:final\b|\{{|:[^:]) )""")
      for word in ("class", "struct", "union", "enum")),  # a literal start is searched for far faster
    _rule(r"class \s+ (?P<macro> <CAPS>\s+ ) (?=\w+;)"),
    # class Widget FINAL : public Base {
    *(_rule(rf"{word} \s+ \w+ \s+ (?P<macro><CAPS>) (?= \s* (?:\{{|:[^:]) )")
      for word in ("class", "struct")),
    # NAMESPACE_BEGIN(detail) ... NAMESPACE_END(detail)
    _rule(r"\n [A-Z0-9_]*(?:NAMESPACE_BEGIN|BEGIN_NAMESPACE) \( (\w+) \) ;?", rb"\nnamespace \1 {", "BEGIN"),
    _rule(r"\n [A-Z0-9_]*(?:NAMESPACE_END|END_NAMESPACE) \( \w+ \) ;?", rb"\n}", "END"),
    # template <class T, ENABLE_IF(condition)>
    _rule(r"(?P<macro> , \s*+ <CAPS> <ARGS> ) (?=>\s*\n)"),
    # static void printflike(1, 2) f();
    _rule(r"[ ] (?P<macro> \w++ \( \d (?:,[ ]?\d)? \) ) (?=\s+\**\w+\()", signs="like( FORMAT ATTR PRINTF"),
    # An explicit instantiation declares nothing new, and the grammar lacks it.
    _rule(r"\n (?P<macro> (?:extern[ ])? template [ ] (?:class|struct|auto) [^;{}]* ; )"),
    # int count GUARDED_BY(mutex);
    _rule(r"""\s (?P<macro> (?:[A-Z_]*(?:GUARDED_BY|ACQUIRED_AFTER|ACQUIRED_BEFORE)\s*<ARGS>\s*)+
          | [A-Z_]+_UNUSED\b (?=\s*[;,=)]) )""", signs="GUARDED_BY ACQUIRED_ _UNUSED"),
    # int WINAPI f(z_const char *text);
    _rule(r"""(?<=[\s(*]) (?=.[A-Z_])
          (?P<macro> (?: [A-Z_]*(?:API|APIENTRY|CALL|EXPORT|INTERNAL|INLINE|CDECL|RESTRICT)
          | FAR | CALLBACK | __stdcall | __fastcall | __cdecl | [a-z]_const ) \s+ ) (?=[*a-zA-Z_])""",
          signs="API CALL EXPORT INTERNAL INLINE CDECL RESTRICT FAR __stdcall __fastcall __cdecl _const"),
    # "%" PRIu64 " items"
    _rule(r""" " \s+ (?P<macro> (?:\w*(?:PRI|SCN)\w++\s*+)++ ) (?=[",);])""", signs="PRI SCN"),
    # The grammars lack `void f(List items = {})`, and K&R functions that return a pointer.
    _rule(r"= (\s*) \{ (?:\{\})? \} (?=\s*[,)])", rb"=\g<1>0"),
    _rule(r"\* (?= \s* \w+ \([\w, ]+\) [ ]* \n [ \t]+ \w[\w \t*,]*; )", b" "),
    # GoogleMock: MOCK_METHOD1(Name, int(char)) and MOCK_METHOD(int, Name, (char), (const))
    _rule(r"""MOCK_(?:CONST_)?METHOD\d+(?:_T)? \( \s* (?P<name>\w+) \s*, (?P<result>[^(;]*) (?P<params><ARGS>)
          (?P<rest>\s*) \)""", _mocked_method),
    _rule(r"""MOCK_METHOD \( (?P<result>[^;]*?) , \s* (?P<name>\w+) \s*,\s* (?P<params><ARGS>)
          (?P<rest> \s* (?:,\s*<ARGS>\s*)? ) \)""", _mocked_method),
    # DEFINE_FLAG(int, size, 8);
    _rule(r"(_[A-Z0-9]+\() (?:(?:unsigned|int|bool|long|short|char|double)[ ]?)+ (?=,)", rb"\g<1>0"),
    # void f() NOEXCEPT LOCKS_EXCLUDED(mutex);
    _rule(r"""\) \s* (?:(?:const|noexcept|override|final)\s+)* (?P<macro> (?:<USE>\s*)++ )
          (?= [;{] | =\s*(?:0|default|delete) | :\s | (?:const|override|final|noexcept)\b )""",
          _drop_after_parameters),
    # PUBLIC(int) f();
    _rule(r"\n ((?:extern[ ]|static[ ])?) (?:<CAPS>|\w+_FUNC) \( ([\w \t*]+) \) (?=\s+(?!<CAPS>)\**\w+\s*\()",
          rb"\n\1\2"),
    _BEFORE_TYPE,
    # Qt
    _rule(r"\b (?P<macro> (?:slots|Q_SLOTS)(?=\s*:[^:]) | emit(?=[ ][a-z]\w*[(.-]) | Q_EMIT\b )",
          signs="slots Q_SLOTS emit Q_EMIT"),
    _rule(r"\b (?:signals|Q_SIGNALS) (?=\s*:\s*\n)", b"public", "Q_OBJECT"),
)  # fmt: skip

_AT_LINE_START: Final = pattern_of(r"(\n[ \t]*+) (<CAPS>) ([ \t]*<ARGS>)?+ (?=\s*([A-Za-z_{}~]|\Z))")
_LABEL_OR_MACRO_AT_END: Final = pattern_of(r"(?: (?:public|private|protected): | \n[ \t]*<CAPS> ) \Z")
_DECLARED_NAME: Final = pattern_of(r"\s* (?!<KEYWORD>) [\w:]+ \s* [(;=,\[]")
_WRAPPED_HEAD: Final = pattern_of(r"\s* \( ( (?:\w++[\s*]++)+ \w+ \s* <ARGS> ) \)")
_CLASS_IN_CAPS: Final = pattern_of(r"(?:class|struct) \s+ (<CAPS>)")


class Tamed:
    """`functions` maps the line of each `MACRO_FUNCTION` to the macro call that it stands for."""

    def __init__(self, source: bytes) -> None:
        self.functions: dict[int, str] = {}
        self._line, self._counted = 0, 0
        self.source = b"\n" + source
        for pattern, replacement, signs in _REWRITES:
            if any(sign in self.source for sign in signs):
                self.source, count = pattern.subn(replacement, self.source)
                if count and pattern is _BEFORE_TYPE.pattern:  # there may be two
                    self.source = pattern.sub(replacement, self.source)
        self.source = _AT_LINE_START.sub(self._at_line_start, self.source)[1:]

    @cached_property
    def _classes(self) -> set[bytes]:
        return set(_CLASS_IN_CAPS.findall(self.source))

    def _at_line_start(self, found: Match) -> bytes:
        """A macro that stands for a whole statement or declaration, or for a function's head."""
        source, (indent, name, args, following) = found.string, found.groups()
        before = source[max(0, found.start() - 200) : found.start()].rstrip()
        if before[-1:] not in (b"", b";", b"{", b"}", b")") and not _LABEL_OR_MACRO_AT_END.search(before):
            return found[0]
        if name in self._classes:
            return found[0]
        if following == b"{":
            return self._before_block(found)
        if args:  # it matters only if it has a call in it
            return found[0] + b";" if re.search(rb"\w\s*\(", args) else indent + blanked(args)
        on_own_line = source[found.end() : found.end() + 80].lstrip(b" \t")[:1] in (b"\n", b"")
        is_type = not on_own_line or _DECLARED_NAME.match(source, found.end())
        is_marker = on_own_line and re.search(rb"BEGIN|END|OBJECT", name)
        return found[0] if is_type and not is_marker else indent

    def _before_block(self, found: Match) -> bytes:
        indent, name, args = found[1], found[2], found[3]
        if not args:
            return indent
        if head := _WRAPPED_HEAD.fullmatch(args):  # UNUSED(static int f(void)) {
            return indent + head[1]
        if indent != b"\n" and b"TEST" not in name:
            return indent + b"if (" + name + args + b")"  # a loop or a guard
        self._line += found.string.count(b"\n", self._counted, found.start() + 1)
        self._counted = found.start() + 1
        self.functions[self._line] = (name + args).decode(errors="replace")
        return indent + b"void " + MACRO_FUNCTION.encode() + b"()" + b"\n" * args.count(b"\n")
