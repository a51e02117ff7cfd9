"""The supported languages, and look-ups among their records (`language.py`)."""

from __future__ import annotations

import posixpath
import re
from importlib import import_module
from typing import Final

from waybook import conventions
from waybook.languages.language import Language

# Each declares its `LANGUAGES`.
_PACKAGES: Final = (
    "cfamily",
    "csharp",
    "dart",
    "documents",
    "ecmascript",
    "embedded",
    "go",
    "graphql",
    "jvm.java",
    "jvm.kotlin",
    "jvm.mappers",
    "jvm.scala",
    "outline",
    "php",
    "protobuf",
    "python",
    "r",
    "ruby",
    "rust",
    "swift",
    "templates",
)
LANGUAGES: Final[tuple[Language, ...]] = tuple(
    language for package in _PACKAGES for language in import_module(f"{__name__}.{package}").LANGUAGES
)
conventions.set_test_names(language.tests for language in LANGUAGES)

MANIFEST_SUFFIXES: Final = tuple(dict.fromkeys(name for each in LANGUAGES for name in each.manifests))
CONSTRUCTORS: Final = frozenset(name for each in LANGUAGES for name in each.constructors)
SHEBANG_BYTES: Final = 200
_UNKNOWN: Final = Language(name="")
_BY_NAME: Final = {each.name: each for each in LANGUAGES}
_BY_SUFFIX: Final = {suffix: each for each in LANGUAGES if not each.claims for suffix in each.suffixes}
_DOUBLE_SUFFIXES: Final = tuple(suffix for suffix in _BY_SUFFIX if suffix.count(".") == 2)
_CLAIMANTS: Final = sorted((each for each in LANGUAGES if each.claims), key=lambda each: each.claim_order)
_CLAIMED_SUFFIXES: Final = frozenset(suffix for each in _CLAIMANTS for suffix in each.suffixes)
_BY_INTERPRETER: Final = {name.encode(): each for each in LANGUAGES for name in each.interpreters}
_SHEBANG: Final = rb"(?:\xef\xbb\xbf)?#!.*?[/ ](%b)[\d.]*(?:\s|$)" % b"|".join(
    map(re.escape, _BY_INTERPRETER)
)


def language_named(name: str) -> Language:
    """For any other name, such as that of a file that is not indexed, a record with only the defaults."""
    return _BY_NAME.get(name, _UNKNOWN)


def language_for(suffix: str) -> Language:
    """The one that lowers every such file. That may find it to be in another of the family, as with `.h`."""
    return _BY_SUFFIX.get(suffix, _UNKNOWN)


def needs_claim(suffix: str) -> bool:
    """Whether only a file's source tells its language, if it has one."""
    return suffix in _CLAIMED_SUFFIXES


def claimant(suffix: str, source: bytes) -> Language | None:
    asked = (each for each in _CLAIMANTS if suffix in each.suffixes and each.is_installed())
    return next((each for each in asked if each.claims and each.claims(source)), None)


def family_of(language: str) -> str:
    """Equal for the languages that call each other by name."""
    return language_named(language).family or language


def family_at(path: str) -> str:
    """Going by the suffix, so it is empty for a script, and for a file that must be claimed."""
    return family_of(language_for(suffix_of(path)).name)


def suffix_of(path: str) -> str:
    """The last one, unless a record has a double one, such as `.blade.php`."""
    if (name := path.lower()).endswith(_DOUBLE_SUFFIXES):
        return name[name.rindex(".", 0, name.rindex(".")) :]
    return posixpath.splitext(name)[1]


def suffix_for(path: str, language: str) -> str:
    """That of an indexed file, or the one that a script would have."""
    return suffix_of(path) or next(iter(language_named(language).suffixes), "")


def script_suffix(data: bytes) -> str:
    """The suffix of the language that a shebang names; empty if it is none that is indexed."""
    found = re.match(_SHEBANG, data[:SHEBANG_BYTES])
    language = _BY_INTERPRETER[found[1]] if found else None
    return language.suffixes[0] if language and language.is_installed() else ""


def is_source(path: str) -> bool:
    """Whether it is given to a parser, which may still leave it unclaimed."""
    dot = path.rfind(".")
    suffix = path[dot:].lower()
    language = _UNKNOWN if suffix in _CLAIMED_SUFFIXES else _BY_SUFFIX.get(suffix)
    if language is None or ((not dot or path[dot - 1] in "./") and not suffix_of(path)):
        return False
    if (language is _UNKNOWN or language.is_outline) and (
        path.endswith(MANIFEST_SUFFIXES) or conventions.holds(path) in conventions.UNREAD
    ):
        return False  # `pom.xml` and `secrets.xml` are not offered for a claim
    if suffix in language.only_at and not re.fullmatch(language.only_at[suffix], path):
        return False
    return language.is_installed()


def is_document(path: str) -> bool:
    return language_for(suffix_of(path)).is_document and is_source(path)


def is_wanted(path: str) -> bool:
    """Whether it is a source file or a manifest."""
    return is_source(path) or path.endswith(MANIFEST_SUFFIXES)


def module_files(name: str) -> list[str]:
    """How the path of a module may end: `shop/cart.py` for `shop.cart`, `shop/cart.rs` for `shop::cart`."""
    known = [each.modules for each in LANGUAGES if each.modules.files]
    separator = max((each.separator for each in known if each.separator in name), key=len, default=".")
    return [
        file.format(name.removeprefix(each.root and each.root + separator).replace(separator, "/"))
        for each in known
        if each.separator == separator
        for file in each.files
    ]
