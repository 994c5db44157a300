"""How `bulkhead init` asks, and where it keeps the answers."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass

import typer
from dotenv import set_key

from bulkhead.gateway.base.settings import ENV_FILE, SettingsError
from bulkhead.gateway.resolution.names import BadName, clean_name
from bulkhead.routing.ids import RoleId
from bulkhead.routing.places import Space


@dataclass(frozen=True, slots=True)
class Found:
    """A space that the operator wants enrolled."""

    space: Space
    name: str
    staff_roles: tuple[RoleId, ...] = ()


def heading(text: str) -> None:
    typer.secho(f"\n{text}", bold=True)


def ask_secret(question: str) -> str:
    return str(typer.prompt(question, hide_input=sys.stdin.isatty())).strip().strip("\"'“”")


def ask_name(question: str, default: str, taken: str = "") -> str:
    while True:
        try:
            name = clean_name(typer.prompt(question, default=default))
        except BadName as error:
            typer.echo(error)
            continue
        if name != taken:
            return name
        typer.echo("That name is taken.")


def ask_for_some(question: str, names: Sequence[str]) -> list[int]:
    """The positions of those chosen, by number or by name."""
    for number, name in enumerate(names, start=1):
        typer.echo(f"  {number}. {name}")
    known = {name.casefold(): position for position, name in enumerate(names)}
    known |= {str(position + 1): position for position in range(len(names))}
    while True:
        typed = typer.prompt(f"{question} (numbers, with commas)", default="", show_default=False)
        words = [word.strip().casefold() for word in typed.split(",") if word.strip()]
        if all(word in known for word in words):
            return sorted({known[word] for word in words})
        typer.echo(f"Write numbers from 1 to {len(names)}, with commas between.")


def save(variable: str, value: str) -> None:
    if os.environ.get(variable) == value:
        return
    try:
        ENV_FILE.touch(mode=0o600)
        ENV_FILE.chmod(0o600)
        set_key(ENV_FILE, variable, value)
    except OSError as error:
        raise SettingsError(f"{ENV_FILE} cannot be written: {error.strerror}") from None
