"""Takes a conversation's files to the workbench, and keeps what the code made of them."""

import asyncio
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import PurePosixPath

from bulkhead.gateway.base import limits
from bulkhead.gateway.contracts.hooks import IndexingStep
from bulkhead.gateway.contracts.tools import Bound, ToolContext, ToolWrite
from bulkhead.gateway.features.workbench.execution import MEGABYTE, OUT, SKILLS, Execution
from bulkhead.gateway.features.workbench.queries import Maker, WorkingFiles
from bulkhead.gateway.services.documents.document import PLAIN, Document, Unreadable, label
from bulkhead.gateway.services.documents.kinds import signed_as

_LINES_SEARCHED = 2_000
_NAME_BYTES = 200
_UNKNOWN = "application/octet-stream"


@dataclass(frozen=True, slots=True)
class _Source:
    path: str
    made_at: datetime
    file_id: str | None
    is_attachment: bool = False


async def load(context: ToolContext) -> tuple[dict[str, bytes], list[str]]:
    """The files by path, and those for which there was no room. The newest has a shared name."""
    files: dict[str, bytes] = {}
    left_out, room = [], context.settings.code_disk_mb * MEGABYTE // 2
    sources = await context.read(lambda bound: list(_sources(context, bound)))
    attached: set[str] = set()
    for source in sorted(sources, key=lambda each: each.made_at, reverse=True):
        path = _free_name(source.path, attached) if source.is_attachment else source.path
        if source.is_attachment:
            attached.add(path)
        if path in files:
            continue
        if room <= 0 or len(files) >= 2 * limits.CODE_KEPT_FILES:
            left_out.append(path)
        # One to a transaction, since each may be megabytes.
        elif (content := await context.read(partial(_content, context, source))) is not None:
            files[path] = content
            room -= len(content)
    return files, left_out


async def keep(context: ToolContext, given: Mapping[str, bytes], execution: Execution) -> list[str]:
    """Returns a line for the model about each file of `out/`."""
    maker = Maker(context.message.session, context.scope.person, context.acting.run)

    def keep_working(write: ToolWrite) -> None:
        kept = WorkingFiles(write.store)
        for path in given.keys() - execution.working.keys() - execution.not_kept.keys():
            kept.remove(maker.session, path)
        for path, content in execution.working.items():
            if content != given.get(path):
                kept.save(maker, path, content=content)
        kept.drop_oldest_beyond(context.settings.file_quota)

    if execution.working != given:
        await context.write(keep_working)
    outputs = execution.outputs.items()
    return [await _upload(context, maker, path, content) for path, content in outputs]


def _sources(context: ToolContext, bound: Bound) -> Iterator[_Source]:
    store, message = bound.store, context.message
    session = store.sessions.get(message.session)
    for line in store.transcript.recent(session, through_turn=message.turn, limit=_LINES_SEARCHED):
        for each in line.details.get("attachments", ()):
            if "file" in each:
                yield _Source(_plain_name(each["name"]), line.said_at, each["file"], True)
    for file in WorkingFiles(store).of_session(session.id):
        yield _Source(file.path, file.made_at, file.file_id)


def _content(context: ToolContext, source: _Source, bound: Bound) -> bytes | None:
    if source.file_id:
        return context.files.read(bound, source.file_id)
    return WorkingFiles(bound.store).content(context.message.session, source.path)


def _plain_name(name: str) -> str:
    """Its sender chose it, so it must not act as a path."""
    name = label(name).replace("/", "_").replace("\\", "_")
    name = name.encode()[-_NAME_BYTES:].decode(errors="ignore")
    return f"_{name}" if name in (".", "..", OUT, SKILLS) else name


def _free_name(name: str, taken: Collection[str]) -> str:
    path, number = PurePosixPath(name), 1
    while name in taken:
        number += 1
        name = f"{path.stem} ({number}){path.suffix}"
    return name


async def _upload(context: ToolContext, maker: Maker, path: str, content: bytes) -> str:
    name, document = _plain_name(path), _as_document(content)

    def store(write: ToolWrite) -> tuple[str, bool]:
        kept, bound = WorkingFiles(write.store), Bound(write.scope, write.store, write.tenant)
        earlier = next((f.file_id for f in kept.of_session(maker.session) if f.path == name), None)
        file = context.files.write(bound, context.settings, name, document, context.trace, earlier)
        kept.save(maker, name, file_id=file)
        return file, write.upload(file, name)

    try:
        file, uploads = await context.write(store)
    except Unreadable as problem:
        return f"{OUT}/{path} was not kept: {problem}."
    steps = await context.read(lambda bound: context.files.indexing(bound.store, file))
    while step := await asyncio.to_thread(next, steps, None):
        await context.write(partial(_index, step))
    fate = "follows your answer" if uploads else "cannot be uploaded here"
    return f"{OUT}/{path} {fate}. Later code finds it as {name}."


def _index(step: IndexingStep, write: ToolWrite) -> None:
    step.store(write.store)


def _as_document(content: bytes) -> Document:
    try:
        text = content.decode()
    except UnicodeDecodeError:
        return Document(signed_as(content) or _UNKNOWN, content, "")
    is_text = "\0" not in text and len(text) <= limits.FILE_CHARACTERS
    return Document(PLAIN, content, text) if is_text else Document(_UNKNOWN, content, "")
