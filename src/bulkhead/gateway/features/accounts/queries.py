"""Links that are being made. Call `Tenants.begin_edit` before reading what you will change."""

import hashlib
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement

from bulkhead.gateway.db.handle import TenantTopic, new_id, now
from bulkhead.gateway.db.tables.identity import link_codes, wrong_codes
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import PersonId


@dataclass(frozen=True, slots=True, kw_only=True)
class Offer:
    """One account's offer of its personal compartment to whoever proves to be the same human."""

    id: str
    maker: PersonId
    address: Address
    """Where the code was asked for."""
    answerer: PersonId | None
    agreed: bool
    """Whether the answerer has said yes, having been told whose code it is."""


class LinkCodes(TenantTopic):
    """An offer that has expired is never found."""

    def offer(self, maker: PersonId, code: str, address: Address, lasting: timedelta) -> None:
        """It takes the place of the maker's earlier one."""
        self._db.run(self._db.delete(link_codes).where(link_codes.c.expires_at <= now()))
        self._db.upsert(
            link_codes,
            person_id=maker,
            id=new_id(),
            code_hash=_hash(code),
            address=str(address),
            expires_at=now() + lasting,
            answerer_id=None,
            agreed=False,
        )

    def unanswered(self, code: str) -> Offer | None:
        return self._one(link_codes.c.code_hash == _hash(code), link_codes.c.answerer_id.is_(None))

    def made_by(self, maker: PersonId) -> Offer | None:
        return self._one(link_codes.c.person_id == maker)

    def involving(self, person: PersonId, offer: str) -> Offer | None:
        is_party = (link_codes.c.person_id == person) | (link_codes.c.answerer_id == person)
        return self._one(link_codes.c.id == offer, is_party)

    def answer(self, offer: Offer, answerer: PersonId) -> None:
        self._set(offer, answerer_id=answerer)

    def agree(self, offer: Offer) -> None:
        self._set(offer, agreed=True)

    def withdraw(self, maker: PersonId) -> None:
        self._db.run(self._db.delete(link_codes).where(link_codes.c.person_id == maker))

    def wrong_tries(self, person: PersonId) -> tuple[int, datetime | None]:
        """How many count against them, and until when."""
        query = self._db.select(wrong_codes).where(
            wrong_codes.c.person_id == person, wrong_codes.c.counted_until > now()
        )
        row = self._db.run(query).first()
        return (row.tries, row.counted_until) if row else (0, None)

    def count_wrong_try(self, person: PersonId, lasting: timedelta) -> None:
        tries, _ = self.wrong_tries(person)
        until = now() + lasting
        self._db.upsert(wrong_codes, person_id=person, tries=tries + 1, counted_until=until)

    def _set(self, offer: Offer, **values: Any) -> None:
        self._db.run(self._db.update(link_codes).where(link_codes.c.id == offer.id).values(values))

    def _one(self, *conditions: ColumnElement[bool]) -> Offer | None:
        query = self._db.select(link_codes).where(link_codes.c.expires_at > now(), *conditions)
        row = self._db.run(query).first()
        if row is None:
            return None
        return Offer(
            id=row.id,
            maker=row.person_id,
            address=Address.parse(row.address),
            answerer=row.answerer_id,
            agreed=row.agreed,
        )


def _hash(code: str) -> str:
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()
