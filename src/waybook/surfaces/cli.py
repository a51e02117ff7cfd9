"""The command line: a command for each operation, and the few that are not one."""

from __future__ import annotations

import gc
import io
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any, Final, get_args

import click
import msgspec

from waybook import __version__
from waybook.errors import Invalid, WaybookError
from waybook.graph.export import Format
from waybook.operations.api import in_order
from waybook.operations.declaration import MAX_TEXT, OPERATIONS, REQUIRED, Operation, Parameter
from waybook.operations.page import Page
from waybook.operations.render.memory import imported
from waybook.operations.render.survey import indexed
from waybook.settings import fields_in
from waybook.surfaces import batch
from waybook.surfaces.terminal import JSON_HELP, new_page, open_book, print_json
from waybook.text import decode

_TYPES: Final = {"integer": click.INT, "number": click.FLOAT}


def _in_modules() -> list[str]:
    return sorted(path.stem for path in Path(__file__).with_name("commands").glob("[a-z]*.py"))


class _Commands(click.Group):
    """Builds an operation's command only when it is asked for: start-up time is query time."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*(operation.command for operation in in_order()), *self.commands, *_in_modules()]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        operation = next((each for each in OPERATIONS.values() if each.command == cmd_name), None)
        command = _command(operation) if operation else super().get_command(ctx, cmd_name)
        if command is None and cmd_name in _in_modules():
            gc.enable()  # these may run for long
            command = import_module(f"{__package__}.commands.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WaybookError as error:
            if ctx.meta.get("json"):
                print_json(error.to_json())
            else:
                page = Page()
                for line in f"Error: {error}".split("\n"):
                    page.line(line)
                click.echo(str(page), err=True)
            ctx.exit(1)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.option(
    "-C", "folder", default=".", metavar="FOLDER", help="Work on the repository that holds this folder"
)
@click.version_option(__version__, prog_name="waybook")
@click.pass_context
def commands(ctx: click.Context, folder: str) -> None:
    """A map of your code base, and a memory for its agents. Start with: waybook path CALLER CALLEE"""
    ctx.obj = folder


def _command(operation: Operation) -> click.Command:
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
    return click.Command(operation.command, settings, callback=run, params=params, help=text)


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


@commands.command()
@click.argument("path", required=False)
@click.option("--repo", help="Its name [default: the folder's]")
@click.option(
    "--workers", type=click.IntRange(1, 64), help="Parser processes [default: one a core, 8 at most]"
)
@click.option("--json", "as_json", is_flag=True, help=JSON_HELP)
def index(path: str | None, repo: str | None, workers: int | None, as_json: bool) -> None:
    """Index a repository now. Every query also does, for the files that changed."""
    result = open_book(as_json, path).index(repo, workers)
    if as_json:
        print_json(result)
    else:
        indexed(result, page := new_page())
        click.echo(str(page))


@commands.command()
@click.option("--format", "form", type=click.Choice(get_args(Format)), default="jsonl", show_default=True)
@click.option("--repo", help="Needed only if there are several")
def export(form: Format, repo: str | None) -> None:
    """Print the whole graph, in a fixed order."""
    if open_book(as_json=False).export(sys.stdout, form, repo).stale:
        click.echo("Stale: another process is still indexing changed files.", err=True)


@commands.group()
def memory() -> None:
    """Copy memory to and from sorted JSON Lines."""


@memory.command("export")
@click.argument("file", default="-")
@click.option("--namespace", help="Only this one [default: all]")
def export_memory(file: str, namespace: str | None) -> None:
    """Write memory to FILE, or print it."""
    open_book(as_json=False).export_memory(text := io.StringIO(), namespace)
    try:
        with click.open_file(file, "wb", atomic=os.path.isfile(file)) as out:
            out.write(text.getvalue().encode())
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Invalid(f"Cannot write {file}: {error.strerror}.") from error


@memory.command("import")
@click.argument("file", default="-")
@click.option("--namespace", help="Put everything there [default: where each line says]")
@click.option("--json", "as_json", is_flag=True, help=JSON_HELP)
def import_memory(file: str, namespace: str | None, as_json: bool) -> None:
    """Add what FILE, or standard input, has and memory lacks: all of it, or on a bad line none."""
    from waybook.memory.transfer import MAX_BYTES

    book = open_book(as_json)
    try:
        with click.open_file(file, "rb") as source:
            data = source.read(MAX_BYTES + 1)
    except OSError as error:
        raise Invalid(f"Cannot read {file}: {error.strerror}.") from error
    result = book.import_memory(data, namespace)
    if as_json:
        print_json(result)
    else:
        imported(result, page := new_page())
        click.echo(str(page))


@commands.command()
@click.argument("tool")
@click.argument("arguments", default="{}")
def call(tool: str, arguments: str) -> None:
    """Run an operation with JSON arguments, and print its JSON result.

    With - for TOOL, read {"tool": ..., "args": {...}} lines, and print one result a line.
    """
    book = open_book(as_json=True)
    if tool == "-":
        gc.enable()
        for answer in batch.answers(book, sys.stdin.buffer):
            click.echo(msgspec.json.encode(answer).decode())
    else:
        print_json(book.call(tool, batch.arguments_in(os.fsencode(arguments))))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", write_through=False)
    commands(prog_name="waybook")
