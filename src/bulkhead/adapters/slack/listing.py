"""Lists a workspace's channels, through the Web API alone."""

from tenacity import retry, retry_if_exception, stop_after_attempt, wait_none

from bulkhead.adapters.errors import LookupFailed, PlatformError, RateLimited
from bulkhead.adapters.listing import ListedChannel, ListedSpace
from bulkhead.adapters.retrying import as_told_or
from bulkhead.adapters.slack.api import Api
from bulkhead.adapters.slack.cache import Cache
from bulkhead.adapters.slack.channels import read_location
from bulkhead.adapters.slack.wire import Json
from bulkhead.adapters.slack.workspace import Workspace
from bulkhead.routing.places import Place, Space

_PAGE = 999
_TRIES_AT_A_PAGE = 3
_LONGEST_WAIT = 60.0


def _is_a_short_limit(error: BaseException) -> bool:
    return isinstance(error, RateLimited) and error.seconds <= _LONGEST_WAIT


class Listing:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._known: Cache[list[ListedChannel]] = Cache()

    async def channels(self, space: Space) -> list[ListedChannel]:
        if (await self._workspace.installation()).space != space:
            return []
        return list(await self._known.get(space, lambda: self._fetch(space)))

    async def _fetch(self, space: Space) -> list[ListedChannel]:
        found: dict[str, ListedChannel] = {}
        cursor = ""
        while True:
            try:
                page = await self._page(cursor)
            except PlatformError as error:
                raise LookupFailed(f"Slack did not list its channels: {error}") from None
            found |= {info["id"]: _listed(space, info) for info in page.get("channels", [])}
            # Slack filters after it cuts a page, so an empty one need not be the last.
            if not (cursor := page.get("response_metadata", {}).get("next_cursor", "")):
                return sorted(found.values(), key=lambda channel: channel.name)

    @retry(
        retry=retry_if_exception(_is_a_short_limit),
        wait=as_told_or(wait_none()),
        stop=stop_after_attempt(_TRIES_AT_A_PAGE),
        reraise=True,
    )
    async def _page(self, cursor: str) -> Json:
        return await self._workspace.api.submit(
            "conversations.list",
            types="public_channel,private_channel",
            exclude_archived="true",
            limit=_PAGE,
            cursor=cursor,
        )


async def survey(bot_token: str, api_url: str | None = None) -> list[ListedSpace]:
    """It opens no socket, so it takes no events from a gateway. Raises `PlatformError`."""
    workspace = Workspace(Api(bot_token, api_url))
    installation = await workspace.sign_in()
    channels = await Listing(workspace).channels(installation.space)
    return [ListedSpace(installation.space, installation.name, channels)]


def _listed(space: Space, info: Json) -> ListedChannel:
    location = read_location(info, space, info["id"])
    return ListedChannel(
        place=Place.of_channel(space, location.channel),
        name=location.name,
        readers=location.readers,
        joined=bool(info.get("is_member")),
    )
