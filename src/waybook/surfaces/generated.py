"""An operation's command, made from its declaration."""

from __future__ import annotations

import os
import sys
from typing import Any, Final

import click

from waybook.operations.declaration import MAX_TEXT, REQUIRED, Operation, Parameter
from waybook.settings import fields_in
from waybook.surfaces import batch
from waybook.surfaces.terminal import JSON_HELP, new_page, open_book, print_json
from waybook.text import decode

_TYPES: Final = {"integer": click.INT, "number": click.FLOAT}


def command_for(operation: Operation) -> click.Command:
    def run(as_json: bool, **given: Any) -> None:
        arguments = {p.name: given[p.name] for p in operation.parameters if given[p.name] not in (None, ())}
        book = open_book(as_json)
        for parameter in operation.parameters:
            if parameter.name in arguments:
                arguments[parameter.name] = _decoded(parameter, arguments[parameter.name])
        if as_json:
            print_json(book.call(operation.name, arguments))
        else:
            click.echo(book.describe(operation.name, arguments, new_page()))

    params = [_parameter(parameter, operation) for parameter in operation.parameters]
    params.append(click.Option(["--json", "as_json"], is_flag=True, help=JSON_HELP))
    arguments = [
        f"{p.name.upper()}: {p.help}"
        for p, own in zip(operation.parameters, params, strict=False)
        if isinstance(own, click.Argument)
    ]
    text = "\n\n".join([operation.help, *arguments])
    # So that a negative number is an argument, and not an unknown option.
    settings = {
        "ignore_unknown_options": any(
            p.default is REQUIRED and p.name == "polarity" for p in operation.parameters
        )
    }
    return click.Command(operation.command.split()[-1], settings, callback=run, params=params, help=text)


def _decoded(parameter: Parameter, given: Any) -> Any:
    """An object is JSON, or NAME=VALUE pairs. Commas part a list's choices. Long text may come from `-`."""
    schema = parameter.schema
    if schema.get("items", schema)["type"] == "object":
        objects = [_object(text, parameter) for text in given]
        return objects if schema["type"] == "array" else {k: v for each in objects for k, v in each.items()}
    if schema["type"] == "array" and (parameter.choices or parameter.name == "keywords"):
        return [part.strip() for each in given for part in each.split(",")]
    if parameter.is_local and given == "false":
        return False
    if given == "-" and parameter.longest > MAX_TEXT:
        return decode(sys.stdin.buffer.read(4 * parameter.longest + 8)).rstrip("\n")
    return given


def _object(text: str, parameter: Parameter) -> dict[str, Any]:
    if text.lstrip().startswith("{"):
        return batch.arguments_in(os.fsencode(text))
    fields = fields_in([text], f"`{parameter.name}`")
    is_lists = parameter.schema.get("additionalProperties", {}).get("type") == "array"
    return {name: value.split(",") if is_lists else value for name, value in fields.items()}


def _parameter(parameter: Parameter, operation: Operation) -> click.Parameter:
    if parameter.default is REQUIRED or parameter.name in operation.positional:
        many = -1 if parameter.schema["type"] == "array" else 1
        form = _TYPES.get(parameter.schema["type"])
        return click.Argument([parameter.name], required=parameter.default is REQUIRED, nargs=many, type=form)
    kind, choices = parameter.schema["type"], parameter.choices
    flag = f"--{parameter.name.replace('_', '-')}"
    if kind == "boolean":
        return click.Option([flag], is_flag=True, default=None, help=parameter.help)
    if kind == "object":
        text = f"{parameter.help}; " * bool(parameter.help) + "JSON, or NAME=VALUE; may be repeated"
        return click.Option([flag], multiple=True, help=text)
    is_list = kind == "array"
    text = parameter.help + (f": {', '.join(choices)}" if choices and is_list else "")
    return click.Option(
        [flag],
        type=click.Choice(choices, case_sensitive=False) if choices and not is_list else _TYPES.get(kind),
        multiple=is_list,
        help=text
        + ("; may be repeated" if is_list else f" [default: {parameter.default}]" * bool(parameter.default)),
    )
