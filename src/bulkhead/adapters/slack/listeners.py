"""The Bolt app: hands each payload to the gateway, and decides whether to acknowledge it."""

import re
from collections.abc import Awaitable, Callable
from typing import TypeVar

import structlog
from slack_bolt.async_app import AsyncAck, AsyncApp, AsyncBoltRequest
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.response import BoltResponse

from bulkhead.adapters.changes import AccountChanged, ChannelRenumbered, PlaceChanged, SpaceChanged
from bulkhead.adapters.protocol import Receiver
from bulkhead.adapters.slack.api import silent_logger
from bulkhead.adapters.slack.channels import Channels
from bulkhead.adapters.slack.chores import Chores, describe
from bulkhead.adapters.slack.events import GroupsChanged, read_event
from bulkhead.adapters.slack.installation import Installation
from bulkhead.adapters.slack.interactions import Interaction, read_interaction
from bulkhead.adapters.slack.people import People
from bulkhead.adapters.slack.replies import Replies
from bulkhead.adapters.slack.wire import Json, workspace_of
from bulkhead.routing.envelopes import Message

log = structlog.get_logger()

T = TypeVar("T")

_ANYTHING = re.compile(".*")


async def _no_token(enterprise_id: str | None, team_id: str | None) -> AuthorizeResult:
    """Bolt makes no calls for us. Its own check would, before the message is stored."""
    return AuthorizeResult(enterprise_id=enterprise_id, team_id=team_id)


class Listeners:
    def __init__(
        self,
        *,
        installation: Installation,
        receiver: Receiver,
        channels: Channels,
        people: People,
        replies: Replies,
        chores: Chores,
        recheck_tokens: Callable[[], None],
    ) -> None:
        self._installation = installation
        self._receiver = receiver
        self._channels = channels
        self._people = people
        self._replies = replies
        self._chores = chores
        self._recheck_tokens = recheck_tokens
        self._app = AsyncApp(
            name="slack_bolt.listeners",
            logger=silent_logger(),
            authorize=_no_token,
            # Acknowledge when the listener has returned, and not at all if it raises.
            process_before_response=True,
            ignoring_self_events_enabled=False,
            attaching_conversation_kwargs_enabled=False,
        )
        self._app.use(self._only_our_workspace)
        self._app.event(_ANYTHING)(self._on_event)
        self._app.command(_ANYTHING)(self._on_interaction)
        self._app.action(_ANYTHING)(self._on_interaction)
        self._app.view(_ANYTHING)(self._on_interaction)
        self._app.error(self._on_error)

    async def handle(self, payload: Json) -> bool:
        """Whether to acknowledge it. One that no listener wants would only be sent again."""
        request = AsyncBoltRequest(mode="socket_mode", body=payload)
        return (await self._app.async_dispatch(request)).status < 500

    async def _only_our_workspace(
        self, body: Json, next_: Callable[[], Awaitable[BoltResponse]]
    ) -> BoltResponse:
        if self._installation.received(body):
            return await next_()
        if body.get("event", {}).get("type") == "app_uninstalled" and not workspace_of(body):
            self._recheck_tokens()  # From a whole Grid organisation, which may be ours.
        log.warning("slack_other_workspace_ignored", workspace=workspace_of(body))
        return BoltResponse(status=200)

    async def _on_event(self, body: Json) -> None:
        space = self._installation.space
        match event := self._read(read_event, body["event"]):
            case None:
                pass
            case Message():
                if body.get("is_ext_shared_channel"):
                    self._channels.note_shared(space, event.address.channel)
                await self._receiver.message(event)
            case AccountChanged(user=user):
                self._people.forget(space, user)
                await self._receiver.change(event)
            case GroupsChanged():
                self._people.forget_groups(space)
            case SpaceChanged():
                try:
                    await self._receiver.change(event)
                finally:
                    self._recheck_tokens()
            case PlaceChanged(place) | ChannelRenumbered(place):
                self._channels.forget(space, place.channel)
                await self._receiver.change(event)
            case _:
                await self._receiver.change(event)

    async def _on_interaction(self, body: Json, ack: AsyncAck) -> None:
        """Slack waits three seconds and a command may take longer, so it runs apart."""
        if interaction := self._read(read_interaction, body):
            self._chores.start(self._run_command(interaction))
        await ack()

    async def _run_command(self, interaction: Interaction) -> None:
        reply = await self._receiver.command(interaction.invocation)
        await self._replies.answer(interaction, reply)

    async def _on_error(self, error: Exception, body: Json) -> BoltResponse:
        log.error("slack_not_acknowledged", event_id=body.get("event_id"), error=describe(error))
        return BoltResponse(status=500)

    def _read(self, reader: Callable[[Json, Installation], T], raw: Json) -> T | None:
        try:
            return reader(raw, self._installation)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            # Its redelivery would be no more readable.
            log.warning("slack_payload_unreadable", type=raw.get("type"), error=describe(error))
            return None
