"""How a feature brings staff into a conversation. The engine posts, mutes and sends."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bulkhead.adapters.commands import Button
from bulkhead.gateway.db.stores import CompartmentStore, TenantStore
from bulkhead.routing.ids import CompartmentId
from bulkhead.routing.places import Place
from bulkhead.routing.scope import Scope

NOT_FOR_YOU = "That is for staff to do, in the staff place of its compartment."


@dataclass(frozen=True, slots=True)
class StaffPost:
    """It is posted only while no outsider reads the staff place, and no assistant is shown it."""

    text: str
    """In Markdown."""
    buttons: tuple[Button, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class AnswerToHold:
    store: CompartmentStore
    scope: Scope
    turn: int
    trace: str
    speaker: str
    question: str
    text: str
    files: Sequence[str]
    """The names of those that would follow it."""
    private_to: Place | None
    staff_place: Place


@dataclass(frozen=True, slots=True, kw_only=True)
class Staffing:
    place: Callable[[TenantStore, CompartmentId], Place | None]
    reviews: Callable[[TenantStore, CompartmentId], bool]
    """Asked only where outsiders read."""
    hold: Callable[[AnswerToHold], StaffPost]
    """Keeps the answer until `Call.send_held`. Meanwhile it is in no conversation."""
