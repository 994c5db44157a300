"""How a feature declares periodic work. The engine finds what is due, and hands over its stores."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Protocol, TypeVar

from sqlalchemy import Row, Table

from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.contracts.tools import Arguments
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.services.permissions.gate import Gate
from bulkhead.routing.decisions import Reason
from bulkhead.routing.roles import Tenant
from bulkhead.routing.scope import Scope

T = TypeVar("T")
A = TypeVar("A", bound=Arguments)


@dataclass(frozen=True, slots=True)
class Pace:
    """In seconds."""

    every: float
    first_after: float | None = None
    """From the gateway's start, if that is not `every` too."""


class ModelFailed(Exception):
    """Its text quotes nobody, so it may be logged."""


class JobModel(Protocol):
    """The profile's model, at the compartment's cost. Both methods raise `ModelFailed`."""

    async def budget(self) -> int:
        """The tokens that a prompt may have."""

    async def ask(self, instructions: str, material: str, tool: str, arguments: type[A]) -> list[A]:
        """The valid calls that it makes to the one tool that it is offered."""


class Served(Protocol):
    """One transaction, in which a due row's person is served in its compartment and epoch."""

    @property
    def scope(self) -> Scope: ...

    @property
    def store(self) -> CompartmentStore: ...

    def gate(self) -> Gate: ...

    def model(self, trace: str) -> JobModel:
        """To be asked once the transaction has ended."""

    def start_turn(self, text: str, *, schedule: str, speaker: str, zone: str) -> bool:
        """As if the person had asked. False while an approval or this schedule's last run waits."""


@dataclass(frozen=True, slots=True)
class Unserved:
    """One transaction, for the bookkeeping of a due row that may not run."""

    store: CompartmentStore
    reason: Reason | None
    """`None` if the place now has another compartment or epoch."""


class DueRun(Protocol):
    """`read` and `write` resolve the row's route each time, and may raise `LookupFailed`."""

    @property
    def row(self) -> Row[Any]: ...

    @property
    def settings(self) -> Settings: ...

    async def take(self) -> bool:
        """Delete the row. False if another process has it, or it has been put off."""

    async def read(self, work: Callable[[Served | Unserved], T]) -> T: ...

    async def write(self, work: Callable[[Served | Unserved], T], *, fresh: bool = False) -> T:
        """With `fresh`, the platform is asked about the person and the place, and no cache."""


@dataclass(frozen=True, slots=True, kw_only=True)
class DueJob:
    """Runs for each row that is due, in every process that takes turns."""

    name: str
    table: Table
    """With `tenant_id`, `compartment_id`, `epoch`, `address`, `user_id` and `due_at`."""
    pace: Callable[[Settings], Pace | None]
    """`None` turns it off."""
    run: Callable[[DueRun], Awaitable[None]]
    """The row stays due until this takes, changes or deletes it."""


class TenantRun(Protocol):
    @property
    def tenant(self) -> Tenant: ...

    @property
    def settings(self) -> Settings: ...

    async def read(self, work: Callable[[TenantStore], T]) -> T: ...

    async def write(self, work: Callable[[TenantStore], T]) -> T: ...

    async def tell_admins(
        self,
        heading: str,
        lines: Mapping[str, str],
        *,
        at_most_every: timedelta,
        try_first: Sequence[str] = (),
    ) -> None:
        """In DMs. Each line is under a key by which it is left out if they have heard it lately.

        Of the accounts in `try_first`, too, only tenant admins are told.
        """


@dataclass(frozen=True, slots=True, kw_only=True)
class TenantJob:
    """Runs for each tenant, in `serve`."""

    name: str
    pace: Callable[[Settings], Pace | None]
    run: Callable[[TenantRun], Awaitable[None]]


Job = DueJob | TenantJob
