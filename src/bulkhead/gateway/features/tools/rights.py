"""`tools list`, and narrowing what a compartment or a person may use."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.gateway.base import limits
from bulkhead.gateway.base.quotes import unquoted
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command, Stores
from bulkhead.gateway.contracts.paging import PAGE, paged
from bulkhead.gateway.contracts.scopes import looks_after
from bulkhead.gateway.db.queries.tool_servers import ToolServer
from bulkhead.gateway.services.permissions.gate import Gate, describe_ruling
from bulkhead.gateway.services.permissions.rules import check_rule
from bulkhead.gateway.services.tool_servers.catalogue import (
    Catalogue,
)
from bulkhead.gateway.services.tool_servers.void_rules import void_rules
from bulkhead.routing.policy import Policy, Right, Source
from bulkhead.routing.scope import Scope

_CLEAR = "clear"


@dataclass(frozen=True, slots=True)
class _Survey:
    scope: Scope
    gate: Gate
    catalogue: Catalogue


async def list_all(call: Call) -> Reply:
    survey = await _survey(call)
    lines = _for_staff(survey) if survey.scope.speaker_is_staff else _for_an_outsider(survey)
    return paged(call, "tools list", "**What the assistant may use for you here**", list(lines))


async def limit(call: Call) -> Reply:
    def check(stores: Stores, scope: Scope) -> None:
        if not looks_after(call, scope):
            raise Refusal("Only an admin of this compartment can. `tools mine` narrows your own.")

    await call.in_scope(check)
    catalogue = (await _survey(call, only_for=_rule(call))).catalogue

    def work(stores: Stores, scope: Scope) -> Reply:
        check(stores, scope)
        stores.begin_edit()
        policy = stores.compartment.tool_policy
        saved = policy.save(
            _changed(stores, call, scope, policy.current(), catalogue), by=call.author
        )
        return _outcome(stores, call, scope, "This compartment’s policy", saved, catalogue)

    return await call.in_scope(work)


async def mine(call: Call) -> Reply:
    catalogue = (await _survey(call, only_for=_rule(call))).catalogue

    def work(stores: Stores, scope: Scope) -> Reply:
        stores.begin_edit()
        policies = stores.tenant.person_policies
        rules = _changed(stores, call, scope, policies.current(scope.person), catalogue)
        saved = policies.save(scope.person, rules)
        return _outcome(
            stores, call, scope, "Your policy, which holds in every place,", saved, catalogue
        )

    return await call.in_scope(work)


async def _survey(call: Call, *, only_for: str | None = None) -> _Survey:
    """Ask the servers that may be used here for their tools, or only the one that a rule names."""

    def read(stores: Stores, scope: Scope) -> tuple[Scope, Gate, dict[str, ToolServer]]:
        gate = call.services.gate(stores.tenant, stores.compartment, scope)
        servers = {
            name: server
            for name, server in stores.tenant.tool_servers.all().items()
            if gate.may_use(name) and (only_for is None or only_for.startswith(f"{name}_"))
        }
        return scope, gate, servers

    scope, gate, servers = await call.in_scope(read)
    catalogue = await call.services.list_tools(scope, servers)
    return _Survey(scope, gate.knowing(catalogue.names), catalogue)


def _for_staff(survey: _Survey) -> Iterator[str]:
    gate, catalogue = survey.gate, survey.catalogue
    for void in gate.void_rules:
        yield f"- {void.describe()}"
    for server, problem in catalogue.outages.items():
        yield f"- Server `{server}` is not set up: {problem}"
    for tool in (*(tool.name for tool in catalogue.usable), *gate.built_in):
        yield f"- `{tool}`: {describe_ruling(gate.ruling(tool), tool)}"
    listed = tuple(f"{server}_" for server in catalogue.tools)
    for rule in gate.rules:
        if rule not in gate.built_in and not rule.casefold().startswith(listed):
            yield f"- Rule `{rule}`: {describe_ruling(gate.ruling(rule))}"


def _for_an_outsider(survey: _Survey) -> Iterator[str]:
    """Enough for `tools mine`, and nothing of the set-up but what is their own to supply."""
    gate, catalogue = survey.gate, survey.catalogue
    for server in sorted(catalogue.lacking) if survey.scope.compartment.owner else ():
        yield f"- Server `{server}` is not set up: {catalogue.outages[server]}"
    for tool in (*(tool.name for tool in catalogue.usable), *gate.built_in):
        if not gate.denies(tool):
            yield f"- `{tool}`: {gate.ruling(tool).right}"


def _rule(call: Call) -> str:
    return unquoted(call.values["tool"]).replace("\\", "").lower()


def _changed(
    stores: Stores, call: Call, scope: Scope, policy: Policy, catalogue: Catalogue
) -> Mapping[str, Right]:
    rule, right, rules = _rule(call), call.values["right"], dict(policy.rules)
    if right == _CLEAR:
        if rules.pop(rule, None) is None:
            raise Refusal("There is no such rule to clear. `tools list` shows them.")
        return rules
    servers, names = stores.tenant.tool_servers.all(), catalogue.names
    gate = call.services.gate(stores.tenant, stores.compartment, scope)
    if not scope.speaker_is_staff:  # A hint must not name what only others may use.
        servers = {name: server for name, server in servers.items() if gate.grants_any_of(name)}
        names = {name: [t for t in tools if gate.grants(t)] for name, tools in names.items()}
    check_rule(rule, servers, gate.built_in)
    for void in void_rules(Policy(Source.PERSON, rules={rule: Right(right)}), names):
        raise Refusal(f"{void.mistake} Nothing was changed.")
    rules[rule] = Right(right)
    if len(rules) > limits.RULES_IN_A_POLICY:
        raise Refusal(f"A policy may have {limits.RULES_IN_A_POLICY} rules at most.")
    return rules


def _outcome(
    stores: Stores, call: Call, scope: Scope, whose: str, saved: Policy, catalogue: Catalogue
) -> Reply:
    rule = _rule(call)
    ruling = (
        call.services.gate(stores.tenant, stores.compartment, scope)
        .knowing(catalogue.names)
        .ruling(rule)
    )
    told = describe_ruling(ruling, rule) if scope.speaker_is_staff else ruling.right
    effect = "It narrows what the profile grants." if "*" in rule else f"For you here: {told}."
    if catalogue.outages and rule in saved.rules:
        effect += (
            " I could not check that name with its server. If it names no tool, the rule will "
            "hold for all of that server’s."
        )
    right = saved.rules.get(rule, "no rule")
    return Reply(f"{whose} now has {right} for `{rule}`, at version {saved.version}. {effect}")


_OPTIONS = (
    Option("tool", "A tool’s name, or a pattern such as `tracker_*`", required=True),
    Option("right", "The most it may do", required=True, choices=(*Right, _CLEAR), takes_rest=True),
)

COMMANDS = (
    Command(CommandSpec("tools list", "Show which tools may be used here", (PAGE,)), list_all),
    Command(CommandSpec("tools mine", "Narrow the tools that are used for you", _OPTIONS), mine),
    Command(
        CommandSpec("tools limit", "As an admin, narrow this compartment’s tools", _OPTIONS), limit
    ),
)
