"""One compartment's secrets, in the clear."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime

import structlog

from bulkhead.gateway.base import limits
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.secrets import SealedSecret, Secrets
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.services.secrets.keyring import KeyProblem, Keyring

log = structlog.get_logger()

NAME = re.compile(r"[A-Z_][A-Z0-9_]{0,63}")
"""Of a secret that a person sets. Bulkhead's own records have a slash in theirs."""


class BadSecret(ValueError):
    """Its text repeats nothing that was typed, since that may be the secret itself."""


@dataclass(frozen=True, slots=True)
class Secret:
    stamp: str
    value: str | None = field(repr=False)
    """`None` if it cannot be opened."""


Opened = Mapping[str, Secret]


def clean_secret_name(typed: str) -> str:
    name = typed.strip().strip("\"'`“”‘’").upper()
    if not NAME.fullmatch(name):
        raise BadSecret(
            "A secret’s name is one word of letters, digits and underscores, such as "
            "`TRACKER_TOKEN`. Never type the value after it. If you just did, replace that value."
        )
    return name


@dataclass(frozen=True, slots=True)
class Vault:
    _keyring: Keyring
    _stored: Secrets

    def listed(self) -> list[SealedSecret]:
        """Those that people have set."""
        return [secret for secret in self._stored.all() if NAME.fullmatch(secret.name)]

    def opened(self) -> Opened:
        opened = {}
        for secret in self._stored.all():
            try:
                value = self.open(secret)
            except KeyProblem as problem:
                log.error("secret cannot be opened", name=secret.name, reason=str(problem))
                value = None
            opened[secret.name] = Secret(secret.stamp, value)
        return opened

    def open(self, secret: SealedSecret) -> str:
        """Raises `KeyProblem`."""
        return self._keyring.open(secret.key_id, secret.sealed, self._owner_of(secret.name))

    def set(self, name: str, value: str, *, by: str) -> None:
        """For a value that a person gives. Raises `BadSecret` or `KeyProblem`."""
        if not limits.SHORTEST_SECRET <= len(value) <= limits.SECRET_CHARACTERS:
            raise BadSecret(
                f"A secret has from {limits.SHORTEST_SECRET} to "
                f"{limits.SECRET_CHARACTERS:,} characters."
            )
        if "\0" in value:
            raise BadSecret("A secret cannot hold a NUL character. Is it UTF-16 text?")
        others = [secret for secret in self.listed() if secret.name != name]
        if len(others) >= limits.SECRETS_IN_A_COMPARTMENT:
            raise BadSecret(f"A compartment keeps {len(others)} secrets at most. Remove one.")
        self.put(name, value, by=by)

    def put(self, name: str, value: str, *, by: str, until: datetime | None = None) -> None:
        key_id, sealed = self._keyring.seal(value, self._owner_of(name))
        self._stored.put(
            SealedSecret(name=name, key_id=key_id, sealed=sealed, set_by=by, expires_at=until)
        )

    def reseal(self, secret: SealedSecret) -> None:
        """With the current key. Raises `KeyProblem`."""
        key_id, sealed = self._keyring.seal(self.open(secret), self._owner_of(secret.name))
        self._stored.reseal(secret, key_id, sealed)

    def _owner_of(self, name: str) -> str:
        return f"{self._stored.owner}/{name}"


def every_compartments_secrets(db: Database) -> Iterator[tuple[str, Secrets]]:
    """For the operator. Each comes with its name, in a transaction that lasts until the next."""
    with db.transaction(read_only=True) as tx:
        found = [(t, each) for t in tx.tenants.all() for each in tx.tenant(t.id).compartments.all()]
    for tenant, compartment in found:
        with db.transaction() as tx:
            secrets = tx.compartment(CompartmentKey(tenant.id, compartment.id)).secrets
            yield f"{tenant.name}/{compartment.name}", secrets
