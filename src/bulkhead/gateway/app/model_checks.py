"""What `bulkhead doctor` finds by asking each model as each profile would."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from bulkhead.adapters.protocol import Check
from bulkhead.gateway.base.settings import Settings, SettingsError
from bulkhead.gateway.contracts.tools import ToolSpec
from bulkhead.gateway.engine.agent.cores import Cores
from bulkhead.gateway.engine.agent.fitting import tools_that_fit
from bulkhead.gateway.engine.agent.models import Models, NotSetUp
from bulkhead.gateway.engine.agent.probe import probe_model
from bulkhead.gateway.engine.agent.protocol import Tool, tools_as_text
from bulkhead.gateway.engine.tools.built_in import declare
from bulkhead.gateway.operations.tenant_file.server_trials import Trials, able_to_start
from bulkhead.gateway.operations.tools import TOOLS
from bulkhead.gateway.services.permissions.gate import Gate
from bulkhead.gateway.services.tool_servers.catalogue import ServerTool
from bulkhead.routing.bindings import Profile
from bulkhead.routing.roles import Tenant


@dataclass(frozen=True, slots=True)
class Assistant:
    """A profile, with every tool that it may be offered."""

    label: str
    profile: Profile
    built_ins: Sequence[Tool]
    of_servers: Sequence[Tool]


async def assistants_of(trials: Trials) -> list[Assistant]:
    with trials.db.transaction(read_only=True) as tx:
        profiles = {tenant: tx.tenant(tenant.id).profiles.all() for tenant in tx.tenants.all()}
    assistants = []
    for tenant, own in profiles.items():
        gates = {profile: Gate(((profile,),), (), TOOLS) for profile in own if not profile.team}
        served = await _servers_tools(trials, tenant, gates)
        for profile, gate in gates.items():
            built_ins = [tool for tool in _built_ins() if not gate.denies(tool.name)]
            granted = [tool.offer() for tool in served if not gate.denies(tool.name)]
            label = f"{tenant.name}/{profile.name}"
            assistants.append(Assistant(label, profile, built_ins, granted))
    return assistants


async def check_models(settings: Settings, assistants: Sequence[Assistant]) -> AsyncIterator[Check]:
    try:
        cores = Cores(settings)
    except SettingsError as error:
        yield Check("Agent core", False, str(error))
        return
    if settings.agent:
        yield Check("Agent core", True, f"{settings.agent} loads")
    elif not settings.model and settings.has_platform:
        yield Check("Model", False, "Set BULKHEAD_MODEL, or run `bulkhead init`.")
    elif not settings.model:
        yield Check("Model", True, "BULKHEAD_MODEL is not set, so the sandbox uses its mirror.")
    users: dict[str, list[Assistant]] = {settings.model: []} if settings.model else {}
    for assistant in assistants:
        profile = assistant.profile
        if profile.agent:
            if profile.agent.core:
                yield await _check_core(cores, profile.agent.core, assistant.label)
            continue
        for name in filter(None, {profile.model or settings.model, profile.fallback_model}):
            users.setdefault(name, []).append(assistant)
    for name in sorted(users):
        for check in await _check_model(cores.models, name, users[name]):
            yield check


async def _check_core(cores: Cores, name: str, user: str) -> Check:
    try:
        await cores.load(name)
    except NotSetUp as error:
        return Check("Agent core", False, f"{error} {user} names it.")
    return Check("Agent core", True, f"{name} loads")


async def _check_model(models: Models, name: str, users: Sequence[Assistant]) -> list[Check]:
    budget = 0
    with suppress(NotSetUp):  # The probe says why.
        budget = await models.windows.budget(await models.load(name))
    # Profiles with the same tools need one request between them: that of the longest persona.
    distinct: dict[str, tuple[Assistant, list[Tool]]] = {}
    for user in sorted(users, key=lambda user: len(user.profile.persona)):
        tools = [*user.built_ins, *tools_that_fit(user.of_servers, len(user.built_ins), budget)]
        distinct[tools_as_text(tools)] = user, tools
    failures: dict[str, list[str]] = {}
    for user, tools in distinct.values():
        if problem := await probe_model(models, name, user.profile.persona, tools):
            failures.setdefault(problem, []).append(user.label)
    if not users and (problem := await probe_model(models, name, "", _built_ins())):
        return [Check("Model", False, problem)]
    return [
        Check("Model", False, f"{problem} It was asked as {', '.join(labels)}.")
        for problem, labels in failures.items()
    ] or [Check("Model", True, f"{name} answers, and its prompts may have {budget:,} tokens")]


def _built_ins() -> list[Tool]:
    return [
        declare(tool.name, tool.arguments) for tool in TOOLS.values() if isinstance(tool, ToolSpec)
    ]


async def _servers_tools(
    trials: Trials, tenant: Tenant, gates: Mapping[Profile, Gate]
) -> list[ServerTool]:
    """Of the servers in use, each as the first compartment that can start it sees them."""
    with trials.db.transaction(read_only=True) as tx:
        attempts = [
            (name, server, next(able_to_start(tx, trials.keyring, tenant.name, name, server), None))
            for name, server in tx.tenant(tenant.id).tool_servers.all().items()
            if any(gate.may_use(name) for gate in gates.values())
        ]
    tools = []
    for name, server, supplies in attempts:
        if supplies:
            tools += (await trials.ask(name, server, supplies)).usable
    return tools
