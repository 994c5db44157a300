"""What a channel of the sandbox can hold."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath

from bulkhead.adapters.commands import Button, Form
from bulkhead.adapters.sandbox.demo import CHANNELS
from bulkhead.routing.decisions import Decision
from bulkhead.routing.envelopes import Address, Message
from bulkhead.routing.ids import MessageId, UserId

_IMAGE_TYPES = {
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}


@dataclass(frozen=True, slots=True)
class File:
    name: str
    content: bytes

    @property
    def image_type(self) -> str | None:
        return _IMAGE_TYPES.get(PurePath(self.name).suffix.lower())


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """A person's message, a post of the bot's, or a private reply."""

    id: MessageId
    address: Address
    at: datetime
    text: str
    """A person's as they typed it, and the bot's in Markdown."""
    file: File | None = None

    # A person's message
    message: Message | None = None
    decision: Decision | None = None
    explanation: str = ""
    report: str = ""
    working: bool = False
    undelivered: bool = False

    # The bot's
    key: str | None = None
    name: str = ""
    """A compartment's own. The page loads no picture from elsewhere."""
    buttons: tuple[Button, ...] = ()
    form: Form | None = None
    only_for: UserId | None = None
    command: str = ""
    """The line that a private reply answers."""

    def is_visible_to(self, user: UserId) -> bool:
        return user in CHANNELS[self.address.channel].members and self.only_for in (None, user)
