"""`connect` and `disconnect`: signing a compartment in to a tool server with OAuth."""

from functools import partial
from typing import TYPE_CHECKING

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.wording import did_you_mean, one_of
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command
from bulkhead.gateway.contracts.scopes import check_looks_after, in_scope, is_admin_of
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.services.permissions.gate import gate_of
from bulkhead.gateway.services.resolution.decide import peek
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.secrets.one_time_tokens import MINUTES
from bulkhead.gateway.services.tool_servers import invitations
from bulkhead.gateway.services.tool_servers.credentials import has_sign_in
from bulkhead.gateway.services.tool_servers.invitations import Invitation
from bulkhead.gateway.services.tool_servers.sign_ins import sign_in_of
from bulkhead.routing.decisions import Routed
from bulkhead.routing.envelopes import Address
from bulkhead.routing.roles import role_of
from bulkhead.routing.scope import Scope

if TYPE_CHECKING:
    from bulkhead.gateway.engine.runtime import Runtime


async def connect(call: Call) -> Reply:
    runtime = call.here.runtime
    scope, name, server = await in_scope(call, partial(_find, call))
    if runtime.settings.public_url is None:
        raise Refusal("Whoever runs me must set `BULKHEAD_PUBLIC_URL` before anybody can connect.")
    users = f"everyone who may speak in compartment {scope.compartment.name}"
    if scope.compartment.owner:
        users = f"{call.here.speaker.name} ({call.author}), in private"
    invitation = Invitation(
        compartment=CompartmentKey.of(scope),
        server_name=name,
        server=server,
        beneficiary=f"{users}, of {call.tenant.name}",
        author=call.author,
        user=call.here.speaker.id,
        address=str(call.here.address),
    )
    token = await invitations.links(call.db).issue(scope.tenant, invitation)
    link = f"{runtime.settings.public_url}/connect/{token}"
    whose = "you alone" if scope.compartment.owner else "everyone in this compartment"
    return Reply(
        f"[Sign in to {name}]({link}). I will use that account for {whose}. "
        f"The link works once, for {MINUTES} minutes. Do not pass it on."
    )


async def disconnect(call: Call) -> Reply:
    def find(tx: Transaction, scope: Scope) -> tuple[Scope, str, ToolServer]:
        _, name, server = _find(call, tx, scope)
        if not has_sign_in(name, call.here.runtime.vault(tx, scope).opened()):
            raise Refusal(f"`{name}` is not connected here.")
        return scope, name, server

    scope, name, server = await in_scope(call, find)
    keyring = call.here.runtime.keyring
    revoked = await (
        await sign_in_of(call.db, keyring, CompartmentKey.of(scope), name, server)
    ).end()
    call.here.runtime.connections.drop(CompartmentKey.of(scope))
    await call.db.scrub()
    rest = "it has revoked them" if revoked else "you may want to revoke them there too"
    return Reply(f"Disconnected `{name}`. I have deleted its tokens, and {rest}.")


def _find(call: Call, tx: Transaction, scope: Scope) -> tuple[Scope, str, ToolServer]:
    check_looks_after(call, scope, "connect or disconnect an account")
    gate, name = gate_of(tx, scope), fold_name(call.values["server"])
    secrets = call.here.runtime.vault(tx, scope).opened()
    servers = {
        each: server
        for each, server in tx.tenant(scope.tenant).tool_servers.all().items()
        if server.oauth is not None and (gate.may_use(each) or has_sign_in(each, secrets))
    }
    if not servers:
        raise Refusal("No tool server that may be used here has a sign-in.")
    if name not in servers:
        hint = did_you_mean(name, servers) or f" Choose {one_of(servers)}."
        raise Refusal(f"There is no such server to sign in to here.{hint}")
    return scope, name, servers[name]


async def still_holds(runtime: "Runtime", invitation: Invitation) -> bool:
    """Whether its author could ask for it now, for the same compartment and server."""
    address = Address.parse(invitation.address)
    if address.platform not in runtime.adapters:
        return False
    try:
        presence = await runtime.lookups(address).presence(address, invitation.user, fresh=True)
    except LookupFailed:
        return False

    def holds(tx: Transaction) -> bool:
        decision, space, speaker = peek(tx, presence), presence.location.space, presence.speaker
        tenant = tx.tenants.of_space(space) if space else None
        if not (isinstance(decision, Routed) and space and tenant and speaker):
            return False
        servers = tx.tenant(tenant.id).tool_servers.all()
        return (
            CompartmentKey.of(decision.scope) == invitation.compartment
            and servers.get(invitation.server_name) == invitation.server
            and is_admin_of(decision.scope.compartment, role_of(tenant, space, speaker), space)
        )

    return await runtime.db.read(holds)


_SERVER = Option("server", "The tool server", required=True)

COMMANDS = (
    Command(
        CommandSpec("connect", "Sign this compartment in to a tool server", (_SERVER,)), connect
    ),
    Command(
        CommandSpec("disconnect", "Sign it out, and delete the tokens", (_SERVER,)), disconnect
    ),
)
