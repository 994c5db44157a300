"""What a command is, and what its handler is given."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from bulkhead.adapters.commands import CommandSpec, Reply, Via
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.contracts.command_services import CommandServices, Platforms
from bulkhead.gateway.contracts.staff import StaffPost
from bulkhead.gateway.db.queries.audit import OPERATOR
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.services.resolution.words import full_place_name, place_name
from bulkhead.gateway.services.routes.place_arguments import PlaceArgument
from bulkhead.routing.bindings import Compartment
from bulkhead.routing.decisions import Reason
from bulkhead.routing.edits import Moment
from bulkhead.routing.envelopes import Address, Location, Speaker
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Place, Space
from bulkhead.routing.roles import Role, Tenant, account
from bulkhead.routing.scope import Scope

T = TypeVar("T")


@dataclass(frozen=True, slots=True, kw_only=True)
class Chat:
    """Where a command was given and by whom, as the platform said just now."""

    address: Address
    via: Via
    space: Space
    location: Location
    speaker: Speaker


@dataclass(frozen=True, slots=True, kw_only=True)
class Console:
    """Who gave a command in the web console, which is in no place."""

    space: Space | None
    speaker: Speaker | None
    """Neither is set for the operator."""


@dataclass(frozen=True, slots=True)
class Stores:
    """One compartment and its tenant, in one transaction."""

    tenant: TenantStore
    compartment: CompartmentStore
    begin_edit: Callable[[], Moment]
    """Call before reading a setting that you will change: it holds off other edits."""


@dataclass(frozen=True, slots=True)
class Upload:
    """A file that came with a command."""

    name: str
    read: Callable[[int], Awaitable[bytes]]
    """Is given the most bytes that it may have. Raises `Unreadable`."""


class Change(Protocol):
    """An edit of the caller's tenant. Its other edits wait until this one is committed."""

    @property
    def store(self) -> TenantStore: ...

    @property
    def moment(self) -> Moment: ...

    def spaces(self) -> list[Space]:
        """The tenant's."""

    def served_in(self, channel: Place) -> list[CompartmentId]:
        """The tenant's compartments that have had a message from there."""

    def note_visit(self) -> None:
        """In chat, count this space among those that the caller's DMs may belong to."""

    def record_readers(self, location: Location) -> None:
        """Pauses the channel if more people read it than before."""

    def refusal_at(self, location: Location) -> Reason | None:
        """Why the resolver would not now serve the caller there. Only in chat."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Call(ABC):
    """One use of a command. It reaches the caller's tenant and no other.

    Each `work` runs in one transaction. If it raises `Refusal`, nothing is changed.
    """

    tenant: Tenant
    role: Role
    values: Mapping[str, str]
    chat: Chat | None = None
    console: Console | None = None
    """Neither is set when the operator calls from the shell."""
    verb: str = ""
    confirmed: str | None = None
    """The question that the caller has just said yes to."""

    @abstractmethod
    async def read(self, work: Callable[[TenantStore], T]) -> T: ...

    @abstractmethod
    async def edit(self, work: Callable[[Change], T]) -> T: ...

    @abstractmethod
    async def in_scope(self, work: Callable[[Stores, Scope], T]) -> T:
        """In the compartment that the resolver gives the caller here, as it would a message."""

    @abstractmethod
    async def in_team(
        self, name: str, work: Callable[[Stores, Compartment], T], *, missing: str
    ) -> T:
        """In a team's compartment that the caller is an admin of, unless it is suspended.

        One that is not theirs is refused as one that does not exist is, with `missing`.
        """

    @abstractmethod
    async def as_staff(self, compartment: str, work: Callable[[Stores, Compartment], T]) -> T:
        """In the compartment with this id, for staff who are in its staff place."""

    @abstractmethod
    async def send_held(
        self, compartment: str, turn: int, text: str, take: Callable[[Stores], None]
    ) -> None:
        """As `as_staff`: `text` becomes the answer of a held turn, if its route still stands.

        `take` runs in the same transaction, and refuses an answer that is decided already.
        """

    @abstractmethod
    async def hand_off(self, prepare: Callable[[Stores, Scope], StaffPost]) -> None:
        """As `in_scope`, in the conversation that the caller means: tell staff, and mute it."""

    @abstractmethod
    async def find_place(self) -> PlaceArgument:
        """What the `place` option means, among the places that the caller may name."""

    @abstractmethod
    async def uploads(self) -> Sequence[Upload]:
        """What its message has attached, or its form in the console has sent."""

    @abstractmethod
    async def keep_question(self, question: str) -> str:
        """Keeps this call until the caller says yes. Returns a token for the button."""

    @abstractmethod
    async def act_on_yes(self) -> Reply:
        """Runs the call whose token is in the `id` option."""

    @property
    @abstractmethod
    def settings(self) -> Settings: ...

    @property
    @abstractmethod
    def platforms(self) -> Platforms:
        """Not in the shell."""

    @property
    @abstractmethod
    def services(self) -> CommandServices:
        """Not in the shell."""

    @property
    def here(self) -> Chat:
        """For the commands that only chat offers."""
        assert self.chat is not None
        return self.chat

    @property
    def caller(self) -> Chat | Console | None:
        """`None` in the shell, which alone has no buttons and may name any model."""
        return self.chat or self.console

    @property
    def confined_to(self) -> Space | None:
        """The one space whose profiles and compartments the caller may see, if not all."""
        if self.role is Role.TENANT_ADMIN:
            return None
        assert self.caller and self.caller.space
        return self.caller.space

    @property
    def author(self) -> str:
        who = self.caller
        return account(who.space, who.speaker.id) if who and who.space and who.speaker else OPERATOR

    def name(self, place: Place) -> str:
        at_home = self.chat is not None and self.chat.space == place.space
        return place_name(place) if at_home else full_place_name(place)


AnyCall = TypeVar("AnyCall", bound=Call, contravariant=True)
Handler = Callable[[AnyCall], Awaitable[Reply]]


@dataclass(frozen=True, slots=True)
class Command(Generic[AnyCall]):
    """A feature's is a `Command[Call]`, so it cannot ask for the engine's wider call."""

    spec: CommandSpec
    run: Handler[AnyCall]
    role: Role = Role.MEMBER
    chat_only: bool = False
    """It needs the running gateway, or the shell has a command of its own by this name."""
    while_suspended: bool = False
    """It can be given in a suspended tenant or space."""

    @property
    def in_shell(self) -> bool:
        """An admin's command needs no conversation, so the operator has it too."""
        return self.role is not Role.MEMBER and self.spec.listed and not self.chat_only


def reading(work: Callable[[TenantStore, Call], Reply]) -> Handler[Call]:
    """Makes a handler of a plain function."""
    return lambda call: call.read(lambda store: work(store, call))


def editing(work: Callable[[Change, Call], Reply]) -> Handler[Call]:
    """Makes a handler of a plain function."""
    return lambda call: call.edit(lambda change: work(change, call))
