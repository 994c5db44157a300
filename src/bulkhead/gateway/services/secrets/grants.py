"""Keeps what workspaces grant, sealed in the database."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

import structlog

from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.grants import Grant, Installation
from bulkhead.gateway.db.errors import StoreUnavailable
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.queries.installations import SealedInstallation
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.services.resolution.departures import note_access
from bulkhead.gateway.services.secrets.keyring import KeyProblem, Keyring
from bulkhead.routing.places import Space
from bulkhead.routing.suspensions import Cause

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class StoredGrants:
    """The adapter's `Grants`."""

    _db: Database
    _keyring: Keyring

    async def of(self, space: Space) -> Grant | None:
        def read(tx: Transaction) -> Grant | None:
            stored = tx.installations.of(space)
            return open_grant(self._keyring, stored) if stored else None

        with _as_failed_look_up():
            return await self._db.read(read)

    async def spaces(self, organisation: Space | None = None) -> set[Space]:
        def read(tx: Transaction) -> set[Space]:
            stored = tx.installations
            found = stored.in_organisation(organisation) if organisation else stored.all()
            return {each.space for each in found if each.is_workspace}

        with _as_failed_look_up():
            return await self._db.read(read)

    async def keep(self, grant: Grant) -> None:
        def write(tx: Transaction) -> None:
            tx.installations.put(_seal(self._keyring, grant))
            _record(tx, grant.installation.space, "space.install")
            note_access(tx, grant.installation.space, None)

        with _as_failed_look_up():
            await self._db.write(write)

    async def withdraw(self, grant: Grant, cause: Cause) -> None:
        space = grant.installation.space
        with _as_failed_look_up():
            await self._db.write(lambda tx: withdraw(tx, space, grant.given_at, cause))

    async def claim_renewal(self, grant: Grant, lasting: timedelta) -> bool:
        space = grant.installation.space
        with _as_failed_look_up():
            return await self._db.write(
                lambda tx: tx.installations.claim_renewal(space, grant.given_at, lasting)
            )

    async def renew(self, grant: Grant) -> None:
        with _as_failed_look_up():
            await self._db.write(lambda tx: tx.installations.renew(_seal(self._keyring, grant)))

    async def keep_state(self, state: str, lasting: timedelta) -> None:
        with _as_failed_look_up():
            await self._db.write(lambda tx: tx.installations.keep_state(state, lasting))

    async def take_state(self, state: str) -> bool:
        with _as_failed_look_up():
            return await self._db.write(lambda tx: tx.installations.take_state(state))


def withdraw(tx: Transaction, space: Space, installed_at: datetime, cause: Cause) -> None:
    """A later installation is left alone."""
    tx.installations.remove(space, installed_at)
    if tx.installations.of(space) is None:
        _record(tx, space, "space.uninstall")
        note_access(tx, space, cause)
        for workspace in tx.installations.in_organisation(space):
            withdraw(tx, workspace.space, workspace.installed_at, cause)


def open_grant(keyring: Keyring, stored: SealedInstallation) -> Grant:
    """Raises `KeyProblem`."""
    kept = json.loads(keyring.open(stored.key_id, stored.sealed, _owner(stored.space)))
    installation = Installation(
        space=stored.space,
        bot_user=kept["bot_user"],
        name=kept["name"],
        organisation=stored.organisation,
    )
    return Grant(
        installation,
        kept["token"],
        stored.installed_at,
        kept.get("refresh_token"),
        kept.get("expires_at"),
    )


def reseal(tx: Transaction, keyring: Keyring, stored: SealedInstallation) -> None:
    """With the current key. Raises `KeyProblem`."""
    anew = _seal(keyring, open_grant(keyring, stored))
    tx.installations.reseal(stored, anew.key_id, anew.sealed)


def _seal(keyring: Keyring, grant: Grant) -> SealedInstallation:
    """The name goes in too, since the system's tables show nothing that anybody wrote."""
    installation = grant.installation
    kept = {
        "token": grant.token,
        "bot_user": installation.bot_user,
        "name": installation.name,
        "refresh_token": grant.refresh_token,
        "expires_at": grant.expires_at,
    }
    key_id, sealed = keyring.seal(json.dumps(kept), _owner(installation.space))
    return SealedInstallation(
        installation.space, key_id, sealed, grant.given_at, installation.organisation
    )


def _owner(space: Space) -> str:
    return f"installation/{space}"


def _record(tx: Transaction, space: Space, action: str) -> None:
    if tenant := tx.tenants.of_space(space):
        tx.tenant(tenant.id).audit.record(AuditKind.ADMIN, action, space=space)


@contextmanager
def _as_failed_look_up() -> Iterator[None]:
    try:
        yield
    except KeyProblem as problem:
        log.error("a workspace's token cannot be sealed or opened", reason=str(problem))
        raise LookupFailed("the key to the workspace's token is out of reach") from None
    except StoreUnavailable:
        raise LookupFailed("the database is out of reach") from None
