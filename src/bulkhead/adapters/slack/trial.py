"""Makes each call that a turn depends on, and leaves no trace in the workspace."""

from collections.abc import Collection
from typing import Any

from bulkhead.adapters.slack.api import Declined
from bulkhead.adapters.slack.read_back import joined_conversations
from bulkhead.adapters.slack.wire import Json
from bulkhead.adapters.slack.workspace import Workspace
from bulkhead.adapters.trial import Trial
from bulkhead.routing.envelopes import Conversation
from bulkhead.routing.ids import ChannelId

_NO_SUCH_MESSAGE = "1000000000.000000"


async def try_calls(workspace: Workspace, bound: Collection[ChannelId], *, groups: bool) -> Trial:
    api, trial = workspace.api, Trial()

    async def look_up(method: str, **query: Any) -> Json | None:
        return await trial.make(method, api.look_up(method, **query))

    async def turned_down(method: str, expected: str, **arguments: str) -> None:
        try:
            await api.call(method, **arguments)
        except Declined as error:
            if error.code != expected:
                raise

    installation = await workspace.installation()
    await look_up("users.info", user=installation.bot_user)
    if groups:
        await look_up("usergroups.list", include_users=True, team_id=installation.space.id)
    joined = await trial.make("users.conversations", joined_conversations(workspace)) or {}
    channels = [here.channel for here in joined.values() if here.kind is Conversation.CHANNEL]
    channel = next((each for each in channels if each in bound), next(iter(channels), None))
    if channel is None:
        trial.had_channel = False
        return trial
    await look_up("conversations.info", channel=channel)
    await look_up("conversations.members", channel=channel, limit=1)
    await look_up("conversations.history", channel=channel, limit=1)
    await look_up(
        "conversations.replies", channel=channel, ts=_NO_SUCH_MESSAGE, absent=["thread_not_found"]
    )
    # Slack checks the token and its scopes before it finds that there is nothing to write.
    posting = turned_down("chat.postMessage", "no_text", channel=channel, text="")
    await trial.make("chat.postMessage", posting)
    editing = turned_down(
        "chat.update", "message_not_found", channel=channel, ts=_NO_SUCH_MESSAGE, text="."
    )
    await trial.make("chat.update", editing)
    return trial
