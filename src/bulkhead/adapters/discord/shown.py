"""Reads what a Discord message shows beside its text: forwards, embeds, layouts and polls."""

from collections.abc import Iterable, Iterator

import discord

from bulkhead.routing.envelopes import Attachment, Quote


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
