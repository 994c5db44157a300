"""The agents outside Bulkhead that are sent a compartment's conversations."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from bulkhead.adapters.markdown import code
from bulkhead.gateway.contracts.openings import OpeningKind
from bulkhead.gateway.contracts.pages import OpenCompartment, View, overview_panel
from bulkhead.gateway.services.tool_servers.credentials import SECRET_REFERENCE
from bulkhead.routing.places import Space


@dataclass(frozen=True, slots=True)
class AgentInUse:
    profile: str
    host: str
    secrets: list[str]


def _agents(opened: OpenCompartment) -> list[AgentInUse]:
    return [
        AgentInUse(
            profile.name,
            urlsplit(agent.url).netloc,
            sorted(set(SECRET_REFERENCE.findall(" ".join(agent.headers.values())))),
        )
        for profile in opened.assistants
        if (agent := profile.agent) and agent.url
    ]


def _describe(agent: AgentInUse, _confined_to: Space | None) -> str:
    sent = " and ".join(["its prompts", *map(code, agent.secrets)])
    return f"`{agent.profile}` sends {sent} to the agent at {code(agent.host)}."


def _card(opened: OpenCompartment) -> View:
    return View("profiles/agents_card.html", agents=_agents(opened))


AGENTS = OpeningKind(
    title="Outside agents",
    position=35,
    find=_agents,
    describe=_describe,
    card=overview_panel("overview-left", 25, _card),
    listed_if_none=False,
    noun="agent",
)
