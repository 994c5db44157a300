"""The Bolt app, which checks and authorizes each payload and hands it to the gateway.

A listener that raises is not acknowledged.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import structlog
from slack_bolt import BoltResponse
from slack_bolt.async_app import AsyncAck, AsyncApp, AsyncBoltContext
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.authorization.async_authorize import AsyncAuthorize
from slack_bolt.error import BoltUnhandledRequestError

from bulkhead.adapters.background import BackgroundTasks
from bulkhead.adapters.changes import (
    AccountChanged,
    ChannelRenumbered,
    PlaceChanged,
    Rated,
    SpaceChanged,
)
from bulkhead.adapters.errors import describe
from bulkhead.adapters.grants import Installation
from bulkhead.adapters.protocol import Receiver
from bulkhead.adapters.slack.api import Api
from bulkhead.adapters.slack.events import GroupsChanged, read_event
from bulkhead.adapters.slack.home import publish_home
from bulkhead.adapters.slack.interactions import read_interaction
from bulkhead.adapters.slack.oauth import Installer
from bulkhead.adapters.slack.ratings import in_its_thread
from bulkhead.adapters.slack.settings import SlackApp
from bulkhead.adapters.slack.wire import Json, channel_of, workspace_of
from bulkhead.adapters.slack.workspaces import Client, Workspaces
from bulkhead.routing.envelopes import Message

log = structlog.get_logger()

T = TypeVar("T")


_ANY = re.compile("")
_ACCESS_LOST = re.compile("^(app_uninstalled|tokens_revoked|team_access_revoked)$")
_ACKNOWLEDGED, _SEND_AGAIN = 200, 503
_TRY_AGAIN = {
    "text": "I cannot do that just now. Please try again in a minute.",
    "response_type": "ephemeral",
    "replace_original": False,
}


class Listeners:
    """The context holds the gateway's `receiver`, and the `clients` that were authorized."""

    def __init__(self, workspaces: Workspaces, tasks: BackgroundTasks) -> None:
        self._workspaces = workspaces
        self._tasks = tasks
        self._raters: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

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
            case None if body["event"]["type"] == "app_home_opened":
                if body["event"].get("tab") == "home":
                    self._tasks.start(publish_home(client.workspace, body["event"], receiver))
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
            case Rated():
                # Taking a thumb off must not overtake putting it on.
                async with self._raters.setdefault(event.user, asyncio.Lock()):
                    await receiver.change(await in_its_thread(event, client.workspace))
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


class _ForNobody(Exception):
    """No workspace that is served here is addressed."""


class _Authorize(AsyncAuthorize):
    """Bolt's own knows one workspace for each event, and drops it if the store or Slack fails."""

    def __init__(self, workspaces: Workspaces) -> None:
        self._workspaces = workspaces
        self._queues: WeakValueDictionary[str | None, asyncio.Lock] = WeakValueDictionary()

    async def __call__(self, *, context: AsyncBoltContext, **_named: Any) -> AuthorizeResult:
        body = context["whole_body"]
        # Finding them can take a while, in which no later event of the channel may overtake.
        async with self._queues.setdefault(channel_of(body) or workspace_of(body), asyncio.Lock()):
            context["clients"] = await self._workspaces.recipients(body)
        if not context["clients"] and body.get("event", {}).get("type") != "team_access_granted":
            raise _ForNobody
        # It holds no token: each call is made through the client of its own workspace.
        return AuthorizeResult(enterprise_id=context.enterprise_id, team_id=context.team_id)


class Dispatch:
    def __init__(
        self,
        api: Api,
        app: SlackApp,
        workspaces: Workspaces,
        tasks: BackgroundTasks,
        installer: Installer | None,
    ) -> None:
        self.receiver: Receiver | None = None
        """While there is none, nothing is acknowledged."""
        self._api = api
        self._tasks = tasks
        self.bolt = bolt = AsyncApp(
            name="bulkhead.slack",
            logger=api.client.logger,
            client=api.with_token("").client,
            signing_secret=app.signing_secret,
            oauth_flow=installer.flow if installer else None,
            before_authorize=self._before_authorize,
            authorize=_Authorize(workspaces),
            # An event is acknowledged when its listener has returned, and so once it is stored.
            process_before_response=True,
            raise_error_for_unhandled_request=True,
            # In a shared channel, each workspace has a bot of its own to tell apart.
            ignoring_self_events_enabled=False,
            ssl_check_enabled=False,
            attaching_function_token_enabled=False,
            attaching_conversation_kwargs_enabled=False,
        )
        listeners = Listeners(workspaces, tasks)
        bolt.event(_ACCESS_LOST)(listeners.on_access_changed)
        bolt.event("team_access_granted")(listeners.on_access_changed)
        bolt.event(_ANY)(listeners.on_event)
        bolt.command(_ANY)(listeners.on_interaction)
        bolt.block_action(_ANY)(listeners.on_interaction)
        bolt.view_submission(_ANY)(listeners.on_interaction)
        bolt.error(self._on_error)

    async def _before_authorize(
        self, body: Json, context: AsyncBoltContext, next_: Callable[[], Awaitable[BoltResponse]]
    ) -> BoltResponse:
        if body.get("type") == "app_rate_limited":
            log.error(
                "slack_app_rate_limited",
                workspace=body.get("team_id"),
                minute=body.get("minute_rate_limited"),
                consequence="Slack is dropping this workspace's events: it sends 30,000 an hour",
            )
            return BoltResponse(status=_ACKNOWLEDGED)
        if self.receiver is None and body.get("type") != "url_verification":
            return BoltResponse(status=_SEND_AGAIN)
        context.update(receiver=self.receiver, whole_body=body)
        return await next_()

    async def _on_error(self, error: Exception, body: Json) -> BoltResponse:
        """What nobody wants is acknowledged, or it would only be sent again."""
        if isinstance(error, _ForNobody):
            log.warning("slack_other_workspace_ignored", workspace=workspace_of(body))
        elif isinstance(error, BoltUnhandledRequestError):
            log.debug("slack_payload_ignored", type=body.get("type"))
        elif isinstance(body.get("event"), dict):
            event_id = body.get("event_id")
            log.error("slack_not_acknowledged", event_id=event_id, error=describe(error))
            return BoltResponse(status=_SEND_AGAIN)
        else:
            log.warning("slack_interaction_failed", error=describe(error))
            # Slack does not send it again. A response URL needs no token.
            self._tasks.start(self._api.respond(body.get("response_url", ""), _TRY_AGAIN))
        return BoltResponse(status=_ACKNOWLEDGED)
