"""Keeps a file that an agent core made, and has it follow the answer."""

from bulkhead.adapters.protocol import Transfers
from bulkhead.gateway.base import limits
from bulkhead.gateway.db.queries.outbox import OutboxPiece, Progress, Purpose
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.tools.context import bind
from bulkhead.gateway.engine.turns.attachments import index_file
from bulkhead.gateway.engine.turns.guard import Guard
from bulkhead.gateway.engine.turns.staffing import is_reviewed
from bulkhead.gateway.services.documents.document import Document, Unreadable, label
from bulkhead.gateway.services.documents.reading import read_document
from bulkhead.routing.scope import Scope


async def attach(guard: Guard, name: str, content: bytes) -> bool:
    """False if it is too large, there is no room, or the platform takes no files."""
    runtime, item = guard.runtime, guard.item
    if len(content) > limits.FILE_BYTES or not isinstance(runtime.adapter(item.address), Transfers):
        return False
    # Whoever downloads it might have it saved by this name.
    name = label(name.replace("/", "_").replace("\\", "_"))
    try:
        document = await read_document(name, content)
    except Unreadable:
        document = Document("application/octet-stream", content, "")

    def keep(tx: Transaction, scope: Scope) -> str:
        file = runtime.files.write(
            bind(tx, scope), runtime.settings, name, document, item.trace, None
        )
        outbox = tx.scoped(scope).outbox
        outbox.release_held(item.turn)  # So that they are listed. Review holds them again below.
        for piece in outbox.pieces(item.turn):  # A turn that runs again makes its files again.
            is_namesake = piece.purpose is Purpose.FILE and piece.text == name
            if is_namesake and piece.progress is Progress.PENDING:
                outbox.drop(piece.key)
        outbox.add(item, OutboxPiece(purpose=Purpose.FILE, text=name, file=file))
        if is_reviewed(tx, runtime, scope):
            outbox.hold_files(item.turn)
        return file

    try:
        file = await guard.write_in_scope(keep)
    except Unreadable:
        return False
    await index_file(guard, file)
    return True
