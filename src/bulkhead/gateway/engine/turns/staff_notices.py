"""Notices about the operator's affairs, such as set-up and spend. Only staff may read them."""

from datetime import timedelta

from bulkhead.gateway.db.queries.outbox import OutboxPiece, Purpose
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.turns.deciders import staff_at_hand
from bulkhead.gateway.engine.turns.guard import Guard
from bulkhead.gateway.services.resolution.words import compartment_name
from bulkhead.gateway.services.tool_servers.credentials import digest
from bulkhead.routing.scope import Scope

REPEATS_APART = timedelta(hours=1)


def is_among_staff(scope: Scope) -> bool:
    return scope.speaker_is_staff and not scope.outsiders_read


async def tell_staff_privately(guard: Guard, scope: Scope, notices: list[str]) -> None:
    """To the speaker if they are staff, or else to the staff at hand. Raises `Fenced`."""
    item = guard.item
    staff = (
        [item.user] if scope.speaker_is_staff else await staff_at_hand(guard.runtime, item, scope)
    )

    def add(tx: Transaction) -> None:
        outbox = tx.compartment(item.compartment).outbox
        for notice in notices:
            # On Discord a private message is a DM, which does not show what it is about.
            text = f"For staff, about {compartment_name(scope.compartment)}: {notice}"
            for user in staff:
                subject = f"staff/{item.compartment.id}/{user}/{digest(notice)[:16]}"
                if tx.notices.take_turn(subject, REPEATS_APART):
                    outbox.add(
                        item, OutboxPiece(purpose=Purpose.NOTICE, text=text, private_to=user)
                    )

    await guard.write(add)
