"""Everything that the bot writes outside an interaction."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from io import BytesIO
from typing import Final

import discord

from bulkhead.adapters.commands import Reply
from bulkhead.adapters.discord.components import pages_of, view_of
from bulkhead.adapters.discord.connection import Connection
from bulkhead.adapters.errors import PlatformError
from bulkhead.adapters.protocol import Post
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import MessageId, UserId

_A_DAY: Final = 1440
_HAS_A_THREAD = 160004
_TYPING_SECONDS = 8
"""The indicator fades after ten."""


class Posts:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def send(self, to: Address, post: Post) -> MessageId:
        """discord.py repeats a request after some 5xx errors. The nonce makes that harmless."""
        async with self._connection.writing() as client:
            send = partial(
                client.conversation(to).send,
                post.text,
                nonce=post.key,
                view=view_of(post.buttons, to),
                suppress_embeds=True,
            )
            if post.answering:
                sent = await send(reference=_reference(to, post.answering))
            else:
                sent = await send()
        return MessageId(str(sent.id))

    async def open_thread(self, at: Address, message: MessageId, title: str) -> None:
        async with self._connection.writing() as client:
            try:
                await client.http.start_thread_with_message(
                    int(at.channel), int(message), name=title, auto_archive_duration=_A_DAY
                )
            except discord.HTTPException as error:
                if error.code != _HAS_A_THREAD:
                    raise

    async def upload(self, to: Address, key: str, name: str, content: bytes) -> None:
        async with self._connection.writing() as client:
            await client.conversation(to).send(file=discord.File(BytesIO(content), name), nonce=key)

    async def edit(self, at: Address, message: MessageId, text: str) -> None:
        async with self._connection.writing() as client:
            # Editing a full `discord.Message` would switch link previews back on.
            await client.conversation(at).get_partial_message(int(message)).edit(content=text)

    async def delete(self, at: Address, message: MessageId) -> None:
        async with self._connection.writing() as client:
            with suppress(discord.NotFound):
                await client.conversation(at).get_partial_message(int(message)).delete()

    async def send_private(self, at: Address, user: UserId, reply: Reply) -> None:
        for text, view in pages_of(reply, at):
            async with self._connection.writing() as client:
                dm = await client.create_dm(discord.Object(int(user)))
                await dm.send(text, view=view, suppress_embeds=True)

    @asynccontextmanager
    async def typing(self, at: Address) -> AsyncIterator[None]:
        task = self._connection.spawn(self._keep_typing(at), f"typing in {at}")
        try:
            yield
        finally:
            task.cancel()

    async def _keep_typing(self, at: Address) -> None:
        with suppress(PlatformError):
            while True:
                async with self._connection.writing() as client:
                    await client.conversation(at).typing()
                await asyncio.sleep(_TYPING_SECONDS)


def _reference(at: Address, message: MessageId) -> discord.MessageReference:
    return discord.MessageReference(
        message_id=int(message), channel_id=int(at.channel), fail_if_not_exists=False
    )
