"""Reads a Discord message, with no look-up: its text, and what it shows beside that."""

import re
from collections.abc import Iterable, Iterator

import discord

from bulkhead.adapters.discord.addresses import address_of
from bulkhead.routing.envelopes import Address, Attachment, Message, Poster, Quote
from bulkhead.routing.ids import MessageId, UserId

_TYPED = (discord.MessageType.default, discord.MessageType.reply)
_WRITTEN_TYPES = (
    *_TYPED,
    discord.MessageType.chat_input_command,
    discord.MessageType.context_menu_command,
)
_NICKNAME_MENTION = re.compile(r"<@!(\d+)>")
_PERSON_OR_ROLE = re.compile(r"<@&?\d+>")


def read_message(message: discord.Message, bot_id: int) -> Message | None:
    """`None` unless a human wrote it, and Discord shows it."""
    post = read_post(message, bot_id)
    if post is None or post.poster is not Poster.PERSON:
        return None
    # Without the Message Content intent, all but DMs and mentions arrive empty.
    is_withheld = post.is_blank and post.address.space and not post.mentions_bot
    return None if is_withheld else post


def read_post(message: discord.Message, bot_id: int) -> Message | None:
    """A person's or an app's. `None` for a notice, such as that somebody has joined."""
    author, poster = message.author, _poster(message, bot_id)
    if poster is None:
        return None
    written = plain_mentions(message.content).strip()
    own_mention = _own_mention(message.guild, bot_id)
    earlier = quoted_by(message) if message.type is discord.MessageType.reply else None
    replied_to = earlier.author.id if earlier else None
    mentions_bot = replied_to == bot_id or own_mention.search(written) is not None
    opens_with_other = _PERSON_OR_ROLE.match(written) and not own_mention.match(written)
    return Message(
        address=address_of_message(message),
        id=MessageId(str(message.id)),
        author=UserId(str(author.id)),
        text=own_mention.sub("", written).strip(),
        sent_at=message.created_at,
        mentions_bot=mentions_bot and poster is Poster.PERSON,
        addresses_other=bool(opens_with_other) or replied_to not in (None, bot_id, author.id),
        opens_thread=_opens_thread(message),
        attachments=attachments_in(message),
        quotes=quotes_in(message),
        replied_to=read_post(earlier, bot_id) if earlier else None,
        poster=poster,
        poster_name=author.display_name,
    )


def address_of_message(message: discord.Message) -> Address:
    channel = message.channel
    if isinstance(channel, discord.PartialMessageable):
        # `guild` is empty for an uncached server too, and that is no DM.
        return address_of(channel.guild_id, channel.id)
    return address_of(message.guild.id if message.guild else None, channel.id)


def plain_mentions(text: str) -> str:
    """Older clients write `<@!USER>`."""
    return _NICKNAME_MENTION.sub(r"<@\1>", text)


def quoted_by(message: discord.Message) -> discord.Message | None:
    quoted = message.reference.resolved if message.reference else None
    return quoted if isinstance(quoted, discord.Message) else None


def _own_mention(guild: discord.Guild | None, bot_id: int) -> re.Pattern[str]:
    """The bot's managed role has its name, so people pick either."""
    role = guild.self_role if guild else None
    targets = f"{bot_id}|&{role.id}" if role else str(bot_id)
    return re.compile(rf"<@(?:{targets})>[ \t]*")


def _poster(message: discord.Message, bot_id: int) -> Poster | None:
    author = message.author
    if message.type not in _WRITTEN_TYPES or author.system:
        return None
    if author.id == bot_id:
        return Poster.BULKHEAD
    is_app = message.webhook_id or author.bot or message.type not in _TYPED
    return Poster.APP if is_app else Poster.PERSON


def _opens_thread(message: discord.Message) -> bool:
    """A forum post shares its id with its first message. Other threads open with their maker's."""
    thread = message.channel
    if message.id == thread.id:
        return True
    return (
        isinstance(thread, discord.Thread)
        and isinstance(thread.parent, discord.TextChannel)
        and message.position == 0
        and message.author.id == thread.owner_id
    )


def quotes_in(message: discord.Message) -> tuple[Quote, ...]:
    found = [*map(_forward, message.message_snapshots), *_cards(message)]
    if poll := message.poll:
        answers = [f"- {answer.text} (votes: {answer.vote_count})" for answer in poll.answers]
        found.append(Quote("a poll", _lines([poll.question, *answers])))
    return tuple(quote for quote in found if quote.text)


def attachments_in(message: discord.Message) -> tuple[Attachment, ...]:
    """Its own and its forward's."""
    forwarded = [file for copy in message.message_snapshots for file in copy.attachments]
    files = [*message.attachments, *forwarded]
    return tuple(Attachment(file.filename, file.url, str(file.id)) for file in files)


def _forward(copy: discord.MessageSnapshot) -> Quote:
    """Discord does not say whose it was."""
    cards = [card.text for card in _cards(copy)]
    return Quote("a forwarded message", _lines([copy.content, *cards]))


def _cards(message: discord.Message | discord.MessageSnapshot) -> list[Quote]:
    embeds = [] if message.flags.suppress_embeds else message.embeds
    layout = getattr(message, "components", ())  # discord.py leaves it unset if the event has none.
    return [*map(_embed, embeds), Quote("a card", _lines(_texts(layout)))]


def _embed(embed: discord.Embed) -> Quote:
    fields = [f"{field.name}: {field.value}" for field in embed.fields]
    parts = [embed.author.name, embed.title, embed.description, *fields, embed.footer.text]
    return Quote(f"a preview of {embed.url}" if embed.url else "an embed", _lines(parts))


def _texts(components: Iterable[discord.Component]) -> Iterator[str]:
    for component in components:
        if isinstance(component, discord.TextDisplay):
            yield component.content
        elif isinstance(component, discord.Container | discord.SectionComponent):
            yield from _texts(component.children)


def _lines(parts: Iterable[str | None]) -> str:
    return "\n".join(part for part in parts if part and part.strip())
