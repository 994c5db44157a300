"""Where the engine calls a feature, on the way of a message."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from bulkhead.adapters.commands import Button
from bulkhead.adapters.protocol import Appearance
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.contracts.staff import Staffing
from bulkhead.gateway.contracts.tools import Bound
from bulkhead.gateway.db.handle import CompartmentHandle
from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.services.documents.document import Document
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import Place
from bulkhead.routing.scope import Scope


@dataclass(frozen=True, slots=True, kw_only=True)
class Offer:
    """Something for a person to decide, which follows an answer."""

    text: str
    buttons: tuple[Button, ...]
    speaker_decides: bool
    """Otherwise it is put to staff."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Answered:
    store: CompartmentStore
    scope: Scope
    settings: Settings
    address: Address
    user: UserId
    private_to: Place | None
    """The answer's, which keeps the privacy that its turn began with."""


@dataclass(frozen=True, slots=True, kw_only=True)
class StageOutput:
    """What the answer of a pipeline's stage is to be like."""

    label: str
    limit: int
    description: str = ""
    example: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class TurnHooks:
    offers: Callable[[Bound, str], Sequence[Offer]] | None = None
    """What the tool calls of the turn with this trace left to be decided. It only reads."""
    on_answered: Callable[[Answered], None] | None = None
    """Runs in the transaction that stores the answer."""
    on_reset: Callable[[CompartmentStore, str], None] | None = None
    """Runs in the transaction that starts this session afresh."""
    explain: Callable[[CompartmentStore, str], str] | None = None
    """What `why` tells staff of the run with this id, in Markdown."""
    stage_output: Callable[[TenantStore, str], StageOutput | None] | None = None
    """Describes what a stage `writes`, if the feature knows that label."""
    appearance: Callable[[CompartmentStore], Appearance | None] | None = None
    """The name and picture that the compartment's answers go under."""
    staffing: Staffing | None = None


@dataclass(frozen=True, slots=True)
class IndexingStep:
    store: Callable[[CompartmentHandle], None]
    """Wants a transaction of its own."""
    done: float
    """The share of the file that search can find after it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class FileStore:
    """Keeps what people attach, once the engine has downloaded and read it."""

    keep: Callable[[Bound, Settings, Line, str, Document], str]
    """Is given the message and the file's name, and returns an id. May raise `Unreadable`."""
    indexing: Callable[[CompartmentStore, str], Iterator[IndexingStep]]
    """What is left to index of this file. Making each step is slow, and needs no transaction."""
    drop: Callable[[CompartmentStore, str, Collection[str]], None]
    """Removes the files of the message with this key, other than those listed."""
    content: Callable[[CompartmentStore, str], bytes | None]
    read: Callable[[Bound, str], bytes | None]
    """The content, if the scope may read the file."""
    write: Callable[[Bound, Settings, str, Document, str, str | None], str]
    """As `keep`, for a file made by the turn with this trace. Last comes one that it replaces."""
