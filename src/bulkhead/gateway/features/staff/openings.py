"""A staff place, as `walls` and the console list it."""

from bulkhead.gateway.contracts.openings import OpeningKind, made
from bulkhead.gateway.contracts.pages import OpenCompartment, View, overview_panel
from bulkhead.gateway.features.staff.queries import StaffPlace, StaffPlaces
from bulkhead.routing.places import Space


def _find(opened: OpenCompartment) -> list[StaffPlace]:
    staff = StaffPlaces(opened.tenant).of(opened.compartment.id)
    return [staff] if staff else []


def _shown_there(staff: StaffPlace) -> str:
    shown = {"questions with their answers": staff.review, "handoffs’ summaries": staff.handoff}
    return " and ".join(what for what, is_on in shown.items() if is_on) or "nothing just now"


def _describe(staff: StaffPlace, confined_to: Space | None) -> str:
    if confined_to not in (None, staff.place.space):
        return f"Staff in another space are shown {_shown_there(staff)}."
    when = made("Set", staff.set_by, staff.set_at)
    return f"Staff in `{staff.place}` are shown {_shown_there(staff)}. {when}"


def _card(opened: OpenCompartment) -> View:
    return View("staff/card.html", staff_places=_find(opened), shown_there=_shown_there)


STAFF_PLACE = OpeningKind(
    title="Staff place",
    position=60,
    find=_find,
    describe=_describe,
    card=overview_panel("overview-left", 30, _card),
    listed_if_none=False,
    noun="staff place",
)
