"""The message command, which asks about any message as a reply to it would."""

from dataclasses import replace

import discord

from bulkhead.adapters.commands import Field, Form, Invocation, Reply
from bulkhead.adapters.discord.connection import Connection
from bulkhead.adapters.discord.markdown import DISCORD
from bulkhead.adapters.discord.messages import plain_mentions, read_post
from bulkhead.adapters.discord.posts import Posts
from bulkhead.adapters.errors import PlatformError
from bulkhead.adapters.markdown import escape, render
from bulkhead.adapters.protocol import Post, Receiver
from bulkhead.routing.envelopes import Address, Message
from bulkhead.routing.ids import MessageId

NAME = "Ask about this"
ACTION = "ask-about:"
"""Followed by the message's id. No command has such a name."""

_QUESTION = Field("question", "Your question, which all here will see", max_length=800)
_MAY_NOT_WRITE = "You cannot write here, so you cannot ask here. Forward the message to my DM."
_GONE = "I cannot read that message. It may be deleted, or I may lack **Read Message History**."
_NOT_POSTED = "I could not post here, so nothing was asked. Your question was: {}"


class Asking:
    def __init__(self, connection: Connection, receiver: Receiver) -> None:
        self._connection = connection
        self._receiver = receiver

    async def answer(self, interaction: discord.Interaction, invocation: Invocation) -> Reply:
        """First a form, and then its question. Each time, the caller must be served here."""
        if not _may_write(interaction):
            return Reply(_MAY_NOT_WRITE)
        if refusal := await self._receiver.refusal(invocation.address, invocation.user):
            return Reply(refusal)
        question = plain_mentions(invocation.values.get(_QUESTION.name, "")).strip()
        if not question:
            form = Form(NAME, invocation.line, (_QUESTION,))
            return Reply("The form did not open. Reply to the message, and mention me.", form=form)
        try:
            return await self._ask(interaction, invocation, question)
        except PlatformError:
            return Reply(_NOT_POSTED.format(escape(question)))

    async def _ask(
        self, interaction: discord.Interaction, invocation: Invocation, question: str
    ) -> Reply:
        """The question is posted, so that the answer follows something that others can see."""
        here = invocation.address
        about = await self._read(here, int(invocation.line.removeprefix(ACTION)))
        if about is None:
            return Reply(_GONE)
        said = f"**{escape(interaction.user.display_name)}** asks: {escape(question)}"
        post = Post(key=str(interaction.id), text=render(said, DISCORD)[0], answering=about.id)
        posted = await Posts(self._connection).send(here, post)
        message = Message(
            address=here,
            id=MessageId(posted),
            author=invocation.user,
            text=question,
            sent_at=discord.utils.snowflake_time(int(posted)),
            mentions_bot=True,
            replied_to=replace(about, replied_to=None),
        )
        await self._receiver.message(message)
        return Reply("I have your question.")

    async def _read(self, here: Address, message: int) -> Message | None:
        async with self._connection.looking_up() as client:
            try:
                source = await client.conversation(here).fetch_message(message)
            except (discord.NotFound, discord.Forbidden):
                return None
            return read_post(source, client.bot_id)


def _may_write(interaction: discord.Interaction) -> bool:
    if interaction.guild_id is None:
        return True
    rights = interaction.permissions
    in_thread = isinstance(interaction.channel, discord.Thread)
    may_send = rights.send_messages_in_threads if in_thread else rights.send_messages
    return may_send and rights.read_message_history
