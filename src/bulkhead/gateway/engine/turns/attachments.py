"""Downloads a message's attachments, and hands them to the file store."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bulkhead.adapters.errors import PlatformError, TooLarge
from bulkhead.adapters.markdown import code
from bulkhead.adapters.protocol import Transfers
from bulkhead.gateway.base import limits
from bulkhead.gateway.contracts.hooks import IndexingStep
from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.tools.context import bind
from bulkhead.gateway.engine.turns.endings import add_notice
from bulkhead.gateway.engine.turns.guard import Guard
from bulkhead.gateway.engine.turns.progress import WORKING
from bulkhead.gateway.services.documents.document import Document, TooLong, Unreadable, label
from bulkhead.gateway.services.documents.kinds import SPREADSHEETS
from bulkhead.gateway.services.documents.reading import Reader
from bulkhead.routing.envelopes import Attachment
from bulkhead.routing.scope import Scope


@dataclass(frozen=True, slots=True)
class _Fetched:
    """A spreadsheet that is too long to read has both, since code can still work on it."""

    document: Document | None = None
    problem: str = ""


async def take_attachments(guard: Guard, message: Line, show: Callable[[str], None]) -> None:
    """Each one's outcome goes into its message's details, so a resumed turn fetches none twice."""
    async with Reader() as reader:
        attachments = message.details.get("attachments", ())
        for position, each in enumerate(attachments):
            is_new = "handle" in each
            outcome = await _take(guard, reader, message, each, position) if is_new else each
            if "file" in outcome:
                which = f" (file {position + 1} of {len(attachments)})" if attachments[1:] else ""
                doing = f"Reading {code(label(each['name']))}{which}"
                await index_file(guard, outcome["file"], show, doing)


async def index_file(
    guard: Guard, file: str, show: Callable[[str], None] = lambda text: None, doing: str = ""
) -> None:
    """A file that takes one step is over too soon to show progress."""
    steps = await guard.runtime.db.read(
        lambda tx: guard.runtime.files.indexing(tx.compartment(guard.item.compartment), file)
    )
    while step := await asyncio.to_thread(next, steps, None):
        await _store(guard, step)
        if step.done < 1:
            show(f"{WORKING} {doing}: {step.done:.0%}")


async def _store(guard: Guard, step: IndexingStep) -> None:
    await guard.write_in_scope(lambda tx, scope: step.store(tx.scoped(scope)))


async def _take(
    guard: Guard, reader: Reader, message: Line, listed: dict[str, Any], position: int
) -> dict[str, Any]:
    runtime, item = guard.runtime, guard.item
    attachment = Attachment(label(listed["name"]), listed["handle"], listed.get("id", ""))
    found = _Fetched(problem=f"I read {limits.FILES_IN_A_MESSAGE} files of a message at most")
    if position < limits.FILES_IN_A_MESSAGE:
        found = await _fetch(guard, reader, attachment)

    def keep(tx: Transaction, scope: Scope) -> dict[str, Any]:
        store, name = tx.scoped(scope), attachment.name
        line = next(iter(store.transcript.by_id([message.id])), None)
        if line is None or listed not in line.details["attachments"]:
            return {}  # It was removed during the download.
        outcome = {"problem": found.problem} if found.problem else {}
        if document := found.document:
            try:
                file = runtime.files.keep(bind(tx, scope), runtime.settings, line, name, document)
                outcome["file"] = file
            except Unreadable as problem:
                outcome = {"problem": str(problem)}
        if "problem" in outcome:
            notice = f"I could not read {code(name)}: {outcome['problem']}."
            add_notice(store, runtime.adapter(item.address), item, notice)
        entries = line.details["attachments"]
        entries[entries.index(listed)] = {"name": name, "id": attachment.id, **outcome}
        store.transcript.set_details(line.id, line.details)
        return outcome

    return await guard.write_in_scope(keep)


async def _fetch(guard: Guard, reader: Reader, attachment: Attachment) -> _Fetched:
    adapter = guard.runtime.adapter(guard.item.address)
    if not isinstance(adapter, Transfers):
        return _Fetched(problem="files cannot be sent here")
    try:
        content = await adapter.download(attachment, limits.FILE_BYTES)
        return _Fetched(await reader.read(attachment.name, content))
    except TooLong as problem:
        is_spreadsheet = problem.without_text.media_type in SPREADSHEETS
        return _Fetched(problem.without_text if is_spreadsheet else None, str(problem))
    except TooLarge:
        return _Fetched(problem=f"it is larger than {limits.FILE_BYTES / 1e6:g} MB")
    except PlatformError as error:
        return _Fetched(problem=f"it could not be downloaded ({error})")
    except Unreadable as problem:
        return _Fetched(problem=str(problem))
