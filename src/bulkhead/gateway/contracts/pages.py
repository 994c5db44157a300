"""What a feature adds to the console: pages, a compartment's tabs, panels and forms.

A feature's templates are in its `templates/` folder, and are named as in `blocks/block.html`.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.contracts.commands import Call
from bulkhead.gateway.contracts.place_names import PlaceNames
from bulkhead.gateway.contracts.viewer import Viewer
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.gateway.services.routes.inbound import InboundRoute, assistants_at, inbound_routes
from bulkhead.routing.bindings import Compartment, Profile
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Space
from bulkhead.routing.roles import Role
from bulkhead.routing.suspensions import Subject, Unit, states_of

_LONGEST_PARAMETER = 300


class Missing(Exception):
    """It does not exist, or it is not the viewer's. Both get the same page."""


@dataclass(frozen=True)
class OpenCompartment:
    """A team compartment that whoever asks may see."""

    compartment: Compartment
    tenant: TenantStore
    store: CompartmentStore

    @cached_property
    def out_of_service(self) -> str:
        """`suspended`, `offboarded`, or empty. Nothing in it can be changed meanwhile."""
        held = self.tenant.suspensions.of(Subject(Unit.COMPARTMENT, self.compartment.id))
        return states_of(held).get(self.compartment.id, "")

    @cached_property
    def routes(self) -> list[InboundRoute]:
        return inbound_routes(self.tenant, self.compartment)

    @cached_property
    def assistants(self) -> list[Profile]:
        """The profiles that can run in it."""
        return assistants_at(self.tenant, self.routes)


@dataclass(frozen=True, slots=True, kw_only=True)
class Visit:
    """One request, in one read of the database, by a viewer whose rights were checked just now."""

    viewer: Viewer
    settings: Settings
    store: TenantStore
    spaces: Sequence[Space]
    """Those that the viewer administers."""
    names: PlaceNames
    """Places go by their ids, unless the page `names_places`."""
    parameters: Mapping[str, str]
    open_all: Callable[[Collection[CompartmentId]], list[OpenCompartment]]
    """The one way into compartments. It leaves out those that are not the viewer's to see."""

    def open(self, compartment: str) -> OpenCompartment:
        """By its id. Raises `Missing`."""
        for opened in self.open_all([CompartmentId(compartment)]):
            return opened
        raise Missing

    def parameter(self, name: str) -> str:
        """From the path or the query, fit to hand to the database. Empty if it is not there."""
        text = self.parameters.get(name, "")
        return "".join(filter(str.isprintable, text[:_LONGEST_PARAMETER])).strip()


class View:
    """A template, and what it shows."""

    def __init__(self, template: str, /, *, status: int = 200, **values: Any) -> None:
        self.template, self.status, self.values = template, status, values


@dataclass(frozen=True, slots=True)
class Redirect:
    path: str


@dataclass(frozen=True, slots=True)
class Link:
    label: str
    position: int
    """The lowest comes first."""


@dataclass(frozen=True, slots=True)
class Page:
    path: str
    """Below `/console`, as aiohttp writes it: `/blocks/{label}`."""
    show: Callable[[Visit], View | Redirect]
    role: Role = Role.SPACE_ADMIN
    link: Link | None = None
    """Its entry in the navigation, which is marked on every page below its path."""
    names_places: bool = False
    """The platforms are first asked what their channels are called."""


@dataclass(frozen=True, slots=True)
class Tab:
    """A page of one compartment. Its template extends `compartment/frame.html`."""

    path: str
    """Below the compartment's own: `/files`."""
    show: Callable[[Visit, OpenCompartment], View]
    role: Role = Role.SPACE_ADMIN
    link: Link | None = None
    names_places: bool = False
    count: Callable[[CompartmentStore], int] | None = None
    """For the number beside its label."""


@dataclass(frozen=True, slots=True)
class Panel:
    """A part of a page that belongs to no one feature."""

    area: Literal["overview-tiles", "overview-left", "overview-right", "walls", "profile"]
    position: int
    show: Callable[[Visit], View]


Facts = dict[str, str]
"""What a form rests on, in words. A fact that has the name of a field holds that field's value."""


@dataclass(frozen=True, slots=True)
class Form:
    """Lets the console's forms send a verb, which then runs as the viewer's command."""

    verb: str
    facts: Callable[[TenantStore, Call], Facts] | None
    """As they are now. The command is stopped if its page showed others.

    Creating needs none, since a name that was taken meanwhile is refused.
    """
    about: Collection[str] = ()
    """The options that say what the form is about. They stay fixed when it comes back."""
    prose: Collection[str] = ()
    """The facts that are compared word by word."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """For the options whose names would not do as labels."""
    team_facts: Callable[[OpenCompartment], Facts] | None = None
    """In place of `facts`, those of the compartment that the `compartment` option names."""
    cleared_by_none: Collection[str] = ()
    """The options that an emptied field sets to `none`. Their facts say that too."""
    secret: Collection[str] = ()
    """The options whose values never come back in a page."""


def overview_panel(
    area: Literal["overview-tiles", "overview-left", "overview-right"],
    position: int,
    show: Callable[[OpenCompartment], View],
) -> Panel:
    return Panel(area, position, lambda visit: show(visit.open(visit.parameter("compartment"))))
