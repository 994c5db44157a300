"""Downloads a message's attachments into its compartment's files."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bulkhead.adapters.errors import PlatformError, TooLarge
from bulkhead.adapters.markdown import code
from bulkhead.adapters.protocol import Transfers
from bulkhead.adapters.wording import clip
from bulkhead.gateway.base import limits
from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.turns.endings import add_notice
from bulkhead.gateway.engine.turns.guard import Guard
from bulkhead.gateway.features.files.queries import Document, Files, OverQuota
from bulkhead.gateway.services.documents.reading import Unreadable, read_document
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.envelopes import Attachment
from bulkhead.routing.ids import PersonId
from bulkhead.routing.places import Place
from bulkhead.routing.scope import Scope

NO_ROOM = "this compartment’s space for files is full, and `memory files` shows what takes it"
_NAME_CHARACTERS = 200


def label(name: str) -> str:
    return clip("".join(c if c.isprintable() else " " for c in name), _NAME_CHARACTERS) or "file"


@dataclass(frozen=True, slots=True)
class _Sender:
    """A file is its sender's, also when somebody else's reply has it read."""

    compartment: Compartment
    person: PersonId
    private_to: Place | None
    inside: tuple[Place, ...]


async def take_attachments(guard: Guard, message: Line) -> None:
    """Each one's outcome goes into its message's details, so a resumed turn fetches none twice."""
    for position, each in enumerate(message.details.get("attachments", ())):
        outcome = await _take(guard, message, each, position) if "handle" in each else each
        if "file" in outcome:
            await index_file(guard, outcome["file"])


async def index_file(guard: Guard, file: str) -> None:
    while await guard.write_in_scope(
        lambda tx, scope: Files(tx.scoped(scope)).index_more(scope, file)
    ):
        pass


async def _take(
    guard: Guard, message: Line, listed: dict[str, Any], position: int
) -> dict[str, Any]:
    runtime, item = guard.runtime, guard.item
    attachment = Attachment(label(listed["name"]), listed["handle"], listed.get("id", ""))
    found: Document | str = f"I read {limits.FILES_IN_A_MESSAGE} files of a message at most"
    if position < limits.FILES_IN_A_MESSAGE:
        found = await _fetch(guard, attachment)

    def keep(tx: Transaction, scope: Scope) -> dict[str, Any]:
        store, name = tx.scoped(scope), attachment.name
        line = next(iter(store.transcript.by_id([message.id])), None)
        if line is None or listed not in line.details["attachments"]:
            return {}  # It was removed during the download.
        outcome = {"problem": found if isinstance(found, str) else NO_ROOM}
        if isinstance(found, Document):
            sender = _Sender(scope.compartment, line.person, scope.private_to, scope.inside)
            with suppress(OverQuota):
                quota = runtime.settings.file_quota
                outcome = {"file": Files(store).add(sender, name, found, quota, line.source_key).id}
        if "problem" in outcome:
            notice = f"I could not read {code(name)}: {outcome['problem']}."
            add_notice(store, runtime.adapter(item.address), item, notice)
        entries = line.details["attachments"]
        entries[entries.index(listed)] = {"name": name, "id": attachment.id, **outcome}
        store.transcript.set_details(line.id, line.details)
        return outcome

    return await guard.write_in_scope(keep)


async def _fetch(guard: Guard, attachment: Attachment) -> Document | str:
    """The file, or why there is none."""
    adapter = guard.runtime.adapter(guard.item.address)
    if not isinstance(adapter, Transfers):
        return "files cannot be sent here"
    try:
        content = await adapter.download(attachment, limits.FILE_BYTES)
        return await read_document(attachment.name, content)
    except TooLarge:
        return f"it is larger than {limits.FILE_BYTES / 1e6:g} MB"
    except PlatformError as error:
        return f"it could not be downloaded ({error})"
    except Unreadable as problem:
        return str(problem)
