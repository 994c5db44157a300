"""`bulkhead secret` and `bulkhead keys`."""

import sys
from typing import Annotated

import typer

from bulkhead.adapters.wording import counted
from bulkhead.gateway.base import limits
from bulkhead.gateway.cli.session import TenantOption, choose_compartment, fail, opened
from bulkhead.gateway.services.secrets.grants import reseal
from bulkhead.gateway.services.secrets.keyring import KeyProblem, Keyring
from bulkhead.gateway.services.secrets.vault import (
    Vault,
    clean_secret_name,
    every_compartments_secrets,
)

secret = typer.Typer(no_args_is_help=True, help="Manage a compartment's secrets.")
keys = typer.Typer(no_args_is_help=True, help="Manage the keys that encrypt secrets.")

_Name = Annotated[str, typer.Argument(help="Such as `TRACKER_TOKEN`.")]
_Compartment = Annotated[str, typer.Option(help="Whose secret.")]


# Extra words are let through, or the usage error would print a value typed after the name.
@secret.command("set", context_settings={"allow_extra_args": True})
def set_secret(
    context: typer.Context, name: _Name, compartment: _Compartment, tenant: TenantOption = None
) -> None:
    """Keep the value on standard input, less a final newline."""
    with opened() as (settings, db):
        name = clean_secret_name(" ".join([name, *context.args]))
        owner, value = choose_compartment(db, tenant, compartment), _read_value(name)
        with db.transaction() as tx:
            vault = Vault(Keyring(settings.home), tx.compartment(owner).secrets)
            vault.set(name, value, by="operator")
        db.backend.scrub()
    typer.echo(f"Kept {name} for {compartment}.")


@secret.command("list")
def list_secrets(compartment: _Compartment, tenant: TenantOption = None) -> None:
    """Print the names, and never the values."""
    with opened() as (settings, db):
        owner = choose_compartment(db, tenant, compartment)
        with db.transaction(read_only=True) as tx:
            listed = Vault(Keyring(settings.home), tx.compartment(owner).secrets).listed()
    for each in listed:
        typer.echo(f"{each.name}  key {each.key_id}  set {each.set_at:%Y-%m-%d} by {each.set_by}")


@secret.command("remove")
def remove_secret(name: _Name, compartment: _Compartment, tenant: TenantOption = None) -> None:
    """Remove a secret."""
    with opened() as (_, db):
        name, owner = clean_secret_name(name), choose_compartment(db, tenant, compartment)
        with db.transaction() as tx:
            if not tx.compartment(owner).secrets.remove(name):
                fail(f"{compartment} has no secret {name}.")
        db.backend.scrub()
    typer.echo(f"Removed {name}.")


@keys.command()
def rotate() -> None:
    """Make a new key, and encrypt every secret with it. The gateway may go on running."""
    resealed, problems = 0, []
    with opened() as (settings, db):
        keyring = Keyring(settings.home)
        key = keyring.add_key()
        for label, stored in every_compartments_secrets(db):
            for each in stored.all():
                try:
                    Vault(keyring, stored).reseal(each)
                    resealed += 1
                except KeyProblem as problem:
                    problems.append(f"{label}: {each.name} cannot be opened: {problem}")
        with db.transaction(read_only=True) as tx:
            installed = tx.installations.all()
        for token in installed:
            try:
                with db.transaction() as tx:
                    reseal(tx, keyring, token)
                resealed += 1
            except KeyProblem as problem:
                problems.append(f"{token.space}: its token cannot be opened: {problem}")
        db.backend.scrub()
    typer.echo(f"Key {key} now encrypts {counted(resealed, 'secret')}. Back up {keyring.path}.")
    if problems:
        fail("\n".join(problems))
    typer.echo("Older keys stay, for your backups. `bulkhead keys retire` deletes them.")


@keys.command()
def retire() -> None:
    """Delete the older keys that no secret needs. Backups made before a rotation need them."""
    in_use: set[str] = set()
    with opened() as (settings, db):
        for _, stored in every_compartments_secrets(db):
            in_use |= {each.key_id for each in stored.all()}
        with db.transaction(read_only=True) as tx:
            in_use |= {each.key_id for each in tx.installations.all()}
        retired = Keyring(settings.home).retire(in_use)
    typer.echo(f"Deleted {counted(len(retired), 'key')}.")


def _read_value(name: str) -> str:
    if sys.stdin.isatty():
        return str(typer.prompt(name, hide_input=True))
    try:
        # A character has up to four bytes. What is longer still is refused as too long.
        text = sys.stdin.buffer.read(limits.SECRET_CHARACTERS * 4 + 8).decode("utf-8-sig")
    except UnicodeDecodeError:
        fail("The value is not UTF-8 text, or is far too long.")
    return text.removesuffix("\n").removesuffix("\r")
