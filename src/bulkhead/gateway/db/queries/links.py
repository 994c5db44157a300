"""Which accounts are one human's.

Each account keeps its own row in `people`, and so its authorship and its own compartment. A link
only says whose personal compartment the two use, so removing it has nothing to pull apart.
"""

from dataclasses import dataclass
from datetime import datetime

from bulkhead.gateway.db.handle import TenantTopic, now
from bulkhead.gateway.db.queries.compartments import Compartments
from bulkhead.gateway.db.tables.identity import link_codes, links, wrong_codes
from bulkhead.gateway.db.tables.tenant import identities
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import PersonId, UserId
from bulkhead.routing.places import Space
from bulkhead.routing.roles import account


@dataclass(frozen=True, slots=True)
class Account:
    person: PersonId
    space: Space
    user: UserId

    def __str__(self) -> str:
        return account(self.space, self.user)


@dataclass(frozen=True, slots=True)
class AccountLink:
    """One account's side of a link. An account that has none is its own keeper."""

    keeper: PersonId
    """Whose personal compartment it uses."""
    partner: PersonId | None = None
    moved_at: datetime | None = None
    """When it last changed compartments. What it wrote earlier was meant for another."""


class Links(TenantTopic):
    """Call `Tenants.begin_edit` before reading what you will change."""

    def of(self, person: PersonId) -> AccountLink:
        row = self._db.find(links, person_id=person).first()
        if row is None:
            return AccountLink(person)
        return AccountLink(row.partner_id if row.borrows else person, row.partner_id, row.moved_at)

    def persons(self, person: PersonId) -> list[PersonId]:
        """This one, and then the one linked to it."""
        partner = self.of(person).partner
        return [person, partner] if partner else [person]

    def account(self, person: PersonId) -> Account | None:
        row = self._db.find(identities, person_id=person).first()
        return Account(person, Space.parse(row.space), row.user_id) if row else None

    def accounts(self, person: PersonId) -> list[Account]:
        return list(filter(None, map(self.account, self.persons(person))))

    def personal_compartments(self, person: PersonId) -> list[Compartment]:
        """The one in use, and the one that a link has set aside."""
        return list(filter(None, map(Compartments(self._db).personal, self.persons(person))))

    def join(self, keeper: PersonId, borrower: PersonId) -> None:
        self._db.upsert(links, person_id=keeper, partner_id=borrower, borrows=False)
        self._db.upsert(links, person_id=borrower, partner_id=keeper, borrows=True, moved_at=now())

    def part(self, person: PersonId) -> None:
        """Give each side of its link its own compartment back."""
        both = self._db.update(links).where(links.c.person_id.in_(self.persons(person)))
        self._db.run(both.where(links.c.borrows).values(moved_at=now()))
        self._db.run(both.values(partner_id=None, borrows=False))

    def forget(self, person: PersonId) -> None:
        """Remove its link, its codes and its wrong tries."""
        self.part(person)
        self._db.remove(link_codes, answerer_id=person)
        for table in (links, link_codes, wrong_codes):
            self._db.remove(table, person_id=person)
