"""What the gateway asks of a platform, and what a platform's adapter may ask of the gateway."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol, runtime_checkable

from bulkhead.adapters.changes import Change
from bulkhead.adapters.commands import Button, CommandSpec, Invocation, Reply
from bulkhead.routing.decisions import Decision
from bulkhead.routing.envelopes import Address, Attachment, Location, Message, Speaker
from bulkhead.routing.ids import MessageId, Platform, UserId
from bulkhead.routing.places import Space

TRUSTED_WITHOUT_EVENTS_SECONDS = 15


@dataclass(frozen=True, slots=True)
class Appearance:
    """What a post goes under. Where one is empty, it is the bot's own."""

    name: str = ""
    picture: str = ""
    """An image's web address."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Post:
    """One message of the bot's."""

    key: str
    """Unique to it, and at most 25 characters: Discord's nonce, or Slack's metadata."""
    text: str
    """One piece from `Adapter.render`."""
    answering: MessageId | None = None
    """The message to quote, on a platform that answers inline."""
    buttons: tuple[Button, ...] = ()
    appearance: Appearance | None = None
    """For a platform that `names_each_post`."""
    streamed_to: UserId | None = None
    """For a draft, who waits for it. A platform with streams of its own may use one."""


@dataclass(frozen=True, slots=True)
class Check:
    """One line of `bulkhead doctor`."""

    subject: str
    ok: bool
    detail: str
    """What was found or, for a failure, how to mend it."""
    is_warning: bool = False


class Receiver(Protocol):
    """The gateway, as one adapter sees it."""

    @property
    def commands(self) -> Sequence[CommandSpec]: ...

    def connected_afresh(self) -> None:
        """Call on each connection that replays nothing, before any of its events."""

    async def message(self, message: Message) -> None:
        """Returns once the message is stored or refused. If it raises, do not acknowledge.

        Call it and `change` in the order of arrival, with no I/O awaited first.
        """

    async def change(self, change: Change) -> None:
        """Returns once the change is stored. If it raises, do not acknowledge."""

    async def command(self, invocation: Invocation) -> Reply:
        """Never raises: a failure is a reply too."""

    async def complete(self, invocation: Invocation, option: str) -> list[str]:
        """Suggestions for an option, of which `invocation.values` holds what is typed so far."""

    async def refusal(self, at: Address, user: UserId) -> str | None:
        """Why a message of theirs would not be answered there, in Markdown. Never raises."""

    async def home(self, dm: Address, user: UserId, channels: Sequence[Location]) -> list[str]:
        """The parts of a page for them alone, in Markdown. They and the bot are in `channels`."""


class Adapter(Protocol):
    """Look-ups raise `LookupFailed`; writes raise `RateLimited`, `Rejected` or `OutcomeUnknown`."""

    platform: Platform
    redelivers: bool
    """Whether the platform sends an unacknowledged event again."""

    async def run(self, receiver: Receiver) -> None:
        """Stay connected until cancelled. Raises `Misconfigured` when retrying cannot help."""

    async def is_connected(self) -> bool:
        """By the socket's own evidence: open, ready, and with a recent heartbeat."""

    async def locate(self, address: Address, *, fresh: bool = False) -> Location:
        """May answer from a short-lived cache, unless `fresh`."""

    async def identify(self, space: Space, user: UserId, *, fresh: bool = False) -> Speaker:
        """Someone who is not in the space comes back as `Standing.SUSPENDED`."""

    async def obstacle(self, address: Address) -> str | None:
        """Why the bot cannot read and post there, with how to mend it, in Markdown."""

    def render(self, markdown: str) -> list[str]:
        """Opaque pieces for `send` and `edit`. Each fits one message and notifies nobody."""

    async def send(self, to: Address, post: Post) -> MessageId:
        """Never repeats the request in a way that could post twice."""

    async def find(
        self, to: Address, post: Post, *, after: MessageId, attempted_at: datetime
    ) -> MessageId | None:
        """A post whose `send` had an unknown outcome. `None` means it is safe to send again."""

    async def send_private(self, at: Address, user: UserId, reply: Reply) -> None:
        """Show something to one person alone. Its buttons act in `at`, wherever they are shown."""


@runtime_checkable
class IsInstalled(Protocol):
    """Can be added to a space and removed from it."""

    async def installed_in(self) -> set[Space]:
        """As of this connection. A space that has an outage is among them."""


@runtime_checkable
class ServesWorkers(Protocol):
    async def run_without_events(self) -> None:
        """As `run`, for a process that only looks up and posts, while another holds the socket.

        No event tells it of a change, so a look-up lasts `TRUSTED_WITHOUT_EVENTS_SECONDS`.
        """


@runtime_checkable
class Edits(Protocol):
    """Can change its own posts, and so can show an answer as it comes."""

    def render_draft(self, markdown: str) -> list[str]:
        """As `render`, with every piece fit for `edit`."""

    def can_edit_to(self, text: str) -> bool:
        """False if an edit could make the platform fetch a link in this rendered piece."""

    def edit_allowance(self, at: Address) -> str:
        """Names the rate limit that edits there draw on."""

    def edit_interval(self, streams: int) -> float:
        """Seconds between the edits of one answer, while `streams` answers share an allowance."""

    async def edit(
        self, at: Address, message: MessageId, text: str, buttons: Sequence[Button] = ()
    ) -> None:
        """`buttons` are those that the post has, for a platform whose edit would drop them."""

    async def delete(self, at: Address, message: MessageId) -> None:
        """A post that is already gone is no error."""


@runtime_checkable
class ReadsHistory(Protocol):
    """Its reads give humans' messages only, oldest first, except for a thread's opening post."""

    async def read_after(self, address: Address, after: MessageId, limit: int) -> list[Message]:
        """The first `limit` messages that followed `after`."""

    async def read_before(self, address: Address, before: MessageId, limit: int) -> list[Message]:
        """The last `limit` messages of a thread before `before`, after its opening post."""

    async def read_latest(self, address: Address, since: datetime, limit: int) -> list[Message]:
        """The last `limit` messages, or fewer, none of them much older than `since`."""

    def position_at(self, moment: datetime) -> MessageId:
        """An id that comes before those of all later messages."""


@runtime_checkable
class Transfers(Protocol):
    async def download(self, attachment: Attachment, limit: int) -> bytes:
        """From the platform's own hosts alone. Raises `TooLarge` past `limit` bytes."""

    async def upload(self, to: Address, key: str, name: str, content: bytes) -> None:
        """`key` is as a `Post`'s."""


@runtime_checkable
class ListsAttachments(Protocol):
    """Has events that can leave a message's files out."""

    async def attachments_of(self, at: Address, message: MessageId) -> Sequence[Attachment]: ...


@runtime_checkable
class ShowsWork(Protocol):
    def working(self, at: Address, message: MessageId) -> AbstractAsyncContextManager[None]:
        """A sign of life while a message is answered. It never raises, and delays nothing."""


@runtime_checkable
class OpensThreads(Protocol):
    """Has threads that must be made before anything is posted in them."""

    async def open_thread(self, at: Address, message: MessageId, title: str) -> None:
        """It takes the message's id. One that is there already is no error."""


@runtime_checkable
class Observes(Protocol):
    """Shows people how each message was routed, as the sandbox does."""

    def decided(self, message: Message, decision: Decision, explanation: str) -> None: ...

    def reported(self, at: Address, message: MessageId, report: str) -> None:
        """What went into the answer to a message, in Markdown."""


@runtime_checkable
class Watches(Protocol):
    """Sees everything that reaches each assistant, as a rehearsal must."""

    def given(self, profile: str, texts: Sequence[str]) -> None: ...


@runtime_checkable
class KnowsReaders(Protocol):
    async def reads_alone(self, channel: Address, user: UserId) -> bool:
        """Whether it is private, and read by them and the bot alone. Never from a cache."""


@runtime_checkable
class WritesDirectly(Protocol):
    async def write_to(self, space: Space, user: UserId, markdown: str) -> None:
        """A DM, about no conversation."""
