"""How TypeScript and JavaScript are laid out, and the valid syntax that their grammar lacks."""

from __future__ import annotations

import re
from functools import partial
from typing import Final

from waybook.languages.ecmascript.types import grammar
from waybook.languages.repair import STRING, Layout, Syntax, blanked, hidden, tree

_LAYOUT: Final = Layout(string=rb"`(?:\\[\s\S]|[^`\\])*+`|" + STRING, annotation=rb"@")
_TOP_LEVEL_DEFINITION: Final = re.compile(
    rb"^(?:export|import|function|async function|class|abstract class|const|interface|type|enum) ",
    re.MULTILINE,
)
# Group 1 of each is of no account to the graph. A pattern that starts with a word is found ten times as fast.
_IGNORABLE: Final = (
    rb"(in(?<=[<,\s]in)(?: out)?) (?=[A-Z_]\w*+(?: extends\b| =|,|>))",  # <in T, out U>
    rb"(out)(?<=[<,\s]out) (?=[A-Z_]\w*+(?: extends\b| =|,|>))",
    rb"export(?<!\wexport) ++(type) *+\*",
    rb"import(?<!\wimport) ++(defer(?= ++\*)|source(?= ++[\w$]++ ++from\b))",
    rb"""from(?<!\wfrom) *+["'][^"'\n]*+["'] *+((?:with|assert) *+\{[^{}]*+\})""",
    rb"abstract(?<!\wabstract) ++(override) ++(?=[\w$#])",
)
_ACCESSOR: Final = rb"\b(?:static|override|abstract|private|protected|public) ++(accessor) ++(?=[\w$#])"
# Group 1 of each is a name that the grammar takes for a keyword.
_NAMES: Final = (
    rb"(?m)^[ \t]*+(in(?:stanceof)?(?:[\d_$]|(?=\??[:(<]))|abstract(?=\??:))",  # a member, after no semicolon
    rb"[\[,.]\s*+(any|boolean|never|number|object|string|symbol|unknown)\??:",  # [symbol: string]
    *(rb"(%b)(?<!\w%b)(?=\.\w| *+[=<)\]])" % (word, word) for word in (b"unique", b"using", b"abstract")),
)
_FOR_USING: Final = re.compile(rb"using(?<=for \(using)(?= [\w$])")
# `typeof import("./m")` and `import("./m").Type` become a name, which `Types.type_path` knows by its text.
_IMPORT_TYPE: Final = re.compile(
    rb"""import(?:(?<=typeof import)|(?=\([^()]*+\)\.[A-Z]))(\(\s*+["'][^()]*+\))"""
)
_GENERIC_SIGNATURE: Final = re.compile(
    rb"\n[ \t]++<(?:[ \t\r]*+(?=\n|\Z)|(?:const )?[A-Z]\w*+(?: extends\b| =|,|>\())"
)
_ENDS_A_TYPE: Final = re.compile(rb"""[\w>)\]}"']""")


def syntax(jsx: bool) -> Syntax:
    return Syntax(grammar(jsx), _LAYOUT, partial(_masked, jsx=jsx), _TOP_LEVEL_DEFINITION)


def _masked(source: bytes, jsx: bool) -> bytes:
    code = hidden(source, (*_IGNORABLE, _ACCESSOR) if b"accessor" in source else _IGNORABLE)
    for pattern in _NAMES:
        for found in re.finditer(pattern, source):
            code[found.start(1)] = ord("_")
    text = _IMPORT_TYPE.sub(
        lambda found: b"IMPORT" + blanked(found[1]), _FOR_USING.sub(b"const", bytes(code))
    )
    text = _with_signatures_apart(text)
    return _without_ampersands_in_text(text) if jsx and b"&" in text else text


def _with_signatures_apart(source: bytes) -> bytes:
    """With no semicolon before it, `<T>(value: T): T` is read as part of the type on the line above."""
    text = bytearray(source)
    for found in _GENERIC_SIGNATURE.finditer(source):
        if _ENDS_A_TYPE.match(_code_before(source, found.start())[-1:]):
            text[found.start() + 1] = ord(";")
    return bytes(text)


def _code_before(source: bytes, end: int) -> bytes:
    """The last line up to `end` that is more than a comment."""
    while end > 0:
        start = source.rfind(b"\n", 0, end)
        code = source[start + 1 : end].partition(b" //")[0].strip()
        if code and not code.startswith((b"//", b"/*", b"*")):
            return code
        end = start
    return b""


def _without_ampersands_in_text(source: bytes) -> bytes:
    """The grammar wants an entity after `&` in JSX. `|` fits wherever `&` does, so it shows what is text."""
    root = tree(grammar(jsx=True), source.replace(b"&", b"|"))
    code = bytearray(source)
    for found in re.finditer(b"&", source):
        node = root.descendant_for_byte_range(*found.span())
        if node is not None and node.type in ("jsx_text", "string_fragment"):
            code[found.start()] = ord("|")
    return bytes(code)
