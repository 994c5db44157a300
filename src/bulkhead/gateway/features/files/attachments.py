"""Keeps a message's attachments among its compartment's files."""

from collections.abc import Collection
from dataclasses import dataclass

from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.contracts.hooks import FileStore
from bulkhead.gateway.contracts.tools import Bound
from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.features.files.queries import Files, OverQuota
from bulkhead.gateway.services.documents.document import Document, Unreadable
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.ids import PersonId
from bulkhead.routing.places import Place

NO_ROOM = "this compartment’s space for files is full, and `memory files` shows what takes it"


@dataclass(frozen=True, slots=True)
class _Sender:
    """A file is its sender's, also when somebody else's reply has it read."""

    compartment: Compartment
    person: PersonId
    private_to: Place | None
    inside: tuple[Place, ...]


def _keep(bound: Bound, settings: Settings, message: Line, name: str, document: Document) -> str:
    scope, files = bound.scope, Files(bound.store)
    sender = _Sender(scope.compartment, message.person, scope.private_to, scope.inside)
    try:
        return files.add(sender, name, document, settings.file_quota, message.source_key).id
    except OverQuota:
        raise Unreadable(NO_ROOM) from None


def _drop(store: CompartmentStore, message_key: str, kept: Collection[str]) -> None:
    for file in Files(store).from_message(message_key):
        if file.id not in kept:
            Files(store).remove(file)


def _read(bound: Bound, file_id: str) -> bytes | None:
    files = Files(bound.store)
    return files.content(file_id) if files.get(bound.scope.inside, file_id) else None


def _write(
    bound: Bound,
    settings: Settings,
    name: str,
    document: Document,
    trace: str,
    replaced: str | None,
) -> str:
    files = Files(bound.store)
    if old := replaced and files.get(bound.scope.inside, replaced):
        files.remove(old)
    try:
        return files.add(bound.scope, name, document, settings.file_quota, trace=trace).id
    except OverQuota:
        raise Unreadable(NO_ROOM) from None


FILE_STORE = FileStore(
    keep=_keep,
    indexing=lambda store, file: Files(store).indexing(file),
    drop=_drop,
    read=_read,
    write=_write,
    content=lambda store, file: Files(store).content(file),
)
