"""The files that a console form sends."""

import asyncio
from functools import partial

from aiohttp import web

from bulkhead.gateway.base import limits
from bulkhead.gateway.contracts.commands import Upload
from bulkhead.gateway.services.documents.document import Unreadable, label


def with_room_for_files(request: web.Request) -> web.Request:
    """Call only for somebody who is signed in, and before the body is read."""
    if request.content_type != "multipart/form-data":
        return request
    return request.clone(client_max_size=limits.CONSOLE_UPLOAD_BYTES)


async def uploads_in(request: web.Request) -> list[Upload]:
    fields = [each for each in (await request.post()).values() if isinstance(each, web.FileField)]
    return [Upload(label(each.filename), partial(_read, each)) for each in fields]


async def _read(field: web.FileField, most_bytes: int) -> bytes:
    with field.file as file:
        content = await asyncio.to_thread(file.read, most_bytes + 1)
    if len(content) > most_bytes:
        raise Unreadable(f"it is larger than {most_bytes / 1e6:g} MB")
    return content
