"""Shows a reply to one person alone."""

from collections.abc import Awaitable, Callable
from functools import partial

import structlog

from bulkhead.adapters.commands import Form, Reply, Via
from bulkhead.adapters.errors import LookupFailed, PlatformError, Rejected
from bulkhead.adapters.slack import blocks
from bulkhead.adapters.slack.interactions import Interaction
from bulkhead.adapters.slack.wire import Json
from bulkhead.adapters.slack.workspace import Workspace
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import UserId

log = structlog.get_logger()


class Replies:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    async def send_private(self, at: Address, user: UserId, reply: Reply) -> None:
        for message in blocks.messages(reply, at):
            await self._post_ephemeral(at, user, message)

    async def answer(self, interaction: Interaction, reply: Reply) -> None:
        opened = reply.form is not None and await self._open(interaction, reply.form)
        messages = [] if opened else blocks.messages(reply, interaction.invocation.address)
        if reply.spends_buttons and interaction.invocation.via is Via.BUTTON:
            messages = await self._spend_buttons(interaction, messages)
        for message in messages:
            await self._show(interaction, message)

    async def _open(self, interaction: Interaction, form: Form) -> bool:
        if not interaction.trigger or not blocks.fits_modal(form):
            return False
        view = blocks.modal(form, interaction.invocation.address, interaction.response_url)
        try:
            await self._workspace.api.call("views.open", trigger_id=interaction.trigger, view=view)
        except PlatformError as error:
            log.warning("slack_form_not_opened", error=str(error))
            return False
        return True

    async def _spend_buttons(self, interaction: Interaction, messages: list[Json]) -> list[Json]:
        """Returns the messages that are still to be shown."""
        if interaction.pressed is not None:
            # Others read this one, so it keeps its own text.
            change = blocks.without_buttons(interaction.pressed) | {"replace_original": True}
            rest = messages
        elif messages:
            change, rest = messages[0] | {"replace_original": True}, messages[1:]
        else:
            change, rest = {"delete_original": True}, []
        try:
            await self._respond(interaction, change)
        except PlatformError as error:
            log.warning("slack_buttons_not_removed", error=str(error))
            return messages
        return rest

    async def _show(self, interaction: Interaction, message: Json) -> None:
        """A response URL works where the bot is no member, but five times only and in no thread."""
        at, user = interaction.invocation.address, interaction.invocation.user
        private = message | {"response_type": "ephemeral", "replace_original": False}
        ways: list[Callable[[], Awaitable[None]]] = [
            partial(self._respond, interaction, private),
            partial(self._post_ephemeral, at, user, message),
        ]
        best, fallback = reversed(ways) if at.thread else ways
        try:
            await best()
        except PlatformError:
            await fallback()

    async def _respond(self, interaction: Interaction, message: Json) -> None:
        if interaction.response_url is None:
            raise Rejected("response_url: none was given")
        await self._workspace.api.respond(interaction.response_url, message | blocks.NO_PREVIEWS)

    async def _post_ephemeral(self, at: Address, user: UserId, message: Json) -> None:
        thread = at.thread if at.thread and await self._has_replies(at) else None
        await self._workspace.write(
            "chat.postEphemeral", at, user=user, thread_ts=thread, **message
        )

    async def _has_replies(self, at: Address) -> bool:
        """Slack accepts an ephemeral message for a thread with no replies, and never shows it."""
        try:
            if not (await self._workspace.installation()).holds(at):
                return False
            answer = await self._workspace.api.look_up(
                "conversations.replies", channel=at.channel, ts=at.thread, limit=1
            )
        except LookupFailed:
            return False  # In the channel it is always seen.
        return any(raw.get("reply_count") for raw in answer.get("messages", ()))
