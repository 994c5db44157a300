"""How `bulkhead init` asks, and where it keeps the answers."""

import os
import sys
from collections.abc import Sequence

import typer
from dotenv import dotenv_values, set_key

from bulkhead.adapters.protocol import Check
from bulkhead.gateway.base.refusal import BadName
from bulkhead.gateway.base.settings import ENV_FILE, SettingsError
from bulkhead.gateway.services.resolution.names import clean_name


def heading(text: str) -> None:
    typer.secho(f"\n{text}", bold=True)


def unquoted(pasted: str) -> str:
    return pasted.strip().strip("\"'“”‘’")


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


class Prompts:
    """The platforms' `Terminal`."""

    def say(self, text: str) -> None:
        typer.echo(text)

    def confirm(self, question: str, *, default: bool) -> bool:
        return typer.confirm(question, default=default)

    def ask(self, question: str) -> str:
        return unquoted(typer.prompt(question))

    def ask_secret(self, question: str, *, optional: bool = False) -> str:
        default, hidden = "" if optional else None, sys.stdin.isatty()
        return unquoted(typer.prompt(question, default, hide_input=hidden, show_default=False))

    def ask_for_some(self, question: str, names: Sequence[str]) -> list[int]:
        """The positions of those chosen, by number or by name."""
        for number, name in enumerate(names, start=1):
            typer.echo(f"  {number}. {name}")
        known = {name.casefold(): position for position, name in enumerate(names)}
        known |= {str(position + 1): position for position in range(len(names))}
        while True:
            typed = typer.prompt(
                f"{question} (numbers, with commas)", default="", show_default=False
            )
            words = [word.strip().casefold() for word in typed.split(",") if word.strip()]
            if all(word in known for word in words):
                return sorted({known[word] for word in words})
            typer.echo(f"Write numbers from 1 to {len(names)}, with commas between.")

    def all_pass(self, checks: list[Check]) -> bool:
        for check in checks:
            if not check.ok or check.is_warning:
                typer.echo(f"{check.subject}: {check.detail}")
        return all(check.ok for check in checks)

    def save(self, variable: str, value: str) -> None:
        in_use = os.environ.get(variable)
        if in_use == value:
            return
        try:
            ENV_FILE.touch(mode=0o600)
            ENV_FILE.chmod(0o600)
            if in_use not in (None, dotenv_values(ENV_FILE, interpolate=False).get(variable)):
                typer.echo(
                    f"Your shell sets {variable} too, and that wins over {ENV_FILE}: unset it."
                )
            set_key(ENV_FILE, variable, value)
            os.environ[variable] = value
        except OSError as error:
            raise SettingsError(f"{ENV_FILE} cannot be written: {error.strerror}") from None
