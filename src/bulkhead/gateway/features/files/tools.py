"""`file_list`, `file_read` and `file_write`."""

from pydantic import ConfigDict, Field

from bulkhead.adapters.protocol import Transfers
from bulkhead.gateway.base import limits
from bulkhead.gateway.contracts.tools import Arguments, BadCall, BuiltIn
from bulkhead.gateway.db.queries.outbox import OutboxPiece, Purpose
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.engine.tools.context import TurnContext
from bulkhead.gateway.features.files.attachments import NO_ROOM, index_file, label
from bulkhead.gateway.features.files.queries import Document, File, Files, OverQuota
from bulkhead.gateway.services.prompt.entries import as_json
from bulkhead.routing.scope import Scope

_LISTED = 1_000


class FileList(Arguments):
    """List the files that were attached or written here, the newest first."""


class FileRead(Arguments):
    """Read a file's text."""

    name: str = Field(description="Its name or its id.")
    offset: int = Field(0, ge=0, le=limits.FILE_CHARACTERS)


class FileWrite(Arguments):
    """Write a text file, which is uploaded to this conversation after your answer."""

    model_config = ConfigDict(str_strip_whitespace=False)

    name: str = Field(min_length=1, description="With its extension.")
    text: str = Field(min_length=1, max_length=limits.FILE_CHARACTERS)


async def _list(context: TurnContext, arguments: FileList) -> str:
    files = await context.write(lambda store: Files(store).readable(context.scope.inside, _LISTED))
    lines = [
        as_json({"file": f.id, "name": f.name, "bytes": f.size, "date": f"{f.made_at:%Y-%m-%d}"})
        for f in files
    ]
    return "\n".join(lines) or "There are no files."


async def _read(context: TurnContext, arguments: FileRead) -> str:
    def read(tx: Transaction, scope: Scope) -> str:
        files, start = Files(tx.scoped(scope)), arguments.offset
        file = files.get(scope.inside, label(arguments.name))
        if file is None:
            raise BadCall("There is no such file. file_list shows them.")
        if file.is_image:
            raise BadCall("That is an image. To see it again, ask for it to be attached again.")
        text = files.text(file, start, context.page)
        if (end := start + len(text)) < file.characters:
            return f"{text}\n[Cut at {end} of {file.characters} characters. Read on with offset.]"
        return text or "[That is past the end.]"

    return await context.guard.write_in_scope(read)


async def _write(context: TurnContext, arguments: FileWrite) -> str:
    runtime, item = context.guard.runtime, context.guard.item
    # Whoever downloads it might have it saved by this name.
    name = label(arguments.name.replace("/", "_").replace("\\", "_"))
    document = Document("text/plain", arguments.text.encode(errors="replace"), arguments.text)
    uploads = isinstance(runtime.adapter(item.address), Transfers)

    def write(tx: Transaction, scope: Scope) -> File:
        store = tx.scoped(scope)
        namesakes = Files(store).labelled(scope.inside, name)
        for old in namesakes:  # What a person attached is never replaced.
            if old.source_key is None and old.private_to == scope.private_to:
                Files(store).remove(old)
        file = Files(store).add(scope, name, document, runtime.settings.file_quota)
        store.ledger.note_done(
            item.trace,
            "file_write",
            hash_before=namesakes[0].sha256 if namesakes else None,
            hash_after=file.sha256,
        )
        if uploads:
            store.outbox.add(item, OutboxPiece(purpose=Purpose.FILE, text=name, file=file.id))
        return file

    try:
        file = await context.guard.write_in_scope(write)
    except OverQuota:
        raise BadCall(f"It was not written: {NO_ROOM}.") from None
    await index_file(context.guard, file.id)
    return "Written. It follows your answer." if uploads else "Written. It cannot be uploaded here."


FILE_TOOLS = {
    "file_list": BuiltIn(FileList, _list),
    "file_read": BuiltIn(FileRead, _read),
    "file_write": BuiltIn(FileWrite, _write),
}
