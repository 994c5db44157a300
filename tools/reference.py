"""Writes docs/reference/ from the declarations in the source: `make docs`.

Each page keeps its introduction, which is the text above MARK.
"""

import ast
import inspect
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import typer.main
from pydantic.fields import FieldInfo
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from bulkhead.adapters.installed import InstalledSettings
from bulkhead.adapters.parsing import usage
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.metrics import Metrics
from bulkhead.gateway.base.settings import Settings, variable_of
from bulkhead.gateway.cli.tree import build_cli
from bulkhead.gateway.engine.commands.help import (
    AUDIENCES,
    apart_on_discord,
    option_help,
    specs_for,
)
from bulkhead.gateway.operations.archives.contents import SERIES
from bulkhead.gateway.operations.commands import COMMANDS
from bulkhead.gateway.operations.tenant_file.schema import tenant_schema
from bulkhead.gateway.web.metrics import GAUGES

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
MARK = "<!-- `make docs` writes the rest. -->"

Schema = dict[str, Any]


def render(page: str) -> str:
    introduction, _ = (FOLDER / page).read_text(encoding="utf-8").split(MARK)
    return "\n\n".join([introduction + MARK, *PAGES[page]()]) + "\n"


def _commands() -> Iterator[str]:
    shell = dict(_shell_commands("", typer.main.get_command(build_cli())))
    explained: set[str] = set()
    yield apart_on_discord(COMMANDS)
    for role, audience in AUDIENCES.items():
        entries = []
        for spec in specs_for(COMMANDS, role):
            in_shell = ""
            if spec.verb in shell and shell[spec.verb].help == f"{spec.help}.":
                del shell[spec.verb]
                in_shell = " †"
            options = [f"`{option.name}`: {option_help(option)}" for option in spec.options]
            entries.append(_entry(f"`{usage(spec)}`{in_shell}: {spec.help}", options, explained))
        yield f"## {audience}"
        yield "\n".join(entries)
    yield "## The operator"
    yield "\n".join(_shell_entry(verb, command, explained) for verb, command in shell.items())


def _entry(head: str, options: Sequence[str], explained: set[str]) -> str:
    """An option is explained only where it first appears."""
    new = [option for option in options if option not in explained]
    explained.update(new)
    return "\n".join([f"- {_one_line(head)}", *(f"  - {_one_line(option)}" for option in new)])


def _shell_commands(
    verb: str, command: TyperGroup | TyperCommand
) -> Iterator[tuple[str, TyperCommand]]:
    if not isinstance(command, TyperGroup):
        yield verb, command
        return
    for word, child in command.commands.items():
        if not child.hidden:
            yield from _shell_commands(f"{verb} {word}".strip(), child)


def _shell_entry(verb: str, command: TyperCommand, explained: set[str]) -> str:
    shown = [parameter for parameter in command.params if not parameter.hidden]
    written = [_written(p) if p.required else f"[{_written(p)}]" for p in shown]
    options = [f"`{_label(p)}`: {p.help}" for p in shown if p.help]
    return _entry(f"`{' '.join(['bulkhead', verb, *written])}`: {command.help}", options, explained)


def _label(parameter: TyperArgument | TyperOption) -> str:
    return parameter.opts[0] if isinstance(parameter, TyperOption) else parameter.name.upper()


def _written(parameter: TyperArgument | TyperOption) -> str:
    takes_value = isinstance(parameter, TyperOption) and not parameter.is_flag
    return f"{_label(parameter)}=…" if takes_value else _label(parameter)


def _settings() -> Iterator[str]:
    yield "\n".join(
        f"- `{variable_of(name)}`{_default(field)}: {field.description}"
        for name, field in sorted(Settings.model_fields.items(), key=_is_a_platforms)
    )


def _is_a_platforms(setting: tuple[str, FieldInfo]) -> bool:
    return setting[0] in InstalledSettings.model_fields


def _default(field: FieldInfo) -> str:
    default = field.get_default(call_default_factory=True)
    return "" if default in (None, {}, [], ()) else f" (`{default}`)"


def _limits() -> Iterator[str]:
    meanings = limit_meanings()
    yield "\n".join(
        f"- `{name}` ({value:,}): {_one_line(meanings[name])}"
        for name, value in vars(limits).items()
        if name.isupper()
    )


def limit_meanings() -> dict[str, str]:
    """The docstring under each limit, which Python does not keep."""
    meanings = {}
    for statement, following in pairwise(ast.parse(inspect.getsource(limits)).body):
        match statement, following:
            case ast.Assign(targets=[ast.Name(id=name)]), ast.Expr(ast.Constant(str(meaning))):
                meanings[name] = meaning
    return meanings


def _tenant_file() -> Iterator[str]:
    schema = json.loads(tenant_schema())
    yield from _section("", schema, schema["$defs"], set())


def _section(path: str, section: Schema, definitions: Schema, seen: set[str]) -> Iterator[str]:
    """Its fields, and then each section within it that has not been shown yet."""
    fields = section["properties"]
    yield f"## `{path}`" if path else "## At the top"
    yield "\n".join(_field(name, field, definitions) for name, field in fields.items())
    for name, field in fields.items():
        for suffix, inner in _shapes(field, definitions):
            if "properties" in inner and (key := json.dumps(inner)) not in seen:
                seen.add(key)
                yield from _section(f"{path}.{name}{suffix}".lstrip("."), inner, definitions, seen)


def _field(name: str, field: Schema, definitions: Schema) -> str:
    shapes = [shape for _, shape in _shapes(field, definitions)]
    choices = ", ".join(f"`{choice}`" for shape in shapes for choice in shape.get("enum", ()))
    default = field.get("default")
    notes = choices or (f"`{json.dumps(default)}`" if default else "")
    return f"- `{name}`{f' ({notes})' if notes else ''}: {field['description']}"


def _shapes(field: Schema, definitions: Schema, suffix: str = "") -> Iterator[tuple[str, Schema]]:
    """What a field can hold, each with what its path gains: `[]` in a list, `.NAME` in a table."""
    if "$ref" in field:
        yield suffix, definitions[field["$ref"].rpartition("/")[2]]
    elif "anyOf" in field:
        for choice in field["anyOf"]:
            yield from _shapes(choice, definitions, suffix)
    elif "items" in field:
        yield from _shapes(field["items"], definitions, f"{suffix}[]")
    elif isinstance(field.get("additionalProperties"), dict):
        yield from _shapes(field["additionalProperties"], definitions, f"{suffix}.NAME")
    else:
        yield suffix, field


def _metrics() -> Iterator[str]:
    lines = [
        f"- `bulkhead_{name}`{f' by `{label}`' if label else ''}: {meaning}"
        for name, (meaning, label) in GAUGES.items()
    ]
    for family in Metrics().registry.collect():
        if family.name.startswith("bulkhead_"):
            name = f"{family.name}_total" if family.type == "counter" else family.name
            labels = [sample.labels for sample in family.samples if family.type == "counter"]
            lines.append(f"- `{name}`{_by_label(labels)}: {family.documentation}")
    yield "\n".join(lines)


def _by_label(labels: Iterable[dict[str, str]]) -> str:
    pairs = [pair for each in labels for pair in each.items()]
    if not pairs:
        return ""
    label = pairs[0][0]
    values = ", ".join(f"`{value}`" for _, value in pairs)
    return f" by `{label}` ({values})"


def _formats() -> Iterator[str]:
    yield "These are the series, each with its record in the schema:"
    yield "\n".join(f"- `{series.name}`: `{series.record.__name__}`" for series in SERIES)


def _one_line(text: str) -> str:
    return " ".join(text.split())


PAGES: dict[str, Callable[[], Iterator[str]]] = {
    "commands.md": _commands,
    "settings.md": _settings,
    "limits.md": _limits,
    "tenant-file.md": _tenant_file,
    "metrics.md": _metrics,
    "formats.md": _formats,
}

if __name__ == "__main__":
    for page in PAGES:
        (FOLDER / page).write_text(render(page), encoding="utf-8")
