"""Moves files to and from a platform's own hosts, and no others."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from http import HTTPStatus

import aiohttp
from yarl import URL

from bulkhead.adapters.errors import LookupFailed, OutcomeUnknown, Rejected, TooLarge

_TIMEOUT = aiohttp.ClientTimeout(total=60)
_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_REDIRECTS = 5


@dataclass(frozen=True, slots=True)
class FileHosts:
    """A redirect is followed only to another of the origins, since the headers go with it."""

    origins: Collection[str]
    proxy: str | None = None

    async def get(
        self, url: str, limit: int, headers: Mapping[str, str] | None = None
    ) -> tuple[bytes, str]:
        """The content, and its media type."""
        target = self._checked(url)
        try:
            async with aiohttp.ClientSession(timeout=_TIMEOUT, proxy=self.proxy) as session:
                for _ in range(_MOST_REDIRECTS + 1):
                    request = session.get(target, headers=headers, allow_redirects=False)
                    async with request as response:
                        if response.status not in _REDIRECTS:
                            return await _read(response, limit), response.content_type
                        location = URL(response.headers.get("Location", ""), encoded=True)
                    target = self._checked(str(target.join(location)))
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            raise LookupFailed(type(error).__name__) from None
        raise LookupFailed("too many redirects")

    async def post(self, url: str, content: bytes) -> None:
        target = self._checked(url)
        try:
            async with (
                aiohttp.ClientSession(timeout=_TIMEOUT, proxy=self.proxy) as session,
                session.post(target, data=content, allow_redirects=False) as response,
            ):
                if response.status != HTTPStatus.OK:
                    raise OutcomeUnknown(f"upload: status {response.status}")
        except (aiohttp.ClientError, TimeoutError) as error:
            raise OutcomeUnknown(f"upload: {type(error).__name__}") from None

    def _checked(self, url: str) -> URL:
        try:
            target = URL(url, encoded=True)
            if target.user is None and target.origin() in [URL(o).origin() for o in self.origins]:
                return target
        except ValueError:
            pass
        raise Rejected("it is not on the platform’s own file hosts")


async def _read(response: aiohttp.ClientResponse, limit: int) -> bytes:
    if response.status != HTTPStatus.OK:
        raise LookupFailed(f"status {response.status}")
    if (response.content_length or 0) > limit:
        raise TooLarge
    content = bytearray()
    async for chunk in response.content.iter_any():
        content += chunk
        if len(content) > limit:
            raise TooLarge
    return bytes(content)
