"""What a feature adds to templates. They have every feature's `CompartmentFields` anyway."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from bulkhead.gateway.contracts.pages import OpenCompartment
from bulkhead.gateway.contracts.sections import FileModel
from bulkhead.gateway.db.stores import TenantStore
from bulkhead.routing.ids import UserId
from bulkhead.routing.places import Place

M = TypeVar("M", bound=FileModel)


@dataclass(frozen=True, slots=True, kw_only=True)
class Onboarding:
    """A compartment that has just been made from a template, and the place that it serves."""

    opened: OpenCompartment
    place: Place
    epoch: int
    private_to: Place | None
    is_for_outsiders: bool
    """Whether the template itself admits them, so that what it gives is meant for their eyes."""
    outsiders_read: bool
    author: str
    owner: UserId | None
    """Whose rights work that runs by itself has there, if anybody's."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TemplateFields(Generic[M]):
    model: type[M]
    """Each field defaults to `None`, and can be written as JSON."""
    apply: Callable[[Onboarding, M], list[str]]
    """Returns a phrase for each thing that it gave. Raises `Refusal`."""
    check: Callable[[TenantStore, M], object] | None = None
    """When a template is saved. Raises `Refusal` as `apply` would."""
