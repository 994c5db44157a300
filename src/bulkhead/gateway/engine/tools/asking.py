"""Turns a call that needs approval into a request."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from bulkhead.adapters.markdown import code_block, escape
from bulkhead.adapters.wording import visible
from bulkhead.gateway.base import limits
from bulkhead.gateway.contracts.tools import BadCall, Review
from bulkhead.gateway.db.handle import now
from bulkhead.gateway.db.queries.approvals import Approval
from bulkhead.gateway.engine.agent.protocol import AwaitsApproval
from bulkhead.gateway.engine.turns.guard import Guard
from bulkhead.routing.policy import Right, Ruling
from bulkhead.routing.roles import account
from bulkhead.routing.scope import Scope


@dataclass(frozen=True, slots=True, kw_only=True)
class RuledCall:
    """A call, with what the gate has just said of it."""

    name: str
    whole_name: str
    """The model's name for a tool may be shortened."""
    arguments: Mapping[str, Any]
    scope: Scope
    ruling: Ruling
    approvers: list[str]
    approval: Approval | None
    """The one that is being carried out."""


@dataclass(frozen=True, slots=True)
class Asking:
    guard: Guard
    asker: str
    requests: list[Approval]
    """The whole turn's, not stored yet."""

    def clear(self, call: RuledCall, review: Review | None = None) -> None:
        """Returns if the call may be made. Else raises `AwaitsApproval`, or `BadCall`."""
        if call.ruling.right is Right.ALLOW and review is None:
            return
        if call.approval and _still_covers(call.approval, call, review):
            return
        item, run, scope = self.guard.item, self.guard.acting.run, call.scope
        is_named = not call.approvers or account(item.space, item.user) in call.approvers
        if scope.compartment.owner and not (scope.speaker_is_staff and is_named):
            raise BadCall("It needs approval by somebody else, who cannot be asked in a DM.")
        approval = Approval(
            run_id=run,
            session_id=item.session,
            turn=item.turn,
            position=len(self.requests),
            person_id=scope.person,
            tool=call.name,
            arguments=dict(call.arguments),
            question=review.question if review else _question(self.asker, call),
            asker_is_staff=scope.speaker_is_staff,
            approvers=call.approvers,
            needs_admin=review is not None and review.needs_admin,
            expires_at=now() + timedelta(minutes=self.guard.runtime.settings.approval_minutes),
        )
        asked = [(each.run_id, each.tool, each.arguments) for each in self.requests]
        if (run, call.name, call.arguments) not in asked:
            self.requests.append(approval)
        raise AwaitsApproval


def _still_covers(approval: Approval, call: RuledCall, review: Review | None) -> bool:
    """Since it was asked for, it may have come to need somebody else's, or to mean more."""
    if review and review.needs_admin and not approval.needs_admin:
        return False
    if review and review.word_for_word and review.question != approval.question:
        return False
    return not call.approvers or approval.decided_by in call.approvers


def _question(asker: str, call: RuledCall) -> str:
    shown = visible(json.dumps(dict(call.arguments), ensure_ascii=False, indent=2))
    if len(shown) > limits.APPROVAL_CHARACTERS:
        raise BadCall(
            f"It needs approval, and over {limits.APPROVAL_CHARACTERS} characters of arguments "
            "are too many to show."
        )
    return f"**May I run `{call.whole_name}` for {escape(asker)}?**\n\n{code_block(shown)}"
