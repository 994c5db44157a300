"""Gives an outside agent the credentials of the compartment that it is to answer for."""

from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.agent.outside.core import Access, AgentNotSetUp
from bulkhead.gateway.engine.turns.guard import Guard
from bulkhead.gateway.services.secrets.redaction import Redactor
from bulkhead.gateway.services.tool_servers.credentials import Unavailable, credentials_for
from bulkhead.routing.scope import Scope


async def access_to_agent(guard: Guard) -> Access:
    """Raises `AgentNotSetUp`."""
    item, profile = guard.item, guard.acting.profile
    assert profile.agent
    server = ToolServer(url=profile.agent.url, headers=dict(profile.agent.headers))

    def open_secrets(tx: Transaction, scope: Scope) -> Access:
        store, secrets = tx.scoped(scope), guard.runtime.vault(tx, scope).opened()
        credentials = credentials_for(
            profile.name, server, item.compartment, secrets, store.variables.all()
        )
        for secret in credentials.secrets:
            store.secrets.note_use(secret, by=f"agent:{profile.name}", trace=item.trace)
        return Access(credentials, Redactor(secrets))

    try:
        return await guard.write_in_scope(open_secrets)
    except Unavailable as problem:
        raise AgentNotSetUp(str(problem)) from None
