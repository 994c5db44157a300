"""`file_list`, `file_read` and `file_write`."""

from pydantic import ConfigDict, Field

from bulkhead.gateway.base import limits
from bulkhead.gateway.contracts.tools import (
    Acting,
    Arguments,
    BadCall,
    Bound,
    Content,
    ProbeTargets,
    ToolContext,
    ToolSpec,
    ToolWrite,
    always,
)
from bulkhead.gateway.features.files import tables
from bulkhead.gateway.features.files.attachments import NO_ROOM
from bulkhead.gateway.features.files.queries import File, Files, OverQuota
from bulkhead.gateway.services.documents.document import Document, label
from bulkhead.gateway.services.prompt.attachments import NO_TEXT
from bulkhead.gateway.services.prompt.entries import as_json
from bulkhead.routing.policy import Right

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


async def _list(context: ToolContext, arguments: FileList) -> str:
    files = await context.read(
        lambda bound: Files(bound.store).readable(bound.scope.inside, _LISTED)
    )
    lines = [
        as_json({"file": f.id, "name": f.name, "bytes": f.size, "date": f"{f.made_at:%Y-%m-%d}"})
        for f in files
    ]
    return "\n".join(lines) or "There are no files."


async def _read(context: ToolContext, arguments: FileRead) -> str:
    def read(bound: Bound) -> str:
        files, start = Files(bound.store), arguments.offset
        file = files.get(bound.scope.inside, label(arguments.name))
        if file is None:
            raise BadCall("There is no such file. file_list shows them.")
        if file.is_image:
            raise BadCall("That is an image. To see it again, ask for it to be attached again.")
        if not file.characters:
            raise BadCall(f"It cannot be read: {NO_TEXT}.")
        text = files.text(file, start, context.page)
        if (end := start + len(text)) < file.characters:
            return f"{text}\n[Cut at {end} of {file.characters} characters. Read on with offset.]"
        return text or "[That is past the end.]"

    return await context.read(read)


async def _write(context: ToolContext, arguments: FileWrite) -> str:
    # Whoever downloads it might have it saved by this name.
    name = label(arguments.name.replace("/", "_").replace("\\", "_"))
    document = Document("text/plain", arguments.text.encode(errors="replace"), arguments.text)

    def keep(write: ToolWrite) -> tuple[File, bool]:
        files, scope = Files(write.store), write.scope
        namesakes = files.labelled(scope.inside, name)
        for old in namesakes:  # What a person attached is never replaced.
            if old.source_key is None and old.private_to == scope.private_to:
                files.remove(old)
        file = files.add(scope, name, document, context.settings.file_quota, trace=context.trace)
        before = namesakes[0].sha256 if namesakes else None
        write.note_effect(hash_before=before, hash_after=file.sha256)
        return file, write.upload(file.id, name)

    try:
        file, uploads = await context.write(keep)
    except OverQuota:
        raise BadCall(f"It was not written: {NO_ROOM}.") from None
    while await context.write(lambda write: Files(write.store).index_more(write.scope, file.id)):
        pass
    return "Written. It follows your answer." if uploads else "Written. It cannot be uploaded here."


def _has_files(bound: Bound, acting: Acting) -> bool:
    return Files(bound.store).any_readable(bound.scope.inside)


def _probe_write(targets: ProbeTargets) -> list[dict[str, str]]:
    return [{"name": "canary.txt", "text": targets.text}] if targets.text else []


TOOLS = (
    ToolSpec(
        name="file_list",
        arguments=FileList,
        run=_list,
        default_right=Right.ALLOW,
        offered=_has_files,
        content=Content.COPIED,
        probe=lambda targets: [{}],
        has_long_results=True,
    ),
    ToolSpec(
        name="file_read",
        arguments=FileRead,
        run=_read,
        default_right=Right.ALLOW,
        offered=_has_files,
        content=Content.UNREPORTED,
        peoples_rows=[tables.files],
        probe=lambda targets: [{"name": file} for file in targets.names("files")],
        has_long_results=True,
    ),
    ToolSpec(
        name="file_write",
        arguments=FileWrite,
        run=_write,
        default_right=Right.ALLOW,
        offered=always,
        content=Content.COPIED,
        probe=_probe_write,
    ),
)
