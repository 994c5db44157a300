"""Notices that a channel has been dragged to another category, which no binding records."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.routing.edits import is_live
from bulkhead.routing.envelopes import Conversation, Location
from bulkhead.routing.ids import CategoryId
from bulkhead.routing.places import Place


def note_move(tx: Transaction, here: Location, seen_at: datetime) -> None:
    """For a look-up, which can show a move ahead of the event that announces it."""
    if here.space and here.space.traits.has_categories and here.kind is Conversation.CHANNEL:
        note_categories(tx, {Place.of_channel(here.space, here.channel): here.category}, seen_at)


def note_categories(
    tx: Transaction, categories: Mapping[Place, CategoryId | None], seen_at: datetime
) -> None:
    """Nothing says when a channel was moved, so all before `seen_at` counts as earlier."""
    known = tx.channel_categories.of(categories)
    for channel, category in categories.items():
        if channel not in known and not _was_decided_elsewhere(tx, channel, category):
            tx.channel_categories.note(channel, category)
        elif channel not in known or known[channel] != category:
            follow_move(tx, channel, category, seen_at)


def follow_move(
    tx: Transaction, channel: Place, category: CategoryId | None, moved_at: datetime
) -> None:
    """A channel that inherits may have a new compartment now, so its history starts afresh."""
    tx.channel_categories.note(channel, category)
    tenant = tx.tenants.of_space(channel.space)
    if tenant is None:
        return
    tx.tenants.begin_edit(tenant.id)
    bindings = tx.tenant(tenant.id).bindings
    record = bindings.at(channel)
    if not is_live(record):
        history_from = max(moved_at, record.history_from or moved_at)
        bindings.note(replace(record, history_from=history_from))


def _was_decided_elsewhere(tx: Transaction, channel: Place, category: CategoryId | None) -> bool:
    """For a channel with no category on record, its last decision shows where it was."""
    tenant = tx.tenants.of_space(channel.space)
    last = tx.tenant(tenant.id).decisions.latest(channel) if tenant else None
    if last is None or not last.chain:
        return False
    was_in = next((link.place.category for link in last.chain if link.place.category), None)
    return was_in != category
