"""The tokens that workspaces grant by installing the app, and what keeps them."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Protocol

from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import ChannelId, ThreadId, UserId
from bulkhead.routing.places import Space
from bulkhead.routing.suspensions import Cause


@dataclass(frozen=True, slots=True, kw_only=True)
class Installation:
    """The app in one workspace."""

    space: Space
    bot_user: UserId
    name: str = ""
    """The workspace's."""
    scopes: frozenset[str] | None = None
    """`None` if the platform did not list them."""
    organisation: Space | None = None
    """The organisation of many workspaces, if the app was installed in the whole of it."""

    @property
    def is_organisations_own(self) -> bool:
        """It holds the token that the organisation's workspaces use, and is not served itself."""
        return self.space == self.organisation

    def holds(self, address: Address) -> bool:
        return (address.platform, address.space) == (self.space.platform, self.space.id)

    def address(self, channel: str, thread: str | None = None) -> Address:
        return Address(
            self.space.platform,
            self.space.id,
            ChannelId(channel),
            ThreadId(thread) if thread else None,
        )


@dataclass(frozen=True, slots=True)
class Grant:
    installation: Installation
    token: str = field(repr=False)
    """As it is kept, empty for a workspace that uses its organisation's."""
    given_at: datetime
    refresh_token: str | None = field(default=None, repr=False)
    expires_at: int | None = None
    """In Unix time. With `refresh_token`, only if the app has token rotation switched on."""


class Grants(Protocol):
    """Shared by every process. Each method raises `LookupFailed` if they are out of reach."""

    async def of(self, space: Space) -> Grant | None: ...

    async def spaces(self, organisation: Space | None = None) -> set[Space]:
        """The workspaces: all, or those that use an organisation's token."""

    async def keep(self, grant: Grant) -> None:
        """In place of the workspace's earlier one. It enrols nothing."""

    async def withdraw(self, grant: Grant, cause: Cause) -> None:
        """Delete it and suspend its space, unless the workspace has given another since.

        An organisation's takes those of its workspaces with it.
        """

    async def claim_renewal(self, grant: Grant, lasting: timedelta) -> bool:
        """True for one caller in that time, since a refresh token is good once."""

    async def renew(self, grant: Grant) -> None:
        """Keep its new tokens, unless it has been withdrawn or replaced."""

    async def keep_state(self, state: str, lasting: timedelta) -> None:
        """That of an installation which a browser has begun."""

    async def take_state(self, state: str) -> bool:
        """True once, if it is kept and has not expired."""
