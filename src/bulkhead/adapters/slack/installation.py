"""The app in one workspace."""

from dataclasses import dataclass

from bulkhead.adapters.slack.wire import Json, workspace_of
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import ChannelId, Platform, ThreadId, UserId
from bulkhead.routing.places import Space


@dataclass(frozen=True, slots=True, kw_only=True)
class Installation:
    space: Space
    bot_user: UserId
    name: str = ""
    """The workspace's."""
    scopes: frozenset[str] | None = None
    """`None` if Slack did not list them."""
    organisation: Space | None = None
    """The Enterprise Grid organisation, if the app was installed in the whole of it."""

    @property
    def is_organisations_own(self) -> bool:
        """It holds the token that the organisation's workspaces use, and is not served itself."""
        return self.space == self.organisation

    def includes(self, conversation: Json) -> bool:
        """An organisation's token also opens its other workspaces, which may be other tenants'."""
        if self.organisation is None or conversation.get("is_im"):
            return True
        homes = conversation.get("shared_team_ids") or [conversation.get("context_team_id")]
        return self.space.id in (*homes, *conversation.get("internal_team_ids", ()))

    def received(self, body: Json) -> bool:
        """One socket carries the payloads of every workspace that has the app."""
        return workspace_of(body) == self.space.id

    def holds(self, address: Address) -> bool:
        return (address.platform, address.space) == (self.space.platform, self.space.id)

    def address(self, channel: str, thread: str | None = None) -> Address:
        return Address(
            Platform.SLACK, self.space.id, ChannelId(channel), ThreadId(thread) if thread else None
        )
