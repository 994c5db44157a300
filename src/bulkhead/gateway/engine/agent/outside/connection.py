"""An HTTP client that reaches one agent and no other host, whatever that agent says."""

from collections.abc import AsyncIterator, Mapping

import httpx2

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.refusal import NoAnswer
from bulkhead.gateway.engine.agent.outside.core import AgentNotSetUp

_TLS = httpx2.create_ssl_context()
"""Making one holds up the event loop, so all clients share this."""
_TIMEOUT = httpx2.Timeout(None, connect=10)
"""The turn's own limit covers the rest."""


def is_same_origin(url: str, other: str) -> bool:
    try:
        first, second = httpx2.URL(url), httpx2.URL(other)
    except httpx2.InvalidURL:
        return False
    return (first.scheme, first.host, first.port) == (second.scheme, second.host, second.port)


def client_for(url: str, headers: Mapping[str, str]) -> httpx2.AsyncClient:
    """For one turn, so that no cookie or connection passes between compartments."""
    allowance = _Allowance()

    async def check_request(request: httpx2.Request) -> None:
        if not is_same_origin(str(request.url), url):
            raise AgentNotSetUp("it pointed to another host")

    async def bound_response(response: httpx2.Response) -> None:
        if response.status_code in (401, 403):
            raise AgentNotSetUp("it refused this compartment’s credentials")
        if response.has_redirect_location:
            raise AgentNotSetUp("it redirects, so its `url` must be the final address")
        # What is counted is what was sent, and that could unpack to any size.
        if response.headers.get("content-encoding", "identity") != "identity":
            raise NoAnswer("the agent compressed its reply, though it was asked not to")
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Counted(response.stream, allowance)

    return httpx2.AsyncClient(
        headers={**headers, "Accept-Encoding": "identity"},
        verify=_TLS,
        timeout=_TIMEOUT,
        follow_redirects=False,
        event_hooks={"request": [check_request], "response": [bound_response]},
    )


class _Allowance:
    def __init__(self) -> None:
        self._left = limits.AGENT_BYTES

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise NoAnswer("the agent sent more than a turn may take")


class _Counted(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, allowance: _Allowance) -> None:
        self._stream = stream
        self._allowance = allowance

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._allowance.spend(len(chunk))
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
