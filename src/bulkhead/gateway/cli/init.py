"""`bulkhead init`: from nothing to a tenant with a profile, by questions."""

import os
from collections.abc import Collection
from typing import Any

import typer

from bulkhead.adapters.errors import Misconfigured
from bulkhead.adapters.installed import PLATFORMS
from bulkhead.adapters.spec import Found
from bulkhead.adapters.wording import one_of
from bulkhead.gateway.base.settings import ENV_FILE, Settings
from bulkhead.gateway.base.toml_file import BadFile
from bulkhead.gateway.cli.questions import Prompts, ask_name, heading, unquoted
from bulkhead.gateway.cli.session import fail, opened
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.operations.tenant_file.apply import apply
from bulkhead.gateway.operations.tenant_file.enrolment import DEMO_TENANT
from bulkhead.gateway.operations.tenant_file.model import tenant_file_of
from bulkhead.routing.places import Space
from bulkhead.routing.platforms import TRAITS
from bulkhead.routing.roles import Tenant

_KEYS = {
    "anthropic": "ANTHROPIC_API_KEY",
    "openai": "OPENAI_API_KEY",
    "openai-chat": "OPENAI_API_KEY",
}
_URLS = {
    "ollama": ("OLLAMA_BASE_URL", "http://localhost:11434/v1"),
    "openai-chat": ("OPENAI_BASE_URL", "https://api.openai.com/v1"),
}
_PERSONA = "You are a helpful assistant. Answer briefly, and say when you do not know."


def init() -> None:
    """Connect Slack or Discord, enrol the space, and make a first profile."""
    terminal = Prompts()
    with opened() as (settings, db):
        typer.echo(f"Tokens and keys are saved in {ENV_FILE.resolve()}, which only you can read.")
        with db.transaction(read_only=True) as tx:
            owners = {space: t for t in tx.tenants.all() for space in tx.tenants.spaces(t.id)}
        found = _connect_platforms(settings, terminal, owners)
        if not found:
            fail("No space was connected. With no token, `bulkhead serve` runs the sandbox.")
        _choose_model(settings, terminal)
        profile = _make_tenant(db, found, owners)
    heading("Done")
    typer.echo(
        f"Run `bulkhead doctor`, then `bulkhead serve`. In a channel: /bulkhead bind {profile}"
    )


def _connect_platforms(
    settings: Settings, terminal: Prompts, enrolled: Collection[Space]
) -> list[Found]:
    found = []
    for spec in PLATFORMS:
        heading(TRAITS[spec.platform].name)
        try:
            found += spec.connect(settings, terminal, enrolled)
        except Misconfigured as error:
            fail(str(error))
    return found


def _choose_model(settings: Settings, terminal: Prompts) -> None:
    heading("Model")
    typer.echo(
        "Write PROVIDER:NAME, as in anthropic:claude-sonnet-5-5, openai:gpt-6.1-sol or\n"
        "ollama:llama3.2. For any other OpenAI-compatible server, write openai-chat:NAME."
    )
    while ":" not in (model := unquoted(typer.prompt("Model", default=settings.model))):
        typer.echo("Put the provider first, with a colon after it.")
    terminal.save("BULKHEAD_MODEL", model)
    provider = model.partition(":")[0]
    if provider in _URLS and not os.environ.get(_URLS[provider][0]):
        variable, usual = _URLS[provider]
        terminal.save(variable, typer.prompt("The server's address", default=usual).strip())
    if provider in _KEYS and not os.environ.get(_KEYS[provider]):
        key = terminal.ask_secret(f"Its API key, if it has one ({_KEYS[provider]})", optional=True)
        if key:
            terminal.save(_KEYS[provider], key)


def _make_tenant(db: Database, found: list[Found], owners: dict[Space, Tenant]) -> str:
    """Returns the name of a profile to bind."""
    heading("Tenant and profile")
    new = [each for each in found if each.space not in owners]
    name = next((owners[each.space].name for each in found if each.space in owners), found[0].name)
    if new:
        if tenants := sorted({tenant.name for tenant in owners.values()} - {DEMO_TENANT}):
            typer.echo(f"Write {one_of(tenants)} to join that tenant, or a new name.")
        name = ask_name("The organisation's name", name, DEMO_TENANT)
    else:
        typer.echo(f"Enrolled already, in tenant {name}. A tenant file can change its settings.")
    with db.transaction(read_only=True) as tx:
        tenant = tx.tenants.named(name)
        profiles = tx.tenant(tenant.id).profiles.all() if tenant else []

    roles = {
        *(tenant.staff_roles if tenant else ()),
        *(r for each in new for r in each.staff_roles),
    }
    file: dict[str, Any] = {
        "tenant": name,
        "spaces": [str(each.space) for each in new],
        "staff_roles": sorted(roles),
    }
    if tenant is None and new:
        file["admin_space"] = str(new[0].space)
        typer.echo(f"The admins of {new[0].name} will be the tenant's admins.")
    profile = (
        profiles[0].name if profiles else ask_name("A name for the first profile", "assistant")
    )
    if not profiles:
        persona = typer.prompt("Its persona", default=_PERSONA)
        file["profiles"] = {profile: {"persona": persona, "offered_to": file["spaces"]}}
    elif new:
        # Or the new spaces' admins would have nothing to bind.
        offered_to = [*map(str, profiles[0].offered_to), *file["spaces"]]
        file["profiles"] = {profile: {"offered_to": offered_to}}
    if new and typer.confirm("Answer DMs too, each person in a compartment of their own?", True):
        file["bindings"] = [{"place": f"{each.space}/dms", "profile": profile} for each in new]
    try:
        for line in apply(db, tenant_file_of(file)):
            typer.echo(line.replace("`", ""))
    except BadFile as error:
        fail(f"{error}\nThe tokens are saved. Run `bulkhead init` again.")
    return profile
