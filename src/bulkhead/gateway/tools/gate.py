"""The one permission gate. Every tool is offered, and every call is made, on its ruling."""

from dataclasses import dataclass

from bulkhead.gateway.store.transaction import Transaction
from bulkhead.routing.policy import Policy, Right, Ruling, Source, rule_on
from bulkhead.routing.scope import Scope

BUILT_IN = {
    "memory_search": Right.ALLOW,
    "memory_suggest": Right.ALLOW,
    "file_list": Right.ALLOW,
    "file_read": Right.ALLOW,
    "file_write": Right.ALLOW,
    "result_read": Right.ALLOW,
    "read_channel": Right.DENY,
    "schedule_create": Right.ALLOW,
}
"""What each may do where the profile has no rule for it. Any other tool is then denied."""

_IN_A_CONVERSATION = Policy(Source.BULKHEAD, rules={"schedule_create": Right.ASK})
_IN_A_SCHEDULED_RUN = Policy(Source.BULKHEAD, rules={"schedule_create": Right.DENY})


@dataclass(frozen=True, slots=True)
class Gate:
    """The policies as one transaction saw them. Read them again for each call."""

    profile: Policy
    limits: tuple[Policy, ...]

    def ruling(self, tool: str) -> Ruling:
        return rule_on(tool, BUILT_IN.get(tool, Right.DENY), self.profile, *self.limits)

    def denies(self, tool: str) -> bool:
        return self.ruling(tool).right is Right.DENY

    def may_use(self, server: str) -> bool:
        """False if the profile grants none of its tools, so that it need not be contacted."""
        return self.profile.may_grant_under(f"{server}_")


def gate_of(tx: Transaction, scope: Scope, *, scheduled: bool = False) -> Gate:
    """`scope` must hold the profile's current version, not one that a run has pinned."""
    limits = (
        tx.scoped(scope).tool_policy.current(),
        tx.tenant(scope.tenant).person_policies.current(scope.person),
        _IN_A_SCHEDULED_RUN if scheduled else _IN_A_CONVERSATION,
    )
    return Gate(Policy(Source.PROFILE, scope.profile.version, scope.profile.tools), limits)


def describe_ruling(ruling: Ruling) -> str:
    """In Markdown. A rule has only the characters of a tool's name, and `*`."""
    if ruling.source is Source.BULKHEAD:
        return f"{ruling.right}, by a fixed rule"
    by = f"rule `{ruling.rule}`" if ruling.rule else "default, as there is no rule"
    return f"{ruling.right}, by {by} in the {ruling.source}’s policy, version {ruling.version}"
