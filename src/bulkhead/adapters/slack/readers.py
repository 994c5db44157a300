"""Whether one person is the only reader of a channel."""

from bulkhead.adapters.slack.channels import Channels
from bulkhead.adapters.slack.workspace import Workspace
from bulkhead.routing.envelopes import Address, Audience, Conversation, Readers
from bulkhead.routing.ids import UserId

_PRIVATE = Readers(Audience.MEMBERS, private=True)


async def reads_alone(
    workspace: Workspace, channels: Channels, channel: Address, user: UserId
) -> bool:
    """Another app's bot is a member like any other, and so a reader."""
    here = await channels.locate(channel, fresh=True)
    if here.kind is not Conversation.CHANNEL or here.readers != _PRIVATE:
        return False
    page = await workspace.api.look_up(
        "conversations.members", channel=channel.channel, absent=["channel_not_found"]
    )
    has_more = (page.get("response_metadata") or {}).get("next_cursor")
    bot = (await workspace.installation()).bot_user
    return not has_more and set(page.get("members", ())) - {bot} == {user}
