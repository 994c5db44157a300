"""Tokens that stand for a stored record, and work once, for ten minutes, in any process.

A record is sealed with a key that is made from its token, and only a button, a link or a cookie
holds the token. So the database keeps nothing of it that can be read, or that erasure must find.
"""

import hmac
import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import Generic, TypeVar

from pydantic import BaseModel

from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.services.secrets import cipher
from bulkhead.routing.ids import TenantId

Record = TypeVar("Record", bound=BaseModel)

MINUTES = 10
_TOKEN_BYTES = 16
_NONCE = bytes(12)
"""Each key seals one record, once."""


@dataclass(frozen=True, slots=True)
class OneTimeTokens(Generic[Record]):
    db: Database
    kind: type[Record]
    purpose: str
    """A token that was issued for one purpose finds nothing under another."""

    async def issue(self, tenant: TenantId, record: Record) -> str:
        token = secrets.token_hex(_TOKEN_BYTES)
        sealed = cipher.encrypt(self._key(token), _NONCE, record.model_dump_json().encode())
        digest, lasting = self._digest(token), timedelta(minutes=MINUTES)
        await self.db.write(lambda tx: tx.one_time_records.add(tenant, digest, sealed, lasting))
        return token

    async def peek(self, token: str) -> Record | None:
        digest = self._digest(token)
        return self._opened(token, await self.db.read(lambda tx: tx.one_time_records.get(digest)))

    async def spend(self, token: str) -> Record | None:
        digest = self._digest(token)
        return self._opened(token, await self.db.write(lambda tx: tx.one_time_records.take(digest)))

    def _opened(self, token: str, sealed: bytes | None) -> Record | None:
        if sealed is None:
            return None
        return self.kind.model_validate_json(cipher.decrypt(self._key(token), _NONCE, sealed))

    def _digest(self, token: str) -> str:
        return self._derived(token, "digest").hex()

    def _key(self, token: str) -> bytes:
        return self._derived(token, "key")

    def _derived(self, token: str, use: str) -> bytes:
        label = f"{use}/{self.purpose}".encode()
        return hmac.digest(token.encode(errors="replace"), label, "sha256")
