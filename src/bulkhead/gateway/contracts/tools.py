"""How a feature declares a tool, and all that the tool is given.

A tool's scope arrives in its context, never in what the model writes.
"""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Table

from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.contracts.staff import StaffPost
from bulkhead.gateway.db.queries.transcript import Line
from bulkhead.gateway.db.search_index.passages import StoredPassage
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.db.tables.handling import No
from bulkhead.gateway.services.permissions.gate import Gate
from bulkhead.gateway.services.prompt.report import Report
from bulkhead.gateway.services.search import Hit
from bulkhead.routing.bindings import Profile
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import ProfileId, UserId
from bulkhead.routing.policy import Right
from bulkhead.routing.scope import Scope

if TYPE_CHECKING:
    from bulkhead.gateway.contracts.hooks import FileStore

T = TypeVar("T")


class BadCall(Exception):
    """Nothing was done. Its text goes back to the model."""


class Arguments(BaseModel):
    """A subclass's docstring is what the model is told of the tool."""

    model_config = ConfigDict(str_strip_whitespace=True, defer_build=True)


class Acting(Protocol):
    """The run that makes the call, and who answers in it."""

    @property
    def run(self) -> str: ...

    @property
    def profile(self) -> Profile: ...

    @property
    def team(self) -> ProfileId | None: ...


@dataclass(frozen=True, slots=True)
class Bound:
    """One transaction, inside the walls of a scope that it has just resolved."""

    scope: Scope
    store: CompartmentStore
    tenant: TenantStore


class ToolWrite(Protocol):
    """As `Bound`, with what a tool may add to its turn. All of it commits together."""

    @property
    def scope(self) -> Scope: ...

    @property
    def store(self) -> CompartmentStore: ...

    @property
    def tenant(self) -> TenantStore: ...

    @property
    def gate(self) -> Gate:
        """The run's policies as they are now."""

    def lock_tenant(self) -> None:
        """Call before reading something of the tenant's that you will change."""

    def note_effect(self, **hashes: str | None) -> None:
        """Enter this call in the ledger, so that people hear of it even if the turn fails."""

    def upload(self, file: str, name: str) -> bool:
        """Have a stored file follow the answer. False if the platform takes no files."""

    def hand_off(self, post: StaffPost) -> None:
        """Tell staff, and mute the conversation for all but the rest of this turn."""


@dataclass(frozen=True, slots=True)
class PastMessage:
    speaker: str
    sent_at: datetime
    text: str


@dataclass(frozen=True, slots=True)
class History:
    messages: Sequence[PastMessage]
    is_full: bool
    """Whether as many were read as may be, so that there may be more."""
    withheld: Literal["earlier", "later"] | None
    """Those that the platform did not give."""


class ToolContext(Protocol):
    """`read` and `write` resolve the route again, and end the turn if it is no longer its own."""

    @property
    def scope(self) -> Scope: ...

    @property
    def settings(self) -> Settings: ...

    @property
    def trace(self) -> str:
        """The turn's."""

    @property
    def acting(self) -> Acting: ...

    @property
    def user(self) -> UserId:
        """The speaker's id on the platform."""

    @property
    def account(self) -> str:
        """The same with its space, as admins and authors are named."""

    @property
    def message(self) -> Line:
        """The person's, also in a consulted run."""

    @property
    def report(self) -> Report: ...

    @property
    def files(self) -> "FileStore": ...

    @property
    def page(self) -> int:
        """The most characters that one result may have."""

    async def read(self, work: Callable[[Bound], T]) -> T: ...

    async def write(self, work: Callable[[ToolWrite], T]) -> T: ...

    async def find_knowledge(
        self, query: str, collections: Collection[str], limit: int
    ) -> Sequence[StoredPassage]:
        """In the compartment's own, and in the collections named."""

    async def search(self, query: str, *, limit: int) -> Sequence[Hit]:
        """In what this run may read."""

    async def here(self, *, in_thread: bool) -> tuple[Address, Scope]:
        """The conversation or, where people would mean that by "here", its channel."""

    async def history(self, since: datetime | None, *, in_thread: bool) -> History:
        """What admitted people have written `here`, in this epoch. Raises `BadCall`."""


@dataclass(frozen=True, slots=True)
class Review:
    question: str
    """In Markdown."""
    needs_admin: bool = False
    word_for_word: bool = False
    """Whether an approval is void once the question would read otherwise."""


class Content(Enum):
    """What a tool's calls may hold of people's words, which may be deleted or erased later."""

    NONE = auto()
    """Only what its own conversation has said. The calls stay in that conversation."""
    COPIED = auto()
    """The calls go when the turn ends. It notes in the report each message or memory it shows."""
    UNREPORTED = auto()
    """They go too, and an erasure takes it that the run may have seen anything."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ProbeTargets:
    """What `verify` has planted on both sides of a wall, for a tool to reach for."""

    queries: Sequence[str] = ()
    """Each would find it."""
    names: Callable[[str], Sequence[str]] = lambda table: ()
    """The ids or names of the rows to try in a table."""
    text: str | None = None
    """To be written, and looked for elsewhere. With `None`, make only calls that read."""


Offered = Callable[[Bound, Acting], bool]


def always(bound: Bound, acting: Acting) -> bool:
    return True


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolDeclaration:
    """What the gate, the prompt, erasure and `verify` must know of a built-in tool."""

    name: str
    arguments: type[Arguments]
    default_right: Right
    """Where the profile has no rule for it."""
    offered: Offered
    """Whether it has anything to work on, since it costs tokens. Asked in each turn's one read."""
    content: Content
    probe: Callable[[ProbeTargets], Sequence[Mapping[str, Any]]]
    """The arguments of each call that `verify` is to make."""
    has_long_results: bool = False
    """Then `result_read` is offered beside it."""
    needs_a_person: bool = False
    """Then each call is asked about, whatever a policy allows, and no scheduled run may make it."""
    peoples_rows: Sequence[Table] | No | None = None
    """With `Content.UNREPORTED`, the tables that it shows, for erasure to look in."""

    def __post_init__(self) -> None:
        if (self.content is Content.UNREPORTED) == (self.peoples_rows is None):
            raise TypeError(f"{self.name} needs peoples_rows if, and only if, it is UNREPORTED")


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolSpec(ToolDeclaration):
    run: Callable[[ToolContext, Any], Awaitable[str]]
    """Is given an instance of `arguments`. May raise `BadCall`."""
    review: Callable[[ToolContext, Any], Awaitable[Review | None]] | None = None
    """What a person must be asked first, if anything, whatever the policy says."""
