"""`connect` and `disconnect`: signing a compartment in to a tool server with OAuth."""

from functools import partial

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.wording import did_you_mean, one_of
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command, Stores
from bulkhead.gateway.contracts.scopes import check_looks_after
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.services.resolution.names import fold_name
from bulkhead.gateway.services.secrets.one_time_tokens import MINUTES
from bulkhead.gateway.services.tool_servers.credentials import has_sign_in
from bulkhead.gateway.services.tool_servers.invitations import Invitation
from bulkhead.routing.scope import Scope


async def connect(call: Call) -> Reply:
    scope, name, server = await call.in_scope(partial(_find, call))
    if call.settings.public_url is None:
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
    token = await call.services.invite(invitation)
    link = f"{call.settings.public_url}/connect/{token}"
    whose = "you alone" if scope.compartment.owner else "everyone in this compartment"
    return Reply(
        f"[Sign in to {name}]({link}). I will use that account for {whose}. "
        f"The link works once, for {MINUTES} minutes. Do not pass it on."
    )


async def disconnect(call: Call) -> Reply:
    def find(stores: Stores, scope: Scope) -> tuple[Scope, str, ToolServer]:
        _, name, server = _find(call, stores, scope)
        if not has_sign_in(name, call.services.vault(stores.compartment).opened()):
            raise Refusal(f"`{name}` is not connected here.")
        return scope, name, server

    scope, name, server = await call.in_scope(find)
    revoked = await call.services.sign_out(scope, name, server)
    call.services.drop_connections(scope)
    await call.services.scrub()
    rest = "it has revoked them" if revoked else "you may want to revoke them there too"
    return Reply(f"Disconnected `{name}`. I have deleted its tokens, and {rest}.")


def _find(call: Call, stores: Stores, scope: Scope) -> tuple[Scope, str, ToolServer]:
    check_looks_after(call, scope, "connect or disconnect an account")
    gate, name = (
        call.services.gate(stores.tenant, stores.compartment, scope),
        fold_name(call.values["server"]),
    )
    secrets = call.services.vault(stores.compartment).opened()
    servers = {
        each: server
        for each, server in stores.tenant.tool_servers.all().items()
        if server.oauth is not None and (gate.may_use(each) or has_sign_in(each, secrets))
    }
    if not servers:
        raise Refusal("No tool server that may be used here has a sign-in.")
    if name not in servers:
        hint = did_you_mean(name, servers) or f" Choose {one_of(servers)}."
        raise Refusal(f"There is no such server to sign in to here.{hint}")
    return scope, name, servers[name]


_SERVER = Option("server", "The tool server", required=True)

COMMANDS = (
    Command(
        CommandSpec("connect", "Sign this compartment in to a tool server", (_SERVER,)), connect
    ),
    Command(
        CommandSpec("disconnect", "Sign it out, and delete the tokens", (_SERVER,)), disconnect
    ),
)
