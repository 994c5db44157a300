"""Whether a channel has guests in it. Slack does not say, so each of its members is looked up."""

import asyncio
import time
from collections.abc import Collection
from functools import partial
from typing import Any

import structlog
from cachetools import TTLCache
from tenacity import RetryCallState, retry, stop_after_attempt

from bulkhead.adapters.errors import LookupFailed
from bulkhead.adapters.slack.cache import Cache
from bulkhead.adapters.slack.wire import Json
from bulkhead.adapters.slack.workspace import Workspace

log = structlog.get_logger()

_PAGE = 999
_FEW = 20
"""So many people are asked about singly, rather than sought in further pages of the list."""
_WAIT = 2.0
_RECHECK_SECONDS = 300
_KEPT_SECONDS = 3600
_PEOPLE_KEPT = 200_000
_NO_SUCH_USER = ("user_not_found", "user_not_visible")


class Directory:
    """Who is a guest in one workspace. A large one takes minutes to list, so this is kept long."""

    def __init__(self) -> None:
        self._known: TTLCache[str, tuple[bool, float]] = TTLCache(_PEOPLE_KEPT, _KEPT_SECONDS)
        self._listed_at = float("-inf")
        self._learning = asyncio.Lock()

    def _note(self, user: Json) -> None:
        is_restricted = user.get("is_restricted") or user.get("is_ultra_restricted")
        self._known[user["id"]] = bool(is_restricted and not user.get("deleted")), time.monotonic()

    def forget(self, user: str) -> None:
        self._known.pop(user, None)

    def has_guests(self, users: Collection[str]) -> bool | None:
        known = [self._known.get(user) for user in users]
        if any(each and each[0] for each in known):
            return True
        return None if None in known else False

    async def learn(self, workspace: Workspace, users: Collection[str]) -> None:
        if not self._due(users):
            return
        async with self._learning:
            due = self._due(users)
            if len(due) > _FEW or (due and time.monotonic() - self._listed_at > _RECHECK_SECONDS):
                await self._list(workspace, due)
            for user in self._due(due):
                answer = await _patiently(workspace, "users.info", user=user, absent=_NO_SUCH_USER)
                # Somebody whom Slack will not describe is no member of the workspace.
                self._note(answer.get("user") or {"id": user, "is_restricted": True})

    async def _list(self, workspace: Workspace, users: Collection[str]) -> None:
        cursor, self._listed_at = None, time.monotonic()
        while True:
            page = await _patiently(workspace, "users.list", limit=_PAGE, cursor=cursor)
            for user in page.get("members", ()):
                self._note(user)
            if not (cursor := _next_cursor(page)) or len(self._due(users)) <= _FEW:
                return

    def _due(self, users: Collection[str]) -> list[str]:
        recent = time.monotonic() - _RECHECK_SECONDS
        return [user for user in users if user not in self._known or self._known[user][1] < recent]


class Guests:
    def __init__(self, workspace: Workspace, directory: Directory) -> None:
        self._workspace = workspace
        self._directory = directory
        self._members: Cache[list[str]] = Cache()
        self._learnt: Cache[bool] = Cache()

    async def are_in(self, channel: str, *, fresh: bool) -> bool | None:
        """`None` if Slack does not say in time. That refuses nobody, and the look-up goes on."""
        members = None
        try:
            async with asyncio.timeout(_WAIT):
                fetch = partial(self._fetch_members, channel)
                members = await self._members.get(channel, fetch, fresh=fresh)
                await self._learnt.get(channel, partial(self._learn, members), fresh=fresh)
        except (LookupFailed, TimeoutError) as error:
            log.warning("slack_guests_not_checked", channel=channel, error=str(error) or "too slow")
        return None if members is None else self._directory.has_guests(members)

    def forget(self, channel: str | None) -> None:
        self._members.forget(channel)
        self._learnt.forget(channel)

    def forget_person(self, user: str) -> None:
        self._directory.forget(user)
        self._learnt.clear()

    def clear(self) -> None:
        self._members.clear()
        self._learnt.clear()

    async def _learn(self, members: list[str]) -> bool:
        await self._directory.learn(self._workspace, members)
        return True

    async def _fetch_members(self, channel: str) -> list[str]:
        members: list[str] = []
        cursor = None
        while True:
            page = await _patiently(
                self._workspace,
                "conversations.members",
                channel=channel,
                limit=_PAGE,
                cursor=cursor,
            )
            members += page.get("members", ())
            if not (cursor := _next_cursor(page)):
                return members


def _pause_asked_for(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    return (error.retry_after or 0) if isinstance(error, LookupFailed) else 0


@retry(
    retry=lambda state: _pause_asked_for(state) > 0,
    wait=_pause_asked_for,
    stop=stop_after_attempt(3),
    reraise=True,
)
async def _patiently(workspace: Workspace, method: str, **query: Any) -> Json:
    return await workspace.api.look_up(method, **query)


def _next_cursor(page: Json) -> str | None:
    return (page.get("response_metadata") or {}).get("next_cursor") or None
