"""Asks for approvals, and parks the turn until they are decided."""

from collections.abc import Collection
from dataclasses import replace

from bulkhead.adapters.markdown import code
from bulkhead.gateway.db.handle import new_id, now
from bulkhead.gateway.db.queries.approvals import Approval, Verdict
from bulkhead.gateway.db.queries.inbox import InboxItem
from bulkhead.gateway.db.queries.outbox import OutboxPiece, Purpose
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.deciders import in_the_open, known_staff, reachable_staff
from bulkhead.gateway.engine.turns.guard import Interrupted
from bulkhead.gateway.services.permissions.requests import is_eligible, request
from bulkhead.routing.ids import UserId
from bulkhead.routing.roles import account
from bulkhead.routing.scope import Scope

_ASKED = "That needs approval, so I have asked staff. A new message here withdraws the request."
_NOBODY = "That needs approval. Whoever may give it can run `/bulkhead tools pending`."
_LAPSES = {
    Verdict.EXPIRED: "Nobody decided in time, so I did not run",
    Verdict.WITHDRAWN: "A newer message came, so I withdrew my request to run",
}


class Lapsed(Interrupted):
    """A request ended undecided, and so does its turn. The text is the notice."""


def check_not_lapsed(approvals: list[Approval]) -> None:
    for verdict, words in _LAPSES.items():
        if tools := [code(each.tool) for each in approvals if each.state is verdict]:
            raise Lapsed(f"{words} {', '.join(tools)}.")


async def pieces_asking(
    runtime: Runtime, item: InboxItem, scope: Scope, approvals: list[Approval]
) -> list[OutboxPiece]:
    pieces, told = [], ""
    for approval in approvals:
        text, buttons = request(approval)
        whole = OutboxPiece(purpose=Purpose.OFFER, text=text, buttons=buttons)
        if scope.speaker_is_staff and not scope.outsiders_read:
            pieces += in_the_open(runtime, item, whole)
            continue
        deciders = await _deciders(runtime, item, scope, approval)
        pieces += [replace(whole, key=new_id(), private_to=user) for user in deciders]
        if item.user not in deciders:
            told = _ASKED if deciders else _NOBODY
    notices = runtime.adapter(item.address).render(told)
    return [*pieces, *(OutboxPiece(purpose=Purpose.NOTICE, text=text) for text in notices)]


def park(
    tx: Transaction,
    item: InboxItem,
    new: list[Approval],
    pieces: list[OutboxPiece],
    steered_by: Collection[int],
) -> None:
    """With the session locked, so that no decision or message slips by unnoticed."""
    store = tx.compartment(item.compartment)
    for approval in new:
        store.approvals.add(approval)
    later = [each for each in tx.inbox.open_in(item.session) if each.turn > item.turn]
    if any(not (each.schedule or each.halt or each.turn in steered_by) for each in later):
        store.approvals.withdraw(session=item.session)
    else:
        for piece in pieces:
            store.outbox.add(item, piece)
    waiting = store.approvals.open_in(item.session, item.turn)
    undecided = all(each.state is Verdict.PENDING for each in waiting)
    expiry = min((each.expires_at for each in waiting), default=now())
    tx.inbox.park(item.turn, expiry if undecided else now())


async def _deciders(
    runtime: Runtime, item: InboxItem, scope: Scope, approval: Approval
) -> list[UserId]:
    accounts = [each.partition("/") for each in approval.approvers]
    known = [UserId(user) for space, _, user in accounts if space == str(item.space)]
    known = known or [item.user, *await known_staff(runtime, scope)]
    eligible = [
        user
        for user, role in (await reachable_staff(runtime, item, known)).items()
        if is_eligible(account(item.space, user), role, approval)
    ]
    return [item.user] if item.user in eligible else eligible
