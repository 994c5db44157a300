"""`connect` and `disconnect`: signing a compartment in to a tool server with OAuth."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.wording import did_you_mean, one_of
from bulkhead.gateway.admin.call import Call, Command, Refusal
from bulkhead.gateway.admin.scopes import check_looks_after, in_scope, looks_after
from bulkhead.gateway.resolution.names import fold_name
from bulkhead.gateway.store.handle import CompartmentKey
from bulkhead.gateway.store.tool_servers import ToolServer
from bulkhead.gateway.store.transaction import Transaction
from bulkhead.gateway.tools import invitations
from bulkhead.gateway.tools.connections import load_client_library
from bulkhead.gateway.tools.gate import gate_of
from bulkhead.gateway.tools.links import has_sign_in
from bulkhead.routing.roles import role_of
from bulkhead.routing.scope import Scope

if TYPE_CHECKING:
    from bulkhead.gateway.tools.oauth import SignIn


async def connect(call: Call) -> Reply:
    runtime = call.here.runtime
    scope, name, server = await in_scope(call, partial(_find, call))
    if runtime.settings.public_url is None:
        raise Refusal("Whoever runs me must set `BULKHEAD_PUBLIC_URL` before anybody can connect.")
    users = f"everyone who may speak in compartment {scope.compartment.name}"
    if scope.compartment.owner:
        users = f"{call.here.speaker.name} ({call.author}), in private"
    invitation = invitations.Invitation(
        sign_in=await _sign_in(call, scope, name, server),
        server=name,
        beneficiary=f"{users}, of {call.tenant.name}",
        author=call.author,
        still_holds=partial(_still_holds, call, scope),
    )
    link = f"{runtime.settings.public_url}/connect/{runtime.invitations.add(invitation)}"
    whose = "you alone" if scope.compartment.owner else "everyone in this compartment"
    return Reply(
        f"[Sign in to {name}]({link}). I will use that account for {whose}. "
        f"The link works once, for {invitations.MINUTES} minutes. Do not pass it on."
    )


async def disconnect(call: Call) -> Reply:
    def find(tx: Transaction, scope: Scope) -> tuple[Scope, str, ToolServer]:
        _, name, server = _find(call, tx, scope)
        if not has_sign_in(name, call.here.runtime.vault(tx, scope).opened()):
            raise Refusal(f"`{name}` is not connected here.")
        return scope, name, server

    scope, name, server = await in_scope(call, find)
    revoked = await (await _sign_in(call, scope, name, server)).end()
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


async def _sign_in(call: Call, scope: Scope, name: str, server: ToolServer) -> "SignIn":
    await load_client_library()
    from bulkhead.gateway.tools.oauth import SignIn

    return SignIn(call.db, call.here.runtime.keyring, CompartmentKey.of(scope), name, server)


async def _still_holds(call: Call, scope: Scope) -> bool:
    chat = call.here
    try:
        presence = await chat.lookups.presence(chat.address, chat.speaker.id, fresh=True)
        current = await in_scope(call, lambda tx, current: current, presence)
    except (LookupFailed, Refusal):
        return False
    tenant = await call.db.read(lambda tx: tx.tenants.of_space(chat.space))
    if not (tenant and presence.speaker and current.compartment.id == scope.compartment.id):
        return False
    return looks_after(replace(call, role=role_of(tenant, chat.space, presence.speaker)), current)


_SERVER = Option("server", "The tool server", required=True)

COMMANDS = (
    Command(
        CommandSpec("connect", "Sign this compartment in to a tool server", (_SERVER,)), connect
    ),
    Command(
        CommandSpec("disconnect", "Sign it out, and delete the tokens", (_SERVER,)), disconnect
    ),
)
