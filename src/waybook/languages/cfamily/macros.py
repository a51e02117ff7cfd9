"""Rewrites the uses of macros that no grammar accepts, telling them by shape: their values are unknown."""

from __future__ import annotations

import re
from typing import Final

from waybook.languages.cfamily.preprocess import blank

MACRO_FUNCTION: Final = "__macro_function"  # stands for `TEST(Suite, Name)` before a body

_CAPS: Final = rb"_*[A-Z][A-Z0-9_]{2,}+\b"
_ARGS: Final = rb"\((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+\)"
_USE: Final = _CAPS + rb"(?:[ \t]*" + _ARGS + rb")?+"
_SPECIFIERS: Final = rb"(?:static|extern|inline|virtual|explicit|friend|constexpr|typedef|const|volatile)"
_KEYWORDS: Final = (
    rb"(?:" + _SPECIFIERS + rb"|struct|class|union|enum|template|typename|namespace|using|return|else|new|"
    rb"delete|throw|case|goto|do|signed|unsigned|long|short|int|char|void|float|double|bool|auto|operator|"
    rb"mutable|register|thread_local|consteval|constinit|concept|requires|export|import|module|co_\w+)\b"
)
_TYPE_THEN_NAME: Final = (
    rb"(?:" + _SPECIFIERS + rb"\s+)*+(?!(?:operator|const|volatile)\b)[\w:]++(?:\s*<[^;{}()]*>(?:::\w+)*)?"
    rb"(?:\s+const\b)?+[\s*&]++(?:[A-Za-z_~]|\(\s*\*?\w+\s*\)\s*\()"
)

_ATTRIBUTE: Final = re.compile(rb"(?:__attribute__|__declspec|alignas|_Pragma|__pragma)\s*" + _ARGS)
_IN_CLASS_HEAD: Final = re.compile(
    rb"((?:class|struct|union|enum)\s+)((?:" + _USE + rb"\s+)+)"
    rb"(?=(?!final\b)[\w:]+\s*(?:<[^;{}]*>\s*)?(?:final\b|\{|:[^:]))"
)
_IN_FORWARD_CLASS: Final = re.compile(rb"(class\s+)(" + _CAPS + rb"\s+)(?=\w+;)")
_AFTER_PARAMETERS: Final = re.compile(
    rb"(\)\s*(?:(?:const|noexcept|override|final)\s+)*)((?:" + _USE + rb"\s*)++)"
    rb"(?=[;{]|=\s*(?:0|default|delete)|:\s|(?:const|override|final|noexcept)\b)"
)
_AFTER_VARIABLE: Final = re.compile(
    rb"(\s)((?:[A-Z_]*(?:GUARDED_BY|ACQUIRED_(?:AFTER|BEFORE))\s*" + _ARGS + rb"\s*)+|"
    rb"[A-Z_]+_UNUSED\b(?=\s*[;,=)]))"
)
_CALLING_CONVENTION: Final = re.compile(
    rb"([\s(*])((?:[A-Z_]*(?:API|CALL|EXPORT|INTERNAL|INLINE|CDECL|RESTRICT|ENTRY)|FAR|CALLBACK)\s+|__(?:std|fast)call\s+|__cdecl\s+)(?=[*a-zA-Z_])"
)
_DOUBLE_PARENTHESES: Final = re.compile(
    rb"(\s)(?:OF|Z_ARG|__P|_ANSI_ARGS_|PARAMS|PROTO)\s*\((" + _ARGS + rb")\)"
)
_BEFORE_TYPE: Final = re.compile(
    rb"(\n(?:[ \t]*(?:template\s*<[^;{}]*?>\s*)?(?:" + _SPECIFIERS + rb"\s+)*+(?=" + _CAPS + rb")|"
    rb"(?:" + _SPECIFIERS + rb"\s+)*+(?!" + _KEYWORDS + rb")))([A-Za-z_]\w++\s++)"
    rb"(?=" + _TYPE_THEN_NAME + rb"|(?:explicit|virtual|static|inline|constexpr|template)\b|~)"
)
_AROUND_TYPE: Final = re.compile(
    rb"\n((?:extern |static )?)(?:"
    + _CAPS
    + rb"|\w+_FUNC)\(([\w \t*]+)\)(?=\s+(?!"
    + _CAPS
    + rb")\**\w+\s*\()"
)
_AT_LINE_START: Final = re.compile(
    rb"(\n[ \t]*)(" + _CAPS + rb")([ \t]*" + _ARGS + rb")?+(?=\s*([A-Za-z_{}~]|\Z))"
)
_FORMAT_MACRO: Final = re.compile(rb'("\s+)((?:\w*(?:PRI|SCN)\w+\s*)+)(?=[",);])')
_EMPTY_DEFAULT: Final = re.compile(rb"= \{(?:\{\})?\}(?=\s*[,)])")
_TYPE_ARGUMENT: Final = re.compile(rb"(_[A-Z0-9]+\()(?:(?:unsigned|int|bool|long|short|char|double) ?)+(?=,)")
_OLD_STYLE_POINTER: Final = re.compile(rb"\*(?=\s*\w+\([\w, ]+\)[ ]*\n[ \t]+\w[\w \t*,]*;)")
_MOCK: Final = re.compile(rb"MOCK_(CONST_)?METHOD(\d*)(?:_T)?\s*(" + _ARGS + rb")")
_WRAPPED_HEAD: Final = re.compile(rb"\(((?:\w+[\s*]+)+\w+\s*" + _ARGS + rb")\)")
_NAME_THEN_PARENTHESIS: Final = re.compile(
    rb"\s*(?!" + _KEYWORDS + rb"|if|for|while|switch)[\w:]+\s*[(;=,\[]"
)
_QT: Final = re.compile(rb"\b(?:(?:Q_)?(?:slots|SLOTS)(?=\s*:[^:])|emit(?= [a-z]\w*[(.-])|Q_EMIT\b)")
_QT_SIGNALS: Final = re.compile(rb"\b(?:signals|Q_SIGNALS)(?=\s*:\s*\n)")
_WORD_AT_END: Final = re.compile(rb"(\w+|operator\W+)\s*\Z")
_NOT_A_FUNCTION: Final = re.compile(rb"(?:if|for|while|switch|return|sizeof|case|else|" + _CAPS + rb")\Z")
_LOOK_BACK: Final = 2000  # bytes searched for the parenthesis that opens a parameter list


class Tamed:
    """`functions` maps the line of each `MACRO_FUNCTION` to the macro call that it stands for."""

    def __init__(self, source: bytes) -> None:
        self.functions: dict[int, str] = {}
        source = _ATTRIBUTE.sub(lambda found: blank(found[0]), b"\n" + source)
        source = _DOUBLE_PARENTHESES.sub(lambda m: m[1] + m[2] + b"\n" * _lost_lines(m, 2), source)
        for pattern in (
            _IN_CLASS_HEAD,
            _IN_FORWARD_CLASS,
            _AFTER_VARIABLE,
            _CALLING_CONVENTION,
            _FORMAT_MACRO,
        ):
            source = pattern.sub(_blank_second, source)
        source = _OLD_STYLE_POINTER.sub(b" ", _EMPTY_DEFAULT.sub(b"= 0", source))
        source = _TYPE_ARGUMENT.sub(rb"\g<1>0", _MOCK.sub(_mocked_method, source))
        source = _AFTER_PARAMETERS.sub(_after_parameters, source)
        source = _AROUND_TYPE.sub(rb"\n\1\2", source)
        source, count = _BEFORE_TYPE.subn(_blank_second, source)
        if count:
            source = _BEFORE_TYPE.sub(_blank_second, source)
        if b"Q_OBJECT" in source or b"emit " in source:
            source = _QT_SIGNALS.sub(b"public", _QT.sub(b"", source))
        self._line, self._counted = 0, 0
        self.source = _AT_LINE_START.sub(self._at_line_start, source)[1:]

    def _at_line_start(self, found: re.Match[bytes]) -> bytes:
        """A macro that stands for a whole statement or declaration, or for a function's head."""
        source, (indent, name, args, following) = found.string, found.groups()
        before = source[max(0, found.start() - 200) : found.start()].rstrip()
        if before[-1:] not in (b"", b";", b"{", b"}", b")") and not _ends_with_label_or_macro(before):
            return found[0]
        if args and re.search(rb"(?:class|struct)\s+" + name + rb"\b", source):
            return found[0]  # a constructor
        if following == b"{":
            return self._before_block(found)
        if args:  # it matters only if it has a call in it
            return found[0] + b";" if re.search(rb"\w\s*\(", args) else indent + blank(args)
        on_own_line = source[found.end() : found.end() + 80].lstrip(b" \t")[:1] in (b"\n", b"")
        is_type = not on_own_line or _NAME_THEN_PARENTHESIS.match(source, found.end())
        is_marker = re.search(rb"BEGIN|END|OBJECT", name) and on_own_line
        return found[0] if is_type and not is_marker else indent

    def _before_block(self, found: re.Match[bytes]) -> bytes:
        indent, name, args, _ = found.groups()
        if not args:
            return indent
        if head := _WRAPPED_HEAD.fullmatch(args.strip()):
            return indent + head[1]
        if indent != b"\n" and b"TEST" not in name:
            return indent + b"if (" + name + args + b")"  # a loop or a guard
        self._line += found.string.count(b"\n", self._counted, found.start() + 1)
        self._counted = found.start() + 1
        self.functions[self._line] = (name + args).decode(errors="replace")
        return indent + b"void " + MACRO_FUNCTION.encode() + b"()" + b"\n" * args.count(b"\n")


def _mocked_method(found: re.Match[bytes]) -> bytes:
    """GoogleMock's `MOCK_METHOD1(Name, Result(Arg))` and `MOCK_METHOD(Result, Name, (Arg), (const))`."""
    if found[2]:
        parts = re.fullmatch(
            rb"\(\s*(?P<name>\w+)\s*,(?P<result>[^(]*)(?P<params>" + _ARGS + rb")(?P<rest>\s*)\)", found[3]
        )
    else:
        parts = re.fullmatch(
            rb"\((?P<result>.*?),\s*(?P<name>\w+)\s*,\s*(?P<params>" + _ARGS + rb")(?P<rest>.*)\)",
            found[3],
            re.DOTALL,
        )
    if parts is None:
        return found[0]
    const = b" const" if found[1] or b"const" in parts["rest"] else b""
    method = b" ".join(
        [*parts["result"].split(), parts["name"], *parts["params"].split(), const, b"override {}"]
    )
    return method + b"\n" * found[0].count(b"\n")


def _ends_with_label_or_macro(text: bytes) -> bool:
    return bool(re.search(rb"(?:(?:public|private|protected):|\n[ \t]*" + _CAPS + rb")\Z", text))


def _blank_second(found: re.Match[bytes]) -> bytes:
    return found[1] + blank(found[2])


def _lost_lines(found: re.Match[bytes], kept: int) -> int:
    return found[0].count(b"\n") - found[1].count(b"\n") - found[kept].count(b"\n")


def _after_parameters(found: re.Match[bytes]) -> bytes:
    """`f(x) NOEXCEPT;` loses the macro; `if (x) FAIL(y);` and `(int) LIMIT;` keep theirs."""
    source, position, depth = found.string, found.start(), 1
    floor = max(0, position - _LOOK_BACK)
    while depth and position > floor:
        position = max(source.rfind(b"(", floor, position), source.rfind(b")", floor, position))
        depth += 1 if source[position : position + 1] == b")" else -1
    word = _WORD_AT_END.search(source[max(0, position - 80) : position]) if position > 0 else None
    return _blank_second(found) if word and not _NOT_A_FUNCTION.match(word[1]) else found[0]
