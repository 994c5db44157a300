"""Stands in for a platform in a rehearsal: its places and people are whatever it is told."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import count

from bulkhead.adapters.commands import Invocation, Reply, Via
from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.protocol import Post, Receiver
from bulkhead.routing.envelopes import Address, Location, Message, Speaker, Standing
from bulkhead.routing.ids import MessageId, Platform, UserId
from bulkhead.routing.places import Space


class StandIn:
    """An `Adapter` that also `Watches`."""

    redelivers = True

    def __init__(self, platform: Platform) -> None:
        self.platform = platform
        self.places: dict[Address, Location] = {}
        self.people: dict[UserId, Speaker] = {}
        self.shown: list[tuple[Address, Reply]] = []
        """All that the bot has said, to everyone or to one person."""
        self.reached: defaultdict[str, list[str]] = defaultdict(list)
        """What each profile has been given."""
        self._receiver: asyncio.Future[Receiver] = asyncio.get_running_loop().create_future()
        self._ids = (MessageId(str(number)) for number in count(1))

    async def say(self, at: Address, user: UserId, text: str) -> None:
        message = Message(
            address=at,
            id=next(self._ids),
            author=user,
            text=text,
            sent_at=datetime.now(UTC),
            mentions_bot=True,
        )
        await (await self._receiver).message(message)

    async def invoke(self, at: Address, user: UserId, line: str, via: Via) -> None:
        invocation = Invocation(address=at, user=user, via=via, line=line)
        self.shown.append((at, await (await self._receiver).command(invocation)))

    def given(self, profile: str, texts: Sequence[str]) -> None:
        self.reached[profile] += texts

    async def run(self, receiver: Receiver) -> None:
        self._receiver.set_result(receiver)
        await asyncio.Event().wait()

    async def is_connected(self) -> bool:
        return self._receiver.done()

    async def locate(self, address: Address, *, fresh: bool = False) -> Location:
        if address not in self.places:
            raise LookupFailed("the script has no such place")
        return self.places[address]

    async def identify(self, space: Space, user: UserId, *, fresh: bool = False) -> Speaker:
        return self.people.get(user) or Speaker(id=user, name=user, standing=Standing.SUSPENDED)

    async def obstacle(self, address: Address) -> str | None:
        return None

    def render(self, markdown: str) -> list[str]:
        return [markdown] if markdown.strip() else []

    async def send(self, to: Address, post: Post) -> MessageId:
        self.shown.append((to, Reply(post.text, post.buttons)))
        return next(self._ids)

    async def find(
        self, to: Address, post: Post, *, after: MessageId, attempted_at: datetime
    ) -> MessageId | None:
        return None  # Its sends never fail, so none is in doubt.

    async def send_private(self, at: Address, user: UserId, reply: Reply) -> None:
        self.shown.append((at, reply))
