"""All that the rest of waybook knows of a language: one record, which its package declares.

    Language(name="lua", suffixes=(".lua",), lowering=f"{__name__}.chunks", rules=f"{__name__}.rules")

is enough to index one; the other fields make answers better. Every command loads every record, so a record
names its modules and does not import them, and its patterns are text. An empty field means "has none".
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Final, Literal

from msgspec import Struct

from waybook.conventions import TestNames
from waybook.model import Entity, LanguageTier

if TYPE_CHECKING:
    from waybook.languages.embedded.excerpts import Excerpt
    from waybook.languages.importable import Importable
    from waybook.resolve.facts import Facts
    from waybook.resolve.rules import Rules

NEVER: Final = "(?!)"  # the pattern that matches nothing
_PACK: Final = "tree_sitter_language_pack"
FILE_STEM: Final = "__file__"
Publishes = Callable[[str], bool | None]  # from a manifest's text; None if it does not say


class Grammar(Struct, frozen=True):
    """Where a tree-sitter grammar comes from: `module.function(*arguments)`."""

    module: str
    function: str = "language"
    arguments: tuple[str, ...] = ()


class Extra(Struct, frozen=True, kw_only=True):
    """The optional dependency without which a language's files are only counted, under `title`."""

    name: str
    module: str
    title: str


class Formatting(Struct, frozen=True, kw_only=True):
    """What `tokens.py` takes for layout. Lessons keep hashes that depend on it, so it must never change."""

    has_two_quotes: bool = False  # 'a' is "a"
    has_optional_semicolons: bool = False
    has_indented_blocks: bool = False
    has_docstrings: bool = False


class Meaning(Struct, frozen=True, kw_only=True):
    """Which of its grammar's nodes can alter behaviour, for `statements.py`. Unless it says otherwise, a
    field is words: types of node, or slots. `a.b` is the field `b` of an `a`, `a.*` any child of one,
    `a.?` its keyword `?`, and `a.<-` also what stands before that operator."""

    functions: str = ""
    classes: str = ""  # what is declared in these is a member, even inside a function
    blocks: str = ""  # their children are statements
    parameter_lists: str = ""
    names: str = "identifier"
    members: str = ""  # slots where a name is no variable: after a dot, or an argument's keyword
    shorthands: str = ""  # a name that is both a key and a variable
    locals: str = ""  # slots that declare one
    parameters: str = ""  # slots that declare a name that others can use, as in `f(rate=2)`
    patterns: str = ""  # slots that declare what their parent does
    reads_locals: str = NEVER  # a pattern, in a function for which the names of locals matter
    types: str = ""  # in a function, these are erased before it runs
    casts: str = ""  # these are their first child
    cast_call: str = ""  # the qualified name of a function that returns its second argument
    annotations: str = ""  # one that is not inert may read the types and names of parameters
    inert: str = NEVER  # a pattern for an annotation or a statement that does nothing at run time
    synonyms: Mapping[str, str] = {}  # for a node's text, another that means the same
    empty_returns: tuple[str, ...] = ()  # what ends a function as its last line does; the plainest first
    strings: str = ""
    raw_strings: str = NEVER  # a pattern for the opening of one in which a backslash is itself
    idle_prefixes: str = ""  # the letters before a quote that leave a string's type alone
    # How else a string with values in it is written: "a" "b", "%s" % a, "{}".format(a), "a" + b.
    string_forms: tuple[Literal["adjacent", "percent", "format", "plus"], ...] = ()
    # Patterns with a `module`, and with an `alias` for it or `names` from it, such as `a, b as c`.
    imports: tuple[str, ...] = ()


class Modules(Struct, frozen=True, kw_only=True):
    """How people name a file's code, and what importing it does."""

    separator: str = "."
    files: tuple[str, ...] = ()  # where the module `a.b` may be, with `{}` for `a/b`
    root: str = ""  # what a name may start with for the project itself, such as `crate`
    index: str = ""  # the stem of the file that stands for its folder
    spelled: Callable[[str], str] = str  # a path without its suffix, as a qualified name has it
    # Where a name may hold any character: a pattern for its `owner` and `name`, and whether an owner fits.
    whole_name: str = NEVER
    is_owner: Callable[[str | None, Entity], bool] = lambda owner, entity: True
    import_runs_code: bool = False
    import_runs_definitions: bool = False  # their decorators and defaults, and the bodies of classes
    reexported_in: str = ""  # the only files whose imports others take up, as a path's ending


class Privacy(Struct, frozen=True, kw_only=True):
    """Who can name what is private."""

    # The source files that can. A `class` may have parts in several files.
    reach: Literal["file", "class", "folder", "subfolders", "anywhere"] = "file"
    named_in: str = ""  # the other files that can, as a pattern for paths; by default, all
    has_closed_modules: bool = False  # no other file can, unless it is a member of a class
    level: str = "private"  # the visibility that counts as private
    hides_members: bool = True  # if not, a base or a library may still call a private one
    by_name: Callable[[Entity], bool] = lambda entity: False  # where that is all that says so
    internal_names: str = NEVER  # by convention, for no other package and no base class
    hooks: str = NEVER  # the private methods that well-known bases call


class Unwritten(Struct, frozen=True, kw_only=True):
    """How code is reached with no call written. In a pattern, `NAME` stands for the definition's name."""

    names: str = NEVER  # that the language or a library calls
    special_methods: str = NEVER  # those of them that may run wherever an object of the class is
    paths: str = NEVER  # of files whose public functions a framework finds
    export_paths: str = ""  # of files whose exports a framework loads, if no code imports them
    default_export: str = ""  # in its file
    made_global: str = ""  # in its file
    export_marker: str = ""  # before a function's parameters
    is_property: Callable[[Entity], bool] = lambda method: False
    annotation_word: str = "annotation"
    inert_annotations: str = ""  # words: these tell the compiler something or wrap, and call nothing
    inert_bases: str = ""  # words: these call none of a subclass's methods
    other_bases: str = ""  # in a class: its group names what acts as a base and is none, such as a metaclass
    in_object: str = ""  # on the first line of a function that is a member of an object literal
    sets_prototype: str = ""  # in a file that gives a prototype a base
    marks_implicit: str = NEVER  # starts the signature of what the compiler passes or applies by its type
    has_implicit_interfaces: bool = False
    impl_block: str = ""  # opens a block of methods, with the groups `indent` and `annotations`
    reopens_classes: bool = False
    passes_classes: bool = False  # what is given a class often calls its static methods


class Reflection(Struct, frozen=True, kw_only=True):
    """How code is named by text."""

    methods: str = ""  # calls one by a computed name, in its own file or a base's
    functions: str = ""  # the same, in its own file
    in_module: str = ""  # the same, in a file that imports its `MODULE`
    module_alias: str = ""  # where a file names its `MODULE` itself: the group is that name
    # In a function's source, for where a chain breaks. A group `name` is the variable that is called.
    calls_by_name: str = NEVER  # calls, or looks up in order to call, by a computed name
    calls_value: str = NEVER  # calls a function that is held as a value, in a way that looks like a method
    pasting: str = NEVER  # after the start of a name, joins the rest to it
    has_symbols: bool = False  # `:save`
    export_list: str = NEVER  # ends just before a string that only exports a name
    loaded_by: str = ""  # in another language's file, loads a function of this one by its name
    in_templates: Callable[[Entity], str] = lambda entity: ""  # another spelling of its name


class Branching(Struct, frozen=True, kw_only=True):
    """Which of its grammar's nodes make a call conditional. A mapping gives, for a node's type, a pattern
    for the start of its text."""

    # What to put before and after a definition's lines, so that they parse alone. They are tried in turn.
    around_function: tuple[tuple[str, str], ...] = (("", ""),)
    around_method: tuple[tuple[str, str], ...] = (("", ""),)
    ifs: tuple[str, ...] = ()  # with a `condition` and an `alternative`, as fields or after their keywords
    negations: tuple[str, ...] = ()  # the keywords that turn one of those round, such as `unless`
    short_circuits: tuple[str, ...] = ("binary_expression",)  # `a && b()`
    switches: tuple[str, ...] = ()
    cases: tuple[str, ...] = ()
    handlers: tuple[str, ...] = ("catch_clause",)
    before_handler: str = NEVER  # ends just before code that is given as a handler: `.catch(`
    before_debug: str = NEVER  # ends just before code that only a debug build has
    raises: Mapping[str, str] = {}  # also a return of what is plainly an error
    assertions: Mapping[str, str] = {}
    exits: tuple[str, ...] = ("return_statement", "break_statement", "continue_statement")
    sequences: tuple[str, ...] = ()  # the nodes that end as their last child does, such as a block
    directives: tuple[str, str, str] = ("", "", "")  # `#if`, `#else` and `#endif`, if they are only siblings
    failed: str = NEVER  # a whole test that is true after a failure, beside those that all languages have
    succeeded: str = NEVER  # one that is false then


class Publishing(Struct, frozen=True, kw_only=True):
    """Whether others can install the package that a file is in."""

    manifests: Mapping[str, Publishes] = {}  # by a pattern for the file's name
    in_source: tuple[str, ...] = ()  # parts of the names of those that are source files themselves
    inside_only: str = NEVER  # paths that are no part of it
    program: str = ""  # in a file that nothing can import
    # From a manifest's text, and a test for a path beside it.
    has_library: Callable[[str, Callable[[str], bool]], bool] = lambda text, exists: True
    importable: str = ""  # the module with its `IMPORTABLE`, if calls from other repositories are followed

    def load_importable(self) -> Importable | None:
        return import_module(self.importable).IMPORTABLE if self.importable else None


class Language(Struct, frozen=True, kw_only=True, eq=False):
    name: str  # as `lower` gives it, in `Interface.language`
    family: str = ""  # the name of those that it calls and shares rules with, if that is not its own
    suffixes: tuple[str, ...] = ()  # in lower case; a script has the first
    only_at: Mapping[str, str] = {}  # for a suffix that other files have too, a pattern for the whole path
    # For a suffix that does not tell the language, such as `.html`: a cheap test of a file's source. Records
    # that share one are asked by `claim_order`, lowest first. A file that none claims is not indexed.
    claims: Callable[[bytes], bool] | None = None
    claim_order: int = 0  # 0 for a server's templates, which may hold scripts and a browser's templates
    # A template, or markup around code. Such a file is indexed, and is also searched for names, masked and
    # fingerprinted like one that is not. So its record has no `grammar` and no `formatting`.
    is_partly_read: bool = False
    is_outline: bool = False  # its calls are matched by name, with no types
    has_excerpt: bool = False  # its `lowering` has `excerpt(text, suffix)`, for the code that it embeds
    is_named_by_file: bool = False  # a definition named `FILE_STEM` takes the name of its file
    minified: tuple[str, ...] = ()  # the suffixes of files that may be
    interpreters: tuple[str, ...] = ()  # in a shebang
    manifests: tuple[str, ...] = ()  # the endings of the files that its rules may ask to read
    lowering: str = ""  # the module with `lower(source, suffix)`
    rules: str = ""  # the module with `RULES`
    grammar: Grammar | None = None  # for reading at query time; fingerprints depend on the choice
    grammar_by_suffix: Mapping[str, Grammar] = {}
    extra: Extra | None = None
    is_document: bool = False
    constructors: tuple[str, ...] = ()  # their names, other than the class's own
    entry_points: tuple[str, ...] = ("main",)  # the names of functions or files
    formatting: Formatting = Formatting()
    meaning: Meaning = Meaning()
    tests: TestNames = TestNames()
    modules: Modules = Modules()
    privacy: Privacy = Privacy()
    unwritten: Unwritten = Unwritten()
    reflection: Reflection = Reflection()
    branching: Branching = Branching()
    publishing: Publishing = Publishing()

    @property
    def tier(self) -> LanguageTier:
        if self.is_outline:
            return "outline"
        return "partial" if self.is_partly_read or self.is_document else "resolved"

    def lower(self, source: bytes, suffix: str) -> Facts:
        """The facts of a file in UTF-8 with LF line ends. They depend on nothing but the arguments."""
        facts: Facts = import_module(self.lowering).lower(source, suffix)
        return facts

    def excerpt(self, text: str, suffix: str) -> Excerpt:
        excerpt: Excerpt = import_module(self.lowering).excerpt(text, suffix)
        return excerpt

    def load_rules(self) -> Rules:
        rules: Rules = import_module(self.rules).RULES
        return rules

    def is_installed(self) -> bool:
        return self.extra is None or _has_module(self.extra.module)


@cache
def _has_module(name: str) -> bool:
    return find_spec(name) is not None


def in_the_pack(name: str) -> Grammar:
    return Grammar(_PACK, "get_language", (name,))


def needs_the_pack(title: str) -> Extra:
    return Extra(name="languages", module=_PACK, title=title)


def by_patterns(published: str = "", private: str = NEVER) -> Publishes:
    """For a manifest that is a program or has a format of its own: a pattern for each answer."""
    return lambda text: False if re.search(private, text) else bool(re.search(published, text)) or None


def property_name(entity: Entity) -> str:
    """A template writes `getTotal()` as `total`."""
    getter = re.fullmatch(r"(?:get|is|set)([A-Z])(\w*)", entity.name)
    return getter[1].lower() + getter[2] if getter else ""
