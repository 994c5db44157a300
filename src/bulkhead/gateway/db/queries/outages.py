"""Messages that could not be judged yet, and how things stood when the gateway last listened."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime

from bulkhead.gateway.db import walled
from bulkhead.gateway.db.handle import SystemTopic
from bulkhead.gateway.db.tables.outages import channel_categories, listening, waiting_messages
from bulkhead.gateway.db.walled import listed
from bulkhead.routing.envelopes import Address, Message
from bulkhead.routing.ids import CategoryId, Platform, UserId
from bulkhead.routing.places import Place

_CATEGORIES = walled.select(channel_categories).where(
    channel_categories.c.channel.in_(listed("channels"))
)


@dataclass(frozen=True, slots=True)
class Unjudged:
    message: Message
    """Nobody knows yet whose its text is, so only its ids and its time are stored."""
    conversation: Address
    """Where it would be answered, as far as is known."""
    is_addressed: bool
    failure: str
    """The call that failed, and its error."""


class WaitingMessages(SystemTopic):
    def save(self, waiting: Unjudged) -> None:
        message = waiting.message
        self._db.upsert(
            waiting_messages,
            key=message.key,
            conversation=str(waiting.conversation),
            address=str(message.address),
            message_id=message.id,
            user_id=message.author,
            sent_at=message.sent_at,
            is_addressed=waiting.is_addressed,
            failure=waiting.failure,
        )

    def remove(self, key: str) -> None:
        self._db.remove(waiting_messages, key=key)

    def on(self, platform: Platform) -> list[Unjudged]:
        """The oldest first."""
        query = (
            self._db.select(waiting_messages)
            .where(waiting_messages.c.key.startswith(f"{platform}/"))
            .order_by(waiting_messages.c.sent_at, waiting_messages.c.key)
        )
        return [
            Unjudged(
                Message(
                    address=Address.parse(row.address),
                    id=row.message_id,
                    author=row.user_id,
                    text="",
                    sent_at=row.sent_at,
                ),
                Address.parse(row.conversation),
                row.is_addressed,
                row.failure,
            )
            for row in self._db.run(query)
        ]

    def failure_for(self, at: Address, user: UserId) -> str | None:
        """Why a message of theirs is waiting in that channel, if one is."""
        rows = self._db.find(waiting_messages, user_id=user)
        channel = str(replace(at, thread=None))
        return next((row.failure for row in rows if row.key.startswith(channel)), None)


class Listening(SystemTopic):
    def heard_until(self, platform: Platform) -> datetime | None:
        """Every message from before then has been taken in, or its loss reported."""
        row = self._db.find(listening, platform=platform).first()
        return row.heard_until if row else None

    def advance(self, platform: Platform, moment: datetime) -> None:
        latest = max(moment, self.heard_until(platform) or moment)
        self._db.upsert(listening, platform=platform, heard_until=latest)


class ChannelCategories(SystemTopic):
    def of(self, channels: Collection[Place]) -> dict[Place, CategoryId | None]:
        """Where each was last seen. One that was never seen is left out."""
        rows = self._db.run(_CATEGORIES, {"channels": [str(each) for each in channels]})
        return {Place.parse(row.channel): row.category for row in rows}

    def note(self, channel: Place, category: CategoryId | None) -> None:
        self._db.upsert(channel_categories, channel=str(channel), category=category)
