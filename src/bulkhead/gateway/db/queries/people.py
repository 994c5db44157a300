"""People, their platform identities, and the spaces where each has used the bot."""

from bulkhead.gateway.db.handle import SystemTopic, TenantTopic, new_id, now
from bulkhead.gateway.db.tables.system import visits
from bulkhead.gateway.db.tables.tenant import identities, people, stewards
from bulkhead.routing.ids import PersonId, Platform, UserId
from bulkhead.routing.places import Place, Space


class People(TenantTopic):
    def find(self, space: Space, user: UserId) -> PersonId | None:
        row = self._db.find(identities, space=str(space), user_id=user).first()
        return PersonId(row.person_id) if row else None

    def create(self) -> PersonId:
        """Somebody with no account."""
        person = PersonId(new_id())
        self._db.insert(people, id=person, created_at=now())
        return person

    def find_or_create(self, space: Space, user: UserId) -> PersonId:
        if person := self.find(space, user):
            return person
        person = self.create()
        if self._db.insert_if_new(identities, space=str(space), user_id=user, person_id=person):
            return person
        # Another transaction met them first.
        self._db.remove(people, id=person)
        return self.find_or_create(space, user)


class ChannelStaff(TenantTopic):
    """Staff who have bound or spoken in a channel, and so can be asked what outsiders cannot."""

    def note(self, channel: Place, user: UserId) -> None:
        self._db.upsert(stewards, channel=str(channel), user_id=user, seen_at=now())

    def latest(self, channel: Place, limit: int) -> list[UserId]:
        query = self._db.select(stewards, stewards.c.user_id)
        query = query.where(stewards.c.channel == str(channel)).order_by(stewards.c.seen_at.desc())
        return list(self._db.run(query.limit(limit)).scalars())


class HomeSpaces(SystemTopic):
    """Read across tenants, because a Discord DM names no server."""

    def of(self, platform: Platform, user: UserId) -> dict[Space, bool]:
        """Each space where they have used the bot, and whether they chose it as home."""
        rows = self._db.find(visits, platform=platform, user_id=user)
        return {Space.parse(row.space): row.is_home for row in rows}

    def note(self, space: Space, user: UserId) -> None:
        self._db.insert_if_new(
            visits, platform=space.platform, user_id=user, space=str(space), is_home=False
        )

    def choose_home(self, space: Space, user: UserId) -> None:
        self.note(space, user)
        self._db.run(
            self._db.update(visits)
            .where(visits.c.platform == space.platform, visits.c.user_id == user)
            .values(is_home=visits.c.space == str(space))
        )
