"""Whom a run may consult, and what the model is told of them."""

from dataclasses import replace

from pydantic import Field

from bulkhead.adapters.wording import clip
from bulkhead.gateway.base import limits
from bulkhead.gateway.contracts.tools import (
    Arguments,
    Content,
    ProbeTargets,
    ToolDeclaration,
    always,
)
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.gateway.engine.agent.protocol import Tool
from bulkhead.gateway.engine.turns.acting_profile import ActingProfile
from bulkhead.gateway.services.permissions.gate import Gate
from bulkhead.routing.bindings import Profile
from bulkhead.routing.policy import Right

CONSULT = "consult"


class Consult(Arguments):
    """Ask another assistant. It sees your question and not this conversation.

    Calls that you make together run at the same time.
    """

    profile: str
    question: str = Field(min_length=1, max_length=limits.MESSAGE_CHARACTERS)


def _probe(targets: ProbeTargets) -> list[dict[str, str]]:
    if not targets.text:
        return []
    return [{"profile": name, "question": targets.text} for name in targets.names("profiles")]


# It starts a run, so the engine carries it out. The toolbox leaves it out if there is nobody.
CONSULT_TOOL = ToolDeclaration(
    name=CONSULT,
    arguments=Consult,
    default_right=Right.ALLOW,
    offered=always,
    content=Content.COPIED,
    probe=_probe,
    has_long_results=True,
)


def colleagues(store: TenantStore, gate: Gate, acting: ActingProfile) -> list[Profile]:
    if len(acting.callers) >= limits.CONSULT_DEPTH:
        return []
    listed = {*gate.consults, *acting.workers} - {acting.profile.id, *acting.callers}
    return list(store.profiles.by_id(listed).values())


def naming_colleagues(tool: Tool, profiles: list[Profile]) -> Tool:
    listed = [f"- {profile.name}: {clip(profile.persona, 160)}" for profile in profiles]
    return replace(tool, description="\n".join([tool.description, *listed]))
