"""The steps of a link, each taken by one account in one transaction.

The account that makes the code keeps its compartment, so typing a code never gives one away.
Each side then says yes, having been told who the other is.
"""

import math
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

from bulkhead.adapters.wording import counted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Change
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.audit import AuditKind
from bulkhead.gateway.db.queries.links import Account
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.features.accounts.codes import new_code, read_code
from bulkhead.gateway.features.accounts.queries import LinkCodes, Offer
from bulkhead.gateway.services.resolution.names import personal_name
from bulkhead.gateway.services.resolution.standing import check_in_service
from bulkhead.routing.envelopes import Address, Audience
from bulkhead.routing.ids import PersonId, UserId
from bulkhead.routing.places import Space

CODE_MINUTES = 10
WRONG_TRIES = 5
_WRONG_TRIES_LAST = timedelta(minutes=15)

GONE = "That link is no longer being made. Start again with `account link`."


@dataclass(frozen=True, slots=True)
class Pair:
    """An offer that has been answered."""

    offer: Offer
    maker: Account
    answerer: Account


@dataclass(frozen=True, slots=True)
class Linking:
    store: TenantStore
    me: Account

    @classmethod
    def begin(cls, change: Change, space: Space, user: UserId) -> Self:
        store = change.store
        check_in_service(store, space, user)
        change.note_visit()
        return cls(store, Account(store.people.find_or_create(space, user), space, user))

    def make_code(self, at: Address) -> str:
        self._check_free()
        code = new_code()
        LinkCodes(self.store).offer(self.me.person, code, at, timedelta(minutes=CODE_MINUTES))
        return code

    def answer(self, typed: str) -> Pair | None:
        """Spends the code. `None` for one that does not work, so that the try is committed."""
        codes = LinkCodes(self.store)
        self._check_free()
        tries, until = codes.wrong_tries(self.me.person)
        if until and tries >= WRONG_TRIES:
            wait = counted(math.ceil((until - now()).total_seconds() / 60), "minute")
            raise Refusal(f"You have tried too many codes that did not work. Try again in {wait}.")
        offer = codes.unanswered(read_code(typed))
        maker = self.store.links.account(offer.maker) if offer else None
        if maker == self.me:
            raise Refusal("That is this account's own code. Type it from your other account.")
        if offer is None or maker is None or maker.space == self.me.space:
            codes.count_wrong_try(self.me.person, _WRONG_TRIES_LAST)
            self.store.audit.record(AuditKind.ADMIN, "account.wrong_code", space=self.me.space)
            return None
        codes.answer(offer, self.me.person)
        return Pair(offer, maker, self.me)

    def pair(self, offer_id: str) -> Pair:
        """Another's offer is refused as a missing one is."""
        offer = LinkCodes(self.store).involving(self.me.person, offer_id)
        if offer is None or offer.answerer is None:
            raise Refusal(GONE)
        return Pair(offer, self._account(offer.maker), self._account(offer.answerer))

    def agree(self, offer_id: str) -> bool:
        """The answerer's yes. False if they had given it before."""
        pair = self.pair(offer_id)
        if pair.answerer != self.me:
            raise Refusal(GONE)
        LinkCodes(self.store).agree(pair.offer)
        return not pair.offer.agreed

    def complete(self, offer_id: str) -> None:
        """The maker's yes, which comes last."""
        store, me, pair = self.store, self.me, self.pair(offer_id)
        other = pair.answerer
        if pair.maker != me or not pair.offer.agreed:
            raise Refusal(GONE)
        self._check_free()
        if store.links.of(other.person).partner or store.suspensions.over(other.space, other.user):
            raise Refusal("That account cannot be linked now: it is suspended, or has a link.")
        if store.closed_dms.has(me.space, me.user):
            raise Refusal("This account's personal compartment is closed, so it cannot be shared.")
        kept = store.compartments.personal(me.person) or store.compartments.create(
            personal_name(), me.space, Audience.OWNER, me.person
        )
        store.links.join(keeper=me.person, borrower=other.person)
        for account in (me, other):
            LinkCodes(store).withdraw(account.person)
        store.audit.record(AuditKind.ADMIN, "account.link", compartment=kept.id, other=str(other))

    def cancel(self, offer_id: str) -> None:
        LinkCodes(self.store).withdraw(self.pair(offer_id).maker.person)

    def unlink(self) -> Account:
        """Returns the other account. A suspension is an account's own, and so outlasts this."""
        partner = self.store.links.of(self.me.person).partner
        if partner is None:
            raise Refusal("This account is not linked to another.")
        other = self._account(partner)
        self.store.links.part(self.me.person)
        self.store.audit.record(
            AuditKind.ADMIN, "account.unlink", space=self.me.space, other=str(other)
        )
        return other

    def _check_free(self) -> None:
        if self.store.links.of(self.me.person).partner:
            raise Refusal("This account is linked already. `account unlink` ends that link.")

    def _account(self, person: PersonId) -> Account:
        account = self.store.links.account(person)
        if account is None:
            raise Refusal(GONE)
        return account
