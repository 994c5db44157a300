"""The optional capability of finding what was said while nobody was listening."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol, runtime_checkable

from bulkhead.routing.envelopes import Address, Location, Message
from bulkhead.routing.ids import MessageId
from bulkhead.routing.places import Space


@dataclass(frozen=True, slots=True)
class Missed:
    messages: list[Message]
    """People's only, oldest first."""
    whole: bool
    """False if there were more, which the limit or the platform kept back."""
    threads: Mapping[Address, bool] = field(default_factory=dict)
    """The threads that the reading came across, and whether each has missed replies."""


@runtime_checkable
class ReadsBack(Protocol):
    """Its calls raise `LookupFailed`."""

    async def conversations_since(self, space: Space, since: datetime) -> dict[Address, Location]:
        """Those of the bot's in which somebody may have written since."""

    async def read_missed(self, address: Address, after: MessageId, limit: int) -> Missed: ...

    async def read_one(self, address: Address, message: MessageId) -> Message | None:
        """As it reads now. `None` if it is gone."""

    async def read_again(
        self, address: Address, messages: Set[MessageId]
    ) -> dict[MessageId, Message | None]:
        """As they read now, with `None` for one that is surely gone. One in doubt is left out."""

    def position_at(self, moment: datetime) -> MessageId:
        """An id that comes before those of all later messages."""
