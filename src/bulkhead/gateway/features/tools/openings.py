"""What tools open: the secrets that leave a compartment, and paths on the server."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from bulkhead.adapters.markdown import code
from bulkhead.gateway.contracts.openings import OpeningKind, made
from bulkhead.gateway.contracts.pages import OpenCompartment, Panel, View, Visit, overview_panel
from bulkhead.gateway.db.queries.secrets import SealedSecret
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.services.routes.inbound import (
    assistants_with,
)
from bulkhead.gateway.services.secrets.vault import NAME
from bulkhead.gateway.services.tool_servers.credentials import secrets_needed, sign_in_record
from bulkhead.gateway.services.tool_servers.variables import VARIABLE_REFERENCE
from bulkhead.routing.bindings import Profile, State
from bulkhead.routing.places import Space
from bulkhead.routing.policy import Policy, Source


@dataclass(frozen=True, slots=True, kw_only=True)
class Grant:
    secret: str | None
    """Its name. `None` for a sign-in."""
    server: str | None
    """The tool server that it goes to. `None` for a model provider's key."""
    by: str
    at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class OpenPath:
    """What a tool server's program reaches beyond the compartment's own folder."""

    server: str
    path: str | None
    """`None` for a server that is not confined, and so reaches every path."""
    writes: bool

    @property
    def sharers(self) -> str:
        if VARIABLE_REFERENCE.search(self.path or ""):
            return "every compartment with the same value"
        return "every compartment that uses it"


def grants_of(
    store: TenantStore, secrets: list[SealedSecret], assistants: list[Profile]
) -> Iterator[Grant]:
    by_name = {secret.name: secret for secret in secrets}
    for name, server in servers_of(store, assistants):
        sign_in = sign_in_record(name, server)
        for record in (*secrets_needed(server), sign_in):
            if secret := by_name.get(record):
                shown = None if record == sign_in else record
                yield Grant(secret=shown, server=name, by=secret.set_by, at=secret.set_at)
    for secret in secrets:
        if secret.name.endswith("_API_KEY"):
            yield Grant(secret=secret.name, server=None, by=secret.set_by, at=secret.set_at)


def open_paths(store: TenantStore, assistants: list[Profile]) -> Iterator[OpenPath]:
    for name, server in servers_of(store, assistants):
        if server.unconfined:
            yield OpenPath(server=name, path=None, writes=True)
        yield from (OpenPath(server=name, path=path, writes=True) for path in server.write)
        yield from (OpenPath(server=name, path=path, writes=False) for path in server.read)


def servers_of(store: TenantStore, assistants: list[Profile]) -> Iterator[tuple[str, ToolServer]]:
    policies = [Policy(Source.PROFILE, rules=profile.tools) for profile in assistants]
    for name, server in store.tool_servers.all().items():
        if any(policy.may_grant_under(f"{name}_") for policy in policies):
            yield name, server


def _grants(opened: OpenCompartment) -> list[Grant]:
    return list(grants_of(opened.tenant, opened.store.secrets.all(), opened.assistants))


def _paths(opened: OpenCompartment) -> list[OpenPath]:
    return list(open_paths(opened.tenant, opened.assistants))


def _describe_grant(grant: Grant, _confined_to: Space | None) -> str:
    what = f"`{grant.secret}`" if grant.secret else "A sign-in"
    to = "that provider, if one of its models is used"
    if grant.server:
        to = f"tool server `{grant.server}`"
    return f"{what} goes to {to}. {made('Set', grant.by, grant.at)}"


def _describe_path(opened: OpenPath, _confined_to: Space | None) -> str:
    server = f"Tool server `{opened.server}`"
    if opened.path is None:
        return f"{server} is **not confined**: it can read and change every compartment’s data."
    does = "writes" if opened.writes else "reads"
    return f"{server} {does} {code(opened.path)}, shared by {opened.sharers}."


def _secrets_card(opened: OpenCompartment) -> View:
    named = [each for each in opened.store.secrets.all() if NAME.fullmatch(each.name)]
    secrets = [(each.name, each.set_by, each.set_at) for each in named]
    return View("tools/secrets_card.html", secrets=secrets, grants=_grants(opened))


def _paths_card(opened: OpenCompartment) -> View:
    return View("tools/paths_card.html", paths=_paths(opened))


def _all_paths_card(visit: Visit) -> View:
    return View("tools/all_paths.html", paths=_shared_paths(visit.store, visit.viewer.confined_to))


def _shared_paths(store: TenantStore, space: Space | None) -> dict[OpenPath, list[str]]:
    """Each with the bound profiles that reach it, themselves or through those they bring in."""
    servers = store.tool_servers.all().values()
    if not any(server.unconfined or server.read or server.write for server in servers):
        return {}
    live = [each for each in store.bindings.set_up(space) if each.state is not State.CLOSED]
    bound = store.profiles.by_id({each.profile for each in live if each.profile})
    found: dict[OpenPath, list[str]] = {}
    for profile in sorted(bound.values(), key=lambda profile: profile.name):
        for path in open_paths(store, assistants_with(store, {profile.id})):
            found.setdefault(path, []).append(profile.name)
    return found


OPENINGS = (
    OpeningKind(
        title="Secrets granted",
        position=20,
        find=_grants,
        describe=_describe_grant,
        card=overview_panel("overview-right", 20, _secrets_card),
        noun="secret",
    ),
    OpeningKind(
        title="Paths on the server",
        position=40,
        find=_paths,
        describe=_describe_path,
        card=overview_panel("overview-left", 10, _paths_card),
        listed_if_none=False,
        noun="path",
    ),
)
PANELS = (Panel("walls", 10, _all_paths_card),)
