"""One connection to a tool server, through the official MCP client. It is slow to import."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path
from typing import Any

import httpx2
import structlog
from jsonschema import Draft202012Validator
from jsonschema.validators import validator_for
from mcp import Client, StdioServerParameters, types
from mcp.client.oauth import AuthorizationRequiredError, OAuthError
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import LAST_EVENT_ID, streamable_http_client
from mcp.shared.exceptions import MCPError, SessionNotFoundError

from bulkhead.gateway.base import limits
from bulkhead.gateway.db.unscoped.database import Database
from bulkhead.gateway.services.secrets.keyring import Keyring
from bulkhead.gateway.services.tool_servers import programs
from bulkhead.gateway.services.tool_servers.credentials import (
    NoReply,
    RemoteTool,
    ServerCredentials,
    ToolReply,
    Unavailable,
)
from bulkhead.gateway.services.tool_servers.oauth import SignIn

log = structlog.get_logger()

_CONNECT_SECONDS = 10
_LONGEST_EVENT_BYTES = 10_000_000
_NOT_RUN = (types.INVALID_PARAMS, types.METHOD_NOT_FOUND)
_UNCONNECTED = (httpx2.ConnectError, httpx2.ConnectTimeout)


class Stale(Unavailable):
    """The server has dropped this connection, and a new one may work."""


class _TurnedDown(httpx2.RequestError):
    """The library reports this kind as a cause, and a mere status as any other error."""


class Session:
    def __init__(self, client: Client, credentials: ServerCredentials) -> None:
        self._client = client
        self._credentials = credentials

    async def tools(self) -> list[RemoteTool]:
        """Raises `Unavailable`."""
        listed = await self._listed()
        tools = await asyncio.to_thread(
            lambda: [replace(tool, is_sound=_has_sound_schema(tool)) for tool in listed]
        )
        if broken := sum(not tool.is_sound for tool in tools):
            log.warning(
                "tools with broken schemas left out", server=self._credentials.name, count=broken
            )
        return tools

    async def _listed(self) -> list[RemoteTool]:
        found: list[types.Tool] = []
        cursor = None
        try:
            while len(found) < limits.TOOLS_OF_A_SERVER:
                page = await self._client.list_tools(cursor=cursor)
                found += page.tools
                if not (page.tools and (cursor := page.next_cursor)):
                    break
        except Exception as error:
            raise Stale(trouble(error, self._credentials)) from None
        return [_remote_tool(tool) for tool in found[: limits.TOOLS_OF_A_SERVER]]

    async def call(self, tool: str, arguments: Mapping[str, Any]) -> ToolReply:
        """Raises `Unavailable` or `NoReply`. The library's errors can quote a credential."""
        try:
            async with asyncio.timeout(self._credentials.server.seconds):
                if self._credentials.server.command:
                    # A child that died while idle would look like one that died in this call.
                    await self._listed()
                result = await self._client.call_tool(tool, dict(arguments))
        except Unavailable:
            raise
        except SessionNotFoundError:
            raise Stale("its server ended the session") from None
        except Exception as error:
            if isinstance(error, MCPError) and error.error.code in _NOT_RUN:
                return ToolReply(error.error.message, is_error=True)
            kind = Unavailable if _was_not_sent(error) else NoReply
            raise kind(trouble(error, self._credentials)) from None
        return ToolReply(_text_of(result), result.is_error)


@asynccontextmanager
async def connected(
    credentials: ServerCredentials, db: Database, keyring: Keyring
) -> AsyncIterator[Session]:
    async with AsyncExitStack() as stack:
        if credentials.server.command:
            folder = Path(stack.enter_context(programs.working_folder()))
            launch = await asyncio.to_thread(programs.prepare, credentials, keyring.home, folder)
            # The library adds USER and the like, and nothing else of this process's.
            command, env = launch.command, dict(launch.env)
            child = StdioServerParameters(command=command[0], args=command[1:], env=env, cwd=folder)
            # What it prints may hold its secrets.
            nowhere = stack.enter_context(Path(os.devnull).open("w"))  # noqa: ASYNC230, SIM115
            transport = stdio_client(child, errlog=nowhere)
        else:
            assert credentials.server.url
            timeout = httpx2.Timeout(_CONNECT_SECONDS, read=None)
            http = httpx2.AsyncClient(headers=dict(credentials.headers), timeout=timeout)
            if credentials.server.oauth is None:
                http.event_hooks["response"].append(_raise_if_turned_down)
            else:
                http.auth = SignIn(
                    db, keyring, credentials.compartment, credentials.name, credentials.server
                ).auth
            transport = streamable_http_client(
                credentials.server.url,
                http_client=await stack.enter_async_context(http),
                max_sse_event_size=_LONGEST_EVENT_BYTES,
                keep_open_on_network_error=True,
            )
        client = Client(transport, cache=None, validate_tool_results=False)
        yield Session(await stack.enter_async_context(client), credentials)


def trouble(error: BaseException, credentials: ServerCredentials) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, Unavailable):
        return str(error)
    if isinstance(error, AuthorizationRequiredError):
        return f"its sign-in has ended, so it needs `connect {credentials.name}` here"
    if isinstance(error, OAuthError):
        return "its sign-in could not be renewed"
    if isinstance(error, TimeoutError):
        return "its server took too long"
    if isinstance(error.__cause__, _TurnedDown):
        return "its server refused this compartment’s credentials"
    if isinstance(error.__cause__ or error, _UNCONNECTED):
        return "its server cannot be reached"
    if isinstance(error, OSError):
        return "its program cannot be started"
    return "its server gave no usable answer"


async def _raise_if_turned_down(response: httpx2.Response) -> None:
    if response.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        raise _TurnedDown("turned down", request=response.request)


def _was_not_sent(error: BaseException) -> bool:
    cause = error.__cause__ or error
    if isinstance(cause, (*_UNCONNECTED, _TurnedDown)):
        # With that header, the request went back for the answer to a call that did arrive.
        return LAST_EVENT_ID not in cause.request.headers
    return isinstance(error, OAuthError)


def _remote_tool(tool: types.Tool) -> RemoteTool:
    read_only = bool(tool.annotations and tool.annotations.read_only_hint)
    return RemoteTool(tool.name, tool.description or "", tool.input_schema, read_only)


def _has_sound_schema(tool: RemoteTool) -> bool:
    try:
        kind = validator_for(tool.schema, default=Draft202012Validator)
        # Formats are not checked, since a pattern may be in another language's dialect.
        return kind(kind.META_SCHEMA).is_valid(tool.schema)
    except (AttributeError, RecursionError, TypeError, ValueError):
        return False


def _text_of(result: types.CallToolResult) -> str:
    texts, structured = [_block_text(block) for block in result.content], result.structured_content
    if structured is not None and not _is_repeated(structured, texts):
        texts.append(json.dumps(structured, ensure_ascii=False))
    return "\n".join(texts) or "Done, with no output."


def _is_repeated(structured: Any, texts: list[str]) -> bool:
    """The SDKs put a plain value under one key, and write a list as a text for each item."""
    parsed = [_parsed(text) for text in texts]
    if isinstance(structured, dict) and len(structured) == 1 and texts:
        (value,) = structured.values()
        if value in (texts, parsed, *texts, *parsed):
            return True
    return structured in parsed


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (RecursionError, ValueError):
        return text


def _block_text(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text):
            return text
        case types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink(name=name, uri=uri):
            return f"{name}: {uri}"
    return f"[Left out: content of the kind {block.type}.]"
