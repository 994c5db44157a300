"""What kind of conversation an id names, and who can read it."""

from dataclasses import replace
from functools import partial

from bulkhead.adapters.grants import Installation
from bulkhead.adapters.slack.cache import Cache
from bulkhead.adapters.slack.wire import Json
from bulkhead.adapters.slack.workspace import Workspace
from bulkhead.routing.envelopes import Address, Audience, Conversation, Location, Readers
from bulkhead.routing.ids import ChannelId, UserId
from bulkhead.routing.places import Space

# Other workspaces of a Grid are outsiders too, and whoever is invited will read the history.
_SHARING_FLAGS = ("is_shared", "is_ext_shared", "is_org_shared", "is_pending_ext_shared")
_INVITE = "Type `/invite` there, choose **Add apps to this channel** and pick me, then try again."


_PRIVATE = Readers(Audience.MEMBERS, private=True)


class Channels:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._known: Cache[Location | None] = Cache()

    async def locate(self, address: Address, *, fresh: bool) -> Location:
        space = Space(address.platform, address.space) if address.space else None
        key = (space, address.channel)
        known = await self._known.get(key, partial(self._fetch, address), fresh=fresh)
        return replace(known or read_location({}, space, address.channel), thread=address.thread)

    async def obstacle(self, address: Address) -> str | None:
        info = await self._info(address)
        if not info:
            return f"I cannot see that conversation. If it is a private channel, add me. {_INVITE}"
        if info.get("is_archived"):
            return "That channel is archived. Unarchive it, then try again."
        if _kind(info) is Conversation.CHANNEL and not info.get("is_member"):
            return f"I am not in that channel. {_INVITE}"
        return None

    def note_shared(self, space: Space, channel: ChannelId) -> None:
        """An event said that it is shared, perhaps ahead of the one that announces it."""
        known = self._known.peek((space, channel))
        if known and known.readers.audience is Audience.MEMBERS:
            self.forget(space, channel)

    def forget(self, space: Space, channel: ChannelId | None) -> None:
        self._known.forget((space, channel))

    def clear(self) -> None:
        self._known.clear()

    async def _fetch(self, address: Address) -> Location | None:
        installation = await self._workspace.installation()
        info = await self._info(address)
        return read_location(info, installation.space, address.channel) if info else None

    async def _info(self, address: Address) -> Json:
        installation = await self._workspace.installation()
        if not installation.holds(address):
            return {}
        answer = await self._workspace.api.look_up(
            "conversations.info", channel=address.channel, absent=["channel_not_found"]
        )
        info: Json = answer.get("channel") or {}
        return info if _includes(installation, info) else {}


def read_location(info: Json, space: Space | None, channel: ChannelId) -> Location:
    kind = _kind(info)
    if kind is Conversation.DM:
        audience = Audience.OWNER
    elif any(info.get(flag) for flag in _SHARING_FLAGS):
        audience = Audience.EXTERNAL
    else:
        audience = Audience.MEMBERS
    private = kind is not Conversation.CHANNEL or info.get("is_private") or info.get("is_group")
    return Location(
        space=space,
        kind=kind,
        channel=channel,
        readers=Readers(audience, bool(private)),
        name=info.get("name", ""),
        answers_in_threads=kind is Conversation.CHANNEL,
    )


def _kind(info: Json) -> Conversation:
    """A group DM also has `is_channel` or `is_group`, and its id looks like a channel's."""
    if info.get("is_im"):
        return Conversation.DM
    if info.get("is_mpim"):
        return Conversation.GROUP_DM
    if info.get("is_channel") or info.get("is_group"):
        return Conversation.CHANNEL
    return Conversation.UNKNOWN


def _includes(installation: Installation, conversation: Json) -> bool:
    """An organisation's token also opens its other workspaces, which may be other tenants'."""
    if installation.organisation is None or conversation.get("is_im"):
        return True
    homes = conversation.get("shared_team_ids") or [conversation.get("context_team_id")]
    return installation.space.id in (*homes, *conversation.get("internal_team_ids", ()))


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
