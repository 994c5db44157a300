"""`tools list`, and narrowing what a compartment or a person may use."""

from collections.abc import Mapping

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.gateway.admin.call import Call, Command, Refusal
from bulkhead.gateway.admin.paging import PAGE, paged
from bulkhead.gateway.admin.quotes import unquoted
from bulkhead.gateway.admin.scopes import in_scope, looks_after
from bulkhead.gateway.admin.sections.tools import check_rule
from bulkhead.gateway.base import limits
from bulkhead.gateway.store.handle import CompartmentKey
from bulkhead.gateway.store.transaction import Transaction
from bulkhead.gateway.tools.gate import BUILT_IN, Gate, describe_ruling, gate_of
from bulkhead.gateway.tools.links import Unavailable, link_to
from bulkhead.routing.policy import Policy, Right
from bulkhead.routing.scope import Scope

_CLEAR = "clear"


async def list_all(call: Call) -> Reply:
    def read(tx: Transaction, scope: Scope) -> Reply:
        gate = gate_of(tx, scope)
        rules = dict.fromkeys([*gate.rules, *BUILT_IN])
        lines = [f"- `{rule}`: {describe_ruling(gate.ruling(rule))}" for rule in rules]
        lines += _servers(tx, call, scope, gate)
        return paged(call, "tools list", "**What the assistant may use for you here**", lines)

    return await in_scope(call, read)


async def limit(call: Call) -> Reply:
    def work(tx: Transaction, scope: Scope) -> Reply:
        if not looks_after(call, scope):
            raise Refusal("Only an admin of this compartment can. `tools mine` narrows your own.")
        tx.tenants.begin_edit(scope.tenant)
        policy = tx.scoped(scope).tool_policy
        saved = policy.save(_changed(tx, call, policy.current()), by=call.author)
        return _outcome(tx, call, scope, "This compartment’s policy", saved)

    return await in_scope(call, work)


async def mine(call: Call) -> Reply:
    def work(tx: Transaction, scope: Scope) -> Reply:
        tx.tenants.begin_edit(scope.tenant)
        policies = tx.tenant(scope.tenant).person_policies
        saved = policies.save(scope.person, _changed(tx, call, policies.current(scope.person)))
        return _outcome(tx, call, scope, "Your policy, which holds in every place,", saved)

    return await in_scope(call, work)


def _servers(tx: Transaction, call: Call, scope: Scope, gate: Gate) -> list[str]:
    secrets, lines = call.here.runtime.vault(tx, scope).opened(), []
    for name, server in tx.tenant(scope.tenant).tool_servers.all().items():
        if gate.may_use(name):
            try:
                link_to(name, server, CompartmentKey.of(scope), secrets)
                lines.append(f"- Server `{name}` is set up")
            except Unavailable as problem:
                lines.append(f"- Server `{name}` is not set up: {problem}")
    return lines


def _rule(call: Call) -> str:
    return unquoted(call.values["tool"]).replace("\\", "").lower()


def _changed(tx: Transaction, call: Call, policy: Policy) -> Mapping[str, Right]:
    rule, right, rules = _rule(call), call.values["right"], dict(policy.rules)
    if right == _CLEAR:
        if rules.pop(rule, None) is None:
            raise Refusal("There is no such rule to clear. `tools list` shows them.")
        return rules
    check_rule(rule, tx.tenant(call.tenant.id).tool_servers.all())
    rules[rule] = Right(right)
    if len(rules) > limits.RULES_IN_A_POLICY:
        raise Refusal(f"A policy may have {limits.RULES_IN_A_POLICY} rules at most.")
    return rules


def _outcome(tx: Transaction, call: Call, scope: Scope, whose: str, saved: Policy) -> Reply:
    rule = _rule(call)
    ruling = describe_ruling(gate_of(tx, scope).ruling(rule))
    effect = "It narrows what the profile grants." if "*" in rule else f"For you here: {ruling}."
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
