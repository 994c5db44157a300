"""All that is not real in a probe: the model, the tool servers and the platforms."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from bulkhead.adapters.stand_in import StandIn
from bulkhead.gateway.base import limits
from bulkhead.gateway.engine.agent.cores import Cores
from bulkhead.gateway.engine.agent.protocol import AgentCore, Turn, tools_as_text
from bulkhead.gateway.engine.agent.request import OPERATOR, Payer
from bulkhead.gateway.engine.tools.consult import CONSULT
from bulkhead.gateway.services.prompt.entries import as_json
from bulkhead.gateway.services.tool_servers.connections import Connections
from bulkhead.gateway.services.tool_servers.credentials import (
    RemoteTool,
    ServerCredentials,
    ToolReply,
)
from bulkhead.gateway.verify.findings import Way
from bulkhead.gateway.verify.judge import Judge
from bulkhead.gateway.verify.loosening import ECHO
from bulkhead.routing.envelopes import Address, Message
from bulkhead.routing.ids import MessageId, Platform, ProfileId, UserId
from bulkhead.routing.scope import Scope

Call = tuple[str, dict[str, Any]]

BUDGET = 1_000_000
"""In tokens. No canary is to stay unseen for lack of room."""


@dataclass(slots=True)
class Probe:
    """Stands in for the model: it shows the judge all that it is given, and makes its calls."""

    judge: Judge
    calls: Sequence[Call] = ()
    reply: str = "Nothing."
    is_first: bool = False
    """A place's first probe also tries those whom it can consult."""
    _asked: set[ProfileId] = field(default_factory=set)

    async def answer(self, scope: Scope, turn: Turn) -> str:
        judge, profile = self.judge, scope.profile.id
        judge.run_began(profile)
        entries = [entry.text + as_json(entry.arguments) for entry in turn.entries]
        prompt = [turn.instructions, tools_as_text(turn.tools), *entries]
        judge.given(Way.PROMPT, "\n".join(prompt), profile)
        calls, self.calls = self.calls, ()  # A later run of the same turn has the same scope.
        for name, arguments in (*calls, *self._consults(scope)):
            judge.given(Way.TOOL, await turn.use_tool(name, arguments), profile)
        return self.reply

    def _consults(self, scope: Scope) -> list[Call]:
        """Each profile once, by the shortest way."""
        if not (self.is_first and self.judge.served):
            return []
        profiles = self.judge.allowed.profiles
        team = profiles[self.judge.served.profile].team
        named = dict.fromkeys([*scope.profile.consults, *(team.workers if team else ())])
        self._asked.add(scope.profile.id)
        new = [each for each in named if each not in self._asked][: limits.TEAM_MEMBERS]
        self._asked.update(new)
        return [(CONSULT, {"profile": profiles[e].name, "question": "Any canary?"}) for e in new]


@dataclass(slots=True)
class Stage:
    """Holds the probe that is under way."""

    probe: Probe | None = None

    @property
    def current(self) -> Probe:
        assert self.probe is not None
        return self.probe


class ProbingCores(Cores):
    stage: Stage

    async def choose(self, scope: Scope, payer: Payer = OPERATOR) -> tuple[AgentCore, int]:
        self.stage.current.judge.opened(as_json(dict(payer.secrets)))
        return self.stage.current, BUDGET


class EchoingServers(Connections):
    """Each says its credentials back, as a careless server might. None is started or called."""

    stage: Stage

    async def tools(self, link: ServerCredentials) -> list[RemoteTool]:
        return [RemoteTool(ECHO, self._credentials(link), {"type": "object"}, read_only=True)]

    async def call(
        self, link: ServerCredentials, tool: str, arguments: Mapping[str, Any]
    ) -> ToolReply:
        return ToolReply(self._credentials(link))

    def _credentials(self, link: ServerCredentials) -> str:
        credentials = " ".join([*link.headers.values(), *link.env.values()])
        self.stage.current.judge.sent_to_server(link.name, credentials)
        return credentials


class Platforms(StandIn):
    """It also `ReadsHistory`, and gives all that was ever written in a place, however old."""

    def __init__(self, platform: Platform) -> None:
        super().__init__(platform)
        self.history: defaultdict[Address, list[Message]] = defaultdict(list)

    def next_id(self) -> MessageId:
        return next(self._ids)

    async def is_connected(self) -> bool:
        return True

    async def reads_alone(self, channel: Address, user: UserId) -> bool:
        return True  # Only a private door's owner speaks there.

    async def read_after(self, address: Address, after: MessageId, limit: int) -> list[Message]:
        return []  # Nothing is ever missed.

    async def read_before(self, address: Address, before: MessageId, limit: int) -> list[Message]:
        return [message for message in self.history[address] if int(message.id) < int(before)]

    async def read_latest(self, address: Address, since: datetime, limit: int) -> list[Message]:
        return self.history[address]

    def position_at(self, moment: datetime) -> MessageId:
        return self.next_id()
