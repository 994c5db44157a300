"""MCP's OAuth flow for one compartment and one server. The library does the protocol."""

import os
from dataclasses import dataclass
from datetime import timedelta

from mcp.client.oauth import (
    OAuthApp,
    OAuthError,
    PreRegistrationRequiredError,
    RegisteredClient,
    ServerSettings,
    StoreKey,
    UserAuth,
)

from bulkhead.gateway.db.handle import CompartmentKey, now
from bulkhead.gateway.db.queries.tool_servers import OAuth, ToolServer
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.services.secrets.keyring import Keyring
from bulkhead.gateway.services.secrets.vault import Vault
from bulkhead.gateway.services.tool_servers.credentials import Unavailable, sign_in_record


@dataclass(frozen=True, slots=True)
class _Records:
    """The library's store. What it keeps are secrets of the compartment like any other."""

    db: Database
    keyring: Keyring
    compartment: CompartmentKey
    prefix: str

    async def get(self, key: StoreKey, /) -> str | None:
        return await self.db.read(lambda tx: self._value(tx, key))

    async def compare_and_set(
        self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None, /
    ) -> bool:
        def swap(tx: Transaction) -> bool:
            tx.tenants.begin_edit(self.compartment.tenant)
            if self._value(tx, key) != expected:
                return False
            secrets, name = tx.compartment(self.compartment).secrets, f"{self.prefix}{key}"
            if value is None:
                secrets.remove(name)
            else:
                until = now() + timedelta(seconds=ttl) if ttl else None
                Vault(self.keyring, secrets).put(name, value, by="oauth", until=until)
            return True

        return await self.db.write(swap)

    def _value(self, tx: Transaction, key: StoreKey) -> str | None:
        vault = Vault(self.keyring, tx.compartment(self.compartment).secrets)
        secret = vault.opened().get(f"{self.prefix}{key}")
        return secret.value if secret else None


class SignIn:
    """Its calls raise `Unavailable`."""

    def __init__(
        self,
        db: Database,
        keyring: Keyring,
        compartment: CompartmentKey,
        name: str,
        server: ToolServer,
    ) -> None:
        assert server.url and server.oauth is not None
        self._records = _Records(db, keyring, compartment, f"oauth/{name}/")
        self._name = name
        self._marker = sign_in_record(name, server)
        app = OAuthApp(
            "Bulkhead", store=self._records, server_settings={server.url: _settings(server.oauth)}
        )
        self.auth: UserAuth = app.auth(server.url, user_id=compartment.id)

    async def start(self, public_url: str, browser: str) -> str:
        """The address at which the person signs in. Only `browser` can finish."""
        callback = public_url + "/oauth/{issuer_hash}/callback"
        try:
            request = await self.auth.start_authorization(session_id=browser, redirect_uri=callback)
        except PreRegistrationRequiredError:
            raise Unavailable("the operator must register a client with it first") from None
        except OAuthError as error:
            raise Unavailable(f"its sign-in could not be started ({error.reason})") from None
        return request.url

    async def finish(self, callback_url: str, browser: str, *, by: str) -> None:
        try:
            await self.auth.finish_authorization(callback_url, session_id=browser)
        except OAuthError as error:
            raise Unavailable(f"the sign-in was not completed ({error.reason})") from None
        records = self._records

        def mark(tx: Transaction) -> None:
            vault = Vault(records.keyring, tx.compartment(records.compartment).secrets)
            vault.put(self._marker, "", by=by)

        await records.db.write(mark)

    async def end(self) -> bool:
        """Forget the tokens. Returns whether the server confirmed that it revoked them."""
        records = self._records
        await records.db.write(lambda tx: self._forget(tx, f"connected/{self._name}/"))
        try:
            return await self.auth.delete_tokens()
        except OAuthError:
            return False
        finally:
            await records.db.write(lambda tx: self._forget(tx, records.prefix))

    def _forget(self, tx: Transaction, prefix: str) -> None:
        tx.compartment(self._records.compartment).secrets.remove_under(prefix)


def _settings(oauth: OAuth) -> ServerSettings:
    client = None
    if oauth.client_id and oauth.issuer:
        secret = os.environ.get(oauth.client_secret_variable or "")
        client = RegisteredClient(
            issuer=oauth.issuer, client_id=oauth.client_id, client_secret=secret
        )
    return ServerSettings(client=client, issuer=oauth.issuer, scopes=oauth.scopes)
