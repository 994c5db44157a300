"""Who may decide a request for approval, and how it is put to them."""

from bulkhead.adapters.commands import Button
from bulkhead.adapters.wording import counted
from bulkhead.gateway.store.approvals import Approval
from bulkhead.gateway.store.handle import now
from bulkhead.routing.roles import Role
from bulkhead.routing.scope import Scope


def approvers_of(scope: Scope, approval: Approval) -> frozenset[str]:
    return scope.profile.approvers if approval.needs_approver else frozenset()


def may_decide(scope: Scope, account: str, role: Role, approval: Approval) -> bool:
    """`scope` is the decider's, in the conversation that asked."""
    if not scope.speaker_is_staff:
        return False
    if approvers := approvers_of(scope, approval):
        return account in approvers
    is_asker = scope.person == approval.person_id
    return is_asker or role >= Role.SPACE_ADMIN or not approval.asker_is_staff


def request(scope: Scope, approval: Approval) -> tuple[str, tuple[Button, ...]]:
    if approvers_of(scope, approval):
        who = "Only a named approver"
    else:
        who = "The asker or an admin" if approval.asker_is_staff else "Any member of staff"
    minutes = max(round((approval.expires_at - now()).total_seconds() / 60), 1)
    buttons = (
        Button("Approve", f"tools approve {approval.id}", primary=True),
        Button("Deny", f"tools deny {approval.id}"),
    )
    return f"{approval.question}\n\n{who} can decide, within {counted(minutes, 'minute')}.", buttons
