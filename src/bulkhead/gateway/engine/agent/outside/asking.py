"""Asks an agent over A2A, and follows its task to the end."""

import asyncio
import mimetypes
from contextlib import suppress

import httpx2
from a2a.client import A2ACardResolver, Client, ClientConfig, ClientFactory
from a2a.types import (
    AgentCard,
    CancelTaskRequest,
    GetTaskRequest,
    Message,
    Part,
    SendMessageRequest,
    TaskState,
)

from bulkhead.adapters.markdown import code
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.refusal import NoAnswer
from bulkhead.gateway.engine.agent.outside.connection import client_for, is_same_origin
from bulkhead.gateway.engine.agent.outside.core import Access, AgentNotSetUp
from bulkhead.gateway.engine.agent.outside.outcome import Outcome
from bulkhead.gateway.engine.agent.outside.question import question_of
from bulkhead.gateway.engine.agent.protocol import Turn
from bulkhead.gateway.services.documents.document import label
from bulkhead.routing.scope import Scope

_BINDINGS = ["JSONRPC", "HTTP+JSON"]
_CARD_SECONDS = 10
_CANCEL_SECONDS = 2
_FIRST_POLL_SECONDS = 0.05
_LONGEST_POLL_SECONDS = 2
_ANSWERED = (TaskState.TASK_STATE_COMPLETED, TaskState.TASK_STATE_INPUT_REQUIRED)


async def ask(access: Access, scope: Scope, turn: Turn) -> str:
    """Raises `NoAnswer`."""
    url = access.credentials.server.url or ""
    async with client_for(url, access.credentials.headers) as http:
        asking = _Asking(access, url, http, turn)
        try:
            text, files = await asking.result(scope)
        except NoAnswer:
            raise
        except Exception as error:  # Whatever it sent, and the error's text may quote that.
            cause = type(error.__cause__ or error).__name__
            raise NoAnswer(f"the agent could not be asked ({cause})") from None
    for name, content in files:
        if not await turn.attach(name, content):
            text += f"\n\n*I could not attach {code(name)}.*"
    return text.strip() or ", ".join(code(name) for name, _ in files)


class _Asking:
    def __init__(self, access: Access, url: str, http: httpx2.AsyncClient, turn: Turn) -> None:
        self._url = url
        self._http = http
        self._turn = turn
        self._redactor = access.redactor
        self._outcome = Outcome()
        self._doing = ""

    async def result(self, scope: Scope) -> tuple[str, list[tuple[str, bytes]]]:
        card, outcome = await self._card(), self._outcome
        config = ClientConfig(
            httpx_client=self._http, supported_protocol_bindings=_BINDINGS, polling=True
        )
        client = ClientFactory(config).create(card)
        try:
            await self._follow(client, question_of(scope, self._turn, card))
        finally:
            await self._cancel_if_under_way(client)
        if outcome.state == TaskState.TASK_STATE_AUTH_REQUIRED:
            raise AgentNotSetUp("it wants further credentials")
        if outcome.state not in _ANSWERED:
            raise NoAnswer(f"the agent's task ended as {TaskState.Name(outcome.state)}")
        text = outcome.text
        files: list[tuple[str, bytes]] = []
        for part in outcome.files[: limits.FILES_IN_A_MESSAGE]:
            name = self._redactor.text(_name_of(part))
            while name in dict(files):  # A later file would replace its namesake.
                name = f"{len(files) + 1}-{name}"
            if part.url and not is_same_origin(part.url, self._url):
                text += f"\n\n{code(name)}: {part.url}"
            elif (content := await self._content(part)) is None:
                text += f"\n\n*I could not fetch {code(name)}.*"
            else:
                files.append((name, self._redactor.content(content)))
        if len(outcome.files) > limits.FILES_IN_A_MESSAGE:
            text += f"\n\n*I pass on {limits.FILES_IN_A_MESSAGE} files at most.*"
        return self._redactor.text(text), files

    async def _card(self) -> AgentCard:
        """With only those of its interfaces that are where the operator said."""
        async with asyncio.timeout(_CARD_SECONDS):
            card = await A2ACardResolver(self._http, self._url).get_agent_card()
        usable = [
            each
            for each in card.supported_interfaces
            if each.protocol_binding in _BINDINGS and is_same_origin(each.url, self._url)
        ]
        if not usable:
            raise AgentNotSetUp(
                "its card offers no JSON-RPC or HTTP+JSON at the scheme, host and port of its `url`"
            )
        del card.supported_interfaces[:]
        card.supported_interfaces.extend(usable)
        return card

    async def _follow(self, client: Client, question: Message) -> None:
        outcome, pause = self._outcome, _FIRST_POLL_SECONDS
        async for event in client.send_message(SendMessageRequest(message=question)):
            outcome.take(event)
            if not outcome.is_under_way:
                return
            self._show()
        if not outcome.task:
            raise NoAnswer("the agent sent nothing")
        while outcome.is_under_way:  # It does not stream, or its stream ended early.
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, _LONGEST_POLL_SECONDS)
            request = GetTaskRequest(id=outcome.task, history_length=0)
            outcome.take_task(await client.get_task(request))
            self._show()

    def _show(self) -> None:
        if text := self._outcome.text[: limits.ANSWER_CHARACTERS]:
            self._turn.show(self._redactor.unfinished(text))
        if (doing := self._outcome.doing) not in ("", self._doing):
            self._doing = doing
            self._turn.step(self._redactor.text(doing))

    async def _cancel_if_under_way(self, client: Client) -> None:
        """Nobody would read what it went on to make. It is free to refuse."""
        if self._outcome.task and self._outcome.is_under_way:
            with suppress(Exception):
                async with asyncio.timeout(_CANCEL_SECONDS):
                    await client.cancel_task(CancelTaskRequest(id=self._outcome.task))

    async def _content(self, part: Part) -> bytes | None:
        if not part.url:
            return bytes(part.raw)
        try:
            return (await self._http.get(part.url)).raise_for_status().content
        except (httpx2.HTTPError, NoAnswer):
            return None


def _name_of(part: Part) -> str:
    name = label(part.filename)
    return name if "." in name else name + (mimetypes.guess_extension(part.media_type) or "")
