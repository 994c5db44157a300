"""What a feature does when somebody leaves, beyond the rows that erasure finds by their columns."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from bulkhead.gateway.db.handle import CompartmentHandle, TenantHandle
from bulkhead.gateway.db.queries.links import Account
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.routing.ids import CompartmentId, PersonId
from bulkhead.routing.places import Space

T = TypeVar("T")


@dataclass(frozen=True, slots=True, kw_only=True)
class Leaving:
    compartments: frozenset[CompartmentId]
    """Those that leave whole."""
    persons: Collection[PersonId] = ()
    space: Space | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Ongoing(Generic[T]):
    """Something that offboarding ends. Its plan counts them, as in "stop 2 schedules"."""

    verb: str
    noun: str
    where: Callable[[TenantStore, Leaving], Iterable[CompartmentId]]
    """The compartments that may have any."""
    find: Callable[[CompartmentStore, Leaving], Sequence[T]]
    end: Callable[[CompartmentStore, T], None]


@dataclass(frozen=True, slots=True, kw_only=True)
class LeavingHooks:
    ongoing: Sequence[Ongoing[Any]] = ()
    losses: Callable[[TenantStore, frozenset[CompartmentId]], list[str]] | None = None
    """What erasing these compartments deletes outside them, as phrases such as "delete 1 block"."""
    erase_runs: Callable[[CompartmentHandle, Collection[str]], None] | None = None
    """Called before each batch of an erased compartment's runs goes."""
    erase_compartment: Callable[[CompartmentHandle], None] | None = None
    """Called before its last rows go."""
    erase_account: Callable[[TenantHandle, Account], None] | None = None
