"""Hands each payload to the gateway, and decides whether to acknowledge it."""

import asyncio
from collections.abc import Callable
from typing import TypeVar
from weakref import WeakValueDictionary

import structlog

from bulkhead.adapters.changes import AccountChanged, ChannelRenumbered, PlaceChanged, SpaceChanged
from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.protocol import Receiver
from bulkhead.adapters.slack.api import Api
from bulkhead.adapters.slack.chores import Chores, describe
from bulkhead.adapters.slack.client import Client
from bulkhead.adapters.slack.events import GroupsChanged, read_event
from bulkhead.adapters.slack.installation import Installation
from bulkhead.adapters.slack.interactions import read_interaction
from bulkhead.adapters.slack.wire import Json, channel_of, workspace_of
from bulkhead.adapters.slack.workspaces import Workspaces
from bulkhead.routing.envelopes import Message

log = structlog.get_logger()

T = TypeVar("T")

_TRY_AGAIN = {
    "text": "I cannot do that just now. Please try again in a minute.",
    "response_type": "ephemeral",
    "replace_original": False,
}


class Listeners:
    def __init__(
        self, api: Api, workspaces: Workspaces, receiver: Receiver, chores: Chores
    ) -> None:
        self._api = api
        self._workspaces = workspaces
        self._receiver = receiver
        self._chores = chores
        self._queues: WeakValueDictionary[str | None, asyncio.Lock] = WeakValueDictionary()

    async def handle(self, body: Json) -> bool:
        """Whether to acknowledge it. One that nobody wants would only be sent again."""
        if not isinstance(body.get("event"), dict):
            # Slack waits three seconds and a command may take longer, so it runs apart.
            self._chores.start(self._take_interaction(body))
            return True
        try:
            clients = await self._recipients(body)
        except Exception as error:
            return _not_acknowledged(body, error)
        stored = True
        for client in clients:
            try:
                await self._take_event(client, body)
            except Exception as error:
                stored = _not_acknowledged(body, error)
        return stored

    async def _recipients(self, body: Json) -> list[Client]:
        """Finding them can take a while, in which no later event of the channel may overtake."""
        async with self._queues.setdefault(channel_of(body) or workspace_of(body), asyncio.Lock()):
            clients = await self._workspaces.recipients(body)
        if not clients:
            log.warning("slack_other_workspace_ignored", workspace=workspace_of(body))
        return clients

    async def _take_event(self, client: Client, body: Json) -> None:
        installation = await client.workspace.installation()
        space = installation.space
        match event := _read(read_event, body["event"], installation):
            case None:
                pass
            case Message():
                if body.get("is_ext_shared_channel"):
                    client.channels.note_shared(space, event.address.channel)
                await self._receiver.message(event)
            case AccountChanged(user=user):
                client.people.forget(space, user)
                await self._receiver.change(event)
            case GroupsChanged():
                client.people.forget_groups(space)
            case SpaceChanged():
                await self._workspaces.lose(event, body, self._receiver)
            case PlaceChanged(place) | ChannelRenumbered(place):
                client.channels.forget(space, place.channel)
                await self._receiver.change(event)
            case _:
                await self._receiver.change(event)

    async def _take_interaction(self, body: Json) -> None:
        try:
            clients = await self._recipients(body)
        except LookupFailed:
            # Slack does not send it again. A response URL needs no token.
            await self._api.respond(body.get("response_url", ""), _TRY_AGAIN)
            return
        for client in clients:
            if interaction := _read(read_interaction, body, await client.workspace.installation()):
                reply = await self._receiver.command(interaction.invocation)
                await client.replies.answer(interaction, reply)


def _not_acknowledged(body: Json, error: Exception) -> bool:
    log.error("slack_not_acknowledged", event_id=body.get("event_id"), error=describe(error))
    return False


def _read(
    reader: Callable[[Json, Installation], T], raw: Json, installation: Installation
) -> T | None:
    try:
        return reader(raw, installation)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        # Its redelivery would be no more readable.
        log.warning("slack_payload_unreadable", type=raw.get("type"), error=describe(error))
        return None
