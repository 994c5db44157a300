"""Keeps the platform's own suspensions in step with what it says of an account or a space."""

from collections.abc import Collection, Iterable
from datetime import datetime

from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.routing.envelopes import Speaker, Standing
from bulkhead.routing.facts import Facts
from bulkhead.routing.ids import Platform, TenantId, UserId
from bulkhead.routing.places import Space
from bulkhead.routing.roles import account
from bulkhead.routing.suspensions import PLATFORM_CAUSES, Cause, Subject, Suspension, Unit


def note_departure(tx: Transaction, space: Space, user: UserId) -> None:
    """Most of a space's people never meet the bot, and nothing depends on those."""
    tenant = tx.tenants.of_space(space)
    if tenant and (store := tx.tenant(tenant.id)).people.find(space, user):
        store.suspensions.begin(Subject(Unit.ACCOUNT, account(space, user)), Cause.DEPARTED)


def has_departed(tx: Transaction, space: Space, user: UserId) -> bool:
    tenant = tx.tenants.of_space(space)
    held = tx.tenant(tenant.id).suspensions.over(space, user) if tenant else ()
    return any(each.cause is Cause.DEPARTED for each in held)


def note_access(tx: Transaction, space: Space, lost: Cause | None) -> None:
    """`lost` is why the bot can no longer act there, or `None` if it can."""
    if tenant := tx.tenants.of_space(space):
        suspensions, subject = tx.tenant(tenant.id).suspensions, Subject(Unit.SPACE, str(space))
        if lost:
            suspensions.begin(subject, lost)
        else:
            suspensions.lift(subject, PLATFORM_CAUSES)


def note_installations(tx: Transaction, platform: Platform, installed: Collection[Space]) -> None:
    for space in _enrolled(tx, platform):
        note_access(tx, space, None if space in installed else Cause.UNINSTALLED)


def note_dead_token(tx: Transaction, platform: Platform) -> None:
    for space in _enrolled(tx, platform):
        note_access(tx, space, Cause.TOKEN_REVOKED)


def note_look_up(tx: Transaction, space: Space, speaker: Speaker, asked_at: datetime) -> None:
    """Events can be missed, so what the platform answers counts as much as what it announces."""
    if speaker.standing is Standing.SUSPENDED:
        note_departure(tx, space, speaker.id)
    elif tenant := tx.tenants.of_space(space):
        held = tx.tenant(tenant.id).suspensions.over(space, speaker.id)
        _lift_older(tx, tenant.id, held, asked_at)


def note_return(tx: Transaction, facts: Facts) -> bool:
    """A message shows that its author and its space are back. True if that lifted anything."""
    if not (facts.tenant and facts.addressing and facts.speaker):
        return False
    if facts.speaker.standing is Standing.SUSPENDED:
        return False
    return _lift_older(tx, facts.tenant.id, facts.suspensions, facts.addressing.sent_at)


def _enrolled(tx: Transaction, platform: Platform) -> list[Space]:
    spaces = [space for tenant in tx.tenants.all() for space in tx.tenants.spaces(tenant.id)]
    return [space for space in spaces if space.platform is platform]


def _lift_older(
    tx: Transaction, tenant: TenantId, held: Iterable[Suspension], seen_at: datetime
) -> bool:
    outdated = [each for each in held if each.cause in PLATFORM_CAUSES and each.since < seen_at]
    for each in outdated:
        tx.tenant(tenant).suspensions.lift(each.subject, [each.cause])
    return bool(outdated)
