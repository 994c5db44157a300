"""A deliberate opening of a compartment. `walls` and the console list every kind."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

from bulkhead.gateway.contracts.pages import OpenCompartment, Panel
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Space

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Holding:
    compartment: CompartmentId
    block: str
    """The id of what it holds."""
    writes: bool


@dataclass(frozen=True, slots=True)
class Shared:
    """What several compartments can hold at once. The picture of the walls joins its holders."""

    labels: Callable[[TenantStore], Mapping[str, str]]
    """By id."""
    holdings: Callable[[TenantStore, Collection[CompartmentId] | None], Sequence[Holding]]
    """Of these compartments, or of all."""


@dataclass(frozen=True, slots=True, kw_only=True)
class OpeningKind(Generic[T]):
    title: str
    position: int
    find: Callable[[OpenCompartment], Sequence[T]]
    describe: Callable[[T, Space | None], str]
    """In Markdown. Given the one space that the reader administers, it names nothing of another."""
    card: Panel
    """On the compartment's overview."""
    listed_if_none: bool = True
    noun: str | None = None
    """What the picture of the walls counts it as."""
    shared: Shared | None = None


def made(verb: str, by: str | None, at: datetime | None) -> str:
    return f"{verb} by `{by}` on {at:%Y-%m-%d %H:%M} UTC." if by and at else ""
