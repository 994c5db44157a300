"""Makes our copies of a message follow its author's edit or deletion."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from bulkhead.adapters.changes import FileDeleted, MessageDeleted
from bulkhead.adapters.errors import LookupFailed
from bulkhead.gateway.db.queries.inbox import Halt, InboxItem
from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.runtime import Runtime
from bulkhead.gateway.engine.turns.content import Content, read_content, within_limits
from bulkhead.gateway.engine.turns.dispatcher import Dispatcher
from bulkhead.gateway.services.documents.document import label
from bulkhead.routing.envelopes import Message, file_key

Listed = dict[str, Any]
"""An attachment, as a line's details list it."""


async def follow_edit(runtime: Runtime, message: Message) -> None:
    holders = await runtime.db.read(lambda tx: tx.message_locations.holders(message.key))
    if not holders:
        return
    lookups, content = runtime.lookups(message.address), Content(within_limits(message))
    with suppress(LookupFailed):
        here = await lookups.location(message.address, message.author)
        content = await read_content(lookups, here, message)

    def rewrite(tx: Transaction) -> None:
        for store in map(tx.compartment, holders):
            if line := _locked(store, message.key):
                kept = _drop_files(runtime, store, line, lambda each: not _is_in(each, message))
                details = line.details | {"attachments": kept, "quotes": content.quotes}
                store.transcript.set_details(line.id, details)
                store.transcript.rewrite(message.key, content.message.text)

    await runtime.db.write(rewrite)
    await runtime.db.scrub()
    for holder in holders:
        runtime.embed_soon(holder)


async def follow_deletion(runtime: Runtime, dispatcher: Dispatcher, gone: MessageDeleted) -> None:
    key = gone.address.key_of(gone.id)
    holders = await runtime.db.read(lambda tx: tx.message_locations.holders(key))
    if not holders:
        return

    def remove(tx: Transaction) -> list[InboxItem]:
        item = tx.inbox.of_message(key)
        if item:
            tx.compartment(item.compartment).sessions.lock(item.session)
            tx.inbox.halt(item.turn, Halt.QUIET)
        for store in map(tx.compartment, holders):
            _locked(store, key)
            store.transcript.remove(key)
            runtime.files.drop(store, key, ())
        return [item] if item else []

    for halted in await runtime.db.write(remove):
        dispatcher.interrupt(halted.session, [halted.turn])
    await runtime.db.scrub()


async def follow_file_deletion(runtime: Runtime, gone: FileDeleted) -> None:
    key = file_key(f"{gone.space.platform}/{gone.space.id}", gone.id)
    carriers = await runtime.db.read(
        lambda tx: [
            (holder, message)
            for holder in tx.message_locations.holders(key)
            for message in tx.compartment(holder).transcript.carrying(gone.id)
        ]
    )

    def remove(tx: Transaction) -> None:
        for holder, message in carriers:
            store = tx.compartment(holder)
            if line := _locked(store, message):
                kept = _drop_files(runtime, store, line, lambda each: each.get("id") == gone.id)
                store.transcript.set_details(line.id, line.details | {"attachments": kept})

    if carriers:
        await runtime.db.write(remove)
        await runtime.db.scrub()


def _locked(store: CompartmentStore, key: str) -> Line | None:
    """Its session's turn may be storing the files that it has just downloaded."""
    if line := store.transcript.from_message(key):
        store.sessions.lock(line.session)
    return line and store.transcript.from_message(key)


def _drop_files(
    runtime: Runtime, store: CompartmentStore, line: Line, is_gone: Callable[[Listed], bool]
) -> list[Listed]:
    """Returns the attachments that stay."""
    kept = [each for each in line.details.get("attachments", ()) if not is_gone(each)]
    files = [each["file"] for each in kept if "file" in each]
    runtime.files.drop(store, line.source_key or "", files)
    return kept


def _is_in(listed: Listed, message: Message) -> bool:
    """One that was stored without its id is known by its name."""
    if listed.get("id"):
        return any(each.id == listed["id"] for each in message.attachments)
    return any(label(each.name) == label(listed["name"]) for each in message.attachments)
