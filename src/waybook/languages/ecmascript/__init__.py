"""TypeScript and JavaScript, with JSX and CommonJS."""

from __future__ import annotations

import re
from typing import Final

from msgspec.structs import replace

from waybook.conventions import TestNames
from waybook.languages import manifests
from waybook.languages.language import (
    Branching,
    Formatting,
    Grammar,
    Language,
    Meaning,
    Modules,
    Privacy,
    Publishing,
    Reflection,
    Unwritten,
)
from waybook.model import Entity


def _package_json(text: str) -> bool | None:
    manifest = manifests.parse_json(text)
    return False if manifest.get("private") in (True, "true") else "name" in manifest or None


def _tag(entity: Entity) -> str:
    """A template writes the component `LineItem` as `line-item`."""
    tag = re.sub(r"(?<=[a-z\d])(?=[A-Z])", "-", entity.name).lower()
    return tag if entity.type != "method" and entity.name[:1].isupper() and "-" in tag else ""


_TSX: Final = Grammar("tree_sitter_typescript", "language_tsx")
JAVASCRIPT: Final = Language(
    name="javascript",
    suffixes=(".js", ".jsx", ".mjs", ".cjs"),
    minified=(".js", ".mjs", ".cjs"),
    interpreters=("node", "nodejs"),
    manifests=(".json", ".babelrc"),
    lowering=f"{__name__}.exports",
    rules=f"{__name__}.rules",
    grammar=_TSX,
    constructors=("constructor",),
    formatting=Formatting(has_two_quotes=True, has_optional_semicolons=True),
    tests=TestNames(
        files=r"tests?\.[cm]?[jt]sx?|[^/]*_spec\.js", any_in_folder=r"\.[cm]?[jt]sx?", never_run=r"\.d\.ts"
    ),
    modules=Modules(index="index", import_runs_code=True),
    privacy=Privacy(
        has_closed_modules=True,
        hooks=r"_(?:read|writev?|transform|flush|final|destroy|construct)|(?:ng|on|before|after)[A-Z]\w*",
    ),
    unwritten=Unwritten(
        names=r"toString|toJSON|valueOf|then|handleEvent|\[?Symbol\..*|\[.*",
        # Next.js, Nuxt, SvelteKit, Remix, Astro and the like.
        export_paths=r"(?:^|/)(?:pages|routes|api|server|functions|middleware|plugins|migrations|composables)/"
        r"|(?:^|/)(?:\+[^/]*|route|page|layout|middleware|hooks\.\w+|instrumentation|gatsby-\w+"
        r"|[^/]*\.(?:config|stories))\.\w+$",
        default_export=r"(?:export default|module\.exports\s*=)\s*(?:async\s+|abstract\s+)?"
        r"(?:function\b[\s*]*|class\s+)?NAME\b|\bNAME as default|\bexports\.NAME\s*=[^=]",
        in_object=r"(?:^|[{,])\s*(?:async\s+|[gs]et\s+)?[*\"']?NAME[\"']?\s*[:(]",
        made_global=r"\b(?:window|self|globalThis)\.NAME\s*=[^=]",
        annotation_word="decorator",
        inert_bases="TypeError",
        sets_prototype=r"inherits\(|Object\.create\(",
    ),
    reflection=Reflection(
        calls_by_name=r"\b(?:this|window|globalThis)\[(?![\"'\d])[^\n;]{1,80}?\]\s*(?:\?\.|!)?\("
        r"|\bReflect\.(?:apply|construct)\(",
        calls_value=r"(?:(?<![\w.])(?:this\.)?(?P<name>[\w$]+)|\])\.(?:call|apply)\(",
        methods=r"\w\[(?![\"'\d])[^\n;]{1,80}?\]\s*(?:\?\.)?\(",
        functions=r"\b(?:window|globalThis)\[",
        module_alias=r"import \* as (\w+) from [^\n]*MODULE",
        in_module=r"MODULE(?:(?<!\wMODULE)\[|\)(?:(?<=values\(MODULE\))|(?<=entries\(MODULE\))))",
        in_templates=_tag,
    ),
    meaning=Meaning(
        functions="function_declaration function_expression generator_function "
        "generator_function_declaration arrow_function method_definition",
        classes="class_body",
        blocks="statement_block class_body",
        parameter_lists="formal_parameters",
        shorthands="shorthand_property_identifier shorthand_property_identifier_pattern",
        locals="variable_declarator.name for_in_statement.left catch_clause.parameter "
        "arrow_function.parameter required_parameter.pattern optional_parameter.pattern",
        patterns="object_pattern.* array_pattern.* rest_pattern.* pair_pattern.value "
        "assignment_pattern.left object_assignment_pattern.left",
        reads_locals=r"\beval\(|\bconstructor\s*\([^)]*\b(?:private|protected|public|readonly)\b|[(,]\s*\$[a-z]\w+\s*[,)]",
        types="type_annotation type_arguments type_parameters type_predicate_annotation "
        "asserts_annotation optional_parameter.?",
        casts="as_expression satisfies_expression non_null_expression",
        annotations="decorator",
        inert=r";$",
        synonyms={"const": "let"},
        empty_returns=("return", "return undefined"),
        strings="string template_string",
        string_forms=("plus",),
        imports=(
            r"^import (?:type )?(?:\w+, *)?\{(?P<names>[^}]*)\} from .(?P<module>[^'\x22]+)",
            r"^import (?:\* as )?(?P<alias>[\w$]+)(?:, *\{[^}]*\})? from .(?P<module>[^'\x22]+)",
            r"^(?:const|let|var) (?:(?P<alias>[\w$]+)|\{(?P<names>[^}]*)\})"
            r" = require\(.(?P<module>[^'\x22]+).\);?$",
        ),
    ),
    branching=Branching(
        around_function=(("", ""), ("({", "})")),
        around_method=(("class A {", "}"), ("({", "})"), ("", "")),
        ifs=("if_statement", "ternary_expression"),
        switches=("switch_statement",),
        cases=("switch_case", "switch_default"),
        before_handler=r"\.catch\(|\bcatchError\(|\.(?:on|once|addEventListener)\([\"']error[\"'],",
        raises={
            "throw_statement": "",
            "call_expression": r"(?:Promise\.)?reject\([^()]|next\((?:new \w*Error|err)",
        },
        assertions={"call_expression": r"(?:console\.|Debug\.)?assert(?:\.\w+)?\("},
        sequences=("statement_block", "else_clause", "expression_statement"),
    ),
    publishing=Publishing(
        manifests={r"(?:package|jsr|deno)\.json": _package_json}, importable=f"{__name__}.importable"
    ),
)
TYPESCRIPT: Final = replace(
    JAVASCRIPT,
    name="typescript",
    family=JAVASCRIPT.name,
    suffixes=(".ts", ".tsx", ".mts", ".cts"),
    minified=(),
    interpreters=("deno", "bun", "ts-node", "tsx"),
    grammar=Grammar("tree_sitter_typescript", "language_typescript"),  # `<T>x` is no tag there
    grammar_by_suffix={".tsx": _TSX},
)
LANGUAGES: Final = (JAVASCRIPT, TYPESCRIPT)
