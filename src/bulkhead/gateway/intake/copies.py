"""Makes our copies of a message follow its author's edit or deletion."""

from contextlib import suppress

from bulkhead.adapters.changes import MessageDeleted
from bulkhead.adapters.errors import LookupFailed
from bulkhead.gateway.base import limits
from bulkhead.gateway.store.inbox import Halt, Item
from bulkhead.gateway.store.transaction import Transaction
from bulkhead.gateway.turns.dispatcher import Dispatcher
from bulkhead.gateway.turns.runtime import Runtime
from bulkhead.routing.envelopes import Message


async def follow_edit(runtime: Runtime, message: Message) -> None:
    holders = await runtime.db.read(lambda tx: tx.copies.holders(message.key))
    if not holders:
        return
    lookups, text = runtime.lookups(message.address), message.text[: limits.MESSAGE_CHARACTERS]
    with suppress(LookupFailed):
        text = await lookups.with_names(
            await lookups.location(message.address, message.author), text
        )

    def rewrite(tx: Transaction) -> None:
        for holder in holders:
            tx.compartment(holder).transcript.rewrite(message.key, text)

    await runtime.db.write(rewrite)
    await runtime.db.scrub()
    for holder in holders:
        runtime.embed_soon(holder)


async def follow_deletion(runtime: Runtime, dispatcher: Dispatcher, gone: MessageDeleted) -> None:
    key = gone.address.key_of(gone.id)
    holders = await runtime.db.read(lambda tx: tx.copies.holders(key))
    if not holders:
        return

    def remove(tx: Transaction) -> list[Item]:
        item = tx.inbox.of_message(key)
        if item:
            tx.compartment(item.compartment).sessions.lock(item.session)
            tx.inbox.halt(item.turn, Halt.QUIET)
        for holder in holders:
            store = tx.compartment(holder)
            store.transcript.remove(key)
            for file in store.files.from_message(key):
                store.files.remove(file)
        return [item] if item else []

    for halted in await runtime.db.write(remove):
        dispatcher.interrupt(halted.session, [halted.turn])
    await runtime.db.scrub()
