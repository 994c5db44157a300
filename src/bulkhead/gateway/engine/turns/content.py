"""Turns a platform's message into what a compartment keeps of it."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from bulkhead.adapters.errors import LookupFailed
from bulkhead.gateway.base import limits
from bulkhead.gateway.db.handle import CompartmentKey
from bulkhead.gateway.db.queries.transcript import Kind, Line
from bulkhead.gateway.db.tables.columns import storable
from bulkhead.gateway.db.unscoped.transaction import Transaction
from bulkhead.gateway.services.resolution.lookups import Lookups
from bulkhead.gateway.services.resolution.mentions import with_channel_names
from bulkhead.routing.envelopes import Location, Message, Poster, Quote, Speaker, file_key
from bulkhead.routing.roles import is_staff
from bulkhead.routing.scope import Scope

_CUT = "\n[The rest is too long to show.]"


@dataclass(frozen=True, slots=True)
class Content:
    """A message within our limits, with names in place of its mentions."""

    message: Message
    speaker: Speaker | None = None
    """`None` for an app, or if the platform did not say."""
    replied_to: "Content | None" = None

    @property
    def quotes(self) -> list[dict[str, str]]:
        return [asdict(quote) for quote in self.message.quotes]

    @property
    def attachments(self) -> list[dict[str, Any]]:
        """Each is downloaded by the turn that needs it."""
        return [asdict(attachment) for attachment in self.message.attachments]


async def read_content(
    lookups: Lookups, here: Location, message: Message, speaker: Speaker | None = None
) -> Content:
    """A look-up that fails costs only a name. Give `speaker` if it is known."""
    if speaker is None and message.poster is Poster.PERSON:
        with suppress(LookupFailed):
            speaker = await lookups.speaker(here, message.author)

    async def named(text: str) -> str:
        text = await lookups.with_names(here, text)
        return await with_channel_names(lookups, here, speaker, text)

    bounded = within_limits(message)
    quotes = tuple([replace(quote, text=await named(quote.text)) for quote in bounded.quotes])
    earlier = await read_content(lookups, here, message.replied_to) if message.replied_to else None
    return Content(
        replace(bounded, text=await named(bounded.text), quotes=quotes), speaker, earlier
    )


def within_limits(message: Message) -> Message:
    quotes, room = [], limits.QUOTED_CHARACTERS
    for quote in message.quotes:
        text = quote.text if len(quote.text) <= room else quote.text[:room] + _CUT
        quotes.append(Quote(storable(quote.origin), storable(text)))
        room -= len(quote.text)
        if room < 0:
            break
    return replace(message, text=message.text[: limits.MESSAGE_CHARACTERS], quotes=tuple(quotes))


def note_copy(tx: Transaction, message: Message, holder: CompartmentKey) -> None:
    """So that a change to the message, or to one of its files, can follow it."""
    tx.message_locations.note(message.key, holder)
    for attachment in message.attachments:
        if attachment.id:
            tx.message_locations.note(file_key(message.key, attachment.id), holder)


def keep_heard(tx: Transaction, scope: Scope, content: Content, session: str, turn: int) -> Line:
    """Store a message that started no turn. An app's is filed under whom it was read for."""
    message, speaker, space = content.message, content.speaker, scope.conversation.space
    names = [{"name": each.name, "id": each.id} for each in message.attachments]
    details: dict[str, Any] = {"attachments": names, "quotes": content.quotes}
    if message.poster is Poster.PERSON:
        tenant = tx.tenants.of_space(space)
        assert tenant is not None
        person = tx.tenant(tenant.id).people.find_or_create(space, message.author)
        details["staff"] = speaker is not None and is_staff(tenant, space, speaker)
    else:
        person, details["app"] = scope.person, True
    line = Line(
        session=session,
        turn=turn,
        kind=Kind.HEARD,
        person=person,
        speaker=speaker.name if speaker else message.poster_name or message.author,
        text=message.text,
        details=details,
        source_key=message.key,
        private_to=scope.private_to,
        said_at=message.sent_at,
    )
    note_copy(tx, message, CompartmentKey.of(scope))
    return replace(line, id=tx.scoped(scope).transcript.add(line))
