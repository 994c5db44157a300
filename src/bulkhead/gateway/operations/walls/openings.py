"""Every deliberate opening of a compartment, as data. `walls`, `verify` and the console word it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.secrets import SealedSecret
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.features.blocks.queries import Block, Blocks, Holder, Holders
from bulkhead.gateway.features.blocks.sharing import BlockHolder
from bulkhead.gateway.services.routes.inbound import InboundRoute, assistants_at, inbound_routes
from bulkhead.gateway.services.tool_servers.credentials import secrets_needed, sign_in_record
from bulkhead.gateway.services.tool_servers.variables import VARIABLE_REFERENCE
from bulkhead.routing.bindings import Compartment, Profile
from bulkhead.routing.ids import TenantId
from bulkhead.routing.policy import Policy, Source

_OTHERS_NAMED = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class HeldBlock:
    block: Block
    holder: Holder
    """Whether it is written here, whether outsiders may read it, and who attached it."""
    profile: Profile | None
    """`None` if every profile here holds it."""
    others: list[tuple[BlockHolder, Holder]]
    """Its first holders in other compartments, the writer foremost."""
    more_others: int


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


@dataclass(frozen=True, slots=True, kw_only=True)
class Consult:
    profile: Profile
    other: Profile
    """One that it may consult or, if it is a team, a member."""
    coordinator: Profile | None
    """Set if `other` is a worker, whose blocks this one reads too."""
    by: str
    at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Openings:
    """It names other compartments and spaces, so hide those from a space's own admin."""

    compartment: Compartment
    doors: list[InboundRoute]
    blocks: list[HeldBlock]
    grants: list[Grant]
    paths: list[OpenPath]
    consults: list[Consult]


def openings_of(tx: Transaction, tenant: TenantId, compartment: Compartment) -> Openings:
    store = tx.tenant(tenant)
    doors = inbound_routes(store, compartment)
    assistants = assistants_at(store, doors)
    secrets = tx.compartment(CompartmentKey(tenant, compartment.id)).secrets.all()
    return Openings(
        compartment=compartment,
        doors=doors,
        blocks=[_held(store, holder) for holder in Holders(store).in_compartment(compartment.id)],
        grants=list(grants_of(store, secrets, assistants)),
        paths=list(open_paths(store, assistants)),
        consults=list(_consults(store, assistants)),
    )


def _held(store: TenantStore, holder: Holder) -> HeldBlock:
    (block,) = Blocks(store).by_id([holder.block])
    named, others = Holders(store).others(holder, _OTHERS_NAMED)
    compartments = store.compartments.by_id({each.compartment for each in named})
    profiles = store.profiles.by_id({each.profile for each in (holder, *named) if each.profile})

    def profile_of(each: Holder) -> Profile | None:
        return profiles[each.profile] if each.profile else None

    return HeldBlock(
        block=block,
        holder=holder,
        profile=profile_of(holder),
        others=[
            (BlockHolder(compartments[each.compartment], profile_of(each)), each) for each in named
        ],
        more_others=others - len(named),
    )


def grants_of(
    store: TenantStore, secrets: list[SealedSecret], assistants: list[Profile]
) -> Iterator[Grant]:
    by_name = {secret.name: secret for secret in secrets}
    for name, server in _servers_of(store, assistants):
        sign_in = sign_in_record(name, server)
        for record in (*secrets_needed(server), sign_in):
            if secret := by_name.get(record):
                shown = None if record == sign_in else record
                yield Grant(secret=shown, server=name, by=secret.set_by, at=secret.set_at)
    for secret in secrets:
        if secret.name.endswith("_API_KEY"):
            yield Grant(secret=secret.name, server=None, by=secret.set_by, at=secret.set_at)


def open_paths(store: TenantStore, assistants: list[Profile]) -> Iterator[OpenPath]:
    for name, server in _servers_of(store, assistants):
        if server.unconfined:
            yield OpenPath(server=name, path=None, writes=True)
        yield from (OpenPath(server=name, path=path, writes=True) for path in server.write)
        yield from (OpenPath(server=name, path=path, writes=False) for path in server.read)


def _servers_of(store: TenantStore, assistants: list[Profile]) -> Iterator[tuple[str, ToolServer]]:
    policies = [Policy(Source.PROFILE, rules=profile.tools) for profile in assistants]
    for name, server in store.tool_servers.all().items():
        if any(policy.may_grant_under(f"{name}_") for policy in policies):
            yield name, server


def _consults(store: TenantStore, assistants: list[Profile]) -> Iterator[Consult]:
    by_id = {profile.id: profile for profile in assistants}
    for profile in assistants:
        for other, (by, at) in store.profiles.colleagues(profile.id).items():
            coordinator = None
            if profile.team and other in profile.team.workers:
                coordinator = by_id[profile.team.stages[0].profile]
            yield Consult(
                profile=profile, other=by_id[other], coordinator=coordinator, by=by, at=at
            )
