"""A compartment's staff place in the console, and how much waits there."""

from bulkhead.gateway.contracts.options import NONE
from bulkhead.gateway.contracts.pages import Facts, Form, Link, OpenCompartment, Tab, View, Visit
from bulkhead.gateway.features.staff.open_work import answers_waiting, open_handoffs
from bulkhead.gateway.features.staff.queries import StaffPlaces
from bulkhead.gateway.features.staff.settings import OFF, ON


def _facts(opened: OpenCompartment) -> Facts:
    """A place in another space goes unnamed, since that space's admin may be looking."""
    staff = StaffPlaces(opened.tenant).of(opened.compartment.id)
    place = NONE
    if staff:
        is_at_home = staff.place.space == opened.compartment.made_in
        place = str(staff.place) if is_at_home else f"elsewhere, since {staff.set_at:%Y-%m-%d %X}"
    return {
        "place": place,
        "review": ON if staff and staff.review else OFF,
        "handoff": ON if staff and staff.handoff else OFF,
    }


def show(visit: Visit, opened: OpenCompartment) -> View:
    return View(
        "staff/staff.html",
        staff=StaffPlaces(opened.tenant).of(opened.compartment.id),
        seen=_facts(opened),
        channels=list(visit.names.channels),
        answers=answers_waiting(opened.tenant, opened.store),
        handoffs=open_handoffs(opened.tenant, opened.store),
    )


TABS = (Tab("/staff", show, link=Link("Staff", 55), names_places=True),)
FORMS = (
    Form(
        "compartment staff",
        None,
        about=["compartment"],
        labels={"place": "Staff place"},
        team_facts=_facts,
    ),
)
