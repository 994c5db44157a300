"""Writes docs/reference.md from the declarations of the commands and settings: `make docs`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import typer.main
from pydantic.fields import FieldInfo
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from bulkhead.adapters.commands import CommandSpec
from bulkhead.adapters.parsing import usage
from bulkhead.gateway.base.settings import Settings, variable_of
from bulkhead.gateway.cli.tree import build_cli
from bulkhead.gateway.engine.commands.help import (
    AUDIENCES,
    apart_on_discord,
    option_help,
    specs_for,
)
from bulkhead.gateway.operations.commands import COMMANDS

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"

_TITLE = """\
# Reference

`make docs` writes this page from the declarations in the source, so edit those."""

_CHAT = """\
## Chat commands

Type `/bulkhead COMMAND`, or mention the bot and write `!COMMAND`, which also works in a Slack
thread. Only the caller sees the result. Typed out, the first option stands bare and the others are
`name=value`, with quotes around a value that has spaces. Discord's slash commands take options of
the same names. Brackets mark what may be left out."""

_SHELL = """\
## Shell commands

A command that fails exits with 1, and one that is mistyped with 2. Those that chat has too act as a
tenant admin. All but `restore` may run beside a running server."""

_SETTINGS = """\
## Settings

Settings come from the environment, and then from `.env` in the working folder. That file has one
`NAME=value` a line, taken as written: `$OTHER` is not expanded. An empty value counts as unset.
`serve` and `doctor` report a `BULKHEAD_` variable that is no setting."""

_PROVIDERS = """\
### Model providers

Each provider reads [its own variables](models.md#providers), which may be in `.env` too."""


def render() -> str:
    blocks = [
        _TITLE,
        _CHAT,
        apart_on_discord(COMMANDS),
        *_chat_commands(),
        _SHELL,
        _shell_commands(),
    ]
    return "\n\n".join([*blocks, _SETTINGS, _settings(), _PROVIDERS]) + "\n"


def _chat_commands() -> Iterator[str]:
    for role, audience in AUDIENCES.items():
        yield f"### {audience}"
        yield _table(
            ["Command", "What it does", "Options"], map(_chat_row, specs_for(COMMANDS, role))
        )


def _chat_row(spec: CommandSpec) -> list[str]:
    options = [f"`{option.name}`: {option_help(option)}" for option in spec.options]
    return [f"`{usage(spec)}`", spec.help, "<br>".join(options)]


def _shell_commands() -> str:
    rows = _shell_rows("bulkhead", typer.main.get_command(build_cli()))
    return _table(["Command", "What it does", "Arguments and options"], rows)


def _shell_rows(words: str, command: TyperGroup | TyperCommand) -> Iterator[list[str]]:
    if isinstance(command, TyperGroup):
        for word, child in command.commands.items():
            if not child.hidden:
                yield from _shell_rows(f"{words} {word}", child)
        return
    shown = [parameter for parameter in command.params if not parameter.hidden]
    written = [_written(p) if p.required else f"[{_written(p)}]" for p in shown]
    explained = [f"`{_label(p)}`: {p.help}" for p in shown if p.help]
    yield [f"`{' '.join([words, *written])}`", command.help or "", "<br>".join(explained)]


def _label(parameter: TyperArgument | TyperOption) -> str:
    return parameter.opts[0] if isinstance(parameter, TyperOption) else parameter.name.upper()


def _written(parameter: TyperArgument | TyperOption) -> str:
    takes_value = isinstance(parameter, TyperOption) and not parameter.is_flag
    return f"{_label(parameter)} …" if takes_value else _label(parameter)


def _settings() -> str:
    rows = [
        [f"`{variable_of(name)}`", _default(field), field.description or ""]
        for name, field in Settings.model_fields.items()
    ]
    return _table(["Variable", "Default", "Meaning"], rows)


def _default(field: FieldInfo) -> str:
    default = field.get_default(call_default_factory=True)
    return "" if default in (None, {}, [], ()) else f"`{default}`"


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join([_row(heads), "|---" * len(heads) + "|", *map(_row, rows)])


def _row(cells: Sequence[str]) -> str:
    one_line = [" ".join(cell.split()).replace("|", r"\|") for cell in cells]
    return f"| {' | '.join(one_line)} |"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
