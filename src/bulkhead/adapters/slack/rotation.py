"""Renews a token before it expires, for an app that has token rotation switched on.

Bolt does so when an event arrives. A schedule or a worker needs a token with no event, so here it
is done whenever a grant is read, by one process at a time.
"""

import asyncio
import time
from dataclasses import replace
from datetime import timedelta
from weakref import WeakValueDictionary

import structlog
from slack_sdk.oauth.installation_store import Bot
from slack_sdk.oauth.token_rotation.async_rotator import AsyncTokenRotator

from bulkhead.adapters.errors import LookupFailed, OutcomeUnknown, PlatformError
from bulkhead.adapters.grants import Grant, Grants
from bulkhead.adapters.slack.api import DEAD_TOKEN, Api, Declined, LentClient
from bulkhead.adapters.slack.settings import SlackApp
from bulkhead.routing.places import Space
from bulkhead.routing.suspensions import Cause

log = structlog.get_logger()

_MINUTES_AHEAD = 120
_CLAIM = timedelta(seconds=30)
"""Longer than a call can take. After a failure, it is also the pause before the next try."""
_BEYOND_RENEWAL = (*DEAD_TOKEN, "invalid_refresh_token", "invalid_grant")


class Rotation:
    def __init__(self, api: Api, app: SlackApp, grants: Grants) -> None:
        self._grants = grants
        self._rotator = AsyncTokenRotator(
            client_id=app.client_id, client_secret=app.client_secret, client=LentClient(api)
        )
        self._locks: WeakValueDictionary[Space, asyncio.Lock] = WeakValueDictionary()

    async def current(self, space: Space) -> Grant | None:
        """Its grant, with a token that has not expired. Raises `LookupFailed`."""
        async with self._locks.setdefault(space, asyncio.Lock()):
            grant = await self._grants.of(space)
            if grant and _is_due(grant) and await self._grants.claim_renewal(grant, _CLAIM):
                grant = await self._renewed(space)
        if grant and _has_expired(grant):
            raise LookupFailed("oauth.v2.access: the token has expired, and is not yet renewed")
        return grant

    async def _renewed(self, space: Space) -> Grant | None:
        grant = await self._grants.of(space)
        if grant is None or not _is_due(grant):
            return grant  # Another process was just ahead of the claim.
        try:
            renewed = await self._exchange(grant)
        except PlatformError as error:
            log.warning("slack_token_not_renewed", space=str(space), error=str(error))
            is_final = isinstance(error, Declined) and error.code in _BEYOND_RENEWAL
            if is_final and _has_expired(grant):
                await self._grants.withdraw(grant, Cause.TOKEN_REVOKED)
                return None
            return grant
        await self._grants.renew(renewed)
        return renewed

    async def _exchange(self, grant: Grant) -> Grant:
        old = Bot(
            bot_token=grant.token,
            bot_id="",
            bot_user_id=grant.installation.bot_user,
            bot_refresh_token=grant.refresh_token,
            bot_token_expires_at=grant.expires_at,
            installed_at=grant.given_at,
        )
        new = await self._rotator.perform_bot_token_rotation(
            bot=old, minutes_before_expiration=_MINUTES_AHEAD
        )
        if new is None:
            raise OutcomeUnknown("oauth.v2.access: no bot token came back")
        return replace(
            grant,
            token=new.bot_token,
            refresh_token=new.bot_refresh_token,
            expires_at=new.bot_token_expires_at,
        )


def _is_due(grant: Grant) -> bool:
    return grant.expires_at is not None and grant.expires_at <= time.time() + _MINUTES_AHEAD * 60


def _has_expired(grant: Grant) -> bool:
    return grant.expires_at is not None and grant.expires_at <= time.time()
