"""How each language in outline is written: a tree-sitter query, with these captures.

| Capture | Is |
|---|---|
| `@function`, `@class`, `@interface`, `@module`, `@variable`, `@type` | A definition, named by the match's `@name`, and of its `@owner` |
| `@package` | As `@module`, but all that follows is in it |
| `@call`, `@use` | A name that is called or only used, after the match's `@qualifier` |
| `@import` | A path or a module's name, which the match's `@alias` stands for |

A name may hold its qualifier itself, as in `Shop::Cart::add`. Captures that start with `_` are for tests.
"""

from __future__ import annotations

from typing import Final, Literal, NamedTuple

from waybook.languages.language import Grammar, in_the_pack


class Table(NamedTuple):
    """`reach` is how far a bare name is sought, beyond its own file: in what that imports, in its folder, or
    everywhere. With `has_objects`, a qualifier that names nothing may be any object. With `joins_names`, all
    of a match's names are one, as the parts of a selector are. With no `grammar`, a module has patterns."""

    grammar: Grammar | None
    query: str
    reach: Literal["imports", "folder", "everywhere"] = "imports"
    has_objects: bool = False
    ignores_case: bool = False
    joins_names: str = ""
    separator: str = r"\."  # a pattern for what is between a qualifier and a name


# ruff: noqa: E501  a query reads best with a pattern on each line
TABLES: Final = {
    "clojure": Table(
        in_the_pack("clojure"),
        """
        (list_lit . (sym_lit) @_ns . (sym_lit name: (_) @name) (#eq? @_ns "ns")) @package
        (list_lit . (sym_lit) @_f . (sym_lit name: (_) @name) (#match? @_f "^def(n-?|macro|multi|method|test)$")) @function
        (list_lit . (sym_lit) @_t . (sym_lit name: (_) @name) (#match? @_t "^def(protocol|record|type)$")) @class
        (source (list_lit . (sym_lit) @_v . (sym_lit name: (_) @name) (#match? @_v "^def(once)?$")) @variable)
        (vec_lit . (sym_lit) @import (kwd_lit) @_as . (sym_lit) @alias (#eq? @_as ":as"))
        (vec_lit . (sym_lit) @import (kwd_lit) @_refer (#eq? @_refer ":refer"))
        ([(list_lit . (sym_lit) @call) (anon_fn_lit . (sym_lit) @call)])
        """,
        separator="/",
    ),
    "elixir": Table(
        Grammar("tree_sitter_elixir"),
        """
        (call target: (identifier) @_m (arguments . (alias) @name) (#match? @_m "^def(module|protocol|impl)$")) @module
        (call target: (identifier) @_f (arguments . [(identifier) @name (call target: (identifier) @name)
          (binary_operator left: (call target: (identifier) @name) operator: "when")])
          (#match? @_f "^def(p|macrop?|guardp?|delegate)?$")) @function
        (call target: (identifier) @_i (arguments . (alias) @import) (#match? @_i "^(import|use)$"))
        (call target: (identifier) @_a (arguments (alias) @import (keywords (pair value: (alias) @alias))) (#eq? @_a "alias"))
        (call target: [(identifier) @call (dot left: [(alias) (atom)] @qualifier right: (identifier) @call)])
        (binary_operator operator: "|>" right: (identifier) @call)
        (unary_operator operator: "&" operand: (binary_operator left: (identifier) @call operator: "/"))
        """,
    ),
    "erlang": Table(
        in_the_pack("erlang"),
        """
        (module_attribute name: (atom) @name) @package
        (fun_decl clause: (function_clause name: (atom) @name)) @function
        (record_decl name: (atom) @name) @type
        [(pp_include file: (string) @import) (import_attribute module: (atom) @import)]
        (call expr: [(atom) @call (remote module: (remote_module module: (_) @qualifier) fun: (atom) @call)])
        (internal_fun fun: (atom) @call)
        """,
    ),
    "fortran": Table(
        in_the_pack("fortran"),
        """
        (module (module_statement (name) @name)) @module
        [(subroutine (subroutine_statement name: (_) @name)) (function (function_statement name: (_) @name))
         (program (program_statement (name) @name))] @function
        (derived_type_definition (derived_type_statement (type_name) @name)) @class
        (use_statement (module_name) @import)
        (subroutine_call subroutine: [(identifier) @call (derived_type_member_expression . (_) @qualifier (type_member) @call)])
        (call_expression . (identifier) @call)
        """,
        reach="everywhere",
        has_objects=True,
        ignores_case=True,
    ),
    "fsharp": Table(
        in_the_pack("fsharp"),
        """
        [(named_module name: (_) @name) (module_defn (identifier) @name)] @module
        (type_definition (_ (type_name type_name: (_) @name))) @class
        (function_or_value_defn (function_declaration_left . (access_modifier)? . (identifier) @name)) @function
        (member_defn (method_or_prop_defn name: (property_or_ident (identifier) @name .))) @function
        (import_decl (long_identifier) @import)
        (application_expression . (long_identifier_or_op) @call)
        (infix_expression (infix_op) @_pipe . (long_identifier_or_op) @call (#eq? @_pipe "|>"))
        """,
        reach="everywhere",
        has_objects=True,
    ),
    "groovy": Table(None, "", has_objects=True),
    "haskell": Table(
        in_the_pack("haskell"),
        """
        (header module: (_) @name) @package
        (declarations [(function name: (variable) @name) (bind name: (variable) @name) (signature name: (variable) @name)] @function)
        (instance_declarations [(function name: (variable) @name) (bind name: (variable) @name)] @function)
        (class_declarations (signature name: (variable) @name) @function)
        [(data_type name: (name) @name) (newtype name: (name) @name)] @type
        (class name: (name) @name) @interface
        (import module: (_) @import alias: (_)? @alias)
        [(apply function: [(variable) (qualified)] @call) (infix_id [(variable) (qualified)] @call)]
        (infix left_operand: [(variable) (qualified)] @call operator: (operator) @_op (#any-of? @_op "$" "." "<$>"))
        (infix operator: (operator) @_op right_operand: [(variable) (qualified)] @call (#any-of? @_op "." ">>="))
        """,
    ),
    "julia": Table(
        in_the_pack("julia"),
        """
        (module_definition name: (_) @name) @module
        ([(function_definition (signature [(call_expression . (_) @name) (_ . (call_expression . (_) @name))
            (_ . (_ . (call_expression . (_) @name)))]))
          (macro_definition (signature (call_expression . (_) @name)))
          (assignment . [(call_expression . (_) @name) (where_expression . (call_expression . (_) @name))])] @function)
        (struct_definition (type_head [(identifier) @name (_ . (identifier) @name) (_ . (_ . (identifier) @name))])) @class
        (call_expression . (identifier) @_i (argument_list (string_literal) @import) (#eq? @_i "include"))
        [(call_expression . [(identifier) (field_expression)] @call) (broadcast_call_expression . (identifier) @call)
         (macro_identifier (identifier) @call)]
        """,
        reach="everywhere",
    ),
    "lua": Table(
        Grammar("tree_sitter_lua"),
        """
        (function_declaration name: (_) @name) @function
        (assignment_statement (variable_list . name: (_) @name) (expression_list . value: (function_definition))) @function
        (field name: (identifier) @name value: (function_definition)) @function
        (assignment_statement (variable_list . (identifier) @alias)
          (expression_list . (function_call name: (_) @_r arguments: (_ (string) @import))) (#eq? @_r "require"))
        (function_call name: (identifier) @_r arguments: (_ (string) @import) (#eq? @_r "require"))
        (function_call name: [(identifier) @call (_ table: (_) @qualifier [field: (_) method: (_)] @call)])
        """,
        reach="everywhere",
        has_objects=True,
        separator="[.:]",
    ),
    "nix": Table(
        in_the_pack("nix"),
        """
        (binding attrpath: (attrpath) @name expression: (function_expression)) @function
        (path_expression) @import
        (apply_expression function: [(variable_expression) (select_expression)] @call)
        """,
        has_objects=True,
    ),
    "objective-c": Table(
        Grammar("tree_sitter_objc"),
        """
        (class_implementation "@implementation" . (identifier) @name) @class
        (protocol_declaration "@protocol" . (identifier) @name) @interface
        (method_definition (identifier) @name) @function
        (function_definition declarator: [(function_declarator declarator: (identifier) @name)
          (_ (function_declarator declarator: (identifier) @name))]) @function
        (preproc_include path: (string_literal) @import)
        (call_expression function: (identifier) @call)
        (message_expression receiver: (_) @qualifier method: (identifier) @call) @_whole
        """,
        reach="everywhere",
        has_objects=True,
        joins_names=":",
    ),
    "ocaml": Table(
        in_the_pack("ocaml"),
        """
        (module_binding (module_name) @name body: [(structure) (functor)]) @module
        (let_binding pattern: (value_name) @name [(parameter) body: (fun_expression) body: (function_expression)]) @function
        (method_definition (method_name) @name) @function
        (type_binding name: (type_constructor) @name) @type
        (class_binding (class_name) @name) @class
        [(open_module (module_path) @import) (module_binding (module_name) @alias body: (module_path) @import)]
        (application_expression function: (value_path) @call)
        (infix_expression operator: (_) @_pipe right: (value_path) @call (#eq? @_pipe "|>"))
        """,
    ),
    "pascal": Table(
        in_the_pack("pascal"),
        """
        (defProc header: (declProc name: (_) @name)) @function
        (declType name: (identifier) @name type: [(declClass) (declIntf)]) @class
        (declUses (moduleName) @import)
        [(exprCall entity: [(identifier) (exprDot)] @call) (statement . [(identifier) (exprDot)] @call)]
        """,
        has_objects=True,
        ignores_case=True,
    ),
    "perl": Table(
        in_the_pack("perl"),
        """
        (package_statement name: (_) @name) @package
        (subroutine_declaration_statement name: (_) @name) @function
        [(use_statement module: (_) @import) (require_expression [(bareword) (string_literal) (interpolated_string_literal)] @import)]
        [(function_call_expression function: (_) @call) (ambiguous_function_call_expression function: (_) @call)]
        (method_call_expression invocant: (_) @qualifier method: (_) @call)
        """,
        has_objects=True,
        separator="::",
    ),
    "powershell": Table(
        in_the_pack("powershell"),
        """
        [(function_statement (function_name) @name) (class_method_definition (simple_name) @name)] @function
        (class_statement . (simple_name) @name) @class
        (command (command_invokation_operator) command_name: (_) @import)
        (command command_name: (command_name) @call)
        (invokation_expression . (_) @qualifier (member_name) @call)
        """,
        reach="everywhere",
        has_objects=True,
        ignores_case=True,
        separator=":",
    ),
    "shell": Table(
        Grammar("tree_sitter_bash"),
        """
        (function_definition name: (_) @name) @function
        (command name: (_) @_s . argument: (_) @import (#any-of? @_s "source" "."))
        (command name: (command_name (word) @call))
        """,
        reach="everywhere",
        separator="(?!)",
    ),
    "solidity": Table(
        in_the_pack("solidity"),
        """
        [(contract_declaration name: (_) @name) (library_declaration name: (_) @name)] @class
        (interface_declaration name: (_) @name) @interface
        [(function_definition name: (_) @name) (modifier_definition name: (_) @name) (event_definition name: (_) @name)
         (constructor_definition "constructor" @name)] @function
        (struct_declaration name: (_) @name) @type
        (import_directive source: (_) @import)
        (call_expression function: (expression [(identifier) @call (member_expression object: (_) @qualifier property: (_) @call)]))
        [(modifier_invocation . (identifier) @call) (emit_statement name: (_) @call)]
        """,
        has_objects=True,
    ),
    "sql": Table(None, "", reach="everywhere", ignores_case=True),
    "terraform": Table(
        in_the_pack("hcl"),
        """
        (config_file (body (block . (identifier) @_r . (string_lit) @owner . (string_lit) @name) @variable
          (#any-of? @_r "resource" "data")))
        (config_file (body (block . (identifier) @owner . (string_lit) @name . (block_start)) @variable))
        (block . (identifier) @owner (body (attribute . (identifier) @name) @variable) (#eq? @owner "locals"))
        (attribute (identifier) @_s (expression) @import (#eq? @_s "source"))
        (_ (variable_expr) @qualifier . (get_attr (identifier) @use) (#not-eq? @qualifier "data"))
        (_ (variable_expr) @_d . (get_attr (identifier) @qualifier) . (get_attr (identifier) @use) (#eq? @_d "data"))
        """,
        reach="folder",
    ),
    "zig": Table(
        Grammar("tree_sitter_zig"),
        """
        [(function_declaration name: (_) @name) (test_declaration [(string) (identifier)] @name)] @function
        (variable_declaration . (identifier) @name [(struct_declaration) (enum_declaration) (union_declaration)]) @class
        (variable_declaration . (identifier) @alias (builtin_function (builtin_identifier) @_i (arguments (string) @import))
          (#eq? @_i "@import"))
        (call_expression function: [(identifier) @call (field_expression object: (_) @qualifier member: (_) @call)])
        """,
        has_objects=True,
    ),
}
