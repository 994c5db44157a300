"""Makes one call to a tool server, with the compartment's credentials as they are now."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from bulkhead.adapters.wording import clip
from bulkhead.gateway.base import limits
from bulkhead.gateway.contracts.tools import BadCall
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.tools.result import Result
from bulkhead.gateway.engine.turns.guard import Guard
from bulkhead.gateway.services.secrets.redaction import Redactor
from bulkhead.gateway.services.secrets.vault import Opened, Vault
from bulkhead.gateway.services.tool_servers.credentials import (
    NoReply,
    RemoteTool,
    ServerCredentials,
    Unavailable,
    credentials_for,
    digest,
)
from bulkhead.routing.scope import Scope

_MAY_HAVE_RUN = "An earlier call to it may have taken effect. A person must check first."


@dataclass(frozen=True, slots=True)
class _Ready:
    credentials: ServerCredentials
    secrets: Opened
    entry: int | None


def check_arguments(schema: Mapping[str, Any], arguments: Mapping[str, Any]) -> None:
    """Raises `BadCall`. If the schema itself is at fault, the server is left to judge."""
    # These come with the MCP client, which a gateway with no tool server never loads.
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match
    from jsonschema.validators import validator_for
    from referencing import Registry

    fault = None
    with suppress(Exception):
        kind = validator_for(schema, default=Draft202012Validator)
        # With an empty registry, a reference in the schema is never fetched.
        fault = best_match(kind(schema, registry=Registry()).iter_errors(arguments))
    if fault:
        raise BadCall(f"Bad arguments. {fault.json_path}: {clip(fault.message, 500)}")


@dataclass(frozen=True, slots=True)
class RemoteCall:
    guard: Guard
    name: str
    server: str
    tool: RemoteTool
    arguments: Mapping[str, Any]

    async def run(self) -> Result:
        """For a call that the gate has passed."""
        try:
            ready = await self.guard.write_in_scope(self._prepare)
        except Unavailable as problem:
            return unavailable(self.name, str(problem))
        if isinstance(ready, Result):
            return ready
        runtime, credentials = self.guard.runtime, ready.credentials
        try:
            reply = await runtime.connections.call(credentials, self.tool.name, self.arguments)
        except Unavailable as problem:
            return unavailable(self.name, str(problem), ready.entry)
        except NoReply as problem:
            return self._unanswered(str(problem), ready.entry)
        # A token may have been renewed during the call.
        secrets = await runtime.db.read(self._secrets) if credentials.server.oauth else {}
        text = Redactor(ready.secrets, secrets).text(reply.text)
        if reply.is_error:
            return Result(f"The tool reported an error: {text}", "failed", entry=ready.entry)
        if (
            self.tool.name in credentials.server.cache
            and len(text) <= limits.WHOLE_RESULT_CHARACTERS
        ):
            await self.guard.write_in_scope(
                lambda tx, scope: self._keep(tx, scope, credentials, text)
            )
        return Result(text, entry=ready.entry)

    def _prepare(self, tx: Transaction, scope: Scope) -> Result | _Ready:
        item, store, secrets = self.guard.item, tx.scoped(scope), self._secrets(tx)
        server = tx.tenant(scope.tenant).tool_servers.all().get(self.server)
        if server is None:
            raise Unavailable("its server has been removed")
        credentials = credentials_for(
            self.server, server, item.compartment, secrets, store.variables.all()
        )
        is_cached = self.tool.name in server.cache
        if is_cached and (cached := store.cached_results.get(self._key(credentials))) is not None:
            return Result(cached, "cached")
        entry = None
        if not (is_cached or self.tool.read_only):
            if self.name in store.ledger.unanswered(item.trace):
                raise BadCall(_MAY_HAVE_RUN)
            entry = store.ledger.intend(item.trace, self.name)
        for secret in credentials.secrets:
            store.secrets.note_use(secret, by=self.name, trace=item.trace)
        return _Ready(credentials, secrets, entry)

    def _secrets(self, tx: Transaction) -> Opened:
        stored = tx.compartment(self.guard.item.compartment).secrets
        return Vault(self.guard.runtime.keyring, stored).opened()

    def _keep(
        self, tx: Transaction, scope: Scope, credentials: ServerCredentials, text: str
    ) -> None:
        lasting = timedelta(seconds=credentials.server.cache[self.tool.name].seconds)
        tx.scoped(scope).cached_results.put(self._key(credentials), text, scope.person, lasting)

    def _key(self, credentials: ServerCredentials) -> str:
        """The fingerprint covers the credential, and the cache's version with the definition."""
        return digest(
            credentials.name, credentials.fingerprint, self.tool.name, dict(self.arguments)
        )

    def _unanswered(self, reason: str, entry: int | None) -> Result:
        notice = f"`{self.name}` did not answer: {reason}."
        if entry is None:
            return Result(notice, "failed", notice)
        text = f"{notice} It may have taken effect, so do not call it again."
        return Result(text, "unknown", notice, entry)


def unavailable(name: str, reason: str, entry: int | None = None) -> Result:
    notice = f"I could not run `{name}`: {reason}."
    return Result(f"It was not run: {reason}.", "failed", notice, entry)
