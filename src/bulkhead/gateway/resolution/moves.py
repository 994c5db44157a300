"""Notices that a channel has been dragged to another category, which no binding records."""

from dataclasses import replace
from datetime import datetime

from bulkhead.gateway.store.transaction import Transaction
from bulkhead.routing.edits import is_live
from bulkhead.routing.envelopes import Conversation, Location
from bulkhead.routing.ids import Platform
from bulkhead.routing.places import Place


def note_move(tx: Transaction, here: Location, sent_at: datetime) -> None:
    """A channel that inherits may have a new compartment now, so its history starts afresh.

    Call it before a message's decision is recorded: the one before shows where the channel was.
    """
    if not (here.space and here.space.platform is Platform.DISCORD):
        return
    tenant = tx.tenants.of_space(here.space)
    if tenant is None or here.kind is not Conversation.CHANNEL:
        return
    store, channel = tx.tenant(tenant.id), Place.of_channel(here.space, here.channel)
    last = store.decisions.latest(channel)
    if last is None:
        return
    was_in = [link.place for link in last.chain if link.place.is_wide]
    if was_in == [place for place in here.chain if place.is_wide]:
        return
    tx.tenants.begin_edit(tenant.id)
    record = store.bindings.at(channel)
    if not is_live(record):
        history_from = max(sent_at, record.history_from or sent_at)
        store.bindings.note(replace(record, history_from=history_from))
