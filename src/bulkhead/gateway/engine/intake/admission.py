"""The one transaction in which a message is claimed, decided and, if it is served, stored."""

from dataclasses import dataclass, replace
from typing import Any

from bulkhead.gateway.base import limits
from bulkhead.gateway.db.handle import CompartmentKey, new_id
from bulkhead.gateway.db.queries.audit import SYSTEM, acting_as
from bulkhead.gateway.db.queries.inbox import InboxItem
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.intake.refusals import is_refusal_due
from bulkhead.gateway.engine.intake.replies import keep_replied_to
from bulkhead.gateway.engine.turns.content import Content, note_copy
from bulkhead.gateway.services.resolution.category_moves import note_move
from bulkhead.gateway.services.resolution.decide import ApplyTemplate, decide
from bulkhead.gateway.services.resolution.lookups import Presence
from bulkhead.routing.decisions import Decision, Ignored, Reason, Refused, Routed
from bulkhead.routing.envelopes import Envelope
from bulkhead.routing.facts import Addressing
from bulkhead.routing.ids import TenantId
from bulkhead.routing.places import Place, Space
from bulkhead.routing.resolve import is_addressed
from bulkhead.routing.roles import account
from bulkhead.routing.scope import Scope


@dataclass(frozen=True, slots=True)
class Outcome:
    decision: Decision
    session: str | None = None
    """Set if the message is in the inbox."""
    trace: str | None = None
    first_in_line: InboxItem | None = None
    """The session's oldest open message, which is this one unless others wait."""
    tell: bool = False
    """Whether the person is to be told of the refusal."""
    needs_thread: bool = False
    """Nothing was claimed. Open its thread, and admit it again."""


def addressing_of(tx: Transaction, envelope: Envelope) -> Addressing:
    message = envelope.message
    joined = tx.claims.last_accepted_at(envelope.answer_address, before=message.id) is not None
    return Addressing(
        sent_at=message.sent_at,
        mentions_bot=message.mentions_bot,
        addresses_other=message.addresses_other,
        opens_thread=message.opens_thread,
        thread_joined=joined,
    )


def admit(
    tx: Transaction,
    envelope: Envelope,
    content: Content,
    queue_depth: int,
    *,
    can_open_thread: bool = False,
    apply_template: ApplyTemplate | None = None,
) -> Outcome | None:
    """`None` if it was claimed before."""
    here = envelope.answer_location
    assert here is not None
    addressing = addressing_of(tx, envelope)
    note_move(tx, here, addressing.sent_at)
    # A first message may make a compartment.
    with acting_as(account(here.space, envelope.message.author) if here.space else SYSTEM):
        decision = decide(tx, Presence(here, envelope.speaker), addressing, apply_template)
    if isinstance(decision, Ignored):
        return Outcome(decision)
    if isinstance(decision, Routed) and tx.tombstones.covered(decision.scope, [envelope.message]):
        return refuse(tx, envelope, Refused(Reason.EARLIER_EPOCH, decision.chain), owed=False)
    if isinstance(decision, Routed) and (
        limit := _limit_passed(tx, envelope, decision, queue_depth)
    ):
        return refuse(tx, envelope, Refused(limit, decision.chain), owed=True)
    if not isinstance(decision, Routed):
        refusal = Refused(decision.reason, decision.chain)
        return refuse(tx, envelope, refusal, owed=is_addressed(here, addressing))
    if decision.wants_thread and can_open_thread:
        return Outcome(decision, needs_thread=True)
    if not _claim(tx, envelope):
        return None
    trace = new_id()
    _record(tx, envelope, decision, trace)
    session = _accept(tx, envelope, addressing, decision.scope, content, trace)
    return Outcome(decision, session, trace, tx.inbox.next_in(session))


def refuse(tx: Transaction, envelope: Envelope, refusal: Refused, *, owed: bool) -> Outcome | None:
    """The claim is what keeps a refused message from being answered later."""
    if not tx.claims.claim(envelope.message, envelope.answer_address, accepted=False):
        return None
    tell = owed and is_refusal_due(tx, envelope, refusal.reason)
    _record(tx, envelope, refusal, None)
    return Outcome(refusal, tell=tell)


def _claim(tx: Transaction, envelope: Envelope) -> bool:
    message, answered_at = envelope.message, envelope.answer_address
    if answered_at.channel == message.address.channel:
        return tx.claims.claim(message, answered_at, accepted=True)
    # Its thread is a channel of its own. The question is read back from where it was written,
    # and a second claim says that the bot has joined the thread.
    tx.claims.claim(replace(message, address=answered_at), answered_at, accepted=True)
    return tx.claims.claim(message, message.address, accepted=True)


def _limit_passed(tx: Transaction, envelope: Envelope, routed: Routed, depth: int) -> Reason | None:
    if len(envelope.message.text) > limits.MESSAGE_CHARACTERS:
        return Reason.TOO_LONG
    return Reason.BUSY if tx.inbox.depth(routed.scope.compartment.id) >= depth else None


def _record(
    tx: Transaction, envelope: Envelope, decision: Routed | Refused, trace: str | None
) -> None:
    here = envelope.location
    if not (here and here.space):
        return
    tenant = decision.scope.tenant if isinstance(decision, Routed) else _tenant_of(tx, here.space)
    if tenant:
        channel = Place.of_channel(here.space, here.channel)
        tx.tenant(tenant).decisions.record(channel, envelope.message.author, decision, trace)


def _tenant_of(tx: Transaction, space: Space) -> TenantId | None:
    tenant = tx.tenants.of_space(space)
    return tenant.id if tenant else None


def _accept(
    tx: Transaction,
    envelope: Envelope,
    addressing: Addressing,
    scope: Scope,
    content: Content,
    trace: str,
) -> str:
    message, here, store = envelope.message, envelope.location, tx.scoped(scope)
    assert here and envelope.speaker
    session = store.sessions.find_or_create(scope.conversation, scope.epoch)
    # Held until commit, so that a `reset` comes wholly before this message or wholly after it.
    store.sessions.lock(session.id)
    is_reply = here.thread is not None and not message.opens_thread
    first_here = is_reply and not addressing.thread_joined
    reads_tail = first_here or (message.mentions_bot and here.thread is not None)
    turn = tx.inbox.add(
        message,
        envelope.answer_address,
        scope,
        session=session.id,
        trace=trace,
        reads_tail=reads_tail,
        seen=Presence(here, envelope.speaker).fingerprint,
    )
    for waiting in store.approvals.withdraw(session=session.id):
        tx.inbox.unpark(waiting)
    details: dict[str, Any] = {
        "staff": scope.speaker_is_staff,
        "zone": envelope.speaker.zone,
        "attachments": content.attachments,
        "quotes": content.quotes,
    }
    if message.may_lack_files:
        details["files"] = "awaited"
    if (replied_to := keep_replied_to(tx, scope, content, session.id, turn)) is not None:
        details["replies_to"] = replied_to
    line = Line(
        session=session.id,
        turn=turn,
        kind=Kind.SAID,
        person=scope.person,
        speaker=envelope.speaker.name,
        text=content.message.text,
        details=details,
        source_key=message.key,
        private_to=scope.private_to,
        said_at=message.sent_at,
    )
    store.transcript.add(line)
    note_copy(tx, message, CompartmentKey.of(scope))
    tx.home_spaces.note(scope.conversation.space, message.author)
    if scope.speaker_is_staff and scope.inside:
        tx.tenant(scope.tenant).channel_staff.note(
            scope.conversation.without_thread, message.author
        )
    return session.id
