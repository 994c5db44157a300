"""What Bolt calls: hands each payload to the gateway. One that raises is not acknowledged."""

from collections.abc import Callable
from typing import TypeVar

import structlog
from slack_bolt.async_app import AsyncAck, AsyncBoltContext

from bulkhead.adapters.background import BackgroundTasks
from bulkhead.adapters.changes import AccountChanged, ChannelRenumbered, PlaceChanged, SpaceChanged
from bulkhead.adapters.errors import describe
from bulkhead.adapters.grants import Installation
from bulkhead.adapters.protocol import Receiver
from bulkhead.adapters.slack.client import Client
from bulkhead.adapters.slack.events import GroupsChanged, read_event
from bulkhead.adapters.slack.interactions import read_interaction
from bulkhead.adapters.slack.wire import Json, channel_of
from bulkhead.adapters.slack.workspaces import Workspaces
from bulkhead.routing.envelopes import Message

log = structlog.get_logger()

T = TypeVar("T")


class Listeners:
    """The context holds the gateway's `receiver`, and the `clients` that were authorized."""

    def __init__(self, workspaces: Workspaces, tasks: BackgroundTasks) -> None:
        self._workspaces = workspaces
        self._tasks = tasks

    async def on_event(self, body: Json, context: AsyncBoltContext) -> None:
        failure = None
        for client in context["clients"]:
            try:
                await self._take_event(client, body, context["receiver"])
            except Exception as error:
                failure = error  # One workspace's trouble does not keep it from the others.
        if failure:
            raise failure

    async def on_access_changed(self, body: Json, context: AsyncBoltContext) -> None:
        """Bolt authorizes nobody for these, since the token may be dead."""
        if not await self._workspaces.follow_organisation(body):
            context["clients"] = await self._workspaces.recipients(body)
            await self.on_event(body, context)

    async def on_interaction(self, body: Json, context: AsyncBoltContext, ack: AsyncAck) -> None:
        # Slack waits three seconds and a command may take longer, so it runs apart.
        for client in context["clients"]:
            self._tasks.start(_take_interaction(client, body, context["receiver"]))
        await ack()

    async def _take_event(self, client: Client, body: Json, receiver: Receiver) -> None:
        installation = await client.workspace.installation()
        space = installation.space
        match event := _read(read_event, body["event"], installation):
            case None if body["event"]["type"] == "member_left_channel":
                client.guests.forget(channel_of(body))
            case None:
                pass
            case Message():
                if body.get("is_ext_shared_channel"):
                    client.channels.note_shared(space, event.address.channel)
                await receiver.message(event)
            case AccountChanged(user=user):
                client.people.forget(space, user)
                client.guests.forget_person(user)
                await receiver.change(event)
            case GroupsChanged():
                client.people.forget_groups(space)
            case SpaceChanged():
                await self._workspaces.lose(event, body, receiver)
            case PlaceChanged(place) | ChannelRenumbered(place):
                client.channels.forget(space, place.channel)
                client.guests.forget(place.channel)
                await receiver.change(event)
            case _:
                await receiver.change(event)


async def _take_interaction(client: Client, body: Json, receiver: Receiver) -> None:
    if interaction := _read(read_interaction, body, await client.workspace.installation()):
        reply = await receiver.command(interaction.invocation)
        await client.replies.answer(interaction, reply)


def _read(
    reader: Callable[[Json, Installation], T], raw: Json, installation: Installation
) -> T | None:
    try:
        return reader(raw, installation)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        # Its redelivery would be no more readable.
        log.warning("slack_payload_unreadable", type=raw.get("type"), error=describe(error))
        return None
