"""Who may decide a request for approval, and how it is put to them."""

from bulkhead.adapters.commands import Button
from bulkhead.adapters.wording import counted
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.approvals import Approval
from bulkhead.routing.roles import Role
from bulkhead.routing.scope import Scope


def is_eligible(account: str, role: Role, approval: Approval) -> bool:
    """Whether a member of staff is of the kind that the request calls for."""
    is_named = not approval.approvers or account in approval.approvers
    return is_named and (role is Role.TENANT_ADMIN or not approval.needs_admin)


def may_decide(scope: Scope, account: str, role: Role, approval: Approval) -> bool:
    """`scope` is the decider's, in the conversation that asked."""
    if not (scope.speaker_is_staff and is_eligible(account, role, approval)):
        return False
    if approval.approvers or scope.person == approval.person_id:
        return True
    return role >= Role.SPACE_ADMIN or not approval.asker_is_staff


def request(approval: Approval) -> tuple[str, tuple[Button, ...]]:
    if approval.approvers:
        who = "Only a named approver" + (" who is a tenant admin" if approval.needs_admin else "")
    elif approval.needs_admin:
        who = "Only a tenant admin"
    else:
        who = "The asker or an admin" if approval.asker_is_staff else "Any member of staff"
    minutes = max(round((approval.expires_at - now()).total_seconds() / 60), 1)
    buttons = (
        Button("Approve", f"tools approve {approval.id}", primary=True),
        Button("Deny", f"tools deny {approval.id}"),
    )
    return f"{approval.question}\n\n{who} can decide, within {counted(minutes, 'minute')}.", buttons
